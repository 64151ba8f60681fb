package driver

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"

	"accgo/internal/clang"
	"accgo/internal/cmdline"
	"accgo/internal/jobs"
)

// compileAndLink chooses the shortest way to carry out the command.
func (b *build) compileAndLink(ctx context.Context) error {
	if len(b.units) == 0 || b.hasConflictingOutputs() {
		if b.line.Mode == cmdline.EmitACC {
			return errors.New("cannot specify -o when generating multiple output files")
		}
		return b.runRest(ctx, nil)
	}
	if !slices.ContainsFunc(b.units, func(u *unit) bool { return u.isSuspect }) {
		stands, err := b.speculate(ctx)
		if stands {
			return err
		}
	}
	return b.runUnits(ctx)
}

// hasConflictingOutputs reports whether -o names the output of several files, which clang refuses.
func (b *build) hasConflictingOutputs() bool {
	return b.line.Output != "" && len(b.units) > 1 && b.line.Mode != cmdline.Link && b.line.Mode != cmdline.SyntaxOnly
}

// runUnits compiles the files that have directives, and then gives clang the rest of the command.
func (b *build) runUnits(ctx context.Context) error {
	var graph jobs.Graph
	var lastJobs []*jobs.Job
	for _, u := range b.units {
		lastJobs = append(lastJobs, u.addJobs(&graph))
	}
	graph.Run(ctx)
	if ctx.Err() != nil {
		return ctx.Err()
	}

	var failure error
	replacements := map[*cmdline.Input][]string{}
	for i, u := range b.units {
		if u.isPlain {
			continue
		}
		failure = cmp.Or(failure, u.finish(lastJobs[i].Wait()))
		replacements[u.input] = nil
		if b.line.Mode == cmdline.Link {
			replacements[u.input] = linkerInput(u.outputPath())
		}
	}
	links := b.line.Mode == cmdline.Link
	hasOtherInputs := len(replacements) < len(b.line.Inputs)
	if links && failure != nil || !links && !hasOtherInputs {
		return failure
	}
	return cmp.Or(b.runRest(ctx, replacements), failure)
}

// runRest gives clang the command, less the inputs that accgo has compiled.
func (b *build) runRest(ctx context.Context, replacements map[*cmdline.Input][]string) error {
	arguments := b.line.Whole(replacements)
	if len(replacements) > 0 {
		arguments = append(arguments, "-Qunused-arguments")
	}
	return b.runWhole(ctx, clang.Command{Arguments: arguments, Stdout: os.Stdout, Stderr: os.Stderr})
}
