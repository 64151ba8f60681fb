package translate

import (
	"accgo/internal/fortran/fir"
	"accgo/internal/ir"
)

// described is what a descriptor in memory holds.
type described struct {
	address ir.Value
	// place lacks its root.
	place
	// firstStride is in bytes. It is nil if the elements are known to be contiguous.
	firstStride ir.Value
}

// readDescriptor loads a descriptor. With assumesUnitStride, its first stride is taken to be an element's size.
func (t *translator) readDescriptor(descriptor ir.Value, box *fir.Type, assumesUnitStride bool) described {
	descriptor = t.asPointerTo(descriptor, t.descriptorType(box))
	word := func(index int) ir.Value { return t.Load(t.Member(descriptor, index)) }
	target := box.Target()
	d := described{address: word(addressMember), place: place{isContiguous: true}.withElement(target.Scalar())}
	if hasVariableLength(d.element) {
		d.length = t.Binary(ir.Div, word(sizeMember), ir.Index(d.element.Bits/8))
	} else if box.IsPolymorphic() || d.element.Kind == fir.None {
		d.size = word(sizeMember)
	}
	var s shape
	for i := range target.Extents {
		s.lowers = append(s.lowers, word(firstBound+wordsPerDimension*i))
		s.extents = append(s.extents, word(firstBound+wordsPerDimension*i+1))
	}
	if hasTypeInfo(box) {
		d.typeInfo = word(firstBound + wordsPerDimension*len(target.Extents))
	}
	d.place = t.shaped(d.place, s)
	if box.IsAllocatable() || d.rank() == 0 {
		return d
	}

	d.isContiguous = false
	hasFixedSize := d.size == nil && !hasVariableLength(d.element)
	// A number is aligned to its size, so its strides are whole numbers of elements.
	isNumber := isScalar(d.element) && d.element.Kind != fir.Complex
	if !isNumber && !(hasFixedSize && assumesUnitStride) || d.unit.Size() == 0 {
		d.unit = ir.Byte
	}
	for i := range d.dimensions {
		bytes := word(firstBound + wordsPerDimension*i + 2)
		d.dimensions[i].stride = t.Binary(ir.Div, bytes, ir.Index(d.unit.Size()))
		if i == 0 && hasFixedSize {
			d.firstStride = bytes
		}
	}
	if hasFixedSize && assumesUnitStride {
		d.dimensions[0].stride = ir.Index(1)
	}
	return d
}

// loadDescriptor returns what the descriptor at a place describes.
func (t *translator) loadDescriptor(at place, box *fir.Type) place {
	if at.root.holds != nil {
		return *at.root.holds
	}
	if view, isViewed := t.viewFromHost(at, box); isViewed {
		return view
	}
	t.mapWithDescriptor(at)
	data := t.describedBy(t.locate(at), box)
	// A private clause may stand for it.
	data.root.key, data.root.name = dataKey(at), at.name()
	return data
}

// describedBy reads a descriptor where the code runs.
func (t *translator) describedBy(descriptor ir.Value, box *fir.Type) place {
	d := t.readDescriptor(descriptor, box, false)
	d.root = pointee(d.address, d.element).root
	return d.place
}

// optionalDescriptor reads a descriptor through a pointer that is null for an absent argument.
func (t *translator) optionalDescriptor(descriptor ir.Value, box *fir.Type) place {
	isPresent := t.Convert(descriptor, ir.Bool)
	p := t.describedBy(t.orBlank(descriptor, isPresent, box), box)
	p.isPresent = isPresent
	return p
}

// orBlank returns a descriptor that can be read: the given one if it exists, and else one of zeros.
func (t *translator) orBlank(descriptor, exists ir.Value, box *fir.Type) ir.Value {
	if ir.IsInt(exists, 1) {
		return descriptor
	}
	blank := t.Temporary(t.descriptorType(box))
	ir.Do(&t.Builder, &ir.Fill{Address: blank, Byte: ir.Number(ir.Byte, 0), Bytes: ir.Index(blank.Type().Elem.Size())})
	return t.Select(exists, t.asPointerTo(descriptor, blank.Type().Elem), blank)
}

