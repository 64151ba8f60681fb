package driver

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"accgo/internal/clang"
	"accgo/internal/device"
	"accgo/internal/jobs"
	"accgo/internal/ptx"
)

// gpuMath returns the math library for the unit's kernels, or nothing.
func (u *unit) gpuMath() string {
	if !slices.Contains(u.line.Devices, device.Nvidia) {
		return ""
	}
	version, _ := strconv.Atoi(u.macros["__clang_major__"])
	return ptx.FindMath(version)
}

func (b *build) findGPUMath(ctx context.Context) string {
	major, _, _ := strings.Cut(b.askClang(ctx, "-dumpversion"), ".")
	version, _ := strconv.Atoi(major)
	return ptx.FindMath(version)
}

// compileKernels gives the unit's translation its PTX.
func (u *unit) compileKernels(ctx context.Context) error {
	record, err := guarded(u, func() (*ptx.Record, error) { return u.translation.GPUCode(), nil })
	if record == nil {
		return err
	}
	record.Capability, record.IsOptional = u.line.Capability, u.line.GPUIsOptional
	if u.printedIR, err = u.makePTX(ctx, []*ptx.Record{record}, u.gpuMath()); err != nil {
		return fmt.Errorf("cannot build '%s' for the GPU: %w", u.input.Path, err)
	}
	u.translation.AddPTX(record, u.printedIR)
	return nil
}

// makePTX links the IR of some objects with what they need of the device library, and compiles the whole.
func (b *build) makePTX(ctx context.Context, records []*ptx.Record, math string) ([]byte, error) {
	folder, err := os.MkdirTemp(b.tempDir, "gpu")
	if err != nil {
		return nil, err
	}
	capability := slices.MaxFunc(records, func(x, y *ptx.Record) int { return x.Capability - y.Capability }).Capability
	var output bytes.Buffer
	run := func(ctx context.Context, input string, arguments ...string) error {
		var messages strings.Builder
		arguments = append(ptx.TargetFlags(capability), arguments...)
		command := clang.Command{Arguments: arguments, Stdin: strings.NewReader(input), Stderr: &messages}
		if slices.Contains(arguments, "-S") {
			command.Stdout = &output
		}
		if err := b.clang.Run(ctx, command); err != nil {
			return fmt.Errorf("%v\n%s", err, &messages)
		}
		return nil
	}
	var graph jobs.Graph
	var parts []*jobs.Job
	var linked []string
	for i, record := range records[1:] {
		path := filepath.Join(folder, strconv.Itoa(i)+".bc")
		parts = append(parts, graph.Add(func(ctx context.Context) error {
			return run(ctx, record.IR, "-Xclang", "-disable-llvm-passes", "-c", "-emit-llvm", "-o", path, "-x", "ir", "-")
		}))
		linked = append(linked, "-Xclang", "-mlink-bitcode-file", "-Xclang", path)
	}
	if !slices.ContainsFunc(records, func(r *ptx.Record) bool { return r.NeedsMath }) {
		math = ""
	}
	if slices.ContainsFunc(records, func(r *ptx.Record) bool { return r.NeedsLibrary }) {
		path := filepath.Join(folder, "library.bc")
		headers, err := b.runtimeHeaders()
		if err == nil {
			err = os.CopyFS(folder, ptx.Library)
		}
		if err != nil {
			return nil, err
		}
		parts = append(parts, graph.Add(func(ctx context.Context) error {
			return run(ctx, "", "-Xclang", "-disable-llvm-passes", "-ffreestanding", "-fno-math-errno", "-nostdlibinc", "-I", headers, ptx.MathMacro(math),
				"-c", "-emit-llvm", "-o", path, filepath.Join(folder, ptx.LibrarySource))
		}))
		for _, library := range slices.DeleteFunc([]string{path, math}, func(path string) bool { return path == "" }) {
			linked = append(linked, "-Xclang", "-mlink-builtin-bitcode", "-Xclang", library)
		}
	}
	last := graph.Add(func(ctx context.Context) error {
		return run(ctx, records[0].IR, append(linked, "-S", "-o", "-", "-x", "ir", "-")...)
	}, parts...)
	graph.Run(ctx)
	return output.Bytes(), last.Wait()
}
