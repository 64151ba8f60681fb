package translate

import (
	"cmp"
	"slices"
	"strings"

	"accgo/internal/fortran/fir"
	"accgo/internal/ir"
	"accgo/internal/libc"
	"accgo/internal/mlir"
)

func (t *translator) access(p place, reference *mlir.Value) ir.Access {
	return ir.Access{Volatile: t.types.Of(reference).IsVolatile, MayAlias: p.root.isEquivalenced || t.isPunned(reference)}
}

// isPunned reports whether a reference sees a number as one of another type, as the code for TRANSFER does.
func (t *translator) isPunned(reference *mlir.Value) bool {
	original := t.types.Of(fir.Unconverted(reference))
	return original.Kind == fir.Reference && original.Elem.Scalar() != t.types.Of(reference).Elem.Scalar()
}

func (t *translator) load(o *mlir.Op) (loaded value) {
	if linked, isLinked := t.value(o.Operands[0]).(linkedVariable); isLinked {
		if linked.variable == nil {
			return nothing{}
		}
		t.in(linked.frame, func() { loaded = t.value(linked.variable) })
		if p, isPlace := loaded.(place); isPlace && t.types.Of(o.Result()).Kind == fir.Reference {
			return p.scalar()
		}
		return loaded
	}
	p, f := t.place(o.Operands[0]), t.types.Of(o.Result())
	switch {
	case t.resultStorage != nil && t.users[o.Result()][0].Is("func.return"):
		return nothing{}
	case f.Kind == fir.Box:
		return t.loadDescriptor(p.withElement(f), f)
	case f.Kind == fir.Reference:
		return pointee(t.Load(t.asPointerTo(t.locate(p), t.typeOf(f))), f.Elem)
	case isScalar(f):
		address := t.asPointerTo(t.locate(p), t.typeOf(f))
		return ir.Emit(&t.Builder, t.typeOf(f), &ir.Load{Address: address, Access: t.access(p, o.Operands[0])})
	}
	saved := aggregate{t.Temporary(t.fixedType(f))}
	t.copyObject(saved.address, t.locate(p))
	return saved
}

func (t *translator) fixedType(f *fir.Type) *ir.Type {
	if t.typeOf(f).HasVariableSize() || hasVariableLength(f) {
		t.unsupported("a value whose size is not a constant")
	}
	return t.typeOf(f)
}

func (t *translator) copyObject(to, from ir.Value) {
	ir.Do(&t.Builder, &ir.Copy{To: to, From: from, Bytes: ir.Index(to.Type().Elem.Size())})
}

func (t *translator) wholeObject(reference *mlir.Value) ir.Value {
	return t.asPointerTo(t.locate(t.place(reference)), t.fixedType(t.types.Of(reference).Elem))
}

func (t *translator) store(o *mlir.Op) {
	if _, isLinked := t.value(o.Operands[1]).(linkedVariable); isLinked || t.isIdleStore(o) {
		return
	}
	p, f := t.place(o.Operands[1]), t.types.Of(o.Operands[0])
	switch v := t.value(o.Operands[0]).(type) {
	case ir.Value:
		address := t.asPointerTo(t.locate(p), v.Type())
		ir.Do(&t.Builder, &ir.Store{Value: v, Address: address, Access: t.access(p, o.Operands[1])})
	case aggregate:
		t.noteOverwritten(f)
		t.copyObject(t.wholeObject(o.Operands[1]), v.address)
	case place:
		switch {
		case f.Kind != fir.Box:
			t.Store(t.escaped(v), t.asPointerTo(t.locate(p), t.typeOf(f)))
		case t.isOnlyForLibrary(o.Operands[1]):
			p.root.holds = &v
		default:
			t.writeDescriptor(v, t.escaped(p.withElement(f)), f)
		}
	default:
		t.unsupportedType(f)
	}
}

