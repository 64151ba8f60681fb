package depend_test

import (
	"strings"
	"testing"

	"accgo/internal/analysis/depend"
	"accgo/internal/compile/compiletest"
	"accgo/internal/ir"
)

const (
	array  = "int w[64];"
	matrix = "int w[8][8];"
	pair   = "int w[64], u[64];"

	overK  = "for (int k = 0; k < m; k++) "
	overJK = "for (int j = 0; j < m; j++) " + overK

	covered   = "reads writes"
	uncovered = "reads first writes"
)

// Each case declares w, and has the body of a loop over i.
var usageCases = []struct{ name, before, body, want string }{
	{"no use", array + "w[0] = 1;", "a[i] = 1;", ""},
	{"a table", array, "a[i] = w[i % 64];", "reads first"},
	{"a fill", array, "w[i] = i;", "writes fills"},
	{"a scatter", array, "w[index[i]] = i;", "writes fills"},
	{"a histogram", array, "w[index[i]]++;", "reads first writes fills"},

	{"one element", array, "w[3] = i; a[i] = w[3];", covered},
	{"a loop and then another", array, overK + "w[k] = i;" + overK + "a[i] += w[m - 1 - k];", covered},
	{"a loop that goes down", array, "for (int k = m - 1; k >= 0; k--) w[k] = i;" + overK + "a[i] += w[k];", covered},
	{"an unsigned loop", array, "for (unsigned long k = 0; k < wide; k++) w[k] = i;" +
		"for (unsigned long k = 0; k < wide; k++) a[i] += w[k];", covered},
	{"single elements", array, "w[1] = w[0] = w[2] = i; for (int k = 0; k < 3; k++) a[i] += w[k];", covered},
	{"a sweep", array, "w[0] = i; for (int k = 1; k < m; k++) w[k] = w[k - 1];" + overK + "a[i] += w[k];", covered},
	{"a guarded neighbour", array, overK + "w[k] = i;" + overK + "if (k < m - 1) a[i] += w[k + 1];", covered},
	{"the whole array", array, "for (int k = 0; k < 64; k++) w[k] = i; a[i] = w[index[i]];", covered},
	{"both arms", array, overK + "if (b[k]) w[k] = 1; else w[k] = 2;" + overK + "a[i] += w[k];", covered},
	{"all under a condition", array, "if (b[i]) {" + overK + "w[k] = i;" + overK + "a[i] += w[k]; }", covered},
	{"a length from data", array, "int m = b[i];" + overK + "w[k] = i;" + overK + "a[i] += w[k];", covered},
	{"a routine", array, "fill(w, m);" + overK + "a[i] += w[k];", covered},
	{"a corner, transposed", matrix, overJK + "w[j][k] = i;" + overJK + "a[i] += w[k][j];", covered},
	{"a flat matrix", array, overJK + "w[j * m + k] = i;" + overJK + "a[i] += w[k * m + j];", covered},
	{"one member", "struct point w[64];", overK + "w[k].x = i;" + overK + "a[i] += w[k].x;", covered},
	{"an assignment of a struct", "struct point w;", "w = points[i]; a[i] = w.y;", covered},
	{"memset", array, "__builtin_memset(w, 0, sizeof w); a[i] = w[index[i]];", covered},
	{"a result of the library", "double w;", "modf(real[i], &w); a[i] = w;", covered},

	{"another element", array, "w[63] = i; a[i] = w[0];", uncovered},
	{"another member", "struct point w[64];", overK + "w[k].x = i;" + overK + "a[i] += w[k].y;", uncovered},
	{"one element more", array, overK + "w[k] = i;" + overK + "a[i] += w[k + 1];", uncovered},
	{"a gap", array, "w[0] = w[2] = i; for (int k = 0; k < 3; k++) a[i] += w[k];", uncovered},
	{"every other element", array, overK + "w[2 * k] = i;" + overK + "a[i] += w[k];", uncovered},
	{"the diagonal", matrix, overK + "w[k][k] = i;" + overJK + "a[i] += w[j][k];", uncovered},
	{"a loop that may not run", array, overK + "w[0] = i; a[i] = w[0];", uncovered},
	{"a sweep with no start", array, "for (int k = 1; k < m; k++) w[k] = w[k - 1];", uncovered},
	{"a later iteration's element", array, overK + "{ w[k] = i; a[i] += w[m - 1 - k]; }", uncovered},
	{"one arm", array, overK + "if (b[k]) w[k] = 1;" + overK + "a[i] += w[k];", uncovered},
	{"a skipped iteration", array, overK + "{ if (b[k]) continue; w[k] = 1; }" + overK + "a[i] += w[k];", uncovered},
	{"another case", array, "switch (b[i]) { case 0: w[0] = 1; case 1: a[i] = w[0]; }", uncovered},
	{"a part, and any subscript", array, overK + "w[k] = i; a[i] = w[index[i]];", uncovered},
	{"unknown code", array, "unknown(w);", uncovered},

	{"a choice of pointers", pair + "int *to = m ? w : u;", "to[i] = i;", "writes fills"},
	{"a choice of others", pair + "int *to = m ? p : u; w[0] = 1;", "to[i] = i;", ""},
	{"swapped pointers", pair + "int *x = u, *y = w;", "x[0] = i; int *z = x; x = y; y = z;", "writes fills"},
	{"a table of pointers", pair + "int *both[2] = {w, u};", "both[m][i] = i;", "writes fills"},
	{"the host's pointers", array + "int *to = m ? w : p; a[0] = *to;", "q[i] = rows[i][0];", ""},
}

