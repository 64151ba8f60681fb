package gpu

import (
	"fmt"
	"slices"

	"accgo/internal/abi/rt"
	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
	"accgo/internal/passes/pass"
)

// varyingCacheBytes is the room for a section whose length is not constant. A longer one is cut short.
var varyingCacheBytes = [...]int64{ir.OneBlock: 8 << 10, ir.OneWarp: 1 << 10}

const tooLargeToCache = "it does not fit in shared memory"

// ExpandCaches turns each cache hint in a team's code into a vector loop that copies the section to shared memory,
// and reports what became of every hint. RunInTeams will put the barriers around the copy.
//
// A program stays right whatever its hints say. So each read tests whether the copy has its element, and a section
// that reaches outside the present data is not copied.
//
//	acc.cache a[k:64]                       acc.loop vector { shared[i] = a[k + i] }
//	acc.loop vector { ... a[j] }     =>     acc.loop vector { ... (j - k < 64 ? shared[j - k] : a[j]) }
func ExpandCaches(c *pass.Context) {
	eachKernel(c, func(g *code) { g.expandCaches(g.scope.Body, g.scope.Team) })
	reportCacheFates(c)
}

func (g *code) expandCaches(region *ir.Region, team ir.Team) {
	for i := 0; region != nil && i < len(region.Ops); i++ {
		switch o := region.Ops[i].(type) {
		case *ir.Cache:
			b := ir.NewBuilder(o.Pos())
			scope := &ir.Region{Ops: region.Ops[i+1:], Result: region.Result}
			problem := g.expandCache(b, o, scope, team)
			if problem != "" {
				noteIgnored(g.Module, o, problem)
			}
			region.Ops = slices.Concat(region.Ops[:i], b.Region.Ops, scope.Ops)
			region.Result = scope.Result
			i += len(b.Region.Ops) - 1
		case *ir.Loop:
			g.expandCaches(o.Body, team.Inside(o))
		default:
			for _, inner := range o.Regions() {
				g.expandCaches(inner, team)
			}
		}
	}
}

// cacheCopy is a section in shared memory.
type cacheCopy struct {
	element *ir.Type
	// rows and columns are the size of the copy, in elements.
	rows, columns int64
	// pitch is the bytes from row to row in the original, or 0 for a part of one row.
	pitch int64
	// first is the section's address in the device's memory, and firstRow its row there.
	first, firstRow ir.Value
	// shared is the copy's address, and width the bytes of each row that it holds.
	shared, width ir.Value
}

func newCacheCopy(hint *ir.Cache, team ir.Team) *cacheCopy {
	c := &cacheCopy{element: cachedElement(hint), rows: 1}
	c.columns = varyingCacheBytes[team] / c.element.Size()
	if extent, isKnown := ir.AsInt(hint.Bounds[0].(*ir.Bounds).Extent); isKnown {
		c.columns = extent
	}
	if len(hint.Bounds) == 2 {
		c.rows, _ = ir.AsInt(hint.Bounds[1].(*ir.Bounds).Extent)
		c.pitch = hint.Var.Type().Elem.Size()
	}
	return c
}

func (c *cacheCopy) sharedPitch() int64 { return c.columns * c.element.Size() }

// expandCache builds the copy and has the scope read it, or says why it cannot.
func (g *code) expandCache(b *ir.Builder, hint *ir.Cache, scope *ir.Region, team ir.Team) (problem string) {
	reads, problem := g.launch.cacheableReads(hint, scope)
	if problem != "" {
		return problem
	}
	if team == ir.OneThread || !ir.Has[*ir.Loop](scope) {
		return "it is neither at the top of a loop over a block's threads, nor before such a loop"
	}
	c := newCacheCopy(hint, team)
	bytes := c.rows * c.sharedPitch()
	// The first test rules out a product that has overflowed.
	if max(c.rows, c.columns) > blockSharedBudget || bytes <= 0 || !g.launch.fitsShared(team, bytes, c.element) {
		return tooLargeToCache
	}
	c.locate(b, hint)
	span := b.Binary(ir.Add, c.width, ir.Index((c.rows-1)*c.pitch))
	isPresent := g.launch.isPresent(b, flow.Root(hint.Var), c.first, span, c.element.Align())
	c.shared = g.allocateShared(team, bytes, c.element)
	b.If(isPresent, func() { c.fill(b) }, nil)
	c.width = b.Select(isPresent, c.width, ir.Index(0))
	ir.Expand(scope, func(b *ir.Builder, load *ir.Load) ir.Value {
		if slices.Contains(reads, load) {
			return c.read(b, load)
		}
		b.Append(load)
		return nil
	})
	noteUsed(g.Module, hint, fmt.Sprintf("takes %d bytes of shared memory for each %v on a GPU", bytes, team))
	return ""
}

