package diag

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestPrint(t *testing.T) {
	var out strings.Builder
	printer := Printer{Out: &out}
	printer.Print(Diagnostic{
		Severity: Warning,
		Name:     "acc-typo",
		Position: Position{File: "a.c", Line: 12, Column: 10, Length: 4, Text: "\t/* é */slef \xff\x1b\r"},
		Message:  "odd word",
		Fix:      "self",
		Notes: []Diagnostic{{
			Position: Position{File: "a.h", Line: 123456, Column: 9, Text: "int x;"},
			Message:  "see this",
		}},
	})
	printer.Print(Errorf(Position{}, "no place"))
	printer.PrintTotals(1, 2)
	want := `a.c:12:10: warning: odd word [-Wacc-typo]
   12 |         /* é */slef <FF><U+001B>
      |                ^~~~
      |                self
a.h:123456:9: note: see this
 123456 | int x;
        |       ^
accgo-cc: error: no place
1 warning and 2 errors generated.
`
	if diff := cmp.Diff(want, out.String()); diff != "" {
		t.Error(diff)
	}
}

func TestPolicy(t *testing.T) {
	for options, want := range map[string]string{
		"":                              "warning",
		"-w -Werror":                    "",
		"-Wno-acc-x":                    "",
		"-Wno-acc-y":                    "warning",
		"-Wno-acc-x -Wacc-x":            "warning",
		"-Werror":                       "error",
		"-Werror -Wno-error":            "warning",
		"-Wno-error=acc-x -Werror":      "warning",
		"-Wno-acc-x -Werror=acc-x":      "error",
		"-Werror=acc-x -Wno-acc-x":      "",
		"-Werror=acc-x -Werror=acc-y":   "error",
		"-Werror=unused -Wno-everywhen": "warning",
	} {
		var policy Policy
		for option := range strings.FieldsSeq(options) {
			if own := policy.Set(option); own != strings.Contains(option, "acc-") {
				t.Errorf("Set(%q) = %v", option, own)
			}
		}
		got := ""
		for _, d := range policy.Apply(List{{Severity: Warning, Name: "acc-x"}}) {
			got += strings.TrimSuffix(severities[d.Severity].label, ": ")
		}
		if got != want {
			t.Errorf("%q gives %q, want %q", options, got, want)
		}
	}
}
