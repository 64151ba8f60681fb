package syntax

import (
	"strconv"
	"strings"

	"accgo/internal/token"
)

// feed writes tokens in the subset of C that cc/v4 reads, keeping only the shape: every literal is
// 0 or "", identifiers are numbered, and a keyword that cc/v4 lacks becomes one that parses alike.
// Each token is on its own line, after a comment with the position of the token that it stands for.
type feed struct {
	unit  *Unit
	file  *token.File
	start token.Pos
	text  strings.Builder
	// positions has the token that each line of text stands for.
	positions []token.Pos
	// names maps the user's identifiers to those in the text.
	names map[string]string
	// invalid is a token that is known to be a syntax error.
	invalid token.Pos
	// limit is set if that is because the fragment is too large.
	limit string
}

// standIns replaces the keywords that cc/v4 lacks by tokens that parse alike.
var standIns = map[string]string{
	"_Float16": "int", "__fp16": "int", "__bf16": "int", "__float128": "int", "__ibm128": "int",
	"__int128": "int", "__int128_t": "int", "__uint128_t": "int", "__builtin_va_list": "int",
	"__auto_type": "int", "constexpr": "const",
	"true": "0", "false": "0", "nullptr": "0",
	// cc/v4 rejects a goto whose label is outside the fragment.
	"goto": "return",
}

// newFeed starts the text for a range of tokens. Typedef names are looked up in scope as of the token at.
func (u *Unit) newFeed(r token.Range, scope *Scope, at token.Pos) *feed {
	f := &feed{unit: u, file: u.File, start: r.Start, names: map[string]string{}}
	f.words(r.Start, "int __predefined_declarator ;")
	f.checkLimits(r)
	if f.invalid == 0 {
		f.checkTokens(r)
		f.numberNames(r, scope, at)
	}
	return f
}

// checkTokens finds the syntax errors that need no parser, such as a bracket with no partner.
func (f *feed) checkTokens(r token.Range) {
	depth := 0
	for p := r.Start; p < r.End; p++ {
		switch {
		case f.file.Is(p, "(", "[", "{"):
			depth++
			if f.file.Closer(p) == 0 || f.file.Closer(p) >= r.End {
				f.invalid = p
			}
		case f.file.Is(p, ")", "]", "}"):
			depth--
			if depth < 0 {
				f.invalid = p
			}
		case f.file.Is(p, "*") && f.file.Is(p+1, ";", "=", "}"):
			f.invalid = p + 1
		case f.file.Is(p, "#", "@", "`", `"`, "'") && f.file.Kind(p) != token.Directive:
			f.invalid = p + 1
		}
	}
}

// numberNames gives each identifier its name for cc/v4, and declares those that are typedef names.
func (f *feed) numberNames(r token.Range, scope *Scope, at token.Pos) {
	for p := r.Start; p < r.End; p++ {
		name := f.file.Text(p)
		if f.file.Kind(p) != token.Identifier || f.names[name] != "" {
			continue
		}
		f.names[name] = "n" + strconv.Itoa(len(f.names))
		if declarator := scope.Lookup(name, at); declarator != nil && declarator.IsTypedef() {
			f.words(r.Start, "typedef int "+f.names[name]+" ;")
		}
	}
}

// words writes tokens that are parted by spaces, and all stand for the token at.
func (f *feed) words(at token.Pos, words string) {
	for word := range strings.FieldsSeq(words) {
		f.text.WriteString("/*" + strconv.Itoa(int(at)) + "*/" + word + "\n")
		f.positions = append(f.positions, at)
	}
}

func (f *feed) tokens(r token.Range) {
	for p := r.Start; p < r.End && f.invalid == 0; {
		p = f.token(p)
	}
}

// token writes the token at p, with any that must go with it, and returns the next.
func (f *feed) token(p token.Pos) token.Pos {
	switch text := f.file.Text(p); f.file.Kind(p) {
	case token.Identifier:
		return f.identifier(p)
	case token.Keyword:
		return f.keyword(p)
	case token.Number, token.Character:
		f.words(p, "0")
	case token.String:
		if f.file.Kind(p-1) != token.String {
			f.words(p, `""`)
		}
	case token.Directive:
		if site := f.unit.SiteAt(p); site != nil && site.Kind.IsConstruct() {
			f.words(p, "while ( 0 )")
		} else if site != nil {
			f.words(p, "0 ;")
		}
	default:
		switch {
		case text == ":" && f.file.Is(p+1, "}"):
			f.words(p, ": ;")
		case text != "*" || !f.file.Is(p+1, "]"):
			f.words(p, text)
		}
	}
	return p + 1
}

func (f *feed) keyword(p token.Pos) token.Pos {
	switch text := f.file.Text(p); text {
	case "_BitInt":
		f.words(p, "int")
		return f.file.Skip(p + 1)
	case "_Static_assert":
		return f.file.Skip(p+1) + 1
	case "asm":
		open := p + 1
		for f.file.Kind(open) == token.Keyword {
			open++
		}
		f.words(p, `asm ( "" )`)
		return f.file.Skip(open)
	case "typeof", "typeof_unqual":
		f.words(p, "typeof")
		if f.file.Is(p+1, "(") {
			f.words(p+1, "(")
			f.typeofOperand(f.file.Inside(p + 1))
			return f.file.Closer(p + 1)
		}
	case "_Alignof":
		f.words(p, "sizeof")
	default:
		if standIn, ok := standIns[text]; ok {
			text = standIn
		}
		f.words(p, text)
	}
	return p + 1
}

// typeofOperand moves leading qualifiers behind the other specifiers, where cc/v4 can read them.
func (f *feed) typeofOperand(r token.Range) {
	first := r.Start
	for f.file.Is(first, "const", "volatile") {
		first++
	}
	end := first
	for first > r.Start && end < r.End && !f.startsAbstractDeclarator(end) {
		end = f.file.Skip(end)
	}
	f.tokens(token.Range{Start: first, End: end})
	f.tokens(token.Range{Start: r.Start, End: first})
	f.tokens(token.Range{Start: end, End: r.End})
}

func (f *feed) startsAbstractDeclarator(p token.Pos) bool {
	return f.file.Is(p, "*", "[") || f.file.Is(p, "(") && !f.file.Is(p-1, "typeof", "_Atomic")
}

// identifier also rewrites the builtins that take types, so that each type becomes a null pointer to it.
func (f *feed) identifier(p token.Pos) token.Pos {
	name := f.file.Text(p)
	if f.file.Is(p-1, "goto") {
		f.words(p, "0")
		return p + 1
	}
	f.words(p, f.names[name])
	if !strings.HasPrefix(name, "__builtin_") || !f.file.Is(p+1, "(") {
		return p + 1
	}
	arguments := f.file.Split(f.file.Inside(p + 1))
	nullPointer := func(typeName token.Range) {
		f.words(typeName.Start, "( __typeof__ (")
		f.typeofOperand(typeName)
		f.words(0, ") * ) 0")
	}
	switch {
	case name == "__builtin_offsetof" && len(arguments) == 2:
		f.words(p, "( & (")
		nullPointer(arguments[0])
		f.words(p, ") ->")
		f.tokens(arguments[1])
	case name == "__builtin_types_compatible_p" && len(arguments) == 2:
		f.words(p, "(")
		nullPointer(arguments[0])
		f.words(p, ",")
		nullPointer(arguments[1])
	case name == "__builtin_va_arg" || name == "__builtin_convertvector" || name == "__builtin_bit_cast":
		f.words(p, "(")
	default:
		return p + 1
	}
	f.words(p, ")")
	return f.file.Skip(p + 1)
}
