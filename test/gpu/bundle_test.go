package gpu

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var wholeBundle = flag.Bool("bundle.whole", false, "build and run all of the bundle, and not a sample")

// sample has a test that is for any GPU, one of each kind that is not, and a benchmark.
const sample = "routines/files|async/overlap|stops/values|library/devices|idioms/unified|managed_holder|spmv"

func buildBundle(archive, only string) *exec.Cmd {
	return exec.Command("go", "-C", tools.root, "run", "./internal/cmd/gpubundle",
		"-cc", compiler(), "-o", archive, "-only", only, "build")
}

// TestBundle runs the bundle on the interpreter, where it holds the benchmarks' answers against multicore's.
func TestBundle(t *testing.T) {
	t.Parallel()
	only, rows := sample, []string{`spmv +\d`, `tests passed +1\n`, `tests failed +0\n`}
	if *wholeBundle {
		only, rows = "", []string{`spmv +\d`, `tests passed +\d\d+\n`, `tests failed +0\n`}
	}
	folder := t.TempDir()
	archive := filepath.Join(folder, "bundle.tar.gz")
	if output, err := buildBundle(archive, only).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	must(t, "tar", "-xf", archive, "-C", folder)
	table := must(t, filepath.Join(folder, "accgo-gpu/run"), "-small")
	t.Log("\n" + table)
	for _, row := range rows {
		if !regexp.MustCompile(row).MatchString(table) {
			t.Errorf("no row matches %q", row)
		}
	}
	must(t, cudaTool("nvcc"), "-x", "cu", "-ptx", "-o", filepath.Join(folder, "twin.ptx"),
		filepath.Join(folder, "accgo-gpu/bench/gpu/spmv.c"))
}

func TestBundleNeedsLibdevice(t *testing.T) {
	t.Parallel()
	build := buildBundle(filepath.Join(t.TempDir(), "bundle.tar.gz"), sample)
	build.Env = append(os.Environ(), "ACCGO_GPU_MATH=none")
	if output, err := build.CombinedOutput(); err == nil || !strings.Contains(string(output), "libdevice") {
		t.Errorf("the build gave %v:\n%s", err, output)
	}
}