// isOnlyForLibrary reports whether a descriptor is a temporary for one assignment that copies no descriptor.
func (t *translator) isOnlyForLibrary(descriptor *mlir.Value) bool {
	users := t.users[descriptor]
	if !fir.IsTemporary(descriptor.Op) || len(users) != 2 || !users[1].Is("fir.convert") {
		return false
	}
	call := t.users[users[1].Result()][0]
	name, isOfLibrary := strings.CutPrefix(call.Get("callee").Text(), fir.RuntimePrefix)
	isFirst := isOfLibrary && call.Operands[0] == users[1].Result()
	return isFirst && (name == "CopyOutAssign" || isAssignment(name) && t.isPlainAssignment(call))
}

func (t *translator) allocateOnHeap(o *mlir.Op) value {
	if fir.IsOnStack(o) {
		return t.allocate(o)
	}
	target := t.types.Parse(string(o.Get("in_type")))
	return t.withLength(pointee(t.malloc(t.bytesToAllocate(o, target), t.typeOf(target.Scalar())), target), o)
}

// malloc gives an array with no elements an address too, so that it counts as allocated.
func (t *translator) malloc(bytes ir.Value, element *ir.Type) ir.Value {
	memory := t.Call(t.library("malloc", libc.Signatures["malloc"]), t.Larger(bytes, ir.Index(1)))
	return t.asPointerTo(memory, element)
}

func (t *translator) free(o *mlir.Op) {
	if p := t.place(o.Operands[0]); !ir.Is[*ir.Alloca](p.root.address) {
		t.Call(t.library("free", libc.Signatures["free"]), t.locate(p))
	}
}

// convert translates fir.convert.
func (t *translator) convert(o *mlir.Op) value {
	from, to := t.types.Of(o.Operands[0]), t.types.Of(o.Result())
	isRaw := to.Keyword == "!llvm.ptr"
	switch v := t.value(o.Operands[0]).(type) {
	case place:
		switch {
		case isRaw || to.IsPlace() && isUntyped(to):
			return v
		case to.Kind == fir.Box:
			return t.seenThrough(v, to)
		case to.IsPlace():
			return v.scalar().withElement(to.Target().Scalar())
		case v.root.exists != nil && len(v.steps) == 0 && fir.IsOnlyTested(o.Result(), t.users):
			// ALLOCATED and ASSOCIATED need no data on the device.
			return t.Convert(v.root.exists, t.typeOf(to))
		}
		return t.Convert(t.escaped(v), t.typeOf(to))
	case ir.Value:
		if to.Kind == fir.Reference && to.Elem.Kind != fir.Other {
			return pointee(t.Convert(v, ir.PointerTo(ir.Byte)), to.Elem)
		} else if to.Kind == fir.Reference || isRaw {
			return pointee(t.Convert(v, ir.PointerTo(ir.Byte)), t.types.Parse("i8"))
		}
		return t.convertScalar(v, from, to)
	default:
		return v
	}
}

// isUntyped reports whether a type is one that flang's library takes for any descriptor, or for the address of one.
func isUntyped(f *fir.Type) bool {
	if f.Kind == fir.Reference && f.Elem.Kind == fir.Box {
		f = f.Elem
	}
	return f.Target().Scalar().Kind == fir.None
}

// blank returns a value that is undefined, all zeros, or an absent argument.
func (t *translator) blank(o *mlir.Op) value {
	switch f := t.types.Of(o.Result()); {
	case isScalar(f):
		return t.zero(t.typeOf(f))
	case f.IsPlace():
		p := pointee(ir.Number(ir.PointerTo(ir.Byte), 0), f.Target())
		p.length = cmp.Or(p.length, ir.Index(0))
		if f.Kind == fir.Box {
			p = t.shaped(p, shape{extents: slices.Repeat([]ir.Value{ir.Index(0)}, len(f.Target().Extents))})
		}
		if o.Is("fir.absent") {
			p.isPresent = ir.Truth(false)
		}
		return p
	case f.Kind == fir.Other:
		return nothing{}
	default:
		storage := t.Temporary(t.fixedType(f))
		ir.Do(&t.Builder, &ir.Fill{Address: storage, Byte: ir.Number(ir.Byte, 0), Bytes: ir.Index(t.typeOf(f).Size())})
		return aggregate{storage}
	}
}

