// Package llvm prints a module as LLVM IR text, and joins it to the text that clang made of the host code.
// It makes no decisions, and takes only the ops that a module may hold at the stage ir.Final.
package llvm

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"accgo/internal/ir"
	"accgo/internal/llvm/text"
	"accgo/internal/target"
)

type modulePrinter struct {
	module *ir.Module
	// host is empty for a GPU.
	host             *hostModule
	isGPU, isAArch64 bool
	// out has the definitions, and tail the declarations, attributes and metadata that they turn out to need.
	out, tail strings.Builder
	// symbols gives the operand for each function and global.
	symbols  map[ir.Symbol]string
	declared map[string]bool
	// nodes gives the name of each node of metadata that is not distinct, by its text.
	nodes    map[string]string
	nextNode int
	// attributes is what every function gets, and groups numbers the variants of it.
	attributes text.Attributes
	groups     map[string]int
	// debug is nil without debug information.
	debug *debugInfo
}

// Merge returns the host's module with the functions and data of ours.
func Merge(module *ir.Module, hostText []byte, optimize bool) ([]byte, error) {
	host, err := readHost(string(hostText))
	if err != nil {
		return nil, err
	}
	host.alignArrays()
	p := newModulePrinter(module, host, host.functionAttributes(optimize))
	p.isAArch64 = target.IsAArch64(host.Triple)
	if host.unit != "" {
		p.debug = newDebugInfo(p, optimize)
	}
	if module.Assembly != "" {
		fmt.Fprintf(&p.tail, "module asm %s\n", ir.Quote(module.Assembly))
	}
	return []byte(p.print()), nil
}

func newModulePrinter(module *ir.Module, host *hostModule, attributes text.Attributes) *modulePrinter {
	return &modulePrinter{
		module:     module,
		host:       host,
		symbols:    map[ir.Symbol]string{},
		declared:   map[string]bool{},
		nodes:      map[string]string{},
		nextNode:   host.NextNode(),
		attributes: attributes,
		groups:     map[string]int{},
	}
}

func (p *modulePrinter) print() string {
	p.nameSymbols()
	for _, global := range p.module.Globals {
		p.global(global)
	}
	for _, function := range p.module.Functions {
		if function.Body != nil {
			p.host.removeDeclaration(function.Name)
			p.define(function)
		} else {
			p.declareFunction(function)
		}
	}
	p.host.Append(p.out.String())
	p.host.Append(p.tail.String())
	return p.host.String()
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
	}
}

func symbolName(name string) string {
	if text.NeedsQuotes(name) {
		return "@" + ir.Quote(name)
	}
	return "@" + name
}

func (p *modulePrinter) global(g *ir.Global) {
	switch {
	case g.Host != nil:
		// The host's module defines or declares it.
	case g.IsDeviceVariable:
		p.deviceVariable(g)
	case g.ListsStatics:
		p.listStatics(g)
	case g.Words == nil:
		fmt.Fprintf(&p.out, "%s = private unnamed_addr constant [%d x i8] c%s, align %d\n",
			p.symbols[g], len(g.Text), ir.Quote(string(g.Text)), g.Elem.Align())
	case g.Writable:
		p.table(g, fmt.Sprint("private ", text.Variable))
	default:
		p.table(g, fmt.Sprint("private ", text.Constant))
	}
}

func (p *modulePrinter) table(g *ir.Global, kind string) {
	words := list(g.Words, func(word ir.Value) string { return typeOf(word) + " " + p.constant(word) })
	fmt.Fprintf(&p.out, "%s = %s { %s } { %s }, align 8\n", p.symbols[g], kind, list(g.Words, typeOf), words)
}

// declare declares a function, unless either module has done so. prefix is all that goes before its name.
func (p *modulePrinter) declare(prefix, symbol, parameters string) {
	if p.declared[symbol] || p.host.functions[text.GlobalName(symbol)] != nil {
		return
	}
	p.declared[symbol] = true
	attributes := ""
	if p.isGPU {
		attributes = " convergent"
	}
	fmt.Fprintf(&p.tail, "declare %s %s(%s)%s\n", prefix, symbol, parameters, attributes)
}

