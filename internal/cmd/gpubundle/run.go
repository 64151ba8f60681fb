package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"text/tabwriter"
	"time"

	"accgo/internal/suite"
)

// These keep the whole within eight minutes, even if programs hang.
const (
	testsLimit      = 4 * time.Minute
	benchmarksLimit = 210 * time.Second
	commandLimit    = 30 * time.Second
)

// limit returns one of those, or much more for an interpreter.
func limit(onGPU time.Duration) time.Duration {
	const slowdown = 20
	if *small {
		return slowdown * onGPU
	}
	return onGPU
}

// tolerance allows for sums in float, which each compiler orders as it likes.
const tolerance = 1e-4

// bytesPerElement is the traffic of the benchmarks that measure bandwidth, whose arrays have one length.
var bytesPerElement = map[string]float64{"copy": 16, "dot": 16, "triad": 24}

type report struct {
	*tabwriter.Writer
	folder   string
	failures []error
}

func (r *report) row(cells ...string) { fmt.Fprintln(r, strings.Join(cells, "\t")) }

func runBundle() error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	r := &report{Writer: tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0), folder: filepath.Dir(self)}
	r.row(deviceName(), "accgo ms", "CUDA ms", "gcc ms", "CUDA/accgo", "gcc/accgo", "of copy's bandwidth")
	r.runBenchmarks()
	if err := r.runTests(); err != nil {
		return err
	}
	return errors.Join(append(r.failures, r.Flush())...)
}

// deviceName returns the GPU's model and driver if they can be had, and else the type of the device.
func deviceName() string {
	query := exec.Command("nvidia-smi", "--query-gpu=name,driver_version", "--format=csv,noheader", "--id=0")
	if name, err := commandOutput(query); err == nil && !*small {
		return name
	}
	if *small {
		return *device + ", small sizes"
	}
	return *device
}

func (r *report) runTests() error {
	programs, err := suite.Find(filepath.Join(r.folder, testSources))
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), limit(testsLimit))
	defer cancel()
	config := suite.Config{Timeout: limit(commandLimit)}
	passed := 0
	var failed []string
	for _, p := range programs {
		folder := filepath.Join(r.folder, testBuilds, p.Name)
		if _, err := os.Stat(folder); err != nil || !p.RunsOn(*device) {
			continue
		}
		if err := config.RunOn(ctx, p, *device, folder); err != nil {
			failed = append(failed, p.Name)
			r.failures = append(r.failures, fmt.Errorf("%s: %w", p.Name, err))
		} else {
			passed++
		}
	}
	r.row("tests passed", fmt.Sprint(passed))
	r.row("tests failed", strings.TrimSpace(fmt.Sprint(len(failed), " ", strings.Join(failed, " "))))
	return nil
}

func (r *report) runBenchmarks() {
	ctx, cancel := context.WithTimeout(context.Background(), limit(benchmarksLimit))
	defer cancel()
	programs, _ := filepath.Glob(filepath.Join(r.folder, benchmarks, "*.accgo"))
	copyRate := math.NaN()
	var sumOfLogs, compared float64
	for _, program := range programs {
		stem := strings.TrimSuffix(program, ".accgo")
		name := filepath.Base(stem)
		own := r.measure(ctx, program)
		cuda, gcc := math.NaN(), math.NaN()
		if !*small {
			cuda = r.against(own, r.measure(ctx, r.buildTwin(ctx, stem)), name, "CUDA")
			gcc = r.against(own, r.measure(ctx, stem+".gcc"), name, "gcc")
		} else {
			r.against(own, r.measure(ctx, program, "ACC_DEVICE_TYPE=multicore"), name, "multicore")
		}
		rate := cmp.Or(bytesPerElement[name], math.NaN()) / own.seconds
		if name == "copy" {
			copyRate = rate
		} else if name != "launch" {
			sumOfLogs += math.Log(cuda / own.seconds)
			compared++
		}
		r.row(name, number(1e3*own.seconds), number(1e3*cuda), number(1e3*gcc),
			number(cuda/own.seconds), number(gcc/own.seconds), number(rate/copyRate))
	}
	r.row("geometric mean of kernels", "", "", "", number(math.Exp(sumOfLogs/compared)), "", "")
}

func number(x float64) string {
	if math.IsNaN(x) {
		return "-"
	}
	return fmt.Sprintf("%.3f", x)
}

// buildTwin returns the path of a benchmark's build as CUDA.
func (r *report) buildTwin(ctx context.Context, stem string) string {
	build := exec.CommandContext(ctx, "nvcc", "-O3", "-arch=native", "-o", stem+".cuda",
		"-Xlinker", filepath.Join(r.folder, "bench/harness.o"), "-x", "cu", stem+".c")
	if _, err := commandOutput(build); err != nil {
		r.failures = append(r.failures, err)
	}
	return stem + ".cuda"
}

// timing is NaN for a program that is missing or has failed.
type timing struct{ checksum, seconds float64 }

func (r *report) measure(ctx context.Context, program string, environment ...string) timing {
	result := timing{math.NaN(), math.NaN()}
	if _, err := os.Stat(program); err != nil {
		return result
	}
	ctx, cancel := context.WithTimeout(ctx, limit(commandLimit))
	defer cancel()
	command := exec.CommandContext(ctx, program, "0.3")
	libraries := strings.TrimSuffix(filepath.Join(r.folder, gccRuntime)+":"+os.Getenv("LD_LIBRARY_PATH"), ":")
	command.Env = append(os.Environ(), "ACC_DEVICE_TYPE="+*device, "LD_LIBRARY_PATH="+libraries)
	if *small {
		command.Env = append(command.Env, "SMALL=1")
	}
	command.Env = append(command.Env, environment...)
	text, err := commandOutput(command)
	if err == nil {
		_, err = fmt.Sscan(text, &result.checksum, &result.seconds)
	}
	if err != nil {
		r.failures = append(r.failures, err)
	}
	return result
}

// against returns a peer's time, and notes an answer that differs from accgo's.
func (r *report) against(own, peer timing, benchmark, name string) float64 {
	if math.Abs(own.checksum-peer.checksum) > tolerance*math.Abs(peer.checksum) {
		err := fmt.Errorf("%s: accgo gives %v, but %s gives %v", benchmark, own.checksum, name, peer.checksum)
		r.failures = append(r.failures, err)
	}
	return peer.seconds
}
