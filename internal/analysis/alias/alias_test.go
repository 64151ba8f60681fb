package alias_test

import (
	"fmt"
	"testing"

	"accgo/internal/analysis/alias"
	"accgo/internal/compile"
	"accgo/internal/compile/compiletest"
	"accgo/internal/ir"
)

// program puts the two statements of a case on lines 1 and 2.
const program = `
typedef float __attribute__((may_alias)) loose_float;
struct pair { int first, second; };
struct holder { int *restrict left, *restrict right, *plain; };
union either { int *restrict left, *restrict right; };
int global, table[8], *restrict fenced, *restrict upper[8], *restrict lower[8];
static int hidden;
const int constants[8] = {1};
void unknown(void);
static void set(int *restrict p) { *p = 1; }
static void set_global(void) { global = 1; }
static void set_own(void) { int own[2]; own[1] = 1; }
void f(int i, int *p, int *q, int *restrict r, int *restrict s, float *real, long *wide, char *bytes,
       loose_float *loose, struct pair *pair, struct pair *other, struct holder *holder,
       union either *either, int *restrict *slots, int *restrict exposed) {
  int *restrict *to_exposed = &exposed;
  int local = 0, taken = 0, array[8], *derived = s + 1, *pointer = &taken;
#pragma acc kernels copy(local, taken, hidden, global)
  {
# 1 "test.c"
%s;
%s;
  }
}`

type relationCase struct {
	name, x, y string
	want       alias.Relation
	options    compile.Options
}

var relationCases = []relationCase{
	{name: "two pointers", x: "p[i] = 1", y: "q[i] = 1", want: alias.MayOverlap},
	{name: "one pointer", x: "p[i] = 1", y: "p[i + 1] = 1", want: alias.SameRoot},
	{name: "two arrays", x: "table[i] = 1", y: "array[i] = 1", want: alias.Apart},
	{name: "a pointer and a global array", x: "p[i] = 1", y: "table[i] = 1", want: alias.MayOverlap},
	{name: "a constant", x: "p[i] = 1", y: "local = constants[i]", want: alias.Apart},

	{name: "a global scalar, by any subscript", x: "p[7 * i] = 1", y: "global = 1", want: alias.MayOverlap},
	{name: "a static whose address is not taken", x: "p[i] = 1", y: "hidden = 1", want: alias.Apart},
	{name: "a local whose address is not taken", x: "pointer[i] = 1", y: "local = 1", want: alias.Apart},
	{name: "a local whose address is taken", x: "pointer[i] = 1", y: "taken = 1", want: alias.MayOverlap},
	{name: "a parameter is older than a local", x: "p[i] = 1", y: "taken = 1", want: alias.Apart},
	{name: "an access that is too large", x: "*pair = *other", y: "global = 1", want: alias.Apart},

	{name: "the heap may change its type", x: "p[i] = 1", y: "real[i] = 1", want: alias.OtherType},
	{name: "a declared object may not", x: "real[i] = 1", y: "table[i] = 1", want: alias.Apart},
	{name: "char", x: "bytes[i] = 1", y: "global = 1", want: alias.MayOverlap},
	{name: "may_alias", x: "loose[i] = 1", y: "global = 1", want: alias.MayOverlap},
	{
		name: "no strict aliasing", x: "real[i] = 1", y: "global = 1", want: alias.MayOverlap,
		options: compile.Options{NoStrictAliasing: true},
	},
	{name: "a struct assignment", x: "*pair = *other", y: "p[i] = 1", want: alias.MayOverlap},
	{name: "a pointer and a member", x: "p[i] = 1", y: "pair->first = 1", want: alias.MayOverlap},
	{name: "the same member", x: "other->first = 1", y: "pair->first = 1", want: alias.MayOverlap},
	{name: "different members", x: "other->second = 1", y: "pair->first = 1", want: alias.OtherType},

	{name: "a restrict parameter", x: "r[i] = 1", y: "p[i] = 1", want: alias.Apart},
	{name: "a pointer made from one", x: "s[i] = 1", y: "derived[i] = 1", want: alias.MayOverlap},
	{name: "a restrict global", x: "fenced[i] = 1", y: "p[i] = 1", want: alias.MayOverlap},
	{name: "a callee's restrict lasts for one call", x: "set(p + i)", y: "q[i] = 1", want: alias.MayOverlap},
	{name: "restrict members", x: "holder->left[i] = 1", y: "holder->right[i] = 1", want: alias.Apart},
	{name: "one restrict member", x: "holder->left[i] = 1", y: "holder->plain[i] = 1", want: alias.MayOverlap},
	{name: "a member by two paths", x: "holder->left[i] = 1", y: "(*slots)[i] = 1", want: alias.MayOverlap},
	{name: "a global by two paths", x: "fenced[i] = 1", y: "(*slots)[i] = 1", want: alias.MayOverlap},
	{name: "a variable by two paths", x: "exposed[i] = 1", y: "(*to_exposed)[i] = 1", want: alias.MayOverlap},
	{name: "a variable with only one", x: "r[i] = 1", y: "(*slots)[i] = 1", want: alias.Apart},
	{name: "a variable and a member", x: "fenced[i] = 1", y: "holder->left[i] = 1", want: alias.Apart},
	{name: "members of a union", x: "either->left[i] = 1", y: "either->right[i] = 1", want: alias.MayOverlap},
	{name: "two arrays of rows", x: "upper[i][0] = 1", y: "lower[i][0] = 1", want: alias.Apart},
	{name: "an array of rows and a table", x: "upper[i][0] = 1", y: "slots[i][0] = 1", want: alias.MayOverlap},
	{
		name: "safe pointers", x: "p[i] = 1", y: "q[i] = 1", want: alias.Apart,
		options: compile.Options{SafePointers: true},
	},

	{name: "a routine's argument", x: "set(p + i)", y: "p[0] = 1", want: alias.SameRoot},
	{name: "a routine's global", x: "set_global()", y: "global = 1", want: alias.SameRoot},
	{name: "a routine's own variables", x: "set_own()", y: "p[i] = 1", want: alias.Apart},
	{name: "unknown code and a static", x: "unknown()", y: "hidden = 1", want: alias.MayOverlap},
	{name: "unknown code and a local", x: "unknown()", y: "local = 1", want: alias.Apart},
}

