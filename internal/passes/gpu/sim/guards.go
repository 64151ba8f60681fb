package sim

import (
	"cmp"
	"slices"

	"accgo/internal/abi"
	"accgo/internal/abi/rt"
	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
	"accgo/internal/passes/gpu/library"
	"accgo/internal/passes/pass"
)

// guardAccesses has the runtime stop a kernel or a routine where a GPU would fault. The host's processors could follow
// any pointer.
//
//	%x = cir.load %p {through = "s.v"}      =>      cir.call @accgo1_gpu_access(site, %p, base, 8, 8, 0)
//	                                                %x = cir.load %p
func guardAccesses(c *pass.Context, function *ir.Function) {
	g := &guarder{Context: c, function: function, names: map[ir.Value]string{}, sites: map[siteKey]ir.Value{}}
	for _, o := range ir.All[ir.Op](function.Body) {
		for _, a := range accessesOf(o) {
			root := flow.Root(a.address)
			g.names[root] = cmp.Or(g.names[root], a.name)
		}
	}
	constants := g.passedConstants()
	function.Body.Rewrite(func(b *ir.Builder, o ir.Op) ir.Value {
		for _, a := range accessesOf(o) {
			g.guard(b, o, a)
		}
		g.appendWithHeap(b, o)
		return nil
	})
	function.Body.Prepend(constants.Ops...)
}

type guarder struct {
	*pass.Context
	function *ir.Function
	// names has what the source calls each pointer, for the accesses that passes have made and that have no name.
	names map[ir.Value]string
	sites map[siteKey]ir.Value
}

type siteKey struct {
	file, name string
	line       int
}

type access struct {
	// bytes is nil for a string that is printed. One byte of that is read, unless it is null.
	address, bytes ir.Value
	// alignment is what the code assumes of the address.
	alignment int64
	isWrite   bool
	name      string
}

func accessesOf(o ir.Op) []access {
	scalar := func(address ir.Value, alignment int64, isWrite bool, name string) []access {
		return []access{{address, ir.Index(address.Type().Elem.Size()), alignment, isWrite, name}}
	}
	switch o := o.(type) {
	case *ir.Load:
		return scalar(o.Address, assumedAlignment(o.Access, o.Type()), false, o.Through)
	case *ir.Store:
		return scalar(o.Address, assumedAlignment(o.Access, o.Value.Type()), true, o.Through)
	case *ir.AtomicUpdate:
		return scalar(o.Address, o.Type().Size(), true, o.Through)
	case *ir.Fill:
		return []access{{o.Address, o.Bytes, 1, true, o.Through}}
	case *ir.Copy:
		return []access{{o.From, o.Bytes, 1, false, o.FromName}, {o.To, o.Bytes, 1, true, o.ToName}}
	case *ir.Call:
		return readsOf(o)
	}
	return nil
}

// assumedAlignment returns what the instructions of an access need, which is never more than its size.
func assumedAlignment(access ir.Access, t *ir.Type) int64 {
	return min(cmp.Or(access.Align, t.Align()), t.Size()&-t.Size())
}

// readsOf returns the first byte of each string or block that a function of the library surely reads.
func readsOf(call *ir.Call) (reads []access) {
	name := flow.HostFunctionOf(call.Callee)
	for _, text := range library.PrintedStrings(call) {
		reads = append(reads, access{text, nil, 1, false, "the argument of " + name})
	}
	switch name {
	case "strlen", "strcmp", "puts":
		for _, text := range call.Args {
			reads = append(reads, access{text, ir.Index(1), 1, false, "the argument of " + name})
		}
	case "memcmp":
		for _, block := range call.Args[:2] {
			reads = append(reads, access{block, call.Args[2], 1, false, "the argument of " + name})
		}
	}
	return reads
}