func (p *modulePrinter) declareFunction(function *ir.Function) {
	prefix := flag(function.Linkage == ir.Optional, "extern_weak") + p.resultType(function.Signature.Elem)
	p.declare(prefix, p.symbols[function], parameterTypes(function.Signature))
}

// Declaration returns the line that declares a function. Each call says how its result is extended.
func Declaration(name string, signature *ir.Type) string {
	return fmt.Sprintf("declare %s %s(%s)\n", typeName(signature.Elem), symbolName(name), parameterTypes(signature))
}

// avx2Features is what the runtime tests for before it chooses a version for AVX2, and a hint for tuning.
const avx2Features = "+avx2,+bmi,+bmi2,+popcnt,+fast-gather"

// mostOpsTunedForZen is there because that tuning schedules each block once more, in time that grows with its square.
const mostOpsTunedForZen = 1000

func (p *modulePrinter) attributesOf(function *ir.Function) string {
	attributes := p.attributes
	switch function.Extension {
	case ir.AVX2:
		attributes = attributes.WithValue("target-features", avx2Features+","+attributes.Value("target-features"))
	case ir.AVX512:
		attributes = attributes.WithValue("target-cpu", "x86-64-v4")
	}
	if function.Body.Contains(func(o ir.Op) bool { return o.Type().Kind == ir.VectorKind }) {
		// Otherwise LLVM splits vectors that are wider than it would choose itself.
		attributes = attributes.WithValue("min-legal-vector-width", fmt.Sprint(8*function.VectorBytes))
	}
	tuning := cmp.Or(attributes.Value("tune-cpu"), attributes.Value("target-cpu"))
	if strings.HasPrefix(tuning, "znver") && len(ir.All[ir.Op](function.Body)) > mostOpsTunedForZen {
		attributes = append(attributes.Without(`"tune-cpu"="`+tuning+`"`), `"tune-cpu"="generic"`)
	}
	if function.Body.Contains(p.isStrict) {
		return attributes.String() + " strictfp"
	}
	return attributes.String()
}

// attributeGroup returns the number of the group that has a function's attributes.
func (p *modulePrinter) attributeGroup(function *ir.Function) int {
	attributes := p.attributesOf(function)
	number, found := p.groups[attributes]
	if !found {
		number = p.host.NextAttributeGroup() + len(p.groups)
		p.groups[attributes] = number
		fmt.Fprintf(&p.tail, "attributes #%d = { %s }\n", number, attributes)
	}
	return number
}

// node returns the name of a node of metadata. Equal texts give one node.
func (p *modulePrinter) node(format string, args ...any) string {
	contents := fmt.Sprintf(format, args...)
	if p.nodes[contents] == "" {
		p.nodes[contents] = p.defineNode(p.reserveNode(), "%s", contents)
	}
	return p.nodes[contents]
}

// distinctNode makes a node that equals no other.
func (p *modulePrinter) distinctNode(format string, args ...any) string {
	return p.defineNode(p.reserveNode(), "distinct "+format, args...)
}

// reserveNode names a node before it is defined, so that it can refer to itself.
func (p *modulePrinter) reserveNode() string {
	p.nextNode++
	return "!" + strconv.Itoa(p.nextNode-1)
}

func (p *modulePrinter) defineNode(name, format string, args ...any) string {
	fmt.Fprintf(&p.tail, "%s = %s\n", name, fmt.Sprintf(format, args...))
	return name
}

// list joins the texts of some items with commas.
func list[T any](items []T, textOf func(T) string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = textOf(item)
	}
	return strings.Join(texts, ", ")
}

// flag returns a keyword and a space, or else nothing.
func flag(isSet bool, keyword string) string {
	if isSet {
		return keyword + " "
	}
	return ""
}
