package fir

import (
	"slices"

	"accgo/internal/mlir"
	"accgo/internal/structure"
)

// Do is the op that RecoverLoops makes. Its operands are the counter's address, its first value, the step and the
// number of trips, which may be negative. Its body may have several blocks, and ends each trip with fir.result.
const Do = "accgo.do"

// RecoverLoops makes an op of each DO loop inside an op that flang has left as branches, unless something leaves the
// loop early. Flang does that to every loop around an EXIT, a GOTO, a STOP or a SELECT CASE, and an acc.loop then has no
// bounds.
//
//	        trips = n; i = 1; br header
//	header: if (trips > 0) br body else br after
//	body:   ...; trips -= 1; i += 2; br header
//	after:  ...
//
// becomes
//
//	accgo.do(i, 1, 2, n) { ... }
func RecoverLoops(outer *mlir.Op) {
	for _, region := range outer.Regions {
		// The blocks are in the order of the source, so this takes inner loops first.
		for _, header := range slices.Backward(slices.Clone(region.Blocks)) {
			if loop := matchLoop(header); loop != nil {
				loop.extract()
			}
		}
		for _, block := range region.Blocks {
			for _, o := range block.Ops {
				RecoverLoops(o)
			}
		}
	}
}

// branchingLoop is a DO loop that is made of branches.
type branchingLoop struct {
	preheader, header, latch *mlir.Block
	body                     []*mlir.Block
	// setTrips and setCounter are the stores of the preheader, and advance is the last store of the latch.
	setTrips, setCounter, advance *mlir.Op
	step                          *mlir.Value
}

// TripCounter returns the temporary that a block tests if it is the header of a DO loop, and else nil.
func TripCounter(header *mlir.Block) *mlir.Value {
	ops := header.Ops
	if len(ops) != 3 || !ops[0].Is("fir.load") || !ops[1].Is("arith.cmpi") || !ops[2].Is("cf.cond_br") {
		return nil
	}
	const greater = 4
	bound, isConstant := Constant(ops[1].Operands[1])
	isTest := isConstant && bound == 0 && ops[1].Get("predicate").Int() == greater
	if trips := ops[0].Operands[0]; isTest && IsTemporary(trips.Op) && !trips.Op.Has("bindc_name") {
		return trips
	}
	return nil
}

// Successors returns the blocks that control goes to from one.
func Successors(block *mlir.Block) []*mlir.Block {
	if slices.ContainsFunc(block.Ops, IsStop) {
		return nil
	}
	return block.Terminator().Successors
}

func predecessors(block *mlir.Block) []*mlir.Block {
	return slices.DeleteFunc(slices.Clone(block.Region.Blocks), func(other *mlir.Block) bool {
		return !slices.Contains(other.Terminator().Successors, block)
	})
}

func lastStore(block *mlir.Block, address *mlir.Value) *mlir.Op {
	for _, o := range slices.Backward(block.Ops) {
		if o.Is("fir.store") && (address == nil || o.Operands[1] == address) {
			return o
		}
	}
	return nil
}

func matchLoop(header *mlir.Block) *branchingLoop {
	trips := TripCounter(header)
	if trips == nil || len(predecessors(header)) != 2 {
		return nil
	}
	l := &branchingLoop{header: header}
	l.body = structure.ReversePostorder(header.Terminator().Successors[0], func(block *mlir.Block) []*mlir.Block {
		return slices.DeleteFunc(slices.Clone(block.Terminator().Successors), func(b *mlir.Block) bool { return b == header })
	})
	for _, block := range predecessors(header) {
		if slices.Contains(l.body, block) {
			l.latch = block
		} else {
			l.preheader = block
		}
	}
	if l.latch == nil || l.preheader == nil || l.mayBeLeft() || !l.matchCounter(trips) {
		return nil
	}
	return l
}

func (l *branchingLoop) mayBeLeft() bool {
	return slices.ContainsFunc(l.body, func(block *mlir.Block) bool {
		isOutside := func(other *mlir.Block) bool { return other != l.header && !slices.Contains(l.body, other) }
		returns := len(block.Terminator().Successors) == 0 && !slices.ContainsFunc(block.Ops, IsStop)
		isAfter := block == l.header.Terminator().Successors[1]
		return returns || isAfter || slices.ContainsFunc(predecessors(block), isOutside)
	})
}

func (l *branchingLoop) matchCounter(trips *mlir.Value) bool {
	l.advance = lastStore(l.latch, nil)
	if l.advance == nil || !l.advance.Operands[0].Op.Is("arith.addi") || !l.preheader.Terminator().Is("cf.br") {
		return false
	}
	l.setTrips, l.setCounter = lastStore(l.preheader, trips), lastStore(l.preheader, l.advance.Operands[1])
	l.step = l.advance.Operands[0].Op.Operands[1]
	if l.step.Op.Is("fir.load") && l.step.Op.Block == l.latch {
		setStep := lastStore(l.preheader, l.step.Op.Operands[0])
		if setStep == nil {
			return false
		}
		l.step = setStep.Operands[0]
	}
	isStepOutside := l.step.Op == nil || !slices.Contains(l.body, l.step.Op.Block)
	return l.setTrips != nil && l.setCounter != nil && l.setTrips != l.setCounter && isStepOutside
}

func (l *branchingLoop) extract() {
	location := l.header.Terminator().Location
	counter, first := l.setCounter.Operands[1], l.setCounter.Operands[0]
	loop := mlir.NewOp(Do, location, []*mlir.Value{counter, first, l.step, l.setTrips.Operands[0]})
	for _, store := range []*mlir.Op{l.setTrips, l.setCounter, l.advance, lastStore(l.latch, l.setTrips.Operands[1])} {
		store.ReplaceWith()
	}
	l.latch.Terminator().ReplaceWith(mlir.NewOp("fir.result", location, nil))
	region, after := l.header.Region, l.header.Terminator().Successors[1]
	gone := append([]*mlir.Block{l.header}, l.body...)
	jump := l.preheader.Terminator()
	l.preheader.Insert(jump.Index(), loop)
	jump.Successors[0] = after
	if len(predecessors(after)) == 2 && len(after.Arguments) == 0 {
		// Only the preheader is left to lead there. As one block, they show a tight nest.
		jump.ReplaceWith(after.Ops...)
		gone = append(gone, after)
	}
	region.Blocks = slices.DeleteFunc(region.Blocks, func(block *mlir.Block) bool { return slices.Contains(gone, block) })
	loop.AddRegion(l.body...)
}

// SinkTemporaries moves each of a function's temporaries into the innermost loop or compute construct that has all its
// uses, so that no two iterations share it. Flang puts them at the top of a region.
func SinkTemporaries(function *mlir.Op) {
	users := function.Users()
	homes := slices.Concat([]string{Do, DoConcurrentLoop, "fir.do_loop", "acc.loop"}, Computes)
	for _, alloca := range function.All("fir.alloca") {
		own := users[alloca.Result()]
		if !IsTemporary(alloca) || len(alloca.Operands) > 0 || len(own) == 0 {
			continue
		}
		home := own[0].Enclosing(homes...)
		for home != nil && slices.ContainsFunc(own, func(user *mlir.Op) bool { return !home.Holds(user) }) {
			home = home.Enclosing(homes...)
		}
		isOnDevice := function.Block == nil || home.Is(Computes...) || home != nil && home.Enclosing(Computes...) != nil
		if home != nil && isOnDevice && !home.Holds(alloca) {
			alloca.ReplaceWith()
			home.Entry().Insert(0, alloca)
		}
	}
}
