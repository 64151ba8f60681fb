package text

import (
	"slices"
	"strings"
)

// Function is a declaration or a definition.
//
//	define internal noundef i32 @name(ptr %p) #0 !dbg !7 { ... }
type Function struct {
	Span
	// Name has no sigil, quotes or escapes.
	Name string
	// Keywords is the linkage, the calling convention, the attributes of the result, and the like.
	Keywords   Attributes
	ResultType string
	// Prefix is the text from "define" or "declare" up to the name.
	Prefix     Span
	Parameters []Operand
	// AttributeGroup is a key of Module.AttributeGroups, or -1.
	AttributeGroup int
	Attachments    Fields
	IsDefinition   bool

	module *Module
	// body is the text between the braces.
	body Span
}

// Block is a basic block.
type Block struct {
	// Label has no quotes or escapes. That of the first block may be empty.
	Label        string
	Instructions []*Instruction
}

func (m *Module) readFunction(span Span, line []token) error {
	f := &Function{Span: span, AttributeGroup: -1, IsDefinition: line[0].text == "define", module: m}
	if f.IsDefinition {
		body := line[len(line)-1]
		if !body.isGroup('{') {
			return m.errorAt(span, "a definition has no body")
		}
		f.body = Span{body.start + 1, body.end() - 1}
		line = line[:len(line)-1]
	}
	line, f.Attachments = cutAttachments(line)
	name := slices.IndexFunc(line, func(t token) bool { return t.kind == globalToken })
	if name < 0 || name+1 == len(line) || !line[name+1].isGroup('(') {
		return m.errorAt(span, "expected a function's name and parameters")
	}
	f.Name = GlobalName(line[name].text)
	f.Prefix = Span{line[0].start, line[name].start}
	c := cursor{line[1:name]}
	f.Keywords = c.readUpToType()
	f.ResultType = c.readType()
	f.Parameters = readOperandList(line[name+1])
	for _, t := range line[name+2:] {
		if number, isGroup := numberAfter("#", t.text); isGroup {
			f.AttributeGroup = number
		}
	}
	m.Functions = append(m.Functions, f)
	return nil
}

func (c *cursor) readUpToType() (keywords Attributes) {
	for !c.isDone() && !c.isAtType() {
		keywords = append(keywords, c.readAttribute())
	}
	return keywords
}

// ReadBody takes the body apart, anew at each call. A declaration has no blocks. The error is an *Error.
func (f *Function) ReadBody() ([]*Block, error) {
	l := lexer{source: f.module.source[:f.body.End], offset: f.body.Start}
	var blocks []*Block
	var line []token
	for !l.isDone() {
		start := l.offset
		line = l.appendLine(line[:0])
		if len(line) > 0 && line[0].kind == labelToken {
			blocks = append(blocks, &Block{Label: Unquote(strings.TrimSuffix(line[0].text, ":"))})
			start = line[0].end()
			line = slices.Delete(line, 0, 1)
		}
		if len(line) == 0 {
			continue
		}
		for continuesInstruction(l) {
			line = l.appendLine(line)
		}
		in, err := f.module.readInstruction(Span{start, l.offset}, line)
		if err != nil {
			return nil, err
		}
		if blocks == nil {
			blocks = []*Block{{}}
		}
		last := blocks[len(blocks)-1]
		last.Instructions = append(last.Instructions, in)
	}
	return blocks, nil
}

// continuesInstruction reports whether the next line is the targets of an invoke or callbr, or a clause of a
// landingpad. It looks ahead with a copy of the lexer.
func continuesInstruction(l lexer) bool {
	switch l.next().text {
	case "to", "cleanup", "catch", "filter":
		return true
	}
	return false
}
