package compile

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"accgo/internal/diag"
)

// numbered repeats a text, in which $ is the number of the repeat and @ the next.
func numbered(format string, count int) string {
	var text strings.Builder
	for i := range count {
		text.WriteString(strings.NewReplacer("$", fmt.Sprint(i), "@", fmt.Sprint(i+1)).Replace(format))
	}
	return text.String()
}

func inLoop(directive, body string) string {
	return "void f(int n, int *a) {\n#pragma acc " + directive + "\nfor (int i = 0; i < n; i++) { " + body + " }\n}\n"
}

func TestLimits(t *testing.T) {
	const loop = "parallel loop copy(a[0:n])"
	for want, source := range map[string]string{
		"256 MiB":        "# 1 \"big.c\"\n" + strings.Repeat(" ", maxFileBytes),
		"2000000 tokens": inLoop(loop, strings.Repeat(";", 2_000_001)),
		"100000 tokens":  inLoop("parallel num_gangs("+strings.Repeat("- ", 100_000)+"1)", ""),
		"2048 deep":      inLoop(loop, strings.Repeat("(", 3000)+"i"+strings.Repeat(")", 3000)+";"),
		"10000 deep":     inLoop(loop, strings.Repeat("if (i) ", 10_001)+";"),
		"32":             inLoop("parallel copy(a"+strings.Repeat("[0:1]", 33)+")", ""),
		"64":             inLoop(loop+" collapse(65)", numbered("for (int j$ = 0; j$ < n; j$++)", 64)+";"),
		"4096 members": "struct s0 { int a; };" + numbered("struct s@ { struct s$ a, b; };", 24) + "struct s24 v;" +
			inLoop(loop+" reduction(+:v)", ""),
	} {
		t.Run(want, func(t *testing.T) {
			statesLimit := func(d diag.Diagnostic) bool {
				return d.Severity == diag.Error && strings.Contains(d.Message, want)
			}
			if diagnostics := translate(t, source); !slices.ContainsFunc(diagnostics, statesLimit) {
				t.Errorf("got %v", diagnostics)
			}
		})
	}
}

// TestExplosiveSources has small sources on which a careless analysis would never end.
func TestExplosiveSources(t *testing.T) {
	const loop = "kernels loop copy(a[0:n])"
	for name, source := range map[string]string{
		"range":    inLoop(loop, "char t[1000000000] = {[0 ... 999999999] = 1}; a[i] = t[a[i]];"),
		"loops":    inLoop(loop, numbered("for (int j$ = 0; j$ < n; j$++)", 40)+"a[i"+numbered(" + j$ * @", 40)+"]++;"),
		"accesses": inLoop(loop, numbered("a[i + $ * n] = a[i + @ * n];", 400)),
		"powers":   inLoop(loop, "int x0 = i;"+numbered("int x@ = x$ * x$ + n;", 40)+"a[x40] = 1;"),
		"calls": "static int g0(int x) { return x * x; }" +
			numbered("static int g@(int x) { return g$(x) + g$(x + 1); }", 40) +
			inLoop(loop, "a[i] = g40(i);"),
	} {
		t.Run(name, func(t *testing.T) {
			if diagnostics := translate(t, source); diagnostics.HasErrors() {
				t.Errorf("got %v", diagnostics)
			}
		})
	}
}
