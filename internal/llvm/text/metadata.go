package text

import (
	"cmp"
	"slices"
	"strings"
)

// Field is a field of a node, an element of a tuple, or an attachment. Its value is as it is written.
type Field struct {
	// Name has no colon or sigil, and is empty for an element.
	Name, Value string
}

// Fields is a list in the order of the text.
type Fields []Field

// Get returns the value of the field with a name, or "".
func (f Fields) Get(name string) string {
	return f.At(slices.IndexFunc(f, func(field Field) bool { return field.Name == name }))
}

// At returns the value at an index, or "".
func (f Fields) At(index int) string {
	if index < 0 || index >= len(f) {
		return ""
	}
	return f[index].Value
}

// Node is a node of metadata.
//
//	!7 = distinct !DILexicalBlock(scope: !5, line: 3)
//	!8 = !{!7, i32 1}
type Node struct {
	// Kind is a name such as DILexicalBlock, or is empty for a tuple.
	Kind       string
	IsDistinct bool
	Fields
}

// numberedNode is a node that has not been taken apart. A module with debug information has very many.
type numberedNode struct {
	number int
	span   Span
}

func compareNodes(a, b numberedNode) int { return cmp.Compare(a.number, b.number) }

// Node returns the node with a name such as !7 or !llvm.dbg.cu. One that the module lacks has no fields.
func (m *Module) Node(name string) Node {
	if named, isNamed := m.namedNodes[name]; isNamed {
		return readNode(named)
	}
	return readNode(m.Source(m.SpanOfNode(name)))
}

// SpanOfNode returns where a numbered node has its contents. The span is empty if the module lacks the node.
func (m *Module) SpanOfNode(name string) Span {
	number, isNumbered := numberAfter("!", name)
	i, found := slices.BinarySearchFunc(m.numberedNodes, numberedNode{number: number}, compareNodes)
	if !isNumbered || !found {
		return Span{}
	}
	return m.numberedNodes[i].span
}

// NextNode returns the number from which all are free for new nodes.
func (m *Module) NextNode() int {
	if len(m.numberedNodes) == 0 {
		return 0
	}
	return m.numberedNodes[len(m.numberedNodes)-1].number + 1
}

func readNode(text string) Node {
	c := cursor{tokensOf(text)}
	node := Node{IsDistinct: c.accept("distinct")}
	node.Kind = strings.TrimPrefix(c.take().text, "!")
	if c.peek().kind != groupToken {
		return node
	}
	for _, item := range splitAtCommas(c.take().contents()) {
		name := ""
		if len(item) > 0 && item[0].kind == labelToken {
			name = strings.TrimSuffix(item[0].text, ":")
			item = item[1:]
		}
		node.Fields = append(node.Fields, Field{name, join(item)})
	}
	return node
}

// cutAttachments takes each pair such as "!dbg !7" out of some tokens, with any comma before it. It reuses the slice.
func cutAttachments(tokens []token) (rest []token, attachments Fields) {
	rest = tokens[:0]
	for c := (cursor{tokens}); !c.isDone(); {
		t := c.take()
		if t.kind != metadataToken || c.peek().kind != metadataToken {
			rest = append(rest, t)
			continue
		}
		start := c
		c.take()
		if c.peek().kind == groupToken && c.peek().start == start.peek().end() {
			c.take()
		}
		attachments = append(attachments, Field{t.text[1:], c.textSince(start)})
		if len(rest) > 0 && rest[len(rest)-1].kind == commaToken {
			rest = rest[:len(rest)-1]
		}
	}
	return rest, attachments
}
