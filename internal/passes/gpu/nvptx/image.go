package nvptx

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"accgo/internal/abi"
	"accgo/internal/analysis/flow"
	"accgo/internal/device"
	"accgo/internal/ir"
	"accgo/internal/passes/gpu"
	"accgo/internal/passes/pass"
	"accgo/internal/ptx"
)

// lockBytes is the size of accgo1_locks in the device library.
const lockBytes = 61 * 4

// imageBuilder moves the kernels and routines for nvidia into a module of their own.
type imageBuilder struct {
	*pass.Context
	image *ir.Image
	// state is 1 for a function that is being added, and 2 for a symbol that has been.
	state map[ir.Value]int
	// variables are the host's that the code uses, and addresses the table of their device copies.
	variables []*ir.Global
	addresses *ir.Global
}

// MakeImage leaves the host a description of the GPU's code, to which the driver adds the PTX.
func MakeImage(c *pass.Context) {
	if c.Module.Kinds()&device.Nvidia == 0 {
		return
	}
	digest := sha256.Sum256([]byte(c.Module.String()))
	name := fmt.Sprintf("accgo_%x", digest[:8])
	x := &imageBuilder{
		Context: c, state: map[ir.Value]int{}, image: &ir.Image{Name: name, Module: &ir.Module{File: c.Module.File}},
		addresses: &ir.Global{Name: name, Elem: ir.ArrayOf(ir.Address, 0), IsDeviceVariable: true},
	}
	descriptor := c.Module.Descriptor
	for _, function := range slices.Clone(c.Module.Functions) {
		if function.Devices == device.Nvidia && function.Linkage == ir.Exported {
			x.add(function)
		}
	}
	for _, kernel := range slices.Clone(c.Module.Functions) {
		if kernel.Kernel == nil || kernel.Devices != device.Nvidia {
			continue
		}
		x.add(kernel)
		kernel.Name = fmt.Sprintf("%s$%d$%x", ptx.Name(strings.Replace(kernel.SourceName, ".acc", "", 1)), len(x.image.Module.Functions), digest[:4])
		record := abi.KernelOf(c.Module, kernel)
		record.Module = descriptor
		kernel.Kernel.Descriptor.Words = abi.Words(record)
	}
	c.Module.Functions = slices.DeleteFunc(c.Module.Functions, func(f *ir.Function) bool { return x.state[f] != 0 && f.Devices == device.Nvidia })
	c.Module.Image = x.image
	descriptor.Words = abi.Words(abi.ModuleWithImage{Module: abi.ModuleOf(c.Module), Image: x.describe()})
}

// describe builds the accgo_image.
func (x *imageBuilder) describe() ir.Value {
	image := x.image
	for _, routine := range image.Exports {
		// Through this symbol a link learns that a shared library has the routine.
		x.Module.Functions = append(x.Module.Functions, &ir.Function{Name: routine, Signature: ir.FunctionOf(ir.Void), Linkage: ir.Exported, Role: ir.HostCode, Body: &ir.Region{}})
	}
	if len(image.Module.Functions) == 0 {
		return ir.Null
	}
	if len(image.Imports) > 0 && len(image.Exports) > 0 {
		// A cycle may go through another file.
		image.Flags |= abi.Recurses
	}
	var variables []ir.Value
	for _, global := range x.variables {
		variables = append(variables, abi.Words(abi.GlobalOf(x.Module, global))...)
	}
	if x.addresses.Elem = ir.ArrayOf(ir.Address, int64(len(x.variables))); len(x.variables) > 0 {
		image.Module.Globals = append(image.Module.Globals, x.addresses)
	}
	names := func(symbols []string) ir.Value {
		var words []ir.Value
		for _, symbol := range symbols {
			words = append(words, x.Module.Text(ptx.Name(symbol)))
		}
		return x.Module.AddTable("accgo.names", append(words, ir.Null)...)
	}
	image.PTX = x.Module.AddString("")
	return x.Module.AddTable("accgo.image", image.PTX, ir.Index(image.Flags), x.Module.Text(image.Name), ir.Index(int64(len(x.variables))),
		x.Module.AddTable("accgo.globals", append(variables, ir.Null)...), names(image.Imports), names(image.Exports), names(nil))
}

// add brings a symbol into the image, with all that it uses.
func (x *imageBuilder) add(v ir.Value) {
	if _, isSymbol := v.(ir.Symbol); !isSymbol || v == ir.Value(x.addresses) || x.state[v] != 0 {
		x.image.Flags |= abi.FlagIf(x.state[v] == 1, abi.Recurses)
		return
	}
	x.state[v] = 1
	defer func() { x.state[v] = 2 }()
	module := x.image.Module
	if global, ok := v.(*ir.Global); ok {
		module.Globals = append(module.Globals, global)
		for _, word := range global.Words {
			x.add(word)
		}
		return
	}
	function := v.(*ir.Function)
	if function.Devices != device.Nvidia {
		// It has been declared in the image.
		return
	}
	module.Functions = append(module.Functions, function)
	switch {
	case function.Body == nil:
		x.image.Imports, function.Linkage = append(x.image.Imports, function.Name), ir.External
	case function.Linkage == ir.Exported:
		x.image.Exports = append(x.image.Exports, function.Name)
	}
	if function.Name = ptx.Name(function.Name); function.Body != nil {
		x.lower(function)
		function.Body.EachUse(func(_ ir.Op, place *ir.Value) { x.add(*place) })
	}
}

