package region

import (
	"slices"

	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
	"accgo/internal/passes/pass"
)

// DropIdleCaches removes the cache hints that no GPU could use, before they can affect anything else. That includes
// those which would bring a variable into a construct. Where only the hint names b,
//
//	#pragma acc cache(b[i:2])
//	a[i] = 0;
//
// becomes
//
//	a[i] = 0;
func DropIdleCaches(c *pass.Context) {
	for body := range c.DeviceBodies() {
		if !ir.Has[*ir.Cache](body) {
			continue
		}
		search := newUnusedSearch(body)
		pass.DropCaches(body, func(hint *ir.Cache) bool {
			reason := whyIdle(c, hint, search)
			if reason != "" {
				c.RemarkOnCache(hint.Pos(), hint.Name, pass.CacheIgnored+reason)
			}
			return reason != ""
		})
	}
}

// whyIdle returns nothing for a hint that may be of use.
func whyIdle(c *pass.Context, hint *ir.Cache, search unusedSearch) string {
	switch {
	case c.Module.Kinds()&c.GPUKinds() == 0:
		return "only a GPU has use for it"
	case c.Sanitize:
		return "the checker has to see each read"
	case search.needsUnused(hint):
		return "it names a variable that the construct does not use"
	}
	return ""
}

// unusedSearch finds the values that depend on a variable of the host's which only cache hints name.
type unusedSearch struct {
	// used is what the body would use without its hints.
	used   []ir.Value
	inside map[ir.Value]bool
}

func newUnusedSearch(body *ir.Region) unusedSearch {
	plain := body.Clone(map[ir.Value]ir.Value{})
	pass.DropCaches(plain, func(*ir.Cache) bool { return true })
	return unusedSearch{used: plain.Free(), inside: body.Defined()}
}

func (s unusedSearch) needsUnused(v ir.Value) bool {
	if ir.Is[*ir.HostVariable](v) {
		return !slices.Contains(s.used, v)
	}
	o, isOp := v.(ir.Op)
	return isOp && s.inside[o] && slices.ContainsFunc(flow.Alone(o).Free(), s.needsUnused)
}
