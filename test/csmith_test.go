package test

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
)

var (
	firstCsmithSeed = flag.Int("csmith.seed", 1, "the seed of the first Csmith program")
	csmithPrograms  = flag.Int("csmith.programs", 6, "how many Csmith programs to run on multicore")
	csmithOnSim     = flag.Int("csmith.sim", 2, "how many Csmith programs to run on sim")
)

// Some Csmith programs never end. One that takes clang's build longer than this is passed over.
const csmithPatience = time.Second

// TestCsmith runs random C programs inside a region, and compares their checksums with clang's.
func TestCsmith(t *testing.T) {
	t.Parallel()
	for device, programs := range map[string]int{"multicore": *csmithPrograms, "sim": *csmithOnSim} {
		for seed := *firstCsmithSeed; seed < *firstCsmithSeed+programs; seed++ {
			t.Run(fmt.Sprint(device, "/", seed), func(t *testing.T) {
				t.Parallel()
				checkCsmithProgram(t, device, seed)
			})
		}
	}
}

// hostCall matches the IR of a region that leaves one of the program's functions to clang.
var hostCall = regexp.MustCompile(`cir\.call @\w*func_\w+\(`)

func checkCsmithProgram(t *testing.T, device string, seed int) {
	dir := t.ArtifactDir()
	run := func(ctx context.Context, program string, arguments ...string) (string, error) {
		cmd := exec.CommandContext(ctx, program, arguments...)
		cmd.Dir, cmd.Env = dir, append(os.Environ(), "ACC_DEVICE_TYPE="+device)
		output, err := cmd.CombinedOutput()
		return string(output), err
	}
	mustRun := func(program string, arguments ...string) string {
		output, err := run(t.Context(), program, arguments...)
		if err != nil {
			t.Fatalf("%s %s: %v\n%s", program, strings.Join(arguments, " "), err, output)
		}
		return output
	}
	options := []string{"--seed", fmt.Sprint(seed), "--max-funcs", "4", "--no-argc"}
	if device == "sim" {
		// A global that holds a pointer would need a deep copy.
		options = append(options, "--no-pointers")
	}
	before, after, found := strings.Cut(mustRun("csmith", options...), "\n    func_1();\n")
	if !found {
		t.Fatal("main does not call func_1")
	}
	if err := os.WriteFile(filepath.Join(dir, "random.c"), []byte(before+"\n#pragma acc serial\n    func_1();\n"+after), 0o666); err != nil {
		t.Fatal(err)
	}
	common := []string{"-w", "-I/usr/include/csmith", "random.c"}
	mustRun(compiler, slices.Concat(common, []string{"-fno-openacc", "-o", "reference"})...)
	ctx, cancel := context.WithTimeout(t.Context(), csmithPatience)
	defer cancel()
	want, err := run(ctx, "./reference")
	if err != nil {
		t.Skipf("clang's build does not end: %v", err)
	}
	if call := hostCall.FindString(mustRun(compiler, append(common, "-emit-acc")...)); call != "" {
		t.Errorf("a function was not lowered: %s", call)
	}
	for _, level := range []string{"-O0", "-O2"} {
		mustRun(compiler, slices.Concat(common, []string{"-acc=" + device, level, "-o", "program"})...)
		if got := mustRun("./program"); got != want {
			t.Errorf("at %s: %swant %s", level, got, want)
		}
	}
}
