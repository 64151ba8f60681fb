package raise

import (
	"slices"

	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
	"accgo/internal/llvm/text"
)

// LLVM says how many bytes into an object a part lies, and debug information says which member that is. A first member
// or base has its object's address, and no instruction selects it, so each use goes down to the part that suits it.

// wanted describes a part of an object.
type wanted struct {
	offset, size int64
	suits        func(*ir.Type) bool
}

// like wants a part that has the layout of a type.
func like(t *ir.Type, offset int64) wanted {
	return wanted{offset, t.Size(), func(part *ir.Type) bool { return hasLayout(part, t) }}
}

func hasLayout(a, b *ir.Type) bool {
	isStruct := func(t *ir.Type) bool { return t.Kind == ir.RecordKind || t.Kind == ir.ComplexKind }
	switch {
	case a.Size() != b.Size() || a.HasVariableSize():
		return false
	case a.Kind == ir.ArrayKind && b.Kind == ir.ArrayKind:
		return hasLayout(a.Elem, b.Elem)
	}
	return a.Kind == b.Kind && a.Format == b.Format || a.IsInteger() && b.IsInteger() || isStruct(a) && isStruct(b)
}

// pathTo returns the index at each level that leads to the outermost such part of a type, and whether there is one.
func pathTo(t *ir.Type, w wanted) (path []int64, isFound bool) {
	switch {
	case w.offset < 0 || w.offset+w.size > t.Size() || t.Kind == ir.VoidKind || t.HasVariableSize():
	case w.offset == 0 && w.suits(t):
		return nil, true
	case (t.Kind == ir.ArrayKind || t.Kind == ir.ComplexKind) && t.Elem.Size() > 0 && w.offset < t.Size():
		index := w.offset / t.Elem.Size()
		w.offset %= t.Elem.Size()
		path, isFound = pathTo(t.Elem, w)
		return append([]int64{index}, path...), isFound
	case t.Kind == ir.RecordKind:
		// A later member may lie in the padding of a base.
		for i, field := range slices.Backward(t.Record.Fields) {
			path, isFound = pathTo(field.Type, wanted{w.offset - field.Offset, w.size, w.suits})
			if isFound && field.Width == 0 {
				return append([]int64{int64(i)}, path...), true
			}
		}
	}
	return nil, false
}

// Enclosing returns the address that another is a constant number of bytes from, or nil.
func Enclosing(address ir.Value) (base ir.Value, offset int64) {
	switch o := address.(type) {
	case *ir.GetMember:
		return o.Base, o.Field().Offset
	case *ir.PtrStride:
		if index, isConstant := ir.AsInt(o.Index); isConstant {
			return o.Base, index * o.Type().Elem.Size()
		}
		return nil, 0
	}
	return flow.Base(address), 0
}

// find returns the address of a part of what a pointer points to, or of an object around that. It is nil if no type
// has such a part.
func (f *frame) find(pointer ir.Value, w wanted) ir.Value {
	for pointer != nil {
		if path, isFound := pathTo(pointer.Type().Elem, w); isFound {
			return f.follow(pointer, path)
		}
		var offset int64
		pointer, offset = Enclosing(pointer)
		w.offset += offset
	}
	return nil
}

func (f *frame) follow(address ir.Value, path []int64) ir.Value {
	for _, index := range path {
		if address.Type().Elem.Kind == ir.RecordKind {
			address = f.Member(address, int(index))
		} else {
			address = f.Stride(f.Decay(address), ir.Index(index))
		}
	}
	return address
}

// part returns the address of something with the layout of a type, some bytes from a pointer.
func (f *frame) part(pointer ir.Value, offset int64, t *ir.Type) ir.Value {
	if found := f.find(pointer, like(t, offset)); found != nil {
		return found
	}
	if offset == 0 {
		return f.Convert(pointer, ir.PointerTo(t))
	}
	return f.Offset(pointer, ir.Index(offset), t)
}

// anyPart returns the outermost part that starts some bytes from a pointer, or nil.
func (f *frame) anyPart(pointer ir.Value, offset int64) ir.Value {
	return f.find(pointer, wanted{offset, 1, func(*ir.Type) bool { return true }})
}

// pointerTo converts a pointer to the type that a declaration gives it.
func (f *frame) pointerTo(pointer ir.Value, elem *ir.Type) ir.Value {
	// An instruction selects each member of a variable, unless clang has folded the address of a static one.
	root := flow.VariableAt(flow.Root(pointer))
	if elem.Kind == ir.RecordKind || root != nil && root.IsStatic {
		isIt := func(t *ir.Type) bool { return ir.Same(t, elem) }
		if found := f.find(pointer, wanted{0, elem.Size(), isIt}); found != nil {
			return found
		}
	}
	if ir.Same(pointer.Type().Elem, elem) {
		return pointer
	}
	return f.Convert(pointer, ir.PointerTo(elem))
}

