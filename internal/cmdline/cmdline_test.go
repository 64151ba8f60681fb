package cmdline

import (
	"slices"
	"strings"
	"testing"
)

func TestFlagsOfSteps(t *testing.T) {
	line, err := Parse(strings.Fields("-c -O2 -I inc -include a.c -MF b.c -isystem-after c.c -mllvm -x -ofoo.o -lm -acc d.c"), "-Wno-acc-x -g")
	if err != nil {
		t.Fatal(err)
	}
	if len(line.Inputs) != 1 || line.OutputOf(line.Inputs[0]) != "foo.o" {
		t.Errorf("inputs %v, output %q", line.Inputs, line.Output)
	}
	for step, want := range map[Step]string{
		CheckStep:      "-O2 -I inc -include a.c -MF b.c -isystem-after c.c -mllvm -x -ofoo.o -g",
		PreprocessStep: "-O2 -I inc -include a.c -isystem-after c.c -mllvm -x -g",
		BackendStep:    "-O2 -mllvm -x -g",
	} {
		if got := strings.Join(line.Flags(step), " "); got != want {
			t.Errorf("step %d gets %q, want %q", step, got, want)
		}
	}
}

func TestLinks(t *testing.T) {
	for command, want := range map[string]bool{
		"a.c": true, "a.o": true, "-lmain": true, "a.h b.c": true,
		"": false, "-v": false, "a.h": false, "-x c-header a.c": false, "-c a.c": false, "-M a.c": false,
	} {
		line, err := Parse(strings.Fields(command), "")
		if err != nil || line.Links() != want {
			t.Errorf("%q: want Links to be %v (error %v)", command, want, err)
		}
	}
}

func FuzzWordsSurviveJoining(f *testing.F) {
	f.Add(`a "b" 'c'`, "")
	f.Add("back\\slash\\", "line\nend\xff")
	f.Fuzz(func(t *testing.T, first, second string) {
		words := []string{first, second}
		if got := SplitWords(JoinWords(words)); !slices.Equal(got, words) {
			t.Errorf("%q became %q", words, got)
		}
	})
}
