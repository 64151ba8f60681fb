package text

import (
	"regexp"
	"strings"

	"github.com/ianlancetaylor/demangle"
)

var decorations = regexp.MustCompile(`\[abi:\w+\]|__cxx11::|\(anonymous namespace\)::`)

// SourceName returns a symbol as the user would name it, without parameters or the arguments of templates.
func SourceName(symbol string) string {
	name := demangle.Filter(symbol, demangle.NoParams, demangle.NoTemplateParams, demangle.NoEnclosingParams)
	name = decorations.ReplaceAllString(name, "")
	if strings.Contains(name, "{lambda") || strings.Contains(name, "$_") {
		return "lambda"
	}
	return name
}

// IsMangled reports whether a symbol has C++'s linkage.
func IsMangled(symbol string) bool { return strings.HasPrefix(symbol, "_Z") }
