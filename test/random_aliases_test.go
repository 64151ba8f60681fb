package test

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

var (
	firstAliasSeed = flag.Uint64("aliases.seed", 1, "the seed of the first program of random aliases")
	aliasPrograms  = flag.Uint64("aliases.programs", 24, "how many programs of random aliases to run")
)

const regionsPerProgram = 3

// aliasGrammar makes loops that look independent, and may not be. Each is valid C that ends. The names are those of
// aliasedText and aliases.h.
var aliasGrammar = grammar{
	"bound": {"n", "n", "n", "limit", "depth", "box->length", "m", "*peek"},
	"rows": {
		"int i = 0; i < <bound>; i++", "int i = 0; i < <bound>; i++", "int i = 0; i < <bound>; i++",
		"int i = <bound>; i > 0; i--", "unsigned i = 0; i < (unsigned)<bound>; i += 3",
		"long i = 1; i <= <bound>; i++",
	},
	"read": {
		"b[i]", "b[i]", "b[i]", "a[i]", "(unsigned)i", "word[0]", "word[i & 0]", "bytes[i % 4]", "*any",
		"(unsigned)*peek", "box->weight", "(unsigned)bound[back]", "fenced[i]", "", "(<read> + <read>)",
	},
	"scalar": {"sum", "last", "total", "box->weight", "(unsigned)n"},
	"store":  {"a[i] = <read>;", "a[i] = <read> + <read>;", "a[i] += <read>;", "a[i] = <read> * <scalar>;"},
	"resize": {
		"bound[back] = (int)(<read> % MOST);", "set(bound, back, <read>);", "resize(other, <read>);",
		"*other = boxes[1];", "*other = (struct box){(int)(<read> % MOST), 8};",
		"bytes[0] = (unsigned char)(<read> % MOST);", "resize(box, <read>);", "memcpy(bytes, &small, sizeof small);",
		"n = (int)(<read> % MOST);",
	},
	"carry": {
		"sum += <read>;", "sum += <read>;", "total += <read>;", "add_to_total(<read>);", "last = <read>;",
		"box->weight += <read>;", "{ last = b[i]; a[i] = <read> + last; }", "{ sum += b[i]; a[i] = <read>; }",
		"word[i & 0] += <read>;", "{ level = (float)i; a[i] = *any; }",
	},
	"floating": {
		"level = readings[i] > level ? readings[i] : level;", "level = level > readings[i] ? level : readings[i];",
		"level = level < readings[i] ? level : readings[i];", "if (readings[i] >= level) level = readings[i];",
		"if (!(readings[i] <= level)) level = readings[i];", "peak = fmaxf(peak, readings[i] + 1);",
		"product *= factors[i];",
	},
	"restricted": {
		"put_next(a + i, a + i);", "put_next(a + i + 1, a + i);", "derived[i + 1] = fenced[i] + 1;",
		"fenced[i + 3] = derived[i] * 3;",
		"{ unsigned *restrict to = a + i + 1; const unsigned *restrict from = a + i; *to = *from + 1; }",
	},
	"walk": {
		"{ unsigned *row = &grid[i + 1][0]; row[0] = row[-SIDE] + <read>; }",
		"{ unsigned *row = grid[i + 1]; for (int j = 0; j < 4; j++) row[j] = row[j - m - 9] + 1; }",
		"{ unsigned *row = grid[i]; for (int j = 0; j < m + 20; j++) row[j] += row[j] + (unsigned)i; }",
		"grid[i + 1][2] = grid[i + 1][0] + (&grid[i + 1][0])[shift - SIDE + 2];",
	},
	"guarded": {
		"if (divisor != 0 && (divisor != -1 || dividend != INT_MIN)) a[(int)i + dividend / divisor] = <read>;",
		"if (divisor > 0) a[i] = b[i + dividend % divisor];",
	},
	"statement": {
		"<store>", "<store>", "<store>", "if (i == 2) <resize>", "if (<read> % 5 == 0) <resize>", "<carry>",
		"<carry>", "<floating>", "<restricted>", "<walk>", "<guarded>",
	},
	"body": {
		"<statement>", "<statement>", "{ <store> <statement> }", "{ <statement> <statement> }",
		"{ <store> if (i == 2) <resize> }",
		"{ for (int j = 0; j < <bound>; j++) a[i * MOST + j] = b[j] + <read>; <statement> }",
	},
	"loop":    {"for (<rows>) <body>"},
	"counted": {"for (i = 0; i < n; i++) <body>", "for (i = 0; i < limit; i++) <store>"},
	"convert": {"for (int i = 0; i < m; i++) narrow[i] = (float)wide[i];"},
}

