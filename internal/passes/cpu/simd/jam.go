package simd

import (
	"slices"

	"accgo/internal/ir"
	"accgo/internal/passes/cpu/simd/canonical"
	"accgo/internal/passes/cpu/simd/prepared"
)

// Jam makes a body run several independent iterations in step, so that they share their inner loops and what those
// load. It is unroll-and-jam.
//
//	s = 0;                         s0 = 0; s1 = 0;
//	for (k = 0; k < n; k++)   =>   for (k = 0; k < n; k++) {
//	  s += a[i][k] * b[k];           s0 += a[i0][k] * b[k]; s1 += a[i1][k] * b[k];
//	c[i] = s;                      }
//	                               c[i0] = s0; c[i1] = s1;
type Jam struct {
	body       *ir.Region
	isVariable func(ir.Value) bool
	// differs holds the values and ops that each iteration needs its own copy of, and Variables the variables.
	differs   map[ir.Value]bool
	Variables []ir.Value
}

// tileRows is how many rows of a tile run in step. Two registers of sums for each leave room for the operands.
const tileRows = 6

// mostJammedOps bounds the body, and mostJammedSums the sums of one iteration.
const mostJammedOps, mostJammedSums = 150, 2

// NewJam returns nil if the iterations may take different paths. isVariable tells the scalars that each iteration
// sets before it reads them.
func NewJam(body *ir.Region, counter ir.Value, isVariable func(ir.Value) bool) *Jam {
	ops := ir.All[ir.Op](body)
	if len(ops) > mostJammedOps {
		return nil
	}
	j := &Jam{body: body, isVariable: isVariable, differs: map[ir.Value]bool{counter: true}}
	for found := 0; found < len(j.differs); {
		found = len(j.differs)
		for _, o := range ops {
			j.spread(o)
		}
	}
	if slices.ContainsFunc(ops, j.isObstacle) {
		return nil
	}
	return j
}

// Differs reports whether a value may depend on the iteration.
func (j *Jam) Differs(v ir.Value) bool { return j.differs[v] }

func (j *Jam) spread(o ir.Op) {
	resultDiffers := func(r *ir.Region) bool { return r != nil && j.differs[r.Result] }
	if is[*ir.Describe](o) || !slices.ContainsFunc(o.Regions(), resultDiffers) && !prepared.AnyOperand(o, j.Differs) {
		return
	}
	j.differs[o] = true
	if store, isStore := o.(*ir.Store); isStore && j.isVariable(store.Address) && !j.differs[store.Address] {
		j.differs[store.Address] = true
		j.Variables = append(j.Variables, store.Address)
	}
}

func (j *Jam) isObstacle(o ir.Op) bool {
	switch o := o.(type) {
	case *ir.If, *ir.For, *ir.Loop:
		return j.differs[o]
	case *ir.Store:
		isPlain := !o.Volatile && o.Ordering == ir.NotAtomic
		return !isPlain || !j.isVariable(o.Address) && !j.differs[o.Address]
	case *ir.Alloca:
		return !j.isVariable(o)
	}
	return !ir.IsPure(o) && !is[*ir.Describe](o)
}

// Apply rewrites the body, which stays the first iteration. It is given what each of the others has for the counter and
// for Variables, and adds its copies of ops to that.
func (j *Jam) Apply(others []map[ir.Value]ir.Value) {
	j.body.Rewrite(func(b *ir.Builder, o ir.Op) ir.Value {
		b.Append(o)
		if j.differs[o] && !is[*ir.Alloca](o) {
			for _, own := range others {
				b.Append(ir.CloneOp(o, own))
			}
		}
		return nil
	})
}

// Jammed is a plan for several consecutive rows. Its Emit takes the counters of all but the first after the usual ones.
type Jammed struct {
	*Plan
	// Across is the dimension that the rows differ in.
	Across int
}

// Rows returns their number.
func (j *Jammed) Rows() int64 { return int64(j.rows) }

// chooseRows jams the rows of a tile that read the same vectors in an inner loop, as in a product of matrices.
func (p *Plan) chooseRows(loop prepared.Loop, others []*Plan) {
	i := slices.IndexFunc(others, func(other *Plan) bool { return other != p && p.sharesReads(other) })
	if i < 0 || p.Tile == nil || p.Tile[others[i].Dimension] < tileRows || !p.suitsJam() {
		return
	}
	across := others[i].Dimension
	c, _ := p.code.clone()
	counter := c.Body.Params[across]
	j := NewJam(c.Body, counter, c.IsVariable)
	if j == nil {
		return
	}
	var rows []map[ir.Value]ir.Value
	for range tileRows - 1 {
		own := map[ir.Value]ir.Value{counter: c.Body.AddParam(counter.Type())}
		for _, variable := range j.Variables {
			own[variable] = c.NewVariable(variable.Type().Elem)
		}
		rows = append(rows, own)
	}
	j.Apply(rows)
	c.rows = tileRows
	live := c.RemoveDeadCode()
	canonical.Attempt(func() { p.Jammed = &Jammed{newPlan(loop, c, live, p.Dimension, p.machine), across} })
	if p.Jammed != nil {
		p.Tile[p.Dimension] = max(p.Tile[p.Dimension], p.Jammed.Lanes)
	}
}

// suitsJam reports whether the rows have nothing in common that they write, and keep few vectors in registers.
func (p *Plan) suitsJam() bool {
	holdsMany := func(loop *ir.For) bool { return p.vectorsHeld(loop) > mostJammedSums }
	writesShared := p.Reduces() || len(p.Objects) > 0 || len(p.Results) > 0
	return !writesShared && !slices.ContainsFunc(p.innermostLoops(), holdsMany) && !p.Body.Contains(isLibraryCall)
}

// IsPlainSum reports whether the loop only sums what it reads along memory, with little arithmetic.
func (p *Plan) IsPlainSum() bool {
	stores := slices.ContainsFunc(p.Body.Ops, func(o ir.Op) bool { return len(p.WrittenBy(o)) > 0 })
	hasSlowAccess := anyAccess(p.Body, func(address ir.Value) bool { return p.accessOf(address) > consecutive })
	return len(p.Reductions) > 0 && len(p.Reductions) <= mostJammedSums && !stores && !hasSlowAccess && !p.isLong()
}
