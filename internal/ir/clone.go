package ir

import "reflect"

// Clone copies a region. values maps what the copy should use in place of outside values, and gains
// the copy of each value inside.
func (r *Region) Clone(values map[Value]Value) *Region {
	if r == nil {
		return nil
	}
	clone := &Region{}
	for _, param := range r.Params {
		if values[param] == nil {
			values[param] = clone.AddParam(param.typ)
		}
	}
	for _, o := range r.Ops {
		clone.Ops = append(clone.Ops, CloneOp(o, values))
	}
	clone.Result = r.Result
	if values[r.Result] != nil {
		clone.Result = values[r.Result]
	}
	return clone
}

// CloneOp copies an op as Clone copies a region.
func CloneOp(o Op, values map[Value]Value) Op {
	return cloneOp(o, values, func(inner *Region) *Region { return inner.Clone(values) })
}

// CloneShallow is CloneOp with an empty region in place of each of the op's.
func CloneShallow(o Op, values map[Value]Value) Op {
	return cloneOp(o, values, func(*Region) *Region { return &Region{} })
}

func cloneOp(o Op, values map[Value]Value, cloneRegion func(*Region) *Region) Op {
	copied := reflect.New(reflect.TypeOf(o).Elem())
	copied.Elem().Set(reflect.ValueOf(o).Elem())
	unshare(copied.Elem(), cloneRegion)
	clone := copied.Interface().(Op)
	for _, place := range clone.Operands() {
		if mapped := values[*place]; mapped != nil {
			*place = mapped
		}
	}
	values[o] = clone
	return clone
}

// unshare gives a copied op its own slices and regions.
func unshare(structure reflect.Value, cloneRegion func(*Region) *Region) {
	for _, field := range structure.Fields() {
		switch {
		case !field.CanSet():
		case field.Kind() == reflect.Struct:
			unshare(field, cloneRegion)
		case field.Kind() == reflect.Slice && !field.IsNil():
			field.Set(reflect.AppendSlice(reflect.MakeSlice(field.Type(), 0, field.Len()), field))
		case field.Type() == reflect.TypeFor[*Region]() && !field.IsNil():
			field.Set(reflect.ValueOf(cloneRegion(field.Interface().(*Region))))
		}
	}
}

// Inline appends a copy of a region with arguments for its parameters, and returns its result.
// Constants are folded again, since the arguments may be known.
func (b *Builder) Inline(region *Region, args ...Value) Value {
	values := map[Value]Value{}
	for i, param := range region.Params {
		values[param] = args[i]
	}
	clone := region.Clone(values)
	clone.Rewrite(func(inner *Builder, o Op) Value {
		o.base().pos, inner.At = b.At, b.At
		return inner.Refold(o)
	})
	b.Append(clone.Ops...)
	return clone.Result
}

// Refold appends an op unless its operands now decide it, in which case it returns its value.
func (b *Builder) Refold(o Op) Value {
	if IsStrict(o) {
		b.Append(o)
		return nil
	}
	switch o := o.(type) {
	case *BoundsPart:
		return b.Part(o.Bounds, o.Part)
	case *Binary:
		if folded := foldBinary(o.Operator, o.X, o.Y); folded != nil {
			return folded
		}
	case *Compare:
		return b.Compare(o.Operator, o.X, o.Y)
	case *Select:
		return b.Select(o.Condition, o.Then, o.Else)
	case *Cast:
		if folded := convertConstant(o.Value, o.typ); folded != nil && !o.KeepsBits {
			return folded
		}
	case *PtrStride:
		if IsInt(o.Index, 0) {
			return o.Base
		}
	}
	b.Append(o)
	return nil
}
