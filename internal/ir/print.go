package ir

import (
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
		return fmt.Sprintf("!%s%di", map[bool]string{true: "s", false: "u"}[t.Signed], t.Bits())
	case FloatKind, OpaqueKind:
		return "!cir." + strings.ReplaceAll(strings.Trim(t.Name, "_"), " ", "_")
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
		return "!rec_" + t.Record.Tag
	case FunctionKind:
		return fmt.Sprintf("!cir.func<(%s) -> %v>", join(t.Params, (*Type).String), t.Elem)
	}
	return "!acc.data_bounds_ty"
}

// Spelling returns the type as a message to a C programmer gives it.
func (t *Type) Spelling() string { return strings.TrimSpace(t.spellAround("")) }

func (t *Type) spellAround(inner string) string {
	if (t.Kind == ArrayKind || t.Kind == FunctionKind) && strings.HasPrefix(inner, "*") {
		inner = "(" + inner + ")"
	}
	switch t.Kind {
	case PointerKind:
		return t.Elem.spellAround("*" + inner)
	case ArrayKind:
		if t.Len < 0 {
			return t.Elem.spellAround(inner + "[]")
		}
		return t.Elem.spellAround(fmt.Sprintf("%s[%d]", inner, t.Len))
	case FunctionKind:
		return t.Elem.spellAround(inner + "(" + join(t.Params, (*Type).Spelling) + ")")
	case ComplexKind:
		return t.Elem.Name + " _Complex " + inner
	case RecordKind:
		return map[bool]string{true: "union ", false: "struct "}[t.Record.IsUnion] + t.Record.Tag + " " + inner
	}
	return t.Name + " " + inner
}

func join[T any](items []T, text func(T) string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = text(item)
	}
	return strings.Join(texts, ", ")
}

type printer struct {
	out    strings.Builder
	indent int
	names  map[Value]string
	next   int
}

// String returns the module in the style of MLIR.
func (m *Module) String() string {
	p := &printer{}
	p.line("module {")
	p.indent++
	for _, global := range m.Globals {
		p.global(global)
	}
	for _, recipe := range m.Recipes {
		p.recipe(recipe)
	}
	for _, function := range m.Functions {
		p.names, p.next = map[Value]string{}, 0
		if function.Body == nil {
			p.line("cir.func private @%s : %v", function.Name, function.Signature)
			continue
		}
		p.line("cir.func @%s(%s) -> %v {", function.Name, p.params(function.Body), function.Signature.Elem)
		p.ops(function.Body, "")
		p.line("}")
	}
	return p.out.String() + "}\n"
}

func (p *printer) line(format string, args ...any) {
	fmt.Fprintf(&p.out, "%s%s\n", strings.Repeat("  ", p.indent), fmt.Sprintf(format, args...))
}

func (p *printer) global(g *Global) {
	switch {
	case g.Host != nil:
		p.line("cir.global host @%s : %v", g.Name, g.Elem)
	case g.Text != nil:
		p.line("cir.global constant @%s = %q", g.Name, g.Text)
	default:
		p.line("cir.global constant @%s = [%s]", g.Name, join(g.Words, literal))
	}
}

func (p *printer) recipe(r *Recipe) {
	p.names, p.next = map[Value]string{}, 0
	head := fmt.Sprintf("acc.%s.recipe @%s : %v", r.Kind, r.Name, PointerTo(r.Elem))
	if r.Kind == ReductionRecipe {
		head += fmt.Sprintf(" reduction_operator <%s>", OperatorNames[r.Operator])
	}
	for i, region := range []*Region{r.Init, r.Copy, r.Combiner, r.Destroy} {
		if region != nil {
			p.line("%s %s {", head, []string{"init", "copy", "combiner", "destroy"}[i])
			p.line("^bb0(%s):", p.params(region))
			p.ops(region, "acc.yield")
			head = "}"
		}
	}
	p.line("}")
}

// OperatorNames gives the operators' printed names.
var OperatorNames = map[Operator]string{
	Add: "add", Sub: "sub", Mul: "mul", Div: "div", Rem: "rem", And: "and", Or: "or", Xor: "xor",
	ShiftLeft: "shl", ShiftRight: "shr", Equal: "eq", NotEqual: "ne", Less: "lt", LessEqual: "le",
	Greater: "gt", GreaterEqual: "ge", Max: "max", Min: "min", LogicalAnd: "land", LogicalOr: "lor",
}

func (p *printer) define(v Value) string {
	p.names[v] = "%" + strconv.Itoa(p.next)
	p.next++
	return p.names[v]
}

func (p *printer) params(r *Region) string {
	return join(r.Params, func(param *Param) string { return fmt.Sprintf("%s: %v", p.define(param), param.typ) })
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
	return "@" + v.(Symbol).SymbolName()
}

// value returns a value's name. A constant gets a line of its own first.
func (p *printer) value(v Value) string {
	switch v.(type) {
	case *IntConst:
		p.line("%s = cir.const #cir.int<%s> : %v", p.define(v), literal(v), v.Type())
	case *FloatConst:
		p.line("%s = cir.const #cir.fp<%s> : %v", p.define(v), literal(v), v.Type())
	case Symbol:
		return literal(v)
	}
	if name, ok := p.names[v]; ok {
		return name
	}
	return "%undefined"
}

