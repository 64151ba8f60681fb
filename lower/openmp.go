package lower

import (
	"cmp"
	"slices"
	"strings"

	"modernc.org/cc/v4"

	"accgo/internal/ir"
	"accgo/internal/syntax"
	"accgo/internal/token"
)

// With -fopenmp, OpenMP's pragmas keep their meaning in device code. An atomic is one of ours, and a parallel or
// simd loop has a team of one thread. A routine with any other construct is left to the host's compiler.

// openMPPragma is a "#pragma omp" line: its construct's name, such as "parallel for", and its clauses' arguments.
type openMPPragma struct {
	before    token.Pos
	construct string
	clauses   map[string][]string
	// words is all that follows "omp".
	words []string
}

var (
	constructWords = []string{"parallel", "for", "simd", "loop", "declare", "target", "begin", "end", "variant", "reduction"}
	teamsOfOne     = []string{"parallel", "parallel for", "parallel for simd", "parallel loop", "for", "for simd", "simd"}
)

func readOpenMP(file *token.File) (pragmas []openMPPragma) {
	for _, pragma := range file.Pragmas {
		if len(pragma.Words) < 2 || pragma.Words[0] != "omp" {
			continue
		}
		words := pragma.Words[1:]
		length := 1
		for length < len(words) && slices.Contains(constructWords, words[length]) && !opensList(words, length) {
			length++
		}
		read := openMPPragma{pragma.Before, strings.Join(words[:length], " "), map[string][]string{}, words}
		clause, depth := read.construct, 0
		for _, word := range words[length:] {
			switch {
			case word == "(":
				depth++
			case word == ")":
				depth--
			case word == ",":
			case depth == 0:
				clause = word
				read.clauses[clause] = append(read.clauses[clause], "")
			default:
				read.clauses[clause] = append(read.clauses[clause], word)
			}
		}
		pragmas = append(pragmas, read)
	}
	return pragmas
}

func opensList(words []string, i int) bool { return i+1 < len(words) && words[i+1] == "(" }

// openMPIn returns the pragmas that stand before the tokens of a range.
func (u *unit) openMPIn(r token.Range) []openMPPragma {
	search := func(at token.Pos) int {
		i, _ := slices.BinarySearchFunc(u.openMP, at, func(p openMPPragma, at token.Pos) int { return cmp.Compare(p.before, at) })
		return i
	}
	return u.openMP[search(r.Start):search(r.End)]
}

// atomicKind returns the form of an atomic construct that OpenACC has too, or nothing.
func (p openMPPragma) atomicKind() string {
	kind := "update"
	for clause := range p.clauses {
		switch {
		case clause == "hint" || clause == "relaxed" || clause == "update":
		case atomicForms[clause] == "":
			return ""
		default:
			kind = clause
		}
	}
	return kind
}

// checkOpenMP fails at the first pragma of some device code that cannot be given its meaning.
func (f *function) checkOpenMP(code token.Range) {
	for _, pragma := range f.openMPIn(code) {
		isAtomic := pragma.construct == "atomic" && pragma.atomicKind() != ""
		isTeam := slices.Contains(teamsOfOne, pragma.construct) && pragma.clauses["copyin"] == nil
		if !isAtomic && !isTeam && !strings.HasPrefix(pragma.construct, "declare") {
			f.unsupported(pragma.before, "'#pragma omp %s'", strings.Join(pragma.words, " "))
		}
	}
}

// underOpenMP lowers a statement as the pragmas before it say. plain lowers it as it stands.
func (f *function) underOpenMP(statement *cc.Statement, plain func()) {
	if len(f.openMP) == 0 {
		plain()
		return
	}
	extent := syntax.Extent(statement)
	for _, pragma := range f.openMPIn(token.Range{Start: extent.Start, End: extent.Start + 1}) {
		if pragma.construct == "atomic" {
			f.At = extent.Start
			if !f.atomicStatement(pragma.atomicKind(), statement, extent.Start) {
				f.unsupported(extent.Start, "this form of '#pragma omp atomic'")
			}
			return
		}
		privates := slices.Clone(pragma.clauses["private"])
		if loop := f.asFor(statement); loop != nil && strings.Contains(pragma.construct, "for") {
			if name, _ := f.assignedCounter(loop); name != 0 && !slices.Contains(pragma.clauses["lastprivate"], f.file.Text(name)) {
				privates = append(privates, f.file.Text(name))
			}
		}
		for _, name := range privates {
			defer f.privateToTeam(name, extent, false)()
		}
		for _, name := range pragma.clauses["firstprivate"] {
			if !slices.Contains(pragma.clauses["lastprivate"], name) {
				defer f.privateToTeam(name, extent, true)()
			}
		}
	}
	plain()
}

// privateToTeam gives a statement its own copy of a variable, and returns what ends that.
func (f *function) privateToTeam(name string, statement token.Range, startsAsOriginal bool) (restore func()) {
	for at := statement.Start; at < statement.End; at++ {
		if !f.file.Is(at, name) || !f.file.NamesEntity(at) {
			continue
		}
		if e := f.find(at); e != nil && e.variable != nil {
			return f.hideBehindCopy(e, at, statement, startsAsOriginal)
		}
	}
	return func() {}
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

// isThreadPrivate reports whether a pragma in a variable's scope makes it local to each thread.
func (u *unit) isThreadPrivate(declarator *syntax.Declarator) bool {
	return slices.ContainsFunc(u.openMPIn(declarator.Declaration.Scope.Range), func(p openMPPragma) bool {
		return slices.Contains(p.clauses["threadprivate"], u.file.Text(declarator.At))
	})
}
