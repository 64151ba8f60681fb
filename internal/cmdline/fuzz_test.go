package cmdline

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// checkLine reads a command line as a response file and as options, and uses all that the driver would.
func checkLine(t *testing.T, text string) {
	words := SplitWords(text)
	// Such a word could name any file of the machine.
	words = slices.DeleteFunc(words, func(word string) bool { return strings.Contains(word, "@") })
	line, err := Parse(words, "")
	if err != nil {
		return
	}
	if len(line.Devices) == 0 {
		t.Fatalf("%q leaves no device", words)
	}
	whole := line.Whole(nil)
	for _, in := range line.Inputs {
		line.OutputOf(in)
		if !slices.Contains(whole, in.Path) {
			t.Fatalf("%q loses the input %q", words, in.Path)
		}
	}
	line.Flags(BackendStep)
	if len(line.Compiler) > 0 {
		line.CrossTarget()
		line.RemovePrecompiledHeader()
	}
}

func FuzzParse(f *testing.F) {
	for _, s := range spellings {
		f.Add(s.name + `gpu,cc80 'a b.c' -o "x\"y"`)
	}
	f.Fuzz(checkLine)
}

func TestRandomLines(t *testing.T) {
	values := []string{
		"", "", " ", " x.c", "=", ",", ":", "gpu", "sim,", "no", "cc",
		"cc999999999999999999999", "tesla:", "acc", " -", "'", `\`, "\xff",
	}
	random := rand.New(rand.NewPCG(1, 4))
	for range 20000 {
		text := []string{"", "gcc"}[random.IntN(2)]
		for range random.IntN(5) {
			text += " " + spellings[random.IntN(len(spellings))].name
			text += values[random.IntN(len(values))] + values[random.IntN(len(values))]
		}
		checkLine(t, text)
	}
}
