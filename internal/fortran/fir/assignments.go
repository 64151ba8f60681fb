package fir

import (
	"fmt"
	"slices"

	"accgo/internal/mlir"
)

// CheckExtent is the function that FixShapes calls with an extent of each side of an assignment. It has no definition.
const CheckExtent = "accgo.check_extent"

// FixShapes edits HLFIR, so that an assignment in a compute construct never allocates its left side anew. Flang can
// then make it one loop, where it would call its library.
//
//	hlfir.assign %sum to %c realloc
//
// becomes
//
//	%array = fir.load %c
//	fir.call @accgo.check_extent(extent of %array, extent of %sum)
//	hlfir.assign %sum to %array
func FixShapes(module *mlir.Op) {
	types, isCalled := NewTypes(), false
	for _, assign := range module.All("hlfir.assign") {
		if !assign.Has("realloc") || assign.Enclosing(Computes...) == nil {
			continue
		}
		box := types.Of(assign.Operands[1]).Elem
		element := box.Target().Scalar()
		hasDeferredLength := element.Kind == Character && element.Length == Unknown
		if !box.IsPolymorphic() && !hasDeferredLength && !isDeclaredInRegion(assign.Operands[1]) {
			fixShape(assign, box.Target(), types)
			isCalled = true
		}
	}
	if isCalled {
		b := &Builder{Location: module.Location}
		module.Entry().Append(b.Function(CheckExtent, []string{"index", "index"}, nil))
	}
}

// isDeclaredInRegion reports whether an allocatable belongs to a block construct inside the compute construct.
func isDeclaredInRegion(descriptor *mlir.Value) bool {
	if !descriptor.Op.Is("hlfir.declare") {
		return false
	}
	storage := descriptor.Op.Operands[0].Op
	return storage.Is("fir.alloca") && storage.Enclosing(Computes...) != nil
}

func fixShape(assign *mlir.Op, target *Type, types *Types) {
	right, descriptor := assign.Operands[0], assign.Operands[1]
	assign.Properties = slices.DeleteFunc(assign.Properties, func(p mlir.Named) bool {
		return p.Name == "realloc" || p.Name == "keep_lhs_length_if_realloc"
	})
	b := &Builder{Location: assign.Location}
	left := b.Load(descriptor)
	if target.Kind != Array {
		assign.Operands[1] = b.Value("fir.box_addr", "!fir.heap<"+target.Text+">", left)
		assign.Block.Insert(assign.Index(), b.Ops...)
		return
	}
	assign.Operands[1] = left
	// Flang fuses an expression with its assignment only if no call comes between them.
	before := assign
	if right.Op.Is("hlfir.elemental") && isDefinedBefore(descriptor, right.Op) {
		before = right.Op
	}
	for i := range target.Extents {
		if extent := b.extentOf(right, i, types); extent != nil {
			b.Call(CheckExtent, []*mlir.Value{b.extentOf(left, i, types), extent})
		}
	}
	before.Block.Insert(before.Index(), b.Ops...)
}

func isDefinedBefore(v *mlir.Value, o *mlir.Op) bool {
	return v.Op == nil || v.Op.Block != o.Block || v.Op.Index() < o.Index()
}

// extentOf adds one extent of an array or an expression. It returns nil for a scalar.
func (b *Builder) extentOf(v *mlir.Value, dimension int, types *Types) *mlir.Value {
	var shape *mlir.Value
	switch t := types.Of(v); {
	case t.Kind == Box && t.Target().Kind == Array:
		return b.Op("fir.box_dims", []*mlir.Value{v, b.Index(int64(dimension))}, "index", "index", "index").Results[1]
	case t.Kind == Reference && t.Elem.Kind == Array:
		return b.Index(t.Elem.Extents[dimension])
	case v.Op.Is("hlfir.elemental"):
		shape = Operand(v.Op, "shape")
	case t.Keyword == "!hlfir.expr":
		rank := len(types.Parse("!fir.array<" + mlir.Inside(v.Type) + ">").Extents)
		if rank == 0 {
			return nil
		}
		shape = b.Value("hlfir.shape_of", fmt.Sprintf("!fir.shape<%d>", rank), v)
	default:
		return nil
	}
	extent := b.Op("hlfir.get_extent", []*mlir.Value{shape}, "index")
	return extent.With("dim", mlir.Attribute(fmt.Sprint(dimension, " : index"))).Result()
}
