package test

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var (
	firstNestSeed = flag.Uint64("nests.seed", 1, "the seed of the first program of random nests")
	nestPrograms  = flag.Uint64("nests.programs", 4, "how many programs of random nests to run")
	nestOptions   = flag.String("nests.options", "", "more options to build them with")
)

const nestsPerProgram = 12

// affineGrammar makes nests whose ranges can be worked out. Many have dependences. i and j run from 0 to 20 at most.
var affineGrammar = grammar{
	"i": {"i", "i", "i", "i", "i", "i + 1", "i - 1", "n - i", "2", "i + shift"},
	"j": {"j", "j", "j", "j", "j", "j + 1", "j - 1", "m - j", "0", "i"},
	"flat": {
		"(<i>) * ld + (<j>)", "(<i>) * m + (<j>)", "(<j>) * n + (<i>)", "at(<i>, <j>, ld)", "i * ld + j", "i * m + j",
		"2 * (i * m + j) + 1", "2 * (i * m + j)", "i * 24 + j", "(i + 1) % (n + 1) * ld + j",
		"(i > 0 ? i - 1 : n) * m + j / 2", "(<i>) + (<j>)",
	},
	"line": {"<i>", "<i>", "2 * i", "2 * i + 3", "i * shift", "i * ld"},
	"cell": {"a[<flat>]", "a[<flat>]", "b[<flat>]", "c[<flat>]", "grid[8 + (<i>)][8 + (<j>)]", "grid[8 + j][8 + i]"},
	"edge": {"a[<line>]", "b[<line>]", "c[<line>]", "grid[8 + (<i>)][1]"},
	"read": {
		"<cell>", "<cell>", "<edge>", "(unsigned)i", "", "blend(<read>, <read>)", "(<read> + <read>)",
		"(j > 0 ? <cell> : 7u)",
	},
	"inner": {
		"<cell> = <read>;", "<cell> = <read>;", "c[i * m + j] = <read>;", "<cell> += <read>;",
		"bump(&<cell>, <read>);", "sum += <read>;", "if (largest < (int)(<read> & 255)) largest = 9;",
		"{ int x = (int)(<read> & 255); if (x > largest) largest = x; }", "{ last = <read>; <cell> = last; }",
		"{ t = <read>; <cell> = t * t; }", "if (<read> % 3 == 0) last = <read>;", "if (<read> & 1) <cell> = 1;",
		"if (i > 0 && j < m - 1) <cell> = <read>;", "{ if (j == 0) continue; <cell> = <read>; }",
		"if (shift > 0) last = <read>;", "if (<read> % 64 == 0) last = 5;", "if (i != j) <cell> = <read>;",
		"if (shift) <cell> = <read>;", "carried = blend(carried, <read>);",
	},
	"outer": {"<edge> = <edge>;", "<edge> += (unsigned)i;", "sum ^= <edge>;", "last = <edge>;", ";", ";", ";", ";"},
	"rows": {
		"i = 0; i < n; i++", "i = 1; i < n - 1; ++i", "i = n - 1; i >= 0; i--", "i = 0; i <= n; i += 2",
		"int i = 0; i != n; i++", "long i = 0; i < n; i++", "int i = 0; i < (unsigned)n; i++",
	},
	"columns": {
		"j = 0; j < m; j++", "j = 0; j < m; j++", "j = 1; j < m - 1; j++", "int j = m; j > 0; j--",
		"int j = 0; j < m; j += 3", "j = 0; j < 20; j++",
	},
	"nest": {
		"for (<rows>) for (<columns>) <inner>", "for (<rows>) for (<columns>) <inner>",
		"for (<rows>) for (<columns>) { <inner> <inner> }",
		"for (<rows>) { <outer> for (<columns>) <inner> <outer> }",
		"for (<rows>) { t = 0; for (<columns>) t += <read>; <edge> = t; }",
		"for (int j = 0; j < m; j++) for (<rows>) <inner>", "for (<rows>) { <outer> <outer> }",
	},
}

