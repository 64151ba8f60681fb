package loops_test

import (
	"cmp"
	"fmt"
	"testing"

	"accgo/internal/analysis/alias"
	"accgo/internal/analysis/loops"
	"accgo/internal/compile"
	"accgo/internal/compile/compiletest"
	"accgo/internal/ir"
)

const program = `
struct sized { int length; };
int limit, grid[64][64];
void unknown(void);
static void bump(int *p) {
#pragma acc atomic
  ++*p;
}
void f(int n, int m, int step, unsigned u, int *p, float *real, struct sized *sized, volatile int *port) {
  int total = 0;
#pragma acc kernels copy(limit, total)
  {
%s
  }
}`

func construct(t *testing.T, code string) *ir.Region {
	t.Helper()
	return compiletest.Construct(compiletest.Module(t, fmt.Sprintf(program, code), compile.Options{}, "forward"))
}

var countingCases = []struct{ name, loop, want string }{
	{"upward", "for (int i = 0; i < 10; i++) p[i] = 0;", "10 times"},
	{"an inclusive bound", "for (int i = 1; i <= 10; i++) p[i] = 0;", "10 times"},
	{"a step that passes the bound", "for (int i = 2; i < 10; i += 3) p[i] = 0;", "3 times"},
	{"downward", "for (int i = 9; i >= 0; i -= 2) p[i] = 0;", "5 times"},
	{"the bound first", "for (int i = 0; 10 > i; i = 1 + i) p[i] = 0;", "10 times"},
	{"not equal", "for (int i = 3; i != 10; i++) p[i] = 0;", "7 times"},
	{"no iterations", "for (int i = 10; i < 10; i++) p[i] = 0;", "0 times"},
	{"a variable bound", "for (int i = 0; i < n * m; i++) p[i] = 0;", "counted"},
	{"a variable step", "for (int i = 0; i < n; i += step) p[i] = 0;", "counted"},
	{"a wider bound", "for (int i = 0; i < (long)n; i++) p[i] = 0;", "counted"},
	{"continue", "for (int i = 0; i < n; i++) { if (p[i]) continue; p[i] = 1; }", "counted"},
	{"a bound of another type", "for (int i = 0; i < sized->length; i++) real[i] = 0;", "counted"},

	{"an unsigned counter that meets its bound", "for (unsigned i = 0; i < u; i++) p[i] = 0;", "counted"},
	{"one that may step over it", "for (unsigned i = 0; i < u; i += 3) p[i] = 0;", "tested"},

	{"a step away from the bound", "for (int i = 0; i < n; i--) p[i] = 0;", "as written"},
	{"a step that may miss the bound", "for (int i = 0; i != n; i += 2) p[i] = 0;", "as written"},
	{"a product", "for (int i = 1; i < n; i *= 2) p[i] = 0;", "as written"},
	{"a narrow counter", "for (short i = 0; i < n; i++) p[i] = 0;", "as written"},
	{"a floating counter", "for (float x = 0; x < n; x++) p[0] = x;", "as written"},
	{"break", "for (int i = 0; i < n; i++) if (p[i]) break;", "as written"},
	{"the body moves the counter", "for (int i = 0; i < n; i++) i += p[i];", "as written"},
	{"the body moves the bound", "for (int i = 0; i < n; i++) n -= p[i];", "as written"},
	{"the body moves the step", "for (int i = 0; i < n; i += step) step = p[i];", "as written"},
	{"a pointer may reach the bound", "for (int i = 0; i < limit; i++) p[i] = 0;", "as written"},
	{"or a member", "for (int i = 0; i < sized->length; i++) p[i] = 0;", "as written"},
	{"unknown code may too", "for (int i = 0; i < limit; i++) unknown();", "as written"},
	{"a volatile bound", "for (int i = 0; i < *port; i++) real[i] = 0;", "as written"},
	{"the test comes last", "int i = 0; do p[i] = 0; while (++i < n);", "as written"},
}

func TestCount(t *testing.T) {
	for _, c := range countingCases {
		t.Run(c.name, func(t *testing.T) {
			body := construct(t, c.loop)
			aliases := alias.New(body, false)
			loops.Counter{Scalars: aliases.Scalars(body), Aliases: aliases}.Count(body, loops.Any)
			if got := describeCount(body); got != c.want {
				t.Errorf("%s: got %q, want %q", c.loop, got, c.want)
			}
		})
	}
}

