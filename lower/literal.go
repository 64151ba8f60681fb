package lower

import (
	"accgo/internal/ir"
	"accgo/internal/token"
	"accgo/lower/literal"
)

// constantAt lowers a constant, or the adjacent string literals that start at a token.
func (f *function) constantAt(at token.Pos) operand {
	switch text := f.file.Text(at); {
	case f.file.Kind(at) == token.Number:
		return scalar(f.number(at))
	case f.file.Kind(at) == token.Character:
		return scalar(literal.Character(&f.c, text))
	case f.file.Kind(at) == token.String:
		var parts []string
		for ; f.file.Kind(at) == token.String; at++ {
			parts = append(parts, f.file.Text(at))
		}
		return f.stringObject(literal.String(&f.c, parts))
	case text == "nullptr":
		return scalar(ir.Number(ir.Address, 0))
	default:
		return scalar(ir.Truth(text == "true"))
	}
}

func (f *function) number(at token.Pos) ir.Value {
	value, isImaginary := literal.Number(&f.c, f.file.Text(at))
	if value == nil {
		f.unsupported(at, "the constant '%s'", f.file.Text(at))
	}
	if isImaginary {
		return f.Complex(ir.Number(value.Type(), 0), value)
	}
	return value
}

func (f *function) stringObject(text []byte, character *ir.Type) operand {
	array := ir.ArrayOf(character, int64(len(text))/character.Size())
	return placeAt(f.module.AddGlobal(&ir.Global{Name: "accgo.text", Elem: array, Text: text}))
}
