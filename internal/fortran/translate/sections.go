package translate

import (
	"fmt"
	"math"
	"slices"

	"accgo/internal/fortran/fir"
	"accgo/internal/ir"
	"accgo/internal/mlir"
)

// The ops that make one place from another: subscripts, sections, components and changes of shape.

// shape is the value of a fir.shape, a fir.shift or a fir.shape_shift. Either list may be empty.
type shape struct{ lowers, extents []ir.Value }

func (s shape) lower(dimension int) ir.Value {
	if s.lowers == nil {
		return ir.Index(1)
	}
	return s.lowers[dimension]
}

func (t *translator) shape(o *mlir.Op) (s shape) {
	for i, operand := range o.Operands {
		if o.Is("fir.shift") || o.Is("fir.shape_shift") && i%2 == 0 {
			s.lowers = append(s.lowers, t.long(operand))
		} else {
			s.extents = append(s.extents, t.long(operand))
		}
	}
	return s
}

// memoryOf returns the memory operand of an op, with the shape and the length that the op gives it.
func (t *translator) memoryOf(o *mlir.Op) place {
	memory := t.types.Of(o.Operands[0])
	p := t.place(o.Operands[0])
	if lengths := fir.Operands(o, "lengths"); len(lengths) > 0 && hasVariableLength(p.element) {
		p.length = t.long(lengths[0])
	}
	var s shape
	if operand := fir.Operand(o, "shape"); operand != nil {
		s = t.value(operand).(shape)
	}
	switch {
	case memory.Kind == fir.Box && o.Is("fir.rebox") && s.extents != nil:
		return t.remapped(p, s)
	case memory.Kind == fir.Box:
		return p.withLowerBounds(s.lower)
	case s.extents == nil:
		s.extents = shapeOf(memory.Target()).extents
	}
	return t.shaped(p, s)
}

// remapped gives another shape to the elements of an array that are evenly spaced.
func (t *translator) remapped(p place, s shape) place {
	if p.rank() == 0 {
		return t.shaped(p, s)
	}
	stride := p.dimensions[0].stride
	p.dimensions = nil
	for i, extent := range s.extents {
		p.dimensions = append(p.dimensions, dimension{s.lower(i), extent, stride})
		stride = t.Exact(ir.Mul, stride, extent)
	}
	return p
}

// box translates fir.embox and fir.rebox.
func (t *translator) box(o *mlir.Op) place {
	p := t.memoryOf(o)
	if slice := fir.Operand(o, "slice"); slice != nil {
		p = t.section(p, slice.Op)
	}
	if source := fir.Operand(o, "source"); source != nil {
		p.size, p.typeInfo = t.place(source).size, t.place(source).typeInfo
	}
	return t.seenThrough(p, t.types.Of(o.Result()))
}

// seenThrough gives a place the declared type of a descriptor. That may be a parent of its own, which a polymorphic
// descriptor still knows.
func (t *translator) seenThrough(p place, box *fir.Type) place {
	element := box.Target().Scalar()
	if element.Kind == fir.None {
		return p
	}
	size, typeInfo := p.size, p.typeInfo
	if element.Kind == fir.Record && p.element.Kind == fir.Record && element.Name != p.element.Name {
		size, typeInfo = t.elementBytes(p), t.typeInfoOf(p)
	}
	p = p.withElement(element)
	p.size, p.typeInfo = size, typeInfo
	if !box.IsPolymorphic() && size != nil {
		p.size, p.typeInfo, p.isContiguous = nil, nil, p.rank() == 0
	}
	return p
}

// triplet is one subscript of a fir.slice. A scalar subscript has only its first part.
type triplet struct{ first, last, step ir.Value }

func (t *translator) triplets(slice *mlir.Op) (triplets []triplet) {
	for parts := range slices.Chunk(fir.Operands(slice, "triples"), 3) {
		each := triplet{first: t.long(parts[0])}
		if !parts[1].Op.Is("fir.undefined") {
			each.last, each.step = t.long(parts[1]), t.long(parts[2])
		}
		triplets = append(triplets, each)
	}
	return triplets
}

// section applies a fir.slice.
func (t *translator) section(p place, slice *mlir.Op) place {
	var firsts []ir.Value
	var kept []dimension
	for i, each := range t.triplets(slice) {
		firsts = append(firsts, each.first)
		if each.last != nil {
			extent := t.Larger(t.trips(each.first, each.last, each.step), ir.Index(0))
			kept = append(kept, dimension{ir.Index(1), extent, t.Exact(ir.Mul, p.dimensions[i].stride, each.step)})
		}
	}
	if firsts != nil {
		unitStride := p.dimensions[0].stride
		p = t.movedTo(p, firsts)
		p.isContiguous = p.isContiguous && len(kept) == 1 && isSame(kept[0].stride, unitStride)
		p.dimensions = kept
	}
	if p.rank() == 0 {
		p = p.scalar()
	}
	return t.partOf(p, slice)
}

func isSame(x, y ir.Value) bool {
	n, isConstant := ir.AsInt(x)
	return x == y || isConstant && ir.IsInt(y, n)
}

// partOf applies the components and the substring of a fir.slice.
func (t *translator) partOf(p place, slice *mlir.Op) place {
	p = t.follow(p, p.element, t.selectors(fir.Operands(slice, "fields")))
	if substring := fir.Operands(slice, "substring"); len(substring) > 0 {
		p = p.then(step{from: integers[p.element.Bits], index: t.long(substring[0])})
		p.element = t.types.Parse(fmt.Sprintf("!fir.char<%d,?>", p.element.Bits/8))
		p.length = t.long(substring[1])
	}
	return p
}

