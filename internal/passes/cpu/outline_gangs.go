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
//
//	accgo.gangs %n, 1, 1 { body }    =>    call @run_gangs(@f.gangs, %block, %n)
//
//	                                       func @f.gangs(%block, %first, %end) { for each gang between them: body }
//
// A single gang stays where it is.
func OutlineGangs(c *pass.Context, function *ir.Function) {
	descriptions := map[*ir.Gangs][]ir.Op{}
	if c.Debug {
		for _, gangs := range ir.All[*ir.Gangs](function.Body) {
			descriptions[gangs] = variablesAt(function.Body, gangs)
		}
	}
	ir.Expand(function.Body, func(b *ir.Builder, gangs *ir.Gangs) ir.Value {
		if gangs.IsSingle() {
			b.Append(gangs.Body.Ops...)
			return nil
		}
		worker := addWorker(c.Module, function, gangs)
		b.Into(worker.Body, func() {
			b.Append(descriptions[gangs]...)
			runGangs(b, gangs, worker.Body.Params[1], worker.Body.Params[2])
		})
		total := gangs.Total(b)
		c.CallRuntime(b, rt.RunGangs, worker, abi.Pack(b, pass.CloseOver(worker)...), total)
		return nil
	})
	bindOwnGangInfo(function)
}

// addWorker makes the empty function that a thread calls with a block of values, and a range of gangs.
func addWorker(module *ir.Module, parent *ir.Function, gangs *ir.Gangs) *ir.Function {
	signature := ir.FunctionOf(ir.Void, ir.Address, ir.Long, ir.Long)
	worker := module.AddFunction(parent.Name+".gangs", signature, ir.DeviceCode)
	worker.At = gangs.Pos()
	worker.SourceName = parent.SourceName
	worker.Devices = parent.Devices
	worker.Extension = parent.Extension
	worker.VectorBytes = parent.VectorBytes
	return worker
}

// runGangs builds the body of the gangs from first up to end.
func runGangs(b *ir.Builder, gangs *ir.Gangs, first, end ir.Value) {
	run := func(number ir.Value) {
		words := slices.Concat(gangIndexes(b, gangs, number), gangs.Counts[:], []ir.Value{end})
		pass.BindGangInfo(gangs.Body, b.Convert(abi.Pack(b, words...), ir.GangInfoType))
		b.Append(gangs.Body.Ops...)
	}
	if gangs.Joined {
		run(first)
	} else {
		b.Count(first, end, run).AsWritten = true
	}
}

// bindOwnGangInfo is for the code outside any launch. A gang routine has its caller's place, and other code is the one
// gang of one.
func bindOwnGangInfo(function *ir.Function) {
	if function.Level == ir.Gang {
		pass.BindGangInfo(function.Body, function.Body.Params[0])
		return
	}
	ir.Expand(function.Body, func(b *ir.Builder, _ *ir.GangInfo) ir.Value {
		zero, one := ir.Index(0), ir.Index(1)
		return b.Convert(abi.Pack(b, zero, zero, zero, one, one, one), ir.GangInfoType)
	})
}

// gangIndexes splits a gang's number into its index in each dimension.
func gangIndexes(b *ir.Builder, gangs *ir.Gangs, number ir.Value) []ir.Value {
	if gangs.IsFlat() {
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

// gangPlace returns the running gang's index and the number of gangs, in a dimension from 1 to 3.
func gangPlace(b *ir.Builder, dimension int) (index, count ir.Value) {
	info := ir.Emit(b, ir.GangInfoType, &ir.GangInfo{})
	index = b.Load(b.Stride(info, ir.Index(int64(ir.GangInfoIndexes+dimension-1))))
	count = b.Load(b.Stride(info, ir.Index(int64(ir.GangInfoCounts+dimension-1))))
	return index, count
}

// gangNumber counts the gangs of all dimensions in one row.
func gangNumber(b *ir.Builder) ir.Value {
	number := ir.Index(0)
	for dimension := 3; dimension > 0; dimension-- {
		index, count := gangPlace(b, dimension)
		number = b.Binary(ir.Add, b.Binary(ir.Mul, number, count), index)
	}
	return number
}
