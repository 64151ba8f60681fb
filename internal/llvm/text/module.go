// Package text reads a module of LLVM IR in the form that clang prints, and edits it in place.
//
// It is not a verifier. It takes apart what accgo needs to know, keeps types and values as they are written, and
// passes over the rest, so that it serves for several versions of LLVM. Whatever is not edited keeps its text, byte for
// byte. Function bodies and metadata, which are most of a module, are taken apart only on request.
package text

import (
	"slices"
	"strings"
)

// Module is the top level of a file.
type Module struct {
	// Triple names the target, if the module does.
	Triple string
	// Globals and Functions are in the order of the text.
	Globals   []*Global
	Functions []*Function
	// AttributeGroups has the groups by their numbers.
	AttributeGroups map[int]Attributes

	source string
	// types has the definition of each named type, by the name as it is written.
	types map[string]string
	// numberedNodes is sorted by number.
	numberedNodes []numberedNode
	namedNodes    map[string]string
	edits         []edit
}

// GlobalKind is the keyword that defines a global.
type GlobalKind string

const (
	Variable GlobalKind = "global"
	Constant GlobalKind = "constant"
	Alias    GlobalKind = "alias"
	IFunc    GlobalKind = "ifunc"
)

var globalKinds = []GlobalKind{Variable, Constant, Alias, IFunc}

// Global is a global that is not a function.
//
//	@name = internal constant [2 x i8] c"a\00", align 1
type Global struct {
	Span
	// Name has no sigil, quotes or escapes.
	Name string
	// Keywords is what comes before Kind, such as the linkage.
	Keywords Attributes
	Kind     GlobalKind
	Type     string
	// Value is the initialiser, the target of an alias or the resolver of an ifunc. It is empty in a declaration.
	Value       string
	Attachments Fields
}

// IsString reports whether the initialiser is written as a string.
func (g *Global) IsString() bool { return strings.HasPrefix(g.Value, `c"`) }

// Bytes returns the contents of a global that IsString, with any null at its end.
func (g *Global) Bytes() string { return Unquote(strings.TrimPrefix(g.Value, "c")) }

// Parse reads a module. Its error is an *Error.
func Parse(source string) (*Module, error) {
	m := &Module{
		source: source, AttributeGroups: map[int]Attributes{},
		namedNodes: map[string]string{}, types: map[string]string{},
	}
	l := lexer{source: source}
	var line []token
	for !l.isDone() {
		start := l.offset
		line = l.appendLine(line[:0])
		if l.err != nil {
			return nil, l.err
		}
		if len(line) == 0 {
			continue
		}
		if err := m.readEntity(Span{start, l.offset}, line); err != nil {
			return nil, err
		}
	}
	slices.SortFunc(m.numberedNodes, compareNodes)
	return m, nil
}

// NextAttributeGroup returns the number from which all are free for new groups.
func (m *Module) NextAttributeGroup() (next int) {
	for number := range m.AttributeGroups {
		next = max(next, number+1)
	}
	return next
}

// skippedEntities start the lines, other than comdats, that nothing needs taken apart. ^ starts a summary.
var skippedEntities = wordSet("source_filename target module uselistorder uselistorder_bb ^")

// readEntity reads one line of the top level, which for a function includes its body.
func (m *Module) readEntity(span Span, line []token) error {
	first := line[0]
	isAssignment := len(line) > 2 && line[1].kind == equalsToken
	switch {
	case first.kind == metadataToken && isAssignment:
		m.addNode(first.text, Span{line[2].start, line[len(line)-1].end()})
	case first.kind == globalToken && isAssignment:
		return m.readGlobal(span, GlobalName(first.text), cursor{line[2:]})
	case first.text == "define" || first.text == "declare":
		return m.readFunction(span, line)
	case first.text == "attributes":
		return m.readAttributeGroup(span, line)
	case first.kind == localToken && isAssignment:
		m.types[first.text] = line[len(line)-1].text
	case first.text == "target" && len(line) == 4 && line[1].text == "triple":
		m.Triple = Unquote(line[3].text)
	case first.kind == comdatToken && isAssignment, skippedEntities[first.text]:
	default:
		return m.errorAt(span, "unexpected '%.40s'", first.text)
	}
	return nil
}

func (m *Module) errorAt(span Span, format string, args ...any) error {
	return errorAt(m.source, span.Start, format, args...)
}

func (m *Module) addNode(name string, span Span) {
	if number, isNumbered := numberAfter("!", name); isNumbered {
		m.numberedNodes = append(m.numberedNodes, numberedNode{number, span})
	} else {
		m.namedNodes[name] = m.Source(span)
	}
}

func (m *Module) readGlobal(span Span, name string, c cursor) error {
	g := &Global{Span: span, Name: name}
	c.rest, g.Attachments = cutAttachments(c.rest)
	for !c.isDone() && !slices.Contains(globalKinds, GlobalKind(c.peek().text)) {
		g.Keywords = append(g.Keywords, c.readAttribute())
	}
	g.Kind = GlobalKind(c.take().text)
	g.Type = c.readType()
	if g.Type == "" {
		return m.errorAt(span, "the global '%s' has no type", name)
	}
	if g.Kind == Alias || g.Kind == IFunc {
		if c.peek().isGroup('(') {
			g.Type += " " + c.take().text
		}
		c.accept(",")
		// A target that is an expression is written without its type.
		if c.isAtType() {
			c.readType()
		}
	}
	if c.isAtValue() {
		g.Value = c.readValue()
	}
	m.Globals = append(m.Globals, g)
	return nil
}

func (m *Module) readAttributeGroup(span Span, line []token) error {
	c := cursor{line[1:]}
	number, isNumbered := numberAfter("#", c.take().text)
	hasEquals := c.accept("=")
	if !isNumbered || !hasEquals || !c.peek().isGroup('{') {
		return m.errorAt(span, "expected 'attributes #N = { ... }'")
	}
	m.AttributeGroups[number] = readAttributes(c.take().contents())
	return nil
}