// elementsAt returns a pointer that steps over elements with the layout of a type.
func (f *frame) elementsAt(pointer ir.Value, t *ir.Type) ir.Value {
	for elem := pointer.Type().Elem; ; elem = elem.Elem {
		switch {
		case hasLayout(elem, t) && elem == pointer.Type().Elem:
			return pointer
		case hasLayout(elem, t):
			return f.Convert(pointer, ir.PointerTo(elem))
		case elem.Kind != ir.ArrayKind:
			return f.Convert(pointer, ir.PointerTo(t))
		}
	}
}

func (f *frame) getElementPtr(in *text.Instruction) ir.Value {
	if base := f.virtualBase(in); base != nil {
		return base
	}
	t, address := f.LLVMType(in.Type), f.scalar(in.Operands[0])
	for i, operand := range in.Operands[1:] {
		index := f.withSign(f.scalar(operand), true)
		n, isConstant := ir.AsInt(index)
		switch {
		case i == 0 && isConstant && in.Type == "i8":
			address = f.moved(address, n)
		case i == 0 && !ir.IsInt(index, 0):
			address = f.Stride(f.elementsAt(address, t), index)
		case i == 0:
		case t.Kind == ir.RecordKind:
			address, t = f.member(address, t, int(n)), t.Record.Fields[n].Type
		case isConstant && f.ClassOf(address.Type().Elem).AreBindings():
			address, t = f.part(address, n*t.Elem.Size(), t.Elem), t.Elem
		default:
			address, t = f.Stride(f.elementsAt(f.arrayAt(address, t), t.Elem), index), t.Elem
		}
	}
	return address
}

// moved adds bytes to an address, as clang does to reach a base or a part of a static variable.
func (f *frame) moved(address ir.Value, bytes int64) ir.Value {
	if kind := address.Type().Elem.Kind; kind == ir.RecordKind || kind == ir.ArrayKind || kind == ir.ComplexKind {
		if found := f.anyPart(address, bytes); found != nil {
			return found
		}
	}
	return f.Stride(f.elementsAt(address, ir.Byte), ir.Index(bytes))
}

// member selects a member of one of LLVM's structs.
func (f *frame) member(address ir.Value, t *ir.Type, index int) ir.Value {
	field := t.Record.Fields[index]
	if found := f.find(address, like(field.Type, field.Offset)); found != nil {
		return found
	}
	// The struct may be one that the calling convention has made up, or a base without its padding.
	if found := f.anyPart(address, field.Offset); found != nil && f.ClassOf(address.Type().Elem) != nil {
		return found
	}
	if f.ClassOf(address.Type().Elem) != nil && field.Offset+field.Type.Size() <= address.Type().Elem.Size() {
		// These are the bytes of some bit-fields.
		return f.Offset(address, ir.Index(field.Offset), field.Type)
	}
	return f.Member(f.Convert(address, ir.PointerTo(t)), index)
}

func (f *frame) arrayAt(address ir.Value, t *ir.Type) ir.Value {
	if address.Type().Elem.Kind == ir.ArrayKind {
		return address
	}
	return f.part(address, 0, t)
}

// mostLeaves bounds the scalars that an object is taken apart into.
const mostLeaves = 16

// leavesOf lists the scalars in some bytes of a type, with offsets from the first of those. It fails where those are
// many, or where a scalar has no type of its own or lies across an end.
func leavesOf(t *ir.Type, start, size int64) (leaves []ir.Field, ok bool) {
	var visit func(t *ir.Type, offset int64) bool
	visit = func(t *ir.Type, offset int64) bool {
		switch {
		case offset >= size || offset+t.Size() <= 0:
		case t.IsReal() || t.Kind == ir.PointerKind:
			leaves = append(leaves, ir.Field{Type: t.Unqualified(), Offset: offset})
			return offset >= 0 && offset+t.Size() <= size && len(leaves) <= mostLeaves && !t.Is(ir.Volatile|ir.Atomic)
		case t.Kind == ir.ArrayKind || t.Kind == ir.ComplexKind:
			step := max(t.Elem.Size(), 1)
			for at := offset + max(-offset, 0)/step*step; at < min(size, offset+t.Size()); at += step {
				if !visit(t.Elem, at) {
					return false
				}
			}
		case t.Kind == ir.RecordKind && !t.Record.IsUnion:
			fails := func(field ir.Field) bool { return field.Width > 0 || !visit(field.Type, offset+field.Offset) }
			return !slices.ContainsFunc(t.Record.Fields, fails)
		default:
			return false
		}
		return true
	}
	ok = visit(t, -start)
	return leaves, ok
}

// leavesAt is leavesOf for the innermost object around a pointer that has all the bytes. It also returns its type.
func leavesAt(pointer ir.Value, size int64) (leaves []ir.Field, holder *ir.Type) {
	for start := int64(0); pointer != nil; {
		if t := pointer.Type().Elem; t.IsComplete() && start >= 0 && start+size <= t.Size() {
			if leaves, ok := leavesOf(t, start, size); ok {
				return leaves, t
			}
			return nil, nil
		}
		base, offset := Enclosing(pointer)
		pointer, start = base, start+offset
	}
	return nil, nil
}
