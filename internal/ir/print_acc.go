package ir

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"accgo/internal/device"
)

// dialectOp prints an op of the acc dialect, in that dialect's syntax.
func (p *printer) dialectOp(o Op) {
	switch o := o.(type) {
	case *Bounds:
		p.result(o, "acc.bounds"+p.group("lowerbound", o.Lower)+p.group("extent", o.Extent)+p.length(o)+
			p.group("stride", o.Stride)+p.group("startIdx", Index(0)), "", "")
	case *BoundsPart:
		p.result(o, fmt.Sprintf("acc.get_%s %s : (%v)", o.Part, p.value(o.Bounds), BoundsType), "index", "")
	case *DataEntry:
		p.dataEntry(o)
	case *DataExit:
		p.dataExit(o.Entry.(*DataEntry))
	case *Private:
		text := fmt.Sprintf("acc.%s%s recipe(%s)", o.Recipe.Kind, p.section(o.Operand), symbol(o.Recipe.Name))
		p.result(o, text, builtinPointer, flag(o.Implicit, "implicit = true")+nameAttribute(o.Name))
	case *Cache:
		modifiers := flag(o.ReadOnlyUntil != 0, "modifiers = #acc<data_clause_modifier readonly>")
		p.result(o, "acc.cache"+p.section(o.Operand), builtinPointer, modifiers+nameAttribute(o.Name))
	case *UseDevice:
		attributes := flag(o.IfPresent, "ifPresent") + nameAttribute(o.Name)
		p.result(o, "acc.use_device"+p.variable(o.Host), builtinPointer, attributes)
	case *Executable:
		p.executable(o)
	case *Control:
		operands := p.group("device_num", o.Number) + p.group("default_async", o.DefaultAsync)
		p.line("acc.%s%s%s", o.Directive, operands, keywordDictionary(deviceAttributes(o)))
	case *Data:
		head := "acc." + o.Directive.String() + p.clauses(&o.Clauses)
		p.construct(head, cmp.Or(o.Body, &Region{}), "acc.terminator", defaultAttribute(o.Default))
	case *Compute:
		p.compute(o)
	case *Loop:
		p.loop(o)
	case *AtomicUpdate:
		p.atomicUpdate(o)
	default:
		panic(fmt.Sprintf("no printed form for %T", o))
	}
}

func nameAttribute(name string) string { return ", name = " + Quote(name) }

func (p *printer) section(operand Operand) string {
	return p.variable(operand.Var) + p.bounds(operand.Bounds)
}

func (p *printer) dataEntry(o *DataEntry) {
	name := clauseTable[o.Clause].entry
	if o.Clause == CopyOut && !o.Structured {
		name = "getdeviceptr"
	}
	attributes := dataAttributes(o, name)
	if shape := o.Shape(); shape != nil {
		attributes += ", shape = " + functionSymbol(shape)
	}
	p.result(o, "acc."+name+p.section(o.Operand), builtinPointer, attributes)
}

func (p *printer) dataExit(entry *DataEntry) {
	name := clauseTable[entry.Clause].exit
	text := "acc." + name + p.group("accPtr", entry) + p.bounds(entry.Bounds)
	if name == "copyout" || name == "update_host" {
		text += " to" + p.variable(entry.Var)
	}
	p.line("%s%s", text, dictionary(dataAttributes(entry, name)))
}

func (p *printer) compute(o *Compute) {
	head := "acc." + o.Construct().String() + choose(o.Directive.IsCombined(), " combined(loop)", "")
	head += p.clauses(&o.Clauses) + p.condition("self", o.Self) + p.segment("num_gangs", p.typed(o.NumGangs...))
	head += p.group("num_workers", o.NumWorkers) + p.group("vector_length", o.VectorLength) + p.privates(o.Privates)
	terminator := choose(o.Construct() == Kernels, "acc.terminator", "acc.yield")
	p.construct(head, o.Body, terminator, defaultAttribute(o.Default)+computeFacts(o))
}

// result prints an op with a result, to which MLIR gives a builtin type. With none, no type is shown.
func (p *printer) result(o Op, text, builtinType, attributes string) {
	if p.forMLIR && builtinType != "" {
		p.builtinTypes[o] = builtinType
	}
	if builtinType != "" {
		text += " -> " + choose(p.forMLIR, builtinType, o.Type().String())
	}
	p.line("%s = %s%s", p.define(o), text, dictionary(attributes))
}

func (p *printer) construct(head string, body *Region, terminator, attributes string) {
	p.line("%s {", head)
	p.ops(body, func() { p.line("%s", terminator) })
	p.line("}%s", keywordDictionary(attributes))
}

