package region

import (
	"slices"

	"accgo/internal/abi"
	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
)

// A pointer that is implicitly attached holds a device address where the program expects the host's. A construct that
// copies it, by out[i].p = s.p or by t = s, would hand that address to the host. So the runtime is told of the pointers
// that may receive one, and translates them when they are copied back.

// receivesPointers reports whether a region copies pointers from memory to what has some root.
func receivesPointers(body *ir.Region, isRoot func(ir.Value) bool) bool {
	stores := func(store *ir.Store) bool {
		if !store.Value.Type().IsDataPointer() || !isRoot(flow.Root(store.Address)) {
			return false
		}
		load, isLoaded := flow.Root(store.Value).(*ir.Load)
		return isLoaded && flow.VariableAt(load.Address) == nil
	}
	copies := func(c *ir.Copy) bool { return isRoot(flow.Root(c.To)) }
	return slices.ContainsFunc(ir.All[*ir.Store](body), stores) || slices.ContainsFunc(ir.All[*ir.Copy](body), copies)
}

// pointerRow is some pointers that are evenly spaced.
type pointerRow struct{ offset, count, stride int64 }

// pointerRows lists the pointers of a type.
func pointerRows(t *ir.Type) (rows []pointerRow) {
	switch {
	case t.IsDataPointer():
		return []pointerRow{{count: 1}}
	case t.Kind == ir.ArrayKind && t.Len > 0 && !t.HasVariableSize():
		size := t.Elem.Size()
		for _, inner := range pointerRows(t.Elem) {
			if inner.count*inner.stride == size {
				rows = append(rows, pointerRow{inner.offset, inner.count * t.Len, inner.stride})
				continue
			}
			for i := range inner.count {
				rows = append(rows, pointerRow{inner.offset + i*inner.stride, t.Len, size})
			}
		}
	case t.Kind == ir.RecordKind && t.IsComplete() && !t.Record.IsUnion && t.Size()%ir.Address.Size() == 0:
		for _, field := range t.Record.Fields {
			for _, row := range pointerRows(field.Type) {
				rows = append(rows, pointerRow{field.Offset + row.offset, row.count, row.stride})
			}
		}
	}
	return rows
}

// endlessRows lists the pointers of an array whose length only the runtime knows.
func endlessRows(element *ir.Type) []pointerRow {
	if !mayHoldPointers(element) {
		return nil
	}
	rows := pointerRows(ir.ArrayOf(element, 2))
	for i := range rows {
		rows[i].count = abi.WholeMapping
	}
	return rows
}

// watchPointers covers the pointers of the object at a host address, which the construct reaches by the roots given.
func (d *clauseChooser) watchPointers(name string, rows []pointerRow, roots []ir.Value, onHost func() ir.Value) {
	isRoot := func(root ir.Value) bool { return slices.Contains(roots, root) }
	if len(rows) == 0 || d.SeparateKinds() == 0 || !receivesPointers(d.k.Body, isRoot) {
		return
	}
	start := d.b.Convert(onHost(), ir.Address)
	for _, row := range rows {
		operand := ir.Operand{Var: d.b.Offset(start, ir.Index(row.offset), ir.Address), Name: name}
		if row.count != 1 {
			operand = rowOfPointers(d.b, operand, ir.Index(0), ir.Index(row.count), row.stride)
		}
		d.add(ir.Attach, operand).Modifiers = ir.Receives
	}
}
