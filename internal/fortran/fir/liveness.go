package fir

import (
	"slices"

	"accgo/internal/mlir"
	"accgo/internal/structure"
)

// Fate is what some code does first with the value that a scalar has.
type Fate struct {
	// Reader is an op that may read it, or nil.
	Reader *mlir.Op
	// IsAssigned says that it is surely replaced before anything reads it.
	IsAssigned bool
}

func (f Fate) isSettled() bool { return f.Reader != nil || f.IsAssigned }

// FateAfter follows control from the end of an op to that of its function. The variable's address must not be kept
// anywhere.
func FateAfter(o *mlir.Op, variable *mlir.Value) Fate {
	for ; !o.Is("func.func"); o = o.Parent() {
		if fate := fateFrom(o.Block, o.Index()+1, variable); fate.isSettled() {
			return fate
		}
		parent := o.Parent()
		// These may copy the variable at their ends.
		isInClause := parent.Is("acc.data") && slices.ContainsFunc(parent.Operands, func(v *mlir.Value) bool {
			return v.Op.Is(Entries...) && v.Op.Operands[0] == variable
		})
		if isInClause {
			return Fate{Reader: parent}
		}
		// Any other op may be a loop, as many of OpenMP's are.
		if !parent.Is("func.func", "fir.if", "acc.data", "acc.host_data") {
			if fate := fateFrom(parent.Entry(), 0, variable); fate.Reader != nil {
				return fate
			}
		}
	}
	return Fate{}
}

// fateFrom follows control from a place in a block to the ends of its region.
func fateFrom(start *mlir.Block, index int, variable *mlir.Value) Fate {
	result := Fate{IsAssigned: true}
	// nil stands for the rest of the first block.
	structure.ReversePostorder(nil, func(block *mlir.Block) []*mlir.Block {
		from := 0
		if block == nil {
			block, from = start, index
		}
		fate := fateIn(block.Ops[from:], variable)
		if result.Reader == nil {
			result.Reader = fate.Reader
		}
		if fate.isSettled() {
			return nil
		}
		result.IsAssigned = result.IsAssigned && len(block.Terminator().Successors) > 0
		return block.Terminator().Successors
	})
	result.IsAssigned = result.IsAssigned && result.Reader == nil
	return result
}

func fateIn(ops []*mlir.Op, variable *mlir.Value) Fate {
	for _, o := range ops {
		switch {
		case o.Is("fir.store") && o.Operands[1] == variable:
			return Fate{IsAssigned: true}
		case o.Is(Do) && o.Operands[0] == variable:
			return Fate{IsAssigned: true}
		case slices.Contains(o.Operands, variable) && !o.Is("acc.private"):
			return Fate{Reader: o}
		}
		// What any other op's region assigns does not count, since it may not run, or may have a copy of its own.
		isAssigned := o.Is("fir.if")
		for _, region := range o.Regions {
			var fate Fate
			if len(region.Blocks) > 0 {
				fate = fateFrom(region.Blocks[0], 0, variable)
			}
			if fate.Reader != nil {
				return fate
			}
			isAssigned = isAssigned && fate.IsAssigned
		}
		if isAssigned {
			return Fate{IsAssigned: true}
		}
	}
	return Fate{}
}
