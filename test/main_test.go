// Package test runs accgo-cc on the C, C++ and Fortran files below it. README.md describes them.
package test

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	// With this, a change to the compiler makes go test drop its cached results.
	_ "accgo/driver"
	"accgo/test/gpu/standin"
)

// compiler is the path of the accgo-cc under test.
var compiler string

var onNvidia = flag.Bool("nvidia", false, "run the random programs' PTX on the stand-in driver, and not on sim")

var asCXX = flag.Bool("cxx", false, "compile the random programs, and every behaviour test that can be, as C++")

// cxxFlags make accgo-cc read a test that is written in C as C++.
var cxxFlags = strings.Fields("--driver-mode=g++ -std=gnu++20 -w -Wno-c++11-narrowing -Wno-register " +
	"-Ias_cxx -include prelude.h")

// languageFlags returns the options that choose the language of the random programs.
func languageFlags() []string {
	if *asCXX {
		return cxxFlags
	}
	return nil
}

// gpuDevice returns the device that stands for a GPU in the random tests.
func gpuDevice() string {
	if *onNvidia {
		return "nvidia"
	}
	return "sim"
}

// accOption returns the option that builds for a device.
func accOption(device string) string {
	if device == "nvidia" {
		return "-acc=gpu"
	}
	return "-acc=" + device
}

func TestMain(m *testing.M) {
	if err := buildAndRun(m); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func buildAndRun(m *testing.M) error {
	dir, err := os.MkdirTemp("", "accgo-test-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	compiler, err = findCompiler(dir)
	if err != nil {
		return err
	}
	flag.Parse()
	if *onNvidia {
		tools, err := standin.Build(dir)
		if err != nil {
			return err
		}
		tools.Use()
	}
	for _, setting := range os.Environ() {
		// The user's own choice of device, cores or tools would change the results.
		if name, _, _ := strings.Cut(setting, "="); strings.HasPrefix(name, "ACC_") {
			os.Unsetenv(name)
		}
	}
	if _, chosen := os.LookupEnv("ACCGO_VERIFY"); !chosen {
		os.Setenv("ACCGO_VERIFY", "1")
	}
	// Some programs fork, and the runtime starts its threads again in the child.
	os.Setenv("TSAN_OPTIONS", "die_after_fork=0")
	m.Run()
	return nil
}

// findCompiler returns the program that Bazel names in ACCGO_CC, or else builds one in dir.
func findCompiler(dir string) (string, error) {
	if built := os.Getenv("ACCGO_CC"); built != "" {
		return filepath.Abs(built)
	}
	path := filepath.Join(dir, "accgo-cc")
	if output, err := exec.Command("go", "build", "-o", path, "accgo/cmd/accgo-cc").CombinedOutput(); err != nil {
		return "", fmt.Errorf("building accgo-cc: %w\n%s", err, output)
	}
	return path, nil
}
