package text

import (
	"regexp"
	"strings"

	"github.com/ianlancetaylor/demangle"
)

var decorations = regexp.MustCompile(`\[abi:\w+\]|__cxx11::|\(anonymous namespace\)::`)

// flangSymbol matches a name of flang's, in which capitals divide the scopes.
var flangSymbol = regexp.MustCompile(`^_Q.*[A-Z]([a-z_][a-z0-9_$]*)$`)

// SourceName returns a symbol as the user would name it, without parameters or the arguments of templates.
func SourceName(symbol string) string {
	if match := flangSymbol.FindStringSubmatch(symbol); match != nil {
		return match[1]
	}
	name := demangle.Filter(symbol, demangle.NoParams, demangle.NoTemplateParams, demangle.NoEnclosingParams)
	name = decorations.ReplaceAllString(name, "")
	if strings.Contains(name, "{lambda") || strings.Contains(name, "$_") {
		return "lambda"
	}
	return name
}

// IsMangled reports whether a symbol has the linkage of C++, or of a Fortran module or procedure.
func IsMangled(symbol string) bool {
	return strings.HasPrefix(symbol, "_Z") || strings.HasPrefix(symbol, "_Q")
}