var iterationCases = []relationCase{
	{name: "neighbours", x: "p[i] = 1", y: "p[i + 1] = 1", want: alias.Apart},
	{name: "one element", x: "p[i] = 1", y: "p[i + 1 - 1] = 1", want: alias.SameRoot},
	{name: "an index that may wrap", x: "p[(unsigned)i] = 1", y: "p[(unsigned)i + 1] = 1", want: alias.SameRoot},
	{name: "members", x: "pair[i].first = 1", y: "pair[i].second = 1", want: alias.Apart},
	{name: "a byte of an element", x: "wide[0] = 1", y: "((char *)wide)[7] = 1", want: alias.SameRoot},
	{name: "a byte past an element", x: "wide[0] = 1", y: "((char *)wide)[8] = 1", want: alias.Apart},
}

func TestRelate(t *testing.T) { checkRelations(t, relationCases, (*alias.Analysis).Relate) }

func TestRelateInIteration(t *testing.T) {
	checkRelations(t, iterationCases, (*alias.Analysis).RelateInIteration)
}

type relate func(a *alias.Analysis, x, y alias.Reference) alias.Relation

// checkRelations takes the worst relation of what the two statements write, in both orders.
func checkRelations(t *testing.T, cases []relationCase, relate relate) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			module := compiletest.Module(t, fmt.Sprintf(program, c.x, c.y), c.options, "forward")
			body := compiletest.Construct(module)
			analysis := alias.New(body, c.options.SafePointers)
			forwards, backwards := alias.Apart, alias.Apart
			for _, x := range analysis.Effects(opsOnLine(module, body, 1)) {
				for _, y := range analysis.Effects(opsOnLine(module, body, 2)) {
					if x.Writes && (y.Writes || isOfConstants(y)) {
						forwards = max(forwards, relate(analysis, x, y))
						backwards = max(backwards, relate(analysis, y, x))
					}
				}
			}
			if forwards != c.want || backwards != c.want {
				t.Errorf("%s and %s: got %d, and %d in the other order; want %d",
					c.x, c.y, forwards, backwards, c.want)
			}
		})
	}
}

func isOfConstants(r alias.Reference) bool {
	return r.Address != nil && r.Address.Type().Elem.Is(ir.Const)
}

func opsOnLine(module *ir.Module, body *ir.Region, wanted int) *ir.Region {
	ops := &ir.Region{}
	for _, o := range body.Ops {
		if _, line := module.File.Locate(o.Pos()); line == wanted {
			ops.Ops = append(ops.Ops, o)
		}
	}
	return ops
}
