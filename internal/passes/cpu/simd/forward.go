package simd

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
)

// mostSpeculated bounds the ops of a branch that run whatever its condition.
const mostSpeculated = 24

// forward replaces each load by the value last stored or loaded there, each repeated op by the first,
// and small branches by selects, so that how a value was computed shows through the names that it was given.
func (c *code) forward() {
	f := &forwarder{code: c, replaced: map[ir.Value]ir.Value{}}
	f.forwardIn(c.region, newFacts())
}

type forwarder struct {
	*code
	replaced map[ir.Value]ir.Value
}

// facts is the values that are at hand at one point.
type facts struct {
	variables map[ir.Value]ir.Value
	memory    map[reference]ir.Value
	computed  map[expression]ir.Value
}

func newFacts() facts {
	return facts{map[ir.Value]ir.Value{}, map[reference]ir.Value{}, map[expression]ir.Value{}}
}

func (k facts) clone() facts {
	return facts{maps.Clone(k.variables), maps.Clone(k.memory), maps.Clone(k.computed)}
}

// expression is equal for ops that give the same result, if their types are the same.
type expression struct {
	operation, spelling string
	operands            [3]any
	noWrap, reorder     bool
}

func expressionOf(o ir.Op) (e expression, ok bool) {
	if e.operation = flow.Operation(o); e.operation == "" || len(o.Operands()) > len(e.operands) {
		return e, false
	}
	e.spelling = o.Type().Unqualified().String()
	for i, place := range o.Operands() {
		switch operand := (*place).(type) {
		case *ir.IntConst:
			e.operands[i] = operand.Type().String() + operand.Value.String()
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

func (f *forwarder) resolve(place *ir.Value) {
	if replacement := f.replaced[*place]; replacement != nil {
		*place = replacement
	}
}

func (f *forwarder) forwardIn(r *ir.Region, known facts) {
	ops := r.Ops
	r.Ops = nil
	f.ops(&ir.Builder{Region: r}, ops, known)
	f.resolve(&r.Result)
}

func (f *forwarder) ops(b *ir.Builder, ops []ir.Op, known facts) {
	for _, o := range ops {
		for _, place := range o.Operands() {
			f.resolve(place)
		}
		b.At = o.Pos()
		switch o := o.(type) {
		case *ir.Load:
			if f.isVariable(o.Address) {
				f.replaced[o] = reuse(b, o, known.variables, o.Address)
			} else {
				f.replaced[o] = reuse(b, o, known.memory, reference{o.Address, o.Access})
			}
		case *ir.Store:
			f.forget(o, known)
			if b.Append(o); f.isVariable(o.Address) {
				known.variables[o.Address] = o.Value
			} else {
				known.memory[reference{o.Address, o.Access}] = o.Value
			}
		case *update:
			f.forget(o, known)
			b.Append(o)
		case *ir.If:
			f.branch(b, o, known)
		case *ir.For:
			removeFinalContinues(o.Body)
			entry := maps.Clone(known.variables)
			f.forget(o, known)
			for _, part := range o.Regions() {
				f.forwardIn(part, known.clone())
			}
			if !f.unroll(b, o, entry, known) {
				b.Append(o)
			}
		default:
			if key, ok := expressionOf(o); ok {
				f.replaced[o] = reuse(b, o, known.computed, key)
			} else {
				b.Append(o)
			}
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

// forget drops the facts that the stores in an op may change.
func (f *forwarder) forget(o ir.Op, known facts) {
	for _, written := range f.writtenBy(o) {
		maps.DeleteFunc(known.memory, func(held reference, _ ir.Value) bool { return f.mayOverlap(held, written) })
	}
	for _, store := range ir.All[*ir.Store](flow.Alone(o)) {
		delete(known.variables, store.Address)
	}
}

func (f *forwarder) branch(b *ir.Builder, o *ir.If, known facts) {
	if ir.IsInt(o.Condition, 1) {
		f.ops(b, o.Then.Ops, known)
		return
	} else if ir.IsInt(o.Condition, 0) {
		f.ops(b, o.Else.Ops, known)
		return
	}
	then, otherwise := known.clone(), known.clone()
	f.forwardIn(o.Then, then)
	f.forwardIn(o.Else, otherwise)
	ops := slices.Concat(o.Then.Ops, o.Else.Ops)
	if len(ops) > mostSpeculated || slices.ContainsFunc(ops, func(o ir.Op) bool { return !f.isHarmless(o) }) {
		f.forget(o, known)
		b.Append(o)
		return
	}
	assigned := f.assignedIn(o.Then, o.Else)
	b.Append(slices.DeleteFunc(ops, is[*ir.Store])...)
	for _, variable := range assigned {
		held := func(arm facts) ir.Value {
			if arm.variables[variable] == nil {
				return b.Load(variable)
			}
			return arm.variables[variable]
		}
		known.variables[variable] = b.Select(o.Condition, held(then), held(otherwise))
		b.Store(known.variables[variable], variable)
	}
}

// isHarmless reports whether an op is cheap, cannot fault, and changes nothing but variables.
func (c *code) isHarmless(o ir.Op) bool {
	switch o := o.(type) {
	case *ir.Load:
		return c.isVariable(o.Address)
	case *ir.Store:
		return c.isVariable(o.Address)
	case *ir.Binary:
		return !divides(o) || isPositive(o.Y)
	case *ir.Intrinsic:
		return instructions[o.Name] && o.Name != "sqrt"
	case *ir.Cast, *ir.Compare, *ir.Select, *ir.PtrStride, *ir.GetMember:
		return true
	}
	return false
}

func divides(o *ir.Binary) bool { return o.Operator == ir.Div || o.Operator == ir.Rem }

func isPositive(v ir.Value) bool {
	n, ok := ir.AsInt(v)
	return ok && n > 0
}

// part is a scalar at a constant offset in a local object.
type part struct {
	object ir.Value
	offset int64
}

// splitObjects makes a variable of each scalar in the local objects that are only accessed at constant offsets.
// It reports whether there were any.
func (c *code) splitObjects() bool {
	parts, whole := map[ir.Value]part{}, map[ir.Value]bool{}
	for object := range c.objects {
		parts[object] = part{object, 0}
	}
	c.region.EachUse(func(user ir.Op, place *ir.Value) {
		at, ok := parts[*place]
		if !ok || isAddressOf(user, place) && fitsLane((*place).Type().Elem) && !(*place).Type().Elem.Is(ir.Volatile) {
			return
		}
		if offset, ok := constantOffset(user); ok {
			parts[user] = part{at.object, at.offset + offset}
		} else {
			whole[at.object] = true
		}
	})
	variables := map[part]ir.Value{}
	c.region.EachUse(func(user ir.Op, place *ir.Value) {
		if at, ok := parts[*place]; ok && !whole[at.object] && isAddressOf(user, place) {
			if variables[at] == nil && fitsLane(at.object.Type().Elem) {
				variables[at] = c.addVariable(at.object)
			} else if variables[at] == nil {
				variables[at] = c.newVariable((*place).Type().Elem)
			}
			*place = variables[at]
		}
	})
	maps.DeleteFunc(c.objects, func(object ir.Value, _ bool) bool { return !whole[object] })
	c.region.RemoveUnused()
	return len(variables) > 0
}

func isAddressOf(user ir.Op, place *ir.Value) bool {
	switch access := user.(type) {
	case *ir.Load:
		return true
	case *ir.Store:
		return place == &access.Address
	}
	return false
}

// constantOffset returns how far an op moves a pointer, if it goes to a part of the object as declared.
func constantOffset(o ir.Op) (bytes int64, ok bool) {
	switch o := o.(type) {
	case *ir.GetMember:
		return o.Field().Offset, isPlain(o.Base.Type().Elem.Record)
	case *ir.PtrStride:
		index, ok := ir.AsInt(o.Index)
		return index * o.Type().Elem.Size(), ok
	case *ir.Cast:
		if o.Type().Kind != ir.PointerKind || o.Value.Type().Kind != ir.PointerKind {
			return 0, false
		}
		from, to := o.Value.Type().Elem.Innermost(), o.Type().Elem.Innermost()
		return 0, ir.Same(from, to) || from.Kind == ir.ComplexKind && ir.Same(from.Elem, to)
	}
	return 0, false
}
