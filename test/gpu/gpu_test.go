// Package gpu tests the nvidia device as far as that can be done with no GPU: NVIDIA's assembler and
// linker take the PTX, and a stand-in for the driver runs it.
package gpu

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	_ "accgo/driver" // So that a change to the compiler drops cached results.
	"accgo/test/gpu/standin"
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

func prepare() error {
	built, err := standin.Build(tools.bin)
	if err != nil {
		return err
	}
	built.Use()
	tools.root, tools.clang, tools.cuda = built.Root, built.Clang, built.CUDA
	os.Setenv("ACCGO_VERIFY", "1")
	_, err = run("go", "build", "-o", tools.bin, "accgo/cmd/accgo-cc")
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