func (p *printer) values(values ...Value) string { return join(values, p.value) }

// group returns " name(values : types)", or nothing if there are no values.
func (p *printer) group(name string, values ...Value) string {
	if len(values) == 0 || values[0] == nil {
		return ""
	}
	return fmt.Sprintf(" %s(%s : %s)", name, p.values(values...), join(values, func(v Value) string { return v.Type().String() }))
}

func (p *printer) ops(r *Region, terminator string) {
	p.indent++
	for _, o := range r.Ops {
		p.op(o)
	}
	if r.Result != nil {
		p.line("%s %s : %v", terminator, p.value(r.Result), r.Result.Type())
	} else if strings.HasPrefix(terminator, "acc.") {
		p.line("%s", terminator)
	}
	p.indent--
}

func (p *printer) op(o Op) {
	text, attributes := p.describeC(o)
	terminator := "cir.yield"
	if text == "" {
		text, attributes = p.describeACC(o)
		terminator = "acc.yield"
	}
	if o.Type().Kind != VoidKind {
		text = fmt.Sprintf("%s = %s -> %v", p.define(o), text, o.Type())
	}
	if attributes = strings.TrimPrefix(attributes, ", "); attributes != "" {
		text += " {" + attributes + "}"
	}
	for i, region := range o.Regions() {
		if region != nil {
			p.line("%s%s {", text, regionLabel(o, i))
			if len(region.Params) > 0 {
				p.line("^bb0(%s):", p.params(region))
			}
			if _, ok := o.(*Site); ok {
				terminator = ""
			}
			p.ops(region, terminator)
			text = "}"
		}
	}
	p.line("%s", text)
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

func (a Access) String() string {
	return flag(a.Volatile, "volatile") + flag(a.Ordering != NotAtomic, "atomic") + flag(a.Independent, "independent")
}

func (p *printer) describeC(o Op) (text, attributes string) {
	var operands []Value
	for _, place := range o.Operands() {
		if *place != nil {
			operands = append(operands, *place)
		}
	}
	name := ""
	switch o := o.(type) {
	case *Alloca:
		if name = "alloca"; o.Variable != nil {
			attributes = fmt.Sprintf("name = %q", o.Variable.Name)
		}
	case *HostVariable:
		if name, attributes = "alloca", fmt.Sprintf("name = %q, host", o.Variable.Name); o.Variable.IsStatic {
			name, attributes = "get_global @"+o.Variable.Name, "host"
		}
	case *Host:
		name, attributes = "host", "names = ["+join(o.Names, strconv.Quote)+"]"
	case *Describe:
		name, attributes = "describe", fmt.Sprintf("name = %q", o.Variable.Name)
	case *Load:
		name, attributes = "load", o.Access.String()
	case *Store:
		name, attributes = "store", o.Access.String()
	case *Copy:
		name = "copy"
	case *Fill:
		name = "fill"
	case *GetMember:
		return fmt.Sprintf("cir.get_member %s[%d] {name = %q} : %v", p.value(o.Base), o.Index, o.Field().Name, o.Base.Type()), ""
	case *PtrStride:
		name = "ptr_stride"
	case *Cast:
		name, attributes = "cast", flag(o.KeepsBits, "bitcast")
	case *Binary:
		name, attributes = "binop "+OperatorNames[o.Operator], flag(o.NoWrap, "nsw")+flag(o.Reorder, "reassoc")
	case *Compare:
		name = "cmp " + OperatorNames[o.Operator]
	case *Select:
		name = "select"
	case *MakeComplex:
		name = "complex.create"
	case *ComplexPart:
		name = map[bool]string{false: "complex.real", true: "complex.imag"}[o.Imaginary]
	case *Intrinsic:
		name, attributes = fmt.Sprintf("intrinsic %q", o.Name), flag(o.Reorder, "reassoc")
	case *Call:
		return fmt.Sprintf("cir.call %s(%s)", p.value(o.Callee), p.values(o.Args...)), ""
	default:
		if name, attributes = describeControl(o); name == "" {
			return "", ""
		}
	}
	return strings.TrimSpace("cir." + name + " " + p.values(operands...)), attributes
}

func describeControl(o Op) (name, attributes string) {
	switch o := o.(type) {
	case *If:
		return map[bool]string{true: "if", false: "ternary"}[o.typ.Kind == VoidKind], ""
	case *For:
		return map[bool]string{true: "do", false: "for"}[o.BodyFirst], flag(o.Independent, "independent")
	case *Switch:
		return "switch", ""
	case *Case:
		if o.Low == nil {
			return "case default", ""
		}
		return fmt.Sprintf("case [%v, %v]", o.Low.Value, o.High.Value), ""
	case *Label:
		return "label " + strconv.Quote(o.Target.Name), ""
	case *Goto:
		return "goto " + strconv.Quote(o.Target.Name), ""
	case *Break:
		return "break", ""
	case *Continue:
		return "continue", ""
	case *Return:
		return "return", ""
	case *Trap:
		return "trap", ""
	}
	return describeVector(o)
}