// selectors returns the number of each component, and each subscript.
func (t *translator) selectors(operands []*mlir.Value) (selectors []ir.Value) {
	for _, operand := range operands {
		if !operand.Op.Is("fir.field_index") {
			selectors = append(selectors, t.long(operand))
			continue
		}
		fields := t.types.Parse(string(operand.Op.Get("on_type"))).Fields()
		isNamed := func(field fir.Field) bool { return field.Name == operand.Op.Get("field_id").Text() }
		selectors = append(selectors, ir.Index(int64(slices.IndexFunc(fields, isNamed))))
	}
	return selectors
}

// follow selects from an object of some type at a place, or at each element. Subscripts count from 0.
func (t *translator) follow(p place, f *fir.Type, selectors []ir.Value) place {
	for len(selectors) > 0 {
		taken := 1
		switch f.Kind {
		case fir.Record:
			index, _ := ir.AsInt(selectors[0])
			p, f = t.member(p.withElement(f), int(index)), f.Fields()[index].Type
		case fir.Complex:
			p = p.then(step{from: t.typeOf(f.Elem), index: selectors[0]}).withElement(f.Elem)
			f = f.Elem
		case fir.Character:
			p = p.then(step{from: integers[f.Bits], index: selectors[0]})
		case fir.Array:
			taken = len(f.Extents)
			p, f = t.inArray(p.withElement(f.Elem), f, selectors[:taken]), f.Elem
		default:
			t.unsupported("a part of a '%s'", f.Keyword)
		}
		selectors = selectors[taken:]
	}
	return p
}

func (t *translator) inArray(p place, array *fir.Type, distances []ir.Value) place {
	if p.rank() == 0 {
		return t.elementAt(t.shaped(p, shapeOf(array)), distances)
	}
	inner := place{element: p.element, length: p.length}
	return p.then(t.elementAt(t.shaped(inner, shapeOf(array)), distances).steps[0])
}

// coordinate translates fir.coordinate_of.
func (t *translator) coordinate(o *mlir.Op) value {
	selectors := t.selectors(o.Operands[1:])
	if o.Has("field_indices") {
		var merged []ir.Value
		for _, index := range o.Get("field_indices").Elements() {
			if index.Int() == math.MinInt32 {
				merged, selectors = append(merged, selectors[0]), selectors[1:]
			} else {
				merged = append(merged, ir.Index(index.Int()))
			}
		}
		selectors = merged
	}
	if link, isLink := t.value(o.Operands[0]).(hostLink); isLink {
		return t.linked(link, selectors[0])
	}
	p, base := t.place(o.Operands[0]), t.types.Of(o.Operands[0])
	target := base.Target()
	if base.Kind == fir.Box && p.rank() > 0 {
		p, target, selectors = t.elementAt(p, selectors[:p.rank()]), target.Elem, selectors[p.rank():]
	}
	p = t.follow(p.scalar(), target, selectors)
	p.isPresent = nil
	return p.withElement(t.types.Of(o.Result()).Elem.Scalar())
}

// element translates fir.array_coor. With a slice, its subscripts count the section's elements from the array's lower
// bounds.
func (t *translator) element(o *mlir.Op) place {
	p := t.memoryOf(o)
	var subscripts []ir.Value
	for _, operand := range fir.Operands(o, "indexes") {
		subscripts = append(subscripts, t.long(operand))
	}
	slice := fir.Operand(o, "slice")
	if slice != nil {
		subscripts = t.throughSection(p, t.triplets(slice.Op), subscripts)
	}
	p = t.movedTo(p, subscripts).scalar()
	if slice != nil {
		p = t.partOf(p, slice.Op)
	}
	p.isPresent = nil
	return p.withElement(t.types.Of(o.Result()).Elem.Scalar())
}

func (t *translator) throughSection(p place, triplets []triplet, inSection []ir.Value) (subscripts []ir.Value) {
	isForAll := len(inSection) == len(triplets)
	for i, each := range triplets {
		if each.last == nil && !isForAll {
			subscripts = append(subscripts, each.first)
			continue
		}
		subscript := inSection[0]
		inSection = inSection[1:]
		if each.last != nil {
			distance := t.Exact(ir.Mul, t.Exact(ir.Sub, subscript, p.dimensions[i].lower), each.step)
			subscript = t.Exact(ir.Add, each.first, distance)
		}
		subscripts = append(subscripts, subscript)
	}
	return subscripts
}

// trips returns how many values a triplet has, or a negative number for none.
func (t *translator) trips(first, last, step ir.Value) ir.Value {
	return t.Binary(ir.Div, t.Exact(ir.Add, t.Exact(ir.Sub, last, first), step), step)
}

// contiguity builds the test that an array has no gaps.
func (t *translator) contiguity(p place) ir.Value {
	if p.isContiguous {
		return ir.Truth(true)
	}
	holds, wanted := ir.Truth(true), t.elementBytes(p)
	for _, d := range p.dimensions {
		fits := t.Compare(ir.Equal, t.strideInBytes(p, d), wanted)
		holds = t.Binary(ir.And, holds, t.Binary(ir.Or, fits, t.Compare(ir.Equal, d.extent, ir.Index(1))))
		wanted = t.Exact(ir.Mul, wanted, d.extent)
	}
	return t.Binary(ir.Or, holds, t.Compare(ir.Equal, t.count(p), ir.Index(0)))
}

func (t *translator) strideInBytes(p place, d dimension) ir.Value {
	return t.Exact(ir.Mul, d.stride, ir.Index(p.unit.Size()))
}
