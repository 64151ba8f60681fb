package translate

import (
	"fmt"
	"slices"
	"strings"

	"accgo/internal/fortran/fir"
	"accgo/internal/fortran/notation"
	"accgo/internal/ir"
)

// place is the value of a reference or of a descriptor. Making one loads nothing, and names no variable of the host's.
type place struct {
	root *variable
	// steps lead from the root to the scalar, or to the first element.
	steps []step
	// element is the type of the scalar, or of each element.
	element *fir.Type
	// length is a string's, and size the bytes of an element of a polymorphic type. Each is nil for any other.
	length, size ir.Value
	// typeInfo is the word of a descriptor that gives its derived type, or nil.
	typeInfo ir.Value
	// isPresent is nil unless the place may be an absent argument.
	isPresent ir.Value

	// dimensions starts with the one that varies fastest. Their strides count units.
	dimensions   []dimension
	unit         *ir.Type
	isContiguous bool
	// part leads from a unit to the element, as in a(:)%x.
	part []step
}

type dimension struct{ lower, extent, stride ir.Value }

// step goes to a member of a record, or some number of units on.
type step struct {
	// from is the record or the unit.
	from   *ir.Type
	member int
	index  ir.Value
	// subscripts is what index was made of, if it was made of any.
	subscripts []subscript
}

type subscript struct {
	value ir.Value
	dimension
}

func (p place) rank() int { return len(p.dimensions) }

// isPlainVariable reports whether a place is a whole scalar variable that is always there, and has no other name.
func (p place) isPlainVariable() bool {
	target := p.root.address.Type().Elem
	isNamed := p.root.isOnHost() || ir.Is[*ir.Alloca](p.root.address)
	isPlain := !p.root.hasAliases && !p.root.isEquivalenced && p.root.exists == nil && !target.Is(ir.Volatile)
	return isNamed && isPlain && len(p.steps) == 0 && target.IsScalar()
}

// scalar returns the first element of an array.
func (p place) scalar() place {
	p.steps = slices.Concat(p.steps, p.part)
	p.dimensions, p.unit, p.part, p.isContiguous = nil, nil, nil, true
	return p
}

// then takes a step from a scalar, or from each element of an array.
func (p place) then(s step) place {
	if p.rank() > 0 {
		p.part, p.isContiguous = append(slices.Clip(p.part), s), false
	} else {
		p.steps = append(slices.Clip(p.steps), s)
	}
	return p
}

// withElement gives a place another type. A length stays only if the type does not give one.
func (p place) withElement(element *fir.Type) place {
	if p.element == nil || element.Kind != p.element.Kind || element.Name != p.element.Name {
		p.size, p.typeInfo = nil, nil
	}
	p.element = element
	if element.Kind != fir.Character {
		p.length = nil
	} else if element.Length != fir.Unknown {
		p.length = ir.Index(element.Length)
	}
	return p
}

// pointee returns the place that a pointer leads to.
func pointee(address ir.Value, element *fir.Type) place {
	root := &variable{key: fmt.Sprintf("%p", address), address: address}
	return place{root: root, isContiguous: true}.withElement(element.Scalar())
}

// elementBytes returns the size of a place's scalar, or of each element.
func (t *translator) elementBytes(p place) ir.Value {
	size := ir.Index(t.typeOf(p.element).Size())
	switch {
	case p.size != nil:
		return p.size
	case hasVariableLength(p.element) && p.length == nil:
		t.unsupported("a string whose length is not known")
	case hasVariableLength(p.element):
		return t.Exact(ir.Mul, p.length, size)
	}
	return size
}

// unitOf returns what the strides of a contiguous array count, and how many of those an element has.
func (t *translator) unitOf(p place) (unit *ir.Type, count ir.Value) {
	switch {
	case p.size != nil:
		return ir.Byte, p.size
	case hasVariableLength(p.element) && p.length != nil:
		return t.typeOf(p.element), p.length
	}
	return t.typeOf(p.element), ir.Index(1)
}

// shaped returns the contiguous array that starts at a place.
func (t *translator) shaped(p place, s shape) place {
	p = p.scalar()
	unit, stride := t.unitOf(p)
	p.unit = unit
	for i, extent := range s.extents {
		p.dimensions = append(p.dimensions, dimension{s.lower(i), extent, stride})
		stride = t.Exact(ir.Mul, stride, extent)
	}
	return p
}

// shapeOf returns the shape that a type gives. An extent that it does not know is that of an assumed size.
func shapeOf(f *fir.Type) (s shape) {
	for _, extent := range f.Extents {
		s.extents = append(s.extents, ir.Index(extent))
	}
	return s
}

func (p place) hasAssumedSize() bool {
	return p.rank() > 0 && ir.IsInt(p.dimensions[p.rank()-1].extent, fir.Unknown)
}

// moved returns an array that starts some units further on.
func (t *translator) moved(p place, s step) place {
	s.from = p.unit
	last := len(p.steps) - 1
	if last >= 0 && p.steps[last].index != nil && ir.Same(p.steps[last].from, s.from) {
		s = step{from: s.from, index: t.Exact(ir.Add, p.steps[last].index, s.index)}
		p.steps = p.steps[:last]
	}
	if !ir.IsInt(s.index, 0) || s.subscripts != nil {
		p.steps = append(slices.Clip(p.steps), s)
	}
	return p
}