func keywordDictionary(attributes string) string {
	return choose(attributes != "", " attributes"+dictionary(attributes), "")
}

// group returns " name(values : types)", or nothing if there are no values.
func (p *printer) group(name string, values ...Value) string {
	if len(values) == 0 || values[0] == nil {
		return ""
	}
	return fmt.Sprintf(" %s(%s : %s)", name, join(values, p.operand), join(values, p.operandType))
}

// typed returns "value : type" for each value that is not nil.
func (p *printer) typed(values ...Value) (texts []string) {
	for _, v := range values {
		if v != nil {
			texts = append(texts, p.operand(v)+" : "+p.operandType(v))
		}
	}
	return texts
}

// segment returns " name({items})", or nothing if there are no items.
func (p *printer) segment(name string, items []string) string {
	return choose(len(items) > 0, fmt.Sprintf(" %s({%s})", name, strings.Join(items, ", ")), "")
}

func (p *printer) condition(name string, condition Value) string {
	if condition == nil {
		return ""
	}
	return fmt.Sprintf(" %s(%s)", name, p.operand(condition))
}

func (p *printer) bounds(bounds []Value) string {
	if len(bounds) == 0 {
		return ""
	}
	return " bounds(" + p.values(bounds...) + ")"
}

func dataAttributes(entry *DataEntry, opName string) string {
	clause := clauseTable[entry.Clause].dialectName
	standard := (entry.Modifiers &^ ownModifiers).names()
	// The dialect lacks the other modifiers, so each is an attribute of its own.
	own := (entry.Modifiers & ownModifiers).names()
	return flag(clause != opName, fmt.Sprintf("dataClause = #acc<data_clause acc_%s>", clause)) +
		flag(entry.Implicit, "implicit = true") +
		flag(len(own) > 0, strings.Join(own, ", ")) +
		flag(len(standard) > 0, "modifiers = #acc<data_clause_modifier "+strings.Join(standard, ",")+">") +
		", name = " + Quote(entry.Name) + flag(!entry.Structured, "structured = false")
}

func defaultAttribute(d Default) string {
	return flag(d != NoDefault, "defaultAttr = #acc<defaultvalue "+choose(d == DefaultNone, "none", "present")+">")
}

var dialectDeviceTypes = map[device.Kind]string{
	-1: "star", device.Host: "host", device.Multicore: "multicore", device.Nvidia: "nvidia",
}

// deviceAttributes gives the kinds' bits too, since the dialect has no name for some of them.
func deviceAttributes(o *Control) string {
	if o.Kinds == 0 {
		return ""
	}
	kind := "#acc.device_type<" + cmp.Or(dialectDeviceTypes[o.Kinds], "none") + ">"
	text := choose(o.Directive == Set, "device_type = "+kind, "device_types = ["+kind+"]")
	return text + number("kinds", int64(o.Kinds))
}

func (p *printer) clauses(c *Clauses) string {
	text := p.condition("if", c.If) + p.group("async", c.Async)
	switch {
	case c.WaitAll:
		text += " wait"
	case c.Directive == EnterData || c.Directive == ExitData:
		text += p.group("wait_devnum", c.WaitDevice) + p.group("wait", c.Waits...)
	default:
		queues := p.typed(append([]Value{c.WaitDevice}, c.Waits...)...)
		if c.WaitDevice != nil {
			queues[0] = "devnum: " + queues[0]
		}
		text += p.segment("wait", queues)
	}
	// The dialect's constructs use a snapshot without listing it.
	isUnlisted := func(v Value) bool { return p.forMLIR && v.(*DataEntry).Clause == Snapshot }
	return text + p.group("dataOperands", slices.DeleteFunc(slices.Clone(c.DataOperands), isUnlisted)...)
}

func (p *printer) executable(o *Executable) {
	if o.Directive == Wait {
		queues := strings.TrimSpace(p.group("", o.Waits...))
		clauses := p.group("async", o.Async) + p.group("wait_devnum", o.WaitDevice) + p.condition("if", o.If)
		p.line("acc.wait%s%s", queues, clauses)
		return
	}
	if o.Directive == Shape {
		p.line("\"accgo.shape\"() : () -> ()")
		return
	}
	name := choose(o.Directive == Declare, "declare_enter", identifier(o.Directive.String()))
	attributes := flag(o.Finalize, "finalize") + flag(o.IfPresent, "ifPresent")
	p.line("acc.%s%s%s", name, p.clauses(&o.Clauses), keywordDictionary(attributes))
}

