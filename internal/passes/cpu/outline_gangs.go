package cpu

import (
	"slices"

	"accgo/internal/abi"
	"accgo/internal/abi/rt"
	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
	"accgo/internal/passes/pass"
)

// OutlineGangs turns each accgo.gangs into a call of the thread pool, and gives accgo.gang_info its meaning.
func OutlineGangs(c *pass.Context, function *ir.Function) {
	named := map[*ir.Gangs][]ir.Op{}
	for _, gangs := range ir.All[*ir.Gangs](function.Body) {
		if c.Debug {
			named[gangs] = variablesAt(function.Body, gangs)
		}
	}
	ir.Expand(function.Body, func(b *ir.Builder, gangs *ir.Gangs) ir.Value {
		if gangs.IsSingle() {
			b.Append(gangs.Body.Ops...)
			return nil
		}
		worker := c.Module.AddFunction(function.Name+".gangs", ir.FunctionOf(ir.Void, ir.Address, ir.Long, ir.Long), ir.DeviceCode)
		worker.SourceName, worker.At, worker.Devices = function.SourceName, gangs.Pos(), function.Devices
		worker.Extension, worker.VectorBytes = function.Extension, function.VectorBytes
		b.Into(worker.Body, func() {
			b.Append(named[gangs]...)
			first, end := worker.Body.Params[1], worker.Body.Params[2]
			run := func(number ir.Value) {
				pass.BindGangInfo(gangs.Body, b.Convert(abi.Pack(b, slices.Concat(gangIndexes(b, gangs, number), gangs.Counts[:], []ir.Value{end})...), ir.GangInfoType))
				b.Append(gangs.Body.Ops...)
			}
			if gangs.Joined {
				run(first)
			} else {
				b.Count(first, end, run)
			}
		})
		total := b.Binary(ir.Mul, b.Binary(ir.Mul, gangs.Counts[0], gangs.Counts[1]), gangs.Counts[2])
		c.CallRuntime(b, rt.RunGangs, worker, abi.Pack(b, pass.CloseOver(worker)...), total)
		return nil
	})
	if function.Level == ir.Gang {
		pass.BindGangInfo(function.Body, function.Body.Params[0])
		return
	}
	ir.Expand(function.Body, func(b *ir.Builder, _ *ir.GangInfo) ir.Value {
		zero, one := ir.Index(0), ir.Index(1)
		return b.Convert(abi.Pack(b, zero, zero, zero, one, one, one), ir.GangInfoType)
	})
}

func gangIndexes(b *ir.Builder, gangs *ir.Gangs, number ir.Value) []ir.Value {
	if ir.IsInt(gangs.Counts[1], 1) && ir.IsInt(gangs.Counts[2], 1) {
		return []ir.Value{number, ir.Index(0), ir.Index(0)}
	}
	indexes := b.Delinearize(number, []ir.Value{gangs.Counts[2], gangs.Counts[1], gangs.Counts[0]})
	slices.Reverse(indexes)
	return indexes
}

// variablesAt returns ops that describe the variables in sight of an op.
func variablesAt(region *ir.Region, at ir.Op) []ir.Op {
	b := ir.NewBuilder(at.Pos())
	for _, step := range flow.PathTo(region, at) {
		for _, o := range step.Region.Ops[:step.Index] {
			switch o := o.(type) {
			case *ir.Alloca:
				if o.Variable != nil {
					ir.Do(b, &ir.Describe{Address: o, Variable: o.Variable})
				}
			case *ir.Describe:
				ir.Do(b, &ir.Describe{Address: o.Address, Variable: o.Variable})
			}
		}
	}
	return b.Region.Ops
}
