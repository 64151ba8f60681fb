package main

import (
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

// tolerance allows for reductions in float, which each compiler may order as it likes.
const tolerance = 1e-5

// build is one way to compile and run a kernel.
type build struct {
	name         string
	command, env []string
}

func native(command ...string) []string { return append(command, "-O3", "-march=native") }

func accgoBuild() build { return build{name: "accgo", command: native(*compiler)} }
func (b *bench) clangOpenMP() build {
	return build{name: "clang", command: native(b.clang, "-fopenmp")}
}

// finished is what a command printed and used.
type finished struct {
	output    string
	seconds   float64
	kilobytes int64
}

func execute(env []string, command ...string) (finished, error) {
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Env = append(os.Environ(), env...)
	start := time.Now()
	output, err := cmd.CombinedOutput()
	if err != nil {
		return finished{}, fmt.Errorf("%s: %w\n%s", strings.Join(command, " "), err, output)
	}
	return finished{string(output), time.Since(start).Seconds(), cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss}, nil
}

// race returns the seconds that a kernel takes in each build, and fails if their answers differ. The
// builds take turns, so that a busy moment of the machine does not fall on one of them.
func (b *bench) race(source string, builds ...build) ([]float64, error) {
	program := func(v build) string { return filepath.Join(b.dir, kernelName(source)+"."+v.name) }
	for _, v := range builds {
		if _, err := os.Stat(program(v)); err == nil {
			continue
		}
		if _, err := execute(nil, slices.Concat(v.command, []string{source, b.harness(), "-lm", "-o", program(v)})...); err != nil {
			return nil, err
		}
	}
	best := slices.Repeat([]float64{math.Inf(1)}, len(builds))
	var expected float64
	for turn := range *rounds * len(builds) {
		i := turn % len(builds)
		ran, err := execute(builds[i].env, program(builds[i]), fmt.Sprint(*duration))
		if err != nil {
			return nil, err
		}
		var checksum, seconds float64
		if _, err := fmt.Sscan(ran.output, &checksum, &seconds); err != nil {
			return nil, fmt.Errorf("%s printed %q", program(builds[i]), ran.output)
		}
		if turn == 0 {
			expected = checksum
		}
		if !(math.Abs(checksum-expected) <= tolerance*math.Abs(expected)) {
			return nil, fmt.Errorf("%s: %s gives %v, but %s gives %v", source, builds[i].name, checksum, builds[0].name, expected)
		}
		best[i] = min(best[i], seconds)
	}
	return best, nil
}

func geometricMean(ratios []float64) float64 {
	var sum float64
	for _, ratio := range ratios {
		sum += math.Log(ratio)
	}
	return math.Exp(sum / float64(len(ratios)))
}