func (p *printer) privates(privates []Value) string {
	text := ""
	for _, kind := range []RecipeKind{PrivateRecipe, FirstprivateRecipe, ReductionRecipe} {
		isOtherKind := func(v Value) bool { return v.(*Private).Recipe.Kind != kind }
		text += p.group(string(kind), slices.DeleteFunc(slices.Clone(privates), isOtherKind)...)
	}
	return text
}

func (p *printer) recipe(r *Recipe) {
	regions := []*Region{r.Init, r.Copy, r.Combiner, r.Destroy}
	p.begin(regions...)
	if !r.IsPlain {
		p.line("// Runs as written.")
	}
	head := fmt.Sprintf("acc.%s.recipe %s : %s", r.Kind, symbol(r.Name), p.operandType(r.Init.Params[0]))
	if r.Kind == ReductionRecipe {
		// The dialect calls the bitwise operators "iand" and "ior".
		prefix := choose(r.Operator == And || r.Operator == Or, "i", "")
		head += " reduction_operator <" + prefix + OperatorNames[r.Operator] + ">"
	}
	for i, region := range regions {
		if region == nil {
			continue
		}
		p.line("%s %s {", head, []string{"init", "copy", "combiner", "destroy"}[i])
		p.line("^bb0(%s):", join(region.Params, p.dialectParam))
		result := region.Result
		if region == r.Combiner {
			result = region.Params[0]
		}
		p.ops(region, func() {
			p.line("%s", choose(result == nil, "acc.terminator", "acc.yield "+strings.Join(p.typed(result), "")))
		})
		head = "}"
	}
	p.line("}")
}

func (p *printer) gangClause(o *Loop) string {
	var dimension Value
	if o.GangDimension > 1 {
		dimension = Index(int64(o.GangDimension))
	}
	var arguments []string
	for i, argument := range []Value{o.NumGangs, dimension, o.Chunk} {
		for _, text := range p.typed(argument) {
			arguments = append(arguments, []string{"num=", "dim=", "static="}[i]+text)
		}
	}
	return cmp.Or(p.segment("gang", arguments), " gang")
}

func (p *printer) loop(o *Loop) {
	head := p.loopHead(o)
	if p.forMLIR {
		p.countedLoop(o, head)
	} else {
		for _, d := range o.Dimensions {
			head += p.group("from", d.First) + p.group("step", d.Step) + p.group("count", d.Count)
		}
		p.line("%s {", head)
		if len(o.Dimensions) > 0 {
			p.line("^bb0(%s):", p.params(o.Body))
		}
	}
	p.ops(o.Body, func() { p.line("acc.yield") })
	p.line("}%s", keywordDictionary(loopAttributes(o)+p.loopFacts(o)))
}

func (p *printer) loopHead(o *Loop) string {
	head := "acc.loop" + choose(o.Directive.IsCombined(), " combined("+o.Directive.Construct().String()+")", "")
	if o.Level&Gang != 0 {
		head += p.gangClause(o)
	}
	head += choose(o.Level&Worker != 0, " worker", "") + choose(o.Level&Vector != 0, " vector", "")
	var tiles []Value
	for _, d := range slices.Backward(o.Dimensions) {
		tiles = append(tiles, d.Tile)
	}
	return head + p.segment("tile", p.typed(tiles...)) + p.privates(o.Privates)
}

func loopAttributes(o *Loop) string {
	const everyDevice = "[#acc.device_type<none>]"
	rank := len(o.Dimensions)
	isCollapsed := rank > 1 && o.Dimensions[rank-1].Tile == nil
	text := flag(isCollapsed, fmt.Sprintf("collapse = [%d], collapseDeviceType = %s", rank, everyDevice))
	text += ", " + choose(o.Mode == Auto, "auto_", string(o.Mode)) + " = " + everyDevice
	return text + flag(rank == 0, "unstructured")
}

func (p *printer) atomicUpdate(o *AtomicUpdate) {
	address, tally := p.typed(o.Address)[0], ""
	if o.Tally != nil {
		tally = " tally(" + p.value(o.Tally) + ")"
	}
	update := func(result string) {
		p.line("%sacc.atomic.update %s%s {", result, address, tally)
		p.line("^bb0(%s):", p.params(o.Body))
		p.ops(o.Body, func() { p.line("acc.yield %s : %s", p.value(o.Body.Result), p.typ(o.typ)) })
		p.line("}")
	}
	switch {
	case !p.used[o]:
		update("")
	case p.forMLIR:
		p.capture(o, address, func() { update("") })
	default:
		update(p.define(o) + " = ")
	}
}
