package llvm

import (
	"fmt"
	"strings"

	"accgo/internal/ir"
)

type functionPrinter struct {
	*modulePrinter
	function      *ir.Function
	allocas, body strings.Builder
	names         map[ir.Value]string
	count         int
	// block is the label of the block being written.
	block string
	// labels is keyed by *ir.Target and *ir.Case.
	labels              map[any]string
	onBreak, onContinue string
	// accessGroup is that of the innermost independent loop.
	accessGroup string
	// location is the attachment that gives instructions their source line.
	location string
	scopes   *debugScopes
}

var linkages = map[ir.Linkage]string{ir.Internal: "internal", ir.Exported: "weak_odr"}

func (p *modulePrinter) define(function *ir.Function) {
	f := &functionPrinter{modulePrinter: p, function: function, names: map[ir.Value]string{}, labels: map[any]string{}, block: "entry"}
	parameters := list(function.Body.Params, func(param *ir.Param) string {
		f.names[param] = f.fresh("%v")
		return typeName(param.Type()) + " " + extension(param.Type()) + f.names[param]
	})
	attachments := ""
	if p.debug != nil && function.Role == ir.DeviceCode && function.At != 0 {
		f.scopes = p.debug.subprogram(function)
		attachments = " !dbg " + f.scopes.subprogram
	}
	f.region(function.Body)
	f.ret(nil)
	linkage := linkages[function.Linkage]
	if p.isGPU && function.Kernel != nil {
		linkage = "ptx_kernel"
	}
	fmt.Fprintf(&p.out, "define %s %s %s(%s) #%d%s {\nentry:\n%s%s}\n", linkage, resultType(function.Signature.Elem),
		p.symbols[function], parameters, p.attributeGroup(function), attachments, &f.allocas, &f.body)
}

func (f *functionPrinter) fresh(prefix string) string {
	f.count++
	return fmt.Sprint(prefix, f.count)
}

func (f *functionPrinter) value(v ir.Value) string {
	if name, ok := f.names[v]; ok {
		return name
	}
	return f.constant(v)
}

func (f *functionPrinter) typed(v ir.Value) string { return typeName(v.Type()) + " " + f.value(v) }

// do writes an instruction that has no result.
func (f *functionPrinter) do(format string, args ...any) {
	f.body.WriteString("  ")
	fmt.Fprintf(&f.body, format, args...)
	f.body.WriteString(f.location + "\n")
}

// compute writes an instruction and returns its result.
func (f *functionPrinter) compute(format string, args ...any) string {
	name := f.fresh("%v")
	f.do("%s = %s", name, fmt.Sprintf(format, args...))
	return name
}

func (f *functionPrinter) start(label string) {
	f.block = label
	f.body.WriteString(label + ":\n")
}

// fallInto ends the block with a jump to the next.
func (f *functionPrinter) fallInto(label string) {
	f.do("br label %%%s", label)
	f.start(label)
}

// jump leaves the block. What follows is reached only if it has a label.
func (f *functionPrinter) jump(label string) {
	f.do("br label %%%s", label)
	f.start(f.fresh("b"))
}

func (f *functionPrinter) labelOf(key any) string {
	if f.labels[key] == "" {
		f.labels[key] = f.fresh("b")
	}
	return f.labels[key]
}

func (f *functionPrinter) region(r *ir.Region) {
	if r == nil {
		return
	}
	for _, o := range r.Ops {
		f.locate(o)
		if !f.control(o) {
			f.names[o] = f.instruction(o)
		}
	}
}

func (f *functionPrinter) locate(o ir.Op) {
	if f.scopes != nil {
		f.location = ", !dbg " + f.scopes.location(o.Pos())
	}
}

// control writes an op if it is one that branches.
func (f *functionPrinter) control(o ir.Op) bool {
	switch o := o.(type) {
	case *ir.If:
		f.conditional(o)
	case *ir.For:
		f.loop(o)
	case *ir.Switch:
		f.selection(o)
	case *ir.Case:
		f.fallInto(f.labelOf(o))
	case *ir.Label:
		f.fallInto(f.labelOf(o.Target))
	case *ir.Goto:
		f.jump(f.labelOf(o.Target))
	case *ir.Break:
		f.jump(f.onBreak)
	case *ir.Continue:
		f.jump(f.onContinue)
	case *ir.Return:
		f.ret(o.Value)
		f.start(f.fresh("b"))
	default:
		return false
	}
	return true
}