// locate builds the section's place in the original, and its width.
func (c *cacheCopy) locate(b *ir.Builder, hint *ir.Cache) {
	columns, size := hint.Bounds[0], ir.Index(c.element.Size())
	offset := b.Binary(ir.Mul, b.First(columns), size)
	if len(hint.Bounds) == 2 {
		row := b.First(hint.Bounds[1])
		c.firstRow = b.Binary(ir.Add, c.rowOf(b, hint.Var), row)
		offset = b.Binary(ir.Add, offset, b.Binary(ir.Mul, row, ir.Index(c.pitch)))
	}
	c.first = moveBy(b, hint.Var, offset)
	length := b.Larger(b.Smaller(b.Span(columns), ir.Index(c.columns)), ir.Index(0))
	c.width = b.Binary(ir.Mul, length, size)
}

// isPresent tests whether some bytes are aligned, and lie in the data that the host finds for an argument.
func (l *launch) isPresent(b *ir.Builder, argument, first, bytes ir.Value, alignment int64) ir.Value {
	host := l.host
	limits := host.Decay(host.Temporary(ir.ArrayOf(ir.Long, 2)))
	l.CallRuntime(host, rt.PresentRange, argument, limits)
	start, end := host.Load(limits), host.Load(host.Stride(limits, ir.Index(1)))

	address := b.Convert(first, ir.Long)
	startsWithin := b.Compare(ir.GreaterEqual, address, start)
	isWithin := b.Binary(ir.And, startsWithin, b.Compare(ir.LessEqual, address, b.Binary(ir.Sub, end, bytes)))
	isAligned := b.Compare(ir.Equal, b.Binary(ir.And, address, ir.Index(alignment-1)), ir.Index(0))
	return b.Binary(ir.And, isWithin, isAligned)
}

// rowOf adds up the steps of whole rows on the way to an address. It spares a division, and a read that it misjudges
// just misses the copy.
func (c *cacheCopy) rowOf(b *ir.Builder, address ir.Value) ir.Value {
	row := ir.Index(0)
	for ; address != nil; address = flow.Base(address) {
		if stride, ok := address.(*ir.PtrStride); ok && stride.Type().Elem.Size() == c.pitch {
			row = b.Binary(ir.Add, row, stride.Index)
		}
	}
	return row
}

// fill builds the vector loop that copies the section, in the widest words that are aligned.
func (c *cacheCopy) fill(b *ir.Builder) {
	word := ir.NewInt("", min(c.element.Align(), 8), false)
	loop := &ir.Loop{Mode: ir.Independent, Level: ir.Vector, Body: &ir.Region{}}
	addCounter := func(count ir.Value, step int64) ir.Value {
		if ir.IsInt(count, 1) {
			return ir.Index(0)
		}
		loop.Dimensions = append(loop.Dimensions, ir.Dimension{First: ir.Index(0), Step: ir.Index(step), Count: count})
		return loop.Body.AddParam(ir.Long)
	}
	row := addCounter(ir.Index(c.rows), 1)
	column := addCounter(b.Binary(ir.Div, c.width, ir.Index(word.Size())), word.Size())
	b.Into(loop.Body, func() {
		place := func(base ir.Value, pitch int64) ir.Value {
			return b.Offset(base, b.Exact(ir.Add, b.Exact(ir.Mul, row, ir.Index(pitch)), column), word)
		}
		value := loadPunned(b, place(c.first, c.pitch))
		storePunned(b, value, place(c.shared, c.sharedPitch()))
	})
	if len(loop.Dimensions) == 0 {
		b.Append(loop.Body.Ops...)
	} else {
		ir.Do(b, loop)
	}
}

// read takes a value from the copy if that has it, and else from the original.
func (c *cacheCopy) read(b *ir.Builder, load *ir.Load) ir.Value {
	t, row := load.Type(), ir.Index(0)
	if c.pitch != 0 {
		row = b.Binary(ir.Sub, c.rowOf(b, load.Address), c.firstRow)
	}
	offset := b.Binary(ir.Sub, b.Convert(load.Address, ir.Long), b.Convert(c.first, ir.Long))
	column := b.Binary(ir.Sub, offset, b.Binary(ir.Mul, row, ir.Index(c.pitch)))
	hasRow := isInRange(b, row, ir.Index(c.rows))
	hasColumn := isInRange(b, column, b.Larger(b.Binary(ir.Sub, c.width, ir.Index(t.Size()-1)), ir.Index(0)))
	isHit := b.Binary(ir.And, hasRow, hasColumn)

	copied := b.Yielding(func() ir.Value {
		address := b.Offset(c.shared, b.Binary(ir.Add, b.Binary(ir.Mul, row, ir.Index(c.sharedPitch())), column), t)
		access := ir.Access{Align: load.Align, MayAlias: true, InSharedMemory: true}
		return ir.Emit(b, t, &ir.Load{Address: address, Access: access})
	})
	original := ir.CloneOp(load, map[ir.Value]ir.Value{})
	return b.Ternary(isHit, copied, &ir.Region{Ops: []ir.Op{original}, Result: original})
}

// isInRange tests 0 <= index < count with one unsigned comparison.
func isInRange(b *ir.Builder, index, count ir.Value) ir.Value {
	unsigned := ir.NewInt("", ir.Long.Size(), false)
	return b.Compare(ir.Less, b.Convert(index, unsigned), b.Convert(count, unsigned))
}