// mappedGrammar adds what has to be present already.
var mappedGrammar = func() grammar {
	g := maps.Clone(affineGrammar)
	for symbol, more := range (grammar{
		"cell": {
			"rows[<i>][<j>]", "rows[i][j]", "others[<i>][<j>]", "rows[j][i]", "view->data[<flat>]",
			"a[order[i] * ld + j]", "b[order[j] * ld + i]", "a[(unsigned)i * (unsigned)m + (unsigned)j]",
		},
		"edge":    {"a[order[i]]", "rows[i][0]", "view->data[i]"},
		"rows":    {"i = 0; i < view->length; i++", "i = 0; i < n && i < 9; i++", "int i = 0; n > i; i += ld + 1"},
		"columns": {"j = 0; j < i; j++", "j = (int)i + 1; j < m; j++", "j = 0; j < order[i]; j++"},
		"inner":   {"{ if (<read> % 7 == 0) break; <cell> = <read>; }", "if (i + j < m) <cell> = <read>;"},
	}) {
		g[symbol] = slices.Concat(more, g[symbol])
	}
	return g
}()

const nestText = `static void %s(struct operands o, struct scalars *s) {
  unsigned *a = o.a, *b = o.b, *c = o.c, **rows = o.rows, **others = o.others;
  unsigned sum = s->sum, last = s->last, carried = s->carried, t;
  struct view *view = o.view;
  int n = o.n, m = o.m, ld = o.ld, shift = o.shift, largest = s->largest, i = s->i, j = s->j;
%s
  %s
  s->sum = sum, s->last = last, s->carried = carried, s->largest = largest%s;
}
`

func randomNests(seed uint64) string {
	random := rand.New(rand.NewPCG(seed, 1))
	program, calls := "#include \"nests.h\"\n", ""
	for i := range nestsPerProgram {
		nest := []grammar{affineGrammar, mappedGrammar}[i%2].expand(random, "<nest>", 0, 0)
		counters := []string{"", ", s->i = i, s->j = j"}[random.IntN(2)]
		program += fmt.Sprintf(nestText, fmt.Sprint("parallel", i), "#pragma acc kernels num_gangs(5)", nest, counters)
		program += "__attribute__((optnone)) " + fmt.Sprintf(nestText, fmt.Sprint("serial", i), "", nest, counters)
		calls += fmt.Sprintf("  compare(\"parallel%d\", parallel%[1]d, serial%[1]d, %d);\n", i, i%2)
	}
	return program + "int main(void) {\n" + calls + "}\n"
}

// TestRandomNests checks that kernels gives the serial result, whatever the dependences and overlaps.
func TestRandomNests(t *testing.T) {
	t.Parallel()
	for seed := *firstNestSeed; seed < *firstNestSeed+*nestPrograms; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			source := filepath.Join(t.ArtifactDir(), "nests.c")
			program := strings.TrimSuffix(source, ".c")
			if err := os.WriteFile(source, []byte(randomNests(seed)), 0o666); err != nil {
				t.Fatal(err)
			}
			arguments := slices.Concat([]string{accOption(gpuDevice())}, strings.Fields(*nestOptions), languageFlags())
			arguments = append(arguments, "-O1", "-w", "-Minfo", "-I.", source, "-o", program)
			remarks, err := exec.Command(compiler, chosenMachine().Arguments(arguments)...).CombinedOutput()
			if err != nil {
				t.Fatalf("%v\n%s", err, remarks)
			}
			if !strings.Contains(string(remarks), "independent by analysis") {
				t.Error("no loop was found independent")
			}
			for _, device := range []string{gpuDevice(), "multicore"} {
				cmd := chosenMachine().Command(t.Context(), program)
				cmd.Env = append(os.Environ(), "ACC_DEVICE_TYPE="+device)
				if output, err := cmd.CombinedOutput(); err != nil {
					t.Errorf("on %s: %v\n%s", device, err, output)
				}
			}
		})
	}
}
