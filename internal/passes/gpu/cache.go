package gpu

import (
	"fmt"
	"slices"
	"strings"

	"accgo/internal/abi/rt"
	"accgo/internal/analysis/flow"
	"accgo/internal/analysis/loops"
	"accgo/internal/ir"
	"accgo/internal/passes/pass"
	"accgo/internal/source"
)

// A cache hint in code that a team runs becomes a vector loop that copies the section to shared memory.
// runInTeams puts the barriers around that. gpu_cache_tiles.go brings other hints into this form.
//
// A program stays right whatever its hints say. So each read tests whether the copy has its element,
// and a section that reaches outside the present data is not copied.

// varyingCacheBytes is the room for a section whose length is not constant. A longer one is cut short.
var varyingCacheBytes = map[team]int64{oneBlock: 8 << 10, oneWarp: 1 << 10}

// cacheName is the same for all copies of a hint.
type cacheName struct {
	at   source.Pos
	name string
}

// cacheFates is what to tell the user of each hint.
type cacheFates map[cacheName]string

// note keeps the first reason to ignore a hint, unless some copy of it is used.
func (fates cacheFates) note(hint *ir.Cache, fate string) {
	if name := (cacheName{hint.Pos(), hint.Name}); fates[name] == "" || !strings.HasPrefix(fate, pass.CacheIgnored) {
		fates[name] = fate
	}
}

// siftCaches removes the hints of a construct that cannot serve, so that they have no say in its mapping.
func (e *gpuEntry) siftCaches() {
	problems := map[*ir.Cache]string{}
	for _, hint := range ir.All[*ir.Cache](e.function.Body) {
		problems[hint] = "it is outside the parallel loops"
	}
	for _, gangs := range ir.All[*ir.Gangs](e.function.Body) {
		for _, hint := range ir.All[*ir.Cache](gangs.Body) {
			e.markReadOnly(gangs.Body)
			path := flow.PathTo(gangs.Body, hint)
			region := path[len(path)-1].Region
			scope := &ir.Region{Ops: region.Ops[slices.Index(region.Ops, ir.Op(hint))+1:]}
			_, problems[hint] = e.readsOf(hint, scope)
			if problems[hint] == "" && slices.ContainsFunc(ir.All[*ir.Loop](gangs.Body), func(loop *ir.Loop) bool {
				return loop.Body == region && loop.Level&ir.Gang != 0 && loop != loops.LoneGangLoop(gangs) &&
					(loop.Level&ir.Vector != 0 || !ir.Has[*ir.Loop](scope))
			}) {
				problems[hint] = "its gang loop has 'static', or is not all that its construct runs"
			}
		}
	}
	pass.DropCaches(e.function.Body, func(hint *ir.Cache) bool {
		if problems[hint] != "" {
			e.caches.note(hint, pass.CacheIgnored+problems[hint])
		}
		return problems[hint] != ""
	})
}

// cachesForBlock reports whether a gang loop has hints before its vector loops that a warp has no room for.
func cachesForBlock(loop *ir.Loop) bool {
	total := 0.0
	loop.Body.Walk(func(o ir.Op) bool {
		if hint, ok := o.(*ir.Cache); ok {
			bytes := float64(cachedElement(hint).Size())
			for _, bounds := range hint.Bounds {
				if extent, isKnown := ir.AsInt(bounds.(*ir.Bounds).Extent); isKnown {
					bytes *= float64(extent)
				} else {
					bytes = float64(varyingCacheBytes[oneWarp])
				}
			}
			if bytes <= blockSharedBudget {
				total += bytes
			}
		}
		inner, isLoop := o.(*ir.Loop)
		return !isLoop || inner.Level&laneLevels == 0
	})
	return total > warpSharedBudget
}

