package syntax

import "testing"

func TestLoopsAround(t *testing.T) {
	const directive = "\n#pragma acc wait\n"
	const callee = "void g(void) {" + directive + "}\n"
	for _, test := range []struct {
		name, text   string
		inner, outer int
	}{
		{"no loop", "void f(void) {" + directive + "}", 0, 0},
		{"nest", "void f(void) {\nwhile (a)\nfor (;;) {" + directive + "} }", 3, 2},
		{"after a labelled body", "void f(void) {\nfor (;;) here: { a; }" + directive + "b; }", 0, 0},
		{"in the else of a do", "void f(void) {\nfor (;;) if (a) do b; while (c); else {" + directive + "} }", 2, 2},
		{"do that runs once", "void f(void) {\ndo {" + directive + "} while (0); }", 0, 0},
		{"do that repeats", "void f(void) {\ndo {" + directive + "} while (0 < n); }", 2, 2},
		{"around a call", callee + "void f(void) { g();\nfor (;;) g(); }", 5, 5},
		{"call in the condition of a do", callee + "void f(void) { do a;\nwhile (g()); }", 4, 4},
	} {
		file := lex(test.text)
		for pragma := range file.Directives {
			inner, outer := NewSource(file).LoopsAround(pragma)
			if inner != test.inner || outer != test.outer {
				t.Errorf("%s: got lines %d and %d, want %d and %d", test.name, inner, outer, test.inner, test.outer)
			}
		}
	}
}
