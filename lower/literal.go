package lower

import (
	"encoding/binary"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"accgo/internal/ir"
	"accgo/internal/token"
)

func (f *function) literal(at token.Pos) operand {
	switch text := f.file.Text(at); {
	case f.file.Kind(at) == token.Number:
		return scalar(f.number(at))
	case f.file.Kind(at) == token.Character:
		return scalar(f.character(text))
	case f.file.Kind(at) == token.String:
		return f.stringLiteral(at)
	case text == "nullptr":
		return scalar(ir.Number(ir.Address, 0))
	default:
		return scalar(ir.Truth(text == "true"))
	}
}

var (
	floatingLiteral = regexp.MustCompile(`^(0x[0-9a-f.]+p[-+]?\d+|\d*\.\d*(?:e[-+]?\d+)?|\d+e[-+]?\d+)([ij]?)(|f|l|f16|q)([ij]?)$`)
	integerLiteral  = regexp.MustCompile(`^(0x[0-9a-f]+|0b[01]+|0o[0-7]+|\d+)([ij]?)(u?l{0,2}|l{1,2}u)([ij]?)$`)
)

func (f *function) number(at token.Pos) (value ir.Value) {
	text := strings.ToLower(strings.ReplaceAll(f.file.Text(at), "'", ""))
	match := floatingLiteral.FindStringSubmatch(text)
	if match != nil {
		t := map[string]*ir.Type{"": ir.Double, "f": ir.Float, "l": f.c.LongDouble, "f16": float16, "q": float128}[match[3]]
		// Many more digits than any format has, so that rounding again changes nothing.
		if exact, _, err := big.ParseFloat(match[1], 0, 2048, big.ToNearestEven); err == nil {
			value = ir.NewFloatConst(t, exact)
		}
	} else if match = integerLiteral.FindStringSubmatch(text); match != nil {
		if exact, ok := new(big.Int).SetString(match[1], 0); ok {
			value = ir.NewIntConst(integerLiteralType(exact, match[3], text[0] != '0'), exact)
		}
	}
	if value == nil {
		f.unsupported(at, "the constant '%s'", f.file.Text(at))
	}
	if match[2]+match[4] != "" {
		return f.Complex(ir.Number(value.Type(), 0), value)
	}
	return value
}

func integerLiteralType(value *big.Int, suffix string, isDecimal bool) *ir.Type {
	candidates := []*ir.Type{ir.Int, ir.Unsigned, ir.Long, ir.Size, longLong, unsignedLongLong}[2*strings.Count(suffix, "l"):]
	isUnsigned := strings.Contains(suffix, "u")
	for _, t := range candidates {
		if t.Signed && !isUnsigned && value.BitLen() < t.Bits() || !t.Signed && (isUnsigned || !isDecimal) && value.BitLen() <= t.Bits() {
			return t
		}
	}
	return unsignedLongLong
}

func (u *unit) characterType(prefix string) *ir.Type {
	switch prefix {
	case "L":
		return u.c.WideChar
	case "u":
		return unsignedShort
	case "U":
		return ir.Unsigned
	}
	return u.c.Char
}

func splitQuoted(text string) (prefix, body string) {
	open := strings.IndexAny(text, `"'`)
	return text[:open], text[open+1 : len(text)-1]
}

func (f *function) character(text string) ir.Value {
	prefix, body := splitQuoted(text)
	t := f.characterType(prefix)
	units := codeUnits(body, t.Size())
	value := int64(0)
	for _, unit := range units {
		value = value<<8 | int64(unit)
	}
	switch {
	case prefix == "u8":
		return ir.Number(ir.Byte, value)
	case prefix != "":
		return ir.Number(t, value)
	case len(units) == 1:
		return f.Convert(ir.Number(t, value), ir.Int)
	}
	return ir.Number(ir.Int, value)
}

var escape = regexp.MustCompile(`(?s)^\\(?:([0-7]{1,3})|x([[:xdigit:]]+)|u([[:xdigit:]]{4})|U([[:xdigit:]]{8})|(.))`)

var simpleEscapes = strings.NewReplacer("a", "\a", "b", "\b", "e", "\x1b", "E", "\x1b", "f", "\f", "n", "\n", "r", "\r", "t", "\t", "v", "\v")

// codeUnits decodes the inside of a literal whose characters are size bytes wide.
func codeUnits(body string, size int64) (units []uint32) {
	addRune := func(r rune) {
		switch size {
		case 1:
			for _, b := range utf8.AppendRune(nil, r) {
				units = append(units, uint32(b))
			}
		case 2:
			for _, half := range utf16.AppendRune(nil, r) {
				units = append(units, uint32(half))
			}
		default:
			units = append(units, uint32(r))
		}
	}
	number := func(digits string, base int) uint32 {
		n, _ := strconv.ParseUint(digits, base, 32)
		return uint32(n)
	}
	for body != "" {
		r, length := utf8.DecodeRuneInString(body)
		switch match := escape.FindStringSubmatch(body); {
		case match == nil && size == 1:
			units, length = append(units, uint32(body[0])), 1
		case match == nil:
			addRune(r)
		case match[1] != "":
			units, length = append(units, number(match[1], 8)), len(match[0])
		case match[2] != "":
			units, length = append(units, number(match[2], 16)), len(match[0])
		case match[5] != "":
			units, length = append(units, uint32(simpleEscapes.Replace(match[5])[0])), len(match[0])
		default:
			addRune(rune(number(match[3]+match[4], 16)))
			length = len(match[0])
		}
		body = body[length:]
	}
	return units
}

// stringLiteral joins the adjacent literals that start at a token.
func (f *function) stringLiteral(first token.Pos) operand {
	t, end := f.c.Char, first
	for ; f.file.Kind(end) == token.String; end++ {
		if prefix, _ := splitQuoted(f.file.Text(end)); prefix != "" {
			t = f.characterType(prefix)
		}
	}
	var text []byte
	for at := first; at < end; at++ {
		_, body := splitQuoted(f.file.Text(at))
		for _, unit := range codeUnits(body, t.Size()) {
			text = append(text, binary.LittleEndian.AppendUint32(nil, unit)[:t.Size()]...)
		}
	}
	return f.stringObject(append(text, make([]byte, t.Size())...), t)
}

func (f *function) stringObject(text []byte, character *ir.Type) operand {
	o := placeAt(f.module.AddGlobal(&ir.Global{Name: "accgo.text", Elem: ir.ArrayOf(character, int64(len(text))/character.Size()), Text: text}))
	o.text = text
	return o
}
