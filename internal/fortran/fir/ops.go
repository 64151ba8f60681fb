package fir

import (
	"regexp"
	"strings"

	"accgo/internal/llvm/text"
	"accgo/internal/mlir"
)

// Questions about single ops.

// SymbolOf returns the name of a function, a global or a recipe.
func SymbolOf(o *mlir.Op) string { return o.Get("sym_name").Text() }

// Constant returns the value of an integer constant.
func Constant(v *mlir.Value) (n int64, isConstant bool) {
	if v.Op.Is("fir.convert") {
		return Constant(v.Op.Operands[0])
	}
	if !v.Op.Is("arith.constant") || v.Type[0] != 'i' {
		return 0, false
	}
	if v.Op.Get("value") == "true" {
		return 1, true
	}
	return v.Op.Get("value").Int(), true
}

// Unconverted returns the value that a chain of conversions starts from.
func Unconverted(v *mlir.Value) *mlir.Value {
	for v.Op.Is("fir.convert", "fir.volatile_cast") {
		v = v.Op.Operands[0]
	}
	return v
}

// Callee returns the function that a fir.call names, or nothing, and its arguments. A call whose arguments do not
// match the procedure's definition goes through a conversion.
func Callee(call *mlir.Op) (symbol string, arguments []*mlir.Value) {
	if call.Has("callee") {
		return call.Get("callee").Text(), call.Operands
	}
	if source := Unconverted(call.Operands[0]).Op; source.Is("fir.address_of") {
		symbol = source.Get("symbol").Text()
	}
	return symbol, call.Operands[1:]
}

// RuntimePrefix starts the name of each function of flang's library.
const RuntimePrefix = "_FortranA"

// IsStop reports whether an op ends the program.
func IsStop(o *mlir.Op) bool {
	return o.Is("fir.unreachable") || o.Is("fir.call") && strings.HasPrefix(o.Get("callee").Text(), RuntimePrefix+"Stop")
}

// HasAttribute reports whether a fir.declare gives its variable an attribute of Fortran's, such as "target".
func HasAttribute(declare *mlir.Op, name string) bool {
	return declare.Get("fortran_attrs").HasFlag(name)
}

// IsTemporary reports whether an op makes storage that no variable of the user's has.
func IsTemporary(o *mlir.Op) bool {
	return o.Is("fir.alloca") && !strings.HasPrefix(o.Get("uniq_name").Text(), "_Q")
}

// IsDirective reports whether an op is of OpenACC.
func IsDirective(o *mlir.Op) bool { return strings.HasPrefix(o.Name, "acc.") }

// Flang's names put a capital before each part, such as _QMmoduleFprocedureEvariable. The user's are in lower case.
var (
	external = regexp.MustCompile(`^_QP([^A-Z]+)$`)
)

// SourceName returns the user's name for a symbol.
func SourceName(symbol string) string { return text.SourceName(symbol) }

var widenedSubscript = regexp.MustCompile(`\bint\(([^()]*),kind=8\)`)

// SpellEntry returns the variable of a clause, without the conversions that flang adds to its subscripts.
func SpellEntry(entry *mlir.Op) string {
	return widenedSubscript.ReplaceAllString(entry.Get("name").Text(), "$1")
}

// LinkName returns the name by which C knows a procedure.
func LinkName(symbol string) string { return external.ReplaceAllString(symbol, "${1}_") }

// ProcedureName returns the user's name for a func.func.
func ProcedureName(function *mlir.Op) string {
	if SymbolOf(function) == mainProgram && function.Has("fir.bindc_name") {
		return strings.ToLower(function.Get("fir.bindc_name").Text())
	}
	return SourceName(SymbolOf(function))
}

const mainProgram = "_QQmain"

// WhenPresent returns what a conditional gives for an optional argument that is present, or nil if it is not of the
// form "present ? x : absent".
func WhenPresent(v *mlir.Value) *mlir.Value {
	if !v.Op.Is("fir.if") || len(v.Op.Results) != 1 || !v.Op.Operands[0].Op.Is("fir.is_present") {
		return nil
	}
	if !v.Op.Regions[1].Blocks[0].Terminator().Operands[0].Op.Is("fir.absent") {
		return nil
	}
	return v.Op.Entry().Terminator().Operands[0]
}

// Base returns the address or the descriptor that another is a part or a view of, or nil.
func Base(v *mlir.Value) *mlir.Value {
	isDerived := v.Op.Is("fir.convert", "fir.volatile_cast", "fir.box_addr", "fir.embox", "fir.rebox", "fir.emboxchar",
		"fir.array_coor", "fir.coordinate_of", "fir.declare")
	// An allocatable cannot be allocated anew while something is associated with it, but a pointer can.
	isAllocated := v.Op.Is("fir.load") && strings.HasPrefix(mlir.Inside(v.Type), "!fir.heap<")
	if (isDerived || v.Op.Is(Entries...) || isAllocated) && isPlace(v.Op.Operands[0]) {
		return v.Op.Operands[0]
	}
	return WhenPresent(v)
}

func isPlace(v *mlir.Value) bool {
	return strings.HasPrefix(v.Type, "!fir.") && !strings.HasPrefix(v.Type, "!fir.logical")
}

// DeclarationOf returns the first fir.declare that an address is derived from, or nil.
func DeclarationOf(v *mlir.Value) (declare *mlir.Op) {
	for ; v != nil; v = Base(v) {
		if v.Op.Is("fir.declare") {
			declare = v.Op
		}
	}
	return declare
}

// RootOf returns the value that an address is derived from in the end.
func RootOf(v *mlir.Value) *mlir.Value {
	for Base(v) != nil {
		v = Base(v)
	}
	return v
}

// ConstructedArray returns the descriptor of the array that a call of flang's library starts or adds to. It is nil
// unless that holds numbers or logicals, and has its size from the start.
func ConstructedArray(call *mlir.Op, users map[*mlir.Value][]*mlir.Op) *mlir.Value {
	start := users[call.Operands[0]][0]
	if start.Get("callee").Text() != RuntimePrefix+"InitArrayConstructorVector" {
		return nil
	}
	for _, user := range users[Unconverted(start.Operands[1])] {
		if !user.Is("fir.store") || !RootOf(user.Operands[0]).Op.Is("fir.allocmem") {
			continue
		}
		if kind := NewTypes().Of(user.Operands[0]).Target().Scalar().Kind; Integer <= kind && kind <= Complex {
			return user.Operands[0]
		}
	}
	return nil
}
