package compile

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"accgo/internal/device"
	"accgo/internal/diag"
	"accgo/internal/target"
)

var mutants = flag.Uint64("mutants", 600, "how many damaged sources to compile")

// translate fails the test if the compiler panics, or its verifier objects.
func translate(t *testing.T, source string) diag.List {
	defer func() {
		if cause := recover(); cause != nil {
			t.Fatalf("%v\nin:\n%s", cause, source)
		}
	}()
	translation, diagnostics := Translate([]byte(source), Options{
		Devices: []device.Kind{device.Sim}, Triple: "x86_64-pc-linux-gnu", Optimize: true, Verify: true, Remarks: true,
		Vectors: target.Vectors{Bytes: 32},
	})
	if (translation == nil) != diagnostics.HasErrors() {
		t.Fatalf("errors and a result must exclude each other, in:\n%s", source)
	}
	return diagnostics
}

// sources returns the paragraphs of testdata, each of which is a file with directives.
func sources(t testing.TB) []string {
	text, err := os.ReadFile(filepath.Join("testdata", "sources.txt"))
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(string(text), "\n\n")
}

func FuzzTranslate(f *testing.F) {
	for _, source := range sources(f) {
		f.Add(source)
	}
	f.Add("#pragma acc routine seq\nstatic float h(int n)() { h(0); }")
	f.Fuzz(func(t *testing.T, source string) { translate(t, source) })
}

// FuzzDirective spends every change on one directive.
func FuzzDirective(f *testing.F) {
	directive := regexp.MustCompile(`#pragma acc (.*)`)
	for _, match := range directive.FindAllStringSubmatch(strings.Join(sources(f), "\n"), -1) {
		f.Add(match[1])
	}
	f.Fuzz(func(t *testing.T, directive string) {
		translate(t, "struct p { int n; double *v, w[4]; } g[8];\n"+
			"void f(int n, int k, double *a, double **b, struct p *q, double s) {\n"+
			"#pragma acc "+directive+"\n"+
			"for (int i = 0; i < n; i++) for (int j = 0; j < k; j++) s += a[i] * b[i][j];\n}\n")
	})
}

// FuzzDeclarations changes what comes before a region, from which the outline must pick what the region needs.
func FuzzDeclarations(f *testing.F) {
	f.Add("typedef struct s { int a : 3, (*p)[2]; enum { E = sizeof(int) } e; } t; static t x = {.a = E}; int g(t);")
	f.Add("typedef __typeof__(1) t __attribute__((aligned(8))); _Static_assert(1, \"\"); " +
		"static int g(y) t y; { asm(\"\"); return y; } const t x = 1;")
	f.Add("int *; [[gnu::unused]] constexpr auto x = 1; typedef _BitInt(7) t; " +
		"static inline t g(t a, ...) { l: return _Generic(a, t: 1); }")
	f.Add("typedef int t; int x; int g() { return (int[]){.m = 1}[0]; }")
	f.Add("typedef int t; int x; int g(t k) { int v[2][]; return v[1][k]; }")
	f.Add("typedef void t; int x; int g(t k) { return k; }")
	f.Add("typedef int t; int x; void *p; int g(t k) { *p = k; }")
	f.Fuzz(func(t *testing.T, declarations string) {
		translate(t, declarations+"\nvoid f(int *a) {\n#pragma acc serial\n{ t y = x; *a = g(y); }\n}\n")
	})
}

func TestDeclarationsThatCForbids(t *testing.T) {
	for _, c := range []struct{ declarations, use, want string }{
		{"static float h(void)() { h(); }", "h();", "a function cannot return"},
		{"static float h(void)[2] { h(); }", "h();", "a function cannot return"},
		{"typedef int t[2]; t h(void);", "h();", "a function cannot return"},
		{"", "((int (*)()())0)();", "a function cannot return"},
		{"int h[2](void);", "h[0]();", "an array cannot have"},
		{"", "void v[2]; v[0];", "an array cannot have"},
		{"", "sizeof(int[2](void));", "an array cannot have"},
		{"enum { A = A };", "A;", "undeclared identifier"},
		{"struct p {};", "struct p v = {.a.b = 0};", "has no member"},
		{"struct p { int a; };", "struct p v = {[3].a = 0};", "is not an array"},
		{"struct p { int a; };", "struct p v = {.a[0] = 0};", "is not an array"},
		{"struct p { struct {} e; };", "struct p v = {1};", "needs braces"},
	} {
		source := c.declarations + "\nvoid f(void) {\n#pragma acc serial\n{ " + c.use + " }\n}\n"
		got := translate(t, source)
		if !got.HasErrors() || !strings.Contains(fmt.Sprint(got), c.want) {
			t.Errorf("got %v, want an error with %q, in:\n%s", got, c.want, source)
		}
	}
}

func TestPrototypeWithUnspecifiedLengths(t *testing.T) {
	source := "void f(int *a) {\n#pragma acc serial\n*a = sizeof(void (*)(int, int[*][*]));\n}\n"
	if got := translate(t, source); got.HasErrors() {
		t.Error(got)
	}
}

var word = regexp.MustCompile(`#pragma acc|\w+|\n|\+\+|->|[-+*<>=!|&]=|&&|\|\||\S`)

// TestDamagedSources drops, repeats and swaps words, which gets much further into the compiler than random bytes do.
func TestDamagedSources(t *testing.T) {
	all := sources(t)
	for _, source := range all {
		if diagnostics := translate(t, source); diagnostics.HasErrors() {
			others := func(d diag.Diagnostic) bool { return d.Severity != diag.Error }
			t.Fatalf("an undamaged source has errors: %v", slices.DeleteFunc(diagnostics, others))
		}
	}
	for seed := range *mutants {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(seed, 2))
			words := word.FindAllString(all[random.IntN(len(all))], -1)
			strangers := word.FindAllString(all[random.IntN(len(all))], -1)
			for range 1 + random.IntN(2) {
				at := random.IntN(len(words))
				switch other := words[random.IntN(len(words))]; random.IntN(4) {
				case 0:
					words = slices.Delete(words, at, min(at+1+random.IntN(3), len(words)))
				case 1:
					words = slices.Insert(words, at, strangers[random.IntN(len(strangers))])
				case 2:
					words[at] = other
				default:
					from := random.IntN(len(strangers))
					words = slices.Insert(words, at, strangers[from:min(from+random.IntN(8), len(strangers))]...)
				}
			}
			translate(t, strings.Join(words, " ")+"\n")
		})
	}
}