func describeUsage(u depend.Usage) string {
	var words []string
	add := func(applies bool, word string) {
		if applies {
			words = append(words, word)
		}
	}
	add(u.Reads, "reads")
	add(u.ReadsFirst, "first")
	add(u.Writes, "writes")
	add(u.Fills, "fills")
	return strings.Join(words, " ")
}

// usageSubject is a construct in which only the outermost loop has been counted.
type usageSubject struct {
	*depend.Usages
	body *ir.Region
	loop *ir.Loop
}

func analyzeUsages(t *testing.T, code string) usageSubject {
	t.Helper()
	body := compiletest.Construct(compileNest(t, code))
	outermost := ir.All[*ir.For](body)[0]
	options := count(body, func(loop *ir.For) bool { return loop == outermost })
	return usageSubject{depend.AnalyzeUsages(body, options), body, ir.All[*ir.Loop](body)[0]}
}

func (s usageSubject) variable(t *testing.T, name string) ir.Value {
	t.Helper()
	for _, variable := range ir.All[*ir.Alloca](s.body) {
		if variable.Variable != nil && variable.Variable.Name == name {
			return variable
		}
	}
	t.Fatalf("there is no variable %s", name)
	return nil
}

func TestUsage(t *testing.T) {
	for _, c := range usageCases {
		t.Run(c.name, func(t *testing.T) {
			s := analyzeUsages(t, c.before+overI(c.body))
			if got := describeUsage(s.Of(s.loop, s.variable(t, "w"))); got != c.want {
				t.Errorf("%s: got %q, want %q", c.body, got, c.want)
			}
		})
	}
}

func TestWritesBeyond(t *testing.T) {
	for _, c := range []struct {
		pointer string
		want    bool
	}{{"w", false}, {"m ? w : u", false}, {"m ? w : p", true}, {"rows[0]", true}} {
		s := analyzeUsages(t, pair+"w[0] = u[0] = 0; int *to = "+c.pointer+";"+overI("to[i] = i;"))
		if got := s.WritesBeyond(s.loop, []ir.Value{s.variable(t, "w"), s.variable(t, "u")}); got != c.want {
			t.Errorf("%s: got %t, want %t", c.pointer, got, c.want)
		}
	}
}
