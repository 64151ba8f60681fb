package check

import (
	"cmp"
	"slices"

	"accgo/internal/abi"
	"accgo/internal/abi/hook"
	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
	"accgo/internal/passes/pass"
)

// The checker knows mapped data from the runtime. These functions tell it of the memory that a region makes itself.

// findTracked looks for the private storage that is made outside a checked loop and written within it. depth is the
// number of checked loops around the region, and depths gives that number for each variable so far.
func (s *sanitizer) findTracked(region *ir.Region, depths map[ir.Value]int, depth int) {
	noteWrite := func(address ir.Value, depthOfWrite int) {
		variable := storageOf(address)
		if depthOfVariable, isPrivate := depths[variable]; isPrivate && depthOfWrite > depthOfVariable {
			s.tracked[variable] = true
		}
	}
	region.Walk(func(o ir.Op) bool {
		for _, access := range accessesOf(o) {
			if access.kind == writeAccess {
				noteWrite(*access.address, depth)
			}
		}
		switch o := o.(type) {
		case *ir.Alloca:
			if o.Variable != nil {
				depths[o] = depth
			}
		case *ir.Call:
			// The callee may write through any argument, and may do so in a loop of its own.
			for _, arg := range o.Args {
				noteWrite(arg, deeperIf(callsParallelRoutine(o), depth))
			}
		case *ir.Loop, *ir.Gangs:
			inner := deeperIf(isChecked(o), depth)
			for _, private := range flow.PrivatesOf(o) {
				depths[private] = inner
				if ir.IsReduction(private) {
					noteWrite(private.Var, depth)
				}
			}
			s.findTracked(o.Regions()[0], depths, inner)
			return false
		}
		return true
	})
}

func deeperIf(isDeeper bool, depth int) int {
	if isDeeper {
		return depth + 1
	}
	return depth
}

// storageOf returns the root of an address, or the private section that it is in, which lies behind a pointer.
func storageOf(address ir.Value) ir.Value {
	root := flow.Root(address)
	if load, ok := root.(*ir.Load); ok {
		if section, ok := load.Address.(*ir.Private); ok && section.IsSectionOfPointer() {
			return section
		}
	}
	return root
}

// unitOf returns the bytes in the smallest part of an object that an access can touch.
func unitOf(t *ir.Type) ir.Value {
	element := t.Innermost()
	if !element.IsScalar() {
		return ir.Index(1)
	}
	return ir.Index(min(element.Align(), element.Size()))
}

func (s *sanitizer) declareVariable(b *ir.Builder, variable *ir.Alloca) {
	t := variable.Type().Elem
	isResult := s.construct != nil && slices.Contains(s.construct.Results, variable.Variable)
	site := s.siteNaming(variable)
	site.at = variable.Pos()
	site.flags = abi.FlagIf(t.IsScalar() && !isResult, abi.CheckTemporary)
	site.flags |= abi.FlagIf(t.IsScalar() && isResult && !s.uses.Through(variable).Reads, abi.CheckLostResult)
	bytes := cmp.Or(variable.Bytes, ir.Index(t.Size()))
	s.CallRuntime(b, hook.Local, s.siteTable(site), variable, variable, bytes, unitOf(t))
}

func (s *sanitizer) declarePrivate(b *ir.Builder, private *ir.Private) {
	memory, isOnePiece := extentOf(b, private, private.Operand)
	if !isOnePiece {
		return
	}
	element := private.Element()
	site := s.siteTable(checkSite{
		at:    private.Pos(),
		name:  private.Stem(),
		typ:   s.operandType(private.Operand),
		flags: abi.FlagIf(len(private.Bounds) == 0 && element.IsScalar(), abi.CheckTemporary),
	})
	s.CallRuntime(b, hook.Local, site, memory.start, memory.base, memory.bytes, unitOf(element))
}

// extent is the memory from the first element of an operand to its last, with any gaps between them.
type extent struct {
	start, bytes ir.Value
	// base is the address of the element with index 0.
	base ir.Value
}

// extentOf builds the extent of an operand whose variable is at an address. There is none if its rows lie behind
// pointers.
func extentOf(b *ir.Builder, address ir.Value, operand ir.Operand) (memory extent, isOnePiece bool) {
	t := address.Type().Elem
	if len(operand.Bounds) == 0 {
		return extent{start: address, base: address, bytes: ir.Index(t.Size())}, true
	}
	if hasRowPointers(t, len(operand.Bounds)) {
		return extent{}, false
	}
	base := address
	if t.Kind == ir.PointerKind {
		base = b.Load(address)
	}
	start, firstToLast := base, ir.Index(0)
	for i, bounds := range slices.Backward(operand.Bounds) {
		t = t.Elem
		step := b.Binary(ir.Mul, b.SizeOf(t, operand.Bounds[:i]), b.Part(bounds, ir.Stride))
		start = b.Offset(start, b.Binary(ir.Mul, b.Part(bounds, ir.LowerBound), step), ir.Byte)
		steps := b.Binary(ir.Sub, b.Part(bounds, ir.Extent), ir.Index(1))
		firstToLast = b.Binary(ir.Add, firstToLast, b.Binary(ir.Mul, steps, step))
	}
	bytes := b.Larger(b.Binary(ir.Add, firstToLast, ir.Index(t.Size())), ir.Index(0))
	return extent{start: start, base: base, bytes: bytes}, true
}

// hasRowPointers reports whether any dimension of a section but the outermost indexes a pointer.
func hasRowPointers(t *ir.Type, rank int) bool {
	for range rank - 1 {
		t = t.Elem
		if t.Kind == ir.PointerKind {
			return true
		}
	}
	return false
}

// reportHeapCall tells the checker of the memory that a call takes from the device's heap, or gives back.
func (s *sanitizer) reportHeapCall(b *ir.Builder, call *ir.Call) {
	if change, ok := pass.HeapChangeOf(b, call); ok {
		onSim(b, func() { s.CallRuntime(b, hook.Heap, change.Freed, change.Allocated, change.Size) })
	}
}
