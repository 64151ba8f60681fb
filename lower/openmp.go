package lower

import (
	"slices"
	"strconv"
	"strings"

	"modernc.org/cc/v4"

	"accgo/internal/ir"
	"accgo/internal/recipe"
	"accgo/internal/syntax"
	"accgo/internal/token"
)

// With -fopenmp, OpenMP's pragmas keep their meaning in device code. An atomic is one of ours, and a parallel,
// worksharing or simd construct has a team of one thread, with its private copies. Anything else is refused, so
// that a routine which has it is left to the host's compiler.

var teamsOfOne = []string{
	"parallel", "parallel for", "parallel for simd", "parallel loop", "for", "for simd", "simd", "loop",
}

// teamClauses has the clauses that a team of one can follow, with a test of their arguments.
var teamClauses = map[string]func(words []string) bool{
	"private": isNameList, "firstprivate": isNameList, "lastprivate": isNameList, "shared": isNameList,
	"reduction": isPlainReduction, "default": isSharedOrNone, "collapse": isLoopCount,
	"ordered": func(words []string) bool { return len(words) == 0 },
	// The rest say only how work is shared out, and are not evaluated.
	"if": isHint, "num_threads": isHint, "proc_bind": isHint, "schedule": isHint, "nowait": isHint, "order": isHint,
	"bind": isHint, "safelen": isHint, "simdlen": isHint, "aligned": isHint, "nontemporal": isHint,
}

func isNameList(words []string) bool {
	return !slices.Contains(words, ":") && !slices.Contains(words, "[")
}

func isSharedOrNone(words []string) bool {
	return len(words) == 1 && (words[0] == "shared" || words[0] == "none")
}

func isLoopCount(words []string) bool { return loopCount(words) > 0 }

// loopCount returns the number in a collapse clause, or 0 if that is no literal.
func loopCount(words []string) int {
	count, _ := strconv.Atoi(strings.Trim(strings.Join(words, ""), "()"))
	return count
}

var openMPOperators = map[string]ir.Operator{
	"+": ir.Add, "-": ir.Add, "*": ir.Mul, "&": ir.And, "|": ir.Or, "^": ir.Xor,
	"&&": ir.LogicalAnd, "||": ir.LogicalOr, "min": ir.Min, "max": ir.Max,
}

func isPlainReduction(words []string) bool {
	return len(words) > 2 && openMPOperators[words[0]] != "" && words[1] == ":" && isNameList(words[2:])
}

// isHint reports whether an argument can be dropped: it has no assignment or call, and is not "strict".
func isHint(words []string) bool {
	for i, word := range words {
		assigns := strings.HasSuffix(word, "=") && !slices.Contains(comparisons, ir.Operator(word))
		calls := word == "(" && i > 0 && !strings.ContainsAny(words[i-1], "(,:?+-*/%<>=!&|^~") && words[i-1] != "sizeof"
		if assigns || calls || word == "++" || word == "--" || word == "strict" {
			return false
		}
	}
	return true
}

// atomicKind returns the form of an atomic construct that OpenACC has too, or nothing.
func (p openMPPragma) atomicKind() string {
	kind := "update"
	for _, clause := range p.clauses {
		switch {
		case clause.name == "hint" || clause.name == "relaxed" || clause.name == "update":
		case atomicForms[clause.name] == "":
			return ""
		default:
			kind = clause.name
		}
	}
	return kind
}

// checkOpenMP fails at the first pragma of some device code that cannot be given its meaning.
func (f *function) checkOpenMP(code token.Range) {
	for _, pragma := range f.openMPIn(code) {
		if !f.canFollow(pragma) {
			f.unsupported(pragma.before, "'#pragma omp %s'", pragma.text)
		}
	}
	for at := code.Start; f.c.OpenMP && at < code.End; at++ {
		if slices.ContainsFunc(f.file.Attributes[at], f.isOpenMPAttribute) {
			f.unsupported(at, "an OpenMP directive written as an attribute")
		}
	}
}

func (u *unit) canFollow(pragma openMPPragma) bool {
	isRefused := func(c openMPClause) bool { return teamClauses[c.name] == nil || !teamClauses[c.name](c.words) }
	switch {
	case pragma.construct == "atomic":
		return pragma.atomicKind() != "" && !slices.ContainsFunc(u.openMP, ordersAtomics)
	case slices.Contains(teamsOfOne, pragma.construct):
		return !slices.ContainsFunc(pragma.clauses, isRefused)
	}
	// A declaration matters only where it is used, and those uses are refused.
	return strings.HasPrefix(pragma.construct, "declare") && !pragma.has("variant")
}

// ordersAtomics reports whether a pragma gives the file's atomics a memory order, which OpenACC's do not have.
func ordersAtomics(pragma openMPPragma) bool {
	order := pragma.arguments("atomic_default_mem_order")
	return len(order) > 0 && order[0] != "relaxed"
}

// underOpenMP lowers a statement as the pragmas before it say. plain lowers it as it stands.
func (f *function) underOpenMP(statement *cc.Statement, plain func()) {
	if len(f.openMP) == 0 {
		plain()
		return
	}
	f.underPragmas(f.openMPBefore(start(statement)), statement, plain)
}

