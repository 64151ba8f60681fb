package prepared

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
	"accgo/internal/passes/cpu/simd/canonical"
)

// MostSpeculated bounds the ops of a branch that run whatever its condition.
const MostSpeculated = 24

// numberValues is value numbering, with if-conversion and unrolling. It replaces each load by the value last stored or
// loaded there, each repeated op by the first, and small branches by selects:
//
//	k = i + 1;
//	if (k == n) k = 0;        =>    %k = i + 1 == n ? 0 : i + 1
//	b[i] = a[k] * a[k];             %a = a[%k]; b[i] = %a * %a
//
// The shape of a value then follows from how it was computed, whatever variables it went through. Unlike
// flow.Scalars.Forward it needs the canonical form, and it speculates, which only pays for lanes.
func (c *Code) numberValues() {
	n := &numberer{Code: c, replaced: map[ir.Value]ir.Value{}}
	n.visitRegion(c.Body, newAvailable())
}

type numberer struct {
	*Code
	replaced map[ir.Value]ir.Value
}

// available is the values that are at hand at one point.
type available struct {
	variables flow.Held
	memory    map[Reference]content
	// computed has a table for each region around the point, outermost first.
	computed []map[expression]ir.Value
}

// content is what some memory holds. It keeps the root of the address, which most stores need look no further than.
type content struct{ value, root ir.Value }

func newAvailable() available {
	return available{flow.Held{}, map[Reference]content{}, []map[expression]ir.Value{{}}}
}

func (a available) clone() available {
	computed := append(slices.Clip(a.computed), map[expression]ir.Value{})
	return available{maps.Clone(a.variables), maps.Clone(a.memory), computed}
}

// mostRemembered bounds the places in memory whose contents are known, since each store is compared with them all.
const mostRemembered = 256

func (a available) remember(r Reference, value ir.Value) {
	if len(a.memory) >= mostRemembered {
		clear(a.memory)
	}
	a.memory[r] = content{value, flow.Root(r.Address)}
}

// load returns what some memory holds, and appends the load only if that is not known.
func (a available) load(b *ir.Builder, o *ir.Load) ir.Value {
	r := Reference{o.Address, o.Access}
	if held := a.memory[r].value; held != nil && ir.Same(held.Type(), o.Type()) {
		return held
	}
	b.Append(o)
	a.remember(r, o)
	return o
}

// compute returns the value of an expression, and appends its op only if that is not known.
func (a available) compute(b *ir.Builder, o ir.Op, key expression) ir.Value {
	for _, table := range a.computed {
		if held := table[key]; held != nil && ir.Same(held.Type(), o.Type()) {
			return held
		}
	}
	return reuse(b, o, a.computed[len(a.computed)-1], key)
}

// expression is equal for ops that give the same result, if their types are the same.
type expression struct {
	operation       string
	result          typeKey
	operands        [3]any
	noWrap, reorder bool
}

// typeKey is equal for types that are the same. Spelling one is slow, and numbers can do without.
type typeKey struct {
	kind     ir.Kind
	size     int64
	isSigned bool
	spelling string
}

func keyOf(t *ir.Type) typeKey {
	if t.Kind == ir.IntKind || t.Kind == ir.BoolKind || t.Kind == ir.FloatKind && t.Size() >= 4 && t.Size() <= 8 {
		return typeKey{kind: t.Kind, size: t.Size(), isSigned: t.Signed}
	}
	return typeKey{spelling: t.Unqualified().String()}
}

func expressionOf(o ir.Op) (e expression, ok bool) {
	e.operation = flow.Operation(o)
	if e.operation == "" || len(o.Operands()) > len(e.operands) {
		return e, false
	}
	e.result = keyOf(o.Type())
	for i, place := range o.Operands() {
		switch operand := (*place).(type) {
		case *ir.IntConst:
			e.operands[i] = [2]any{keyOf(operand.Type()), operand.Value.String()}
		case *ir.FloatConst:
			e.operands[i] = fmt.Sprintf("%s %b", operand.Type().Format, operand.Value)
		default:
			e.operands[i] = operand
		}
	}
	switch o := o.(type) {
	case *ir.Binary:
		e.noWrap, e.reorder = o.NoWrap, o.Reorder
	case *ir.Intrinsic:
		e.reorder = o.Reorder
	}
	return e, true
}

