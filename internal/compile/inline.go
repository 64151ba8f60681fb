package compile

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"accgo/frontend"
	"accgo/internal/syntax"
	"accgo/internal/token"
)

// An inline definition of C99 gives the linker no symbol. These functions give it a weak one in three steps, which
// need no directive in the file:
//
//	inline int f(void) {...}      InlineDefinitions finds f
//	extern __typeof__(f) f;       ExternalDeclarations makes clang emit it
//	define weak_odr i32 @f()      Weaken lets an external definition in another file win
//
// C's own attribute "weak" would keep LLVM from inlining the function.

// InlineDefinitions names the functions that have an inline definition (C11 6.7.4p7) in the main file of preprocessed
// text, or in a .c file that it includes.
func InlineDefinitions(preprocessed []byte, standard string) []string {
	if len(preprocessed) > maxFileBytes {
		return nil
	}
	dialect := token.ParseDialect(standard)
	file := token.Lex(string(preprocessed), dialect, nil)
	isDefinedOutsideHeaders := func(d *syntax.Declarator) bool {
		if d.Declaration.Body.Empty() {
			return false
		}
		path, _ := file.Locate(d.At)
		return path == file.MainFile() || strings.HasSuffix(path, ".c")
	}
	settlesLinkage := func(d *syntax.Declarator) bool { return !isBareInline(file, d) }
	var names []string
	for name, declarators := range frontend.Outline(token.NewReporter(file, false), dialect).Scope.Names {
		isCandidate := slices.ContainsFunc(declarators, isDefinedOutsideHeaders)
		if isCandidate && !slices.ContainsFunc(declarators, settlesLinkage) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

func isBareInline(file *token.File, d *syntax.Declarator) bool {
	specifiers := d.Declaration.Specifiers
	isInline := file.Find(specifiers, "inline") < specifiers.End
	if !isInline || d.Declaration.IsStatic || d.Declaration.IsExtern {
		return false
	}
	attributes := file.AttributesIn(token.Range{Start: specifiers.Start, End: d.Range.End})
	return !slices.ContainsFunc(attributes, func(a token.Attribute) bool {
		return a.Name == "gnu_inline" || a.Name == "weak" || a.Name == "overloadable"
	})
}

// ExternalDeclarations returns the C that, at the end of a file, turns inline definitions into external ones.
func ExternalDeclarations(names []string) []byte {
	var text []byte
	for _, name := range names {
		text = fmt.Appendf(text, "\nextern __typeof__(%s) %[1]s;\n", name)
	}
	return text
}

// Weaken changes the linkage of some external functions in the text of an LLVM module.
func Weaken(module []byte, names []string) []byte {
	if len(names) == 0 {
		return module
	}
	var weakened []byte
	for line := range bytes.Lines(module) {
		if header, isDefinition := bytes.CutPrefix(line, []byte("define ")); isDefinition {
			_, rest, _ := bytes.Cut(header, []byte("@"))
			name, _, _ := bytes.Cut(rest, []byte("("))
			// "#pragma weak" has already given one a linkage.
			if slices.Contains(names, string(name)) && !bytes.HasPrefix(header, []byte("weak ")) {
				line = append([]byte("define weak_odr "), header...)
			}
		}
		weakened = append(weakened, line...)
	}
	return weakened
}
