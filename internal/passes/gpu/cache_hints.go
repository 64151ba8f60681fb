package gpu

import (
	"cmp"
	"slices"

	"accgo/internal/analysis/flow"
	"accgo/internal/analysis/loops"
	"accgo/internal/ir"
	"accgo/internal/passes/pass"
)

// SiftCacheHints removes the cache hints that no copy in shared memory could serve, so that they have no say in the
// mapping. That includes all those in routines and in code for a CPU. The module keeps the reasons.
//
//	acc.cache a[i:3]
//	b[i] = c[i]          =>     b[i] = c[i]      and the fate "nothing after it reads its array"
func SiftCacheHints(c *pass.Context) {
	for _, function := range c.Module.Functions {
		if function.Devices&c.GPUKinds() == 0 {
			pass.DropCaches(function.Body, func(*ir.Cache) bool { return true })
		}
	}
	for routine := range routines(c) {
		dropHints(c.Module, routine.Body, func(*ir.Cache) string { return "a routine has no shared memory" })
	}
	for k := range constructs(c) {
		problems := k.findHintProblems()
		dropHints(c.Module, k.function.Body, func(hint *ir.Cache) string { return problems[hint] })
	}
}

func dropHints(module *ir.Module, body *ir.Region, problemOf func(*ir.Cache) string) {
	pass.DropCaches(body, func(hint *ir.Cache) bool {
		problem := problemOf(hint)
		if problem != "" {
			noteIgnored(module, hint, problem)
		}
		return problem != ""
	})
}

// findHintProblems says, of each hint in a construct that cannot serve, why not.
func (k *construct) findHintProblems() map[*ir.Cache]string {
	problems := map[*ir.Cache]string{}
	for _, hint := range ir.All[*ir.Cache](k.function.Body) {
		problems[hint] = "it is outside the parallel loops"
	}
	for _, gangs := range ir.All[*ir.Gangs](k.function.Body) {
		hints := ir.All[*ir.Cache](gangs.Body)
		if len(hints) > 0 {
			k.markReadOnly(gangs.Body)
		}
		for _, hint := range hints {
			problems[hint] = k.hintProblem(gangs, hint)
		}
	}
	return problems
}

func (k *construct) hintProblem(gangs *ir.Gangs, hint *ir.Cache) string {
	path := flow.PathTo(gangs.Body, hint)
	region := path[len(path)-1].Region
	scope := &ir.Region{Ops: region.Ops[slices.Index(region.Ops, ir.Op(hint))+1:]}
	if _, problem := k.cacheableReads(hint, scope); problem != "" {
		return problem
	}
	for _, loop := range ir.All[*ir.Loop](gangs.Body) {
		needsTiles := loop.Body == region && (loop.Level&ir.Vector != 0 || !ir.Has[*ir.Loop](scope))
		if needsTiles && !mayReorder(loop, loops.LoneGangLoop(gangs)) {
			return "its gang loop has 'static', or is not all that its construct runs"
		}
	}
	return ""
}

// fateOf returns the module's record for a hint, which it adds if there is none.
func fateOf(module *ir.Module, hint *ir.Cache) *ir.CacheFate {
	for i, fate := range module.CacheFates {
		if fate.At == hint.Pos() && fate.Name == hint.Name {
			return &module.CacheFates[i]
		}
	}
	module.CacheFates = append(module.CacheFates, ir.CacheFate{At: hint.Pos(), Name: hint.Name})
	return &module.CacheFates[len(module.CacheFates)-1]
}

// noteIgnored keeps the first reason to ignore a hint, unless some copy of the hint is used.
func noteIgnored(module *ir.Module, hint *ir.Cache, reason string) {
	fate := fateOf(module, hint)
	fate.Text = cmp.Or(fate.Text, reason)
}

func noteUsed(module *ir.Module, hint *ir.Cache, effect string) {
	fate := fateOf(module, hint)
	fate.IsUsed = true
	fate.Text = effect
}

// reportCacheFates makes a remark on each hint, in the order of the source.
func reportCacheFates(c *pass.Context) {
	fates := c.Module.CacheFates
	c.Module.CacheFates = nil
	slices.SortFunc(fates, func(x, y ir.CacheFate) int {
		return cmp.Or(cmp.Compare(x.At, y.At), cmp.Compare(x.Name, y.Name))
	})
	for _, fate := range fates {
		if fate.IsUsed {
			c.RemarkOnCache(fate.At, fate.Name, fate.Text)
		} else {
			c.RemarkOnCache(fate.At, fate.Name, pass.CacheIgnored+fate.Text)
		}
	}
}

