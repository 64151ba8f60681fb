package text

import (
	"fmt"
	"strings"
)

// tokenKind is the lexical class of a token.
type tokenKind uint8

const (
	endToken      tokenKind = iota
	newlineToken            // a line break outside brackets
	wordToken               // define, i32, -1, 1.0e+00, ...
	labelToken              // entry:, "a b":, line:
	stringToken             // "a\0A"
	bytesToken              // c"a\00"
	localToken              // %x, %"a b"
	globalToken             // @x
	comdatToken             // $x
	metadataToken           // !7, !dbg, !"a", or ! alone
	hashToken               // #0, #dbg_declare
	groupToken              // a pair of brackets of any sort, with all that they hold
	commaToken
	equalsToken
	otherToken // any other byte
)

type token struct {
	kind tokenKind
	text string
	// start is the offset of text in what the lexer reads.
	start int
}

func (t token) end() int { return t.start + len(t.text) }

func (t token) isGroup(opener byte) bool { return t.kind == groupToken && t.text[0] == opener }

// Error is a mistake in a module's text.
type Error struct {
	Line    int
	Message string
}

func (e *Error) Error() string { return fmt.Sprintf("line %d of the LLVM IR: %s", e.Line, e.Message) }

func errorAt(source string, offset int, format string, args ...any) error {
	return &Error{Line: 1 + strings.Count(source[:offset], "\n"), Message: fmt.Sprintf(format, args...)}
}

// lexer cuts text into tokens. Brackets and their contents are one token, so a function's body or a large initialiser
// costs one quick scan until it is asked for. The only mistakes that it finds are unpaired brackets and quotes, and
// nesting past maxDepth. It finds them at any depth, so the contents of a group can be read again without error.
type lexer struct {
	source string
	offset int
	// err is the first mistake, after which every token is an endToken.
	err error
}

// byteSet is a set of bytes.
type byteSet [256]bool

func setOf(members string) (set byteSet) {
	for _, c := range []byte(members) {
		set[c] = true
	}
	return set
}

const (
	digits  = "0123456789"
	letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	openers = "([{<"
	closers = ")]}>"
)

