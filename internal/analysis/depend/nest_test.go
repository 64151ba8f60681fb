package depend_test

import (
	"fmt"
	"testing"

	"accgo/internal/analysis/alias"
	"accgo/internal/analysis/depend"
	"accgo/internal/analysis/loops"
	"accgo/internal/compile"
	"accgo/internal/compile/compiletest"
	"accgo/internal/ir"
)

const program = `
struct point { int x, y; };
struct options { int is_shifted, shift; };
struct holder { int *restrict left, *restrict right; };
int a[4096], b[4096], grid[64][64], index[4096];
struct point points[4096];
void unknown(int *);
double modf(double, double *);
static void set(int *to, int value) { *to = value; }
static void fill(int *to, int count) { for (int k = 0; k < count; k++) to[k] = k; }
void f(int n, int m, unsigned long wide, int *p, int *q, int *restrict r, float *real, int **rows,
       struct options *options, struct holder *holder) {
#pragma acc kernels copy(a, b, grid, index, points)
  {
%s
  }
}`

// subject is a construct whose loops have been counted, with its analysis.
type subject struct {
	*depend.Nest
	module *ir.Module
	// loop is the first.
	loop *ir.Loop
}

func compileNest(t *testing.T, code string) *ir.Module {
	t.Helper()
	return compiletest.Module(t, fmt.Sprintf(program, code), compile.Options{}, "forward")
}

// count counts the wanted loops of a construct, and returns the options for its analysis.
func count(body *ir.Region, wanted func(*ir.For) bool) depend.Options {
	aliases := alias.New(body, false)
	scalars := aliases.Scalars(body)
	loops.Counter{Scalars: scalars, Aliases: aliases}.Count(body, wanted)
	return depend.Options{Scalars: scalars, Aliases: alias.New(body, false)}
}

func analyze(t *testing.T, code string) subject {
	t.Helper()
	module := compileNest(t, code)
	body := compiletest.Construct(module)
	options := count(body, loops.Any)
	options.Notation = module.Notation
	return subject{depend.Analyze(body, options), module, ir.All[*ir.Loop](body)[0]}
}

// overI makes a loop of a body.
func overI(body string) string { return "for (int i = 0; i < n; i++) {" + body + "}" }