// cachedElement returns the type that a hint's innermost bounds count, or nil if its shape has no copy.
func cachedElement(hint *ir.Cache) *ir.Type {
	t := hint.Var.Type().Elem
	if t.HasVariableSize() || len(hint.Bounds) > 2 {
		return nil
	}
	if len(hint.Bounds) == 2 {
		if t.Kind != ir.ArrayKind || slices.ContainsFunc(hint.Bounds, func(v ir.Value) bool { return !ir.IsConstant(v.(*ir.Bounds).Extent) }) {
			return nil
		}
		t = t.Elem
	}
	if t.Kind == ir.VoidKind || t.Size() == 0 || t.Size()%t.Align() != 0 {
		return nil
	}
	return t
}

// readsOf returns the loads in a hint's scope that a copy made at its start could serve, or why there are none.
func (e *gpuEntry) readsOf(hint *ir.Cache, scope *ir.Region) (reads []*ir.Load, problem string) {
	root, element := flow.Root(hint.Var), cachedElement(hint)
	switch {
	case element == nil:
		return nil, "it is neither a part of one row, nor a rectangle of constant size in an array with rows of constant size"
	case e.pointers[root] == nil:
		return nil, "its array is private, or is reached through a pointer in memory"
	case flow.HasEntry(scope):
		return nil, "a jump may pass it by"
	}
	isPlainlyWritten := flow.UsesIn(scope).Through(root).Writes
	members, mayHaveChanged := membersTo(hint.Var), false
	problem = "nothing after it reads its array"
	scope.Walk(func(o ir.Op) bool {
		switch o := o.(type) {
		case *ir.Load:
			own := membersTo(o.Address)
			if flow.Root(o.Address) != root || len(own) < len(members) || !slices.Equal(own[:len(members)], members) ||
				!ir.IsPure(o) || o.Type().Align() > element.Align() {
				break
			}
			problem = "its array may be written before it is read; 'readonly' or 'restrict' would rule that out"
			if isPromised := !isPlainlyWritten && hint.Pos() < o.Pos() && o.Pos() < hint.ReadOnlyUntil; o.ReadOnly || isPromised || !mayHaveChanged {
				reads = append(reads, o)
			}
		case *ir.For, *ir.Loop:
			// An iteration may see what the last one wrote, unless they are independent.
			if loop, ok := o.(*ir.Loop); !ok || loop.Mode != ir.Independent {
				mayHaveChanged = mayHaveChanged || flow.Alone(o).Contains(writesDeviceMemory)
			}
		}
		mayHaveChanged = mayHaveChanged || writesDeviceMemory(o)
		return true
	})
	if len(reads) > 0 {
		problem = ""
	}
	return reads, problem
}

// membersTo lists the members on the way from an address's root.
func membersTo(address ir.Value) (indexes []int) {
	for ; address != nil; address = flow.Base(address) {
		if member, ok := address.(*ir.GetMember); ok {
			indexes = slices.Insert(indexes, 0, member.Index)
		}
	}
	return indexes
}

// writesDeviceMemory reports whether an op itself may write, or see another thread write, more than a variable of the kernel.
func writesDeviceMemory(o ir.Op) bool {
	switch o := o.(type) {
	case *ir.Load:
		return !ir.IsPure(o)
	case *ir.Call:
		return !flow.IsPureCall(o)
	case *ir.AtomicUpdate, *ir.Critical:
		return true
	}
	address := flow.Written(o)
	return address != nil && !isKernelVariable(flow.Root(address))
}

// expandCaches replaces the hints in a region that a team runs.
func (g *gpuCode) expandCaches(region *ir.Region, t team) {
	for i := 0; region != nil && i < len(region.Ops); i++ {
		switch o := region.Ops[i].(type) {
		case *ir.Cache:
			b, scope := ir.NewBuilder(o.Pos()), &ir.Region{Ops: region.Ops[i+1:], Result: region.Result}
			g.caches.note(o, g.expandCache(b, o, scope, t))
			region.Ops, region.Result = slices.Concat(region.Ops[:i], b.Region.Ops, scope.Ops), scope.Result
			i += len(b.Region.Ops) - 1
		case *ir.Loop:
			g.expandCaches(o.Body, t.inside(o))
		default:
			for _, inner := range o.Regions() {
				g.expandCaches(inner, t)
			}
		}
	}
}

