package prepared

import (
	"maps"

	"accgo/internal/ir"
)

// CarryValues mends a region whose ops have been moved out of sight of the values that they use. Each such value goes
// through a variable, except a step of an address, which is computed again so that its parts can still be told.
func (c *Code) CarryValues(r *ir.Region) {
	m := &mender{Code: c, defined: r.Defined(), carriers: map[ir.Value]ir.Value{}}
	m.steps = map[ir.Value]ir.Op{}
	for _, o := range ir.All[ir.Op](r) {
		if is[*ir.PtrStride](o) || is[*ir.GetMember](o) || is[*ir.Cast](o) && o.Type().Size() == 8 {
			m.steps[o] = ir.CloneOp(o, map[ir.Value]ir.Value{})
		}
	}
	m.mend(r, map[ir.Value]ir.Value{})
	r.Rewrite(func(b *ir.Builder, o ir.Op) ir.Value {
		b.Append(o)
		if variable := m.carriers[o]; variable != nil {
			b.Store(o, variable)
		}
		return nil
	})
}

type mender struct {
	*Code
	defined  map[ir.Value]bool
	carriers map[ir.Value]ir.Value
	// steps has a copy of each step of an address, with the operands that it had before any were mended.
	steps map[ir.Value]ir.Op
}

// mend goes through a region. inSight gives what stands for each value there.
func (m *mender) mend(r *ir.Region, inSight map[ir.Value]ir.Value) {
	ops := r.Ops
	r.Ops = nil
	b := &ir.Builder{Region: r}
	for _, o := range ops {
		b.At = o.Pos()
		for _, place := range o.Operands() {
			*place = m.bring(b, *place, inSight)
		}
		for _, inner := range o.Regions() {
			m.mend(inner, maps.Clone(inSight))
		}
		b.Append(o)
		inSight[o] = o
	}
	r.Result = m.bring(b, r.Result, inSight)
}

func (m *mender) bring(b *ir.Builder, v ir.Value, inSight map[ir.Value]ir.Value) ir.Value {
	if !m.defined[v] {
		return v
	}
	if inSight[v] != nil {
		return inSight[v]
	}
	if step := m.steps[v]; step != nil {
		for _, place := range step.Operands() {
			m.bring(b, *place, inSight)
		}
		again := ir.CloneOp(step, inSight)
		b.Append(again)
		inSight[v] = again
		return again
	}
	if m.carriers[v] == nil {
		m.carriers[v] = m.NewVariable(v.Type())
	}
	inSight[v] = b.Load(m.carriers[v])
	return inSight[v]
}
