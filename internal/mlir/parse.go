package mlir

import (
	"fmt"
	"strconv"
	"strings"
)

const (
	// maxDepth limits the nesting of regions, and that of brackets in a type or an attribute, since everything that
	// reads them recurses.
	maxDepth = 1000
	// maxResults limits the results of one op.
	maxResults = 1 << 16
)

// Parse reads one op in generic form, as --mlir-print-op-generic and --mlir-print-local-scope have it printed.
func Parse(text string) (module *Op, err error) {
	p := &parser{text: text, rest: text, values: map[string]*Value{}}
	defer func() {
		thrown := recover()
		if failure, isFailure := thrown.(syntaxError); isFailure {
			module, err = nil, failure
		} else if thrown != nil {
			panic(thrown)
		}
	}()
	module = p.op(&scope{blocks: map[string]*Block{}})
	p.skipSpace()
	if p.rest != "" {
		p.failf("expected the end")
	}
	for name, v := range p.values {
		if !isDefined(v) {
			p.failf("%s is not defined", name)
		}
	}
	return module, nil
}

type syntaxError struct{ error }

type parser struct {
	text, rest string
	// values has those in scope, and those that have been used before their definitions.
	values map[string]*Value
	depth  int
}

// scope is the names of one region.
type scope struct {
	blocks map[string]*Block
	values []string
}

func isDefined(v *Value) bool { return v.Op != nil || v.Block != nil }

func (p *parser) failf(format string, args ...any) {
	line := 1 + strings.Count(p.text[:len(p.text)-len(p.rest)], "\n")
	panic(syntaxError{fmt.Errorf("line %d of the MLIR: %s", line, fmt.Sprintf(format, args...))})
}

func (p *parser) skipSpace() {
	p.rest = strings.TrimLeft(p.rest, " \t\r\n")
	for strings.HasPrefix(p.rest, "//") {
		_, p.rest, _ = strings.Cut(p.rest, "\n")
		p.rest = strings.TrimLeft(p.rest, " \t\r\n")
	}
}

func (p *parser) sees(token string) bool {
	p.skipSpace()
	return strings.HasPrefix(p.rest, token)
}

func (p *parser) accept(token string) bool {
	if !p.sees(token) {
		return false
	}
	p.rest = p.rest[len(token):]
	return true
}

func (p *parser) expect(token string) {
	if !p.accept(token) {
		p.failf("expected '%s'", token)
	}
}

// until takes text that has its brackets balanced.
func (p *parser) until(stops string) string {
	p.skipSpace()
	end, depth := scanNested(p.rest, stops)
	if depth > maxDepth {
		p.failf("brackets are nested more than %d deep, which is accgo's limit", maxDepth)
	}
	taken := p.rest[:end]
	p.rest = p.rest[end:]
	return strings.TrimSpace(taken)
}

// list takes items with commas between, up to and including a closing bracket.
func (p *parser) list(closing string, item func()) {
	for isFirst := true; !p.accept(closing); isFirst = false {
		if !isFirst {
			p.expect(",")
		}
		item()
	}
}

func (p *parser) name(sigil string) string {
	if !p.sees(sigil) {
		p.failf("expected a name with '%s'", sigil)
	}
	return p.until(" ,:(\n")
}

func (p *parser) value(name string) *Value {
	name = strings.TrimSuffix(name, "#0")
	if p.values[name] == nil {
		p.values[name] = &Value{}
	}
	return p.values[name]
}

func (p *parser) define(name string, s *scope) *Value {
	v := p.value(name)
	if isDefined(v) {
		p.failf("%s is defined twice", name)
	}
	s.values = append(s.values, strings.TrimSuffix(name, "#0"))
	return v
}

func (s *scope) block(name string) *Block {
	if s.blocks[name] == nil {
		s.blocks[name] = &Block{}
	}
	return s.blocks[name]
}

