package mark

import (
	"fmt"

	"accgo/internal/directive"
	"accgo/internal/token"
)

// A declare directive outside any function becomes one that runs among the file's initialisers, after the variables
// that it names.

// liftFromClass treats a declare directive among the members of a class as if it followed the class. It returns false
// after an error.
func (f *finder) liftFromClass(site *Site) bool {
	if site.Kind != directive.Declare {
		return true
	}
	for at := site.Pragma; site.Scope == ClassScope; at = site.class {
		site.class = f.bracketAround(at)
		site.Scope = f.scopeAt(site.class)
		isTemplate := f.file.Find(f.header(site.class), "template") < site.class
		if isTemplate || site.Scope != ClassScope && site.Scope != NamespaceScope {
			f.Errorf(site.At, "'declare' cannot stand in a template or a local class; "+
				"put it where the class is complete, and name a static member with '::'")
			return false
		}
	}
	return true
}

// declareStatic returns what takes the place of the directive's line. In a class, a friend sees the members and can be
// called from outside. The type of its parameter keeps it to this file.
func (w *writer) declareStatic(site *Site) string {
	function := fmt.Sprintf("bool __accgo_declare_%d(__accgo_own)", site.Index)
	call := fmt.Sprintf(" static bool __accgo_done_%d = __accgo_declare_%[1]d(__accgo_own());", site.Index)
	if site.class == 0 {
		return w.clauses(site, function+" { ", "") + " return true; }" + call
	}
	end := w.file.Find(token.Range{Start: w.file.Skip(site.class), End: w.file.Code.End}, ";")
	w.insertAfter(end, " "+function+";"+call)
	return w.clauses(site, "friend "+function+" { ", "") + " return true; }"
}