func (t *translator) zero(scalar *ir.Type) ir.Value { return t.Convert(ir.Index(0), scalar) }

// inquiry answers an op that asks about a place.
func (t *translator) inquiry(o *mlir.Op, p place) value {
	var answer ir.Value
	switch o.Name {
	case "fir.box_addr":
		return p.scalar()
	case "fir.emboxchar":
		p = p.scalar().withElement(t.types.Of(o.Result()).Elem)
		p.length = t.long(o.Operands[1])
		return p
	case "fir.is_present":
		answer = t.presence(p, t.types.Of(o.Operands[0]))
	case "fir.boxchar_len":
		answer = p.length
	case "fir.box_elesize":
		answer = t.elementBytes(p)
	case "fir.box_rank":
		answer = ir.Index(int64(p.rank()))
	case "fir.box_total_elements":
		answer = t.count(p)
	case "fir.is_assumed_size":
		answer = ir.Truth(p.hasAssumedSize())
	case "fir.is_contiguous_box":
		if o.Has("innermost") && p.rank() > 0 {
			p.dimensions = p.dimensions[:1]
		}
		answer = t.contiguity(p)
	default:
		t.unsupportedOp(o)
	}
	return t.Convert(answer, t.typeOf(t.types.Of(o.Result())))
}

func (t *translator) presence(p place, f *fir.Type) ir.Value {
	switch {
	case p.isPresent != nil:
		return p.isPresent
	case f.Kind == fir.Box || len(p.steps) > 0 || ir.Is[*ir.Alloca](p.root.address):
		return ir.Truth(true)
	case p.root.isOnHost():
		return cmp.Or(p.root.exists, ir.Truth(true))
	}
	return t.Convert(p.root.address, ir.Bool)
}

// dimensionOf translates fir.box_dims.
func (t *translator) dimensionOf(p place, number *mlir.Value) []value {
	wanted := t.long(number)
	lower, extent, stride := ir.Index(1), ir.Index(0), ir.Index(0)
	for i, d := range p.dimensions {
		isWanted := t.Compare(ir.Equal, wanted, ir.Index(int64(i)))
		lower, extent = t.Select(isWanted, d.lower, lower), t.Select(isWanted, d.extent, extent)
		stride = t.Select(isWanted, t.strideInBytes(p, d), stride)
	}
	return []value{lower, extent, stride}
}

// partOfValue translates fir.insert_value and fir.extract_value.
func (t *translator) partOfValue(o *mlir.Op) value {
	f, isInsertion := t.types.Of(o.Operands[0]), o.Is("fir.insert_value")
	selectors := o.Get("coor").Elements()
	switch {
	case f.Kind == fir.Tuple:
		t.unsupportedType(f)
	case f.Kind == fir.Complex:
		var parts [2]ir.Value
		parts[0], parts[1] = t.Parts(t.scalar(o.Operands[0]))
		if !isInsertion {
			return parts[selectors[0].Int()]
		}
		parts[selectors[0].Int()] = t.scalar(o.Operands[1])
		return t.Complex(parts[0], parts[1])
	case isScalar(f):
		// A string of one character is that character.
		return t.scalar(o.Operands[len(o.Operands)-1])
	}
	whole, isAggregate := t.value(o.Operands[0]).(aggregate)
	if !isAggregate || f.Kind != fir.Record || len(f.Fields()) != 1 || !isScalar(f.Fields()[0].Type) {
		t.unsupportedOp(o)
	}
	// This is how flang builds and reads a type(c_ptr).
	if !isInsertion {
		return t.Load(t.Member(whole.address, 0))
	}
	changed := aggregate{t.Temporary(t.typeOf(f))}
	t.Store(t.scalar(o.Operands[1]), t.Member(changed.address, 0))
	return changed
}
