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
	// mayFail says that a kernel which it cannot build, or gets wrong, has no time instead of ending the run.
	mayFail bool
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
	seconds := time.Since(start).Seconds()
	usage := cmd.ProcessState.SysUsage().(*syscall.Rusage)
	return finished{output: string(output), seconds: seconds, kilobytes: usage.Maxrss}, nil
}

// race returns the seconds that a kernel takes in each build, and fails if their answers differ. The
// builds take turns, so that a busy moment of the machine does not fall on one of them.
func (b *bench) race(source string, builds ...build) ([]float64, error) {
	best := slices.Repeat([]float64{math.Inf(1)}, len(builds))
	var expected float64
	for turn := range *rounds * len(builds) {
		i := turn % len(builds)
		if math.IsNaN(best[i]) {
			continue
		}
		checksum, seconds, err := b.time(source, builds[i])
		if turn == 0 {
			expected = checksum
		}
		if err == nil && !(math.Abs(checksum-expected) <= tolerance*math.Abs(expected)) {
			err = fmt.Errorf("%s: %s gives %v, but %s gives %v",
				source, builds[i].name, checksum, builds[0].name, expected)
		}
		switch {
		case err == nil:
			best[i] = min(best[i], seconds)
		case builds[i].mayFail:
			best[i] = math.NaN()
		default:
			return nil, err
		}
	}
	return best, nil
}

// program returns the path of a kernel's executable, which it builds the first time.
func (b *bench) program(source string, v build, inputs ...string) (string, error) {
	path := filepath.Join(b.dir, kernelName(source)+"."+v.name)
	_, err := os.Stat(path)
	if err != nil {
		_, err = execute(nil, slices.Concat(v.command, []string{source}, inputs, []string{"-lm", "-o", path})...)
	}
	return path, err
}

func (b *bench) time(source string, v build) (checksum, seconds float64, err error) {
	path, err := b.program(source, v, b.harness())
	if err != nil {
		return 0, 0, err
	}
	command := []string{path, fmt.Sprint(*duration)}
	env := v.env
	if *oneCore {
		command = append(command, "processor")
		env = []string{"ACC_NUM_CORES=1", "OMP_NUM_THREADS=1"}
	}
	ran, err := execute(env, command...)
	if err != nil {
		return 0, 0, err
	}
	if _, err := fmt.Sscan(ran.output, &checksum, &seconds); err != nil {
		return 0, 0, fmt.Errorf("%s printed %q", path, ran.output)
	}
	return checksum, seconds, nil
}

// geometricMean passes over the ratios that are missing.
func geometricMean(ratios []float64) float64 {
	ratios = slices.DeleteFunc(slices.Clone(ratios), math.IsNaN)
	var sum float64
	for _, ratio := range ratios {
		sum += math.Log(ratio)
	}
	return math.Exp(sum / float64(len(ratios)))
}
