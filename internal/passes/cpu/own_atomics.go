package cpu

import (
	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
	"accgo/internal/passes/pass"
)

// PlainOwnAtomics takes the lock off the atomic updates of a gang's own variables, since one thread runs the gang. The
// loops that share such a variable then run their iterations in order.
//
//	%bins = cir.alloca                             %bins = cir.alloca
//	acc.loop vector { atomic %bins[k] += 1 }  =>   acc.loop vector { %bins[k] += 1 } {shares_gang_memory}
func PlainOwnAtomics(c *pass.Context, function *ir.Function) {
	if c.Sanitize || c.Vectors.Bytes == 0 {
		return
	}
	for _, gangs := range ir.All[*ir.Gangs](function.Body) {
		if ir.Has[*ir.AtomicUpdate](gangs.Body) {
			makePlain(gangs.Body)
		}
	}
}

func makePlain(body *ir.Region) {
	uses, isOwn := flow.UsesIn(body), map[ir.Value]bool{}
	for _, variable := range ir.All[*ir.Alloca](body) {
		isOwn[variable] = !uses.Through(variable).Escapes
	}
	for _, loop := range ir.All[*ir.Loop](body) {
		inside := loop.Body.Defined()
		for _, update := range ir.All[*ir.AtomicUpdate](loop.Body) {
			root := flow.Root(update.Address)
			loop.SharesGangMemory = loop.SharesGangMemory || isOwn[root] && !inside[root]
		}
	}
	ir.Expand(body, func(b *ir.Builder, update *ir.AtomicUpdate) ir.Value {
		if !isOwn[flow.Root(update.Address)] {
			b.Append(update)
			return nil
		}
		access := ir.Access{Align: 1, MayAlias: update.MayAlias}
		old := ir.Emit(b, update.Type(), &ir.Load{Address: update.Address, Access: access})
		ir.Do(b, &ir.Store{Value: b.Inline(update.Body, old), Address: update.Address, Access: access})
		return old
	})
}
