package test

import (
	"maps"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

const irReference = "../docs/ir.md"

// TestIRReference compiles each example of the reference. The lines shown must be in the output, one
// after the other except at "...", and a name such as %bounds must stand for one value throughout.
func TestIRReference(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile(irReference)
	if err != nil {
		t.Fatal(err)
	}
	pattern := regexp.MustCompile("(?s)```c\n// accgo-cc ([^\n]*)\n(.*?)```\n\n```mlir\n(.*?)```")
	examples := pattern.FindAllStringSubmatch(string(page), -1)
	if blocks := strings.Count(string(page), "```mlir"); len(examples) != blocks || blocks == 0 {
		t.Fatalf("%d of %d blocks of IR follow their C", len(examples), blocks)
	}
	for _, example := range examples {
		options, source, shown := strings.Fields(example[1]), example[2], example[3]
		t.Run(regexp.MustCompile(`(\w+)\(`).FindStringSubmatch(source)[1], func(t *testing.T) {
			t.Parallel()
			command := exec.Command(compiler, append(options, "-x", "c", "-")...)
			command.Stdin = strings.NewReader(source)
			output := run(t, command)
			want := strings.Split("...\n"+strings.TrimSpace(shown), "\n")
			if !matchLines(want, strings.Split(output, "\n"), map[string]string{}) {
				t.Errorf("the reference shows\n%s\nbut the compiler prints\n%s", shown, output)
			}
		})
	}
}

var valueName = regexp.MustCompile(`%\w+`)

func matchLines(shown, printed []string, values map[string]string) bool {
	if len(shown) == 0 || len(printed) == 0 {
		return len(shown) == 0
	}
	want, got := strings.TrimSpace(shown[0]), strings.TrimSpace(printed[0])
	if want == "..." {
		for skipped := range printed {
			if matchLines(shown[1:], printed[skipped:], values) {
				return true
			}
		}
		return false
	}
	if valueName.ReplaceAllString(want, "%") != valueName.ReplaceAllString(got, "%") {
		return false
	}
	values = maps.Clone(values)
	numbers := valueName.FindAllString(got, -1)
	for i, name := range valueName.FindAllString(want, -1) {
		if known, isKnown := values[name]; isKnown && known != numbers[i] {
			return false
		}
		values[name] = numbers[i]
	}
	return matchLines(shown[1:], printed[1:], values)
}
