package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"accgo/internal/ptx"
	"accgo/internal/suite"
)

var gccFlags = []string{
	"-O2", "-fopenacc", "-foffload=nvptx-none", "-foffload-options=nvptx-none=-misa=sm_70", "-foffload-options=-lm",
	"-fcf-protection=none", "-no-pie",
}

func buildBundle() error {
	wanted, err := regexp.Compile(*only)
	if err != nil {
		return err
	}
	if !ptx.IsLibdevice(ptx.FindMath(0)) {
		return errors.New("the bundle is built with NVIDIA's libdevice, which was not found: " +
			"set CUDA_HOME to a CUDA toolkit, and unset ACCGO_GPU_MATH")
	}
	work, err := os.MkdirTemp("", "accgo-bundle-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(work)
	folder := filepath.Join(work, "accgo-gpu")
	if err := errors.Join(copySources(folder), os.MkdirAll(filepath.Dir(*output), 0o777)); err != nil {
		return err
	}
	if err := errors.Join(buildTests(folder, wanted), buildBenchmarks(folder, wanted)); err != nil {
		return err
	}
	return pack(folder)
}

// copySources copies the tests, the benchmarks and this program into the bundle's folder.
func copySources(folder string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	return errors.Join(
		os.CopyFS(filepath.Join(folder, testSources), os.DirFS("test/programs")),
		os.CopyFS(filepath.Join(folder, "bench"), os.DirFS("bench")),
		copyFile(self, filepath.Join(folder, "run")),
	)
}

func pack(folder string) error {
	parent, name := filepath.Dir(folder), filepath.Base(folder)
	if err := execute("tar", "--create", "--gzip", "--file", *output, "--directory", parent, name); err != nil {
		return err
	}
	info, err := os.Stat(*output)
	if err != nil {
		return err
	}
	megabytes := float64(info.Size()) / 1e6
	fmt.Printf("%s, %.1f MB. On a machine with a GPU, unpack it and start accgo-gpu/run.\n", *output, megabytes)
	return nil
}

func execute(program string, arguments ...string) error {
	_, err := commandOutput(exec.Command(program, arguments...))
	return err
}

func copyFile(from, to string) error {
	content, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return errors.Join(os.MkdirAll(filepath.Dir(to), 0o777), os.WriteFile(to, content, 0o777))
}

func buildTests(folder string, wanted *regexp.Regexp) error {
	programs, err := suite.Find("test/programs")
	if err != nil {
		return err
	}
	config := suite.Config{
		Compiler: *compiler,
		Flags:    append([]string{"-s", "-Itest"}, suite.GPUFlags...),
		Devices:  []string{"nvidia", "sim"},
		Timeout:  5 * time.Minute,
	}
	for _, p := range programs {
		isForAnyGPU := p.RunsOn("nvidia") && len(p.GPUNeeds(nil)) == 0
		if !isForAnyGPU || !wanted.MatchString(p.Name) {
			continue
		}
		built := filepath.Join(folder, testBuilds, p.Name)
		if err := errors.Join(os.MkdirAll(built, 0o777), config.Build(context.Background(), p, nil, built)); err != nil {
			return fmt.Errorf("%s: %w", p.Name, err)
		}
	}
	return nil
}

// buildBenchmarks builds each with accgo and, where that can, with gcc. nvcc runs later, on the GPU's machine.
func buildBenchmarks(folder string, wanted *regexp.Regexp) error {
	harness := filepath.Join(folder, "bench/harness.o")
	if err := execute(*compiler, "-O2", "-fPIC", "-c", "bench/harness.c", "-o", harness); err != nil {
		return err
	}
	sources, _ := filepath.Glob(filepath.Join(folder, benchmarks, "*.c"))
	for _, source := range sources {
		stem := strings.TrimSuffix(source, ".c")
		if !wanted.MatchString(filepath.Base(stem)) {
			continue
		}
		err := execute(*compiler, "-acc=gpu,sim", "-O3", "-s", source, harness, "-lm", "-o", stem+".accgo")
		if err != nil {
			return err
		}
		if execute("gcc", append(gccFlags, "-s", source, harness, "-lm", "-o", stem+".gcc")...) != nil {
			fmt.Printf("gcc cannot build %s for a GPU, so it will have no time\n", filepath.Base(source))
		}
	}
	return copyGCCRuntime(folder)
}

func copyGCCRuntime(folder string) error {
	for _, library := range []string{"libgomp.so.1", "libgomp-plugin-nvptx.so.1"} {
		if path, _ := commandOutput(exec.Command("gcc", "-print-file-name="+library)); filepath.IsAbs(path) {
			if err := copyFile(path, filepath.Join(folder, gccRuntime, library)); err != nil {
				return err
			}
		}
	}
	return nil
}
