package nvptx

import (
	"slices"

	"accgo/internal/abi"
	"accgo/internal/abi/rt"
	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
	"accgo/internal/passes/gpu/library"
	"accgo/internal/ptx"
)

// The device library needs some variables, which each image that uses them defines.
const (
	locksSymbol   = rt.Prefix + "locks"
	locksBytes    = 61 * 4
	mailboxSymbol = rt.Prefix + "mailbox"
	targetsSymbol = rt.Prefix + "targets"
)

// exitSymbol is the device library's exit. The function with the usual name serves objects that have no mailbox.
const exitSymbol = rt.Prefix + "exit"

// The functions of the driver and of LLVM that kernels call.
const (
	driverPrintf   = "vprintf"
	memoryFence    = "llvm.nvvm.membar.gl"
	isStackAddress = "llvm.nvvm.isspacep.local"
)

// lower replaces what a function expects of a host: its library, its atomics and the addresses of its variables.
func (x *imageBuilder) lower(function *ir.Function) {
	body := function.Body
	ir.Expand(body, func(b *ir.Builder, choice *ir.If) ir.Value {
		if arm, ok := library.TakenArm(choice); ok {
			b.Append(arm.Ops...)
			return arm.Result
		}
		b.Append(choice)
		return nil
	})
	atomics := atomicLowering{imageBuilder: x, uses: flow.UsesIn(body), inKernel: function.Kernel != nil}
	body.Rewrite(func(b *ir.Builder, o ir.Op) ir.Value {
		if use := library.UseOf(o); use != nil {
			return x.callLibrary(b, use, o.Type())
		}
		return atomics.lowerOp(b, o)
	})
	body.RemoveUnused()
	x.loadVariableAddresses(function)
}

// loadVariableAddresses makes a function take the address of each of the host's variables from the image's table.
func (x *imageBuilder) loadVariableAddresses(function *ir.Function) {
	b := ir.NewBuilder(function.At)
	addresses := map[ir.Value]ir.Value{}
	function.Body.EachUse(func(_ ir.Op, place *ir.Value) {
		global, ok := (*place).(*ir.Global)
		if !ok || global.Host == nil || addresses[global] != nil {
			return
		}
		if !slices.Contains(x.variables, global) {
			x.variables = append(x.variables, global)
		}
		slot := b.Stride(b.Decay(x.addresses), ir.Index(int64(slices.Index(x.variables, global))))
		address := ir.Emit(b, ir.Address, &ir.Load{Address: slot, Access: ir.Access{ReadOnly: true}})
		addresses[global] = b.Convert(address, global.Type())
	})
	function.Body.Replace(addresses)
	function.Body.Prepend(b.Region.Ops...)
}

// call calls a function that the image does not define.
func (x *imageBuilder) call(b *ir.Builder, symbol string, result *ir.Type, args ...ir.Value) ir.Value {
	signature := ir.FunctionOf(result)
	for _, arg := range args {
		signature.Params = append(signature.Params, arg.Type())
	}
	return b.Convert(b.Call(x.image.Module.DeclareFunction(symbol, signature), args...), result)
}

// heapFunctions is those of the device library that allocate.
var heapFunctions = []string{rt.SharedAllocate.Symbol, "malloc", "calloc", "realloc"}

func (x *imageBuilder) callLibrary(b *ir.Builder, use *library.Use, result *ir.Type) ir.Value {
	symbol, args := use.Name, slices.Clone(use.Args)
	if use.Function != nil {
		symbol = use.Function.Symbol
		x.image.NeedsMath = x.image.NeedsMath || use.Function.NeedsMath
	}
	stream := ir.Number(ir.Int, int64(use.Stream))
	if format, prints := library.FormatIndex(use.Name); prints {
		values := abi.Pack(b, args[format+1:]...)
		if use.Stream != ir.StandardError {
			return x.call(b, driverPrintf, ir.Int, args[format], values)
		}
		symbol, args = ptx.Lookup("fprintf").Symbol, []ir.Value{stream, args[format], values}
	} else if index, hasStream := ptx.StreamIndex(use.Name); hasStream {
		args[index] = stream
	} else if use.Name == "exit" {
		symbol = exitSymbol
	}
	x.provideFor(use)
	return x.call(b, symbol, result, args...)
}

