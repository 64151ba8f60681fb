package mark

import (
	"slices"

	"accgo/internal/token"
)

// Scope is the kind of brackets that a token stands directly in.
type Scope uint8

const (
	NamespaceScope Scope = iota
	ClassScope
	BlockScope
	// ExpressionScope is parentheses or square brackets.
	ExpressionScope
)

// outline answers questions about what encloses a token.
type outline struct {
	file *token.File
	// around has the innermost opening bracket around each token, or 0. A closing bracket is inside its pair.
	around []token.Pos
}

func newOutline(file *token.File) *outline {
	o := &outline{file: file, around: make([]token.Pos, file.Code.End+1)}
	var open token.Pos
	for p := file.Code.Start; p < file.Code.End; p++ {
		o.around[p] = open
		if file.Closer(p) != 0 {
			open = p
		} else if open != 0 && file.Closer(open) == p {
			open = o.around[open]
		}
	}
	return o
}

func (o *outline) bracketAround(p token.Pos) token.Pos { return o.around[p] }

// before returns the token before p, or the start of the group in brackets that ends there.
func (o *outline) before(p token.Pos) token.Pos {
	if open := o.around[p-1]; open != 0 && o.file.Closer(open) == p-1 {
		return open
	}
	return p - 1
}

// header returns what a declaration or a statement has before its opening brace.
func (o *outline) header(brace token.Pos) token.Range {
	start := brace
	for start > o.file.Code.Start && !o.file.Is(start-1, ";", "{", "}", "#") && start-1 != o.around[brace] {
		start = o.before(start)
	}
	return token.Range{Start: start, End: brace}
}

// afterPrefixes passes over the access specifier, the linkage and the template headers that start a declaration.
func (o *outline) afterPrefixes(r token.Range) token.Pos {
	for file := o.file; ; {
		arguments := file.SkipTemplateArguments(token.Range{Start: r.Start + 1, End: r.End})
		switch {
		case file.Is(r.Start, "template"):
			r.Start = arguments
		case file.Is(r.Start, "extern") && file.Kind(r.Start+1) == token.String,
			file.Is(r.Start, "public", "protected", "private") && file.Is(r.Start+1, ":"):
			r.Start += 2
		default:
			return r.Start
		}
	}
}

func (o *outline) scopeAt(p token.Pos) Scope {
	file, open := o.file, o.around[p]
	if open == 0 {
		return NamespaceScope
	}
	header := o.header(open)
	switch {
	case !file.Is(open, "{"):
		return ExpressionScope
	case file.Find(header, "namespace") < open || o.startsCLinkage(open-2) || file.Is(open-1, `"C++"`):
		return NamespaceScope
	}
	header.Start = o.afterPrefixes(header)
	key := file.Find(header, "class", "struct", "union")
	// A function may return a struct. The head of a class has parentheses only among its bases, or after a keyword.
	head := token.Range{Start: key, End: file.Find(token.Range{Start: key, End: open}, ":")}
	if key < open && o.parameterList(head) == head.End {
		return ClassScope
	}
	return BlockScope
}

// parameterList returns the first parenthesis in a declaration that may be that of a function, or the end.
func (o *outline) parameterList(r token.Range) token.Pos {
	file := o.file
	for p := r.Start; p < r.End; p = file.Skip(p) {
		if file.Is(p, "<") && !file.Is(p-1, "operator") {
			p = max(p, file.SkipTemplateArguments(token.Range{Start: p, End: r.End})-1)
		}
		isOperand := file.Is(p-1, "decltype", "typeof", "alignas", "requires", "explicit", "operator")
		if file.Is(p, "(") && !isOperand {
			return p
		}
	}
	return r.End
}

func (o *outline) startsCLinkage(p token.Pos) bool {
	return p > 0 && o.file.Is(p, "extern") && o.file.Is(p+1, `"C"`)
}

// hasCLinkage reports whether a token is in a declaration at namespace scope that extern "C" applies to.
func (o *outline) hasCLinkage(p token.Pos) bool {
	if o.scopeAt(p) != NamespaceScope {
		return false
	}
	return o.startsCLinkage(o.header(p).Start) || o.around[p] != 0 && o.startsCLinkage(o.around[p]-2)
}

