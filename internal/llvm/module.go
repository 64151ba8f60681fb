// Package llvm prints a module as LLVM IR text, and joins it to the text that clang made of the host C.
// It makes no decisions, and takes only the ops of C and acc.atomic.update.
package llvm

import (
	"fmt"
	"regexp"
	"strings"

	"accgo/internal/ir"
)

type modulePrinter struct {
	module *ir.Module
	host   *hostModule
	// out has the definitions, and tail the declarations and metadata that they turn out to need.
	out, tail strings.Builder
	declared  map[string]bool
	symbols   map[ir.Symbol]string
	nodes     map[string]string
	nextNode  int
	// attributes is what every function gets, and groups numbers the variants of it.
	attributes string
	groups     map[string]int
	debug      *debugInfo
	isGPU      bool
}

// Merge returns the host's module with the functions and data of ours.
func Merge(module *ir.Module, hostText []byte, optimize bool) ([]byte, error) {
	host, err := readHost(string(hostText))
	if err != nil {
		return nil, err
	}
	p := newModulePrinter(module, host, host.functionAttributes(optimize))
	if host.unit != "" {
		p.debug = newDebugInfo(p, optimize)
	}
	if module.Assembly != "" {
		fmt.Fprintf(&p.tail, "module asm %s\n", ir.Quote(module.Assembly))
	}
	return []byte(p.print()), nil
}

func newModulePrinter(module *ir.Module, host *hostModule, attributes string) *modulePrinter {
	return &modulePrinter{
		module: module, host: host, nextNode: host.nextMetadata, attributes: attributes, groups: map[string]int{},
		declared: map[string]bool{}, symbols: map[ir.Symbol]string{}, nodes: map[string]string{},
	}
}

func (p *modulePrinter) print() string {
	p.nameSymbols()
	for _, global := range p.module.Globals {
		p.global(global)
	}
	for _, function := range p.module.Functions {
		if function.Body != nil {
			p.define(function)
		} else {
			p.declareFunction(function)
		}
	}
	return strings.Join(p.host.lines, "") + p.out.String() + p.tail.String()
}

var (
	legalWidth = regexp.MustCompile(`"min-legal-vector-width"="\d+"`)
	processor  = regexp.MustCompile(`"target-cpu"="[^"]*"`)
)

func (p *modulePrinter) attributeGroup(function *ir.Function) int {
	attributes := p.attributes
	// The runtime tests for the same features.
	switch function.Extension {
	case ir.AVX2:
		attributes = strings.Replace(attributes, `"target-features"="`, `"target-features"="+avx2,+bmi,+bmi2,+popcnt,+fast-gather,`, 1)
	case ir.AVX512:
		attributes = processor.ReplaceAllString(attributes, `"target-cpu"="x86-64-v4"`)
	}
	if function.Body.Contains(func(o ir.Op) bool { return o.Type().Kind == ir.VectorKind }) {
		// Otherwise LLVM splits vectors that are wider than it would choose itself.
		attributes = legalWidth.ReplaceAllString(attributes, fmt.Sprintf(`"min-legal-vector-width"="%d"`, 8*function.VectorBytes))
	}
	if function.Body.Contains(p.isStrict) {
		attributes += " strictfp"
	}
	if _, found := p.groups[attributes]; !found {
		p.groups[attributes] = p.host.nextAttribute + len(p.groups)
		fmt.Fprintf(&p.tail, "attributes #%d = { %s }\n", p.groups[attributes], attributes)
	}
	return p.groups[attributes]
}

func (p *modulePrinter) nameSymbols() {
	for i, global := range p.module.Globals {
		switch reference, found := p.host.references[i]; {
		case global.Host == nil:
			p.symbols[global] = symbolName(global.Name)
		case found:
			p.symbols[global] = reference
		default:
			// Clang emits nothing for a declaration that it knows is never reached.
			p.symbols[global] = "null"
		}
	}
	for _, function := range p.module.Functions {
		p.symbols[function] = symbolName(function.Name)
		if line, found := p.host.symbols[p.symbols[function]]; found && function.Body != nil {
			p.host.lines[line] = ""
		}
	}
}

var plainName = regexp.MustCompile(`^[A-Za-z_.][A-Za-z_.0-9]*$`)

func symbolName(name string) string {
	if plainName.MatchString(name) {
		return "@" + name
	}
	return "@" + ir.Quote(name)
}

func (p *modulePrinter) global(g *ir.Global) {
	switch {
	case g.Host != nil:
	case g.IsDeviceVariable:
		p.deviceVariable(g)
	case g.Words == nil:
		fmt.Fprintf(&p.out, "%s = private unnamed_addr constant [%d x i8] c%s, align %d\n", p.symbols[g], len(g.Text), ir.Quote(string(g.Text)), g.Elem.Align())
	default:
		types := list(g.Words, func(word ir.Value) string { return typeName(word.Type()) })
		words := list(g.Words, func(word ir.Value) string { return typeName(word.Type()) + " " + p.constant(word) })
		fmt.Fprintf(&p.out, "%s = private %s { %s } { %s }, align 8\n", p.symbols[g], map[bool]string{false: "constant", true: "global"}[g.Writable], types, words)
	}
}

func list[T any](items []T, text func(T) string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = text(item)
	}
	return strings.Join(texts, ", ")
}

// declare declares a function, unless that has been done. prefix is all that goes before its name.
func (p *modulePrinter) declare(prefix, symbol, parameters string) {
	if _, found := p.host.symbols[symbol]; !found && !p.declared[symbol] {
		p.declared[symbol] = true
		fmt.Fprintf(&p.tail, "declare %s %s(%s)%s\n", prefix, symbol, parameters, map[bool]string{true: " convergent"}[p.isGPU])
	}
}

func (p *modulePrinter) declareFunction(function *ir.Function) {
	prefix := resultType(function.Signature.Elem)
	if function.Linkage == ir.Optional {
		prefix = "extern_weak " + prefix
	}
	p.declare(prefix, p.symbols[function], parameterTypes(function.Signature))
}

// node returns the name of a metadata node. Equal texts give one node.
func (p *modulePrinter) node(format string, args ...any) string {
	text := fmt.Sprintf(format, args...)
	if p.nodes[text] == "" {
		p.nodes[text] = p.reserveNode()
		p.defineNode(p.nodes[text], "%s", text)
	}
	return p.nodes[text]
}

// distinctNode makes a node that equals no other.
func (p *modulePrinter) distinctNode(format string, args ...any) string {
	return p.defineNode(p.reserveNode(), "distinct "+format, args...)
}

func (p *modulePrinter) reserveNode() string {
	p.nextNode++
	return fmt.Sprintf("!%d", p.nextNode-1)
}

func (p *modulePrinter) defineNode(name, format string, args ...any) string {
	fmt.Fprintf(&p.tail, "%s = %s\n", name, fmt.Sprintf(format, args...))
	return name
}
