package simd

import (
	"slices"

	"accgo/internal/ir"
	"accgo/internal/passes/cpu/simd/prepared"
)

// Where each lane walks along a row of its own again and again, the first walk gathers the rows into a table of
// vectors, and the others read that.
//
//	for (c = 0; c < k; c++)                   for (c = 0; c < k; c++)
//	  for (f = 0; f < d; f++)         =>        for (f = 0; f < d; f++)
//	    ... point[i * d + f] ...                  ... f < filled ? table[f] : table[filled++] = gather ...

const (
	// tableBytes bounds a table, so that it stays in the second cache. The rest of a longer row is gathered each time.
	tableBytes = 32 << 10
	mostTables = 8
)

// rowWalk is a slow load whose address, all through some loop, depends on nothing but one uniform variable.
type rowWalk struct {
	// position is the load of that variable.
	position *ir.Load
	// direction is 1 or -1.
	direction int64
	// number tells its table from the others.
	number int64
}

// findRowWalks finds the walks that a loop repeats, for the outermost loop that does.
func (p *Plan) findRowWalks(r *ir.Region) {
	r.Walk(func(o ir.Op) bool {
		loop, isLoop := o.(*ir.For)
		if !isLoop || !prepared.IsTrueLoop(loop) {
			return true
		}
		if !p.divergent[loop] {
			f := walkFinder{Plan: p, outer: loop, isInvariant: p.invariantIn(loop), written: p.WrittenBy(loop)}
			f.search(loop.Body, nil)
		}
		return true
	})
}

type walkFinder struct {
	*Plan
	outer       *ir.For
	isInvariant func(ir.Value) bool
	written     []prepared.Reference
}

// search goes through the ops that all lanes run together. inner is the nearest loop inside the outer one, or nil.
func (f walkFinder) search(r *ir.Region, inner *ir.For) {
	for _, o := range r.Ops {
		switch o := o.(type) {
		case *ir.For:
			if prepared.IsTrueLoop(o) && !f.divergent[o] {
				f.search(o.Body, o)
			}
		case *ir.If:
			if f.shapes[o.Condition].isUniform() {
				f.search(o.Then, inner)
				f.search(o.Else, inner)
			}
		case *ir.Load:
			if walk, ok := f.asWalk(o, inner); ok && len(f.walks) < mostTables {
				walk.number = int64(len(f.walks))
				f.walks[o] = walk
				f.walksOf[f.outer] = append(f.walksOf[f.outer], o)
			}
		}
	}
}

func (f walkFinder) asWalk(load *ir.Load, inner *ir.For) (walk rowWalk, ok bool) {
	read, isMemory := f.ReferenceOf(load)
	_, isFound := f.walks[load]
	if inner == nil || !isMemory || isFound || f.accessOf(load.Address) < spaced {
		return walk, false
	}
	// A table outlasts the position, so a store to a neighbour changes what it holds.
	if slices.ContainsFunc(f.written, func(r prepared.Reference) bool { return f.MayEverOverlap(read, r) }) {
		return walk, false
	}
	if !f.findPosition(load.Address, &walk) || walk.position == nil {
		return walk, false
	}
	walk.direction = stepOf(inner, walk.position.Address)
	return walk, walk.direction != 0
}

// findPosition reports whether a value is computed from invariants and from one load of a uniform integer variable.
func (f walkFinder) findPosition(v ir.Value, walk *rowWalk) bool {
	if f.isInvariant(v) {
		return true
	}
	if load, isLoad := v.(*ir.Load); isLoad {
		isPosition := f.IsVariable(load.Address) && f.shapes[load].isUniform() && load.Type().Kind == ir.IntKind
		if isPosition && walk.position == nil {
			walk.position = load
		}
		return walk.position == load
	}
	o, isOp := v.(ir.Op)
	isStep := is[*ir.Cast](o) || is[*ir.PtrStride](o) || is[*ir.GetMember](o) || is[*ir.Binary](o)
	return isOp && isStep && !prepared.AnyOperand(o, func(v ir.Value) bool { return !f.findPosition(v, walk) })
}

// stepOf returns 1 or -1 if a loop adds that to a variable, and else 0.
func stepOf(loop *ir.For, variable ir.Value) int64 {
	for _, o := range slices.Concat(loop.Step.Ops, loop.Body.Ops) {
		store, isStore := o.(*ir.Store)
		if !isStore || store.Address != variable {
			continue
		}
		sum, isSum := store.Value.(*ir.Binary)
		if !isSum || !ir.IsInt(sum.Y, 1) && !ir.IsInt(sum.Y, -1) {
			return 0
		}
		step, _ := ir.AsInt(sum.Y)
		switch sum.Operator {
		case ir.Add:
			return step
		case ir.Sub:
			return -step
		}
	}
	return 0
}

// table holds the addresses of the vectors that a walk has gathered, of the position of the first, and of their number.
type table struct{ vectors, start, filled ir.Value }

// placeTables makes one block for all the tables. It is too large for a stack, so it comes from the thread's arena.
func (e *emitter) placeTables() {
	if len(e.walks) > 0 {
		bytes := ir.ArrayOf(ir.Byte, int64(max(len(e.walks), 2))*tableBytes)
		e.tableMemory = e.storage.Decay(e.storage.Temporary(bytes.Aligned(lineBytes)))
	}
}

// startTables makes an empty table for each walk that a loop repeats.
func (e *emitter) startTables(loop *ir.For) {
	for _, load := range e.walksOf[loop] {
		t := ir.VectorOf(inMemory(load.Type()), e.Lanes)
		vectors := e.Offset(e.tableMemory, ir.Index(e.walks[load].number*tableBytes), t)
		e.tables[load] = table{vectors: vectors, start: e.Slot(ir.Index(0)), filled: e.Slot(ir.Index(0))}
	}
}

func (e *emitter) loadThroughTable(o *ir.Load) ir.Value {
	t, walk := e.tables[o], e.walks[o]
	position := e.Binary(ir.Mul, e.Convert(e.scalar(walk.position), ir.Long), ir.Index(walk.direction))
	isBelow := func(x, y ir.Value) ir.Value { return e.Compare(ir.Less, e.Convert(x, ir.Size), e.Convert(y, ir.Size)) }
	indexOf := func() ir.Value { return e.Binary(ir.Sub, position, e.Load(t.start)) }
	filled := e.Load(t.filled)
	return e.choose(isBelow(indexOf(), filled), func() ir.Value {
		return e.Load(e.Stride(t.vectors, indexOf()))
	}, func() ir.Value {
		lanes := e.loadLanes(o)
		e.If(e.Compare(ir.Equal, filled, ir.Index(0)), func() { e.Store(position, t.start) }, nil)
		hasRoom := isBelow(filled, ir.Index(tableBytes/lanes.Type().Size()))
		e.If(e.both(e.Compare(ir.Equal, indexOf(), filled), hasRoom), func() {
			e.Store(lanes, e.Stride(t.vectors, filled))
			e.Store(e.Binary(ir.Add, filled, ir.Index(1)), t.filled)
		}, nil)
		return lanes
	})
}

func (p *Plan) isWalk(o ir.Op) bool {
	load, isLoad := o.(*ir.Load)
	return isLoad && p.walks[load] != rowWalk{}
}
