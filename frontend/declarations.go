package frontend

import (
	"slices"
	"strings"

	"accgo/internal/syntax"
	"accgo/internal/token"
)

var (
	typeKeywords = wordSet(`void char short int long float double signed unsigned _Bool _Complex _Float16
		__fp16 __bf16 __float128 __ibm128 __int128 __int128_t __uint128_t __builtin_va_list __auto_type
		struct union enum typeof typeof_unqual _BitInt`)
	otherSpecifiers = wordSet(`typedef extern static auto register _Thread_local constexpr const volatile
		restrict _Atomic inline _Noreturn _Alignas`)
)

func wordSet(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

func (s *scanner) isTypedefName(p token.Pos) bool {
	if s.file.Kind(p) != token.Identifier {
		return false
	}
	declarator := s.scope.Lookup(s.file.Text(p), p)
	return declarator != nil && declarator.IsTypedef()
}

func (s *scanner) startsDeclaration(p token.Pos) bool {
	if text := s.file.Text(p); s.file.Kind(p) == token.Keyword {
		return typeKeywords[text] || otherSpecifiers[text]
	}
	return s.isTypedefName(p) && !s.file.Is(p+1, ":")
}

// declaration outlines the declaration or function definition at the start of r.
func (s *scanner) declaration(r token.Range) token.Pos {
	declaration := s.specifiers(r)
	r.Start = declaration.Specifiers.End
	for first := true; ; first = false {
		declarator := s.declarator(declaration, r)
		if first {
			s.attachRoutine(declarator)
		}
		if s.startsDefinition(declarator) {
			return s.definition(declarator, r.End)
		}
		end := s.file.Find(r, ",", ";")
		if equals := s.file.Find(token.Range{Start: r.Start, End: end}, "="); declarator != nil && equals < end {
			declarator.Initializer = token.Range{Start: equals + 1, End: end}
			s.expression(declarator.Initializer)
		}
		r.Start = end + 1
		if !s.file.Is(end, ",") || r.Empty() {
			if end < r.End {
				declaration.End = end
			}
			return min(end+1, r.End)
		}
	}
}

// startsDefinition reports whether a body follows a declarator, perhaps after K&R parameter declarations.
func (s *scanner) startsDefinition(declarator *syntax.Declarator) bool {
	if declarator == nil || !declarator.IsFunction || s.function != nil {
		return false
	}
	next := declarator.Range.End
	return s.file.Is(next, "{") || s.startsDeclaration(next)
}

// specifiers reads the declaration specifiers at the start of r. Once they have given a type, a typedef name is
// no longer one of them, but the name that is being declared.
func (s *scanner) specifiers(r token.Range) *syntax.Declaration {
	declaration := &syntax.Declaration{Scope: s.scope}
	p, hasType := r.Start, false
	for p < r.End && s.startsDeclaration(p) && (!hasType || s.file.Kind(p) == token.Keyword) {
		text := s.file.Text(p)
		hasType = hasType || !otherSpecifiers[text] || text == "_Atomic" && s.file.Is(p+1, "(")
		declaration.IsTypedef = declaration.IsTypedef || text == "typedef"
		declaration.IsExtern = declaration.IsExtern || text == "extern"
		declaration.IsStatic = declaration.IsStatic || text == "static"
		switch {
		case s.file.Is(p, "struct", "union", "enum"):
			p, _ = s.tagged(p)
		case s.file.Is(p, "typeof", "typeof_unqual", "_Atomic", "_Alignas", "_BitInt") && s.file.Is(p+1, "("):
			p = s.file.Skip(p + 1)
		default:
			p++
		}
	}
	declaration.Specifiers = token.Range{Start: r.Start, End: min(p, r.End)}
	s.declareTagsAndEnumerators(declaration)
	return declaration
}

// tagged returns the end of a struct, union or enum specifier, and its opening brace if it has one.
func (s *scanner) tagged(keyword token.Pos) (end, brace token.Pos) {
	p := keyword + 1
	if s.file.Kind(p) == token.Identifier {
		p++
	}
	if s.file.Is(keyword, "enum") && s.file.Is(p, ":") && s.startsDeclaration(p+1) {
		for p++; s.file.Kind(p) == token.Keyword || s.isTypedefName(p); {
			p++
		}
	}
	if s.file.Is(p, "{") {
		return s.file.Skip(p), p
	}
	return p, 0
}

func (s *scanner) declareTagsAndEnumerators(declaration *syntax.Declaration) {
	for p := declaration.Specifiers.Start; p < declaration.Specifiers.End; p++ {
		if s.file.Kind(p) != token.Keyword || !s.file.Is(p, "struct", "union", "enum") {
			continue
		}
		end, brace := s.tagged(p)
		specifier := token.Range{Start: p, End: end}
		own := &syntax.Declaration{Scope: s.scope, Specifiers: specifier, Outer: declaration}
		declare := func(table map[string][]*syntax.Declarator, at token.Pos, enumerator token.Range) {
			if name := s.file.Text(at); s.file.Kind(at) == token.Identifier {
				table[name] = append(table[name], &syntax.Declarator{Declaration: own, At: at, Enumerator: enumerator})
			}
		}
		standsAlone := p == declaration.Specifiers.Start && s.file.Is(end, ";")
		if brace != 0 || standsAlone {
			declare(s.scope.Tags, p+1, token.Range{})
		}
		if brace != 0 && s.file.Is(p, "enum") {
			for _, enumerator := range s.file.Split(s.file.Inside(brace)) {
				declare(s.scope.Names, enumerator.Start, enumerator)
			}
		}
	}
}

// declarator declares the name of the declarator at the start of r. It returns nil if there is none.
func (s *scanner) declarator(declaration *syntax.Declaration, r token.Range) *syntax.Declarator {
	name := r.Start
	for name < r.End && s.mayPrecedeName(name) {
		name++
	}
	if name >= r.End || s.file.Kind(name) != token.Identifier {
		return nil
	}
	end := r.Start
	for end <= name || end < r.End && s.file.Is(end, "(", "[") {
		end = s.file.Skip(end)
	}
	declarator := &syntax.Declarator{Declaration: declaration, At: name, Range: token.Range{Start: r.Start, End: end}}
	declarator.IsFunction = !declaration.IsParameter && s.parameterList(declarator) != 0
	s.scope.Names[s.file.Text(name)] = append(s.scope.Names[s.file.Text(name)], declarator)
	return declarator
}

// mayPrecedeName reports whether a token can stand between the start of a declarator and its name.
func (s *scanner) mayPrecedeName(p token.Pos) bool {
	return s.file.Is(p, "*", "(", "^") || s.file.Kind(p) == token.Keyword && otherSpecifiers[s.file.Text(p)]
}

// parameterList returns the parenthesis that makes a declarator a function's, or 0.
func (s *scanner) parameterList(declarator *syntax.Declarator) token.Pos {
	before, after := declarator.At-1, declarator.At+1
	for before >= declarator.Range.Start && s.file.Is(before, "(") && s.file.Is(after, ")") {
		before, after = before-1, after+1
	}
	if s.file.Is(after, "(") {
		return after
	}
	return 0
}

// definition steps over a function's body, and outlines it if it holds a directive.
func (s *scanner) definition(declarator *syntax.Declarator, limit token.Pos) token.Pos {
	open := s.file.Find(token.Range{Start: declarator.Range.End, End: limit}, "{")
	end := min(s.file.Skip(open), limit)
	declarator.Declaration.Body = token.Range{Start: open, End: end}
	if !slices.ContainsFunc(s.file.Tokens[open:end], func(t token.Token) bool { return t.Kind == token.Directive }) {
		return end
	}
	s.function = &syntax.Function{Declarator: declarator}
	s.unit.Functions = append(s.unit.Functions, s.function)
	s.openScope(declarator.At)
	s.parameters(declarator)
	s.blockItems(s.file.Inside(open))
	s.closeScope(end)
	s.function = nil
	return end
}

// parameters declares a definition's parameters, from its list and from any K&R declarations before its body.
func (s *scanner) parameters(function *syntax.Declarator) {
	for _, parameter := range s.file.Split(s.file.Inside(s.parameterList(function))) {
		s.declaration(parameter)
	}
	oldStyle := token.Range{Start: function.Range.End, End: function.Declaration.Body.Start}
	for !oldStyle.Empty() {
		oldStyle.Start = s.declaration(oldStyle)
	}
	for _, declarators := range s.scope.Names {
		for _, parameter := range declarators {
			parameter.Declaration.IsParameter = true
			parameter.Declaration.End = 0 // Nothing can be inserted after it.
			parameter.IsFunction = false  // It is adjusted to a pointer.
		}
	}
}
