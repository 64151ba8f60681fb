package text

import (
	"slices"
	"strings"
)

// Attributes is a list of attributes or keywords, each as it is written: nounwind, align 8, byval(%s) or "key"="value".
type Attributes []string

// readAttribute reads at least one token.
func (c *cursor) readAttribute() string {
	start := *c
	first := c.take()
	switch next := c.peek(); {
	case next.kind == equalsToken:
		c.take()
		c.take()
	case next.isGroup('(') && next.start == first.end(), first.text == "align" && isNumber(next.text):
		c.take()
	}
	return c.textSince(start)
}

func readAttributes(tokens []token) (attributes Attributes) {
	for c := (cursor{tokens}); !c.isDone(); {
		attributes = append(attributes, c.readAttribute())
	}
	return attributes
}

func (a Attributes) String() string { return strings.Join(a, " ") }

// Has reports whether the list has a keyword.
func (a Attributes) Has(keyword string) bool { return slices.Contains(a, keyword) }

// Without returns a copy that lacks some keywords.
func (a Attributes) Without(keywords ...string) Attributes {
	return slices.DeleteFunc(slices.Clone(a), Attributes(keywords).Has)
}

// Argument returns what is in the parentheses of an attribute such as byval(%s), or "".
func (a Attributes) Argument(name string) string { return a.between(name+"(", ")") }

// Value returns the value of an attribute such as "key"="value", with any escapes as they are written, or "".
func (a Attributes) Value(key string) string { return a.between(valuePrefix(key), `"`) }

// WithValue returns a copy in which a key has another value. It does not add a key that the list lacks.
func (a Attributes) WithValue(key, value string) Attributes {
	changed := slices.Clone(a)
	if i := a.index(valuePrefix(key)); i >= 0 {
		changed[i] = valuePrefix(key) + value + `"`
	}
	return changed
}

func valuePrefix(key string) string { return `"` + key + `"="` }

func (a Attributes) index(prefix string) int {
	return slices.IndexFunc(a, func(attribute string) bool { return strings.HasPrefix(attribute, prefix) })
}

func (a Attributes) between(prefix, suffix string) string {
	i := a.index(prefix)
	if i < 0 {
		return ""
	}
	return strings.TrimSuffix(a[i][len(prefix):], suffix)
}
