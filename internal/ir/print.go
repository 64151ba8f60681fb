package ir

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
)

// String returns the type as the IR prints it.
func (t *Type) String() string {
	switch t.Kind {
	case VoidKind:
		return "!void"
	case BoolKind:
		return "!cir.bool"
	case IntKind:
		return fmt.Sprintf("!%s%di", choose(t.Signed, "s", "u"), t.Bits())
	case FloatKind, OpaqueKind:
		return "!cir." + identifier(strings.Trim(t.Name, "_"))
	case ComplexKind:
		return fmt.Sprintf("!cir.complex<%v>", t.Elem)
	case PointerKind:
		return fmt.Sprintf("!cir.ptr<%v>", t.Elem)
	case ArrayKind:
		if t.Len < 0 {
			return fmt.Sprintf("!cir.array<%v x ?>", t.Elem)
		}
		return fmt.Sprintf("!cir.array<%v x %d>", t.Elem, t.Len)
	case VectorKind:
		return fmt.Sprintf("!cir.vector<%d x %v>", t.Len, t.Elem)
	case RecordKind:
		if t.Record.Tag == "" {
			return "!rec_anon"
		}
		return "!rec_" + identifier(t.Record.Tag)
	case FunctionKind:
		return fmt.Sprintf("!cir.func<(%s) -> %v>", join(t.Params, (*Type).String), t.Elem)
	}
	return "!acc.data_bounds_ty"
}

func join[T any](items []T, text func(T) string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = text(item)
	}
	return strings.Join(texts, ", ")
}

// printer writes a module. print_mlir.go has what it does differently for mlir-opt.
type printer struct {
	out    strings.Builder
	indent int
	names  map[Value]string
	next   int

	forMLIR bool
	// builtinTypes has the values that the acc dialect gave one of MLIR's own types.
	builtinTypes map[Value]string
	aliases      map[string]string
	used         map[Value]bool
}

// String returns the module in the style of MLIR.
func (m *Module) String() string { return (&printer{}).module(m) }

func (p *printer) module(m *Module) string {
	p.line("module%s {", keywordDictionary(flag(m.Stage != Lowered, "accgo.stage = "+Quote(m.Stage.String()))+cacheFacts(m)))
	p.indent++
	for _, global := range m.Globals {
		p.global(global)
	}
	for _, recipe := range m.Recipes {
		p.recipe(recipe)
	}
	for _, function := range m.Functions {
		p.function(function)
	}
	return p.out.String() + "}\n"
}

func (p *printer) line(format string, args ...any) {
	fmt.Fprintf(&p.out, "%s%s\n", strings.Repeat("  ", p.indent), fmt.Sprintf(format, args...))
}

// begin starts the numbering of values, for regions that see no others.
func (p *printer) begin(regions ...*Region) {
	p.names, p.next, p.builtinTypes, p.used = map[Value]string{}, 0, map[Value]string{}, map[Value]bool{}
	for _, region := range regions {
		region.EachUse(func(_ Op, place *Value) { p.used[*place] = true })
	}
}

func (p *printer) global(g *Global) {
	kind, value := "constant", "["+join(g.Words, p.word)+"]"
	if g.Host != nil {
		kind, value = "host", p.typ(g.Elem)
	} else if g.ListsStatics {
		kind = "statics"
	} else if g.Text != nil {
		value = Quote(string(g.Text))
	}
	if p.forMLIR {
		p.line(`"cir.global"() {sym_name = %s, %s = %s} : () -> ()`, Quote(g.Name), kind, value)
	} else {
		p.line("cir.global %s %s %s %s", kind, symbol(g.Name), choose(g.Host != nil, ":", "="), value)
	}
}

func (p *printer) function(f *Function) {
	p.begin(f.Body)
	keyword, result, end := "cir.func", " -> "+p.typ(f.Signature.Elem), ""
	if p.forMLIR && f.Signature.Elem.Kind == VoidKind {
		keyword, result, end = "func.func", "", "return"
	} else if p.forMLIR {
		keyword, end = "func.func", `"cir.unreachable"() : () -> ()`
	}
	if f.Body == nil {
		p.line("%s private %s(%s)%s", keyword, symbol(f.Name), join(f.Signature.Params, p.typ), result)
		return
	}
	facts := keywordDictionary(functionFacts(f))
	p.line("%s %s(%s)%s%s {", keyword, symbol(f.Name), p.params(f.Body), result, facts)
	p.ops(f.Body, func() {
		if end != "" {
			p.line("%s", end)
		}
	})
	p.line("}")
}

