package region

import (
	"slices"
	"strings"

	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
	"accgo/internal/passes/pass"
)

// KeepPlaces prepares the code that asks which gang or lane runs it, by nvc's __pgi_gangidx and its kin. Programs index
// scratch space by the answers, so iterations that run at the same time must get different ones. A gang then has one
// worker, and on a CPU one lane.
//
//	acc.parallel num_workers(4) { acc.loop gang worker { cir.call @__pgi_gangidx() } }
//
// becomes
//
//	acc.parallel { acc.loop gang { ... } attributes {shares_gang_memory} } attributes {asks_for_places}
func KeepPlaces(c *pass.Context) {
	for body := range c.DeviceBodies() {
		if !asksForPlace(body) {
			continue
		}
		c.Module.AsksForPlaces = true
		for _, loop := range ir.All[*ir.Loop](body) {
			loop.Level &^= ir.Worker
			loop.SharesGangMemory = true
			// The checker runs all lanes as the first, and would see them race.
			loop.IsAsserted = false
		}
	}
	for k := range c.Constructs() {
		if asksForPlace(k.Body) {
			k.AsksForPlaces, k.NumWorkers = true, nil
		}
	}
}

func asksForPlace(body *ir.Region) bool {
	isQuestion := func(call *ir.Call) bool {
		name := flow.HostFunctionOf(call.Callee)
		return strings.HasPrefix(name, "__pgi_") && strings.HasSuffix(name, "idx")
	}
	return slices.ContainsFunc(flow.WithRoutines(body), func(region *ir.Region) bool {
		return slices.ContainsFunc(ir.All[*ir.Call](region), isQuestion)
	})
}
