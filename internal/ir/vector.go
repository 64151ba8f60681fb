package ir

import "fmt"

// The ops of SIMD code. Cast, Binary, Compare, Select, Intrinsic and PtrStride work on vectors too,
// lane by lane, and Load and Store move a whole vector to and from a variable.

// VectorOf makes a vector of a real or pointer type.
func VectorOf(elem *Type, lanes int64) *Type {
	size := lanes * elem.size
	return &Type{Kind: VectorKind, Elem: elem.Unqualified(), Len: lanes, size: size, align: min(size&-size, 64)}
}

// Lane returns a vector's element type, or any other type as it is.
func (t *Type) Lane() *Type {
	if t.Kind == VectorKind {
		return t.Elem
	}
	return t
}

// WithLane returns a vector like t of another element type. If t is no vector, it returns that type.
func (t *Type) WithLane(elem *Type) *Type {
	if t.Kind == VectorKind && elem.Kind != VectorKind {
		return VectorOf(elem, t.Len)
	}
	return elem
}

// Splat has one value in every lane.
//
//	%v = cir.vec.splat %value
type Splat struct {
	op
	Value Value
}

// LaneNumbers is the integers from 0.
//
//	%v = cir.vec.step
type LaneNumbers struct{ op }

// Shuffle picks lanes from X followed by Y.
//
//	%v = cir.vec.shuffle %x, %y {picks = [0, 2, 4, 6]}
type Shuffle struct {
	op
	X, Y  Value
	Picks []int64
}

// Extract reads one lane.
//
//	%v = cir.vec.extract %vector, %index
type Extract struct {
	op
	Vector, Index Value
}

// MaskBits is the Size that has a bit for each true lane, lane 0 lowest.
//
//	%bits = cir.vec.mask_bits %mask
type MaskBits struct {
	op
	Mask Value
}

// FirstLanes is the mask of the lanes below a Long from 0 to their number.
//
//	%mask = cir.vec.first_lanes %count
type FirstLanes struct {
	op
	Count Value
}

// Fence makes the stores that passed the caches by visible before any later store.
//
//	cir.vec.fence
type Fence struct{ op }

// Prefetch asks the caches for the line at an address, which need not be valid.
//
//	cir.vec.prefetch %address
type Prefetch struct {
	op
	Address Value
}

// VectorLoad reads consecutive elements from a pointer, or one through each of a vector of pointers.
// Lanes that Mask turns off touch no memory and are zero. Mask may be nil.
//
//	%v = cir.vec.load %address, %mask
type VectorLoad struct {
	op
	Address, Mask Value
	Access
}

// VectorStore writes as VectorLoad reads, lowest lane first.
//
//	cir.vec.store %value, %address, %mask
type VectorStore struct {
	op
	Value, Address, Mask Value
	Access
}

func (o *Splat) Operands() []*Value       { return []*Value{&o.Value} }
func (o *Shuffle) Operands() []*Value     { return []*Value{&o.X, &o.Y} }
func (o *Extract) Operands() []*Value     { return []*Value{&o.Vector, &o.Index} }
func (o *MaskBits) Operands() []*Value    { return []*Value{&o.Mask} }
func (o *FirstLanes) Operands() []*Value  { return []*Value{&o.Count} }
func (o *Prefetch) Operands() []*Value    { return []*Value{&o.Address} }
func (o *VectorLoad) Operands() []*Value  { return []*Value{&o.Address, &o.Mask} }
func (o *VectorStore) Operands() []*Value { return []*Value{&o.Value, &o.Address, &o.Mask} }

// Splat repeats a value.
func (b *Builder) Splat(v Value, lanes int64) Value {
	return Emit(b, VectorOf(v.Type(), lanes), &Splat{Value: v})
}

// Shuffle makes a vector whose lane i is lane pick(i) of x followed by y.
func (b *Builder) Shuffle(x, y Value, lanes int64, pick func(int64) int64) Value {
	picks := make([]int64, lanes)
	for i := range picks {
		picks[i] = pick(int64(i))
	}
	return Emit(b, VectorOf(x.Type().Elem, lanes), &Shuffle{X: x, Y: y, Picks: picks})
}

// Slice returns some consecutive lanes.
func (b *Builder) Slice(v Value, first, lanes int64) Value {
	if lanes == v.Type().Len {
		return v
	}
	return b.Shuffle(v, v, lanes, func(i int64) int64 { return first + i })
}

// Extract reads one lane.
func (b *Builder) Extract(v, index Value) Value {
	return Emit(b, v.Type().Elem, &Extract{Vector: v, Index: index})
}

func describeVector(o Op) (name, attributes string) {
	switch o := o.(type) {
	case *Splat:
		return "vec.splat", ""
	case *LaneNumbers:
		return "vec.step", ""
	case *Shuffle:
		return "vec.shuffle", "picks = [" + join(o.Picks, func(pick int64) string { return fmt.Sprint(pick) }) + "]"
	case *Extract:
		return "vec.extract", ""
	case *MaskBits:
		return "vec.mask_bits", ""
	case *FirstLanes:
		return "vec.first_lanes", ""
	case *Fence:
		return "vec.fence", ""
	case *Prefetch:
		return "vec.prefetch", ""
	case *VectorLoad:
		return "vec.load", ""
	case *VectorStore:
		return "vec.store", ""
	}
	return "", ""
}

func (v *verifier) vectorOp(o Op) {
	fits := func(data *Type, address, mask Value) bool {
		hasMask := mask == nil || Same(mask.Type(), data.WithLane(Bool))
		return hasMask && data.Kind == VectorKind && Same(address.Type().Lane().Elem, data.Elem)
	}
	switch o := o.(type) {
	case *Shuffle:
		v.expect(o, o.X.Type().Kind == VectorKind && Same(o.X.Type(), o.Y.Type()), "the operands differ in type")
	case *VectorLoad:
		v.expect(o, fits(o.typ, o.Address, o.Mask), "the operands have the wrong types")
	case *VectorStore:
		v.expect(o, fits(o.Value.Type(), o.Address, o.Mask), "the operands have the wrong types")
	}
}
