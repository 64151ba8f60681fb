package uses

import "accgo/internal/token"

// NamesNotCalled returns the names that the user's code has other than in calls. The scopes of host code are not known,
// and its variables often have names such as y1. So each is true only if some function or other declaration of the
// file has it, and never treats it as a variable.
func NamesNotCalled(file *token.File) map[string]bool {
	names, isVariable := map[string]bool{}, map[string]bool{}
	depth := 0
	for p := file.Code.Start; p < file.Code.End; p++ {
		switch {
		case file.Is(p, "{"):
			depth++
		case file.Is(p, "}"):
			depth--
		case file.NamesEntity(p) && !file.Is(p+1, "(") && !file.IsInSystemHeader(p):
			isOperand := file.Is(p+1, "=", "[", "+", "-", "*", "/", "<", ">") || file.Is(p-1, "+", "-", "/")
			isDeclared := file.Is(p-1, "int", "float", "double") || file.Is(p-1, ",") && file.Is(p+1, ";")
			isVariable[file.Text(p)] = isVariable[file.Text(p)] || isOperand || isDeclared
		}
		if depth == 0 && file.Is(p, "}", ";") {
			for name := range isVariable {
				names[name] = names[name] || !isVariable[name]
			}
			clear(isVariable)
		}
	}
	return names
}
