package ir

import "accgo/internal/source"

// Builder appends ops to a region, folding constants as it goes.
type Builder struct {
	Region *Region
	// At is the position that new ops get.
	At source.Pos
	// Strict makes floating-point ops and calls strict, and keeps such constants from being folded.
	Strict bool
}

// NewBuilder makes a builder of a new, empty region.
func NewBuilder(at source.Pos) *Builder { return &Builder{Region: &Region{}, At: at} }

// Emit appends an op with a result type.
func Emit[O Op](b *Builder, t *Type, o O) O {
	*o.base() = op{typ: t, pos: b.At}
	if b.Strict {
		_, isCall := Op(o).(*Call)
		SetStrict(o, isCall || MayRaise(o))
	}
	b.Region.Ops = append(b.Region.Ops, o)
	return o
}

// Do appends an op with no result.
func Do[O Op](b *Builder, o O) O { return Emit(b, Void, o) }

// SetPos gives an op another place in the source.
func SetPos(o Op, at source.Pos) { o.base().pos = at }

// Append moves existing ops to the end of the region.
func (b *Builder) Append(ops ...Op) { b.Region.Ops = append(b.Region.Ops, ops...) }

// Into builds at the end of another region, and returns it.
func (b *Builder) Into(region *Region, build func()) *Region {
	defer func(outer *Region, at source.Pos) { b.Region, b.At = outer, at }(b.Region, b.At)
	b.Region = region
	build()
	return region
}

// Block builds a new region.
func (b *Builder) Block(build func()) *Region { return b.Into(&Region{}, build) }

// Yielding builds a new region with a result.
func (b *Builder) Yielding(build func() Value) *Region {
	return b.Block(func() { b.Region.Result = build() })
}

// Temporary makes unnamed storage.
func (b *Builder) Temporary(t *Type) Value { return Emit(b, PointerTo(t), &Alloca{}) }

// Slot makes unnamed storage that holds a value.
func (b *Builder) Slot(v Value) Value {
	slot := b.Temporary(v.Type())
	b.Store(v, slot)
	return slot
}

// Load reads a scalar.
func (b *Builder) Load(address Value) Value {
	return Emit(b, address.Type().Elem.Unqualified(), &Load{Address: address})
}

// Store writes a scalar.
func (b *Builder) Store(value, address Value) { Do(b, &Store{Value: value, Address: address}) }

// Copy copies an object of constant size.
func (b *Builder) Copy(to, from Value) {
	if t := to.Type().Elem; t.IsScalar() {
		b.Store(b.Load(from), to)
	} else {
		Do(b, &Copy{To: to, From: from, Bytes: Index(t.Size())})
	}
}

// Member returns the address of a struct's member.
func (b *Builder) Member(base Value, index int) Value {
	record := base.Type().Elem
	field := record.Record.Fields[index]
	t := PointerTo(field.Type.Qualified(record.Qualifiers &^ Atomic))
	if address, ok := AsInt(base); ok {
		return Number(t, address+field.Offset)
	}
	return Emit(b, t, &GetMember{Base: base, Index: index})
}

// Stride returns a pointer plus a number of elements, which have a constant size.
func (b *Builder) Stride(base, index Value) Value {
	index = b.Convert(index, Long)
	if IsInt(index, 0) {
		return base
	}
	if address, ok := AsInt(base); ok {
		if n, ok := AsInt(index); ok {
			return Number(base.Type(), address+n*base.Type().Elem.Size())
		}
	}
	return Emit(b, base.Type(), &PtrStride{Base: base, Index: index})
}

// Offset returns a pointer plus a number of bytes, as a pointer to another type.
func (b *Builder) Offset(base, bytes Value, elem *Type) Value {
	return b.Convert(b.Stride(b.Convert(base, PointerTo(Byte)), bytes), PointerTo(elem))
}

// Decay turns a pointer to an array into a pointer to its first element.
func (b *Builder) Decay(array Value) Value {
	return b.Convert(array, PointerTo(array.Type().Elem.Elem))
}

// Call calls a function, converting the arguments that it has parameters for.
func (b *Builder) Call(callee Value, args ...Value) Value {
	signature := callee.Type().Elem
	converted := make([]Value, len(args))
	for i, arg := range args {
		converted[i] = arg
		if i < len(signature.Params) {
			converted[i] = b.Convert(arg, signature.Params[i])
		}
	}
	return Emit(b, signature.Elem, &Call{Callee: callee, Args: converted})
}

// Intrinsic applies an intrinsic whose result has the type of its first argument.
func (b *Builder) Intrinsic(name string, args ...Value) Value {
	return Emit(b, args[0].Type(), &Intrinsic{Name: name, Args: args})
}

// If builds a conditional. otherwise may be nil. Only the arm that a constant condition takes is built.
func (b *Builder) If(condition Value, then, otherwise func()) {
	switch {
	case IsInt(condition, 1):
		then()
	case IsInt(condition, 0) && otherwise != nil:
		otherwise()
	case IsInt(condition, 0):
	case otherwise == nil:
		Do(b, &If{Condition: condition, Then: b.Block(then)})
	default:
		Do(b, &If{Condition: condition, Then: b.Block(then), Else: b.Block(otherwise)})
	}
}