// cacheCopy is a section in shared memory.
type cacheCopy struct {
	// first is the section's address in the device's memory, and firstRow its row there.
	first, firstRow ir.Value
	// pitch and sharedPitch are the bytes from row to row in the original and in the copy. With one row, pitch is 0.
	rows, pitch, sharedPitch int64
	// width is the bytes of each row that the copy has.
	width, shared ir.Value
}

// expandCache builds the copy and has the scope read it, if that can be done. It returns the hint's fate.
func (g *gpuCode) expandCache(b *ir.Builder, hint *ir.Cache, scope *ir.Region, t team) string {
	reads, problem := g.launch.readsOf(hint, scope)
	if problem != "" {
		return pass.CacheIgnored + problem
	}
	if t == oneThread || !ir.Has[*ir.Loop](scope) {
		return pass.CacheIgnored + "it is neither at the top of a loop over a block's threads, nor before such a loop"
	}
	element, columns := cachedElement(hint), hint.Bounds[0].(*ir.Bounds)
	c := cacheCopy{first: hint.Var, rows: 1}
	room, isKnown := ir.AsInt(columns.Extent)
	if !isKnown {
		room = varyingCacheBytes[t] / element.Size()
	}
	if len(hint.Bounds) == 2 {
		c.rows, _ = ir.AsInt(b.Part(hint.Bounds[1], ir.Extent))
	}
	c.sharedPitch = room * element.Size()
	bytes := c.rows * c.sharedPitch
	if max(room, c.rows) > blockSharedBudget || bytes <= 0 || !g.launch.fitsShared(t, ir.Index(bytes), element) {
		return pass.CacheIgnored + "it does not fit in shared memory"
	}
	start := b.Binary(ir.Mul, columns.Lower, ir.Index(element.Size()))
	if len(hint.Bounds) == 2 {
		c.pitch = hint.Var.Type().Elem.Size()
		lower := b.Part(hint.Bounds[1], ir.LowerBound)
		c.firstRow, start = b.Binary(ir.Add, c.rowOf(b, hint.Var), lower), b.Binary(ir.Add, start, b.Binary(ir.Mul, lower, ir.Index(c.pitch)))
	}
	c.first = moveBy(b, hint.Var, start)
	c.width = b.Binary(ir.Mul, b.Larger(b.Smaller(columns.Extent, ir.Index(room)), ir.Index(0)), ir.Index(element.Size()))
	isPresent := g.launch.isPresent(b, flow.Root(hint.Var), c.first, b.Binary(ir.Add, c.width, ir.Index((c.rows-1)*c.pitch)), element.Align())
	c.shared = g.inSharedMemory(t, ir.Index(bytes), element)
	b.If(isPresent, func() { c.fill(b, ir.NewInt("", min(element.Align(), 8), false)) }, nil)
	c.width = b.Select(isPresent, c.width, ir.Index(0))
	ir.Expand(scope, func(b *ir.Builder, load *ir.Load) ir.Value {
		if slices.Contains(reads, load) {
			return c.read(b, load)
		}
		b.Append(load)
		return nil
	})
	return fmt.Sprintf("takes %d bytes of shared memory for each %s on a GPU", bytes, map[team]string{oneBlock: "block", oneWarp: "warp"}[t])
}

