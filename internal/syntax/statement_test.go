package syntax

import (
	"strings"
	"testing"

	"accgo/internal/token"
)

func lex(text string) *token.File { return token.Lex(text, token.ParseDialect(""), nil) }

// statements has texts that are one whole statement each.
var statements = []struct{ name, text string }{
	{"empty", ";"},
	{"expression", "x = c ? f(a, b) : 0;"},
	{"statement expression", "x = ({ a; b; });"},
	{"compound literal", "p = (struct s){1, 2};"},
	{"punctuation in literals", `f(";", '}', "else");`},
	{"block", "{ a; b; }"},
	{"nested braces", "{ { a; } { { b; } c; } }"},
	{"digraphs", "while (a) <% b; %>"},
	{"for", "for (int i = 0; i < n; i++) a;"},
	{"nest without braces", "for (;;) while (a) switch (b) { case 1: c; }"},
	{"while with no body", "while (a);"},
	{"do", "do a; while (b);"},
	{"do with a block", "do { a; } while (b);"},
	{"do in do", "do do a; while (b); while (c);"},
	{"while in do", "do while (a) b; while (c);"},
	{"do before else", "if (a) do { b; } while (0); else { c; }"},
	{"if", "if (a) b;"},
	{"else", "if (a) b; else { c; }"},
	{"else chain", "if (a) { b; } else if (c) d; else if (e) { f; } else { g; }"},
	{"else of each if", "if (a) if (b) c; else d; else { e; }"},
	{"else after a loop", "if (a) for (;;) { b; } else { c; }"},
	{"label", "again: { a; }"},
	{"labels", "one: two: if (a) b; else c;"},
	{"label before else", "if (a) here: { b; } else { c; }"},
	{"case", "switch (a) case 1: { b; }"},
	{"case with conditionals", "case a ? b ? 1 : 2 : (c ? 3 : 4): { d; }"},
	{"case range", "case 1 ... 3: default: { a; }"},
	{"directive", "#pragma acc parallel\n{ a; }"},
	{"directives", "#pragma acc data copy(a[0:n])\n#pragma acc kernels\nfor (;;) { a; }"},
	{"directive before else", "if (a)\n#pragma acc serial\n{ b; } else\n#pragma acc serial\n{ c; }"},
	{"other pragma", "for (;;)\n#pragma unroll\nfor (;;) { a; }"},
	{"attribute", "[[likely]] if (a) [[unlikely]] { b; } else __attribute__((nomerge)) { c; }"},
	{"attribute of a label", "here: __attribute__((unused)) { a; }"},
	{"attribute alone", "__attribute__((fallthrough));"},
}

func TestStatementEnd(t *testing.T) {
	for _, test := range statements {
		t.Run(test.name, func(t *testing.T) {
			want := lex(test.text).Code.End
			for _, next := range []string{"", "next;", "while (next);", "{ next; }", "} else next;"} {
				file := lex(test.text + "\n" + next)
				if got := StatementEnd(file, file.Code); got != want {
					t.Errorf("before %q, it ends at token %d, want %d", next, got, want)
				}
			}
		})
	}
}

func TestSecondElseBelongsToAnOuterIf(t *testing.T) {
	file := lex("if (a) b; else c; else d;")
	if rest := (token.Range{Start: StatementEnd(file, file.Code), End: file.Code.End}); file.Spell(rest) != "else d;" {
		t.Errorf("%q is left, want the second else", file.Spell(rest))
	}
}

// A statement that is cut short ends where it is cut, whether by the range or by the end of the file.
func TestTruncatedStatements(t *testing.T) {
	for _, test := range statements {
		file := lex(test.text)
		for end := file.Code.Start; end < file.Code.End; end++ {
			r := token.Range{Start: file.Code.Start, End: end}
			if got := StatementEnd(file, r); got != end {
				t.Errorf("%q ends at token %d, want %d", file.Spell(r), got, end)
			}
		}
	}
	for _, text := range []string{
		"", "a", "if", "if (", "if (a)", "if (a) b; else", "for (", "do", "do a;", "do a; while (b)",
		"{", "{ a; { b; }", "here:", "case", "case a ? 1 :", "#pragma acc loop",
	} {
		file := lex(text)
		if got := StatementEnd(file, file.Code); got != file.Code.End {
			t.Errorf("%q ends at token %d, want %d", text, got, file.Code.End)
		}
	}
}

func TestDeeplyNestedStatements(t *testing.T) {
	const depth = 50_000
	for _, level := range []struct{ before, after string }{
		{"{", "}"},
		{"if (a) ", ""},
		{"if (a) b; else ", ""},
		{"if (a) ", " else b;"},
		{"do ", " while (a);"},
		{"here: ", ""},
	} {
		file := lex(strings.Repeat(level.before, depth) + "x;" + strings.Repeat(level.after, depth) + " next;")
		if got := StatementEnd(file, file.Code); file.Text(got) != "next" {
			t.Errorf("%q ... %q ends at token %d of %d", level.before, level.after, got, file.Code.End)
		}
	}
}
