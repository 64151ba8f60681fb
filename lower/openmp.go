package lower

import (
	"slices"
	"strings"

	"modernc.org/cc/v4"

	"accgo/internal/ir"
	"accgo/internal/recipe"
	"accgo/internal/syntax"
	"accgo/internal/token"
	"accgo/lower/ctype"
	"accgo/lower/pragma"
	"accgo/lower/tree"
)

// With -fopenmp, OpenMP's pragmas keep their meaning in device code. An atomic is one of ours, and a parallel,
// worksharing or simd construct has a team of one thread, with its private copies. Anything else is refused, so
// that a routine which has it is left to the host's compiler.

// checkOpenMP fails at the first pragma of some device code that cannot be given its meaning.
func (f *function) checkOpenMP(code token.Range) {
	for _, p := range f.openMP.In(code) {
		if !f.openMP.CanFollow(p) {
			f.unsupported(p.Before, "'#pragma omp %s'", p.Text)
		}
	}
	for at := code.Start; f.c.OpenMP && at < code.End; at++ {
		if slices.ContainsFunc(f.file.Attributes[at], f.isOpenMPAttribute) {
			f.unsupported(at, "an OpenMP directive written as an attribute")
		}
	}
}

// refuseOpenMPCopies fails at a pragma that asks for copies on an inner loop of a nest that OpenACC collapses.
func (u *unit) refuseOpenMPCopies(loop token.Pos) {
	for _, p := range u.openMP.Before(loop) {
		if len(p.Arguments("private")) > 0 || len(p.Arguments("firstprivate")) > 0 {
			u.unsupported(loop, "'#pragma omp %s' between collapsed or tiled loops", p.Text)
		}
	}
}

// underOpenMP lowers a statement as the pragmas before it say. plain lowers it as it stands.
func (f *function) underOpenMP(statement *cc.Statement, plain func()) {
	if len(f.openMP) == 0 {
		plain()
		return
	}
	f.underPragmas(f.openMP.Before(tree.Start(statement)), statement, plain)
}

func (f *function) underPragmas(pragmas pragma.OpenMPList, statement *cc.Statement, plain func()) {
	switch {
	case len(pragmas) == 0:
		plain()
	case pragmas[0].Construct == "atomic":
		f.At = pragmas[0].Before
		if !f.atomicStatement(pragmas[0].AtomicForm(), statement, f.At) {
			f.unsupported(pragmas[0].Before, "this form of '#pragma omp atomic'")
		}
	default:
		f.teamOfOne(pragmas[0], statement, func() { f.underPragmas(pragmas[1:], statement, plain) })
	}
}

// teamCounters returns the counters of a construct's loops, but for those that the loops declare.
func (f *function) teamCounters(p pragma.OpenMP, statement *cc.Statement) (names []string) {
	for range p.Loops() {
		statement = tree.Unwrap(statement)
		// An OpenACC directive is parsed as a loop around its statement.
		for statement.IterationStatement != nil && f.outline.SiteAt(tree.Start(statement)) != nil {
			statement = tree.Unwrap(statement.IterationStatement.Statement)
		}
		loop := f.asFor(statement)
		if loop == nil {
			f.unsupported(p.Before, "'#pragma omp %s' on loops that are not tightly nested", p.Text)
		}
		if name, _ := f.assignedCounter(loop); name != 0 {
			names = append(names, f.file.Text(name))
		}
		statement = loop.Statement
	}
	return names
}

// teamOfOne lowers a statement with the copies that a construct gives it.
func (f *function) teamOfOne(p pragma.OpenMP, statement *cc.Statement, lower func()) {
	extent := syntax.Extent(statement)
	copies := p.Copies(f.teamCounters(p, statement))
	var endings []func()
	for at := extent.Start; at < extent.End; at++ {
		how, ok := copies[f.file.Text(at)]
		if !ok || !f.file.NamesEntity(at) {
			continue
		}
		delete(copies, f.file.Text(at))
		e := f.find(at)
		// Where OpenACC shares the loop out, its own clauses and rules say how results leave it.
		hasResult := how.CopiesOut || how.Reduction != ""
		if e == nil || e.variable == nil || hasResult && f.hasLoopDirective(extent) {
			continue
		}
		original := f.variablePlace(e, at)
		defer f.hideBehindCopy(e, at, extent, how.CopiesIn)()
		endings = append(endings, f.startTeamCopy(how, original, f.variablePlace(e, at), at))
	}
	lower()
	for _, end := range endings {
		end()
	}
}

