package pragma

import (
	"cmp"
	"slices"
	"strings"

	"accgo/internal/target"
	"accgo/internal/token"
)

// FloatingState is what the floating-point pragmas have said so far.
type FloatingState struct {
	target.Floating
	// accessesEnvironment is FENV_ACCESS, and keepsExceptions float_control(except).
	accessesEnvironment, keepsExceptions bool
	// rounding and evaluation are pragmas that regions cannot follow, or empty.
	rounding, evaluation string
}

// FloatingList is the pragmas of a file that bear on floating point.
type FloatingList []floatingChange

// floatingChange is a pragma, the code that it governs, and its words joined in lower case.
type floatingChange struct {
	scope token.Range
	text  string
}

// ReadFloating lists them. One at the top of a block ends with that block.
func ReadFloating(file *token.File) (changes FloatingList) {
	for _, pragma := range file.Pragmas {
		text := strings.ToLower(strings.Join(pragma.Words, ""))
		isFloating := func(start string) bool { return strings.HasPrefix(text, start) }
		if !slices.ContainsFunc([]string{"stdcf", "float_control", "clangfp"}, isFloating) {
			continue
		}
		scope := token.Range{Start: pragma.Before, End: file.Code.End}
		if file.Is(pragma.Before-1, "{") {
			scope.End = file.Closer(pragma.Before - 1)
		}
		changes = append(changes, floatingChange{scope, text})
	}
	return changes
}

// At returns what holds at a token, given what the command line says.
func (list FloatingList) At(at token.Pos, given target.Floating) FloatingState {
	state := FloatingState{Floating: given}
	var stack []FloatingState
	for _, change := range list {
		switch {
		case !change.scope.Contains(at):
		case change.text == "float_control(pop)" && len(stack) > 0:
			state, stack = stack[len(stack)-1], stack[:len(stack)-1]
		case strings.HasSuffix(change.text, "push)"):
			stack = append(stack, state)
			fallthrough
		default:
			state.apply(change.text, given)
		}
	}
	state.Strict = state.Strict || state.accessesEnvironment || state.keepsExceptions
	return state
}

// apply follows one pragma. A liberty that it gives beyond the command line's is only a hint.
func (s *FloatingState) apply(text string, given target.Floating) {
	has := func(parts ...string) bool {
		return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
	}
	if has("fenv_access") {
		s.accessesEnvironment = has("accesson")
	}
	if has("(except", "exceptions(") {
		s.keepsExceptions = !has("except,off", "exceptions(ignore")
	}
	if has("(precise", "reassociate(") {
		s.FastMath = given.FastMath && has("precise,off", "reassociate(on")
	}
	if has("contract") {
		s.NoContraction = has("contractoff", "contract(off") || has("contractdefault") && given.NoContraction
	}
	if has("fenv_round") {
		s.rounding = pragmaUnless(has("fe_dynamic"), "STDC FENV_ROUND")
	}
	if has("eval_method(") {
		s.evaluation = pragmaUnless(has("eval_method(source"), "clang fp eval_method")
	}
}

func pragmaUnless(isDefault bool, name string) string {
	if isDefault {
		return ""
	}
	return name
}

// Refused names a pragma in force that regions cannot follow, or is empty.
func (s FloatingState) Refused() string { return cmp.Or(s.rounding, s.evaluation) }
