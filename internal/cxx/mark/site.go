// Package mark finds the directives in preprocessed C++, and puts markers in their place for clang to compile. It reads
// tokens only, and parses no declaration or expression.
//
//	#pragma acc parallel copy(a[0:n])       { if (__accgo_is_site(7)) {
//	                                            if (__accgo_is_part(0)) { __typeof__(a) *__accgo_value = &a; } ...
//	                                            if (__accgo_is_part(3)) { auto __accgo_value = +(n); } }
//	STATEMENT                                 if (__accgo_is_body(7)) { STATEMENT } }
//
// So clang looks up the names, instantiates the templates and checks the types. In its LLVM IR, each expression of a
// clause and each statement is the arm of a branch, which can be raised by itself, and cut from the host's code
// without moving anything.
package mark

import (
	"maps"
	"slices"

	"accgo/internal/directive"
	"accgo/internal/directive/cparse"
	"accgo/internal/syntax"
	"accgo/internal/token"
	"accgo/lower/pragma"
)

// Names in the marked text.
const (
	SiteMarker = "__accgo_is_site"
	PartMarker = "__accgo_is_part"
	BodyMarker = "__accgo_is_body"
	// ValueName is the variable that a part initialises with its value.
	ValueName = "__accgo_value"
	// RoutinePrefix, with a site's index, is the annotation of the function after a routine directive.
	RoutinePrefix = "accgo.routine."
	// BindPrefix, with the position of a bind clause, is a function that returns what the clause names.
	BindPrefix = "__accgo_bind_"
	// TypePrefix, with a routine's name, is a variable that points to a function of its type.
	TypePrefix = "__accgo_type_"
)

// Site is a directive where it stands.
type Site struct {
	*directive.Directive
	Index  int
	Pragma token.Pos
	// Statement is what a construct applies to. For a declare in a function it is the rest of the block.
	Statement token.Range
	// Parent is the innermost construct around it, which may be in an enclosing function.
	Parent *Site
	Scope  Scope
	// Block is what follows it within its brackets.
	Block token.Range
	Parts []Part
	// Atomic is set for an atomic construct.
	Atomic *Atomic
	// IsOpenMPLoop says that clang compiles its loop as OpenMP's, so that only the host can run it.
	IsOpenMPLoop bool

	dropsOpenMP bool
	// class is the opening brace of the outermost class around a declare directive, or 0. Its Scope is that class's.
	class token.Pos
}

// Extent runs from the directive to the end of its statement.
func (s *Site) Extent() token.Range {
	return token.Range{Start: s.Pragma, End: max(s.Statement.End, s.Pragma+1)}
}

// HasBody reports whether the site's statement is marked. That of any other stays the host's, as it is.
func (s *Site) HasBody() bool {
	return s.Kind.IsCompute() || s.Kind == directive.Loop || s.Kind == directive.Atomic
}

// InCompute reports whether a compute construct encloses the site.
func (s *Site) InCompute() bool {
	return s.Parent != nil && (s.Parent.Kind.IsCompute() || s.Parent.InCompute())
}

// finder builds the list of sites.
type finder struct {
	*token.Reporter
	file *token.File
	*outline
	parsed map[token.Pos]*directive.Directive
	// openMP is empty unless its directives are compiled.
	openMP pragma.OpenMPList
}

// Find parses the directives of a file, and checks where they stand.
func Find(report *token.Reporter, hasOpenMP bool) (sites []*Site) {
	f := &finder{Reporter: report, file: report.File, parsed: map[token.Pos]*directive.Directive{}}
	f.outline = newOutline(f.file)
	if hasOpenMP {
		f.openMP = pragma.ReadOpenMP(f.file)
	}
	pragmas := slices.Sorted(maps.Keys(f.file.Directives))
	parser := cparse.NewParser(report)
	for _, pragma := range pragmas {
		f.parsed[pragma] = parser.Parse(pragma)
	}
	var open []*Site
	for _, pragma := range pragmas {
		site := &Site{Directive: f.parsed[pragma], Index: len(sites), Pragma: pragma, Scope: f.scopeAt(pragma)}
		open = slices.DeleteFunc(open, func(outer *Site) bool { return outer.Statement.End <= pragma })
		if len(open) > 0 {
			site.Parent = open[len(open)-1]
		}
		if site.Directive == nil || !f.liftFromClass(site) || !f.mayStand(site) {
			continue
		}
		f.complete(site)
		sites, open = append(sites, site), append(open, site)
	}
	return sites
}

func (f *finder) complete(site *Site) {
	rest := f.restOfBlock(site.Pragma)
	site.Block = rest
	switch {
	case site.Kind.IsConstruct():
		site.Statement = token.Range{Start: rest.Start, End: syntax.StatementEnd(f.file, rest)}
	case site.Kind == directive.Declare && site.Scope == BlockScope:
		site.Statement = rest
	}
	if site.Kind == directive.Atomic {
		site.Atomic = f.readAtomic(site)
	}
	f.checkStatement(site)
	f.adoptOpenMP(site)
	f.listParts(site)
}

func (f *finder) restOfBlock(pragma token.Pos) token.Range {
	rest := token.Range{Start: pragma + 1, End: f.file.Code.End}
	if open := f.bracketAround(pragma); open != 0 {
		rest.End = f.file.Closer(open)
	}
	return rest
}
