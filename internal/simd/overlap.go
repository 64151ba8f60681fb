package simd

import (
	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
)

// reference is what a load or store touches.
type reference struct {
	address ir.Value
	ir.Access
}

// referenceOf returns what an op touches, if that is memory and not a variable.
func (c *code) referenceOf(o ir.Op) (r reference, ok bool) {
	switch o := o.(type) {
	case *ir.Load:
		r = reference{o.Address, o.Access}
	case *ir.Store:
		r = reference{o.Address, o.Access}
	case *update:
		r = reference{o.Address, o.Access}
	}
	return r, r.address != nil && !c.isVariable(r.address)
}

// writtenBy returns the memory that an op, or one inside it, stores to.
func (c *code) writtenBy(o ir.Op) (written []reference) {
	flow.Alone(o).Walk(func(o ir.Op) bool {
		if r, isMemory := c.referenceOf(o); isMemory && !is[*ir.Load](o) {
			written = append(written, r)
		}
		return true
	})
	return written
}

// element is base plus index times size bytes. The index may be nil.
type element struct {
	base, index ir.Value
	size        int64
}

// locate splits an address into a part that is not known and a number of bytes, so that p[i].x and
// p[i].y, or a[k] and a[k+1], differ only in the number.
func locate(address ir.Value) (at element, bytes int64) {
	for ; flow.Base(address) != nil; address = flow.Base(address) {
		switch o := address.(type) {
		case *ir.GetMember:
			bytes += o.Field().Offset
		case *ir.PtrStride:
			size := o.Type().Elem.Size()
			index, constant := splitIndex(o.Index)
			if bytes += constant * size; index != nil {
				return element{o.Base, index, size}, bytes
			}
		}
	}
	return element{base: address}, bytes
}

func splitIndex(index ir.Value) (rest ir.Value, constant int64) {
	if n, ok := smallConstant(index); ok {
		return nil, n
	}
	switch o := index.(type) {
	case *ir.Cast:
		if from := o.Value.Type(); from.Kind == ir.IntKind && o.Type().Size() == 8 && (from.Size() == 8 || from.Signed) {
			return splitIndex(o.Value)
		}
	case *ir.Binary:
		if n, ok := smallConstant(o.Y); ok && (o.NoWrap || o.Type().Size() == 8) && (o.Operator == ir.Add || o.Operator == ir.Sub) {
			if rest, constant = splitIndex(o.X); o.Operator == ir.Sub {
				n = -n
			}
			return rest, constant + n
		}
	}
	return index, 0
}

// areApart reports whether C keeps what is written through one of the host's names from the other.
func areApart(a, b *ir.DevicePointer) bool {
	if a == nil || b == nil || a.Variable == b.Variable {
		return false
	}
	isRestrict := func(p *ir.DevicePointer) bool { return !p.IsObject && p.Variable.Type.Qualifiers&ir.Restrict != 0 }
	// Any other pointer may have been made from the restrict one.
	excludes := func(p, other *ir.DevicePointer) bool {
		return isRestrict(p) && (isRestrict(other) || other.IsObject || other.Variable.IsKeptParameter)
	}
	return a.IsObject && b.IsObject || excludes(a, b) || excludes(b, a)
}

// mayOverlap reports whether two accesses of one iteration may touch the same byte.
func (c *code) mayOverlap(a, b reference) bool {
	x, y := a.address.Type().Elem, b.address.Type().Elem
	if !a.MayAlias && !b.MayAlias && x.AliasClass() != "" && y.AliasClass() != "" && x.AliasClass() != y.AliasClass() {
		return false
	}
	if areApart(a.Origin, b.Origin) {
		return false
	}
	first, second := flow.Root(a.address), flow.Root(b.address)
	isApart := func(object, other ir.Value) bool {
		return c.objects[object] && (c.objects[other] || c.outside[other] || ir.IsConstant(other))
	}
	if first != second && (isApart(first, second) || isApart(second, first)) {
		return false
	}
	here, from := locate(a.address)
	there, to := locate(b.address)
	return here != there || from < to+y.Size() && to < from+x.Size()
}
