package outline

import (
	"cmp"
	"slices"

	"accgo/internal/abi"
	"accgo/internal/abi/rt"
	"accgo/internal/device"
	"accgo/internal/ir"
)

// compute builds the call that runs a compute construct.
func (r *caller) compute(b *ir.Builder, o *ir.Compute) {
	onHost := b.Binary(ir.Or, b.Not(cmp.Or(o.If, ir.Truth(true))), cmp.Or(o.Self, ir.Truth(false)))
	if ir.IsInt(onHost, 1) {
		// It never runs elsewhere, so it needs no data actions and no other code.
		o.DataOperands = nil
		o.Code = slices.DeleteFunc(o.Code, func(code *ir.Function) bool { return code.Devices&device.Host == 0 })
	}
	var launch abi.Launch
	numGangs := make([]ir.Value, len(launch.NumGangs))
	copy(numGangs, o.NumGangs)
	for i, size := range numGangs {
		launch.NumGangs[i] = r.launchSize(b, o, "num_gangs", size)
	}
	launch.NumWorkers = r.launchSize(b, o, "num_workers", o.NumWorkers)
	launch.VectorLength = r.launchSize(b, o, "vector_length", o.VectorLength)
	launch.Region = r.table(b, abi.Words(r.region(b, o)))
	launch.Block = abi.Pack(b, hostArguments(o)...)
	launch.OnHost = b.Convert(onHost, ir.Long)
	record := r.table(b, abi.Words(launch))
	r.CallRuntime(b, rt.Compute, r.directive(b, &o.Clauses, flagChange{}), record)
}

// launchSize checks the value of a clause, and returns it, or 0 for nil. The value may itself be 0, which leaves the
// choice to the compiler, since programs for nvc compute sizes such as n/128.
func (r *caller) launchSize(b *ir.Builder, o *ir.Compute, clause string, size ir.Value) ir.Value {
	size = cmp.Or(size, ir.Index(0))
	r.RejectNegative(b, o.Source, clause, size, "positive")
	return size
}

// hostArguments returns what the host puts in a construct's block. The runtime translates the addresses among them.
func hostArguments(o *ir.Compute) []ir.Value {
	values := slices.Clone(o.Arguments)
	for i, argument := range values {
		if pointer, ok := argument.(*ir.DevicePointer); ok {
			values[i] = pointer.Host
		}
	}
	return values
}

// region describes a construct's block and code.
func (r *caller) region(b *ir.Builder, o *ir.Compute) abi.Region {
	layout := abi.LayOut(o.Arguments)
	arguments := r.addressesToTranslate(o, layout)
	var codes []abi.Code
	for _, code := range o.Code {
		codes = append(codes, abi.Code{Devices: int64(code.Devices), Format: abi.CodeCPU, Entry: code})
	}
	return abi.Region{
		BlockSize:      layout.Size,
		BlockAlignment: layout.Align,
		ArgumentCount:  int64(len(arguments)),
		Arguments:      r.table(b, abi.Words(arguments...)),
		CodeCount:      int64(len(codes)),
		Codes:          r.table(b, abi.Words(codes...)),
	}
}

func (r *caller) addressesToTranslate(o *ir.Compute, layout abi.Block) (arguments []abi.Argument) {
	entries := ir.Values(abi.MappedEntries(&o.Clauses))
	for i, argument := range o.Arguments {
		if pointer, ok := argument.(*ir.DevicePointer); ok {
			arguments = append(arguments, abi.Argument{
				Name:   r.Module.Text(pointer.Name),
				Offset: layout.Offsets[i],
				// -1 has the runtime look the address up.
				Item:  int64(slices.Index(entries, pointer.Entry)),
				Flags: abi.FlagIf(pointer.Dereferenced, abi.Present),
			})
		}
	}
	return arguments
}
