package simd

import (
	"slices"

	"accgo/internal/ir"
	"accgo/internal/passes/cpu/simd/prepared"
)

// What a plan says about its loop.

// mostOpsTwice bounds the bodies that are built both with a mask and without.
const mostOpsTwice = 120

// Reduces reports whether the loop has a reduction.
func (p *Plan) Reduces() bool { return len(p.Reductions) > 0 || p.ReducesArrays }

// UsesFloatingPoint reports whether the lanes may depend on the rounding mode, or raise an exception.
func (p *Plan) UsesFloatingPoint() bool {
	return p.Body.Contains(func(o ir.Op) bool {
		binary, isBinary := o.(*ir.Binary)
		return ir.MayRaise(o) || isBinary && prepared.Divides(binary) || is[*ir.Call](o) || is[*prepared.Update](o)
	})
}

// CallsVectorMath reports whether the loop calls the C library's vector functions.
func (p *Plan) CallsVectorMath() bool {
	return p.Body.Contains(func(o ir.Op) bool {
		return is[*ir.Intrinsic](o) && p.shapes[o].varying && hasVectorVersion(o.(*ir.Intrinsic), p.machine)
	})
}

// IsStreaming reports whether the body is so plain that memory limits its speed, and wider registers would not help.
func (p *Plan) IsStreaming() bool {
	arithmetic, accesses := 0, 0
	p.Body.Walk(func(o ir.Op) bool {
		if _, isMemory := p.ReferenceOf(o); isMemory {
			accesses++
		} else if p.shapes[o].varying {
			arithmetic++
		}
		return true
	})
	hasSlowAccess := anyAccess(p.Body, func(address ir.Value) bool {
		return p.accessOf(address) > consecutive || p.shapes[address].guarded
	})
	return arithmetic <= accesses && !hasSlowAccess && !ir.Has[*ir.If](p.Body) && !p.isLong()
}

// LeavesRest reports whether the last few iterations are worth a scalar copy of the body. With vector
// math they are not, so that an element's result does not depend on where it stands.
func (p *Plan) LeavesRest() bool {
	isWorthACopy := p.Fewest > 3 && p.isLong() && !p.CallsVectorMath()
	return p.isOnlyWhole() || p.hasAssumption || isWorthACopy && p.rows == 0 && p.refill == nil
}

// mostLeftOver is the lanes up to which a scalar remainder costs less than masks on all vectors do.
const mostLeftOver = 8

// isOnlyWhole reports whether the body is built once, with no mask.
func (p *Plan) isOnlyWhole() bool {
	count, isKnown := p.tripCount()
	last := p.Lanes
	if p.endsNarrow() {
		last = p.narrow
	}
	leavesFew := last <= mostLeftOver && (!isKnown || count >= 4*last) || isKnown && count%last == 0
	mayLeaveRest := !p.CallsVectorMath() && p.rows == 0 && p.refill == nil
	return (p.isLong() || p.isLean) && leavesFew && mayLeaveRest && !p.machine.HasMasks
}

// Refills reports whether each lane takes another iteration as soon as it has ended one.
func (p *Plan) Refills() bool { return p.refill != nil }

// masksInnerLoops reports whether the body has inner loops whose accesses a mask would slow down.
func (p *Plan) masksInnerLoops() bool {
	isAlongMemory := func(address ir.Value) bool {
		return !p.IsVariable(address) && !p.shapes[address].interleaved && p.accessOf(address) == consecutive
	}
	return !p.machine.HasMasks && slices.ContainsFunc(p.innermostLoops(), func(loop *ir.For) bool {
		return !p.divergent[loop] && anyAccess(loop.Body, isAlongMemory)
	})
}

// isBuiltTwice reports whether a body with inner loops is short enough to be built with a mask and without.
func (p *Plan) isBuiltTwice() bool {
	return p.ops <= mostOpsTwice*max(p.rows, 1) && p.masksInnerLoops()
}

// endsNarrow reports whether a body that is too long for that is built with no mask, and takes its last iterations one
// register at a time.
func (p *Plan) endsNarrow() bool {
	count, isKnown := p.tripCount()
	if p.Lanes == p.narrow || isKnown && count%p.Lanes == 0 || p.isBuiltTwice() {
		return false
	}
	// Vector math for half a register can round differently, and a result must not depend on where it stands.
	halvesMath := p.Body.Contains(func(o ir.Op) bool {
		return isLibraryCall(o) && p.narrow*o.Type().Size() < p.machine.Bytes
	})
	return !halvesMath && (p.masksInnerLoops() || p.startsOnce() && p.masksGathers())
}

// masksGathers reports whether the body has inner loops whose gathers a mask would slow down.
func (p *Plan) masksGathers() bool {
	isScattered := func(address ir.Value) bool { return p.accessOf(address) == scattered }
	return !p.machine.HasMasks && slices.ContainsFunc(p.innermostLoops(), func(loop *ir.For) bool {
		return !p.divergent[loop] && anyAccess(loop.Body, isScattered)
	})
}

// masksLibraryCalls reports whether a body is long only because it calls vector math.
func (p *Plan) masksLibraryCalls() bool {
	isShort := p.ops <= 2*mostOpsTwice && !p.Body.Contains(prepared.IsTrueLoop)
	return isShort && !p.isLean && !p.machine.HasMasks && p.CallsVectorMath()
}

func (p *Plan) startsOnce() bool { return p.source.Level&ir.Gang != 0 && len(p.source.Dimensions) == 1 }

// ShortestRow is the fewest iterations that pay for gathering a vector or for folding one. It matters
// where a loop starts often, as over the rows of a sparse matrix.
func (p *Plan) ShortestRow() int64 {
	hasKnownLength := ir.IsConstant(p.source.Dimensions[p.Dimension].Count)
	hasOverhead := len(p.Reductions) > 0 || p.scatters(p.Body)
	if p.startsOnce() || p.isLong() || p.isOnlyWhole() || hasKnownLength || !hasOverhead {
		return 1
	}
	return p.breakEven
}

// isLong reports whether the body is so long that masking all of it costs less than compiling it twice.
func (p *Plan) isLong() bool {
	return p.ops > mostOpsTwice || p.hasAssumption || p.Body.Contains(func(o ir.Op) bool {
		return prepared.IsTrueLoop(o) || isLibraryCall(o) && !p.IsRare(o)
	})
}

// InexactFunction names a function that the plan calls lane by lane only because its vector version misses exact
// results. It is empty if there is none.
func (p *Plan) InexactFunction() string {
	for _, o := range ir.All[*ir.Intrinsic](p.Body) {
		if p.widened[o] && isInLibmvec(o, p.machine) && !hasVectorVersion(o, p.machine) {
			return o.LibraryName()
		}
	}
	return ""
}

// HasSerialUpdates reports whether the lanes must take turns to update memory, which LLVM cannot vectorise either.
func (p *Plan) HasSerialUpdates() bool { return p.Body.Contains(is[*prepared.Update]) }
