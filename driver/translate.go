package driver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"time"

	"accgo/internal/clang"
	"accgo/internal/cmdline"
	"accgo/internal/compile"
	"accgo/internal/diag"
	"accgo/internal/jobs"
	"accgo/internal/passes/pass"
	"accgo/internal/pptext"
	"accgo/internal/target"
)

// invalidCPatience is how long the front end may go on once clang has found errors in the file. The
// parser can loop on invalid C, and all that is still wanted of it is the errors in directives.
const invalidCPatience = 2 * time.Second

type translated struct {
	translation *compile.Translation
	printedIR   []byte
	diagnostics diag.List
}

// translate compiles the unit's directives while the check runs.
func (u *unit) translate(ctx context.Context, check *jobs.Job) error {
	if err := u.preprocessed.err; err != nil {
		if errors.Is(err, errReported) {
			u.hostErrors.WriteString(u.preprocessed.stderr)
		}
		return err
	}
	var result translated
	finished := make(chan error, 1)
	go func() {
		var err error
		result, err = guarded(u, func() (translated, error) { return u.runFrontEnd(ctx) })
		finished <- err
	}()
	checked := check.Done()
	var deadline <-chan time.Time
	for {
		select {
		case err := <-finished:
			if err != nil {
				// Where the C is wrong, clang's messages are all that the user needs.
				return cmp.Or(check.Wait(), err)
			}
			return u.accept(result)
		case <-checked:
			checked = nil // A closed channel would be ready for ever.
			if check.Wait() != nil {
				deadline = time.After(invalidCPatience)
			}
		case <-deadline:
			return check.Wait()
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// accept stores the front end's result in the unit, and fails if its diagnostics have errors.
func (u *unit) accept(result translated) error {
	u.translation = result.translation
	u.printedIR = result.printedIR
	u.diagnostics = u.line.Warnings.Apply(append(u.leniencies(), result.diagnostics...))
	if u.diagnostics.HasErrors() {
		return errReported
	}
	return nil
}

func (u *unit) runFrontEnd(ctx context.Context) (result translated, err error) {
	text := u.expand(u.preprocessed.text)
	if u.line.Mode == cmdline.EmitACC && !u.line.EmitPTX {
		result.printedIR, result.diagnostics = compile.PrintIR(text, u.options(ctx), u.line.EmitAfter)
		return result, nil
	}
	if !u.line.EmitPTX && !slices.ContainsFunc(u.preprocessed.pragmas, pptext.Pragma.IsDirective) {
		return translated{translation: &compile.Translation{HostC: text}}, nil
	}
	result.translation, result.diagnostics = compile.Translate(text, u.options(ctx))
	if result.translation == nil && !result.diagnostics.HasErrors() {
		return result, errors.New("the front end gave neither a result nor an error")
	}
	return result, nil
}

func (u *unit) options(ctx context.Context) compile.Options {
	settings := u.preprocessed.settings
	standard, _ := settings.Joined("-std=")
	_, hasDebugInfo := settings.Joined("-debug-info-kind=")
	longDouble, _ := settings.Joined("-mlong-double-")
	packing, _ := settings.Joined("-fpack-struct=")
	packLimit, _ := strconv.ParseInt(packing, 10, 64)
	var compileCXX func([]byte) ([]byte, string)
	if u.input.IsCXX() {
		compileCXX = func(source []byte) ([]byte, string) { return u.compileMarked(ctx, source) }
	}
	return compile.Options{
		CXX:                  compileCXX,
		Devices:              u.line.Devices,
		Triple:               settings.Separate("-triple"),
		Standard:             standard,
		UnsignedChar:         settings.Has("-fno-signed-char"),
		ShortEnums:           settings.Has("-fshort-enums"),
		ShortWideChar:        settings.Has("-fwchar-type=short"),
		MSBitFields:          settings.Has("-mms-bitfields") || settings.Has("-fms-layout-compatibility=microsoft"),
		PackLimit:            packLimit,
		LongDoubleBits:       longDouble,
		WrapSigned:           settings.Has("-fwrapv"),
		TrapSigned:           settings.Has("-ftrapv"),
		NoStrictAliasing:     settings.Has("-relaxed-aliasing"),
		Floating:             floating(settings),
		NoBuiltins:           settings.Has("-fno-builtin") || settings.Has("-ffreestanding"),
		NotBuiltin:           settings.AllJoined("-fno-builtin-"),
		OpenMP:               settings.Has("-fopenmp"),
		NoAutoParallel:       u.line.NoAutoParallel,
		SafePointers:         u.line.SafePointers,
		UnifiedMemory:        u.line.UnifiedMemory,
		NoImplicitReductions: u.line.NoImplicitReductions,
		Sanitize:             u.line.Sanitize,
		OpenMPOffload:        u.hasOpenMPOffload(),
		Remarks:              u.line.Remarks != cmdline.NoRemarks,
		Optimize:             u.optimizesRegions(),
		Debug:                hasDebugInfo,
		ProgramNames:         settings.AllJoined("-fmacro-prefix-map="),
		DebugNames:           settings.AllJoined("-fdebug-prefix-map="),
		Vectors:              u.vectors(),
		MLIR:                 u.line.EmitMLIR,
		Verify:               os.Getenv("ACCGO_VERIFY") == "1",
		ReadSource:           u.readUserFile,
		GPU:                  pass.GPUOptions{IsOptional: u.line.GPUIsOptional, HasMath: u.gpuMath() != ""},
	}
}

func floating(settings clang.Settings) target.Floating {
	contraction, _ := settings.Joined("-ffp-contract=")
	exceptions, _ := settings.Joined("-ffp-exception-behavior=")
	return target.Floating{
		FastMath:      settings.Has("-ffast-math"),
		NoContraction: contraction == "off",
		Strict:        settings.Has("-frounding-math") || exceptions == "strict" || exceptions == "maytrap",
	}
}

// optimizesRegions follows -O. With none, regions are optimised unless the build is for a debugger.
func (u *unit) optimizesRegions() bool {
	if level, hasLevel := u.preprocessed.settings.Joined("-O"); hasLevel {
		return level != "0"
	}
	_, hasDebugInfo := u.preprocessed.settings.Joined("-debug-info-kind=")
	return !hasDebugInfo
}

// readUserFile reads a file by the name that line markers give it.
func (u *unit) readUserFile(name string) ([]byte, error) {
	if name == u.input.Path || name == "<stdin>" && u.input.Path == "-" {
		return u.source, nil
	}
	return os.ReadFile(name)
}

// guarded runs a step that fails only through a bug, and turns that or a panic into a report.
func guarded[T any](u *unit, step func() (T, error)) (result T, err error) {
	defer func() {
		if cause := cmp.Or(recover(), any(err)); cause != nil {
			crash := diag.NewCrash(cause, "the compiler", diag.Position{File: u.input.Path})
			err = fmt.Errorf("%wnote: this is a bug in accgo; "+
				"to save a reproducer, run the command again with '-E -o reproducer.i'", crash)
		}
	}()
	return step()
}
