// Package passes is the table of passes, which take the IR from what a front end makes to what the LLVM printer knows.
package passes

import (
	"accgo/internal/diag"
	"accgo/internal/ir"
	"accgo/internal/passes/check"
	"accgo/internal/passes/cpu"
	"accgo/internal/passes/gpu"
	"accgo/internal/passes/gpu/nvptx"
	"accgo/internal/passes/gpu/sim"
	"accgo/internal/passes/gpu/support"
	"accgo/internal/passes/outline"
	"accgo/internal/passes/pass"
	"accgo/internal/passes/region"
	"accgo/internal/source"
)

// row is one pass.
type row struct {
	// name is what -emit-acc takes.
	name string
	run  func(*pass.Context)
	// reaches is set for a pass that brings the module to its next stage.
	reaches ir.Stage
	// isLastCheck marks the last pass that can take a module which has errors.
	isLastCheck bool
}

var table = []row{
	// These see each construct where it stands in its host function, and are the same for every device.
	{name: "idle-caches", run: region.DropIdleCaches},
	{name: "as-written", run: check.NoteAsWritten},
	{name: "errno", run: region.KeepErrno},
	{name: "implied-gang", run: region.ImpliedGang},
	{name: "places", run: region.KeepPlaces},
	{name: "implied-reductions", run: region.ImpliedReductions},
	{name: "implicit-data", run: region.ImplicitData, isLastCheck: true},
	{name: "unused-routines", run: region.DropUnusedRoutines},
	{name: "capture", run: region.Capture, reaches: ir.Captured},
	{name: "forward", run: region.Forward},
	{name: "implicit-ranges", run: region.ImplicitRanges},
	{name: "alias-versions", run: region.AliasVersions},
	{name: "parallelize", run: region.Parallelize},
	{name: "schedule", run: region.Schedule, reaches: ir.Scheduled},
	{name: "reassociate", run: region.Reassociate},
	{name: "sanitize", run: check.Sanitize},

	// These make a function of each directive, and a copy of the device code for each kind of device.
	{name: "mark-origins", run: outline.MarkOrigins},
	{name: "outline", run: outline.Outline, reaches: ir.Outlined},
	{name: "device-versions", run: outline.DeviceVersions},

	// These work on the functions that run on a GPU, or on sim.
	{name: "gpu-on-device", run: support.FoldOnDevice},
	{name: "gpu-support", run: support.Check},
	{name: "gpu-simplify", run: gpu.Simplify},
	{name: "gpu-cache-hints", run: gpu.SiftCacheHints},
	{name: "gpu-team-versions", run: gpu.TeamVersions},
	{name: "gpu-nests", run: gpu.FlattenNests},
	{name: "gpu-split", run: gpu.Split},
	{name: "gpu-levels", run: gpu.ChooseLevels},
	{name: "gpu-tiles", run: gpu.Tile},
	{name: "gpu-shapes", run: gpu.ChooseShapes},
	{name: "gpu-gangs", run: gpu.PlaceGangs},
	{name: "gpu-copies", run: gpu.ExpandCopies},
	{name: "gpu-read-only", run: gpu.MarkReadOnly},
	{name: "gpu-caches", run: gpu.ExpandCaches},
	{name: "gpu-storage", run: gpu.PlaceVariables},
	{name: "gpu-teams", run: gpu.RunInTeams},
	{name: "gpu-mapping", run: gpu.OutlineKernels},
	{name: "simulate", run: sim.Simulate, reaches: ir.Mapped},

	// These work on the functions that run on a CPU.
	{name: "constant-tables", run: cpu.EachFunction(cpu.ConstantTables)},
	{name: "collapse-nests", run: cpu.EachFunction(cpu.CollapseNests)},
	{name: "processor-versions", run: cpu.ProcessorVersions},
	{name: "tally-atomics", run: cpu.EachFunction(cpu.TallyAtomics)},
	{name: "gang-count", run: cpu.EachFunction(cpu.GangCount)},
	{name: "mark-independent", run: cpu.EachFunction(cpu.MarkIndependent)},
	{name: "recipes", run: cpu.EachFunction(cpu.ExpandRecipes)},
	{name: "own-atomics", run: cpu.EachFunction(cpu.PlainOwnAtomics)},
	{name: "choose-lanes", run: cpu.ChooseLanes},
	{name: "choose-version", run: cpu.EachFunction(cpu.ChooseVersion)},
	{name: "partition", run: cpu.EachFunction(cpu.Partition)},
	{name: "tallies", run: cpu.EachFunction(cpu.ExpandTallies)},
	{name: "verdicts", run: cpu.EachFunction(cpu.RememberVerdicts)},
	{name: "outline-gangs", run: cpu.EachFunction(cpu.OutlineGangs)},
	{name: "storage", run: cpu.EachFunction(cpu.Storage), reaches: ir.Partitioned},

	// These leave only what the LLVM printer knows.
	{name: "runtime-calls", run: outline.RuntimeCalls},
	{name: "gpu-image", run: nvptx.MakeImage},
	{name: "prune", run: outline.Prune, reaches: ir.Final},
}

// Names lists the passes in order.
func Names() (names []string) {
	for _, row := range table {
		names = append(names, row.name)
	}
	return names
}

// Run runs the passes, up to the named one if there is a name. It stops early if the file has errors.
func Run(report *source.Reporter, module *ir.Module, options pass.Options, last string) {
	c := &pass.Context{Reporter: report, Options: options, Module: module}
	for _, row := range table {
		row.apply(c)
		if row.name == last || row.isLastCheck && report.List.HasErrors() {
			return
		}
	}
}

func (r row) apply(c *pass.Context) {
	defer func() {
		if cause := recover(); cause != nil {
			panic(diag.NewCrash(cause, "the pass '"+r.name+"'", c.Position(c.Current)))
		}
	}()
	r.run(c)
	c.Module.Stage = max(c.Module.Stage, r.reaches)
	if !c.Verify || c.List.HasErrors() {
		return
	}
	if err := c.Module.Verify(); err != nil {
		panic(err)
	}
}