func (p *parser) op(s *scope) *Op {
	o := &Op{}
	var results []string
	if p.sees("%") {
		p.list("=", func() { results = append(results, p.resultNames(len(results))...) })
	}
	if !p.sees(`"`) {
		p.failf("expected an op in generic form")
	}
	o.Name = Attribute(p.until("(")).Text()
	p.expect("(")
	p.list(")", func() { o.Operands = append(o.Operands, p.value(p.name("%"))) })
	if p.accept("[") {
		p.list("]", func() { o.Successors = append(o.Successors, s.block(p.name("^"))) })
	}
	if p.accept("<") {
		o.Properties = p.dictionary()
		p.expect(">")
	}
	if p.accept("(") {
		p.list(")", func() { o.AddRegion(p.region()...) })
	}
	if p.sees("{") {
		o.Attributes = p.dictionary()
	}
	p.signature(o, results, s)
	return o
}

// resultNames takes "%r", or "%r:2" for "%r#0" and "%r#1". It is told how many results came before.
func (p *parser) resultNames(before int) (names []string) {
	name, count := p.name("%"), 1
	if p.accept(":") {
		count, _ = strconv.Atoi(p.until(" ,"))
	}
	if count < 1 {
		p.failf("expected a number of results")
	}
	if count > maxResults-before {
		p.failf("an op has more than %d results, which is accgo's limit", maxResults)
	}
	for i := range count {
		names = append(names, name+"#"+strconv.Itoa(i))
	}
	return names
}

// signature takes the types and the location, which end the op's line. The operands have their types already.
func (p *parser) signature(o *Op, results []string, s *scope) {
	p.expect(":")
	p.expect("(")
	p.until("")
	p.expect(")")
	p.expect("->")
	var types string
	types, o.Location = p.cutLocation(p.until("\n"))
	list := splitResults(types)
	if len(list) != len(results) {
		p.failf("'%s' has %d results and %d types", o.Name, len(results), len(list))
	}
	for i, name := range results {
		result := p.define(name, s)
		result.Type, result.Op = p.checkedType(list[i]), o
		o.Results = append(o.Results, result)
	}
}

func (p *parser) cutLocation(text string) (before, location string) {
	i := strings.Index(text, " loc(")
	if i < 0 {
		return text, ""
	}
	if !isOneItem(text[i+1:]) {
		p.failf("expected a location")
	}
	return text[:i], text[i+1:]
}

func (p *parser) checkedType(text string) string {
	if !isOneItem(text) || strings.HasPrefix(text, "loc(") {
		p.failf("expected a type")
	}
	return strings.TrimSpace(text)
}

// isOneItem reports whether some text would be read back whole from a list: it closes its own brackets and strings, and
// no others.
func isOneItem(text string) bool {
	return text != "" && !strings.HasPrefix(text, "//") && scan(text+",", ",\n") == len(text)
}

func (p *parser) dictionary() (d Dictionary) {
	p.expect("{")
	p.list("}", func() {
		entry := Named{Name: p.until("=,")}
		if entry.Name == "" {
			p.failf("expected an attribute")
		}
		if p.accept("=") {
			entry.Value = Attribute(p.until(","))
		}
		d = append(d, entry)
	})
	return d
}

func (p *parser) region() (blocks []*Block) {
	p.depth++
	if p.depth > maxDepth {
		p.failf("regions are nested more than %d deep, which is accgo's limit", maxDepth)
	}
	s := &scope{blocks: map[string]*Block{}}
	p.expect("{")
	for !p.accept("}") {
		blocks = append(blocks, p.block(s))
	}
	for name, block := range s.blocks {
		if block.Region == nil {
			p.failf("%s is not defined", name)
		}
	}
	for _, name := range s.values {
		delete(p.values, name)
	}
	p.depth--
	return blocks
}

func (p *parser) block(s *scope) *Block {
	block := &Block{}
	if p.sees("^") {
		block = s.block(p.name("^"))
		if block.Region != nil {
			p.failf("a block is defined twice")
		}
		if p.accept("(") {
			p.list(")", func() { p.argument(block, s) })
		}
		p.expect(":")
	}
	// This marks the block as defined, until its op gives it the real region.
	block.Region = &Region{}
	for !p.sees("^") && !p.sees("}") {
		block.Append(p.op(s))
	}
	return block
}

func (p *parser) argument(block *Block, s *scope) {
	argument := p.define(p.name("%"), s)
	p.expect(":")
	text, location := p.cutLocation(p.until(","))
	argument.Type, argument.Location, argument.Block = p.checkedType(text), location, block
	block.Arguments = append(block.Arguments, argument)
}
