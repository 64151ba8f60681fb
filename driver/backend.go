package driver

import (
	"bytes"
	"context"

	"accgo/internal/clang"
	"accgo/internal/cmdline"
	"accgo/internal/compile"
	"accgo/internal/hostcheck"
	"accgo/internal/pptext"
)

// compileModule joins the regions to the host's IR, and compiles the whole. The module goes in by
// standard input, because a sanitizer writes its name into the object.
func (u *unit) compileModule(ctx context.Context) error {
	module, err := u.wholeModule()
	if err != nil {
		return err
	}
	return u.runBackend(ctx, clang.Command{Stdin: bytes.NewReader(module), Stderr: &u.output.stderr})
}

func (u *unit) wholeModule() ([]byte, error) {
	return guarded(u, func() ([]byte, error) {
		if u.line.Sanitize {
			checked, err := hostcheck.Instrument(u.hostModule, pptext.Files(u.preprocessed.text))
			if err != nil {
				return nil, err
			}
			u.hostModule = checked
		}
		module, err := u.translation.Merge(u.hostModule)
		return compile.Weaken(compile.DefineAliased(module), u.preprocessed.exportedInlines), err
	})
}

func (u *unit) runBackend(ctx context.Context, c clang.Command) error {
	arguments := []string{"-c"}
	switch u.line.Mode {
	case cmdline.Assembly:
		arguments = []string{"-S"}
	case cmdline.Link:
		// The .dwo file would be lost with the temporary object.
		arguments = append(arguments, "-gno-split-dwarf")
	}
	if _, hasLevel := u.preprocessed.settings.Joined("-O"); !hasLevel && u.optimizesRegions() {
		// Host functions carry optnone, so this reaches only the regions.
		arguments = append(arguments, "-O2")
	}
	arguments = append(arguments, u.embedImages...)
	arguments = append(arguments, "-Wno-unknown-warning-option", "-Wno-pass-failed", "-fno-caret-diagnostics",
		"-o", u.outputPath(), "-x", "ir", "-")
	c.Arguments = arguments
	c.Stdout = &u.output.stdout
	return u.runStep(ctx, cmdline.BackendStep, c)
}