// isPresent tests whether some bytes are aligned, and lie in the data that the host finds for an argument.
func (l *gpuLaunch) isPresent(b *ir.Builder, argument, first, bytes ir.Value, alignment int64) ir.Value {
	limits := l.host.Decay(l.host.Temporary(ir.ArrayOf(ir.Long, 2)))
	l.CallRuntime(l.host, rt.PresentRange, argument, limits)
	start, end, address := l.host.Load(limits), l.host.Load(l.host.Stride(limits, ir.Index(1))), b.Convert(first, ir.Long)
	isWithin := b.Binary(ir.And, b.Compare(ir.GreaterEqual, address, start), b.Compare(ir.LessEqual, address, b.Binary(ir.Sub, end, bytes)))
	return b.Binary(ir.And, isWithin, b.Compare(ir.Equal, b.Binary(ir.And, address, ir.Index(alignment-1)), ir.Index(0)))
}

// rowOf adds up the steps of whole rows on the way to an address. It spares a division, and a read
// that it misjudges just misses the copy.
func (c *cacheCopy) rowOf(b *ir.Builder, address ir.Value) ir.Value {
	row := ir.Index(0)
	for ; address != nil; address = flow.Base(address) {
		if stride, ok := address.(*ir.PtrStride); ok && stride.Type().Elem.Size() == c.pitch {
			row = b.Binary(ir.Add, row, stride.Index)
		}
	}
	return row
}

func (c *cacheCopy) fill(b *ir.Builder, word *ir.Type) {
	loop := &ir.Loop{Mode: ir.Independent, Level: ir.Vector, Body: &ir.Region{}}
	offsets := func(count ir.Value, step int64) ir.Value {
		if ir.IsInt(count, 1) {
			return ir.Index(0)
		}
		loop.Dimensions = append(loop.Dimensions, ir.Dimension{First: ir.Index(0), Step: ir.Index(step), Count: count})
		return loop.Body.AddParam(ir.Long)
	}
	row, column := offsets(ir.Index(c.rows), 1), offsets(b.Binary(ir.Div, c.width, ir.Index(word.Size())), word.Size())
	b.Into(loop.Body, func() {
		place := func(base ir.Value, pitch int64) ir.Value {
			return b.Offset(base, b.Exact(ir.Add, b.Exact(ir.Mul, row, ir.Index(pitch)), column), word)
		}
		punned := ir.Access{MayAlias: true}
		value := ir.Emit(b, word, &ir.Load{Address: place(c.first, c.pitch), Access: punned})
		ir.Do(b, &ir.Store{Value: value, Address: place(c.shared, c.sharedPitch), Access: punned})
	})
	if len(loop.Dimensions) == 0 {
		b.Append(loop.Body.Ops...)
	} else {
		ir.Do(b, loop)
	}
}

// read takes a value from the copy if that has it, and else from the original.
func (c *cacheCopy) read(b *ir.Builder, load *ir.Load) ir.Value {
	isBelow := func(index, count ir.Value) ir.Value {
		unsigned := ir.NewInt("", 8, false)
		return b.Compare(ir.Less, b.Convert(index, unsigned), b.Convert(count, unsigned))
	}
	t, row := load.Type(), ir.Index(0)
	if c.pitch != 0 {
		row = b.Binary(ir.Sub, c.rowOf(b, load.Address), c.firstRow)
	}
	column := b.Binary(ir.Sub, b.Binary(ir.Sub, b.Convert(load.Address, ir.Long), b.Convert(c.first, ir.Long)), b.Binary(ir.Mul, row, ir.Index(c.pitch)))
	isHit := b.Binary(ir.And, isBelow(row, ir.Index(c.rows)), isBelow(column, b.Larger(b.Binary(ir.Sub, c.width, ir.Index(t.Size()-1)), ir.Index(0))))
	copied := b.Yielding(func() ir.Value {
		address := b.Offset(c.shared, b.Binary(ir.Add, b.Binary(ir.Mul, row, ir.Index(c.sharedPitch)), column), t)
		return ir.Emit(b, t, &ir.Load{Address: address, Access: ir.Access{Align: load.Align, MayAlias: true, InSharedMemory: true}})
	})
	original := ir.CloneOp(load, map[ir.Value]ir.Value{})
	return b.Ternary(isHit, copied, &ir.Region{Ops: []ir.Op{original}, Result: original})
}