func describeCount(body *ir.Region) string {
	counted := ir.All[*ir.Loop](body)
	if len(counted) == 0 {
		return "as written"
	}
	if ir.Has[*ir.For](body) {
		return "tested"
	}
	if count, isConstant := ir.AsInt(counted[0].Dimensions[0].Count); isConstant {
		return fmt.Sprint(count, " times")
	}
	return "counted"
}

const nest = `
#pragma acc loop independent %s
for (int i = 0; i < n; i++) {
  %s
#pragma acc loop %s
  for (int j = %s; j++) {
    %s
  }
  %s
}`

// nestCase has the parts of a nest that differ from a plain one over a rectangle.
type nestCase struct {
	name                 string
	outer, inner, bounds string
	prefix, body, suffix string
}

var legalNests = []nestCase{
	{name: "a rectangle"},
	{name: "arithmetic before", prefix: "int row = i * m;", body: "p[row + j] = 0;"},
	{name: "a choice before", prefix: "int up = 0; if (i > 0) up = i - 1;", body: "grid[i][j] = up;"},
	{name: "an inner private", inner: "independent private(step)", body: "step = j; grid[i][j] = step;"},
	{
		name: "one sum over both", outer: "reduction(+:total)", inner: "independent reduction(+:total)",
		body: "total += grid[i][j];",
	},
	{name: "an atomic on shared memory", prefix: "int bin = i % 8;", body: "bump(p + bin);"},
}

var illegalNests = []nestCase{
	{name: "a triangle", bounds: "0; j < i"},
	{name: "a sliding start", bounds: "i; j < m"},
	{name: "an inner loop in order", inner: "seq"},
	{name: "an inner loop that is not decided", inner: "auto"},
	{name: "tiles", inner: "independent tile(4)"},
	{name: "a static schedule", outer: "gang(static:2)"},
	{name: "a store before", prefix: "p[i] = 0;"},
	{name: "a store after", suffix: "p[i] = 0;"},
	{name: "a load of what the body may write", prefix: "int first = grid[i][0];", body: "grid[i][j] = first + 1;"},
	{name: "a call before", prefix: "unknown();"},
	{name: "a jump before", prefix: "if (i == step) continue;"},
	{name: "an update of the outer sum", outer: "reduction(+:total)", prefix: "total += i;"},
	{name: "a sum for each row", prefix: "int sum = 0;", inner: "independent reduction(+:sum)", body: "sum += j;"},
	{
		name: "a counter for each row", prefix: "int next = 0;",
		body: "\n#pragma acc atomic capture\ngrid[i][j] = next++;",
	},
	{name: "one that a routine updates", prefix: "int next = 0;", body: "bump(&next); grid[i][j] = 1;"},
}

// build returns the body of the construct, and the outer loop in it.
func (c nestCase) build(t *testing.T) (*ir.Region, *ir.Loop) {
	t.Helper()
	inner, bounds := cmp.Or(c.inner, "independent"), cmp.Or(c.bounds, "0; j < m")
	work := cmp.Or(c.body, "grid[i][j] = 0;")
	body := construct(t, fmt.Sprintf(nest, c.outer, c.prefix, inner, bounds, work, c.suffix))
	return body, ir.All[*ir.Loop](body)[0]
}

func TestLegalNestsCollapse(t *testing.T) {
	for _, c := range legalNests {
		t.Run(c.name, func(t *testing.T) {
			body, outer := c.build(t)
			nest := loops.CollapsibleNest(outer)
			if nest == nil {
				t.Fatal("the nest is not collapsible")
			}
			body.InsertBefore(outer, nest.Collapse)
			if left := len(ir.All[*ir.Loop](body)); left != 1 || len(outer.Dimensions) != 2 {
				t.Errorf("got %d loops, the first of %d dimensions; want one of two", left, len(outer.Dimensions))
			}
		})
	}
}

func TestIllegalNestsStay(t *testing.T) {
	for _, c := range illegalNests {
		t.Run(c.name, func(t *testing.T) {
			if _, outer := c.build(t); loops.CollapsibleNest(outer) != nil {
				t.Error("the nest is collapsible")
			}
		})
	}
}
