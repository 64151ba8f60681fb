package canonical

import (
	"slices"

	"accgo/internal/abi/rt"
	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
)

// inline replaces a call by the callee's body, in the canonical form. It returns the call's result.
func (s *structurer) inline(b *ir.Builder, call *ir.Call) ir.Value {
	callee, ok := call.Callee.(*ir.Function)
	if ok && callee.IsPure {
		b.Append(call)
		return nil
	}
	if rt.TallySettle.IsCalledBy(call) {
		Refuse("an iteration may touch again what it has added to atomically")
	}
	if s.splitHostArithmetic(b, call) {
		return nil
	}
	body := s.copyCallee(call)
	var result ir.Value
	if call.Type().Kind != ir.VoidKind {
		result = b.Temporary(call.Type())
	}
	yield := func(b *ir.Builder, ret *ir.Return) {
		if ret.Value != nil {
			b.Store(ret.Value, result)
		}
	}
	removeFinalJumps(body, yield)
	if ir.Has[*ir.Return](body) {
		returnByBreaking(b, body, yield)
	} else {
		b.Append(body.Ops...)
	}
	if result == nil {
		return nil
	}
	return b.Load(result)
}

// copyCallee returns a routine's body with a call's arguments for its parameters.
func (s *structurer) copyCallee(call *ir.Call) *ir.Region {
	callee := flow.RoutineOf(call)
	if callee == nil {
		Refuse("it calls a function that is not compiled with it")
	}
	if slices.Contains(s.callers, callee) {
		Refuse("it calls the recursive function '" + callee.SourceName + "'")
	}
	values := map[ir.Value]ir.Value{}
	for i, param := range callee.Body.Params {
		values[param] = call.Args[i]
	}
	s.callers = append(s.callers, callee)
	body := s.copyOf(callee.Body, values)
	s.callers = s.callers[:len(s.callers)-1]
	return body
}

// returnByBreaking appends a routine's body, in which each return leaves the loops around it one by one.
func returnByBreaking(b *ir.Builder, body *ir.Region, yield func(*ir.Builder, *ir.Return)) {
	returned := b.Slot(ir.Truth(false))
	setsFlag := func(o ir.Op) bool {
		store, ok := o.(*ir.Store)
		return ok && store.Address == returned
	}
	body.Rewrite(func(b *ir.Builder, o ir.Op) ir.Value {
		if ret, ok := o.(*ir.Return); ok {
			yield(b, ret)
			b.Store(ir.Truth(true), returned)
			ir.Do(b, &ir.Break{})
			return nil
		}
		b.Append(o)
		if loop, ok := o.(*ir.For); ok && loop.Body.Contains(setsFlag) {
			When(b, b.Load(returned), func() { ir.Do(b, &ir.Break{}) })
		}
		return nil
	})
	BreakableBlock(b, body)
}
