package gpu

import (
	"cmp"

	"accgo/internal/ir"
)

// The sizes of teams, and a thread's place in them.

const (
	warpSize = 32
	// defaultThreads is the runtime's size of block, and mostThreads the largest that a GPU allows.
	defaultThreads = 128
	mostThreads    = 1 << 10
)

// laneLevels is the levels that spread a loop within a block.
const laneLevels = ir.Worker | ir.Vector

// expectedThreads returns the size that a team is likely to have, given the size of block that is asked for or 0.
func expectedThreads(team ir.Team, asked int64) int64 {
	if team == ir.OneBlock {
		return min(roundedUp(cmp.Or(asked, defaultThreads), warpSize), mostThreads)
	}
	return fixedThreads(team)
}

// fixedThreads returns the size of a team that is smaller than a block.
func fixedThreads(team ir.Team) int64 {
	if team == ir.OneWarp {
		return warpSize
	}
	return 1
}

func roundedUp(n, unit int64) int64 { return (n + unit - 1) / unit * unit }

func coordinate(b *ir.Builder, which ir.Coordinate) ir.Value {
	return coordinateAlong(b, which, ir.AllAxes)
}

func coordinateAlong(b *ir.Builder, which ir.Coordinate, axis ir.Axis) ir.Value {
	return ir.Emit(b, ir.Long, &ir.GridValue{Coordinate: which, Axis: axis})
}

// placeIn returns which of a team's members the thread is in, and how many there are. Members are threads or warps.
func placeIn(b *ir.Builder, team, member ir.Team) (index, count ir.Value) {
	switch {
	case team == ir.OneThread:
		return ir.Index(0), ir.Index(1)
	case team == ir.OneWarp:
		return b.Binary(ir.And, coordinate(b, ir.ThreadIndex), ir.Index(warpSize-1)), ir.Index(warpSize)
	case member == ir.OneWarp:
		index = b.Binary(ir.Div, coordinate(b, ir.ThreadIndex), ir.Index(warpSize))
		return index, b.Binary(ir.Div, coordinate(b, ir.ThreadCount), ir.Index(warpSize))
	}
	return coordinate(b, ir.ThreadIndex), coordinate(b, ir.ThreadCount)
}

// teamNumber counts the teams of one size through the whole grid.
func teamNumber(b *ir.Builder, team ir.Team) ir.Value {
	block := coordinate(b, ir.BlockIndex)
	if team == ir.OneBlock {
		return block
	}
	index, count := placeIn(b, ir.OneBlock, team)
	return b.Exact(ir.Add, b.Exact(ir.Mul, block, count), index)
}

func isFirstThreadOf(b *ir.Builder, team ir.Team) ir.Value {
	index, _ := placeIn(b, team, ir.OneThread)
	return b.Compare(ir.Equal, index, ir.Index(0))
}
