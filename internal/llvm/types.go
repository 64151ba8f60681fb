package llvm

import (
	"fmt"

	"accgo/internal/ir"
)

// typeName returns the type of a value. A truth value is one bit wide, except in memory.
func typeName(t *ir.Type) string {
	switch t.Kind {
	case ir.VoidKind:
		return "void"
	case ir.BoolKind, ir.IntKind:
		return fmt.Sprintf("i%d", t.Bits())
	case ir.FloatKind:
		return t.Format.String()
	case ir.ComplexKind:
		return fmt.Sprintf("{ %s, %[1]s }", memoryType(t.Elem))
	case ir.PointerKind:
		return "ptr"
	case ir.VectorKind:
		return fmt.Sprintf("<%d x %s>", t.Len, typeName(t.Elem))
	}
	panic(fmt.Sprintf("a value has the type %v", t))
}

func typeOf(v ir.Value) string { return typeName(v.Type()) }

// memoryType returns the type of an object. An array or a record is just its bytes.
func memoryType(t *ir.Type) string {
	switch {
	case t.Kind == ir.BoolKind:
		return "i8"
	case t.Lane().IsScalar():
		return typeName(t)
	}
	return fmt.Sprintf("[%d x i8]", t.Size())
}

// extension returns the attribute with which the calling convention passes an integer of under 32 bits. AArch64's
// leaves the rest of the register undefined.
func (p *modulePrinter) extension(t *ir.Type) string {
	switch {
	case !t.IsInteger() || t.Size() >= 4 || p.isAArch64:
		return ""
	case t.Signed:
		return "signext "
	}
	return "zeroext "
}

func (p *modulePrinter) resultType(t *ir.Type) string { return p.extension(t) + typeName(t) }

func parameterTypes(signature *ir.Type) string {
	types := list(signature.Params, typeName)
	switch {
	case !signature.Variadic:
		return types
	case types == "":
		return "..."
	}
	return types + ", ..."
}

var mangledFormats = map[ir.Format]string{
	ir.Binary16: "f16", ir.Binary32: "f32", ir.Binary64: "f64", ir.Extended80: "f80", ir.Binary128: "f128",
}

// mangled returns a type as the name of an overloaded intrinsic has it.
func mangled(t *ir.Type) string {
	switch t.Kind {
	case ir.VectorKind:
		return fmt.Sprintf("v%d%s", t.Len, mangled(t.Elem))
	case ir.PointerKind:
		return "p0"
	case ir.FloatKind:
		return mangledFormats[t.Format]
	}
	return typeName(t)
}

// spellings is a word that depends on the type that it is used with. Pointers count as unsigned.
type spellings struct{ signed, unsigned, float string }

// of chooses the word for a type, or for the lanes of a vector.
func (s spellings) of(t *ir.Type) string {
	switch lane := t.Lane(); {
	case lane.Kind == ir.FloatKind:
		return s.float
	case lane.Signed:
		return s.signed
	}
	return s.unsigned
}
