package cpu

import (
	"accgo/internal/analysis/flow"
	"accgo/internal/analysis/loops"
	"accgo/internal/ir"
	"accgo/internal/passes/pass"
)

// The default number of gangs depends on the program alone, never on the threads, so that
// reductions give the same bits wherever they run.
const (
	mostGangs = 256
	// unknownGangs serves where the trip count cannot be had before the gangs start.
	unknownGangs = 64
	// workPerCopiedByte keeps making and combining a gang's copies to a small part of its time.
	workPerCopiedByte = 128
	// copyBudget is the bytes that all gangs' firstprivate and reduction copies should fit in.
	copyBudget = 4 << 20
	// fewGangs is the number that large copies never push the count below.
	fewGangs = 16
)

// GangCount chooses the number of gangs where no clause does, from an estimate of the work. It also gives each gang one
// partial result for each shared variable that its loops reduce into, and marks the loop that is all of a launch.
//
//	accgo.gangs 0, 1, 1 { acc.loop gang count(%n) }    =>    %count = min(work(%n) / grain, %n, 256)
//	                                                         accgo.gangs %count, 1, 1 { acc.loop gang count(%n) }
func GangCount(c *pass.Context, function *ir.Function) {
	ir.Expand(function.Body, func(b *ir.Builder, gangs *ir.Gangs) ir.Value {
		hoister := pass.LaunchHoister(gangs)
		if lone := loops.LoneGangLoop(gangs); lone != nil {
			lone.IsLone = true
		}
		if !gangs.IsSingle() {
			pass.LiftReductions(b, gangs, hoister)
		}
		if n, known := ir.AsInt(gangs.Counts[0]); !known || n == 0 {
			chooseCount(b, gangs, hoister)
		}
		b.Append(gangs)
		return nil
	})
}

// chooseCount puts the gangs in the outermost dimension that has work to share, unless the count that is given turns
// out to be positive.
func chooseCount(b *ir.Builder, gangs *ir.Gangs, hoister *flow.Hoister) {
	dimension := 1
	for _, o := range ir.All[ir.Op](gangs.Body) {
		dimension = max(dimension, loops.GangDimensionOf(o))
	}
	count := defaultCount(b, gangs, hoister, dimension)
	isGiven := b.Compare(ir.Greater, gangs.Counts[0], ir.Index(0))
	for i, given := range gangs.Counts {
		switch {
		case i == dimension-1:
			gangs.Counts[i] = b.Select(isGiven, b.Larger(given, ir.Index(1)), count)
		case !ir.IsInt(given, 1):
			gangs.Counts[i] = b.Select(isGiven, b.Larger(given, ir.Index(1)), ir.Index(1))
		}
	}
}

// defaultCount builds the number of gangs that suits the largest loop of a dimension, within the budget for copies.
func defaultCount(b *ir.Builder, gangs *ir.Gangs, hoister *flow.Hoister, dimension int) ir.Value {
	largestCopy := ir.Index(1)
	for _, private := range flow.PrivatesOf(gangs) {
		if private.Recipe.Kind != ir.PrivateRecipe {
			largestCopy = b.Larger(largestCopy, pass.SectionBytes(b, private.Operand))
		}
	}
	count := ir.Index(1)
	for _, o := range ir.All[ir.Op](gangs.Body) {
		if loops.GangDimensionOf(o) == dimension {
			count = b.Larger(count, usefulGangs(b, o, hoister, largestCopy))
		}
	}
	affordable := b.Larger(b.Binary(ir.Div, ir.Index(copyBudget), largestCopy), ir.Index(fewGangs))
	return b.Smaller(count, affordable)
}

// usefulGangs returns how many gangs a gang loop or a call of a gang routine can keep busy, if each
// has copies of some bytes to make.
func usefulGangs(b *ir.Builder, o ir.Op, hoister *flow.Hoister, copied ir.Value) ir.Value {
	loop, ok := o.(*ir.Loop)
	if !ok {
		return ir.Index(unknownGangs)
	}
	e := &estimator{Builder: b, hoister: hoister, routines: map[*ir.Function]ir.Value{}}
	count := ir.Index(1)
	for _, dimension := range loop.Dimensions {
		if !hoister.Can(dimension.Count) {
			return ir.Index(unknownGangs)
		}
		count = e.times(count, e.early(dimension.Count))
	}
	work := e.nested(loop)
	// share is the number of gangs at which each has a grain of work, and some for each byte that it copies.
	share := func(perByte int64) ir.Value {
		return b.Binary(ir.Div, work, b.Larger(e.times(copied, ir.Index(perByte)), ir.Index(grain)))
	}
	// To have a few gangs at all, it is enough that their copies cost no more than their work.
	useful := b.Larger(share(workPerCopiedByte), b.Smaller(share(1), ir.Index(fewGangs)))
	return b.Smaller(b.Smaller(evenOut(b, useful), ir.Index(mostGangs)), count)
}

// evenOut rounds a small number of gangs down to a power of two, and any other to a multiple of fewGangs. The loops of
// a time step then give each thread the same part of their arrays, which stays in its cache.
func evenOut(b *ir.Builder, count ir.Value) ir.Value {
	even := b.Binary(ir.And, count, ir.Index(-fewGangs))
	for power := int64(1); power < fewGangs; power *= 2 {
		even = b.Larger(even, b.Binary(ir.And, count, ir.Index(power)))
	}
	return even
}
