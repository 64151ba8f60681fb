package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"accgo/internal/suite"
)

var gccFlags = strings.Fields("-O2 -fopenacc -foffload=nvptx-none -foffload-options=nvptx-none=-misa=sm_70 -foffload-options=-lm -fcf-protection=none -no-pie")

func buildBundle() error {
	wanted, err := regexp.Compile(*only)
	if err != nil {
		return err
	}
	work, err := os.MkdirTemp("", "accgo-bundle-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(work)
	folder := filepath.Join(work, "accgo-gpu")
	self, err := os.Executable()
	if err != nil {
		return err
	}
	err = errors.Join(os.CopyFS(filepath.Join(folder, testSources), os.DirFS("test/programs")), os.CopyFS(filepath.Join(folder, "bench"), os.DirFS("bench")),
		copyFile(self, filepath.Join(folder, "run")), os.MkdirAll(filepath.Dir(*output), 0o777))
	if err != nil {
		return err
	}
	programs, err := suite.Find("test/programs")
	for _, p := range programs {
		if err == nil && wanted.MatchString(p.Name) {
			err = buildTest(p, filepath.Join(folder, testBuilds, p.Name))
		}
	}
	if err = errors.Join(err, buildBenchmarks(folder, wanted)); err != nil {
		return err
	}
	if _, err := commandOutput(exec.Command("tar", "--create", "--gzip", "--file", *output, "--directory", work, filepath.Base(folder))); err != nil {
		return err
	}
	info, err := os.Stat(*output)
	if err == nil {
		fmt.Printf("%s, %.1f MB. On a machine with a GPU, unpack it and start accgo-gpu/run.\n", *output, float64(info.Size())/1e6)
	}
	return err
}

func copyFile(from, to string) error {
	content, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return errors.Join(os.MkdirAll(filepath.Dir(to), 0o777), os.WriteFile(to, content, 0o777))
}

func buildTest(p *suite.Program, folder string) error {
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	config := suite.Config{Compiler: *compiler, Flags: strings.Fields("-O2 -w -s -DFOR_GPU -Itest -pthread -lm"), Devices: []string{"nvidia", "sim"}, Timeout: 5 * time.Minute}
	refusal := aboutOtherDevice
	// A test that is for both of these holds on any device with memory of its own.
	if len(p.Devices) == 0 || slices.Contains(p.Devices, "sim") && slices.Contains(p.Devices, "omptarget") {
		if err := config.Build(context.Background(), p, nil, folder); err == nil || !strings.Contains(err.Error(), " GPU") {
			return err
		}
		refusal = aboutHost
	}
	return os.WriteFile(filepath.Join(folder, refusalFile), []byte(refusal), 0o666)
}

// buildBenchmarks builds each with accgo and, where that can, with gcc. nvcc has its turn beside the GPU.
func buildBenchmarks(folder string, wanted *regexp.Regexp) error {
	harness := filepath.Join(folder, "bench/harness.o")
	if _, err := commandOutput(exec.Command(*compiler, "-O2", "-fPIC", "-c", "bench/harness.c", "-o", harness)); err != nil {
		return err
	}
	sources, _ := filepath.Glob(filepath.Join(folder, benchmarks, "*.c"))
	for _, source := range sources {
		stem := strings.TrimSuffix(source, ".c")
		if !wanted.MatchString(filepath.Base(stem)) {
			continue
		}
		if _, err := commandOutput(exec.Command(*compiler, "-acc=gpu,sim", "-O3", "-s", source, harness, "-lm", "-o", stem+".accgo")); err != nil {
			return err
		}
		if _, err := commandOutput(exec.Command("gcc", append(gccFlags, "-s", source, harness, "-lm", "-o", stem+".gcc")...)); err != nil {
			fmt.Printf("gcc cannot build %s for a GPU, so it will have no time\n", filepath.Base(source))
		}
	}
	for _, library := range []string{"libgomp.so.1", "libgomp-plugin-nvptx.so.1"} {
		if path, _ := commandOutput(exec.Command("gcc", "-print-file-name="+library)); filepath.IsAbs(path) {
			if err := copyFile(path, filepath.Join(folder, gccRuntime, library)); err != nil {
				return err
			}
		}
	}
	return nil
}