// cachesForBlock reports whether a gang loop has hints before its vector loops that a warp has no room for.
func cachesForBlock(loop *ir.Loop) bool {
	total := 0.0
	loop.Body.Walk(func(o ir.Op) bool {
		if hint, ok := o.(*ir.Cache); ok && bytesForWarp(hint) <= blockSharedBudget {
			total += bytesForWarp(hint)
		}
		inner, isLoop := o.(*ir.Loop)
		return !isLoop || inner.Level&laneLevels == 0
	})
	return total > warpSharedBudget
}

// bytesForWarp returns the size of a warp's copy. It is a float so that it cannot overflow.
func bytesForWarp(hint *ir.Cache) float64 {
	bytes := float64(cachedElement(hint).Size())
	for _, bounds := range hint.Bounds {
		extent, isKnown := ir.AsInt(bounds.(*ir.Bounds).Extent)
		if !isKnown {
			return float64(varyingCacheBytes[ir.OneWarp])
		}
		bytes *= float64(extent)
	}
	return bytes
}

// cachedElement returns the type that a hint's innermost bounds count, or nil if its shape can have no copy.
func cachedElement(hint *ir.Cache) *ir.Type {
	t := hint.Var.Type().Elem
	if t.HasVariableSize() || len(hint.Bounds) > 2 || !hasUnitStrides(hint.Operand) {
		return nil
	}
	if len(hint.Bounds) == 2 {
		varies := func(v ir.Value) bool { return !ir.IsConstant(v.(*ir.Bounds).Extent) }
		if t.Kind != ir.ArrayKind || slices.ContainsFunc(hint.Bounds, varies) {
			return nil
		}
		t = t.Elem
	}
	if t.Kind == ir.VoidKind || t.Size() == 0 || t.Size()%t.Align() != 0 {
		return nil
	}
	return t
}

// cacheableReads returns the loads in a hint's scope that a copy made at its start could serve, or why there are none.
func (k *construct) cacheableReads(hint *ir.Cache, scope *ir.Region) (reads []*ir.Load, problem string) {
	root := flow.Root(hint.Var)
	switch {
	case cachedElement(hint) == nil:
		return nil, "it is neither a part of one row, " +
			"nor a rectangle of constant size in an array with rows of constant size"
	case k.pointers[root] == nil:
		return nil, "its array is private, or is reached through a pointer in memory"
	case flow.HasEntry(scope):
		return nil, "a jump may pass it by"
	}
	breaksPromise := flow.UsesIn(scope).Through(root).Writes
	isRead, mayHaveChanged := false, false
	scope.Walk(func(o ir.Op) bool {
		if load, ok := o.(*ir.Load); ok && readsArrayOf(hint, load) {
			isRead = true
			isPromised := !breaksPromise && hint.Pos() < load.Pos() && load.Pos() < hint.ReadOnlyUntil
			if load.ReadOnly || isPromised || !mayHaveChanged {
				reads = append(reads, load)
			}
		}
		mayHaveChanged = mayHaveChanged || writesDeviceMemory(o) || carriesWrites(o)
		return true
	})
	switch {
	case !isRead:
		return nil, "nothing after it reads its array"
	case len(reads) == 0:
		return nil, "its array may be written before it is read; 'readonly' or 'restrict' would rule that out"
	}
	return reads, ""
}

// readsArrayOf reports whether a load is from a hint's array, and is one that a copy could serve.
func readsArrayOf(hint *ir.Cache, load *ir.Load) bool {
	if flow.Root(load.Address) != flow.Root(hint.Var) {
		return false
	}
	members, own := membersTo(hint.Var), membersTo(load.Address)
	isInside := len(own) >= len(members) && slices.Equal(own[:len(members)], members)
	return isInside && ir.IsPure(load) && load.Type().Align() <= cachedElement(hint).Align()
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

// carriesWrites reports whether an op is a loop in which an iteration may see what the last one wrote.
func carriesWrites(o ir.Op) bool {
	loop, isCounted := o.(*ir.Loop)
	isInOrder := ir.Is[*ir.For](o) || isCounted && loop.Mode != ir.Independent
	return isInOrder && flow.Alone(o).Contains(writesDeviceMemory)
}

// writesDeviceMemory reports whether an op itself may write more than a variable of the kernel, or may see another
// thread do so.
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
