package ir

import (
	"cmp"

	"accgo/internal/source"
)

// The ops of OpenACC's data clauses and constructs.

// Bounds is one subscript or section. It names the indexes from Lower, Extent of them, and index i lies
// i*Stride elements from the start of the array. The stride is positive, and is 1 in all that C can write.
//
//	%b = acc.bounds lowerbound(%lower) extent(%extent) stride(%stride) startIdx(%zero)
type Bounds struct {
	op
	Lower, Extent, Stride Value
	// Length is that of the dimension of a variable-length array, which its type does not tell.
	Length Value
}

// Section builds the bounds of consecutive elements.
func (b *Builder) Section(lower, extent Value) *Bounds {
	return Emit(b, BoundsType, &Bounds{Lower: lower, Extent: extent, Stride: Index(1)})
}

// First returns how many elements from the start of its array a section begins.
func (b *Builder) First(bounds Value) Value {
	return b.Binary(Mul, b.Part(bounds, LowerBound), b.Part(bounds, Stride))
}

// Span returns the number of elements that a section takes up, with the gaps that its stride leaves.
func (b *Builder) Span(bounds Value) Value {
	return b.Binary(Mul, b.Part(bounds, Extent), b.Part(bounds, Stride))
}

// Part names a property of bounds.
type Part string

const (
	LowerBound Part = "lowerbound"
	// UpperBound is inclusive.
	UpperBound  Part = "upperbound"
	Extent      Part = "extent"
	Stride      Part = "stride"
	ArrayLength Part = "length"
)

// BoundsPart reads a property of the bounds that a recipe is given.
//
//	%n = acc.get_extent %b
type BoundsPart struct {
	op
	Bounds Value
	Part   Part
}

// Operand is a variable in a clause.
type Operand struct {
	// Var is the address of the variable or member.
	Var Value
	// Bounds is innermost first.
	Bounds []Value
	// Name is as the user wrote it, with any section.
	Name string
	// Array is Name without the section. It may be empty where there are no bounds.
	Array string
	// At is where the user wrote it, or 0.
	At       source.Pos
	Implicit bool
}

// Stem returns the operand's name without its section.
func (o Operand) Stem() string { return cmp.Or(o.Array, o.Name) }

// Element returns the type that is left under all the bounds.
func (o Operand) Element() *Type {
	t := o.Var.Type().Elem
	for range o.Bounds {
		t = t.Elem
	}
	return t
}

// IsSectionOfPointer reports whether the outermost bounds index a pointer's target, and not the variable itself.
func (o Operand) IsSectionOfPointer() bool {
	return len(o.Bounds) > 0 && o.Var.Type().Elem.Kind == PointerKind
}

// GoesThroughPointer reports whether any of the bounds index a pointer's target.
func (o Operand) GoesThroughPointer() bool {
	t := o.Var.Type().Elem
	for range o.Bounds {
		if t.Kind == PointerKind {
			return true
		}
		t = t.Elem
	}
	return false
}

// DataEntry is the first half of a data clause. Its op is named by the clause's row in clauseTable.
//
//	%in = acc.copyin varPtr(%a) bounds(%b) {dataClause = #acc<data_clause acc_copy>, name = "a[0:n]"}
type DataEntry struct {
	op
	Operand
	// Clause decides what the entry and the exit do.
	Clause    Clause
	Modifiers Modifiers
	// Structured chooses the reference counter of constructs, and not that of enter data and exit data.
	Structured bool
}

// Shape returns the function that lists the members which are mapped with the entry's elements, or nil.
func (o *DataEntry) Shape() *Function {
	record := o.Element().Innermost().Record
	if record == nil || o.Clause == Snapshot || o.Clause == Attach {
		return nil
	}
	return record.Shape
}

// DataExit is the second half of a data clause.
//
//	acc.copyout accPtr(%in) bounds(%b) to varPtr(%a)
type DataExit struct {
	op
	Entry Value
}

// Data is a data construct, or the rest of the block after a declare. Outlining drops its body.
//
//	acc.data dataOperands(%in) { ... }
type Data struct {
	op
	Clauses
	Body *Region
}

// UseDevice is the device address for a variable of host_data.
//
//	%d = acc.use_device varPtr(%a) {name = "a"}
type UseDevice struct {
	op
	Source
	Host      Value
	Name      string
	IfPresent bool
}

// DevicePointer is what a host address becomes inside the compute construct that uses it.
//
//	%d = accgo.deviceptr_of %host, %in {name = "a", object}
type DevicePointer struct {
	op
	Host Value
	// Entry is the construct's DataEntry that maps it. Without one it is looked up.
	Entry Value
	Name  string
	// Variable is what Host is the address of if IsObject, and else the pointer that it is the value of. It may be nil.
	Variable *Variable
	IsObject bool
	// Dereferenced says that the construct may access memory through it.
	Dereferenced bool
}

// Cache is a hint that the rest of its region reads a section often. Var is the pointer that the outermost
// bounds index. It counts as pure, but stays until a pass uses or drops it.
//
//	%c = acc.cache varPtr(%a) bounds(%b) {name = "a[i:3]"}
type Cache struct {
	op
	Operand
	// ReadOnlyUntil is the end of the block in which the user promises not to write the section, or 0.
	ReadOnlyUntil source.Pos
}

func (o *Bounds) Operands() []*Value        { return []*Value{&o.Lower, &o.Extent, &o.Stride, &o.Length} }
func (o *BoundsPart) Operands() []*Value    { return []*Value{&o.Bounds} }
func (o *DataEntry) Operands() []*Value     { return places([][]Value{o.Bounds}, &o.Var) }
func (o *DataExit) Operands() []*Value      { return []*Value{&o.Entry} }
func (o *Data) Operands() []*Value          { return o.operands(nil) }
func (o *UseDevice) Operands() []*Value     { return []*Value{&o.Host} }
func (o *DevicePointer) Operands() []*Value { return []*Value{&o.Host, &o.Entry} }
func (o *Cache) Operands() []*Value         { return places([][]Value{o.Bounds}, &o.Var) }

func (o *Data) Regions() []*Region { return []*Region{o.Body} }
