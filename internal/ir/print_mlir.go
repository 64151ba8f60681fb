package ir

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// MLIR returns the module as mlir-opt reads it. That program lacks ClangIR, so ops outside the acc
// dialect are in generic form, and values are cast to builtin types where an acc op takes them.
func (m *Module) MLIR() string {
	p := &printer{forMLIR: true, aliases: map[string]string{}}
	module := p.module(m)
	var text strings.Builder
	for _, alias := range slices.Sorted(maps.Keys(p.aliases)) {
		fmt.Fprintf(&text, "%s = %s\n", alias, p.aliases[alias])
	}
	return text.String() + module
}

const builtinPointer = "!llvm.ptr"

var (
	bareSymbol    = regexp.MustCompile(`^[A-Za-z_][\w$.]*$`)
	notIdentifier = regexp.MustCompile(`[^\w$]`)
)

func symbol(name string) string { return "@" + choose(bareSymbol.MatchString(name), name, Quote(name)) }

func identifier(name string) string { return notIdentifier.ReplaceAllString(name, "_") }

// Quote writes any bytes as a string of LLVM or MLIR, whose escapes are not Go's.
func Quote(text string) string {
	quoted := []byte{'"'}
	for _, c := range []byte(text) {
		if c < ' ' || c > '~' || c == '"' || c == '\\' {
			quoted = fmt.Appendf(quoted, `\%02X`, c)
		} else {
			quoted = append(quoted, c)
		}
	}
	return string(quoted) + `"`
}

// typ returns a type, and notes the aliases that it needs defined.
func (p *printer) typ(t *Type) string {
	if !p.forMLIR {
		return t.String()
	}
	switch t.Kind {
	case VoidKind:
		p.aliases[t.String()] = "!cir.void"
	case IntKind:
		p.aliases[t.String()] = fmt.Sprintf("!cir.int<%s, %d>", choose(t.Signed, "s", "u"), t.Bits())
	case RecordKind:
		keyword := choose(t.Record.IsUnion, "union", "struct")
		p.aliases[t.String()] = fmt.Sprintf("!cir.record<%s %s>", keyword, Quote(t.Record.Tag))
	}
	for _, part := range append(slices.Clip(t.Params), t.Elem) {
		if part != nil {
			p.typ(part)
		}
	}
	return t.String()
}

// word returns a word of a table.
func (p *printer) word(v Value) string {
	if _, isSymbol := v.(Symbol); isSymbol || !p.forMLIR {
		return literal(v)
	}
	return constantAttribute(v)
}

// materialize gives a constant, a symbol or the result of an acc op a name that has its C type.
func (p *printer) materialize(v Value) string {
	name, t := p.fresh(), p.typ(v.Type())
	switch v.(type) {
	case Symbol:
		p.line(`%s = "cir.get_global"() {name = %s} : () -> %s`, name, literal(v), t)
	case *IntConst, *FloatConst:
		p.line(`%s = "cir.const"() {value = %s} : () -> %s`, name, constantAttribute(v), t)
	default:
		p.line("%s = builtin.unrealized_conversion_cast %s : %s to %s", name, p.names[v], p.builtinTypes[v], t)
	}
	return name
}

// operandType returns the type that an acc op takes a value as.
func (p *printer) operandType(v Value) string {
	switch t := v.Type(); {
	case p.forMLIR && t.Kind == PointerKind:
		return builtinPointer
	case p.forMLIR && t.IsInteger():
		return fmt.Sprintf("i%d", t.Bits())
	default:
		return p.typ(t)
	}
}

// operand returns a name for a value that has that type.
func (p *printer) operand(v Value) string {
	t := p.operandType(v)
	if !p.forMLIR {
		return p.value(v)
	} else if p.builtinTypes[v] == t {
		return p.names[v]
	}
	var definition string
	if _, isInt := v.(*IntConst); isInt && t != builtinPointer {
		definition = fmt.Sprintf("arith.constant %s : %s", literal(v), t)
	} else {
		definition = fmt.Sprintf("builtin.unrealized_conversion_cast %s : %s to %s", p.value(v), p.typ(v.Type()), t)
	}
	name := p.fresh()
	p.line("%s = %s", name, definition)
	return name
}