// call calls a function that the library, the driver or LLVM defines.
func (x *imageBuilder) call(b *ir.Builder, symbol string, result *ir.Type, args ...ir.Value) ir.Value {
	signature := ir.FunctionOf(result)
	for _, arg := range args {
		signature.Params = append(signature.Params, arg.Type())
	}
	function := x.image.Module.DeclareFunction(symbol, signature)
	if strings.HasPrefix(symbol, "accgo") {
		_, isMath := ptx.Provides(symbol)
		x.image.NeedsLibrary, x.image.NeedsMath = true, x.image.NeedsMath || isMath
		x.image.Flags |= abi.FlagIf(strings.Contains(symbol, "alloc"), abi.UsesHeap)
	}
	isLocks := func(g *ir.Global) bool { return g.Name == "accgo1_locks" }
	if module := x.image.Module; symbol == "accgo1_atomic_lock" && !slices.ContainsFunc(module.Globals, isLocks) {
		module.Globals = append(module.Globals, &ir.Global{Name: "accgo1_locks", Elem: ir.ArrayOf(ir.Byte, lockBytes), IsDeviceVariable: true})
	}
	return b.Convert(b.Call(function, args...), result)
}

// lower replaces what a function expects of a host.
func (x *imageBuilder) lower(function *ir.Function) {
	body := function.Body
	ir.Expand(body, func(b *ir.Builder, choice *ir.If) ir.Value {
		if gpu.OtherFilesRoutine(choice) != nil {
			b.Append(gpu.TakenArm(choice).Ops...)
		} else {
			b.Append(choice)
		}
		return nil
	})
	uses := flow.UsesIn(body)
	body.Rewrite(func(b *ir.Builder, o ir.Op) ir.Value {
		if use := gpu.LibraryUseOf(o); use != nil {
			return x.useLibrary(b, use, o.Type())
		}
		return x.lowerAtomic(b, o, function, uses)
	})
	body.RemoveUnused()
	top, addresses := ir.NewBuilder(function.At), map[ir.Value]ir.Value{}
	body.EachUse(func(_ ir.Op, place *ir.Value) {
		if global, ok := (*place).(*ir.Global); ok && global.Host != nil && addresses[global] == nil {
			if !slices.Contains(x.variables, global) {
				x.variables = append(x.variables, global)
			}
			slot := top.Stride(top.Decay(x.addresses), ir.Index(int64(slices.Index(x.variables, global))))
			addresses[global] = top.Convert(ir.Emit(top, ir.Address, &ir.Load{Address: slot, Access: ir.Access{ReadOnly: true}}), global.Type())
		}
	})
	body.Replace(addresses)
	body.Ops = append(top.Region.Ops, body.Ops...)
}

func (x *imageBuilder) useLibrary(b *ir.Builder, use *gpu.LibraryUse, result *ir.Type) ir.Value {
	if skipped, prints := gpu.PrintFunctions[use.Name]; prints {
		return x.call(b, "vprintf", ir.Int, use.Args[skipped], abi.Pack(b, use.Args[skipped+1:]...))
	}
	if strings.HasPrefix(use.Name, "accgo1_") {
		use.Symbol = use.Name
	}
	return x.call(b, use.Symbol, result, use.Args...)
}

// lowerAtomic makes fences of the strongest ordering, and plain accesses of those to a thread's stack,
// where a GPU has no atomics.
func (x *imageBuilder) lowerAtomic(b *ir.Builder, o ir.Op, function *ir.Function, uses flow.Uses) ir.Value {
	var ordering *ir.Ordering
	switch o := o.(type) {
	case *ir.Load:
		ordering = &o.Ordering
	case *ir.Store:
		ordering = &o.Ordering
	case *ir.AtomicUpdate:
		ordering = &o.Ordering
	}
	if ordering != nil && *ordering == ir.Sequential {
		*ordering = ir.Relaxed
		x.call(b, "llvm.nvvm.membar.gl", ir.Void)
		defer x.call(b, "llvm.nvvm.membar.gl", ir.Void)
	}
	update, isUpdate := o.(*ir.AtomicUpdate)
	if !isUpdate {
		if ordering != nil && *ordering == ir.Relaxed {
			// PTX counts a volatile access as a relaxed one, and allows it in any memory.
			*ordering = ir.NotAtomic
			markVolatile(o)
		}
		b.Append(o)
		return nil
	}
	root := uses.RootThroughVariables(update.Address)
	_, isParameter := root.(*ir.Param)
	if _, isShared := root.(*ir.GridValue); isShared || isParameter && function.Kernel != nil {
		b.Append(o)
		return nil
	}
	plain := b.Yielding(func() ir.Value {
		old := b.Load(update.Address)
		b.Store(b.Inline(update.Body, old), update.Address)
		return old
	})
	isLocal := ir.Truth(true)
	if _, isVariable := root.(*ir.Alloca); !isVariable {
		isLocal = x.call(b, "llvm.nvvm.isspacep.local", ir.Bool, update.Address)
	}
	atomic := ir.CloneOp(update, map[ir.Value]ir.Value{})
	return b.Ternary(isLocal, plain, &ir.Region{Ops: []ir.Op{atomic}, Result: atomic})
}

func markVolatile(o ir.Op) {
	if load, ok := o.(*ir.Load); ok {
		load.Volatile = true
	} else {
		o.(*ir.Store).Volatile = true
	}
}
