package fir

import (
	"strconv"
	"strings"

	"accgo/internal/mlir"
)

// Kind is the class of a type.
type Kind uint8

const (
	// Other is a type that no variable of device code can have, such as a shape.
	Other Kind = iota
	Integer
	Logical
	Real
	Complex
	Character
	Array
	Record
	// Tuple is a common block with initial values, or what flang packs for a call.
	Tuple
	// None is what an unlimited polymorphic or an untyped descriptor holds.
	None
	// Reference is an address: !fir.ref, !fir.heap, !fir.ptr or !fir.llvm_ptr.
	Reference
	// Box is a descriptor: !fir.box or !fir.class.
	Box
	// BoxChar is the address and the length of a string.
	BoxChar
	// Procedure is the address of one: a function type, or a !fir.boxproc.
	Procedure
)

// Unknown is an extent or a length that is not a constant.
const Unknown = -1

// Type is a type of FIR.
type Type struct {
	Kind Kind
	// Text is how FIR writes it, and Keyword the part of that before any bracket.
	Text, Keyword string
	// Bits is the size of an integer, a logical, a real or one character.
	Bits int64
	Elem *Type
	// Extents starts with the dimension that varies fastest. An array of assumed rank has none.
	Extents []int64
	// Length is a string's.
	Length     int64
	IsVolatile bool
	// Name is a record's.
	Name string

	types  *Types
	fields []Field
}

// Field is a component of a record.
type Field struct {
	Name string
	Type *Type
}

// Types parses each type once.
type Types struct {
	parsed map[string]*Type
	// bodies has the fields of each record. They are left out where a record is mentioned inside itself.
	bodies map[string]string
}

// NewTypes makes an empty table.
func NewTypes() *Types { return &Types{parsed: map[string]*Type{}, bodies: map[string]string{}} }

// Of returns the type of a value.
func (ts *Types) Of(v *mlir.Value) *Type { return ts.Parse(v.Type) }

// Parse returns the type that some text stands for.
func (ts *Types) Parse(text string) *Type {
	if ts.parsed[text] == nil {
		t := &Type{Text: text, types: ts}
		t.Keyword, _, _ = strings.Cut(text, "<")
		ts.fill(t, mlir.Inside(text))
		ts.parsed[text] = t
	}
	return ts.parsed[text]
}

func (ts *Types) fill(t *Type, inside string) {
	switch t.Keyword {
	case "index":
		t.Kind, t.Bits = Integer, 64
	case "none":
		t.Kind = None
	case "complex":
		t.Kind, t.Elem = Complex, ts.Parse(inside)
	case "tuple":
		t.Kind = Tuple
		for _, member := range mlir.Split(inside) {
			t.fields = append(t.fields, Field{Type: ts.Parse(member)})
		}
	case "!fir.boxproc":
		t.Kind = Procedure
	case "!fir.logical":
		t.Kind, t.Bits = Logical, 8*number(inside)
	case "!fir.boxchar":
		t.Kind, t.Elem = BoxChar, ts.Parse("!fir.char<"+inside+",?>")
	case "!fir.char":
		kind, length, hasLength := strings.Cut(inside, ",")
		t.Kind, t.Bits, t.Length = Character, 8*number(kind), 1
		if hasLength {
			t.Length = number(length)
		}
	case "!fir.ref", "!fir.heap", "!fir.ptr", "!fir.llvm_ptr", "!fir.box", "!fir.class":
		t.Kind = Reference
		if t.Keyword == "!fir.box" || t.Keyword == "!fir.class" {
			t.Kind = Box
		}
		inside, t.IsVolatile = strings.CutSuffix(inside, ", volatile")
		t.Elem = ts.Parse(inside)
	case "!fir.array":
		ts.fillArray(t, inside)
	case "!fir.type":
		ts.fillRecord(t, inside)
	default:
		if strings.HasPrefix(t.Text, "(") {
			t.Kind = Procedure
			return
		}
		fillNumber(t)
	}
}

