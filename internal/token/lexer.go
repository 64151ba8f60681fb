package token

import (
	"regexp"
	"strconv"
	"strings"
)

// DirectiveLine matches the start of an OpenACC directive in preprocessed text.
var DirectiveLine = regexp.MustCompile(`^[ \t]*#[ \t]*pragma[ \t]+acc\b`)

var lineMarker = regexp.MustCompile(`^#[ \t]*(?:line[ \t]+)?(\d+)(?:[ \t]+("(?:[^"\\]|\\.)*"))?`)

var longPunctuators = []string{
	"...", "<<=", ">>=", "->", "++", "--", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||",
	"*=", "/=", "%=", "+=", "-=", "&=", "^=", "|=", "<:", ":>", "<%", "%>",
}

var digraphs = map[string]string{"<:": "[", ":>": "]", "<%": "{", "%>": "}"}

type lexer struct {
	file     *File
	dialect  Dialect
	keywords map[string]string
	// aside collects the tokens that go after the C tokens. Positions in it are shifted at the end.
	aside []Token
}

// Lex splits preprocessed text into tokens. read gives the user's files, for messages.
func Lex(source string, dialect Dialect, read func(name string) ([]byte, error)) *File {
	file := &File{
		Source:     source,
		Tokens:     make([]Token, 1, len(source)/4+2),
		Directives: map[Pos]Range{},
		Attributes: map[Pos][]Attribute{},
		lines:      lineTable{read: read},
	}
	l := &lexer{file: file, dialect: dialect, keywords: dialect.keywords(), aside: make([]Token, 1)}
	for start := 0; start < len(source); {
		text, _, _ := strings.Cut(source[start:], "\n")
		end := start + len(text)
		file.lines.starts = append(file.lines.starts, int32(start))
		if last := file.Tokens[len(file.Tokens)-1]; int(last.End) > start {
			// A raw string has run on from an earlier line.
			file.Tokens = l.scan(file.Tokens, int(last.End), end)
		} else {
			l.line(start, end)
		}
		start = end + 1
	}
	l.finish()
	return file
}

// line reads one line of the source.
func (l *lexer) line(start, end int) {
	file := l.file
	text := file.Source[start:end]
	trimmed := strings.TrimLeft(text, " \t")
	if !strings.HasPrefix(trimmed, "#") {
		file.Tokens = l.scan(file.Tokens, start, end)
		return
	}
	if match := lineMarker.FindStringSubmatch(trimmed); match != nil {
		number, _ := strconv.Atoi(match[1])
		// The flag 3 marks a system header.
		file.lines.mark(number, match[2], strings.Contains(trimmed[len(match[0]):], " 3"))
	} else if head := DirectiveLine.FindString(text); head != "" {
		l.directive(start, start+len(head), end)
	} else {
		l.otherPragma(start, end)
	}
}

// directive adds one token for the whole line, and puts aside the tokens from afterACC on.
func (l *lexer) directive(start, afterACC, end int) {
	file := l.file
	first := Pos(len(l.aside))
	l.aside = l.scan(l.aside, afterACC, end)
	file.Directives[Pos(len(file.Tokens))] = Range{Start: first, End: Pos(len(l.aside))}
	l.aside = append(l.aside, Token{Offset: int32(end), End: int32(end), Kind: End})
	file.Tokens = append(file.Tokens, Token{Text: "#", Offset: int32(start), End: int32(end), Kind: Directive})
}

// otherPragma records a line if it is a pragma. It adds no token.
func (l *lexer) otherPragma(start, end int) {
	tokens := l.scan(nil, start, end)
	if len(tokens) <= 2 || tokens[1].Text != "pragma" {
		return
	}
	pragma := Pragma{Before: Pos(len(l.file.Tokens)), Offset: int32(start), End: int32(end)}
	for _, word := range tokens[2:] {
		pragma.Words = append(pragma.Words, word.Text)
	}
	l.file.Pragmas = append(l.file.Pragmas, pragma)
}

