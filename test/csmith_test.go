package test

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
)

var (
	firstCsmithSeed = flag.Int("csmith.seed", 1, "the seed of the first Csmith program")
	csmithPrograms  = flag.Int("csmith.programs", 6, "how many Csmith programs to run on multicore")
	csmithOnSim     = flag.Int("csmith.sim", 2, "how many Csmith programs to run on sim, or on nvidia")
)

const (
	// Some Csmith programs never end. One that takes clang's build longer than this is passed over.
	csmithPatience = time.Second
	// Programs share a file, since starting clang takes longer than compiling one.
	csmithBatch = 10
)

// TestCsmith runs random C programs inside a region, and compares their checksums with clang's.
func TestCsmith(t *testing.T) {
	t.Parallel()
	for device, programs := range map[string]int{"multicore": *csmithPrograms, gpuDevice(): *csmithOnSim} {
		end := *firstCsmithSeed + programs
		for first := *firstCsmithSeed; first < end; first += csmithBatch {
			t.Run(fmt.Sprint(device, "/", first), func(t *testing.T) {
				t.Parallel()
				checkCsmithPrograms(t, device, first, min(first+csmithBatch, end))
			})
		}
	}
}

var (
	// hostCall matches the IR of a region that leaves one of the program's functions to clang.
	hostCall = regexp.MustCompile(`cir\.call @\w*func_\w+\(`)
	// csmithName matches what a program declares at file scope.
	csmithName = regexp.MustCompile(`\b(g_\d+|func_\d+|[SU]\d+|main|__undefined)\b`)
)

// csmithSource returns a program that runs the seed which its argument names.
func csmithSource(t *testing.T, device string, first, end int) []byte {
	var programs, cases string
	for seed := first; seed < end; seed++ {
		command := exec.Command("csmith", "--seed", fmt.Sprint(seed), "--max-funcs", "4", "--no-argc")
		command.Dir = t.TempDir()
		if device == gpuDevice() {
			// A global that holds a pointer would need a deep copy.
			command.Args = append(command.Args, "--no-pointers")
		}
		before, after, found := strings.Cut(run(t, command), "\n    func_1();\n")
		if !found {
			t.Fatal("main does not call func_1")
		}
		program := before + "\n#pragma acc serial\n    func_1();\n" + after
		programs += csmithName.ReplaceAllString(program, fmt.Sprint("${1}_", seed))
		cases += fmt.Sprintf("case %d: return main_%[1]d();\n", seed)
	}
	return []byte(programs + "int atoi(const char *);\nint main(int count, char **words) {\n" +
		"switch (atoi(words[1])) {\n" + cases + "}\nreturn 1;\n}\n")
}

func checkCsmithPrograms(t *testing.T, device string, first, end int) {
	source := filepath.Join(t.ArtifactDir(), "random.c")
	if err := os.WriteFile(source, csmithSource(t, device, first, end), 0o666); err != nil {
		t.Fatal(err)
	}
	with := func(options ...string) []string { return append(options, "-w", "-I/usr/include/csmith", source) }
	if call := hostCall.FindString(run(t, exec.Command(compiler, with("-emit-acc")...))); call != "" {
		t.Errorf("a function was not lowered: %s", call)
	}
	reference := build(t, with("-fno-openacc")...)
	programs := map[string]string{
		"-O0": build(t, with(accOption(device), "-O0")...),
		"-O2": build(t, with(accOption(device), "-O2")...),
	}
	for seed := first; seed < end; seed++ {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), csmithPatience)
			defer cancel()
			want, err := exec.CommandContext(ctx, reference, fmt.Sprint(seed)).Output()
			if err != nil {
				t.Skipf("clang's build does not end: %v", err)
			}
			for level, program := range programs {
				got := execute(t, []string{"ACC_DEVICE_TYPE=" + device}, program, fmt.Sprint(seed))
				if got != (outcome{stdout: string(want)}) {
					t.Errorf("at %s: %+v, want %s", level, got, want)
				}
			}
		})
	}
}
