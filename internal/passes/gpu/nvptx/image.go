// Package nvptx moves the kernels and routines for nvidia into a module of their own, which becomes PTX.
package nvptx

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"accgo/internal/abi"
	"accgo/internal/device"
	"accgo/internal/ir"
	"accgo/internal/passes/pass"
	"accgo/internal/ptx"
)

// visit is how far a symbol has been added to the image.
type visit uint8

const (
	notVisited visit = iota
	inProgress
	finished
)

type imageBuilder struct {
	*pass.Context
	image  *ir.Image
	visits map[ir.Value]visit
	// hostNames has the name by which the host's linker knows each function of the module that is in the image.
	hostNames map[*ir.Function]string
	// variables are the host's symbols that the code uses, and addresses the table of what the GPU has for them.
	variables []*ir.Global
	addresses *ir.Global
}

// MakeImage moves out the kernels and exported routines, with all that they use. It leaves the host an accgo_image,
// to which the driver adds the PTX.
//
//	cir.func @f.kernel { ... @sin ... }     =>     Module.Image has @f$1$<digest> { ... @accgo_sin ... }
func MakeImage(c *pass.Context) {
	module := c.Module
	if module.Kinds()&device.Nvidia == 0 {
		return
	}
	digest := sha256.Sum256([]byte(module.String()))
	name := fmt.Sprintf("accgo_%x", digest[:8])
	x := &imageBuilder{
		Context:   c,
		image:     &ir.Image{Name: name, Module: &ir.Module{File: module.File}},
		visits:    map[ir.Value]visit{},
		hostNames: map[*ir.Function]string{},
		addresses: &ir.Global{Name: name, Elem: ir.ArrayOf(ir.Address, 0), IsDeviceVariable: true},
	}
	x.addTargets()
	for _, function := range slices.Clone(module.Functions) {
		if function.Devices == device.Nvidia && function.Linkage == ir.Exported {
			x.add(function)
		}
	}
	isKernel := func(f *ir.Function) bool { return f.Devices == device.Nvidia && f.Kernel != nil }
	for kernel := range c.Functions(isKernel) {
		x.addKernel(kernel, digest[:4])
	}
	module.Functions = slices.DeleteFunc(module.Functions, func(f *ir.Function) bool {
		return f.Devices == device.Nvidia && x.visits[f] != notVisited
	})
	module.Image = x.image
	x.markExports()
	x.describeNeeds()
	module.Descriptor.Words = abi.Words(abi.ModuleWithImage{Module: abi.ModuleOf(module), Image: x.describe()})
}

// addKernel gives a kernel a name that is unique in the program, and fills in its descriptor.
func (x *imageBuilder) addKernel(kernel *ir.Function, digest []byte) {
	x.add(kernel)
	stem := ptx.Name(strings.Replace(kernel.SourceName, ".acc", "", 1))
	kernel.Name = fmt.Sprintf("%s$%d$%x", stem, len(x.image.Module.Functions), digest)
	record := abi.KernelOf(x.Module, kernel)
	record.Module = x.Module.Descriptor
	kernel.Kernel.Descriptor.Words = abi.Words(record)
}

// markExports gives the host an empty function for each exported routine. Through that symbol a link learns that a
// shared library has the routine.
func (x *imageBuilder) markExports() {
	for _, routine := range x.image.Exports {
		x.Module.Functions = append(x.Module.Functions, &ir.Function{
			Name: routine, Signature: ir.FunctionOf(ir.Void), Linkage: ir.Exported, Role: ir.HostCode,
			Body: &ir.Region{},
		})
	}
}

// describe completes the image, and returns the address of its accgo_image. That is null if it has no code.
func (x *imageBuilder) describe() ir.Value {
	image := x.image
	if len(image.Module.Functions) == 0 {
		return ir.Null
	}
	var globals []abi.Global
	for _, variable := range x.variables {
		globals = append(globals, abi.GlobalOf(x.Module, variable))
	}
	if len(globals) > 0 {
		x.addresses.Elem = ir.ArrayOf(ir.Address, int64(len(globals)))
		image.Module.Globals = append(image.Module.Globals, x.addresses)
	}
	image.PTX = x.Module.AddString("")
	return x.Module.AddTable("accgo.image", abi.Words(abi.Image{
		PTX:         image.PTX,
		Flags:       image.Flags,
		Name:        x.Module.Text(image.Name),
		GlobalCount: int64(len(globals)),
		Globals:     x.Module.AddTable("accgo.globals", append(abi.Words(globals...), ir.Null)...),
		Imports:     x.nameTable(image.Imports),
		Exports:     x.nameTable(image.Exports),
		Parts:       x.nameTable(nil),
	})...)
}

// nameTable adds a list of the symbols' names in PTX, which ends with a null pointer.
func (x *imageBuilder) nameTable(symbols []string) ir.Value {
	var words []ir.Value
	for _, symbol := range symbols {
		words = append(words, x.Module.Text(ptx.Name(symbol)))
	}
	return x.Module.AddTable("accgo.names", append(words, ir.Null)...)
}

// add brings a value into the image if it is a symbol, with all that it uses.
func (x *imageBuilder) add(v ir.Value) {
	if x.visits[v] == inProgress {
		x.image.Flags |= abi.Recurses
	}
	if !ir.Is[ir.Symbol](v) || v == ir.Value(x.addresses) || x.visits[v] != notVisited {
		return
	}
	x.visits[v] = inProgress
	switch v := v.(type) {
	case *ir.Global:
		x.image.Module.Globals = append(x.image.Module.Globals, v)
		for _, word := range v.Words {
			x.add(word)
		}
	case *ir.Function:
		// Any other function is one that lowering has declared in the image.
		if v.Devices == device.Nvidia {
			x.addFunction(v)
		}
	}
	x.visits[v] = finished
}

func (x *imageBuilder) addFunction(function *ir.Function) {
	image := x.image
	image.Module.Functions = append(image.Module.Functions, function)
	switch {
	case function.Body == nil:
		image.Imports = append(image.Imports, function.Name)
		function.Linkage = ir.External
	case function.Linkage == ir.Exported:
		image.Exports = append(image.Exports, function.Name)
	}
	x.hostNames[function] = function.Name
	function.Name = ptx.Name(function.Name)
	if function.Body != nil {
		x.lower(function)
		function.Body.EachUse(func(_ ir.Op, place *ir.Value) { x.add(*place) })
	}
}
