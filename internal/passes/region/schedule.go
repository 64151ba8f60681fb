package region

import (
	"maps"
	"slices"

	"accgo/internal/analysis/flow"
	"accgo/internal/analysis/loops"
	"accgo/internal/ir"
	"accgo/internal/passes/pass"
)

// ImpliedGang gives the gang level to the loops that have it without saying so (section 2.9.2).
func ImpliedGang(c *pass.Context) {
	for k := range c.Constructs() {
		if k.Construct() != ir.Kernels {
			implyGang(k.Body)
		}
	}
	for routine := range c.Routines() {
		if routine.Level == ir.Gang {
			implyGang(routine.Body)
		}
	}
}

func implyGang(region *ir.Region) {
	region.Walk(func(o ir.Op) bool {
		loop, ok := o.(*ir.Loop)
		switch {
		case !ok || loop.Mode == ir.Seq || loop.Directive == ir.NoDirective:
			return true
		case loop.Level&ir.Gang != 0:
			return loop.Level == ir.Gang && loop.GangDimension > 1
		case loop.Mode == ir.Auto:
			return false
		case loops.UsesGangs(loop.Body):
			return true
		}
		loop.Level, loop.GangDimension, loop.GangIsImplied = loop.Level|ir.Gang, 1, true
		return false
	})
}

// Forward puts values in place of the loads of scalars, so that later passes see through variables.
func Forward(c *pass.Context) {
	for body := range c.DeviceBodies() {
		scalars := c.AliasesIn(body).Scalars(body)
		// The checker must see each access to device memory where it is written.
		maps.DeleteFunc(scalars, func(address ir.Value, _ bool) bool { return c.Sanitize && !flow.IsLocal(address) })
		scalars.Forward(body)
	}
}

// Schedule settles each loop's mode and level. Outside accgo.gangs, each outermost independent loop
// becomes a launch of its own.
func Schedule(c *pass.Context) {
	for body := range c.DeviceBodies() {
		for _, loop := range ir.All[*ir.Loop](body) {
			if loop.Mode != ir.Independent {
				loops.RunInOrder(loop)
			}
		}
	}
	for k := range c.Constructs() {
		for _, gangs := range ir.All[*ir.Gangs](k.Body) {
			implyGang(gangs.Body)
			keepGangValues(c, k.Body, gangs)
		}
		launchNests(k.Compute, k.Body)
	}
	for body := range c.DeviceBodies() {
		explainSchedule(c, body)
	}
}

func launchNests(compute *ir.Compute, region *ir.Region) {
	for _, o := range slices.Clone(region.Ops) {
		if loop, ok := o.(*ir.Loop); ok && loop.Mode == ir.Independent && !callsGangRoutine(loop.Body) {
			launchNest(compute, region, loop)
			continue
		}
		for _, inner := range o.Regions() {
			if _, isLaunch := o.(*ir.Gangs); !isLaunch && inner != nil {
				launchNests(compute, inner)
			}
		}
	}
}

func callsGangRoutine(region *ir.Region) bool {
	return slices.ContainsFunc(ir.All[*ir.Call](region), func(call *ir.Call) bool { return loops.GangDimensionOf(call) > 0 })
}

func launchNest(compute *ir.Compute, region *ir.Region, loop *ir.Loop) {
	for _, inner := range ir.All[*ir.Loop](loop.Body) {
		inner.Level, inner.Chunk, inner.NumGangs = inner.Level&^ir.Gang, nil, nil
	}
	gangs := &ir.Gangs{Source: compute.Source, Counts: [3]ir.Value{ir.Index(0), ir.Index(1), ir.Index(1)}, Body: &ir.Region{}}
	if loop.NumGangs != nil {
		gangs.Counts[0] = loop.NumGangs
	} else if len(compute.NumGangs) > 0 {
		gangs.Counts[0] = compute.NumGangs[0]
	}
	loop.Level, loop.GangDimension, loop.NumGangs = loop.Level|ir.Gang, 1, nil
	region.InsertBefore(loop, func(b *ir.Builder) { ir.Do(b, gangs) })
	for _, private := range flow.PrivatesOf(loop) {
		gangs.Body.Ops = append(gangs.Body.Ops, private)
	}
	gangs.Body.Ops = append(gangs.Body.Ops, loop)
	region.Ops = slices.DeleteFunc(region.Ops, func(o ir.Op) bool { return slices.Contains(gangs.Body.Ops, o) })
}

// Reassociate frees the order of the updates of each scalar that is in a reduction.
func Reassociate(c *pass.Context) {
	for body := range c.DeviceBodies() {
		body.Walk(func(o ir.Op) bool {
			for _, private := range flow.PrivatesOf(o) {
				if inner := o.Regions()[0]; private.Recipe.Kind == ir.ReductionRecipe && private.Recipe.IsPlain {
					reassociateUpdates(c, inner, private)
				}
			}
			return true
		})
	}
}

func reassociateUpdates(c *pass.Context, region *ir.Region, private *ir.Private) {
	isArithmetic := func(operator ir.Operator) bool {
		return slices.Contains([]ir.Operator{ir.Add, ir.Mul, ir.Max, ir.Min}, operator)
	}
	switch match, declared := flow.MatchReduction(region, flow.UsesIn(region), private), private.Recipe.Operator; {
	case match == nil:
	case match.Operator == declared:
		match.Reassociate()
	case isArithmetic(match.Operator) && isArithmetic(declared):
		c.Warnf(private.Pos(), "acc-reduction-operator", "'%s' is updated with '%s', but its reduction has '%s'", private.Name, match.Operator, declared)
	}
}
