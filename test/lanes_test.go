package test

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"accgo/internal/suite"
)

var (
	firstSeed = flag.Uint64("lanes.seed", 1, "the seed of the first program of random loops")
	seedCount = flag.Uint64("lanes.programs", 8, "how many programs of random loops to run")
)

const loopsPerProgram = 15

// TestRandomLoops checks that vectorised loops do what clang's serial code does, and touch nothing else.
func TestRandomLoops(t *testing.T) {
	t.Parallel()
	runRandomLoops(t, chosenMachine(), *firstSeed, *seedCount)
}

func runRandomLoops(t *testing.T, m suite.Machine, first, count uint64) {
	processors := []string{"-march=native"}
	if m.IsEmulated() || runtime.GOARCH == "arm64" {
		processors = append(processors, "-march=armv8-a")
	} else {
		processors = append(processors, "-march=x86-64", "-mno-avx512f", "-mno-avx")
	}
	for seed := first; seed < first+count; seed++ {
		processor := processors[seed%uint64(len(processors))]
		t.Run(fmt.Sprint(seed, processor), func(t *testing.T) {
			t.Parallel()
			source := filepath.Join(t.ArtifactDir(), "loops.c")
			program := strings.TrimSuffix(source, ".c")
			if err := os.WriteFile(source, []byte(randomLoops(seed, loopsPerProgram)), 0o666); err != nil {
				t.Fatal(err)
			}
			// The budget leaves most loops of such a file scalar, and gives the others their shortest form.
			hasBudget := seed%5 == 0
			compile := func(options ...string) string {
				arguments := slices.Concat([]string{"-O2", processor, "-w", "-I.", source}, languageFlags(), options)
				if !hasBudget {
					arguments = append(arguments, "-fno-openacc-code-budget")
				}
				output, err := exec.Command(compiler, m.Arguments(arguments)...).CombinedOutput()
				if err != nil {
					t.Fatalf("%v\n%s", err, output)
				}
				return string(output)
			}
			vectorised := strings.Count(compile("-Minfo", "-lm", "-o", program), "loop vectorised")
			if !hasBudget && vectorised < loopsPerProgram/5 {
				t.Errorf("only %d loops of %d were vectorised", vectorised, loopsPerProgram)
			}
			if output, err := m.Command(t.Context(), program).CombinedOutput(); err != nil {
				lines := strings.SplitAfter(string(output), "\n")
				t.Errorf("%v\n%s", err, strings.Join(lines[max(len(lines)-3, 0):], ""))
			}
		})
	}
}