// OperatorNames gives the operators' printed names.
var OperatorNames = map[Operator]string{
	Add: "add", Sub: "sub", Mul: "mul", Div: "div", Rem: "rem", And: "and", Or: "or", Xor: "xor",
	ShiftLeft: "shl", ShiftRight: "shr", Equal: "eq", NotEqual: "ne", Less: "lt", LessEqual: "le",
	Greater: "gt", GreaterEqual: "ge", Max: "max", Min: "min", LogicalAnd: "land", LogicalOr: "lor",
	MaxNumber: "max", MinNumber: "min",
}

func (p *printer) fresh() string {
	p.next++
	return "%" + strconv.Itoa(p.next-1)
}

func (p *printer) define(v Value) string {
	p.names[v] = p.fresh()
	return p.names[v]
}

func (p *printer) params(r *Region) string {
	return join(r.Params, func(param *Param) string { return p.define(param) + ": " + p.typ(param.typ) })
}

func literal(v Value) string {
	switch v := v.(type) {
	case *IntConst:
		return v.Value.String()
	case *FloatConst:
		if v.Value == nil {
			return "nan"
		}
		return v.Value.Text('g', -1)
	}
	return symbol(v.(Symbol).SymbolName())
}

func constantAttribute(v Value) string {
	_, isInt := v.(*IntConst)
	return fmt.Sprintf("#cir.%s<%s>", choose(isInt, "int", "fp"), literal(v))
}

// value returns a value's name. A constant gets a line of its own first.
func (p *printer) value(v Value) string {
	_, isSymbol := v.(Symbol)
	switch {
	case p.forMLIR && (IsConstant(v) || p.builtinTypes[v] != ""):
		return p.materialize(v)
	case isSymbol:
		return literal(v)
	case IsConstant(v):
		p.line("%s = cir.const %s : %v", p.define(v), constantAttribute(v), v.Type())
	}
	return cmp.Or(p.names[v], "%undefined")
}

func (p *printer) values(values ...Value) string { return join(values, p.value) }

// ops prints a region's ops, and lets end add its terminator.
func (p *printer) ops(r *Region, end func()) {
	p.indent++
	for _, o := range r.Ops {
		if name, attributes := describe(o); name != "" {
			p.plainOp(o, name, attributes)
		} else {
			p.dialectOp(o)
		}
	}
	end()
	p.indent--
}

func operandsOf(o Op) (operands []Value) {
	for _, place := range o.Operands() {
		if *place != nil {
			operands = append(operands, *place)
		}
	}
	return operands
}

// plainOp prints an op that is not of the acc dialect. After a space, its name may have a detail.
func (p *printer) plainOp(o Op, name, attributes string) {
	if p.forMLIR {
		p.genericOp(o, name, attributes)
		return
	}
	var text string
	switch o := o.(type) {
	case *GetMember:
		member := Quote(o.Field().Name)
		text = fmt.Sprintf("%s %s[%d] {name = %s} : %v", name, p.value(o.Base), o.Index, member, o.Base.Type())
		attributes = ""
	case *Call:
		text = fmt.Sprintf("%s %s(%s)", name, p.value(o.Callee), p.values(o.Args...))
		attributes += flag(o.ThroughPointer, "through_pointer") + number("stream", int64(o.Stream))
	default:
		text = strings.TrimSpace(name + " " + p.values(operandsOf(o)...))
	}
	if o.Type().Kind != VoidKind {
		text = fmt.Sprintf("%s = %s -> %v", p.define(o), text, o.Type())
	}
	text += dictionary(attributes)
	for i, region := range o.Regions() {
		if region != nil {
			p.line("%s%s {", text, regionLabel(o, i))
			p.plainRegion(region)
			text = "}"
		}
	}
	p.line("%s", text)
}

func (p *printer) plainRegion(r *Region) {
	if len(r.Params) > 0 {
		p.line("^bb0(%s):", p.params(r))
	}
	p.ops(r, func() {
		if r.Result != nil && p.forMLIR {
			p.line(`"cir.yield"(%s) : (%s) -> ()`, p.value(r.Result), p.typ(r.Result.Type()))
		} else if r.Result != nil {
			p.line("cir.yield %s : %v", p.value(r.Result), r.Result.Type())
		}
	})
}

// dictionary puts a list of attributes in braces. It may start with a comma, or be empty.
func dictionary(attributes string) string {
	if attributes == "" {
		return ""
	}
	return " {" + strings.TrimPrefix(attributes, ", ") + "}"
}

func choose(condition bool, then, otherwise string) string {
	if condition {
		return then
	}
	return otherwise
}

func regionLabel(o Op, index int) string {
	switch o.(type) {
	case *If:
		return []string{"", " else"}[index]
	case *For:
		return []string{" cond", " body", " step"}[index]
	}
	return ""
}

func flag(set bool, name string) string {
	if set {
		return ", " + name
	}
	return ""
}