// hasLoopDirective reports whether an OpenACC loop directive applies to some code or to a part of it.
func (u *unit) hasLoopDirective(code token.Range) bool {
	for at := code.Start - 1; at < code.End; at++ {
		if site := u.outline.SiteAt(at); site != nil && site.Kind.IsLoop() {
			return true
		}
	}
	return false
}

// startTeamCopy gives a reduction's copy its identity, and returns what passes a copy's result to the original.
func (f *function) startTeamCopy(how pragma.Copy, original, own operand, at token.Pos) (end func()) {
	switch {
	case how.CopiesOut && !own.typ.HasVariableSize():
		return func() { f.Copy(original.value, own.value) }
	case how.CopiesOut:
		return func() { ir.Do(&f.Builder, &ir.Copy{To: original.value, From: own.value, Bytes: f.sizeOf(own.typ, at)}) }
	case how.Reduction == "":
		return func() {}
	case !own.typ.IsArithmetic() || recipe.Unsuitable(how.Reduction, own.typ) != nil:
		f.unsupported(at, "an OpenMP reduction of the type '%s'", ctype.Spelling(own.typ))
	}
	f.write(f.teamIdentity(how.Reduction, own.typ.Unqualified()), own)
	return func() { f.write(recipe.Combine(&f.Builder, how.Reduction, f.read(original), f.read(own)), original) }
}

// teamIdentity differs from a recipe's identity in that the body may compare with it, so it cannot be NaN.
func (f *function) teamIdentity(operator ir.Operator, t *ir.Type) ir.Value {
	if t.Kind == ir.FloatKind && (operator == ir.Min || operator == ir.Max) {
		return ir.Infinity(t, operator == ir.Max)
	}
	return recipe.Identity(&f.Builder, operator, t)
}

// isThreadPrivate reports whether a pragma in a variable's scope makes it local to each thread.
func (u *unit) isThreadPrivate(declarator *syntax.Declarator) bool {
	return slices.ContainsFunc(u.openMP.In(declarator.Declaration.Scope.Range), func(p pragma.OpenMP) bool {
		return slices.Contains(p.Arguments("threadprivate"), u.file.Text(declarator.At))
	})
}

// isOpenMPAttribute reports whether an attribute is C23's way to write a pragma, as in [[omp::directive(...)]].
func (u *unit) isOpenMPAttribute(attribute token.Attribute) bool {
	return u.c.OpenMP && slices.Contains([]string{"directive", "sequence", "decl"}, attribute.Name)
}

// checkVariants refuses a call that OpenMP may redirect, since which function it reaches is clang's decision.
func (f *function) checkVariants(c callSite) {
	if !f.c.OpenMP || f.unevaluated {
		return
	}
	declarators := slices.Clone(f.outline.Scope.Names[c.name])
	if visible := f.outer.Lookup(c.name, f.visibleAt(c.at)); visible != nil {
		declarators = append(declarators, visible)
	}
	namesVariant := func(a token.Attribute) bool {
		return f.isOpenMPAttribute(a) && strings.Contains(f.file.Spell(a.Arguments), "variant")
	}
	for _, declarator := range declarators {
		holdsIt := func(r token.Range) bool { return r.Contains(declarator.At) }
		isUnderPragma := slices.ContainsFunc(f.variantDeclarations, holdsIt)
		if isUnderPragma || slices.ContainsFunc(f.attributesOf(declarator), namesVariant) {
			f.unsupported(c.at, "a call of '%s', which has an OpenMP 'declare variant',", c.name)
		}
	}
}
