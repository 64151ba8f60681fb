package abi

import (
	"cmp"
	"reflect"
	"slices"

	"accgo/internal/ir"
	"accgo/internal/source"
)

// The structs of abi.h. Each field is 8 bytes, and has the name that it has there. An ir.Value may be computed at
// run time. One that is nil stands for the null pointer. A slice is a flexible array member.

// Words returns the words of some records, one after another.
func Words[Record any](records ...Record) []ir.Value {
	return appendWords(nil, reflect.ValueOf(records))
}

func appendWords(words []ir.Value, part reflect.Value) []ir.Value {
	switch part.Kind() {
	case reflect.Int64:
		return append(words, ir.Index(part.Int()))
	case reflect.Struct:
		for _, field := range part.Fields() {
			words = appendWords(words, field)
		}
		return words
	case reflect.Slice, reflect.Array:
		for i := range part.Len() {
			words = appendWords(words, part.Index(i))
		}
		return words
	}
	value, _ := part.Interface().(ir.Value)
	return append(words, cmp.Or(value, ir.Null))
}

// Module is a struct accgo_module without its last field, which only a module for nvidia has.
type Module struct {
	ABILevel            int64
	File                ir.Value
	Devices, Preference int64
}

// ModuleWithImage is a whole struct accgo_module.
type ModuleWithImage struct {
	Module
	Image ir.Value
}

// Image is a struct accgo_image.
type Image struct {
	PTX                              ir.Value
	Flags                            int64
	Name                             ir.Value
	GlobalCount                      int64
	Globals, Imports, Exports, Parts ir.Value
}

// Global is a struct accgo_global.
type Global struct {
	Name  ir.Value
	Flags int64
	Host  ir.Value
	Size  int64
}

// GlobalOf describes a variable or a function of the host's that device code uses.
func GlobalOf(module *ir.Module, global *ir.Global) Global {
	variable := global.Host.Variable
	if variable == nil {
		return Global{Name: module.Text(global.Host.Name), Flags: FunctionAddress, Host: global}
	}
	flags := FlagIf(variable.Declared == ir.Link, Present)
	return Global{Name: module.Text(variable.Name), Flags: flags, Host: global, Size: global.Elem.Size()}
}

// Site is a struct accgo_site.
type Site struct {
	File, Function, Name         ir.Value
	Line, EndLine                int64
	InnerLoopLine, OuterLoopLine int64
}

// SiteOf adds a struct accgo_site for a place that has no directive.
func SiteOf(module *ir.Module, at source.Pos) ir.Value {
	file, line := module.LocateForProgram(at)
	site := Site{File: module.Text(file), Function: module.Text(""), Name: module.Text(""), Line: int64(line)}
	return module.AddTable("accgo.site", Words(site)...)
}

// Targets is a struct accgo_targets.
type Targets struct {
	Next  ir.Value
	Count int64
	Pairs []Target
}

// Target is a struct accgo_target.
type Target struct{ Function, Routine ir.Value }

// Dimension is a struct accgo_dimension.
type Dimension struct{ Lower, Extent, Stride, Length ir.Value }

// Shape is a struct accgo_shape.
type Shape struct {
	Members ir.Value
	Size    int64
}

// Item is a struct accgo_item.
type Item struct {
	Name               ir.Value
	Flags              int64
	Address            ir.Value
	Size, Rank         int64
	Dimensions, Parent ir.Value
	ParentSize         int64
}

// Directive is a struct accgo_directive.
type Directive struct {
	Site, Async       ir.Value
	WaitCount         int64
	Waits, WaitDevice ir.Value
	ItemCount         int64
	Items             ir.Value
}

// Argument is a struct accgo_argument.
type Argument struct {
	Name                ir.Value
	Offset, Item, Flags int64
}

// Code is a struct accgo_code.
type Code struct {
	Devices, Format int64
	Entry           ir.Value
}

// Region is a struct accgo_region.
type Region struct {
	BlockSize, BlockAlignment int64
	ArgumentCount             int64
	Arguments                 ir.Value
	CodeCount                 int64
	Codes                     ir.Value
}

// Launch is a struct accgo_launch.
type Launch struct {
	Region, Block, OnHost    ir.Value
	NumGangs                 [3]ir.Value
	NumWorkers, VectorLength ir.Value
}

// Kernel is a struct accgo_kernel.
type Kernel struct {
	Name, Module, Simulated           ir.Value
	Flags                             int64
	BlockSharedBytes, WarpSharedBytes int64
}

// KernelOf describes a kernel. The caller adds the field for its target.
func KernelOf(module *ir.Module, function *ir.Function) Kernel {
	k := function.Kernel
	flags := FlagIf(k.GangIsThread, GangIsThread) | FlagIf(k.Synchronizes, Synchronizes) | FlagIf(k.Reduces, Reduces)
	flags |= FlagIf(k.Reuses, Reuses) | FlagIf(k.HasAxes, HasAxes)
	return Kernel{
		Name:             module.Text(function.Name),
		Flags:            flags,
		BlockSharedBytes: k.BlockSharedBytes,
		WarpSharedBytes:  k.WarpSharedBytes,
	}
}

// ModuleOf describes a module.
func ModuleOf(module *ir.Module) Module {
	preference := int64(0)
	for _, kind := range slices.Backward(module.Devices) {
		preference = preference<<8 | int64(kind)
	}
	file := module.Text(module.ProgramNames.Apply(module.File.MainFile()))
	return Module{ABILevel: Level, File: file, Devices: int64(module.Kinds()), Preference: preference}
}

// The fields of a struct accgo_grid, which compiled code both writes and reads.
const (
	GridGangs = iota
	GridTrips
	GridThreads
	GridGangBytes
	GridThreadBytes
	GridBlocks
	GridExtents
	GridSides  = GridExtents + 3
	GridSpans  = GridSides + 3
	GridFields = GridSpans + 3
)