// dialectParam defines a parameter of a recipe's region.
func (p *printer) dialectParam(param *Param) string {
	if p.forMLIR && param.typ.Kind == PointerKind {
		p.builtinTypes[param] = builtinPointer
	}
	return p.define(param) + ": " + p.operandType(param)
}

// variable returns the varPtr of a data op. A builtin pointer does not tell what it points to.
func (p *printer) variable(address Value) string {
	return p.group("varPtr", address) + choose(p.forMLIR, " varType("+p.typ(address.Type().Elem)+")", "")
}

// length returns the length operand of bounds, which the dialect has no place for.
func (p *printer) length(o *Bounds) string {
	if p.forMLIR {
		return ""
	}
	return p.group("length", o.Length)
}

func (p *printer) genericOp(o Op, name, attributes string) {
	name, detail, hasDetail := strings.Cut(name, " ")
	if hasDetail {
		kind := choose(strings.ContainsAny(detail[:1], `"@`), detail, Quote(detail))
		attributes = "kind = " + kind + flag(attributes != "", strings.TrimPrefix(attributes, ", "))
	}
	operands, result := operandsOf(o), "()"
	text := fmt.Sprintf("%s(%s)", Quote(name), p.values(operands...))
	if o.Type().Kind != VoidKind {
		text, result = p.define(o)+" = "+text, p.typ(o.Type())
	}
	if regions := o.Regions(); len(regions) > 0 {
		p.line("%s ({", text)
		for i, region := range regions {
			if i > 0 {
				p.line("}, {")
			}
			p.plainRegion(cmp.Or(region, &Region{}))
		}
		// MLIR takes an unknown op with just one region for a symbol table, and finds no recipe from inside it.
		text = choose(len(regions) == 1, "}, {})", "})")
	}
	types := join(operands, func(v Value) string { return p.typ(v.Type()) })
	p.line("%s%s : (%s) -> %s", text, dictionary(attributes), types, result)
}

// countedLoop opens a loop whose control counts iterations from 0, since a counter may be a pointer
// and the dialect's may not. The body starts by working out the counters.
func (p *printer) countedLoop(o *Loop, head string) {
	if len(o.Dimensions) == 0 {
		p.line("%s {", head)
		return
	}
	var indices []string
	var counts []Value
	for _, d := range o.Dimensions {
		indices, counts = append(indices, p.fresh()), append(counts, d.Count)
	}
	all := func(n int64) string { return p.group("", slices.Repeat([]Value{Index(n)}, len(counts))...) }
	control := strings.Join(indices, " : i64, ")
	p.line("%s control(%s : i64) =%s to%s step%s {", head, control, all(0), p.group("", counts...), all(1))
	p.indent++
	for i, d := range o.Dimensions {
		operands, t := p.values(d.First, d.Step), p.typ(d.First.Type())
		counter := p.define(o.Body.Params[i])
		p.line(`%s = "accgo.counter"(%s, %s) : (%s, %s, i64) -> %s`, counter, operands, indices[i], t, p.typ(Long), t)
	}
	p.indent--
}

// capture prints an atomic update whose old value is used. The dialect reads that into memory.
func (p *printer) capture(o *AtomicUpdate, address string, update func()) {
	old, t := p.fresh(), p.typ(o.typ)
	source, _, _ := strings.Cut(address, " ")
	p.line(`%s = "cir.alloca"() : () -> %s`, old, builtinPointer)
	p.line("acc.atomic.capture {")
	p.indent++
	p.line("acc.atomic.read %s = %s : %s, %[3]s, %s", old, source, builtinPointer, t)
	update()
	p.indent--
	p.line("}")
	p.line(`%s = "cir.load"(%s) : (%s) -> %s`, p.define(o), old, builtinPointer, t)
}
