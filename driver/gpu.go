package driver

import (
	"bytes"
	"context"
	"fmt"
	"io"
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
	record.Capability = u.line.Capability
	record.IsOptional = u.line.GPUIsOptional
	u.printedIR, err = u.makePTX(ctx, []*ptx.Record{record}, u.gpuMath())
	if err != nil {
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
	p := &ptxBuild{build: b, folder: folder}
	var needsLibrary, needsMath bool
	for _, record := range records {
		p.capability = max(p.capability, record.Capability)
		needsLibrary = needsLibrary || record.NeedsLibrary
		needsMath = needsMath || record.NeedsMath
	}
	for _, record := range records[1:] {
		p.addObject(record)
	}
	if !needsMath {
		math = ""
	}
	if needsLibrary {
		if err := p.addLibrary(math); err != nil {
			return nil, err
		}
	}
	return p.finish(ctx, records[0])
}

// ptxBuild is the runs of clang that make one piece of PTX. Each part becomes bitcode, which the last run links.
type ptxBuild struct {
	*build
	folder     string
	capability int

	graph     jobs.Graph
	parts     []*jobs.Job
	linkFlags []string
}

func (p *ptxBuild) run(ctx context.Context, input string, output io.Writer, arguments []string) error {
	var messages strings.Builder
	err := p.clang.Run(ctx, clang.Command{
		Arguments: append(ptx.TargetFlags(p.capability), arguments...),
		Stdin:     strings.NewReader(input),
		Stdout:    output,
		Stderr:    &messages,
	})
	if err != nil {
		// An ExitStatus must not be wrapped, since it would say that the user has seen the messages.
		return fmt.Errorf("%v\n%s", err, &messages)
	}
	return nil
}

// addPart adds a job that writes bitcode with no passes run, and returns the path of that.
func (p *ptxBuild) addPart(name, input string, arguments ...string) string {
	path := filepath.Join(p.folder, name+".bc")
	arguments = append([]string{"-Xclang", "-disable-llvm-passes", "-c", "-emit-llvm", "-o", path}, arguments...)
	p.parts = append(p.parts, p.graph.Add(func(ctx context.Context) error { return p.run(ctx, input, nil, arguments) }))
	return path
}

func (p *ptxBuild) link(option, path string) {
	p.linkFlags = append(p.linkFlags, "-Xclang", option, "-Xclang", path)
}

func (p *ptxBuild) addObject(record *ptx.Record) {
	p.link("-mlink-bitcode-file", p.addPart(strconv.Itoa(len(p.parts)), record.IR, "-x", "ir", "-"))
}

// addLibrary links what is used of the device library, and of a math library if one is named.
func (p *ptxBuild) addLibrary(math string) error {
	headers, err := p.runtimeHeaders()
	if err != nil {
		return err
	}
	if err := os.CopyFS(p.folder, ptx.Library); err != nil {
		return err
	}
	// -ffreestanding would mark each function "no-builtins", and LLVM inlines none of those into a kernel.
	library := p.addPart("library", "", "-fno-math-errno", "-nostdlibinc",
		"-I", headers, ptx.MathMacro(math), filepath.Join(p.folder, ptx.LibrarySource))
	p.link("-mlink-builtin-bitcode", library)
	if math != "" {
		p.link("-mlink-builtin-bitcode", math)
	}
	return nil
}

// finish makes the parts, and returns the PTX of the first record linked with them.
func (p *ptxBuild) finish(ctx context.Context, first *ptx.Record) ([]byte, error) {
	var output bytes.Buffer
	last := p.graph.Add(func(ctx context.Context) error {
		return p.run(ctx, first.IR, &output, append(p.linkFlags, "-S", "-o", "-", "-x", "ir", "-"))
	}, p.parts...)
	p.graph.Run(ctx)
	return output.Bytes(), last.Wait()
}
