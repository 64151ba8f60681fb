package structure

import "accgo/internal/ir"

// Repair passes through a variable each value that is used where nesting has hidden it, as one from the last iteration
// of a loop is after that loop.
func Repair(region *ir.Region) {
	r := &repairer{defined: region.Defined(), visible: map[ir.Value]bool{}, slots: map[ir.Value]ir.Value{}}
	r.top = ir.NewBuilder(0)
	r.region(region)
	if len(r.slots) == 0 {
		return
	}
	region.Rewrite(func(b *ir.Builder, o ir.Op) ir.Value {
		b.Append(o)
		if slot := r.slots[o]; slot != nil {
			b.Store(o, slot)
		}
		return nil
	})
	region.Prepend(r.top.Region.Ops...)
}

type repairer struct {
	defined, visible map[ir.Value]bool
	// slots has the variable of each hidden value, which top makes.
	slots map[ir.Value]ir.Value
	top   *ir.Builder
}

func (r *repairer) region(region *ir.Region) {
	for _, param := range region.Params {
		r.visible[param] = true
	}
	ops := region.Ops
	region.Ops = nil
	b := &ir.Builder{Region: region}
	for _, o := range ops {
		b.At = o.Pos()
		for _, place := range o.Operands() {
			r.use(b, place)
		}
		for _, inner := range o.Regions() {
			if inner != nil {
				r.region(inner)
			}
		}
		b.Append(o)
		r.visible[o] = true
	}
	r.use(b, &region.Result)
	for _, o := range ops {
		delete(r.visible, o)
	}
}

func (r *repairer) use(b *ir.Builder, place *ir.Value) {
	v := *place
	if !r.defined[v] || r.visible[v] {
		return
	}
	if r.slots[v] == nil {
		r.slots[v] = r.top.Temporary(v.Type())
	}
	*place = b.Load(r.slots[v])
}