func (f *functionPrinter) ret(v ir.Value) {
	switch t := f.function.Signature.Elem; {
	case t.Kind == ir.VoidKind:
		f.do("ret void")
	case v == nil:
		f.do("ret %s zeroinitializer", typeName(t))
	default:
		f.do("ret %s", f.typed(v))
	}
}

func (f *functionPrinter) conditional(o *ir.If) {
	labels, end := []string{f.fresh("b"), f.fresh("b")}, f.fresh("b")
	f.do("br %s, label %%%s, label %%%s", f.typed(o.Condition), labels[0], labels[1])
	var incoming []string
	for i, arm := range o.Regions() {
		f.start(labels[i])
		f.region(arm)
		if o.Type().Kind != ir.VoidKind {
			incoming = append(incoming, fmt.Sprintf("[ %s, %%%s ]", f.value(arm.Result), f.block))
		}
		f.do("br label %%%s", end)
	}
	if f.start(end); incoming != nil {
		f.names[o] = f.compute("phi %s %s", typeName(o.Type()), strings.Join(incoming, ", "))
	}
}

// loopHints returns the attachment for a loop's back edge, and starts its group of independent accesses.
func (f *functionPrinter) loopHints(o *ir.For) string {
	var hints string
	switch {
	case o.AsWritten:
		hints = f.node(`!{!"llvm.loop.unroll.disable"}`) + ", " + f.node(`!{!"llvm.loop.isvectorized", i32 1}`)
	case o.Scalar:
		if hints = f.node(`!{!"llvm.loop.isvectorized", i32 1}`); o.Copies > 0 {
			hints += ", " + f.node(`!{!"llvm.loop.unroll.count", i32 %d}`, o.Copies)
		}
	case o.Independent:
		f.accessGroup = f.distinctNode("!{}")
		hints = f.node(`!{!"llvm.loop.parallel_accesses", %s}`, f.accessGroup)
	default:
		return ""
	}
	self := f.reserveNode()
	return ", !llvm.loop " + f.defineNode(self, "distinct !{%s, %s}", self, hints)
}

func (f *functionPrinter) loop(o *ir.For) {
	test, body, step, end := f.fresh("b"), f.fresh("b"), f.fresh("b"), f.fresh("b")
	defer func(group string) { f.accessGroup = group }(f.accessGroup)
	hints := f.loopHints(o)
	if o.BodyFirst {
		f.jump(body)
	}
	f.fallInto(test)
	f.region(o.Condition)
	f.do("br %s, label %%%s, label %%%s", f.typed(o.Condition.Result), body, end)
	f.start(body)
	onBreak, onContinue := f.onBreak, f.onContinue
	f.onBreak, f.onContinue = end, step
	f.region(o.Body)
	f.onBreak, f.onContinue = onBreak, onContinue
	f.locate(o)
	f.fallInto(step)
	f.region(o.Step)
	f.do("br label %%%s%s", test, hints)
	f.start(end)
}

func (f *functionPrinter) selection(o *ir.Switch) {
	end := f.fresh("b")
	otherwise, table, t := end, "", typeName(o.Value.Type())
	o.Body.Walk(func(inner ir.Op) bool {
		switch c, isCase := inner.(*ir.Case); {
		case !isCase:
		case c.Low == nil:
			otherwise = f.labelOf(c)
		case c.Low.Value.Cmp(c.High.Value) == 0:
			table += fmt.Sprintf(" %s, label %%%s", f.typed(c.Low), f.labelOf(c))
		case c.Low.Value.Cmp(c.High.Value) < 0:
			offset := f.compute("sub %s, %s", f.typed(o.Value), f.value(c.Low))
			width := f.compute("sub %s, %s", f.typed(c.High), f.value(c.Low))
			next := f.fresh("b")
			f.do("br i1 %s, label %%%s, label %%%s", f.compute("icmp ule %s %s, %s", t, offset, width), f.labelOf(c), next)
			f.start(next)
		}
		_, isSwitch := inner.(*ir.Switch)
		return !isSwitch
	})
	f.do("switch %s, label %%%s [%s ]", f.typed(o.Value), otherwise, table)
	f.start(f.fresh("b"))
	defer func(outer string) { f.onBreak = outer }(f.onBreak)
	f.onBreak = end
	f.region(o.Body)
	f.fallInto(end)
}