// scan appends the tokens of one line.
func (l *lexer) scan(tokens []Token, start, end int) []Token {
	source := l.file.Source[:end]
	for start < end {
		if source[start] <= ' ' {
			start++
			continue
		}
		kind, length := l.measure(source[start:])
		if l.dialect.CXX {
			kind, length = measureCXX(l.file.Source[start:], kind, length)
		}
		text := l.file.Source[start : start+length]
		if kind == Identifier {
			if word, ok := l.keywords[text]; ok {
				kind, text = Keyword, word
			}
		} else if length == 2 && digraphs[text] != "" {
			text = digraphs[text]
		}
		tokens = append(tokens, Token{Text: text, Offset: int32(start), End: int32(start + length), Kind: kind})
		start += length
	}
	return tokens
}

// measure returns the kind and length of the token that starts the text.
func (l *lexer) measure(text string) (Kind, int) {
	switch first := text[0]; {
	case isDigit(first) || first == '.' && len(text) > 1 && isDigit(text[1]):
		return Number, l.numberLength(text)
	case first == '"' || first == '\'':
		return quoted(text, 0)
	case isWordByte(first):
		length := 1
		for length < len(text) && isWordByte(text[length]) {
			length++
		}
		if length < len(text) && (text[length] == '"' || text[length] == '\'') {
			switch text[:length] {
			case "L", "u", "U", "u8":
				return quoted(text, length)
			}
		}
		return Identifier, length
	case strings.IndexByte("(),;{}[]", first) >= 0:
		return Punctuator, 1
	}
	for _, punctuator := range longPunctuators {
		if strings.HasPrefix(text, punctuator) {
			return Punctuator, len(punctuator)
		}
	}
	return Punctuator, 1
}

func (l *lexer) numberLength(text string) int {
	length := 1
	for ; length < len(text); length++ {
		c := text[length]
		isSign := (c == '+' || c == '-') && strings.IndexByte("eEpP", text[length-1]) >= 0
		isSeparator := c == '\'' && (l.dialect.C23 || l.dialect.CXX)
		if !isWordByte(c) && c != '.' && !isSign && !isSeparator {
			break
		}
	}
	return length
}

// quoted measures a literal whose opening quote is at text[open]. A quote that is never closed is a punctuator.
func quoted(text string, open int) (Kind, int) {
	kind := String
	if text[open] == '\'' {
		kind = Character
	}
	for i := open + 1; i < len(text); i++ {
		if text[i] == text[open] {
			return kind, i + 1
		}
		if text[i] == '\\' {
			i++
		}
	}
	return Punctuator, open + 1
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isWordByte(c byte) bool {
	return 'a' <= c|0x20 && c|0x20 <= 'z' || isDigit(c) || c == '_' || c == '$' || c == '\\' || c >= 0x80
}

// finish takes the attributes out of the C tokens and puts the aside tokens after them.
func (l *lexer) finish() {
	file := l.file
	end := int32(len(file.Source))
	file.Tokens = append(file.Tokens, Token{Offset: end, End: end})
	groups := l.extractAttributes()
	file.Code = Range{Start: 1, End: Pos(len(file.Tokens) - 1)}
	shift := Pos(len(file.Tokens))
	file.Tokens = append(file.Tokens, l.aside...)
	file.matchBrackets()
	for p, r := range file.Directives {
		file.Directives[p] = Range{Start: r.Start + shift, End: r.End + shift}
	}
	for _, group := range groups {
		file.addAttributes(group.before, group.open+shift)
	}
}

var closerOf = map[string]string{"(": ")", "[": "]", "{": "}"}

// matchBrackets fills in closers. A closing bracket that does not match the innermost open one is passed over.
func (f *File) matchBrackets() {
	f.closers = make([]Pos, len(f.Tokens))
	var open []Pos
	for i, t := range f.Tokens {
		if t.Kind == End {
			open = open[:0]
		}
		switch t.Text {
		case "(", "[", "{":
			open = append(open, Pos(i))
		case ")", "]", "}":
			if last := len(open) - 1; last >= 0 && closerOf[f.Text(open[last])] == t.Text {
				f.closers[open[last]] = Pos(i)
				open = open[:last]
			}
		}
	}
}