// namespacesAround returns the headers of the namespaces that enclose a token, outermost first.
func (o *outline) namespacesAround(p token.Pos) (headers []token.Range) {
	for open := o.around[p]; open != 0; open = o.around[open] {
		if header := o.header(open); o.file.Find(header, "namespace") < open {
			headers = append(headers, header)
		}
	}
	slices.Reverse(headers)
	return headers
}

// arrayDeclarator is the declaration of an array, or of a pointer to one, in a function.
type arrayDeclarator struct {
	// levels counts the subscripts that lead to an element. firstLevel is 1 if the name itself has no size.
	levels, firstLevel int
	// body is the function's opening brace if the name is that of a parameter with a length, and else 0.
	body   token.Pos
	length token.Range
}

// findArray looks back from a directive for the declaration of a name, within the outermost function.
func (o *outline) findArray(name string, pragma token.Pos) (found arrayDeclarator) {
	start := pragma
	for open := o.around[pragma]; open != 0; open = o.around[open] {
		if o.scopeAt(open+1) == BlockScope {
			start = o.header(open).Start
		}
	}
	for p := pragma; p > start; p-- {
		if o.file.Is(p-1, "}") && p != pragma+1 {
			// What a closed block declares is out of scope.
			p = o.before(p)
		}
		if o.file.Is(p, name) && o.isDeclared(p) {
			return o.readArray(p)
		}
	}
	return found
}

// isDeclared reports whether a name looks like that of a declarator.
func (o *outline) isDeclared(name token.Pos) bool {
	file, p := o.file, name-1
	if file.Is(p, "*", "restrict") && file.Is(name+1, ")") && file.Is(name+2, "[") {
		return true
	}
	isType := func(p token.Pos) bool {
		isWord := file.Kind(p) == token.Identifier || file.Kind(p) == token.Keyword
		return isWord && !file.Is(p, "return", "else", "do", "case", "sizeof", "delete", "throw", "and", "or", "not")
	}
	if file.Is(p, ">", ">>") || file.Is(p, "&") && (isType(p-1) || file.Is(p-1, ">", ">>")) {
		// This is no array, but may hide one.
		return file.Is(name+1, "(", "{", "=", ";", ",", ")", ":")
	}
	if file.Is(p, ",") && file.Is(o.around[p], "{") {
		start := o.header(p).Start
		for file.Is(start-1, "}") && file.Is(start, ",") {
			// An earlier declarator has an initialiser.
			start = o.header(o.before(start)).Start
		}
		return isType(start) && (isType(start+1) || file.Is(start+1, "*", "::", "<"))
	}
	for file.Is(p, "*", "restrict") {
		p--
	}
	// In an expression, a name and a star would be a product.
	return isType(p) && (p == name-1 || file.Kind(p) == token.Keyword)
}

func (o *outline) readArray(name token.Pos) (a arrayDeclarator) {
	file, p := o.file, name+1
	if file.Is(p, ")") && file.Is(p+1, "[") {
		a.levels, p = 1, p+1
	}
	for ; file.Is(p, "["); p = file.Skip(p) {
		a.levels++
	}
	if file.Is(name+2, "]") {
		a.firstLevel = 1
	}
	list := o.around[name]
	if !file.Is(name+1, "[") || !file.Is(list, "(") || file.Is(name+2, "]") || file.Is(list-1, "for", "if", "switch") {
		return a
	}
	// The last brace is the body, where a constructor initialises members with braces.
	rest := token.Range{Start: file.Skip(list), End: file.Code.End}
	body := file.Find(rest, "{", ";")
	for file.Is(body, "{") && file.Is(file.Skip(body), ",", "{") {
		body = file.Find(token.Range{Start: file.Skip(body), End: rest.End}, "{", ";")
	}
	if file.Is(body, "{") {
		a.body, a.length = body, file.Inside(name+1)
	}
	return a
}
