package main

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// tolerance allows for reductions in float, which each compiler may order as it likes.
const tolerance = 1e-5

// fastMathTolerances has the kernels that magnify rounding errors, and so change when their arithmetic is reordered.
var fastMathTolerances = map[string]float64{"mandelbrot": 2e-3}

// build is one way to compile and run a kernel.
type build struct {
	name         string
	command, env []string
	// mayFail says that a kernel which it cannot build, or gets wrong, has no time instead of ending the run.
	mayFail bool
	// peer says that accgo-cc has no part in it, so that its executables can be kept between runs.
	peer bool
	// twin is a source to compile in place of the kernel's own, or empty.
	twin string
}

// tolerance returns the relative error that a kernel's checksum may have.
func (v build) tolerance(source string) float64 {
	if slices.Contains(v.command, "-ffast-math") {
		return max(tolerance, fastMathTolerances[kernelName(source)])
	}
	return tolerance
}

func native(command ...string) []string { return append(command, "-O3", "-march=native") }

func accgoBuild() build { return build{name: "accgo", command: native(*compiler)} }

func peerBuild(name string, command ...string) build {
	return build{name: name, command: native(command...), peer: true}
}

func (b *bench) clangOpenMP() build { return peerBuild("clang", b.clang, "-fopenmp") }

// openMPBuilds returns the builds whose fastest is the baseline. gcc's -ffast-math brings vector math with it.
func (b *bench) openMPBuilds() []build {
	return []build{
		b.clangOpenMP(),
		peerBuild("clang-fast", b.clang, "-fopenmp", "-ffast-math", "-fveclib=libmvec"),
		peerBuild("gcc", "gcc", "-fopenmp"),
		peerBuild("gcc-fast", "gcc", "-fopenmp", "-ffast-math"),
	}
}

// finished is what a command printed and used.
type finished struct {
	output string
	// seconds is processor time, user and system, with that of the command's children.
	seconds   float64
	kilobytes int64
}

func execute(env []string, command ...string) (finished, error) {
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Env = append(os.Environ(), env...)
	output, err := cmd.CombinedOutput()
	if err != nil {
		return finished{}, fmt.Errorf("%s: %w\n%s", strings.Join(command, " "), err, output)
	}
	seconds := (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds()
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
		if err == nil && !(math.Abs(checksum-expected) <= builds[i].tolerance(source)*math.Abs(expected)) {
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
	path, err := b.programPath(source, v)
	if err != nil {
		return "", err
	}
	if _, err := os.Stat(path); err == nil {
		return path, nil
	}
	// An interrupted run must not leave half an executable for the next to find.
	partial := fmt.Sprint(path, ".", os.Getpid())
	command := slices.Concat(v.command, []string{cmp.Or(v.twin, source)}, inputs, []string{"-lm", "-o", partial})
	if _, err := execute(nil, command...); err != nil {
		return "", err
	}
	return path, os.Rename(partial, path)
}

// programPath names a kept executable by a hash of its command and sources, so that an edit rebuilds it.
func (b *bench) programPath(source string, v build) (string, error) {
	name := kernelName(source) + "." + v.name
	if !v.peer || *keep == "" {
		return filepath.Join(b.dir, name), nil
	}
	hash := sha256.New()
	fmt.Fprintln(hash, v.command)
	for _, file := range []string{source, "bench/kernel.h", "bench/harness.c"} {
		text, err := os.ReadFile(file)
		if err != nil {
			return "", err
		}
		hash.Write(text)
	}
	return filepath.Abs(filepath.Join(*keep, fmt.Sprintf("%s.%.6x", name, hash.Sum(nil))))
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
