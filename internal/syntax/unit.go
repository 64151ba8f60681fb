// Package syntax is what the front end knows about a file: an outline of its declarations, scopes
// and directives, and cc/v4 trees of the pieces that lowering asks for.
//
// Nothing is parsed until a directive needs it, so C that cc/v4 cannot read does no harm elsewhere.
package syntax

import (
	"slices"

	"accgo/internal/directive"
	"accgo/internal/token"
)

// Unit is the outline of one translation unit.
type Unit struct {
	// Shapes has the shape directives of each struct, by its opening brace. They are not among Sites.
	Shapes  map[token.Pos][]*Site
	File    *token.File
	Dialect token.Dialect
	Scope   *Scope
	// Sites is every directive, in source order.
	Sites []*Site
	// Functions is the function definitions that hold directives.
	Functions []*Function
	// TargetRegions is the statements of OpenMP's target constructs in those.
	TargetRegions []token.Range

	sitesByPragma map[token.Pos]*Site
}

// Function is a function definition whose body has been outlined.
type Function struct {
	Declarator *Declarator
	// Sites is the directives that no other directive encloses.
	Sites []*Site
}

// Site is a directive where it stands.
type Site struct {
	*directive.Directive
	// Index is the site's place in Unit.Sites.
	Index  int
	Pragma token.Pos
	// Statement is what a construct applies to. For a declare in a function it is the rest of the block.
	Statement token.Range
	Scope     *Scope
	Function  *Function // nil at file scope
	Parent    *Site
	Children  []*Site
	// Subject is the function that a routine directive applies to.
	Subject *Declarator
}

// AddSite appends a site to the unit.
func (u *Unit) AddSite(site *Site) {
	if u.sitesByPragma == nil {
		u.sitesByPragma = map[token.Pos]*Site{}
	}
	site.Index = len(u.Sites)
	u.Sites = append(u.Sites, site)
	u.sitesByPragma[site.Pragma] = site
}

// SiteAt returns the site of a Directive token, or nil if the directive had to be dropped.
func (u *Unit) SiteAt(pragma token.Pos) *Site { return u.sitesByPragma[pragma] }

// InCompute reports whether a compute construct encloses the site.
func (s *Site) InCompute() bool {
	return s.Parent != nil && (s.Parent.Kind.IsCompute() || s.Parent.InCompute())
}

// Declaration is one declaration, parameter or function definition.
type Declaration struct {
	Scope      *Scope
	Specifiers token.Range
	// End is the token after which more declarations may be inserted, or 0 if there is none.
	End token.Pos
	// Body is a function definition's block.
	Body token.Range
	// Outer is set when this is a struct, union or enum specifier alone, within another declaration.
	Outer *Declaration

	IsTypedef, IsExtern, IsStatic, IsParameter bool
}

// Declarator is one declared name: an object, a function, a typedef, an enumerator or a tag.
type Declarator struct {
	Declaration *Declaration
	At          token.Pos
	// Range is empty for enumerators and tags, which the specifiers declare.
	Range       token.Range
	Initializer token.Range
	IsFunction  bool
	// Enumerator covers an enumerator with its value, in which the name still has its outer meaning.
	Enumerator token.Range
}

// InSpecifiers reports whether the name is an enumerator or a tag.
func (d *Declarator) InSpecifiers() bool { return d.Range.Empty() }

// IsTypedef reports whether the name is a typedef name.
func (d *Declarator) IsTypedef() bool { return d.Declaration.IsTypedef }

// Scope is the file's scope or a block's.
type Scope struct {
	Parent   *Scope
	Children []*Scope
	Range    token.Range
	// Names has each name's declarators in source order.
	Names map[string][]*Declarator
	// Tags has the tags that are defined here, or declared alone as in "struct s;".
	Tags map[string][]*Declarator
}

// NewScope makes an empty scope.
func NewScope(parent *Scope, start token.Pos) *Scope {
	scope := &Scope{
		Parent: parent,
		Range:  token.Range{Start: start},
		Names:  map[string][]*Declarator{},
		Tags:   map[string][]*Declarator{},
	}
	if parent != nil {
		parent.Children = append(parent.Children, scope)
	}
	return scope
}

// IsHidden reports whether a block inside s declares the name again, at or before a token in that block.
func (s *Scope) IsHidden(name string, at token.Pos) bool {
	return slices.ContainsFunc(s.Children, func(child *Scope) bool {
		declarators := child.Names[name]
		isDeclared := len(declarators) > 0 && declarators[0].At <= at
		return child.Range.Contains(at) && (isDeclared || child.IsHidden(name, at))
	})
}

// Lookup returns the last declarator of a name that is visible at a token, or nil.
func (s *Scope) Lookup(name string, at token.Pos) *Declarator {
	for ; s != nil; s = s.Parent {
		for _, declarator := range slices.Backward(s.Names[name]) {
			if declarator.At < at && !declarator.Range.Contains(at) && !declarator.Enumerator.Contains(at) {
				return declarator
			}
		}
	}
	return nil
}

// LookupTag returns the scope that a tag belongs to at a token, or nil if it is never defined.
// Where none is visible yet, the use declares the tag that the nearest later definition completes.
func (s *Scope) LookupTag(name string, at token.Pos) *Scope {
	var later *Scope
	for ; s != nil; s = s.Parent {
		if declarators := s.Tags[name]; len(declarators) > 0 && declarators[0].At <= at {
			return s
		} else if len(declarators) > 0 && later == nil {
			later = s
		}
	}
	return later
}

// Visible lists the names that are visible at a token.
func (s *Scope) Visible(at token.Pos) []string {
	var names []string
	for ; s != nil; s = s.Parent {
		for name, declarators := range s.Names {
			if declarators[0].At < at {
				names = append(names, name)
			}
		}
	}
	return names
}

// UsesOf returns the places in a site's statement that spell a variable, or a path from one, as its directive does.
func (u *Unit) UsesOf(spelling token.Range, site *Site) (uses []token.Range) {
	file, text := u.File, u.File.Spell(spelling)
	for p := site.Statement.Start; p < site.Statement.End; p++ {
		use := token.Range{Start: p, End: p + spelling.End - spelling.Start}
		if use.End > site.Statement.End || !file.Is(p, file.Text(spelling.Start)) || file.Spell(use) != text {
			continue
		}
		isName := file.Kind(p) == token.Identifier
		if !isName || file.NamesEntity(p) && !site.Scope.IsHidden(file.Text(p), p) {
			uses = append(uses, use)
		}
	}
	return uses
}
