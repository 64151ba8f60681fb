package frontend

import (
	"fmt"
	"strings"

	"accgo/internal/syntax"
	"accgo/internal/token"
)

// hostData shadows each pointer with its device value, and rewrites each use of another variable.
func (w *hostWriter) hostData(site *syntax.Site, call *syntax.HostCall, text string) {
	var slots, shadows strings.Builder
	for _, substitute := range call.Substitutes {
		fmt.Fprintf(&slots, "void *%s; ", substitute.Slot)
		if substitute.IsPointer {
			fmt.Fprintf(&shadows, " __typeof__(%s) %[1]s = %s;", substitute.Name, substitute.Slot)
			continue
		}
		fmt.Fprintf(&shadows, " __typeof__(%s) *%s_typed = %[2]s;", substitute.Name, substitute.Slot)
		for _, use := range usesOf(w.unit, site, substitute.Name) {
			if outer, ok := w.replaced[use]; ok {
				w.edits[outer].text = "(*" + substitute.Slot + "_typed)"
				continue
			}
			w.replaced[use] = len(w.edits)
			w.replace(use, "(*"+substitute.Slot+"_typed)")
		}
	}
	w.wrap(site, "{ "+slots.String()+text+";"+shadows.String())
}

// usesOf returns the tokens in a site's statement that mean the variable of that name at the site.
func usesOf(unit *syntax.Unit, site *syntax.Site, name string) []token.Pos {
	var uses []token.Pos
	for p := site.Statement.Start; p < site.Statement.End; p++ {
		if unit.File.Is(p, name) && unit.File.NamesEntity(p) && !site.Scope.IsHidden(name, p) {
			uses = append(uses, p)
		}
	}
	return uses
}
