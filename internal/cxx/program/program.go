// Package program answers questions about the LLVM IR that clang makes of marked C++, before any pass has run: its
// functions as graphs, its types by their debug information, and its places as tokens.
package program

import (
	"strconv"
	"strings"

	"accgo/internal/ir"
	"accgo/internal/llvm/text"
	"accgo/internal/target"
	"accgo/internal/token"
)

// Program is one module.
type Program struct {
	*text.Module
	File *token.File

	c         target.C
	finder    *token.Finder
	functions map[string]*Function
	globals   map[string]*text.Global
	nodes     map[string]text.Node
	places    map[string][]token.Pos
	typeTable
}

// Read takes the top level of a module apart.
func Read(source string, file *token.File, c target.C) (*Program, error) {
	module, err := text.Parse(source)
	if err != nil {
		return nil, err
	}
	p := &Program{
		Module: module, File: file, c: c, finder: token.NewFinder(file), typeTable: newTypeTable(),
		functions: map[string]*Function{}, globals: map[string]*text.Global{},
		nodes: map[string]text.Node{}, places: map[string][]token.Pos{},
	}
	for _, function := range module.Functions {
		p.functions[function.Name] = &Function{Function: function, program: p}
	}
	for _, global := range module.Globals {
		p.globals[global.Name] = global
	}
	return p, nil
}

// Function returns the function that a symbol or its alias names, or nil.
func (p *Program) Function(name string) *Function {
	if alias := p.globals[name]; alias != nil && alias.Kind == text.Alias {
		name = text.GlobalName(alias.Value)
	}
	return p.functions[name]
}

// Global returns the variable that a symbol names, or nil.
func (p *Program) Global(name string) *text.Global { return p.globals[name] }

// Node is that of the module, which it reads only once.
func (p *Program) Node(name string) text.Node {
	node, isKnown := p.nodes[name]
	if !isKnown {
		node = p.Module.Node(name)
		p.nodes[name] = node
	}
	return node
}

func number(field string) int64 {
	n, _ := strconv.ParseInt(field, 10, 64)
	return n
}

// NameOf returns the name in a node of debug information.
func NameOf(node text.Node) string { return text.Unquote(node.Get("name")) }

// Place returns the token that a location or a declaration in debug information stands at, or 0. If it could be any
// of several, one within near is taken.
func (p *Program) Place(name string, near token.Range) token.Pos {
	places, isKnown := p.places[name]
	if !isKnown {
		node := p.Node(name)
		file := node.Get("file")
		if file == "" {
			file = p.Node(node.Get("scope")).Get("file")
		}
		path := text.Unquote(p.Node(file).Get("filename"))
		places = p.finder.Find(path, int(number(node.Get("line"))), int(number(node.Get("column"))))
		p.places[name] = places
	}
	for _, at := range places {
		if near.Contains(at) {
			return at
		}
	}
	if len(places) == 0 {
		return 0
	}
	return places[0]
}

// Annotations returns the texts of the annotate attributes of each function, and the table that holds them.
func (p *Program) Annotations() (texts map[*Function][]string, table *text.Global) {
	texts, table = map[*Function][]string{}, p.globals["llvm.global.annotations"]
	if table == nil {
		return texts, nil
	}
	for _, entry := range text.Members(table.Value) {
		fields := text.Members(entry.Value)
		function, annotation := p.Function(text.GlobalName(fields[0].Value)), p.globals[text.GlobalName(fields[1].Value)]
		texts[function] = append(texts[function], strings.TrimSuffix(annotation.Bytes(), "\x00"))
	}
	return texts, table
}

// Described returns the node that describes a global variable. A mere declaration has one with no fields.
func (p *Program) Described(global *text.Global) (name string, node text.Node) {
	name = p.Node(global.Attachments.Get("dbg")).Get("var")
	return name, p.Node(name)
}

// IsAnyType reports whether an instruction may access objects of any type, by the tags that clang has given it.
func (p *Program) IsAnyType(in *text.Instruction, t *ir.Type) bool {
	accessed := p.Node(p.Node(in.Attachments.Get("tbaa")).At(1)).At(0)
	return t.AliasClass() != "" && (accessed == "" || accessed == `!"omnipotent char"`)
}
