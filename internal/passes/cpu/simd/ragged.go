package simd

import (
	"accgo/internal/analysis/alias"
	"accgo/internal/ir"
	"accgo/internal/passes/cpu/simd/prepared"
)

// Where the short rows of a sparse matrix differ in length, the end of each is mispredicted, which costs more than idle
// lanes do. So such rows get a second plan, in which most are one masked vector with no branch.
//
//	for (k = first; k < end; k++)    =>    mask = first + lane < end
//	  sum += a[k] * x[column[k]];          sum += fold(a[first:8] * x[column[first:8]], under mask)

// raggedLanes holds the rows of most sparse matrices that come from meshes and networks.
const raggedLanes = 8

func (p *Plan) chooseRagged() {
	if p.suitsRaggedRows() {
		ragged := *p
		ragged.isRagged, ragged.Lanes = true, max(p.narrow, raggedLanes)
		p.Ragged = &ragged
	}
}

// suitsRaggedRows reports whether a loop only gathers and sums, for as many iterations as a table says.
func (p *Plan) suitsRaggedRows() bool {
	const mostOps, mostSums = 40, 2
	isBranchOrStore := func(o ir.Op) bool { return o.Regions() != nil || len(p.WrittenBy(o)) > 0 }
	isShortSum := p.ops <= mostOps && len(p.Reductions) <= mostSums && !p.Body.Contains(isBranchOrStore)
	isCheapToMask := !p.isLong() && !p.isLean && p.machine.Bytes >= 32 && p.scatters(p.Body)
	count := p.source.Dimensions[p.Dimension].Count
	return isShortSum && isCheapToMask && p.ShortestRow() > 1 && isFromTable(count, map[ir.Value]bool{})
}

// isFromTable reports whether a value is computed from an element at an index that is not constant.
func isFromTable(v ir.Value, seen map[ir.Value]bool) bool {
	if load, isLoad := v.(*ir.Load); isLoad {
		element, _ := alias.Locate(load.Address)
		return !element.IsFixed()
	}
	o, isOp := v.(ir.Op)
	if !isOp || seen[v] {
		return false
	}
	seen[v] = true
	return prepared.AnyOperand(o, func(operand ir.Value) bool { return isFromTable(operand, seen) })
}

// raggedRow ends with a masked vector even if that is full, so that all short rows take one path.
func (r *runner) raggedRow() {
	r.startReductions()
	r.whileAtLeast(r.Lanes+1, func() { r.run(nil) })
	r.run(r.left())
}

// prefetchRows asks for the rows that follow a ragged one, since the processor's prefetcher does poorly on masks.
func (e *emitter) prefetchRows(load *ir.Load) {
	const distance = 512
	if e.isRagged && e.accessOf(load.Address) == consecutive && !e.shapes[load.Address].guarded {
		ir.Do(e.Builder, &ir.Prefetch{Address: e.advance(e.asBytes(e.scalar(load.Address)), ir.Index(distance))})
	}
}
