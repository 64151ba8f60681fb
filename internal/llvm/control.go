package llvm

import (
	"fmt"
	"strings"

	"accgo/internal/ir"
)

// Structured control flow becomes basic blocks.

// start begins a block. The one before must have been ended.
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

// op writes any op.
func (f *functionPrinter) op(o ir.Op) {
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
		f.names[o] = f.instruction(o)
	}
}

// ret returns zero from a function that ends without a value.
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
	labels := []string{f.fresh("b"), f.fresh("b")}
	end := f.fresh("b")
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
	f.start(end)
	if incoming != nil {
		f.names[o] = f.compute("phi %s %s", typeName(o.Type()), strings.Join(incoming, ", "))
	}
}

// loopHints returns the attachment for a loop's back edge, and starts its group of independent accesses.
func (f *functionPrinter) loopHints(o *ir.For) string {
	var hints []string
	if o.AsWritten {
		hints = append(hints, f.node(`!{!"llvm.loop.unroll.disable"}`))
	} else if o.Scalar && o.Copies > 0 {
		hints = append(hints, f.node(`!{!"llvm.loop.unroll.count", i32 %d}`, o.Copies))
	}
	if o.AsWritten || o.Scalar {
		hints = append(hints, f.node(`!{!"llvm.loop.isvectorized", i32 1}`))
	}
	// Even where LLVM is not to vectorise, this spares it a comparison of every pair of accesses.
	if o.Independent {
		f.accessGroup = f.distinctNode("!{}")
		hints = append(hints, f.node(`!{!"llvm.loop.parallel_accesses", %s}`, f.accessGroup))
	}
	if len(hints) == 0 {
		return ""
	}
	self := f.reserveNode()
	return ", !llvm.loop " + f.defineNode(self, "distinct !{%s, %s}", self, strings.Join(hints, ", "))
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
	otherwise := end
	var table strings.Builder
	for _, c := range casesOf(o) {
		switch {
		case c.Low == nil:
			otherwise = f.labelOf(c)
		case c.Low.Value.Cmp(c.High.Value) == 0:
			fmt.Fprintf(&table, " %s, label %%%s", f.typed(c.Low), f.labelOf(c))
		case c.Low.Value.Cmp(c.High.Value) < 0:
			f.jumpIfInRange(o.Value, c)
		}
	}
	f.do("switch %s, label %%%s [%s ]", f.typed(o.Value), otherwise, &table)
	f.start(f.fresh("b"))
	outer := f.onBreak
	f.onBreak = end
	f.region(o.Body)
	f.onBreak = outer
	f.fallInto(end)
}

// casesOf returns the cases of a switch, at any depth, without those of the switches in it.
func casesOf(o *ir.Switch) (cases []*ir.Case) {
	o.Body.Walk(func(inner ir.Op) bool {
		if c, ok := inner.(*ir.Case); ok {
			cases = append(cases, c)
		}
		return !ir.Is[*ir.Switch](inner)
	})
	return cases
}

// jumpIfInRange tests for a case with several values, which LLVM's switch does not have.
func (f *functionPrinter) jumpIfInRange(v ir.Value, c *ir.Case) {
	offset := f.compute("sub %s, %s", f.typed(v), f.value(c.Low))
	width := f.compute("sub %s, %s", f.typed(c.High), f.value(c.Low))
	next := f.fresh("b")
	isInRange := f.compute("icmp ule %s %s, %s", typeOf(v), offset, width)
	f.do("br i1 %s, label %%%s, label %%%s", isInRange, f.labelOf(c), next)
	f.start(next)
}