func (n *numberer) resolve(place *ir.Value) {
	if replacement := n.replaced[*place]; replacement != nil {
		*place = replacement
	}
}

func (n *numberer) visitRegion(r *ir.Region, known available) {
	ops := r.Ops
	r.Ops = nil
	n.visitOps(&ir.Builder{Region: r}, ops, known)
	n.resolve(&r.Result)
}

// visitOps appends what is left of some ops, and brings known up to date.
func (n *numberer) visitOps(b *ir.Builder, ops []ir.Op, known available) {
	for _, o := range ops {
		for _, place := range o.Operands() {
			n.resolve(place)
		}
		b.At = o.Pos()
		n.visitOp(b, o, known)
	}
}

func (n *numberer) visitOp(b *ir.Builder, o ir.Op, known available) {
	switch o := o.(type) {
	case *ir.Load:
		if n.IsVariable(o.Address) {
			n.replaced[o] = reuse(b, o, known.variables, o.Address)
		} else {
			n.replaced[o] = known.load(b, o)
		}
	case *ir.Store:
		n.forget(o, known)
		b.Append(o)
		if n.IsVariable(o.Address) {
			known.variables[o.Address] = o.Value
		} else {
			known.remember(Reference{o.Address, o.Access}, o.Value)
		}
	case *Update:
		n.forget(o, known)
		b.Append(o)
	case *ir.If:
		n.visitBranch(b, o, known)
	case *ir.For:
		n.visitLoop(b, o, known)
	default:
		if key, ok := expressionOf(o); ok {
			n.replaced[o] = known.compute(b, o, key)
		} else {
			b.Append(o)
		}
	}
}

// reuse returns the value that a table has for a key. If it has none, the op gives it one.
func reuse[Key comparable](b *ir.Builder, o ir.Op, table map[Key]ir.Value, key Key) ir.Value {
	if table[key] == nil || !ir.Same(table[key].Type(), o.Type()) {
		table[key] = cmp.Or(b.Refold(o), ir.Value(o))
	}
	return table[key]
}

// forget drops the values that the stores in an op may change.
func (n *numberer) forget(o ir.Op, known available) {
	for _, written := range n.WrittenBy(o) {
		root := flow.Root(written.Address)
		maps.DeleteFunc(known.memory, func(r Reference, held content) bool {
			return !n.arePlainlyApart(held.root, root) && n.MayOverlap(r, written)
		})
	}
	known.variables.Forget(o)
}

func (n *numberer) visitLoop(b *ir.Builder, loop *ir.For, known available) {
	canonical.RemoveFinalContinues(loop.Body)
	entry := maps.Clone(known.variables)
	n.forget(loop, known)
	for _, part := range loop.Regions() {
		n.visitRegion(part, known.clone())
	}
	if !n.unroll(b, loop, entry, known) {
		b.Append(loop)
	}
}

func (n *numberer) visitBranch(b *ir.Builder, o *ir.If, known available) {
	switch {
	case ir.IsInt(o.Condition, 1):
		n.visitOps(b, o.Then.Ops, known)
		return
	case ir.IsInt(o.Condition, 0):
		n.visitOps(b, o.Else.Ops, known)
		return
	}
	then, otherwise := known.clone(), known.clone()
	n.visitRegion(o.Then, then)
	n.visitRegion(o.Else, otherwise)
	ops := slices.Concat(o.Then.Ops, o.Else.Ops)
	if len(ops) > MostSpeculated || slices.ContainsFunc(ops, func(o ir.Op) bool { return !n.IsSpeculable(o) }) {
		n.forget(o, known)
		b.Append(o)
		return
	}
	// Both arms run, and a select takes the place of their stores.
	b.Append(slices.DeleteFunc(ops, is[*ir.Store])...)
	for _, variable := range n.Variables.AssignedIn(o.Then, o.Else) {
		known.variables[variable] = b.Select(o.Condition, then.valueOf(b, variable), otherwise.valueOf(b, variable))
		b.Store(known.variables[variable], variable)
	}
}

// valueOf returns what a variable holds, loading it if that is not at hand.
func (a available) valueOf(b *ir.Builder, variable ir.Value) ir.Value {
	if held := a.variables[variable]; held != nil {
		return held
	}
	return b.Load(variable)
}
