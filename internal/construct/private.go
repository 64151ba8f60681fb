package construct

import (
	"accgo/internal/directive"
	"accgo/internal/ir"
	"accgo/internal/recipe"
	"accgo/internal/source"
)

// The operands of private, firstprivate and reduction.

var recipeKinds = map[directive.ClauseName]ir.RecipeKind{
	directive.PrivateClause:      ir.PrivateRecipe,
	directive.FirstprivateClause: ir.FirstprivateRecipe,
	directive.ReductionClause:    ir.ReductionRecipe,
}

func isPrivatizing(clause *directive.Clause) bool { return recipeKinds[clause.Name] != "" }

type private struct {
	op       *ir.Private
	redirect func(ir.Value) (restore func())
}

type privates []private

func (list privates) ops() (ops []ir.Value) {
	for _, p := range list {
		ops = append(ops, p.op)
	}
	return ops
}

// hideOriginals lowers code in which the names of the originals mean the copies.
func (list privates) hideOriginals(lower func()) {
	for _, p := range list {
		restore := p.redirect(p.op)
		defer restore()
	}
	lower()
}

// privates lowers the clauses of some names. The copies take effect through hideOriginals.
func (l lowering) privates(names ...directive.ClauseName) (list privates) {
	l.eachItem(l.All(names...), func(it item) { list = append(list, l.private(it)) })
	l.resetPosition()
	return list
}

func (l lowering) private(it item) private {
	o := l.operand(it, l.firstPrivateBound(it))
	if !l.front.IsComplete(o.element) {
		l.Rejectf(it.Start, "'%s' has the incomplete type '%s', so no copy of it can be made",
			o.Name, l.typeName(o.element))
	}
	if it.clause.Name == directive.ReductionClause {
		l.checkReduction(o, it.clause.Operator)
	}
	if len(it.Steps) == 0 && o.IsSectionOfPointer() && it.clause.Name != directive.ReductionClause {
		l.report.Warnf(it.Start, "acc-array-parameter",
			"'%s' in '%s' means the whole array that it is declared as, and not the pointer; write '%[1]s[:]'",
			o.Name, it.clause.Name)
	}
	op := &ir.Private{Operand: o.Operand}
	kind := recipeKinds[it.clause.Name]
	op.Recipe = recipe.ForClass(l.module, kind, it.clause.Operator, o.Var.Type().Elem, len(o.Bounds), o.class)
	if o.isWhole {
		op.Variable = &ir.Variable{Name: o.root.Name, Type: o.root.Type, At: l.Extent.Start, Scope: l.Extent}
	}
	l.b.At = it.Start
	return private{ir.Emit(l.b, o.Var.Type(), op), o.redirect}
}

// firstPrivateBound returns the first step that is a bound of the copy. Where a directive names several elements of
// one array, or its statement uses others, none is: each element is a variable of its own.
// It abandons an item that repeats or contradicts an earlier one.
func (l lowering) firstPrivateBound(it item) int {
	first := it.TrailingSubscripts()
	if it.isElement() && l.front.UsesOtherElements(it.Variable) {
		first = len(it.Steps)
	}
	for _, other := range l.privatesOfSameStem(it) {
		isSameClause := other.clause.Name == it.clause.Name && other.clause.Operator == it.clause.Operator
		switch {
		case it.isElement() && other.isElement() && it.Text != other.Text:
			first = len(it.Steps)
		case other.Start > it.Start || l.Kind.IsLoop() && areOnDifferentConstructs(it.clause, other.clause):
		case isSameClause && it.Text == other.Text:
			abandon() // A repetition changes nothing.
		default:
			l.language.Conflictf(it.Start, other.Start, "'%s' is in both '%s' and '%s' on one directive",
				l.stem(it.Variable), other.clause.Name, it.clause.Name)
			abandon()
		}
	}
	return first
}

func (it item) isElement() bool { return it.EndsInSubscript() && !it.HasSection() }

// areOnDifferentConstructs reports whether, in a combined construct, one clause is the compute construct's
// firstprivate and the other its loop's private.
func areOnDifferentConstructs(a, b *directive.Clause) bool {
	return a.Name != b.Name && a.Name != directive.ReductionClause && b.Name != directive.ReductionClause
}

// privatesOfSameStem returns the directive's other private items that differ at most in their trailing subscripts.
func (l lowering) privatesOfSameStem(it item) (others []item) {
	stem := l.stem(it.Variable)
	for _, clause := range l.Clauses {
		for _, v := range clause.Variables {
			if isPrivatizing(clause) && v.Start != it.Start && l.stem(v) == stem {
				others = append(others, item{v, clause})
			}
		}
	}
	return others
}

// stem spells a variable without its trailing subscripts.
func (l lowering) stem(v directive.Variable) string {
	if !v.EndsInSubscript() {
		return v.Text
	}
	return l.language.Spell(source.Range{Start: v.Start, End: max(v.Steps[v.TrailingSubscripts()].At, v.Name.End)})
}

func (l lowering) checkReduction(o operand, operator ir.Operator) {
	if recipe.CountMembers(o.element) > recipe.MostMembers {
		l.Failf(o.At, "'%s' is in a reduction and has more than %d members, which is accgo's limit",
			o.Name, recipe.MostMembers)
	}
	if unsuitable := recipe.Unsuitable(operator, o.element); unsuitable != nil && o.class.Combine == nil {
		l.Rejectf(o.At, "'%s' cannot be in a reduction with '%s', which does not apply to '%s'",
			o.Name, operator, l.typeName(unsuitable))
	}
	if o.element.Is(ir.Const) {
		l.Rejectf(o.At, "'%s' is const, so it cannot be in a reduction", o.Name)
	}
	if outer, _ := o.Var.(*ir.Private); ir.IsReduction(o.Var) && outer.Recipe.Operator != operator {
		l.language.Conflictf(o.At, outer.Pos(),
			"the reduction of '%s' with '%s' is inside one with '%s'", o.Name, operator, outer.Recipe.Operator)
	}
	if l.compute == nil && ir.Is[*ir.Global](o.Var) {
		l.Rejectf(o.At, "'%s' is in a reduction on an orphaned loop, so it must be private", o.Name)
	}
}