// Ternary joins two built regions with results of one type.
func (b *Builder) Ternary(condition Value, then, otherwise *Region) Value {
	if _, ok := condition.(*IntConst); !ok {
		return Emit(b, then.Result.Type(), &If{Condition: condition, Then: then, Else: otherwise})
	}
	if IsInt(condition, 0) {
		then = otherwise
	}
	b.Append(then.Ops...)
	return then.Result
}

// While builds a loop.
func (b *Builder) While(condition func() Value, body, step func()) *For {
	return Do(b, &For{Condition: b.Yielding(condition), Body: b.Block(body), Step: b.Block(step)})
}

// Count builds a loop over the Long values from first up to, but not including, end.
func (b *Builder) Count(first, end Value, body func(index Value)) *For {
	counter := b.Slot(first)
	return b.While(
		func() Value { return b.Compare(Less, b.Load(counter), end) },
		func() { body(b.Load(counter)) },
		func() { b.Store(b.Exact(Add, b.Load(counter), Index(1)), counter) })
}

// Part reads a property of bounds.
func (b *Builder) Part(bounds Value, part Part) Value {
	known, ok := bounds.(*Bounds)
	switch {
	case !ok:
		return Emit(b, Long, &BoundsPart{Bounds: bounds, Part: part})
	case part == LowerBound:
		return known.Lower
	case part == Extent:
		return known.Extent
	case part == Stride:
		return known.Stride
	case part == ArrayLength:
		return known.Length
	}
	return b.Binary(Sub, b.Binary(Add, known.Lower, known.Extent), Index(1))
}

// SizeOf returns the bytes in an object. Its bounds, innermost first, give any variable lengths.
func (b *Builder) SizeOf(t *Type, bounds []Value) Value {
	if !t.HasVariableSize() {
		return Index(t.Size())
	}
	length := Index(t.Len)
	if t.Len == VariableLength {
		length = b.Part(bounds[len(bounds)-1], ArrayLength)
	}
	return b.Binary(Mul, length, b.SizeOf(t.Elem, bounds[:len(bounds)-1]))
}

// ReadBits reads a bit-field whose first byte is at address.
func (b *Builder) ReadBits(address Value, field Field, access Access) Value {
	var unit Value = b.loadUnit(address, field, access)
	width := int64(unit.Type().Bits())
	unit = b.Binary(ShiftLeft, unit, Number(unit.Type(), width-field.Bit-field.Width))
	unit = b.Convert(unit, NewInt("", width/8, field.Type.Signed))
	return b.Convert(b.Binary(ShiftRight, unit, Number(unit.Type(), width-field.Width)), field.Type.Unqualified())
}

// WriteBits writes a bit-field, touching no byte that it does not lie in.
func (b *Builder) WriteBits(value, address Value, field Field, access Access) {
	old := b.loadUnit(address, field, access)
	unit := old.Type()
	ones := b.Binary(ShiftRight, Number(unit, -1), Number(unit, int64(unit.Bits())-field.Width))
	mask := b.Binary(ShiftLeft, ones, Number(unit, field.Bit))
	bits := b.Binary(And, b.Binary(ShiftLeft, b.Convert(value, unit), Number(unit, field.Bit)), mask)
	merged := b.Binary(Or, b.Binary(And, old, b.Binary(Xor, mask, Number(unit, -1))), bits)
	Do(b, &Store{Value: merged, Address: old.Address, Access: old.Access})
}

func (b *Builder) loadUnit(address Value, field Field, access Access) *Load {
	unit := NewInt("", (field.Bit+field.Width+7)/8, false)
	access.Align, access.MayAlias = 1, true
	return Emit(b, unit, &Load{Address: b.Convert(address, PointerTo(unit)), Access: access})
}

// advance returns a counter's value some distance on. exact promises that a signed one does not overflow.
func (b *Builder) advance(counter, distance Value, exact bool) Value {
	switch t := counter.Type(); {
	case t.Kind == PointerKind:
		return Emit(b, t, &PtrStride{Base: counter, Index: distance, MayLeave: true})
	case exact && t.Size() >= 4:
		return b.Exact(Add, counter, b.Convert(distance, t))
	default:
		return b.Binary(Add, counter, b.Convert(distance, t))
	}
}

// CounterAt returns a dimension's counter in an iteration, counted from 0.
func (b *Builder) CounterAt(d Dimension, iteration Value) Value {
	return b.advance(d.First, b.Binary(Mul, iteration, d.Step), false)
}

// Iterate builds a loop over a dimension's iterations from first up to end. Its counter is stepped,
// not recomputed, so that the addresses are seen to move evenly.
func (b *Builder) Iterate(d Dimension, first, end Value, body func(counter Value)) *For {
	counter := b.Slot(b.CounterAt(d, first))
	return b.Count(first, end, func(Value) {
		current := b.Load(counter)
		b.Store(b.advance(current, d.Step, true), counter)
		body(current)
	})
}

// Delinearize splits a position into an index for each count, the last of which varies fastest.
func (b *Builder) Delinearize(position Value, counts []Value) []Value {
	indexes := make([]Value, len(counts))
	for i := len(counts) - 1; i > 0; i-- {
		indexes[i] = b.Binary(Rem, position, counts[i])
		position = b.Binary(Div, position, counts[i])
	}
	indexes[0] = position
	return indexes
}
