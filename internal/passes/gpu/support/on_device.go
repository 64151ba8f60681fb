package support

import (
	"cmp"
	"slices"

	"accgo/internal/analysis/flow"
	"accgo/internal/device"
	"accgo/internal/ir"
	"accgo/internal/passes/pass"
)

// The values of acc_device_t that name some GPU.
const (
	deviceNotHost = 4
	deviceNvidia  = 5
	deviceCurrent = 10
	deviceSim     = 12
)

// FoldOnDevice answers acc_on_device in the code for a GPU, and drops what can then never run. So Check does not see
// the code that is meant for the host.
//
//	%host = cir.call @acc_on_device(2)
//	cir.if (%host == 0) { A; cir.return }      =>      A; cir.return
//	B
func FoldOnDevice(c *pass.Context) {
	f := &deviceFolder{answers: map[*ir.Function]ir.Value{}}
	for function := range c.Functions(func(f *ir.Function) bool { return f.Devices&c.GPUKinds() != 0 }) {
		f.fold(function)
	}
}

type deviceFolder struct {
	// answers has each function that has been seen. The value is nil, unless folding has left it only returning that.
	answers map[*ir.Function]ir.Value
}

func (f *deviceFolder) fold(function *ir.Function) (answer ir.Value) {
	if known, isSeen := f.answers[function]; isSeen {
		return known
	}
	f.answers[function] = nil
	body, asks := function.Body, false
	ir.Expand(body, func(b *ir.Builder, call *ir.Call) ir.Value {
		answer := f.answerTo(call, function.Devices)
		if answer == nil {
			b.Append(call)
		}
		asks = asks || answer != nil
		return answer
	})
	if !asks {
		return nil
	}
	for before := -1; before != len(ir.All[ir.Op](body)); {
		before = len(ir.All[ir.Op](body))
		foldConstants(body)
		dropUnreachable(body)
		body.RemoveUnused()
	}
	f.answers[function] = onlyResult(body)
	return f.answers[function]
}

// answerTo returns the result of a call of acc_on_device, or of a routine that only wraps one, or nil.
func (f *deviceFolder) answerTo(call *ir.Call, kind device.Kind) ir.Value {
	if routine := flow.RoutineOf(call); routine != nil {
		return f.fold(routine)
	}
	if flow.HostFunctionOf(call.Callee) != "acc_on_device" || len(call.Args) != 1 || !call.Type().IsInteger() {
		return nil
	}
	switch asked, isKnown := ir.AsInt(call.Args[0]); {
	case !isKnown:
		return nil
	case asked == deviceNotHost, asked == deviceNvidia, asked == deviceCurrent, asked == deviceSim && kind == device.Sim:
		return ir.Number(call.Type(), 1)
	}
	return ir.Number(call.Type(), 0)
}

// onlyResult returns the integer that a routine returns, if it does nothing else.
func onlyResult(body *ir.Region) ir.Value {
	isForDebugger := func(o ir.Op) bool { return ir.Is[*ir.Alloca](o) || ir.Is[*ir.Describe](o) }
	ops := slices.DeleteFunc(slices.Clone(body.Ops), isForDebugger)
	if len(ops) != 1 {
		return nil
	}
	if exit, isReturn := ops[0].(*ir.Return); isReturn && ir.Is[*ir.IntConst](exit.Value) {
		return exit.Value
	}
	return nil
}

func foldConstants(body *ir.Region) {
	variables := constantVariables(body)
	body.Rewrite(func(b *ir.Builder, o ir.Op) ir.Value {
		switch o := o.(type) {
		case *ir.Load:
			if value := variables[o.Address]; value != nil {
				return b.Convert(value, o.Type())
			}
		case *ir.Store:
			if variables[o.Address] != nil {
				return nil
			}
		case *ir.Binary:
			if o.Operator == ir.And && (ir.IsInt(o.X, 0) || ir.IsInt(o.Y, 0)) {
				return ir.Number(o.Type(), 0)
			}
		case *ir.If:
			return foldConditional(b, o)
		case *ir.For:
			if ir.IsInt(o.Condition.Result, 0) && !o.BodyFirst && !flow.HasEntry(o.Body) {
				b.Append(o.Condition.Ops...)
				return nil
			}
		case *ir.Switch:
			dropOtherCases(o)
		}
		return b.Refold(o)
	})
}

// constantVariables returns the value of each local variable that is only ever given one integer.
func constantVariables(body *ir.Region) map[ir.Value]ir.Value {
	values, varies := map[ir.Value]ir.Value{}, map[ir.Value]bool{}
	body.EachUse(func(user ir.Op, place *ir.Value) {
		variable, isLocal := (*place).(*ir.Alloca)
		if !isLocal || ir.Is[*ir.Describe](user) || ir.Is[*ir.Load](user) && ir.IsPure(user) {
			return
		}
		if store, isStore := user.(*ir.Store); isStore && ir.Is[*ir.IntConst](store.Value) && values[variable] == nil {
			values[variable] = store.Value
		} else {
			varies[variable] = true
		}
	})
	for variable := range varies {
		delete(values, variable)
	}
	return values
}

func foldConditional(b *ir.Builder, choice *ir.If) ir.Value {
	if ir.Is[*ir.IntConst](choice.Condition) {
		taken, skipped := choice.Then, cmp.Or(choice.Else, &ir.Region{})
		if ir.IsInt(choice.Condition, 0) {
			taken, skipped = skipped, taken
		}
		if !flow.HasEntry(skipped) {
			b.Append(taken.Ops...)
			return taken.Result
		}
	}
	b.Append(choice)
	// This is what is left of "x && acc_on_device(acc_device_host)".
	if value, isKnown := ir.AsInt(choice.Then.Result); isKnown && ir.IsInt(choice.Else.Result, value) {
		return choice.Then.Result
	}
	return nil
}

// dropOtherCases leaves a switch on a constant only the case that it goes to, if its cases are not in other statements.
func dropOtherCases(choice *ir.Switch) {
	value, isKnown := choice.Value.(*ir.IntConst)
	isMatch := func(o ir.Op) bool {
		c, isCase := o.(*ir.Case)
		return isCase && c.Low != nil && c.Low.Value.Cmp(value.Value) <= 0 && c.High.Value.Cmp(value.Value) >= 0
	}
	if !isKnown {
		return
	}
	hasMatch := slices.ContainsFunc(choice.Body.Ops, isMatch)
	choice.Body.Ops = slices.DeleteFunc(choice.Body.Ops, func(o ir.Op) bool {
		c, isCase := o.(*ir.Case)
		return isCase && !isMatch(c) && (hasMatch || c.Low != nil)
	})
}
