package lower

import (
	"slices"

	"accgo/internal/token"
)

// mentions is where a host function names each identifier. Host code is never parsed, so what is known of its data
// flow comes from its tokens: a mention that is not surely an assignment counts as a read.
type mentions struct {
	file *token.File
	// byName is in source order.
	byName map[string][]mention
	// reassigned has the names that may be given a value which does not derive from their old one.
	reassigned map[string]bool
	// loops is the outermost loop statements.
	loops []token.Range
	// hasJumps says that control may enter a statement other than through its start.
	hasJumps bool
	// hasOpenMP says that the function's statements need not run in their order.
	hasOpenMP bool
}

type mention struct {
	// at is the token, or the directive that has it.
	at     token.Pos
	isRead bool
	// assigned is the code dominated by the last assignment that dominates this mention, or is empty.
	assigned token.Range
}

// returnsTwice is the functions that come back to code which has already run.
var returnsTwice = []string{
	"setjmp", "_setjmp", "sigsetjmp", "__sigsetjmp", "__builtin_setjmp", "getcontext", "swapcontext",
}

// mentionScanner reads a function's tokens in order.
type mentionScanner struct {
	*mentions
	// brackets is the open brackets, innermost last.
	brackets []token.Pos
	// dominated has the code that each assignment of a name dominates.
	dominated map[string][]token.Range
	// bodies has the keyword of each if, for, while and switch, by the first token of its body.
	bodies map[token.Pos]token.Pos
	// underOpenMP is the last token that an OpenMP pragma stood before.
	underOpenMP token.Pos
}

func findMentions(file *token.File, body token.Range, openMP []openMPPragma) *mentions {
	m := &mentions{file: file, byName: map[string][]mention{}, reassigned: map[string]bool{}}
	m.hasOpenMP = len(openMP) > 0
	s := &mentionScanner{mentions: m, dominated: map[string][]token.Range{}, bodies: map[token.Pos]token.Pos{}}
	for p := body.Start; p < body.End; p++ {
		for len(s.brackets) > 0 && file.Closer(s.bracket()) < p {
			s.brackets = s.brackets[:len(s.brackets)-1]
		}
		for ; len(openMP) > 0 && openMP[0].before == p; openMP = openMP[1:] {
			s.openMPPragma(openMP[0])
		}
		s.token(p)
	}
	return m
}

// bracket returns the innermost open bracket, or 0.
func (s *mentionScanner) bracket() token.Pos {
	if len(s.brackets) == 0 {
		return 0
	}
	return s.brackets[len(s.brackets)-1]
}

func (s *mentionScanner) token(p token.Pos) {
	file := s.file
	if file.Is(p, "if", "for", "while", "switch") {
		s.bodies[file.Skip(p+1)] = p
	}
	switch {
	case file.Closer(p) > p:
		s.brackets = append(s.brackets, p)
	case file.Kind(p) == token.Directive:
		for name := range directiveNames(file, file.Directives[p]) {
			s.note(name, p, true)
		}
	case file.Is(p, "case", "default"):
		s.caseLabel(p)
	case file.Is(p, "goto") || file.Is(p, returnsTwice...):
		s.hasJumps = true
	case file.Is(p, "for", "while", "do"):
		if len(s.loops) == 0 || !s.loops[len(s.loops)-1].Contains(p) {
			s.loops = append(s.loops, token.Range{Start: p, End: s.statementEnd(p)})
		}
	case isSelection(file, p):
		for _, name := range lvalueRoots(file, p) {
			s.noteReassignment(name, file.Skip(p+1))
		}
	case file.NamesEntity(p):
		s.name(p)
	}
}

// openMPPragma notes what a pragma's clauses read. What follows it may run on another thread, or not at all.
func (s *mentionScanner) openMPPragma(pragma openMPPragma) {
	clear(s.dominated)
	s.underOpenMP = pragma.before
	for _, clause := range pragma.clauses {
		for _, word := range clause.words {
			if clause.name != "private" {
				s.note(word, pragma.before, true)
			}
		}
	}
}

// caseLabel ends the reach of every assignment. A label inside another statement, as in Duff's device, is a jump.
func (s *mentionScanner) caseLabel(p token.Pos) {
	clear(s.dominated)
	isInOtherBlock := s.file.Is(s.bracket(), "{") && !s.file.Is(s.bodies[s.bracket()], "switch")
	if isInOtherBlock || s.file.Is(p-1, ")", "do") {
		s.hasJumps = true
	}
}

func (s *mentionScanner) name(p token.Pos) {
	name := s.file.Text(p)
	s.noteReassignment(p, p+1)
	isAssigned := s.file.Is(p+1, "=") && s.isWholeOperand(p)
	s.note(name, p, !isAssigned)
	if isAssigned && p != s.underOpenMP {
		s.dominated[name] = append(s.dominated[name], s.reach(p))
	}
}

// isWholeOperand reports whether surely no prefix operator or cast applies to a name, as they do in "*(int *)q = 7".
func (s *mentionScanner) isWholeOperand(p token.Pos) bool {
	if s.file.Kind(p-1) != token.Punctuator {
		return !s.file.Is(p-1, "__real__", "__imag__")
	}
	return s.file.Is(p-1, "{", "}", ";", "(", "[", ",", "?", ":", "=") || s.bodies[p] != 0
}

// noteReassignment looks at what follows an lvalue that may be a name.
func (s *mentionScanner) noteReassignment(name, after token.Pos) {
	for s.file.Is(after, ")") {
		after++
	}
	isAsmOperand := s.bracket() != 0 && s.file.Kind(s.bracket()-1) == token.String
	if s.file.Is(after, "=") || isAsmOperand {
		s.reassigned[s.file.Text(name)] = true
	}
}

func (s *mentionScanner) note(name string, at token.Pos, isRead bool) {
	s.dominated[name] = slices.DeleteFunc(s.dominated[name], func(r token.Range) bool { return r.End <= at })
	found := mention{at: at, isRead: isRead}
	for _, r := range s.dominated[name] {
		if r.Contains(at) {
			found.assigned = r
		}
	}
	s.byName[name] = append(s.byName[name], found)
}

// reach returns the code that can only be entered through the assignment to the name at p.
func (s *mentionScanner) reach(p token.Pos) token.Range {
	bracket := s.bracket()
	rest := token.Range{Start: p, End: s.file.Closer(bracket)}
	end := s.file.Find(rest, ";", ",", "?")
	if s.file.Is(end, "?") {
		// A comma may be inside the conditional.
		end = s.file.Find(rest, ";")
	}
	switch {
	case s.file.Is(bracket, "{") && s.file.Is(p-1, "{", "}", ";"):
		return token.Range{Start: end, End: rest.End}
	case p == bracket+1 && s.file.Is(bracket-1, "for"):
		return token.Range{Start: end, End: s.statementEnd(bracket - 1)}
	}
	return token.Range{}
}

// directiveNames returns the identifiers of a directive, but for those that it only makes private.
func directiveNames(file *token.File, r token.Range) map[string]bool {
	names := map[string]bool{}
	isMoreThanName := func(v token.Range) bool { return v.End > v.Start+1 }
	for p := r.Start; p < r.End; p++ {
		isPrivate := file.Is(p, "private") && file.Is(p+1, "(")
		if isPrivate && !slices.ContainsFunc(file.Split(file.Inside(p+1)), isMoreThanName) {
			p = file.Skip(p+1) - 1
		} else if file.NamesEntity(p) {
			names[file.Text(p)] = true
		}
	}
	return names
}