func fillNumber(t *Type) {
	letters := strings.TrimRight(t.Text, "0123456789")
	switch t.Bits = number(t.Text[len(letters):]); {
	case t.Bits == Unknown:
	case letters == "i" || letters == "ui":
		t.Kind = Integer
	case letters == "f":
		t.Kind = Real
	}
}

func (ts *Types) fillArray(t *Type, inside string) {
	t.Kind = Array
	inside = strings.TrimPrefix(inside, "*:")
	for {
		extent, rest, _ := strings.Cut(inside, "x")
		if extent != "?" && number(extent) == Unknown {
			break
		}
		t.Extents, inside = append(t.Extents, number(extent)), rest
	}
	t.Elem = ts.Parse(inside)
}

func (ts *Types) fillRecord(t *Type, inside string) {
	t.Kind, t.Name = Record, inside
	if end := strings.IndexAny(inside, ",({<"); end >= 0 {
		t.Name = inside[:end]
	}
	if start := strings.IndexByte(inside, '{'); start >= 0 {
		ts.bodies[t.Name] = inside[start+1 : strings.LastIndexByte(inside, '}')]
	}
}

func number(text string) int64 {
	n, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		return Unknown
	}
	return n
}

// Fields returns the components of a record or a tuple. They are parsed late, since most records only describe types.
func (t *Type) Fields() []Field {
	if t.fields == nil {
		for _, field := range mlir.Split(t.types.bodies[t.Name]) {
			name, text, _ := strings.Cut(field, ":")
			t.fields = append(t.fields, Field{name, t.types.Parse(text)})
		}
	}
	return t.fields
}

// Target returns what a reference or a descriptor leads to.
func (t *Type) Target() *Type {
	if t.Kind == Box && t.Elem.Kind == Reference {
		return t.Elem.Elem
	}
	return t.Elem
}

// Scalar returns an array's element, and any other type itself.
func (t *Type) Scalar() *Type {
	if t.Kind == Array {
		return t.Elem
	}
	return t
}

// IsPlace reports whether a value of the type designates memory.
func (t *Type) IsPlace() bool { return t.Kind == Reference || t.Kind == Box || t.Kind == BoxChar }

// IsAllocatable and IsPointer tell what a descriptor belongs to.
func (t *Type) IsAllocatable() bool { return t.Kind == Box && t.Elem.Keyword == "!fir.heap" }
func (t *Type) IsPointer() bool     { return t.Kind == Box && t.Elem.Keyword == "!fir.ptr" }

// IsPolymorphic reports whether a descriptor's elements may be of an extended type.
func (t *Type) IsPolymorphic() bool { return t.Keyword == "!fir.class" }

// HasAllocatables reports whether a copy of the type is a deep one.
func (t *Type) HasAllocatables() bool {
	if t.Scalar().Kind != Record {
		return false
	}
	for _, field := range t.Scalar().Fields() {
		if field.Type.IsAllocatable() || field.Type.HasAllocatables() {
			return true
		}
	}
	return false
}

// Signature returns the parameters and the results of a func.func.
func (ts *Types) Signature(function *mlir.Op) (parameters, results []*Type) {
	before, after := mlir.CutFunctionType(string(function.Get("function_type")))
	for _, text := range before {
		parameters = append(parameters, ts.Parse(text))
	}
	for _, text := range after {
		results = append(results, ts.Parse(text))
	}
	return parameters, results
}

// BoxOf returns the type of the descriptor of an array, or of a scalar if the rank is 0.
func (ts *Types) BoxOf(element *Type, rank int) *Type {
	if rank == 0 {
		return ts.Parse("!fir.box<" + element.Text + ">")
	}
	return ts.Parse("!fir.box<!fir.array<" + strings.Repeat("?x", rank) + element.Text + ">>")
}
