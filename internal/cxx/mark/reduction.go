package mark

import (
	"fmt"
	"slices"
	"strings"

	"accgo/internal/ir"
)

// operatorNames has the class in operators.inc for each operator of a reduction.
var operatorNames = map[ir.Operator]string{
	ir.Add: "add", ir.Mul: "multiply", ir.And: "and", ir.Or: "or", ir.Xor: "xor", ir.Min: "min", ir.Max: "max",
	ir.LogicalAnd: "both", ir.LogicalOr: "either",
}

// IsIdempotent reports whether each copy of a reduction may start as the original, and so needs no identity.
func IsIdempotent(operator ir.Operator) bool {
	return operator != ir.Add && operator != ir.Mul && operator != ir.Xor
}

// identityOf spells the function that makes the identity of a class, or else 0.
func identityOf(operator ir.Operator, class string) string {
	number := "zero"
	if operator == ir.Mul {
		number = "one"
	}
	const form = "__accgo_identity<__accgo_%s, %s, __accgo_%s<%[2]s > >::construct"
	return fmt.Sprintf(form, operatorNames[operator], class, number)
}

// Request asks for a class's own meaning of an operator. Tokens do not tell which classes a struct has as members, so
// those are named in a second compilation.
type Request struct {
	Operator ir.Operator
	// Class is its qualified name.
	Class string
}

// AnswerPrefix, with the index of a request, is a class whose function stores the routines for that in its variables
// "combine", "start" and "destroy".
const AnswerPrefix = "__accgo_answer_"

// Answer compiles the text with some requests, less those that clang refuses, such as one with a local class among the
// arguments of a template. It returns nil if that does not help.
func (m *Marked) Answer(requests []Request, clang func([]byte) ([]byte, string)) []byte {
	for isRefused := map[int]bool{}; len(isRefused) < len(requests); {
		module, messages := clang(m.withRequests(requests, isRefused))
		before := len(isRefused)
		for i := range requests {
			if strings.Contains(messages, requestFile(i)) {
				isRefused[i] = true
			}
		}
		if module != nil || len(isRefused) == before {
			return module
		}
	}
	return nil
}

func requestFile(index int) string { return fmt.Sprintf("<accgo request %d>", index) }

// withRequests puts them at the end, as explicit instantiations, which may name a private class. The operators are
// repeated there, to find those which are declared outside the namespace of their class.
func (m *Marked) withRequests(requests []Request, isRefused map[int]bool) []byte {
	const form = `template <class T> struct %s%d {
  __attribute__((used)) static void answer() {
    auto combine = __accgo_reduce<__accgo_%s, T>::combine;
    auto start = %s;
    auto destroy = __accgo_end<T>::destroy;
  }
};
template struct %[1]s%[2]d<%[5]s >;
`
	text := slices.Concat(m.Text, []byte(ownFile+"namespace { namespace __accgo_late {\n"+operators))
	for i, r := range requests {
		if isRefused[i] {
			continue
		}
		text = fmt.Appendf(text, "# 1 %q 3\n", requestFile(i))
		start := "0"
		if !IsIdempotent(r.Operator) {
			start = identityOf(r.Operator, "T")
		}
		text = fmt.Appendf(text, form, AnswerPrefix, i, operatorNames[r.Operator], start, r.Class)
	}
	return append(text, "} }\n"...)
}
