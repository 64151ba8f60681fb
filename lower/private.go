package lower

import (
	"maps"
	"slices"

	"accgo/internal/directive"
	"accgo/internal/ir"
	"accgo/internal/recipe"
	"accgo/internal/token"
)

// privatization is a variable of a private, firstprivate or reduction clause.
type privatization struct {
	reference
	op *ir.Private
	at token.Pos
}

func (u *unit) operatorOf(clause *directive.Clause) ir.Operator {
	if clause.Word == "-" {
		return ir.Add // Partial differences add up.
	}
	return ir.Operator(clause.Word)
}

// privatizations lowers the clauses of some names. The copies take effect through withPrivates.
func (f *function) privatizations(d *directive.Directive, names ...string) (privates []privatization) {
	f.eachVariable(d, oneOf(names...), func(clause *directive.Clause, v directive.Variable) {
		r := f.reference(v, f.firstPrivateBound(d, clause, v), clause)
		if !f.complete(r.element).IsComplete() {
			f.reject(v.Start, "'%s' has the incomplete type '%s', so no copy of it can be made", r.Name, spelling(r.element))
		}
		operator := f.operatorOf(clause)
		if clause.Name == "reduction" {
			f.checkReduction(r, operator, v.Start)
		}
		private := &ir.Private{Operand: r.Operand, Recipe: recipe.For(f.module, ir.RecipeKind(clause.Name), operator, r.Var.Type().Elem, len(r.Bounds))}
		if r.isWhole {
			private.Variable = &ir.Variable{Name: r.root.name, Type: r.root.typ, At: f.site.Pragma, Scope: f.locals.extent}
		}
		f.At = v.Start
		privates = append(privates, privatization{r, ir.Emit(&f.Builder, r.Var.Type(), private), v.Start})
	})
	f.At = f.site.Pragma
	return privates
}

// firstPrivateBound is like trailingBrackets. But where a directive names several elements of one
// array, each is a variable of its own, which the region reaches by spelling it the same way.
func (f *function) firstPrivateBound(d *directive.Directive, clause *directive.Clause, v directive.Variable) int {
	first := trailingBrackets(v)
	stem := func(v directive.Variable) string {
		if first := trailingBrackets(v); first < len(v.Steps) {
			return f.file.Spell(token.Range{Start: v.Start, End: max(v.Steps[first].At, v.Name+1)})
		}
		return f.file.Spell(v.Range)
	}
	isElement := func(v directive.Variable) bool {
		return trailingBrackets(v) < len(v.Steps) && !slices.ContainsFunc(v.Steps, func(step directive.Step) bool { return step.IsSection })
	}
	for _, other := range d.Clauses {
		for _, w := range other.Variables {
			switch {
			case w.Start == v.Start || !oneOf("private", "firstprivate", "reduction")(other.Name) || stem(w) != stem(v):
			case isElement(v) && isElement(w) && f.file.Spell(v.Range) != f.file.Spell(w.Range):
				first = len(v.Steps)
			case w.Start > v.Start || d.Kind.IsLoop() && (clause.Name == "firstprivate") != (other.Name == "firstprivate") && clause.Name != "reduction" && other.Name != "reduction":
			case other.Name == clause.Name && other.Word == clause.Word && f.file.Spell(v.Range) == f.file.Spell(w.Range):
				panic(&failure{}) // A repetition changes nothing.
			default:
				f.Conflictf(v.Start, w.Start, "'%s' is in both '%s' and '%s' on one directive", stem(v), other.Name, clause.Name)
				panic(&failure{})
			}
		}
	}
	return first
}

func (f *function) checkReduction(r reference, operator ir.Operator, at token.Pos) {
	if recipe.CountMembers(r.element) > recipe.MostMembers {
		f.failf(at, "'%s' is in a reduction and has more than %d members, which is accgo's limit", r.Name, recipe.MostMembers)
	}
	if unsuitable := recipe.Unsuitable(operator, r.element); unsuitable != nil {
		f.reject(at, "'%s' cannot be in a reduction with '%s', which does not apply to '%s'", r.Name, operator, spelling(unsuitable))
	}
	if r.element.Is(ir.Const) {
		f.reject(at, "'%s' is const, so it cannot be in a reduction", r.Name)
	}
	if outer, ok := r.Var.(*ir.Private); ok && outer.Recipe.Kind == ir.ReductionRecipe && outer.Recipe.Operator != operator {
		f.Conflictf(at, outer.Pos(), "the reduction of '%s' with '%s' is inside one with '%s'", r.Name, operator, outer.Recipe.Operator)
	}
	if f.compute == nil && r.root.variable.IsStatic && r.Var == r.root.symbol {
		f.reject(at, "'%s' is in a reduction on an orphaned loop, so it must be private", r.Name)
	}
}

// withPrivates lowers code in which the private copies hide their originals.
func (f *function) withPrivates(privates []privatization, lower func()) {
	parts := maps.Clone(f.privateParts)
	defer func() { f.privateParts = parts }()
	for _, p := range privates {
		if !p.isWhole {
			f.privateParts[p.path] = p.op
			continue
		}
		defer f.hide(p.root, p.op)()
	}
	lower()
}

// hide puts a variable at another address, and returns what undoes that.
func (f *function) hide(e *entity, address ir.Value) (restore func()) {
	original := f.addresses[e.variable]
	f.addresses[e.variable] = address
	return func() { f.addresses[e.variable] = original }
}

func privateOps(privates []privatization) (ops []ir.Value) {
	for _, p := range privates {
		ops = append(ops, p.op)
	}
	return ops
}

// hideBehindCopy puts new storage in a variable's place, and returns what undoes that.
func (f *function) hideBehindCopy(e *entity, at token.Pos, scope token.Range, startsAsOriginal bool) (restore func()) {
	storage := &ir.Alloca{Variable: &ir.Variable{Name: e.name, Type: e.typ, At: at, Scope: scope}}
	if e.typ.HasVariableSize() {
		storage.Bytes = f.sizeOf(e.typ, at)
	}
	ir.Emit(&f.Builder, ir.PointerTo(e.typ), storage)
	switch {
	case !startsAsOriginal:
	case storage.Bytes == nil:
		f.Copy(storage, f.variablePlace(e, at).value)
	default:
		ir.Do(&f.Builder, &ir.Copy{To: storage, From: f.variablePlace(e, at).value, Bytes: storage.Bytes})
	}
	return f.hide(e, storage)
}
