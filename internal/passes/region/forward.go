package region

import (
	"maps"

	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
	"accgo/internal/passes/pass"
)

// Forward puts values in place of the loads of scalars, so that later passes see through variables.
//
//	k = i * n;  a[k] = 0;
//
// becomes
//
//	k = i * n;  a[i * n] = 0;
func Forward(c *pass.Context) {
	for body := range c.DeviceBodies() {
		scalars := c.AliasesIn(body).Scalars(body)
		if c.Sanitize {
			// The checker must see each access to device memory where it is written.
			maps.DeleteFunc(scalars, func(address ir.Value, _ bool) bool { return !flow.IsLocal(address) })
		}
		scalars.Forward(body)
	}
}