// provideFor gives the image what a function of the library needs.
func (x *imageBuilder) provideFor(use *library.Use) {
	image := x.image
	image.NeedsLibrary = true
	image.Flags |= abi.FlagIf(slices.Contains(heapFunctions, use.Name), abi.UsesHeap)
	mayEnd := slices.Contains([]string{"exit", rt.HostOnly.Symbol, rt.FindRoutine.Symbol, rt.Stop.Symbol}, use.Name)
	if mayEnd || use.Stream != ir.UnknownStream {
		x.defineVariable(mailboxSymbol, ir.Address.Size())
		image.Flags |= abi.FlagIf(mayEnd || use.Stream == ir.StandardError, abi.UsesMailbox)
	}
	switch use.Name {
	case rt.AtomicLock.Symbol:
		x.defineVariable(locksSymbol, locksBytes)
	case rt.FindRoutine.Symbol:
		x.defineVariable(targetsSymbol, ir.Address.Size())
		// The driver cannot tell how much stack the routine that is found will need.
		image.Flags |= abi.CallsPointers | abi.Recurses
	}
}

func (x *imageBuilder) defineVariable(name string, bytes int64) {
	module := x.image.Module
	if !slices.ContainsFunc(module.Globals, func(g *ir.Global) bool { return g.Name == name }) {
		variable := &ir.Global{Name: name, Elem: ir.ArrayOf(ir.Byte, bytes), IsDeviceVariable: true}
		module.Globals = append(module.Globals, variable)
	}
}

// atomicLowering leaves only the atomics that PTX has: relaxed updates of memory other than a thread's stack.
type atomicLowering struct {
	*imageBuilder
	uses     flow.Uses
	inKernel bool
}

// lowerOp makes a sequentially consistent access a relaxed one between fences.
func (a atomicLowering) lowerOp(b *ir.Builder, o ir.Op) ir.Value {
	ordering := orderingOf(o)
	if ordering == nil || *ordering != ir.Sequential {
		return a.lowerRelaxed(b, o)
	}
	*ordering = ir.Relaxed
	a.call(b, memoryFence, ir.Void)
	result := a.lowerRelaxed(b, o)
	a.call(b, memoryFence, ir.Void)
	return result
}

func orderingOf(o ir.Op) *ir.Ordering {
	switch o := o.(type) {
	case *ir.Load:
		return &o.Ordering
	case *ir.Store:
		return &o.Ordering
	case *ir.AtomicUpdate:
		return &o.Ordering
	}
	return nil
}

func (a atomicLowering) lowerRelaxed(b *ir.Builder, o ir.Op) ir.Value {
	switch o := o.(type) {
	case *ir.Load:
		relaxedAsVolatile(&o.Access)
	case *ir.Store:
		if o.AnyWins && !flow.IsLocal(flow.Root(o.Address)) {
			// PTX defines the outcome of a race only among relaxed stores.
			o.Ordering = ir.Relaxed
		}
		relaxedAsVolatile(&o.Access)
	case *ir.AtomicUpdate:
		return a.lowerUpdate(b, o)
	}
	b.Append(o)
	return nil
}

// relaxedAsVolatile relies on PTX counting a volatile access as a relaxed one, and allowing it in any memory.
func relaxedAsVolatile(access *ir.Access) {
	if access.Ordering == ir.Relaxed {
		access.Ordering = ir.NotAtomic
		access.Volatile = true
	}
}

// lowerUpdate makes an update of the thread's stack a plain one. Where the address does not tell, it tests.
func (a atomicLowering) lowerUpdate(b *ir.Builder, update *ir.AtomicUpdate) ir.Value {
	root := a.uses.RootThroughVariables(update.Address)
	if ir.Is[*ir.GridValue](root) || ir.Is[*ir.Param](root) && a.inKernel {
		b.Append(update)
		return nil
	}
	plain := b.Yielding(func() ir.Value {
		old := b.Load(update.Address)
		b.Store(b.Inline(update.Body, old), update.Address)
		return old
	})
	isOnStack := ir.Truth(true)
	if !ir.Is[*ir.Alloca](root) {
		isOnStack = a.call(b, isStackAddress, ir.Bool, update.Address)
	}
	atomic := ir.CloneOp(update, map[ir.Value]ir.Value{})
	return b.Ternary(isOnStack, plain, &ir.Region{Ops: []ir.Op{atomic}, Result: atomic})
}
