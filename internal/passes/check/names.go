package check

import (
	"accgo/internal/ir"
	"accgo/internal/passes/pass"
)

// siteNaming returns a site with the name and the type of the variable or pointer that addresses are computed from.
func (s *sanitizer) siteNaming(root ir.Value) checkSite {
	if name := pass.ObjectName(root); name != "" {
		return checkSite{name: name, typ: s.typeOf(root.Type().Elem, 0)}
	}
	return checkSite{name: s.speller.Value(root), typ: s.targetOf(root.Type(), 0)}
}
