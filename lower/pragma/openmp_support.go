package pragma

import (
	"slices"
	"strconv"
	"strings"

	"accgo/internal/directive"
	"accgo/internal/ir"
)

// Which OpenMP pragmas device code can follow: the atomics that OpenACC has too, and the constructs that keep their
// meaning with a team of one thread.

var teamsOfOne = []string{
	"parallel", "parallel for", "parallel for simd", "parallel loop", "for", "for simd", "simd", "loop",
}

// teamClauses has the clauses that a team of one can follow, with a test of their arguments.
var teamClauses = map[string]func(words []string) bool{
	"private": isNameList, "firstprivate": isNameList, "lastprivate": isNameList, "shared": isNameList,
	"reduction": isPlainReduction, "default": isSharedOrNone,
	"collapse": func(words []string) bool { return literalCount(words) > 0 },
	"ordered":  func(words []string) bool { return len(words) == 0 },
	// The rest say only how work is shared out, and are not evaluated.
	"if": isHint, "num_threads": isHint, "proc_bind": isHint, "schedule": isHint, "nowait": isHint, "order": isHint,
	"bind": isHint, "safelen": isHint, "simdlen": isHint, "aligned": isHint, "nontemporal": isHint,
}

// CanFollow reports whether device code can give one of a file's pragmas its meaning.
func (list OpenMPList) CanFollow(p OpenMP) bool {
	isRefused := func(c Clause) bool { return teamClauses[c.Name] == nil || !teamClauses[c.Name](c.Words) }
	switch {
	case p.Construct == "atomic":
		return p.AtomicForm() != "" && !slices.ContainsFunc(list, ordersAtomics)
	case slices.Contains(teamsOfOne, p.Construct):
		return !slices.ContainsFunc(p.Clauses, isRefused)
	}
	// A declaration matters only where it is used, and those uses are refused.
	return strings.HasPrefix(p.Construct, "declare") && !p.Has("variant")
}

// AtomicForm returns the form of an atomic construct that OpenACC has too, or nothing.
func (p OpenMP) AtomicForm() directive.ClauseName {
	form := directive.UpdateClause
	for _, clause := range p.Clauses {
		switch name := directive.ClauseName(clause.Name); {
		case clause.Name == "hint" || clause.Name == "relaxed" || name == directive.UpdateClause:
		case slices.Contains(directive.AtomicForms, name):
			form = name
		default:
			return ""
		}
	}
	return form
}

// ordersAtomics reports whether a pragma gives the file's atomics a memory order, which OpenACC's do not have.
func ordersAtomics(p OpenMP) bool {
	order := p.Arguments("atomic_default_mem_order")
	return len(order) > 0 && order[0] != "relaxed"
}

// Loops returns how many nested loops a construct applies to.
func (p OpenMP) Loops() int {
	if !p.Has("for", "simd", "loop") || p.Has("declare") {
		return 0
	}
	return max(literalCount(p.Arguments("collapse")), 1)
}

// Copy is what a team does with its copy of a variable.
type Copy struct {
	CopiesIn, CopiesOut bool
	// Reduction is the operator that combines it with the original, if any does.
	Reduction ir.Operator
}

// Copies returns, by name, the copies that a construct's clauses ask for and those of its loops' counters.
func (p OpenMP) Copies(counters []string) map[string]Copy {
	copies := map[string]Copy{}
	add := func(names []string, how Copy) {
		for _, name := range names {
			copies[name] = how
		}
	}
	// A lastprivate copy starts as the original, which so survives a loop of no iterations.
	lastprivate := Copy{CopiesIn: true, CopiesOut: true}
	if p.Has("simd", "loop") {
		add(counters, lastprivate)
	} else {
		add(counters, Copy{})
	}
	add(p.Arguments("private"), Copy{})
	add(p.Arguments("firstprivate"), Copy{CopiesIn: true})
	add(p.Arguments("lastprivate"), lastprivate)
	for _, clause := range p.Clauses {
		if clause.Name == "reduction" && isPlainReduction(clause.Words) {
			add(clause.Words[2:], Copy{Reduction: reductionOperators[clause.Words[0]]})
		}
	}
	return copies
}

var reductionOperators = map[string]ir.Operator{
	"+": ir.Add, "-": ir.Add, "*": ir.Mul, "&": ir.And, "|": ir.Or, "^": ir.Xor,
	"&&": ir.LogicalAnd, "||": ir.LogicalOr, "min": ir.Min, "max": ir.Max,
}

func isPlainReduction(words []string) bool {
	return len(words) > 2 && reductionOperators[words[0]] != "" && words[1] == ":" && isNameList(words[2:])
}

func isNameList(words []string) bool {
	return !slices.Contains(words, ":") && !slices.Contains(words, "[")
}

func isSharedOrNone(words []string) bool {
	return len(words) == 1 && (words[0] == "shared" || words[0] == "none")
}

// literalCount returns the number in a collapse clause, or 0 if that is no literal.
func literalCount(words []string) int {
	count, _ := strconv.Atoi(strings.Trim(strings.Join(words, ""), "()"))
	return count
}

// isHint reports whether an argument can be dropped: it has no assignment or call, and is not "strict".
func isHint(words []string) bool {
	for i, word := range words {
		assigns := strings.HasSuffix(word, "=") && !slices.Contains([]string{"==", "!=", "<=", ">="}, word)
		calls := word == "(" && i > 0 && !strings.ContainsAny(words[i-1], "(,:?+-*/%<>=!&|^~") && words[i-1] != "sizeof"
		if assigns || calls || word == "++" || word == "--" || word == "strict" {
			return false
		}
	}
	return true
}
