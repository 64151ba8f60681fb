package passes_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"accgo/internal/compile"
	"accgo/internal/compile/compiletest"
	"accgo/internal/passes"
	"accgo/internal/target"
)

const scale = `
void scale(int n, float *restrict a) {
#pragma acc kernels
  for (int i = 0; i < n; i++)
    a[i] *= 2;
}`

// TestFactsArePrinted checks that a pass which only leaves facts for later ones changes the dump.
func TestFactsArePrinted(t *testing.T) {
	facts := map[string]string{
		"parallelize":      "proved",
		"mark-origins":     `origin = "a"`,
		"gang-count":       "lone",
		"mark-independent": `{independent, origin`,
		"choose-lanes":     "lanes = {count = ",
	}
	options := compile.Options{Vectors: target.Extensions[0].Vectors}
	names := passes.Names()
	for name, fact := range facts {
		t.Run(name, func(t *testing.T) {
			previous := names[slices.Index(names, name)-1]
			if dump := compiletest.Module(t, scale, options, previous).String(); strings.Contains(dump, fact) {
				t.Errorf("%q is there before the pass:\n%s", fact, dump)
			}
			if dump := compiletest.Module(t, scale, options, name).String(); !strings.Contains(dump, fact) {
				t.Errorf("%q is missing:\n%s", fact, dump)
			}
		})
	}
}

func TestArchitectureListsThePasses(t *testing.T) {
	page, err := os.ReadFile("../../docs/architecture.md")
	if err != nil {
		t.Fatal(err)
	}
	_, section, _ := strings.Cut(string(page), "\n## Passes")
	section, _, _ = strings.Cut(section, "\n## ")
	var listed []string
	for line := range strings.Lines(section) {
		if row, isPass := strings.CutPrefix(line, "| `"); isPass {
			name, _, _ := strings.Cut(row, "`")
			listed = append(listed, name)
		}
	}
	if !slices.Equal(listed, passes.Names()) {
		t.Errorf("the page lists\n%v\nbut the table has\n%v", listed, passes.Names())
	}
}
