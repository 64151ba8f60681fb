package token

import "strings"

// attributeGroup is one __attribute__((...)) or [[...]].
type attributeGroup struct {
	before Pos // the next C token
	open   Pos // the inner bracket, among the aside tokens
}

// extractAttributes moves attributes aside, and drops the keywords that never change meaning.
func (l *lexer) extractAttributes() []attributeGroup {
	file := l.file
	file.matchBrackets()
	var groups []attributeGroup
	directives := map[Pos]Range{}
	pragmas := file.Pragmas
	kept := Pos(1)
	for p := Pos(1); int(p) < len(file.Tokens); p++ {
		for ; len(pragmas) > 0 && pragmas[0].Before <= p; pragmas = pragmas[1:] {
			pragmas[0].Before = kept
		}
		if open := file.attributeStart(p); open != 0 {
			groups = append(groups, attributeGroup{before: kept, open: Pos(len(l.aside))})
			l.aside = append(append(l.aside, file.Tokens[open+1:file.Closer(open)]...), Token{})
			p = file.Closer(open)
			continue
		}
		switch file.Kind(p) {
		case Keyword:
			if file.Is(p, "__extension__", "_Nullable", "_Nonnull", "_Null_unspecified") {
				continue
			}
		case Directive:
			directives[kept] = file.Directives[p]
		}
		file.Tokens[kept] = file.Tokens[p]
		kept++
	}
	file.Tokens, file.Directives = file.Tokens[:kept], directives
	return groups
}

// attributeStart returns the outer bracket of the attribute group that starts at p, or 0.
func (f *File) attributeStart(p Pos) Pos {
	switch {
	case f.Is(p, "__attribute__") && f.Closer(p+1) != 0 && f.Is(p+2, "("):
		return p + 1
	case f.Is(p, "[") && f.Closer(p) != 0 && f.Is(p+1, "["):
		return p
	}
	return 0
}

func (f *File) addAttributes(before, open Pos) {
	for _, r := range f.Split(f.Inside(open)) {
		arguments := f.Find(r, "(")
		if arguments == r.Start {
			continue
		}
		attribute := Attribute{Name: strings.Trim(f.Text(arguments-1), "_"), At: arguments - 1}
		if arguments < r.End {
			attribute.Arguments = f.Inside(arguments)
		}
		f.Attributes[before] = append(f.Attributes[before], attribute)
	}
}