var (
	digitBytes = setOf(digits)
	// wordBytes has + for the sake of exponents, and \ for the escapes in names of metadata.
	wordBytes  = setOf(letters + digits + `-$._+\`)
	blankBytes = setOf(" \t\r")
	// nestingBytes is all that matters in the search for the end of a group.
	nestingBytes = setOf(openers + closers + `";`)

	sigilKinds = [256]tokenKind{
		'%': localToken, '@': globalToken, '$': comdatToken, '!': metadataToken, '#': hashToken,
	}
	singleKinds = [256]tokenKind{'\n': newlineToken, ',': commaToken, '=': equalsToken}
)

func (l *lexer) next() token {
	l.skip(&blankBytes)
	if l.isAt(';') {
		l.skipComment()
	}
	start := l.offset
	if start == len(l.source) {
		return token{start: start}
	}
	kind := l.scan()
	if l.err != nil {
		return token{start: l.offset}
	}
	return token{kind, l.source[start:l.offset], start}
}

// scan moves past one token.
func (l *lexer) scan() tokenKind {
	c := l.source[l.offset]
	switch {
	case singleKinds[c] != endToken:
		l.offset++
		return singleKinds[c]
	case sigilKinds[c] != endToken:
		l.offset++
		l.skipName()
		return sigilKinds[c]
	case strings.HasPrefix(l.source[l.offset:], `c"`):
		l.offset++
		l.skipString()
		return bytesToken
	case c == '"':
		l.skipString()
		return l.labelOr(stringToken)
	case wordBytes[c]:
		l.skip(&wordBytes)
		return l.labelOr(wordToken)
	case nestingBytes[c]:
		l.skipGroup()
		return groupToken
	}
	l.offset++
	return otherToken
}

func (l *lexer) labelOr(kind tokenKind) tokenKind {
	if !l.isAt(':') {
		return kind
	}
	l.offset++
	return labelToken
}

func (l *lexer) isAt(c byte) bool { return l.offset < len(l.source) && l.source[l.offset] == c }

func (l *lexer) fail(offset int, format string, args ...any) {
	l.err = errorAt(l.source, offset, format, args...)
	l.offset = len(l.source)
}

func (l *lexer) skip(set *byteSet) {
	for l.offset < len(l.source) && set[l.source[l.offset]] {
		l.offset++
	}
}

func (l *lexer) skipName() {
	if l.isAt('"') {
		l.skipString()
	} else {
		l.skip(&wordBytes)
	}
}

// skipComment stops before the line break.
func (l *lexer) skipComment() {
	comment, _, _ := strings.Cut(l.source[l.offset:], "\n")
	l.offset += len(comment)
}

// skipString need not look at escapes, since a quote within a string is written \22.
func (l *lexer) skipString() {
	length := strings.IndexByte(l.source[l.offset+1:], '"')
	if length < 0 {
		l.fail(l.offset, "a string has no end")
		return
	}
	l.offset += length + 2
}

// maxDepth limits the nesting of brackets. What reads a constant or a type recurses, and scans each level again.
const maxDepth = 4096

func (l *lexer) skipGroup() {
	start := l.offset
	awaited := make([]byte, 0, 32)
	for l.offset < len(l.source) {
		switch c := l.source[l.offset]; {
		case !nestingBytes[c]:
			l.offset += plainLength(l.source[l.offset:])
		case c == '"':
			l.skipString()
		case c == ';':
			l.skipComment()
		case strings.IndexByte(openers, c) >= 0 && len(awaited) == maxDepth:
			l.fail(l.offset, "brackets are nested more than %d deep, which is accgo's limit", maxDepth)
		case strings.IndexByte(openers, c) >= 0:
			awaited = append(awaited, closers[strings.IndexByte(openers, c)])
			l.offset++
		case len(awaited) == 0 || awaited[len(awaited)-1] != c:
			l.fail(l.offset, "unexpected '%c'", c)
		default:
			awaited = awaited[:len(awaited)-1]
			l.offset++
			if len(awaited) == 0 {
				return
			}
		}
	}
	if l.err == nil {
		l.fail(start, "'%c' is never closed", l.source[start])
	}
}

// plainLength returns the number of bytes before the first bracket, quote or comment.
func plainLength(text string) int {
	for i := range len(text) {
		if nestingBytes[text[i]] {
			return i
		}
	}
	return len(text)
}

// appendLine adds the tokens up to the end of the line, and moves to the next line.
func (l *lexer) appendLine(tokens []token) []token {
	for t := l.next(); t.kind != newlineToken && t.kind != endToken; t = l.next() {
		tokens = append(tokens, t)
	}
	return tokens
}

func (l *lexer) isDone() bool { return l.offset == len(l.source) }

// tokensOf returns the tokens of some text that has been lexed once, without its line breaks.
func tokensOf(text string) []token {
	tokens := make([]token, 0, 8)
	for l := (lexer{source: text}); !l.isDone(); {
		tokens = l.appendLine(tokens)
	}
	return tokens
}

// contents returns the tokens between the brackets of a group.
func (t token) contents() []token { return tokensOf(t.text[1 : len(t.text)-1]) }

// join returns the text of consecutive tokens, with one space for each gap.
func join(tokens []token) string {
	if len(tokens) == 1 {
		return tokens[0].text
	}
	var text strings.Builder
	for i, t := range tokens {
		if i > 0 && t.start != tokens[i-1].end() {
			text.WriteByte(' ')
		}
		text.WriteString(t.text)
	}
	return text.String()
}

// splitAtCommas returns the items of a list.
func splitAtCommas(tokens []token) (items [][]token) {
	start := 0
	for i, t := range tokens {
		if t.kind == commaToken {
			items = append(items, tokens[start:i])
			start = i + 1
		}
	}
	if start < len(tokens) {
		items = append(items, tokens[start:])
	}
	return items
}
