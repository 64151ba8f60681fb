package lower

import (
	"slices"

	"accgo/internal/ir"
)

// Clang's overloadable functions, of which <tgmath.h> is made.

// overloads returns the overloadable functions that a call may mean.
func (f *function) overloads(c callSite) (overloads []*entity) {
	visible := f.outer.Lookup(c.name, f.visibleAt(c.at))
	if visible == nil || !f.hasAttribute(visible, "overloadable") {
		return nil
	}
	for _, declarator := range f.outline.Scope.Names[c.name] {
		e := f.hostEntity(declarator)
		if e.failed == nil && (e.typ.Variadic || len(e.typ.Params) == len(c.arguments)) {
			overloads = append(overloads, e)
		}
	}
	return overloads
}

// bestOverload returns the function with the cheapest conversions, preferring one that is defined.
func (f *function) bestOverload(overloads []*entity, arguments []operand, c callSite) *entity {
	cost := func(e *entity) int {
		if e.definition == nil {
			return 2*conversionCost(e.typ, arguments) + 1
		}
		return 2 * conversionCost(e.typ, arguments)
	}
	best := slices.MinFunc(overloads, func(a, b *entity) int { return cost(a) - cost(b) })
	if !f.unevaluated && (best.definition == nil || !f.onDevice) {
		f.unsupported(c.at, "the overloaded function '%s'", c.name)
	}
	return best
}

func conversionCost(signature *ir.Type, arguments []operand) (total int) {
	const promotion, withinKind, acrossKinds, ellipsis = 1, 10, 100, 1000
	for i, argument := range arguments {
		switch {
		case i >= len(signature.Params):
			total += ellipsis
		case ir.Compatible(argument.typ, signature.Params[i]):
		case ir.Compatible(promoted(argument), signature.Params[i]):
			total += promotion
		case argument.typ.Kind == signature.Params[i].Kind:
			total += withinKind
		default:
			total += acrossKinds
		}
	}
	return total
}