func (f *function) underPragmas(pragmas []openMPPragma, statement *cc.Statement, plain func()) {
	switch {
	case len(pragmas) == 0:
		plain()
	case pragmas[0].construct == "atomic":
		f.At = pragmas[0].before
		if !f.atomicStatement(pragmas[0].atomicKind(), statement, f.At) {
			f.unsupported(pragmas[0].before, "this form of '#pragma omp atomic'")
		}
	default:
		f.teamOfOne(pragmas[0], statement, func() { f.underPragmas(pragmas[1:], statement, plain) })
	}
}

// teamCopy is what a team does with its copy of a variable.
type teamCopy struct {
	copiesIn, copiesOut bool
	// reduction is the operator that combines it with the original, if any does.
	reduction ir.Operator
}

// teamCopies returns the copies that a construct's clauses ask for, and those of its loops' counters.
func (f *function) teamCopies(pragma openMPPragma, statement *cc.Statement) map[string]teamCopy {
	copies := map[string]teamCopy{}
	// A lastprivate copy starts as the original, which so survives a loop of no iterations.
	lastprivate := teamCopy{copiesIn: true, copiesOut: true}
	for _, counter := range f.teamCounters(pragma, statement) {
		copies[counter] = teamCopy{}
		if pragma.has("simd", "loop") {
			copies[counter] = lastprivate
		}
	}
	for _, name := range pragma.arguments("private") {
		copies[name] = teamCopy{}
	}
	for _, name := range pragma.arguments("firstprivate") {
		copies[name] = teamCopy{copiesIn: true}
	}
	for _, name := range pragma.arguments("lastprivate") {
		copies[name] = lastprivate
	}
	for _, clause := range pragma.clauses {
		if clause.name == "reduction" {
			for _, name := range clause.words[2:] {
				copies[name] = teamCopy{reduction: openMPOperators[clause.words[0]]}
			}
		}
	}
	return copies
}

// teamCounters returns the counters of a construct's loops, but for those that the loops declare.
func (f *function) teamCounters(pragma openMPPragma, statement *cc.Statement) (names []string) {
	if !pragma.has("for", "simd", "loop") || pragma.has("declare") {
		return nil
	}
	for range max(loopCount(pragma.arguments("collapse")), 1) {
		statement = unwrap(statement)
		// An OpenACC directive is parsed as a loop around its statement.
		for statement.IterationStatement != nil && f.outline.SiteAt(start(statement)) != nil {
			statement = unwrap(statement.IterationStatement.Statement)
		}
		loop := f.asFor(statement)
		if loop == nil {
			f.unsupported(pragma.before, "'#pragma omp %s' on loops that are not tightly nested", pragma.text)
		}
		if name, _ := f.assignedCounter(loop); name != 0 {
			names = append(names, f.file.Text(name))
		}
		statement = loop.Statement
	}
	return names
}

// teamOfOne lowers a statement with the copies that a construct gives it.
func (f *function) teamOfOne(pragma openMPPragma, statement *cc.Statement, lower func()) {
	extent := syntax.Extent(statement)
	copies := f.teamCopies(pragma, statement)
	var endings []func()
	for at := extent.Start; at < extent.End; at++ {
		how, ok := copies[f.file.Text(at)]
		if !ok || !f.file.NamesEntity(at) {
			continue
		}
		delete(copies, f.file.Text(at))
		e := f.find(at)
		// Where OpenACC shares the loop out, its own clauses and rules say how results leave it.
		hasResult := how.copiesOut || how.reduction != ""
		if e == nil || e.variable == nil || hasResult && f.hasLoopDirective(extent) {
			continue
		}
		original := f.variablePlace(e, at)
		defer f.hideBehindCopy(e, at, extent, how.copiesIn)()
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
func (f *function) startTeamCopy(how teamCopy, original, own operand, at token.Pos) (end func()) {
	switch {
	case how.copiesOut && !own.typ.HasVariableSize():
		return func() { f.Copy(original.value, own.value) }
	case how.copiesOut:
		return func() { ir.Do(&f.Builder, &ir.Copy{To: original.value, From: own.value, Bytes: f.sizeOf(own.typ, at)}) }
	case how.reduction == "":
		return func() {}
	case !own.typ.IsArithmetic() || recipe.Unsuitable(how.reduction, own.typ) != nil:
		f.unsupported(at, "an OpenMP reduction of the type '%s'", spelling(own.typ))
	}
	f.write(f.teamIdentity(how.reduction, own.typ.Unqualified()), own)
	return func() { f.write(recipe.Combine(&f.Builder, how.reduction, f.read(original), f.read(own)), original) }
}

// teamIdentity differs from a recipe's identity in that the body may compare with it, so it cannot be NaN.
func (f *function) teamIdentity(operator ir.Operator, t *ir.Type) ir.Value {
	if t.Kind == ir.FloatKind && (operator == ir.Min || operator == ir.Max) {
		return ir.Infinity(t, operator == ir.Max)
	}
	return recipe.Identity(&f.Builder, operator, t)
}
