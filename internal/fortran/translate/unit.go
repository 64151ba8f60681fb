// Package translate turns the acc ops in flang's FIR, and the code inside them, into accgo's IR.
//
// Addresses and descriptors are not translated one op at a time. Each becomes a place, which knows its variable and its
// bounds, and that makes ops only where something is loaded or stored. So the passes see each array as an object of
// its own with plain subscripts, whichever way Fortran passed it.
package translate

import (
	"maps"
	"slices"
	"sync"

	"accgo/internal/construct"
	"accgo/internal/device"
	"accgo/internal/diag"
	"accgo/internal/fortran/fir"
	"accgo/internal/fortran/notation"
	"accgo/internal/fortran/places"
	"accgo/internal/ir"
	"accgo/internal/mlir"
	"accgo/internal/source"
)

// Options is what the command line says.
type Options struct {
	Devices []device.Kind
	// Optimize is false when regions are to be left as written, for a debugger.
	Optimize bool
	FastMath bool
	// GPUIsOptional says that the program should rather run on the CPU than fail to build.
	GPUIsOptional bool
	// Sanitize is -fsanitize=acc.
	Sanitize bool
}

// Unit is a file whose directives have been translated.
type Unit struct {
	Module *ir.Module
	// Sites has the op of each site, by its index in the IR.
	Sites []*mlir.Op

	*program
	options    Options
	report     *source.Reporter
	constructs *construct.Unit
	records    map[string]*ir.Type
	statics    map[Symbol]*ir.Global
	// functions has the host's functions that device code calls, by their names and signatures.
	functions map[string]*ir.Global
	routines  map[string]*ir.Function
	// viewed has the descriptors that the host has read for some construct. See viewFromHost.
	viewed map[string]bool
}

// program is what stays the same if the file is translated again.
type program struct {
	file    *places.File
	module  *mlir.Op
	types   *fir.Types
	symbols map[string]*mlir.Op
	// directives has the acc.routine of each procedure that has one.
	directives map[string]*mlir.Op
	// deviceCopies has each procedure as device code sees it. The host's version is still flang's to compile.
	deviceCopies map[string]*mlir.Op
	users        map[*mlir.Value][]*mlir.Op
	scopes       map[*mlir.Op]source.Range
	// changedOnDevice has the descriptors that device code may write.
	changedOnDevice map[string]bool
	// passedProcedures is as in package fir.
	passedProcedures func() []string
}

// Translate builds the IR of a module's directives. It prepares the module's ops for that, and leaves them in it.
func Translate(module *mlir.Op, file *places.File, report *source.Reporter, options Options) *Unit {
	p := newProgram(module, file)
	before := *report
	for {
		known := maps.Clone(p.changedOnDevice)
		u := newUnit(p, report, options)
		u.translate()
		isStale := func(descriptor string) bool { return p.changedOnDevice[descriptor] && !known[descriptor] }
		if !slices.ContainsFunc(slices.Collect(maps.Keys(u.viewed)), isStale) {
			return u
		}
		*report = before
	}
}

func newProgram(module *mlir.Op, file *places.File) *program {
	p := &program{
		file: file, module: module, types: fir.NewTypes(), symbols: map[string]*mlir.Op{},
		directives: map[string]*mlir.Op{}, deviceCopies: map[string]*mlir.Op{}, changedOnDevice: map[string]bool{},
		scopes: map[*mlir.Op]source.Range{},
	}
	for _, o := range module.Entry().Ops {
		p.symbols[fir.SymbolOf(o)] = o
		if o.Is("acc.routine") {
			p.directives[o.Get("func_name").Text()] = o
		}
	}
	for _, function := range p.procedures() {
		if function.Has("acc.routine_info") || len(function.All(fir.Computes...)) > 0 {
			// What follows changes the constructs in it.
			p.deviceCopies[fir.SymbolOf(function)] = function.Clone()
		}
		fir.FollowAllocations(function, p.symbols)
		fir.PrepareHostData(function)
		for _, compute := range function.All(fir.Computes...) {
			fir.RecoverLoops(compute)
		}
		fir.SinkTemporaries(function)
	}
	p.users = module.Users()
	p.passedProcedures = sync.OnceValue(func() []string { return fir.PassedProcedures(module, p.symbols) })
	for _, function := range p.deviceCopies {
		p.prepareForDevice(function)
	}
	return p
}