// aliasedRegions gives each way to hand loops to the compiler. None promises that they are independent.
var aliasedRegions = []string{
	"#pragma acc kernels num_gangs(5)\n<loop>",
	"#pragma acc kernels num_gangs(5)\n<loop>",
	"#pragma acc kernels num_gangs(5)\n<counted>",
	"#pragma acc kernels num_gangs(5)\n{ <loop> <loop> }",
	"#pragma acc kernels num_gangs(5)\n{ <convert> <loop> }",
	"#pragma acc kernels loop num_gangs(5)\n<loop>",
	"#pragma acc kernels num_gangs(5) async(1)\n<counted>\n#pragma acc wait",
	"#pragma acc kernels num_gangs(5) async(1)\n<loop>\nm /= 2;\n" +
		"#pragma acc kernels num_gangs(5) async(1)\n<loop>\n#pragma acc wait",
	"#pragma acc parallel loop copy(n, sum, last, level, peak, product, limit, depth, total)\n" +
		"for (int t = 0; t < once; t++) <loop>",
}

const aliasedText = `static void %s(unsigned layout, unsigned *derived, int is_twin, struct results *r) {
  int n = r->n, i = r->i;
  unsigned sum = r->sum, last = r->last;
  float level = r->level, peak = r->peak, product = r->product;
  struct locals locals = {%s};
  struct aims o = aim(layout, locals);
  unsigned *a = o.a, *b = o.b, *word = o.word;
  int *bound = o.bound, back = o.back, m = o.m, shift = o.shift;
  int dividend = o.dividend, divisor = o.divisor, once = o.once;
  const int *peek = o.peek, small = 6;
  unsigned char *bytes = o.bytes;
  any_word *any = o.any;
  struct box *box = o.box, *other = o.other;
  double *wide = o.wide;
  float *narrow = o.narrow;
  if (!is_twin) move_data(locals, 1);
%s
  if (!is_twin) move_data(locals, 0);
  r->n = n, r->i = i, r->sum = sum, r->last = last, r->level = level, r->peak = peak, r->product = product;
}
`

func withoutDirectives(code string) (plain string) {
	for line := range strings.Lines(code) {
		if !strings.HasPrefix(line, "#pragma") {
			plain += line
		}
	}
	return plain
}

func randomAliases(seed uint64) string {
	random := rand.New(rand.NewPCG(seed, 5))
	program, calls := "#include \"aliases.h\"\n", ""
	for i := range regionsPerProgram {
		region := aliasGrammar.expand(random, aliasedRegions[random.IntN(len(aliasedRegions))], 0, 0)
		escaping := []string{"&n", "&i", "&sum", "&last", "&level"}
		for j := range escaping {
			if random.IntN(3) == 0 {
				escaping[j] = "0"
			}
		}
		locals := strings.Join(escaping, ", ")
		program += fmt.Sprintf(aliasedText, fmt.Sprint("parallel", i), locals, region)
		program += "__attribute__((optnone)) "
		program += fmt.Sprintf(aliasedText, fmt.Sprint("serial", i), locals, withoutDirectives(region))
		calls += fmt.Sprintf("  compare(\"parallel%d\", parallel%[1]d, serial%[1]d);\n", i)
	}
	return program + "int main(void) {\n" + calls + "}\n"
}

var aliasOptions = []string{
	"-O2 -march=native", "-O1 -march=native", "-O2 -march=native -fno-strict-aliasing -DNO_STRICT_ALIASING", "-O1",
}

// TestRandomAliases checks that a region gives the serial result, whatever its pointers lead to.
func TestRandomAliases(t *testing.T) {
	t.Parallel()
	for seed := *firstAliasSeed; seed < *firstAliasSeed+*aliasPrograms; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			source := filepath.Join(t.ArtifactDir(), "aliases.c")
			program := strings.TrimSuffix(source, ".c")
			if err := os.WriteFile(source, []byte(randomAliases(seed)), 0o666); err != nil {
				t.Fatal(err)
			}
			options := append(strings.Fields(aliasOptions[seed%uint64(len(aliasOptions))]), languageFlags()...)
			options = append(options, accOption(gpuDevice()), "-w", "-I.", source, "-lm", "-o", program)
			options = chosenMachine().Arguments(options)
			if output, err := exec.Command(compiler, options...).CombinedOutput(); err != nil {
				t.Fatalf("%v\n%s", err, output)
			}
			for _, device := range []string{gpuDevice(), "multicore"} {
				ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
				defer cancel()
				cmd := chosenMachine().Command(ctx, program)
				cmd.Env = append(os.Environ(), "ACC_DEVICE_TYPE="+device)
				if output, err := cmd.CombinedOutput(); err != nil {
					t.Errorf("on %s: %v\n%s", device, err, output)
				}
			}
		})
	}
}