// movedTo returns an array that starts at some subscripts.
func (t *translator) movedTo(p place, subscripts []ir.Value) place {
	s := step{index: ir.Index(0)}
	for i, d := range p.dimensions {
		s.subscripts = append(s.subscripts, subscript{subscripts[i], d})
	}
	for _, each := range slices.Backward(s.subscripts) {
		distance := t.Exact(ir.Mul, t.Exact(ir.Sub, each.value, each.lower), each.stride)
		s.index = t.Exact(ir.Add, s.index, distance)
	}
	return t.moved(p, s)
}

// elementAt returns an element by its distances from the first.
func (t *translator) elementAt(p place, distances []ir.Value) place {
	return t.movedTo(p.withLowerBounds(func(int) ir.Value { return ir.Index(0) }), distances).scalar()
}

func (p place) withLowerBounds(lower func(dimension int) ir.Value) place {
	p.dimensions = slices.Clone(p.dimensions)
	for i := range p.dimensions {
		p.dimensions[i].lower = lower(i)
	}
	return p
}

// member returns a component of a record, or of each record of an array.
func (t *translator) member(p place, index int) place {
	field := p.element.Fields()[index]
	p = p.then(step{from: t.typeOf(p.element), member: index})
	p.size, p.typeInfo = nil, nil
	return p.withElement(field.Type.Scalar())
}

// count returns the number of elements.
func (t *translator) count(p place) ir.Value {
	count := ir.Index(1)
	for _, d := range p.dimensions {
		count = t.Exact(ir.Mul, count, d.extent)
	}
	return count
}

// reach returns how many bytes from the first element the lowest lies, and how many there are from there to the end of
// the highest.
func (t *translator) reach(p place) (start, bytes ir.Value) {
	count := t.count(p)
	if p.isContiguous {
		return ir.Index(0), t.Exact(ir.Mul, count, t.elementBytes(p))
	}
	low, high := ir.Index(0), ir.Index(0)
	for _, d := range p.dimensions {
		last := t.Exact(ir.Mul, t.Exact(ir.Sub, d.extent, ir.Index(1)), t.Exact(ir.Mul, d.stride, ir.Index(p.unit.Size())))
		low = t.Exact(ir.Add, low, t.Smaller(last, ir.Index(0)))
		high = t.Exact(ir.Add, high, t.Larger(last, ir.Index(0)))
	}
	bytes = t.Exact(ir.Add, t.Exact(ir.Sub, high, low), t.elementBytes(p))
	isEmpty := t.Compare(ir.LessEqual, count, ir.Index(0))
	return t.Select(isEmpty, ir.Index(0), low), t.Select(isEmpty, ir.Index(0), bytes)
}

// locate builds the address of a place's first element, in whatever type its last step gives.
func (t *translator) locate(p place) ir.Value {
	p = p.scalar()
	address := p.root.address
	for i := 0; i <= len(p.steps); i++ {
		if len(t.copies) > 0 {
			if private := t.copies[keyOf(p.root, p.steps[:i])]; private != nil {
				address = private
			}
		}
		if i < len(p.steps) {
			address = t.take(address, p.steps[i])
		}
	}
	return address
}

func (t *translator) take(address ir.Value, s step) ir.Value {
	address = t.asPointerTo(address, s.from)
	if s.index == nil {
		return t.Member(address, s.member)
	}
	return t.Stride(address, s.index)
}

func (t *translator) asPointerTo(address ir.Value, target *ir.Type) ir.Value {
	if ir.Same(address.Type().Elem, target) {
		return address
	}
	return t.Convert(address, ir.PointerTo(target))
}

// address builds a pointer to a place's first element.
func (t *translator) address(p place) ir.Value {
	return t.asPointerTo(t.locate(p), t.typeOf(p.element))
}

// keyOf names a place by how it is reached, so that two spellings of it have one key.
func keyOf(root *variable, steps []step) string {
	key := root.key
	for _, s := range steps {
		if s.index == nil {
			key += fmt.Sprint("%", s.member)
		} else {
			key += "(" + notation.Expression(s.index, func(v any) string { return fmt.Sprintf("%p", v) }) + ")"
		}
	}
	return key
}

func (p place) key() string { return keyOf(p.root, p.steps) }

// name writes a place as the user would.
func (p place) name() string {
	nameOf := func(v any) string {
		if variable, isVariable := v.(*ir.Variable); isVariable && variable.Name != "" {
			return variable.Name
		}
		return "?"
	}
	name := p.root.name
	for _, s := range p.steps {
		if s.index == nil {
			name += "%" + s.from.Record.Fields[s.member].Name
			continue
		}
		var subscripts []string
		for _, each := range s.subscripts {
			subscripts = append(subscripts, notation.Expression(each.value, nameOf))
		}
		name += "(" + strings.Join(subscripts, ",") + ")"
	}
	return name
}
