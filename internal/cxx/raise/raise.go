// Package raise turns the code that directives reach in clang's unoptimised LLVM IR into accgo's IR.
//
// LLVM's pointers have no types, so each address gets its members and subscripts back from debug information. Calls
// are inlined on the way, since most of C++'s abstractions are small functions. A directive becomes a Directive op,
// which package cxx expands once the code in it has been tidied.
package raise

import (
	"fmt"
	"strings"

	"accgo/internal/construct"
	"accgo/internal/cxx/mark"
	"accgo/internal/cxx/program"
	"accgo/internal/ir"
	"accgo/internal/llvm/text"
	"accgo/internal/structure"
	"accgo/internal/target"
	"accgo/internal/token"
)

// Unit is what the functions of a file share.
type Unit struct {
	*program.Program
	Module     *ir.Module
	Report     *token.Reporter
	Constructs *construct.Unit
	Sites      []*mark.Site
	C          target.C
	// Optimize is false when the user's functions and variables are to stay as they are, for a debugger.
	Optimize bool
	// UnifiedMemory says that a GPU can use all of the host's memory.
	UnifiedMemory bool
	// Levels has the level that each routine directive gives, if it gives one.
	Levels map[*mark.Site]construct.Parallelism

	// Raised has the routines in the order in which they were finished. Their directives have yet to be expanded.
	Raised []*ir.Function
	// Thunks is LLVM IR to add to the host's.
	Thunks strings.Builder
	// VirtualOffsets has the loads that give the offset of a virtual base.
	VirtualOffsets map[ir.Value]VirtualBase

	symbols
	routineTable
}

// Start makes a unit ready, once its exported fields are set.
func (u *Unit) Start() {
	u.symbols, u.VirtualOffsets = newSymbols(), map[ir.Value]VirtualBase{}
	u.findRoutineDirectives()
	u.findTypesOfExterns()
}

// Directive is a directive whose code has been raised, and whose clauses have not been given their meaning. Its Body
// is nil unless its site has one.
type Directive struct {
	ir.Site
	Marked *mark.Site
	// Parts has a region for each part of the site, which yields its value.
	Parts []*ir.Region
	// Handle is the operand of the host's in which a data construct keeps its handle.
	Handle string
}

// Regions implements ir.Op.
func (d *Directive) Regions() []*ir.Region {
	return append(d.Parts[:len(d.Parts):len(d.Parts)], d.Body)
}

// Statement returns the region that runs anew for each gang or iteration.
func (d *Directive) Statement() *ir.Region { return d.Body }

// IsAtomic reports whether the directive is an atomic construct.
func (d *Directive) IsAtomic() bool { return d.Marked.Atomic != nil }

// Part returns the region of a part, or nil if the site has no such part.
func (d *Directive) Part(key mark.Key) *ir.Region {
	if i := d.Marked.IndexOf(key); i >= 0 {
		return d.Parts[i]
	}
	return nil
}

// raiser is the work on one piece of device code, with all that is inlined into it.
type raiser struct {
	*Unit
	// locals makes the variables. They are moved to their scopes later.
	locals *ir.Builder
	// inlined counts the instructions of the functions that have been inlined.
	inlined int
	// isInAtomic says that the statement of an atomic construct is being raised.
	isInAtomic bool
}

// frame is one activation of a function.
type frame struct {
	*raiser
	ir.Builder
	function *program.Function
	body     *program.Body
	// caller is nil unless the function is being inlined.
	caller *frame
	// outside is nil unless only a part of the function is being raised.
	outside *outside
	// near is the tokens of the innermost directive.
	near token.Range

	// values has each value that has been raised, and copies has them for each copy of a block. See node.
	values map[string]ir.Value
	copies map[valueInCopy]ir.Value
	// bound has the value of each slot that is stored only once, and so needs no variable.
	bound map[string]ir.Value
	threading

	// result is what the function returns, and yielded the value of the part that is being raised.
	result, yielded ir.Value
	returns         bool
	// hasStopped says that the program ends in the block that is being raised.
	hasStopped bool
}

func (u *Unit) newRaiser(at token.Pos) *raiser { return &raiser{Unit: u, locals: ir.NewBuilder(at)} }

func (r *raiser) newFrame(function *program.Function, at token.Pos) *frame {
	f := &frame{
		raiser: r, Builder: *ir.NewBuilder(at), function: function,
		values: map[string]ir.Value{}, copies: map[valueInCopy]ir.Value{}, bound: map[string]ir.Value{},
	}
	if function.IsDefinition {
		f.body, f.Strict = function.Body(), function.HasAttribute("strictfp")
	}
	return f
}

// finish gives a region the variables that were made for it.
func (r *raiser) finish(region *ir.Region) {
	region.Prepend(r.locals.Region.Ops...)
	structure.Repair(region)
}

func (f *frame) unsupported(what string, args ...any) {
	f.Constructs.Failf(f.At, "%s is not supported in OpenACC device code", fmt.Sprintf(what, args...))
}

// locate gives the ops that follow an instruction's place. What is inlined from a system header keeps the call's.
func (f *frame) locate(in *text.Instruction) {
	at := f.Place(in.Attachments.Get("dbg"), f.near)
	if at != 0 && (f.caller == nil || !f.File.IsInSystemHeader(at)) {
		f.At = at
	}
}

// directive raises the code of a site, given its marker. guarded raises the arm of any marker.
func (f *frame) directive(marker *text.Instruction, guarded func(*text.Instruction) *ir.Region) *Directive {
	site := f.Sites[program.MarkerIndex(marker)]
	defer func(outer token.Range) { f.near = outer }(f.near)
	f.near = site.Extent()
	if site.IsOpenMPLoop {
		f.unsupported("an OpenMP construct on the loop of an OpenACC one")
	}
	d := &Directive{Marked: site, Parts: make([]*ir.Region, len(site.Parts)), Handle: marker.Operands[1].Value}
	for block := f.body.ArmOf(marker).Entry; block != f.body.ArmOf(marker).Join; {
		next := f.body.Successors(block)
		if last := block.Terminator(); len(next) == 2 {
			part := f.body.Definitions[last.Operands[0].Value]
			f.At = site.Pragma
			d.Parts[program.MarkerIndex(part)] = guarded(part)
		}
		block = next[len(next)-1]
	}
	if site.HasBody() {
		f.At = site.Pragma
		d.Body = guarded(f.body.BodyMarker(marker))
	}
	f.At = site.Pragma
	return ir.Emit(ir.NewBuilder(site.Pragma), ir.Void, d)
}

// arm raises the code that a marker guards. The region has a result if that is a part.
func (f *frame) arm(marker *text.Instruction) *ir.Region {
	arm := f.body.ArmOf(marker)
	f.yielded = nil
	if marker.Callee == "@"+mark.BodyMarker {
		f.isInAtomic = f.Sites[program.MarkerIndex(marker)].Atomic != nil
		defer func() { f.isInAtomic = false }()
	}
	region := &ir.Region{Ops: f.graph(arm.Entry, arm.Join)}
	if marker.Callee == "@"+mark.PartMarker {
		if f.yielded == nil {
			f.unsupported("a clause whose expression never returns")
		}
		region.Result = f.yielded
	}
	return region
}