func (p *program) procedures() []*mlir.Op {
	return slices.DeleteFunc(slices.Clone(p.module.Entry().Ops), func(o *mlir.Op) bool {
		return !o.Is("func.func") || o.Entry() == nil || fir.IsDeclareAction(o)
	})
}

func (p *program) prepareForDevice(function *mlir.Op) {
	fir.RecoverLoops(function)
	fir.SinkTemporaries(function)
	maps.Copy(p.users, function.Users())
}

// definitionOf returns a procedure as device code sees it, or nil if the file does not define it.
func (p *program) definitionOf(symbol string) *mlir.Op {
	function := p.symbols[symbol]
	if p.deviceCopies[symbol] == nil && function.Is("func.func") && function.Entry() != nil {
		p.deviceCopies[symbol] = function.Clone()
		p.prepareForDevice(p.deviceCopies[symbol])
	}
	return p.deviceCopies[symbol]
}

func newUnit(p *program, report *source.Reporter, options Options) *Unit {
	module := &ir.Module{File: p.file, Devices: options.Devices, IsFastMath: options.FastMath}
	module.Notation, module.KnowsOnlyNvidia = notation.Fortran{}, p.file.KnowsOnlyNvidia()
	return &Unit{
		Module: module, program: p, options: options, report: report,
		constructs: construct.NewUnit(module, report, language{p.file, report}),
		records:    map[string]*ir.Type{}, statics: map[Symbol]*ir.Global{}, functions: map[string]*ir.Global{},
		routines: map[string]*ir.Function{}, viewed: map[string]bool{},
	}
}

func (u *Unit) translate() {
	u.refuseMasks()
	for _, constructor := range u.module.All("acc.global_ctor") {
		u.outline(constructor, "")
	}
	for _, function := range u.procedures() {
		u.outline(function, fir.ProcedureName(function))
		if symbol := fir.SymbolOf(function); u.directives[symbol] != nil && !hasHostAssociation(function) {
			u.routine(symbol)
			// Other files may call one that is exported.
			mayBePassed := u.routines[symbol].Linkage == ir.Exported || slices.Contains(u.passedProcedures(), symbol)
			if mayBePassed && u.Module.Kinds()&gpus != 0 {
				u.targetOf(symbol)
			}
		}
	}
	u.markOverlappingStatics()
	for _, function := range u.Module.Functions {
		function.Body.RemoveUnused()
	}
}

// translator builds one function of the IR: a routine, or the outline of a procedure with directives.
type translator struct {
	*Unit
	ir.Builder
	*frame
	acc *construct.Function
	// host and site are nil in a routine.
	host *hostProcedure
	site *site
	// copies has the private copies that are in force, by the keys of their places.
	copies map[string]ir.Value
	// counters has the keys of the counters of the loops around.
	counters []string
	// inlinedOps is how much has been inlined into the construct or the routine.
	inlinedOps int
	clauses    clauseScope
}

func (u *Unit) newTranslator(name string, body *ir.Region) *translator {
	t := &translator{Unit: u, Builder: ir.Builder{Region: body}, copies: map[string]ir.Value{}}
	t.clauses = newClauseScope(t)
	t.acc = u.constructs.NewFunction(name, &t.Builder, t.clauses)
	return t
}

// guard runs work, so that its failure hides no later error.
func (t *translator) guard(work func()) {
	defer func() {
		if cause := recover(); cause != nil {
			panic(diag.NewCrash(cause, "translating", t.file.Position(t.At)))
		}
	}()
	if failed := construct.Try(work); failed != nil && !failed.IsReported() {
		t.report.List.Add(failed.Diagnostic)
	}
}

// unsupported abandons work that uses some part of Fortran.
func (t *translator) unsupported(format string, args ...any) {
	t.constructs.Failf(t.At, format+" is not supported in device code", args...)
}
