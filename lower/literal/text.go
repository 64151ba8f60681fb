package literal

import (
	"encoding/binary"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"accgo/internal/ir"
	"accgo/internal/target"
	"accgo/lower/ctype"
)

// Split returns the prefix of a string or a character constant, and what is between its quotes.
func Split(text string) (prefix, body string) {
	open := strings.IndexAny(text, `"'`)
	return text[:open], text[open+1 : len(text)-1]
}

func characterType(c *target.C, prefix string) *ir.Type {
	switch prefix {
	case "L":
		return c.WideChar
	case "u":
		return ctype.UnsignedShort
	case "U":
		return ir.Unsigned
	}
	return c.Char
}

// Character returns the value of a character constant.
func Character(c *target.C, text string) ir.Value {
	prefix, body := Split(text)
	t := characterType(c, prefix)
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
		// It is an int, with the sign that it would have as a char.
		value, _ = ir.AsInt(ir.Number(t, value))
	}
	return ir.Number(ir.Int, value)
}

// String joins adjacent string literals. It returns their bytes, with the terminator, and the type of a character.
func String(c *target.C, parts []string) (bytes []byte, character *ir.Type) {
	character = c.Char
	for _, part := range parts {
		if prefix, _ := Split(part); prefix != "" {
			character = characterType(c, prefix)
		}
	}
	size := character.Size()
	for _, part := range parts {
		_, body := Split(part)
		for _, unit := range codeUnits(body, size) {
			bytes = append(bytes, binary.LittleEndian.AppendUint32(nil, unit)[:size]...)
		}
	}
	return append(bytes, make([]byte, size)...), character
}

// The groups of escape are an octal code, a hexadecimal one, two forms of a universal name, and any other character.
var escape = regexp.MustCompile(`(?s)^\\(?:([0-7]{1,3})|x([[:xdigit:]]+)|u([[:xdigit:]]{4})|U([[:xdigit:]]{8})|(.))`)

var simpleEscapes = strings.NewReplacer(
	"a", "\a", "b", "\b", "e", "\x1b", "E", "\x1b", "f", "\f", "n", "\n", "r", "\r", "t", "\t", "v", "\v")

// codeUnits decodes the inside of a literal whose characters are size bytes wide.
func codeUnits(body string, size int64) (units []uint32) {
	for body != "" {
		length := 1
		if match := escape.FindStringSubmatch(body); match != nil {
			units = append(units, decodeEscape(match, size)...)
			length = len(match[0])
		} else if size == 1 {
			units = append(units, uint32(body[0]))
		} else {
			var r rune
			r, length = utf8.DecodeRuneInString(body)
			units = append(units, encode(r, size)...)
		}
		body = body[length:]
	}
	return units
}

func decodeEscape(match []string, size int64) []uint32 {
	number := func(digits string, base int) uint32 {
		n, _ := strconv.ParseUint(digits, base, 32)
		return uint32(n)
	}
	switch {
	case match[1] != "":
		return []uint32{number(match[1], 8)}
	case match[2] != "":
		return []uint32{number(match[2], 16)}
	case match[5] != "":
		return []uint32{uint32(simpleEscapes.Replace(match[5])[0])}
	}
	return encode(rune(number(match[3]+match[4], 16)), size)
}

// encode gives a character in UTF-8, UTF-16 or UTF-32.
func encode(r rune, size int64) (units []uint32) {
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
	return units
}
