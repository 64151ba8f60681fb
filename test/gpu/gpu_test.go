// Package gpu tests the nvidia device as far as that can be done with no GPU: NVIDIA's assembler and
// linker take the PTX, and a stand-in takes the calls of the driver.
package gpu

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	_ "accgo/driver" // So that a change to the compiler drops cached results.
	"accgo/internal/clang"
	"accgo/internal/suite"
)

// tools is what the tests run.
var tools struct{ root, bin, clang, cuda string }

func TestMain(m *testing.M) {
	if _, err := exec.LookPath("micromamba"); err != nil && os.Getenv("CI") == "" {
		fmt.Println("skipped: NVIDIA's tools come through micromamba")
		return
	}
	var err error
	tools.bin, err = os.MkdirTemp("", "accgo-gpu-")
	if err == nil {
		defer os.RemoveAll(tools.bin)
		err = prepare()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	m.Run()
}

func prepare() (err error) {
	tools.root, err = filepath.Abs("../..")
	if err != nil {
		return err
	}
	tools.clang, err = clang.Find(os.Getenv("ACCGO_CLANG"))
	if err != nil {
		return err
	}
	install := exec.Command(filepath.Join(tools.root, "scripts/conda-tool"), "nvcc")
	install.Stderr = os.Stderr
	folder, err := install.Output()
	if err != nil {
		return err
	}
	tools.cuda = strings.TrimSpace(string(folder))
	os.Setenv("CUDA_HOME", tools.cuda)
	os.Setenv("ACCGO_VERIFY", "1")
	if _, err := run("go", "build", "-o", tools.bin, "accgo/cmd/accgo-cc"); err != nil {
		return err
	}
	sources, _ := filepath.Glob("driver/*.c")
	interpreter, _ := filepath.Glob("ptx/*.c")
	sources = append(sources, interpreter...)
	headers, _ := filepath.Glob(filepath.Join(tools.cuda, "targets/*/include"))
	_, err = run(tools.clang, append(sources, "-O2", "-Wall", "-Werror", "-shared", "-fPIC", "-Wl,-Bsymbolic", "-lm",
		"-isystem", strings.Join(headers, ""), "-o", filepath.Join(tools.bin, "libcuda.so.1"))...)
	return err
}

func run(program string, arguments ...string) (string, error) {
	output, err := exec.Command(program, arguments...).CombinedOutput()
	if err != nil {
		err = fmt.Errorf("%s %s: %w\n%s", program, strings.Join(arguments, " "), err, output)
	}
	return string(output), err
}

func must(t *testing.T, program string, arguments ...string) string {
	t.Helper()
	output, err := run(program, arguments...)
	if err != nil {
		t.Fatal(err)
	}
	return output
}

func compiler() string            { return filepath.Join(tools.bin, "accgo-cc") }
func cudaTool(name string) string { return filepath.Join(tools.cuda, "bin", name) }

// hostOnly is the behaviour tests that are about what no GPU can do. The compiler must refuse them.
var hostOnly = []string{
	"async/overlap", "host/old_style", "language/calls", "language/extended_types", "language/floating",
	"language/initializers", "language/math", "library/cores",
	"optimiser/environment", "optimiser/errno_across_files", "optimiser/openmp", "optimiser/openmp_copies",
	"optimiser/own_library", "optimiser/whole_bytes",
}

// TestProgramsAssemble has NVIDIA's tools assemble and link the PTX of each behaviour test.
func TestProgramsAssemble(t *testing.T) {
	t.Parallel()
	programs, err := suite.Find("../programs")
	if err != nil {
		t.Fatal(err)
	}
	for _, p := range programs {
		t.Run(p.Name, func(t *testing.T) {
			t.Parallel()
			var objects []string
			for _, source := range append([]string{p.Path}, p.Companions...) {
				code := filepath.Join(t.TempDir(), "code.ptx")
				arguments := []string{"-emit-ptx", "-O2", "-w", "-DFOR_GPU", "-I..", source, "-o", code}
				output, err := run(compiler(), append(arguments, p.Flags...)...)
				if slices.Contains(hostOnly, p.Name) {
					if err == nil || !strings.Contains(output, "a GPU") {
						t.Fatalf("it was not refused for the GPU:\n%s", output)
					}
					return
				} else if err != nil {
					t.Fatal(err)
				}
				if text, _ := os.ReadFile(code); len(text) > 0 {
					must(t, cudaTool("ptxas"), "-arch=sm_80", "-O0", "-c", code, "-o", code+".cubin")
					objects = append(objects, code+".cubin")
				}
			}
			if len(objects) > 0 {
				must(t, cudaTool("nvlink"), append(objects, "-arch=sm_80", "-o", objects[0]+".linked")...)
			}
		})
	}
}

func TestBenchmarksStayInRegisters(t *testing.T) {
	t.Parallel()
	sources, _ := filepath.Glob("../../bench/gpu/*.c")
	if len(sources) == 0 {
		t.Fatal("there are no benchmarks")
	}
	for _, source := range sources {
		code := filepath.Join(t.TempDir(), "code.ptx")
		must(t, compiler(), "-emit-ptx", "-O2", source, "-o", code)
		text, _ := os.ReadFile(code)
		if len(text) == 0 {
			continue
		}
		report := must(t, cudaTool("ptxas"), "-arch=sm_90", "-v", code, "-o", code+".cubin")
		clean := strings.Count(report, " 0 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads")
		if clean != strings.Count(string(text), ".entry") {
			t.Errorf("%s uses local memory:\n%s", source, report)
		}
	}
}

// TestBundle builds a part of the bundle and runs it on sim, where it holds the benchmarks' answers
// against multicore's.
func TestBundle(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	archive := filepath.Join(folder, "bundle.tar.gz")
	must(t, "go", "-C", tools.root, "run", "./internal/cmd/gpubundle", "-cc", compiler(), "-o", archive,
		"-only", "routines/files|async/overlap|language/calls|spmv", "build")
	must(t, "tar", "-xf", archive, "-C", folder)
	table := must(t, filepath.Join(folder, "accgo-gpu/run"), "-device", "sim")
	rows := []string{`spmv +\d`, `passed +1\n`, `host can run +1 language/calls`, `another device +1 async/overlap`}
	for _, row := range rows {
		if !regexp.MustCompile(row).MatchString(table) {
			t.Errorf("no row matches %q:\n%s", row, table)
		}
	}
	must(t, cudaTool("nvcc"), "-x", "cu", "-ptx", "-o", filepath.Join(folder, "twin.ptx"),
		filepath.Join(folder, "accgo-gpu/bench/gpu/spmv.c"))
}

func TestScripts(t *testing.T) {
	t.Parallel()
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata",
		RequireExplicitExec: true,
		Condition: func(name string) (bool, error) {
			version, err := run(tools.clang, "-dumpversion")
			return name == "libclc" && version >= "22", err
		},
		Setup: func(env *testscript.Env) error {
			cache, err := os.UserCacheDir()
			for name, value := range map[string]string{
				"ROOT": tools.root, "PATH": tools.bin + ":" + env.Getenv("PATH"),
				"CUDA": tools.cuda, "STANDIN": tools.bin,
				"CLANG": tools.clang, "ACCGO_CLANG": tools.clang, "ACCGO_CACHE": filepath.Join(cache, "accgo"),
				"ACCGO_VERIFY": "1", "STANDIN_LOG": "1",
			} {
				env.Setenv(name, value)
			}
			return err
		},
	})
}
