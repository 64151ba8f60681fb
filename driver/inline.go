package driver

import (
	"strings"

	"accgo/internal/compile"
	"accgo/internal/pptext"
)

// Before C99, a function that a .c file defined with a bare inline was external, and programs written for pgcc count
// on that. Under NVHPC's options such a function keeps its C99 meaning, and also gets a weak external definition.

// mayExportInlines reports whether the unit's source may hold such a function.
func (u *unit) mayExportInlines() bool { return u.isLenientC() && pptext.HasBareInline(u.source) }

// findExportedInlines names such functions in the preprocessed unit.
func (u *unit) findExportedInlines() []string {
	p := u.preprocessed
	if !u.isLenientC() || p.err != nil {
		return nil
	}
	standard, _ := p.settings.Joined("-std=")
	isC89 := strings.HasSuffix(standard, "89") || strings.HasSuffix(standard, "90") || standard == "iso9899:199409"
	if isC89 || p.settings.Has("-fgnu89-inline") || !pptext.HasBareInline(pptext.OutsideHeaders(p.text)) {
		return nil
	}
	return compile.InlineDefinitions(p.text, standard)
}
