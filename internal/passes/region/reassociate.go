package region

import (
	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
	"accgo/internal/passes/pass"
)

// Reassociate frees the order of the updates of each scalar that is in a reduction.
//
//	%new = cir.binop add %old, %x
//
// becomes
//
//	%new = cir.binop add %old, %x {reassoc}
func Reassociate(c *pass.Context) {
	for body := range c.DeviceBodies() {
		body.Walk(func(o ir.Op) bool {
			for _, private := range flow.PrivatesOf(o) {
				if ir.IsReduction(private) && private.Recipe.IsPlain {
					reassociateUpdates(c, o.Regions()[0], private)
				}
			}
			return true
		})
	}
}

func reassociateUpdates(c *pass.Context, region *ir.Region, private *ir.Private) {
	match := flow.MatchReduction(region, flow.UsesIn(region), private)
	declared := private.Recipe.Operator
	switch {
	case match == nil:
	case match.Operator == declared:
		match.Reassociate()
	case isArithmetic(match.Operator) && isArithmetic(declared):
		c.Warnf(private.Pos(), "acc-reduction-operator", "'%s' is updated with '%s', but its reduction has '%s'",
			private.Name, match.Operator, declared)
	}
}

func isArithmetic(operator ir.Operator) bool {
	return operator == ir.Add || operator == ir.Mul || operator == ir.Max || operator == ir.Min
}
