package fir

import (
	"fmt"
	"strings"

	"accgo/internal/ir"
	"accgo/internal/mlir"
)

// Builder collects new ops, which all have one location.
type Builder struct {
	Location string
	Ops      []*mlir.Op
}

// Op adds an op.
func (b *Builder) Op(name string, operands []*mlir.Value, types ...string) *mlir.Op {
	o := mlir.NewOp(name, b.Location, operands, types...)
	b.Ops = append(b.Ops, o)
	return o
}

// Value adds an op with one result.
func (b *Builder) Value(name, t string, operands ...*mlir.Value) *mlir.Value {
	return b.Op(name, operands, t).Result()
}

// Grouped adds an op whose operands are in groups, given those that are not empty.
func (b *Builder) Grouped(name string, groups map[string][]*mlir.Value, types ...string) *mlir.Op {
	o := b.Op(name, nil, types...)
	var sizes []string
	for _, group := range groupsOf(o) {
		o.Operands = append(o.Operands, groups[group]...)
		sizes = append(sizes, fmt.Sprint(len(groups[group])))
	}
	return o.With("operandSegmentSizes", mlir.Attribute("array<i32: "+strings.Join(sizes, ", ")+">"))
}

// Index adds a constant of type index.
func (b *Builder) Index(n int64) *mlir.Value {
	return b.Op("arith.constant", nil, "index").With("value", mlir.Attribute(fmt.Sprint(n, " : index"))).Result()
}

// Convert adds a conversion, if the types differ.
func (b *Builder) Convert(v *mlir.Value, t string) *mlir.Value {
	if v.Type == t {
		return v
	}
	return b.Value("fir.convert", t, v)
}

// Load reads what a reference leads to.
func (b *Builder) Load(address *mlir.Value) *mlir.Value {
	return b.Value("fir.load", mlir.Split(mlir.Inside(address.Type))[0], address)
}

// Store writes a value.
func (b *Builder) Store(v, address *mlir.Value) { b.Op("fir.store", []*mlir.Value{v, address}) }

// Alloca adds a temporary.
func (b *Builder) Alloca(t string) *mlir.Value {
	return b.Grouped("fir.alloca", nil, ReferenceTo(t)).With("in_type", mlir.Attribute(t)).Result()
}

// Spill adds a temporary that holds a value.
func (b *Builder) Spill(v *mlir.Value) *mlir.Value {
	slot := b.Alloca(v.Type)
	b.Store(v, slot)
	return slot
}

// Call adds a call.
func (b *Builder) Call(symbol string, arguments []*mlir.Value, types ...string) *mlir.Op {
	return b.Op("fir.call", arguments, types...).With("callee", "@"+mlir.Quote(symbol))
}

// Function adds a func.func. With no blocks it is a declaration.
func (b *Builder) Function(symbol string, parameters, results []string, blocks ...*mlir.Block) *mlir.Op {
	signature := mlir.Attribute(FunctionType(parameters, results))
	function := b.Op("func.func", nil).With("function_type", signature).With("sym_name", mlir.Quote(symbol))
	function.AddRegion(blocks...)
	if len(blocks) == 0 {
		function.With("sym_visibility", `"private"`)
	}
	return function
}

// Block returns a block of the ops so far.
func (b *Builder) Block() *mlir.Block {
	block := &mlir.Block{}
	block.Append(b.Ops...)
	return block
}

// FunctionType returns that of a function, which is also that of its address.
func FunctionType(parameters, results []string) string {
	return fmt.Sprintf("(%s) -> (%s)", strings.Join(parameters, ", "), strings.Join(results, ", "))
}

// ReferenceTo returns the type of an address.
func ReferenceTo(t string) string { return "!fir.ref<" + t + ">" }

// TypesOf returns the type of each value.
func TypesOf(values []*mlir.Value) (types []string) {
	for _, v := range values {
		types = append(types, v.Type)
	}
	return types
}

// Part adds the real part of a complex number, or with 1 the imaginary.
func (b *Builder) Part(complex *mlir.Value, index int) *mlir.Value {
	part := b.Op("fir.extract_value", []*mlir.Value{complex}, mlir.Inside(complex.Type))
	return part.With("coor", mlir.Attribute(fmt.Sprintf("[%d : index]", index))).Result()
}

// SpellType writes a scalar type as FIR does.
func SpellType(scalar *ir.Type) string {
	switch {
	case scalar.Kind == ir.ComplexKind:
		return "complex<" + SpellType(scalar.Elem) + ">"
	case scalar.Format == ir.Extended80:
		return "f80"
	case scalar.Kind == ir.FloatKind:
		return fmt.Sprint("f", scalar.Bits())
	}
	return fmt.Sprint("i", scalar.Bits())
}