// writeDescriptor stores the descriptor of a place.
func (t *translator) writeDescriptor(p place, descriptor ir.Value, box *fir.Type) {
	descriptor = t.asPointerTo(descriptor, t.descriptorType(box))
	set := func(index int, v ir.Value) {
		member := t.Member(descriptor, index)
		t.Store(t.Convert(v, member.Type().Elem), member)
	}
	if hasVariableLength(p.element) && p.length == nil {
		p.length = ir.Index(0)
	}
	set(addressMember, t.locate(p))
	set(sizeMember, t.elementBytes(p))
	set(codesMember, ir.Index(codesOf(p, box)))
	for i, d := range p.dimensions {
		set(firstBound+wordsPerDimension*i, d.lower)
		set(firstBound+wordsPerDimension*i+1, d.extent)
		set(firstBound+wordsPerDimension*i+2, t.strideInBytes(p, d))
	}
	if hasTypeInfo(box) {
		set(firstBound+wordsPerDimension*p.rank(), t.typeInfoOf(p))
	}
}

// codesOf returns the codesMember of a descriptor, on a little-endian machine.
func codesOf(p place, box *fir.Type) int64 {
	var attribute, flags int64
	if box.IsPointer() {
		attribute = fir.PointerAttribute
	} else if box.IsAllocatable() {
		attribute = fir.AllocatableAttribute
	}
	if hasTypeInfo(box) {
		flags = 1
	}
	return fir.DescriptorVersion | int64(p.rank())<<32 | p.element.Code()<<40 | attribute<<48 | flags<<56
}

// boxFor returns the type of a descriptor for a place, where FIR's says nothing of its rank or its elements.
func (t *translator) boxFor(p place, box *fir.Type) *fir.Type {
	target := box.Target()
	if len(target.Extents) == p.rank() && target.Scalar().Kind != fir.None && (p.rank() > 0 || target.Kind != fir.Array) {
		return box
	}
	return t.types.BoxOf(p.element, p.rank())
}

// descriptorOf builds a descriptor of a place, and returns its address. That is null for an absent argument.
func (t *translator) descriptorOf(p place, box *fir.Type) ir.Value {
	if ir.IsInt(p.isPresent, 0) {
		return ir.Null
	}
	box = t.boxFor(p, box)
	descriptor := t.Temporary(t.descriptorType(box))
	t.writeDescriptor(p, descriptor, box)
	return t.ifPresent(p, descriptor)
}

func (t *translator) ifPresent(p place, address ir.Value) ir.Value {
	if p.isPresent == nil {
		return address
	}
	return t.Select(p.isPresent, address, ir.Number(address.Type(), 0))
}

// escaped builds a pointer to a place for code that may do anything with it.
func (t *translator) escaped(p place) ir.Value {
	if p.element.Kind == fir.Box {
		t.changedOnDevice[identityOf(p)] = true
		t.mapWithDescriptor(p)
	}
	return t.ifPresent(p, t.address(p))
}

// noteOverwritten is told of each record that device code copies to as a whole, with the descriptors in it.
func (t *translator) noteOverwritten(f *fir.Type) {
	for _, field := range f.Scalar().Fields() {
		if field.Type.Kind == fir.Box {
			t.changedOnDevice[fir.SourceName(f.Scalar().Name)+"%"+field.Name] = true
		}
		t.noteOverwritten(field.Type)
	}
}

// identityOf names a descriptor throughout the file. A component has one name in all objects of its type.
func identityOf(descriptor place) string {
	if last := len(descriptor.steps) - 1; last >= 0 && descriptor.steps[last].index == nil {
		record := descriptor.steps[last].from.Record
		return record.Tag + "%" + record.Fields[descriptor.steps[last].member].Name
	}
	return descriptor.root.identity
}
