package mlir

import (
	"slices"
	"strconv"
	"strings"

	"accgo/internal/ir"
)

// Attribute is the text of an attribute, such as `4 : i32` or `[#acc.device_type<none>]`.
type Attribute string

// Named is an entry of a dictionary. A unit attribute has no text.
type Named struct {
	Name  string
	Value Attribute
}

// Dictionary is the properties or the attributes of an op.
type Dictionary []Named

func (d Dictionary) index(name string) int {
	return slices.IndexFunc(d, func(entry Named) bool { return entry.Name == name })
}

// Has reports whether the op has a property or an attribute.
func (o *Op) Has(name string) bool {
	return o.Properties.index(name) >= 0 || o.Attributes.index(name) >= 0
}

// Get returns a property or an attribute, which is empty if the op has none of that name.
func (o *Op) Get(name string) Attribute {
	for _, dictionary := range []Dictionary{o.Properties, o.Attributes} {
		if i := dictionary.index(name); i >= 0 {
			return dictionary[i].Value
		}
	}
	return ""
}

// With adds a property, and returns the op.
func (o *Op) With(name string, value Attribute) *Op {
	o.Properties = append(o.Properties, Named{name, value})
	return o
}

// Int returns the number in `4 : i32`, or 0.
func (a Attribute) Int() int64 {
	digits, _, _ := strings.Cut(string(a), " ")
	n, _ := strconv.ParseInt(digits, 0, 64)
	return n
}

// Text returns what a string or a symbol's reference stands for.
func (a Attribute) Text() string {
	quoted, isQuoted := strings.CutPrefix(strings.TrimPrefix(string(a), "@"), `"`)
	if !isQuoted {
		return quoted
	}
	var text []byte
	for i := 0; i < len(quoted) && quoted[i] != '"'; i++ {
		if quoted[i] != '\\' || i+2 >= len(quoted) {
			text = append(text, quoted[i])
		} else if code, err := strconv.ParseUint(quoted[i+1:i+3], 16, 8); err == nil {
			text = append(text, byte(code))
			i += 2
		} else {
			i++
			text = append(text, quoted[i])
		}
	}
	return string(text)
}

// Quote is the inverse of Text for a string.
func Quote(text string) Attribute { return Attribute(ir.Quote(text)) }

// Elements returns those of `[a, b]` or of `array<i32: a, b>`.
func (a Attribute) Elements() (elements []Attribute) {
	list := ""
	if strings.HasPrefix(string(a), "array<") {
		_, list, _ = strings.Cut(Inside(string(a)), ":")
	} else if len(a) >= 2 {
		list = string(a[1 : len(a)-1])
	}
	for _, element := range Split(list) {
		elements = append(elements, Attribute(element))
	}
	return elements
}

// Case returns the last word in the brackets of an enumeration, such as `#acc<data_clause acc_copy>`.
func (a Attribute) Case() string {
	inside := Inside(string(a))
	return inside[strings.LastIndexByte(inside, ' ')+1:]
}

// HasFlag reports whether a set such as `#fir.var_attrs<optional, target>` has a word.
func (a Attribute) HasFlag(word string) bool {
	isSeparator := func(r rune) bool { return r == ',' || r == ' ' }
	return slices.Contains(strings.FieldsFunc(Inside(string(a)), isSeparator), word)
}

// Inside returns what is between the first "<" and the last ">", or nothing.
func Inside(text string) string {
	start, end := strings.IndexByte(text, '<'), strings.LastIndexByte(text, '>')
	if start < 0 || end < start {
		return ""
	}
	return text[start+1 : end]
}

// Split cuts a list at the commas that are in no brackets or string.
func Split(list string) (items []string) {
	for list = strings.TrimSpace(list); list != ""; {
		end := scan(list, ",")
		items = append(items, strings.TrimSpace(list[:end]))
		list = list[min(end+1, len(list)):]
	}
	return items
}

// CutFunctionType returns the types in "(a, b) -> c".
func CutFunctionType(text string) (parameters, results []string) {
	text = strings.TrimPrefix(text, "(")
	end := scan(text, "")
	return Split(text[:end]), splitResults(strings.TrimPrefix(text[end:], ") -> "))
}

// splitResults takes one type, or a list of them in parentheses.
func splitResults(text string) []string {
	if list, isList := strings.CutPrefix(text, "("); isList {
		return Split(strings.TrimSuffix(list, ")"))
	}
	return Split(text)
}

// scan returns the index of the first of some bytes that is in no brackets or string, or of a bracket that closes none.
func scan(text, stops string) int {
	end, _ := scanNested(text, stops)
	return end
}

// scanNested also returns how deep the brackets before that index go.
func scanNested(text, stops string) (end, deepest int) {
	depth := 0
	for i := 0; i < len(text); i++ {
		c := text[i]
		if depth == 0 && strings.IndexByte(stops, c) >= 0 {
			return i, deepest
		}
		switch c {
		case '"':
			i = endOfString(text, i)
		case '(', '[', '{', '<':
			depth++
			deepest = max(deepest, depth)
		case ')', ']', '}', '>':
			if c == '>' && i > 0 && text[i-1] == '-' {
				continue
			}
			if depth == 0 {
				return i, deepest
			}
			depth--
		}
	}
	return len(text), deepest
}

func endOfString(text string, start int) int {
	for i := start + 1; i < len(text); i++ {
		if text[i] == '\\' {
			i++
		} else if text[i] == '"' {
			return i
		}
	}
	return len(text)
}
