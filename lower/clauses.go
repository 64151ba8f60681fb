package lower

import (
	"slices"

	"accgo/internal/construct"
	"accgo/internal/directive"
	"accgo/internal/ir"
	"accgo/internal/syntax"
	"accgo/internal/token"
)

// What package construct needs from C to lower a directive's clauses.

// clauseScope is the construct.FrontEnd of C. It looks names up from the function's current site.
type clauseScope struct{ f *function }

func (s clauseScope) Guard(work func()) { s.f.guard(work) }

func (s clauseScope) Scratch(work func()) {
	s.f.scratch(func() { s.f.inScope(token.Range{}, work) })
}

func (s clauseScope) Evaluate(expression token.Range) (ir.Value, *ir.Type) {
	f := s.f
	node, err := f.outline.Expression(expression, f.site.Scope, f.site.Pragma)
	f.checkParsed(err)
	o := f.rvalue(node)
	return o.value, o.typ
}

func (s clauseScope) Lookup(name token.Range) construct.Symbol {
	e := s.f.lookup(name.Start)
	declarator := s.f.outer.Lookup(e.name, s.f.site.Pragma)
	if e.lengthDeclaration != "" {
		brace := s.f.site.Function.Declarator.Declaration.Body.Start
		s.f.plan.After[brace] = append(s.f.plan.After[brace], e.lengthDeclaration)
		e.lengthDeclaration = ""
	}
	isExtern := declarator != nil && declarator.Declaration.IsExtern
	return construct.Symbol{Variable: e.variable, IsExtern: isExtern, DeclaredAs: e.declaredAs}
}

func (s clauseScope) Place(
	v directive.Variable, steps []directive.Step, index func(token.Range) ir.Value,
) construct.Place {
	f := s.f
	root := f.lookup(v.Name.Start)
	place := f.variablePlace(root, v.Start)
	var element privateElement
	for _, step := range steps {
		element = privateElement{}
		switch {
		case step.Member != 0:
			place = f.selectMember(place, step.Member, step.Arrow)
		case step.Lower.Empty():
			place = f.dereference(f.load(place), step.At)
		default:
			element = privateElement{array: place.path, index: index(step.Lower)}
			place = f.subscript(place, scalar(element.index), step.At)
		}
	}
	redirect := func(address ir.Value) (restore func()) {
		if len(steps) == 0 {
			return override(f.addresses, root.variable, address)
		}
		restorePart, outer := override(f.privateParts, place.path, address), f.privateElements
		if element.array != "" {
			element.copy = address
			f.privateElements = append(slices.Clip(outer), element)
		}
		return func() {
			restorePart()
			f.privateElements = outer
		}
	}
	return construct.Place{
		Address: place.value, Align: place.access.Align, IsBitField: place.field.Width > 0, Redirect: redirect,
	}
}

func (s clauseScope) UsesOtherElements(v directive.Variable) bool {
	return syntax.UsesOtherElements(s.f.file, s.f.site.Statement, v)
}

func (s clauseScope) IsComplete(t *ir.Type) bool { return s.f.complete(t).IsComplete() }

func (s clauseScope) Length(array *ir.Type, at token.Pos) ir.Value { return s.f.lengthOf(array, at) }

// override changes an address in a table, and returns what undoes that.
func override[K comparable](addresses map[K]ir.Value, key K, address ir.Value) (restore func()) {
	original := addresses[key]
	addresses[key] = address
	return func() { addresses[key] = original }
}
