package fir

import (
	"regexp"
	"strings"

	"accgo/internal/mlir"
)

// The functions of flang's library, and of C's, in the user's words.

var (
	// variant is what follows the name of an intrinsic to tell its types and forms apart.
	variant = regexp.MustCompile(
		`(?:(?:Real|Integer|Unsigned|Complex|Logical|Character|Char)\d*|DerivedType|Dim|Vector|Masked|Direct|` +
			`Value|Ref|X0|F128|_?\d+)+$`)
	wordStart = regexp.MustCompile(`([a-z\d])([A-Z])`)
)

// irregularNames has those that are not the intrinsic's own in camel case. Each stands for all that start with it.
var irregularNames = [][2]string{
	{"io", "input and output"}, {"IAll", "iall"}, {"IAny", "iany"}, {"IParity", "iparity"}, {"Norm2", "norm2"},
	{"RRSpacing", "rrspacing"}, {"RandomSeed", "random_seed"}, {"SystemClock", "system_clock"}, {"Matmul", "matmul"},
	{"Transfer", "transfer"}, {"GetEnvVariable", "get_environment_variable"}, {"Pause", "pause"},
	{"ArgumentCount", "command_argument_count"}, {"CharacterMax", "max"}, {"CharacterMin", "min"},
	{"Atan2", "atan2"}, {"Log10", "log10"}, {"Lgamma", "log_gamma"}, {"Tgamma", "gamma"}, {"ClassIs", "select type"},
	{"AllocatableDeallocate", "deallocate"}, {"PointerDeallocate", "deallocate"}, {"Allocatable", "allocate"},
	{"PointerAssociateScalar", "a Cray pointer"}, {"PointerAssociate", "=>"}, {"PointerIsAssociated", "associated"},
	{"Pointer", "allocate"}, {"Assign", "="}, {"InitArrayConstructor", "[...]"}, {"PushArrayConstructor", "[...]"},
}

// SpellProcedure names a function of flang's library after what it is for.
func SpellProcedure(symbol string) string {
	name, isOfLibrary := strings.CutPrefix(symbol, RuntimePrefix)
	if !isOfLibrary {
		return SourceName(symbol)
	}
	for _, pair := range irregularNames {
		if strings.HasPrefix(name, pair[0]) {
			return pair[1]
		}
	}
	return strings.ToLower(wordStart.ReplaceAllString(variant.ReplaceAllString(name, ""), "${1}_$2"))
}

// SpellCall names what a call of flang's library is for, in quotes. If flang expands other forms of that in place, it
// says which form this is.
func SpellCall(call *mlir.Op) string {
	symbol, arguments := Callee(call)
	name := SpellProcedure(symbol)
	quoted, hasDim := "'"+name+"'", strings.HasSuffix(symbol, "Dim")
	switch name {
	case "=":
		return "an assignment that allocates, or is of a polymorphic type,"
	case "[...]":
		return "an array constructor whose size is not known"
	case "associated":
		return quoted + " with a target"
	case "minloc", "maxloc":
		if back, isConstant := Constant(arguments[len(arguments)-1]); back != 0 || !isConstant {
			return quoted + " with back="
		}
	}
	switch {
	case strings.HasSuffix(symbol, "F128"):
		return quoted + " of a real(16)"
	case strings.Contains(symbol, "Character") && strings.HasPrefix(name, "m"):
		return quoted + " of strings"
	case hasDim && name != "findloc":
		return "this form of " + quoted + " with dim="
	}
	return quoted
}
