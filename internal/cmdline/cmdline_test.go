package cmdline

import (
	"slices"
	"strings"
	"testing"

	"accgo/internal/device"
)

func TestFlagsOfSteps(t *testing.T) {
	const command = "-c -O2 -I inc -include a.c -MF b.c -isystem-after c.c -mllvm -x -ofoo.o -lm -acc=sim d.c"
	line, err := Parse(strings.Fields(command), "-Wno-acc-x -g")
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
		if got := strings.Join(line.Flags(step)[len(oldCFlags):], " "); got != want {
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

func TestForeignOptions(t *testing.T) {
	for command, want := range map[string]struct {
		clang    string
		warnings int
	}{
		"-fast -mp=multicore -c11 -Mlarge_arrays -Minline=levels:3": {"-O3 -fopenmp -std=gnu11", 0},
		"-tp zen2 -tp=px -ta=tesla:cc70,cuda11.0,nofma,managed":     {"-march=znver2 -ffp-contract=off", 0},
		"-acc=sim -gpu=managed,flushz -Mdaz -Mwhatever":             {"", 3},
		"-tp=grace --target=aarch64-linux-gnu":                      {"-mcpu=neoverse-v2 --target=aarch64-linux-gnu", 0},
		"-target arm64 -mcpu=a64fx -tp graviton3":                   {"-mcpu=neoverse-v1 -target arm64 -mcpu=a64fx", 0},
		"-tp=grace --target=x86_64-linux-gnu":                       {"--target=x86_64-linux-gnu", 0},
		"-Mdaz -Wno-acc-ignored-option":                             {"", 0},
		"-acc -MM -MD -MFx -MP -target t -Bfolder":                  {"-MM -MD -MFx -MP -target t -Bfolder", 0},
	} {
		line, err := Parse(strings.Fields(command), "")
		if err != nil {
			t.Fatal(err)
		}
		got := strings.Join(line.Whole(nil)[len(oldCFlags):], " ")
		if got != want.clang || len(line.Warnings.Apply(line.Diagnostics)) != want.warnings {
			t.Errorf("%q gives clang %q, with the warnings %v", command, got, line.Diagnostics)
		}
	}
}

func TestRequestsOfTheCompiler(t *testing.T) {
	for command, holds := range map[string]func(*Line) bool{
		"-Minfo":                  func(l *Line) bool { return l.Remarks == TextRemarks },
		"-Minfo=ccff":             func(l *Line) bool { return l.Remarks == NoRemarks },
		"-Minfo=json -Minfo=all":  func(l *Line) bool { return l.Remarks == JSONRemarks },
		"-fopt-info-omp":          func(l *Line) bool { return l.Remarks == TextRemarks && !l.NVHPC },
		"-Msafeptr":               func(l *Line) bool { return l.SafePointers },
		"-Msafeptr=local":         func(l *Line) bool { return !l.SafePointers },
		"-acc=sim -acc=noautopar": func(l *Line) bool { return l.NoAutoParallel && l.Devices[0] == device.Sim },
	} {
		if line, err := Parse(strings.Fields(command), ""); err != nil || !holds(line) {
			t.Errorf("%q gives %+v (error %v)", command, line, err)
		}
	}
}
