package gpu

import (
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

// work is what the interpreter counts in one run of a benchmark, with its answer.
type work struct{ instructions, warpSectors, blockSectors, checksum float64 }

var countsLine = regexp.MustCompile(`(?m)^ran .*: (\d+) instructions, (\d+) sectors by warp, (\d+) sectors by block$`)

// count runs a benchmark once at its small size, which is meant for a GPU of one multiprocessor.
func count(t *testing.T, program string) (w work) {
	var log strings.Builder
	command := exec.Command(program, "-1")
	command.Env = append(os.Environ(), "LD_LIBRARY_PATH="+tools.bin, "ACC_DEVICE_TYPE=nvidia",
		"SMALL=1", "STANDIN_LOG=1", "STANDIN_PROCESSORS=1")
	command.Stderr = &log
	output, err := command.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", program, err, &log)
	}
	number := func(text string) float64 {
		n, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
		if err != nil {
			t.Fatal(err)
		}
		return n
	}
	w.checksum = number(string(output))
	for _, match := range countsLine.FindAllStringSubmatch(log.String(), -1) {
		w.instructions += number(match[1])
		w.warpSectors += number(match[2])
		w.blockSectors += number(match[3])
	}
	return w
}

// TestAgainstTwins holds the work of each benchmark against that of its twin in CUDA. -v shows the ratios.
func TestAgainstTwins(t *testing.T) {
	t.Parallel()
	const mostInstructions, mostSectors = 1.15, 1.1
	folder := t.TempDir()
	harness, cudart := filepath.Join(folder, "harness.o"), filepath.Join(folder, "cudart.o")
	headers, _ := filepath.Glob(filepath.Join(tools.cuda, "targets/*/include"))
	must(t, tools.clang, "-O2", "-c", "../../bench/harness.c", "-o", harness)
	must(t, tools.clang, "-Wall", "-Werror", "-isystem", headers[0], "-c", "cudart/cudart.c", "-o", cudart)
	sources, _ := filepath.Glob("../../bench/gpu/*.c")
	for _, source := range sources {
		name := strings.TrimSuffix(filepath.Base(source), ".c")
		if name == "copy" || name == "launch" {
			// These time the driver.
			continue
		}
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			own, twin := filepath.Join(folder, name), filepath.Join(folder, name+".cuda")
			must(t, compiler(), "-acc=gpu", "-O3", source, harness, "-lm", "-o", own)
			must(t, cudaTool("nvcc"), "-O3", "-x", "cu", "-arch=compute_80", "-code=compute_80", "--no-compress",
				"-c", source, "-o", twin+".o")
			must(t, "g++", twin+".o", harness, cudart, filepath.Join(tools.bin, "libcuda.so.1"), "-o", twin)
			got, model := count(t, own), count(t, twin)
			instructions, sectors := got.instructions/model.instructions, got.blockSectors/model.blockSectors
			t.Logf("instructions %.2f, sectors by block %.2f, sectors by warp %.2f",
				instructions, sectors, got.warpSectors/model.warpSectors)
			if !(instructions > 0 && instructions <= mostInstructions && sectors <= mostSectors) {
				t.Errorf("it does too much work: %+v, against %+v", got, model)
			}
			if math.Abs(got.checksum-model.checksum) > 1e-5*math.Abs(model.checksum) {
				t.Errorf("the checksum is %v, and its twin's %v", got.checksum, model.checksum)
			}
		})
	}
}
