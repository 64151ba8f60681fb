package driver

import (
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"accgo/internal/clang"
	"accgo/internal/cmdline"
	"accgo/internal/ptx"
)

//go:embed doctor/devices.c
var devicesProgram []byte

const vectorMath = "vector math"

// hostLibraries lists the libraries that some options need.
var hostLibraries = []struct{ purpose, file, advice string }{
	{"math", "libm.so", "install the C library's development files ('apt-get install libc6-dev' on Debian)"},
	{vectorMath, "libmvec.so", "it comes with glibc"},
	{"OpenMP", "libomp.so", "-fopenmp and -mp need it ('apt-get install libomp-NN-dev' for clang-NN on Debian)"},
	{"offloading", "libomptarget.so",
		"-acc=omptarget needs it ('apt-get install liboffload-22-dev' for clang-22 on Debian)"},
}

func printFinding(subject, finding string) { fmt.Printf("%-13s%s\n", subject+":", finding) }

// doctor prints what the compiler finds on the machine. It fails if a program cannot be built and run.
func (b *build) doctor(ctx context.Context) error {
	printVersion()
	version, _, _ := strings.Cut(b.askClang(ctx, "--version"), "\n")
	printFinding("clang", b.clang.Path+" ("+version+")")
	if flang, err := findFlang(); err != nil {
		printFinding("flang", err.Error())
	} else {
		printFinding("flang", flang)
	}
	for _, library := range hostLibraries {
		if library.purpose == vectorMath && !b.isClangTarget(ctx, "x86_64") {
			printFinding(vectorMath, "not used on this target, where each lane calls the scalar function")
		} else if path := b.findLibrary(ctx, library.file); path != "" {
			printFinding(library.purpose, path)
		} else {
			printFinding(library.purpose, "no "+library.file+"; "+library.advice)
		}
	}
	printFinding("GPU math", cmp.Or(b.findGPUMath(ctx), "none; "+ptx.MathAdvice))
	archive, err := b.runtimeArchive(ctx)
	if err != nil {
		return err
	}
	if cache := filepath.Dir(archive); cache != b.tempDir {
		printFinding("cache", cache)
	} else {
		printFinding("cache",
			"none, so every command builds the runtime; set ACCGO_CACHE to a folder that can be written")
	}
	return b.listDevices(ctx)
}

// askClang returns what clang prints, which is nothing if it fails.
func (b *build) askClang(ctx context.Context, option string) string {
	var answer strings.Builder
	b.clang.Run(ctx, clang.Command{Arguments: append(b.line.TargetFlags, option), Stdout: &answer})
	return strings.TrimSpace(answer.String())
}

func (b *build) findLibrary(ctx context.Context, file string) string {
	// Clang searches the folder beside its own only for its OpenMP libraries.
	besideClang := filepath.Join(b.askClang(ctx, "-print-resource-dir"), "../..", file)
	for _, path := range []string{b.askClang(ctx, "-print-file-name="+file), besideClang} {
		if filepath.IsAbs(path) && exists(path) {
			return filepath.Clean(path)
		}
	}
	return ""
}

// listDevices builds and runs a program, since only the runtime knows which devices work.
func (b *build) listDevices(ctx context.Context) error {
	source, program := filepath.Join(b.tempDir, "devices.c"), filepath.Join(b.tempDir, "devices")
	if err := os.WriteFile(source, devicesProgram, 0o600); err != nil {
		return err
	}
	line, err := cmdline.Parse([]string{"-acc=multicore,sim,gpu", source, "-o", program}, "")
	if err != nil {
		return err
	}
	probe, err := newBuild(line, b.color)
	if err != nil {
		return err
	}
	if err := probe.run(ctx); err != nil {
		return err
	}
	run := exec.CommandContext(ctx, program)
	run.Stdout, run.Stderr = os.Stdout, os.Stderr
	return run.Run()
}