// isSurelyValid is true of local variables, shared memory, the code's own constants and the library's own data.
func isSurelyValid(address ir.Value) bool {
	switch root := flow.Root(address).(type) {
	case *ir.Alloca, *ir.GridValue:
		return true
	case *ir.Global:
		return !root.HasDeviceCopy()
	}
	call, isCall := flow.Origin(address).(*ir.Call)
	return isCall && isLibraryData(call)
}

// isLibraryData reports whether a call gives something of the host library's own, as errno's address is.
func isLibraryData(call *ir.Call) bool {
	return flow.HostFunctionOf(call.Callee) != "" && len(call.Args) == 0
}

func (g *guarder) guard(b *ir.Builder, o ir.Op, a access) {
	if isSurelyValid(a.address) {
		return
	}
	base := flow.Root(a.address)
	file, line := g.Module.LocateForProgram(cmp.Or(o.Pos(), g.function.At))
	key := siteKey{file, cmp.Or(a.name, g.names[base], "a pointer"), line}
	if g.sites[key] == nil {
		text := g.Module.Text
		site := abi.Site{File: text(file), Function: text(""), Name: text(key.name), Line: int64(line)}
		g.sites[key] = g.Module.AddTable("accgo.access", abi.Words(site)...)
	}
	if a.bytes == nil {
		a.bytes = b.Convert(b.Convert(a.address, ir.Bool), ir.Long)
	}
	g.CallRuntime(b, rt.GPUAccess, g.sites[key], a.address, base, a.bytes, ir.Index(a.alignment), ir.Truth(a.isWrite))
}

// passedConstants builds the calls that announce each constant whose address may reach a guarded access.
func (g *guarder) passedConstants() *ir.Region {
	b := ir.NewBuilder(g.function.At)
	uses := flow.UsesIn(g.function.Body)
	seen := map[*ir.Global]bool{}
	g.function.Body.EachUse(func(_ ir.Op, place *ir.Value) {
		global, ok := (*place).(*ir.Global)
		if !ok || seen[global] || global.Elem.Kind == ir.FunctionKind {
			return
		}
		seen[global] = true
		if !global.HasDeviceCopy() && global.Elem.IsComplete() && uses.Through(global).Escapes {
			g.CallRuntime(b, rt.GPUConstant, global, ir.Index(global.Elem.Size()))
		}
	})
	return b.Region
}

// appendWithHeap appends an op, and tells the runtime of what it takes from the device's heap or gives back.
func (g *guarder) appendWithHeap(b *ir.Builder, o ir.Op) {
	change, ok := pass.HeapChangeOf(b, o)
	if ok && change.Freed != ir.Null {
		// Another thread may get the memory as soon as it is free.
		g.CallRuntime(b, rt.GPUHeap, change.Freed, ir.Null, ir.Index(0))
	}
	b.Append(o)
	if ok && change.Allocated != ir.Null {
		g.CallRuntime(b, rt.GPUHeap, ir.Null, change.Allocated, change.Size)
	}
}

// getsHostMemory reports whether a function may be given memory by host code, which no GPU could call. There has been
// a warning of that, and what it then does with its pointers cannot be judged.
func getsHostMemory(function *ir.Function) bool { return callsHostForMemory(function.Body) }

func callsHostForMemory(region *ir.Region) (found bool) {
	region.Walk(func(o ir.Op) bool {
		if arm, ok := library.TakenArm(o); ok {
			found = found || callsHostForMemory(arm)
			return false
		}
		call, isCall := o.(*ir.Call)
		use := library.UseOf(o)
		if !isCall || use == nil || isLibraryData(call) {
			return true
		}
		// What the runtime gives, such as the workspace of a reduction, is device memory.
		if use.IsOfRuntime() {
			return true
		}
		mayBeSet := func(v ir.Value) bool { return v.Type().IsDataPointer() && v.Type().Elem.IsDataPointer() }
		found = found || use.Function == nil && (call.Type().IsDataPointer() || slices.ContainsFunc(call.Args, mayBeSet))
		return true
	})
	return found
}
