package frontend

import (
	"fmt"
	"slices"
	"strings"

	"accgo/internal/syntax"
)

// hostData shadows each pointer variable with its device value, and rewrites each use of anything else.
func (w *hostWriter) hostData(site *syntax.Site, call *syntax.HostCall, text string) {
	var slots, typed, shadows strings.Builder
	// A member comes after its struct, so that its rewriting is the one that holds.
	substitutes := slices.Clone(call.Substitutes)
	slices.SortStableFunc(substitutes, func(a, b syntax.Substitute) int { return lengthOf(a) - lengthOf(b) })
	for _, substitute := range substitutes {
		name, slot := w.file.Spell(substitute.Spelling), substitute.Slot
		fmt.Fprintf(&slots, "void *%s; ", slot)
		switch {
		case substitute.IsPointer && lengthOf(substitute) == 1:
			fmt.Fprintf(&shadows, " __typeof__(%s) %[1]s = %s;", name, slot)
		case substitute.IsPointer:
			fmt.Fprintf(&typed, " __typeof__(%s) %s_typed = %[2]s;", name, slot)
			w.rewriteUses(site, substitute, slot+"_typed")
		default:
			fmt.Fprintf(&typed, " __typeof__(%s) *%s_typed = %[2]s;", name, slot)
			w.rewriteUses(site, substitute, "(*"+slot+"_typed)")
		}
	}
	w.wrap(site, "{ "+slots.String()+text+";"+typed.String()+shadows.String())
}

func lengthOf(s syntax.Substitute) int { return int(s.Spelling.End - s.Spelling.Start) }

// rewriteUses overrides what an outer construct has made of the same tokens.
func (w *hostWriter) rewriteUses(site *syntax.Site, substitute syntax.Substitute, text string) {
	for _, use := range w.unit.UsesOf(substitute.Spelling, site) {
		for p := use.Start; p < use.End; p++ {
			if _, isReplaced := w.replaced[p]; !isReplaced {
				w.replaced[p] = len(w.edits)
				w.replace(p, "")
			}
			w.edits[w.replaced[p]].Text = ""
		}
		w.edits[w.replaced[use.Start]].Text = text
	}
}
