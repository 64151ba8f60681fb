package mark

import (
	"fmt"
	"slices"
	"strings"

	"accgo/internal/directive"
	"accgo/internal/token"
)

// routine annotates the function after a routine directive, and returns what takes the place of the line.
func (w *writer) routine(site *Site) string {
	for _, clause := range site.All(directive.BindClause) {
		w.bind(site, clause)
	}
	if site.Name != 0 {
		return w.typeOfNamed(site)
	}
	file, rest := w.file, w.restOfBlock(site.Pragma)
	for file.Kind(rest.Start) == token.Directive {
		rest.Start++
	}
	rest.Start = w.afterPrefixes(rest)
	head := token.Range{Start: rest.Start, End: file.Find(rest, ";", "{")}
	parameters := w.parameterList(head)
	annotation := fmt.Sprintf(`annotate("%s%d")`, RoutinePrefix, site.Index)
	switch equals := file.Find(head, "="); {
	case parameters == head.End:
		w.Errorf(site.At, "'routine' with no name must come just before the declaration of a function")
	case equals < parameters && file.Is(equals+1, "["):
		// The function is that of a lambda.
		w.insertAfter(file.Closer(parameters), " __attribute__(("+annotation+"))")
	case file.Is(rest.Start, "requires"):
		w.insertAfter(parameters-1, " [[clang::"+annotation+"]]")
	default:
		w.insert(rest.Start, file.Tokens[rest.Start].Offset, "__attribute__(("+annotation+")) ")
		if file.Is(head.End, ";") && w.hasCLinkage(parameters-1) {
			w.insertAfter(head.End, w.typeVariable(file.Text(parameters-1)))
		}
	}
	return ""
}

func (w *writer) typeOfNamed(site *Site) string {
	file, name := w.file, w.file.Text(site.Name)
	for p := file.Code.Start; p < site.Pragma && site.Scope == NamespaceScope; p++ {
		isDeclared := file.Is(p, name) && file.Is(p+1, "(") && !file.IsInSystemHeader(p)
		if isDeclared && w.hasCLinkage(p) && file.Is(site.Name-1, "(") {
			return w.typeVariable(name)
		}
	}
	return ""
}

// typeVariable gives debug information the type of a routine that may be written in C. A mere declaration has none,
// and LLVM's signature does not tell a struct from its members.
func (w *writer) typeVariable(routine string) string {
	if w.isDeclared[routine] {
		return ""
	}
	w.isDeclared[routine] = true
	return fmt.Sprintf(" static __typeof__(%s) *%s%[1]s __attribute__((used));", routine, TypePrefix)
}

// BoundName returns the name in a bind clause.
func BoundName(file *token.File, clause *directive.Clause) string {
	return strings.Trim(file.Spell(clause.Arguments[0].Expression), `"`)
}

// bind has clang look up the name in a bind clause, and emit that function, which may be declared later.
// A string that names nothing in the file is a symbol.
func (w *writer) bind(site *Site, clause *directive.Clause) {
	file := w.file
	name := BoundName(file, clause)
	isName := func(t token.Token) bool { return strings.HasSuffix("::"+name, "::"+t.Text) }
	if !slices.ContainsFunc(file.Tokens[:file.Code.End], isName) {
		return
	}
	namespaces := w.namespacesAround(site.Pragma)
	for _, header := range namespaces {
		w.epilogue.WriteString(file.Spell(header) + " { ")
	}
	// An error here is reported at the directive.
	path, line := file.Locate(site.Pragma)
	fmt.Fprintf(&w.epilogue, "\n# %d %q\n", line, path)
	const form = "__attribute__((used)) static void *%s%d() { return (void *)+%s; }"
	fmt.Fprintf(&w.epilogue, form, BindPrefix, clause.At, name)
	w.epilogue.WriteString(strings.Repeat(" }", len(namespaces)) + ownFile)
}
