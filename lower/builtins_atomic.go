package lower

import (
	"regexp"
	"strings"

	"accgo/internal/ir"
	"accgo/internal/token"
	"accgo/lower/ctype"
)

// <stdatomic.h> and GNU's atomic builtins. Every memory order becomes the strongest.

var (
	atomicBuiltinName = regexp.MustCompile(`^__(?:c11_atomic|atomic|sync)_(\w+)$`)
	// The operator of fetchName is its first group if the result is the old value, and else its second.
	fetchName = regexp.MustCompile(`^(?:fetch_(?:and_)?(add|sub|and|or|xor)|(add|sub|and|or|xor)_(?:and_)?fetch)$`)
)

// atomicBuiltin takes a name without its family's prefix.
func (f *function) atomicBuiltin(name string, c callSite) operand {
	arguments := f.arguments(c)
	if strings.HasSuffix(name, "fence") || name == "synchronize" {
		// Any sequentially consistent update is a fence.
		f.atomicModify(placeAt(f.Slot(ir.Index(0))), ir.Sequential, c.at, func(old operand) operand { return old })
		return nothing
	}
	if len(arguments) < 2 || arguments[0].typ.Kind != ir.PointerKind || !arguments[0].typ.Elem.IsScalar() {
		f.unsupported(c.at, "'%s'", c.name)
	}
	isC11 := strings.HasPrefix(c.name, "__c11")
	place := placeAt(arguments[0].value)
	switch fetch := fetchName.FindStringSubmatch(name); {
	case fetch != nil && (isC11 || place.typ.Kind != ir.PointerKind):
		return f.atomicFetch(place, namedOperators[fetch[1]+fetch[2]], arguments[1], fetch[1] != "", c.at)
	case name == "load_n" || isC11 && name == "load":
		return scalar(f.atomicLoad(place, ir.Sequential))
	case name == "store_n" || isC11 && (name == "store" || name == "init"):
		f.atomicStore(f.convert(arguments[1], place.typ, c.at).value, place, ir.Sequential)
	case name == "exchange_n" || name == "lock_test_and_set" || isC11 && name == "exchange":
		before, _ := f.atomicModify(place, ir.Sequential, c.at, func(operand) operand { return arguments[1] })
		return before
	case name == "compare_exchange_n" || isC11 && strings.HasPrefix(name, "compare_exchange"):
		expected := f.dereference(arguments[1], c.at)
		before, swapped := f.compareAndSwap(place, f.load(expected), arguments[2], c)
		f.If(f.Not(swapped), func() { f.assign(expected, before, c.at) }, nil)
		return scalar(swapped)
	case name == "bool_compare_and_swap":
		_, swapped := f.compareAndSwap(place, arguments[1], arguments[2], c)
		return scalar(swapped)
	case name == "val_compare_and_swap":
		before, _ := f.compareAndSwap(place, arguments[1], arguments[2], c)
		return before
	default:
		f.unsupported(c.at, "'%s'", c.name)
	}
	return nothing
}

func (f *function) atomicFetch(
	place operand, operator ir.Operator, amount operand, yieldsOld bool, at token.Pos,
) operand {
	if place.typ.Kind != ir.PointerKind {
		amount = f.convert(amount, place.typ, at)
	}
	before, after := f.atomicModify(place, ir.Sequential, at, func(old operand) operand {
		if old.typ.IsInteger() {
			// Unlike C's operators, these wrap.
			return scalar(f.Binary(operator, old.value, amount.value))
		}
		return f.binary(operator, old, amount, at)
	})
	if yieldsOld {
		return before
	}
	return after
}

// compareAndSwap compares bits, not values.
func (f *function) compareAndSwap(place, expected, desired operand, c callSite) (before operand, swapped ir.Value) {
	if !fitsProcessor(place) {
		f.unsupported(c.at, "'%s' on the type '%s'", c.name, ctype.Spelling(place.typ))
	}
	expected, desired = f.convert(expected, place.typ, c.at), f.convert(desired, place.typ, c.at)
	matches := func(old operand) ir.Value {
		if old.typ.Kind != ir.FloatKind {
			return f.Compare(ir.Equal, old.value, expected.value)
		}
		bits := ctype.Integer(old.typ.Size(), false)
		return f.Compare(ir.Equal, f.Reinterpret(old.value, bits), f.Reinterpret(expected.value, bits))
	}
	swap := func(old operand) operand { return scalar(f.Select(matches(old), desired.value, old.value)) }
	before, _ = f.atomicModify(place, ir.Sequential, c.at, swap)
	return before, matches(before)
}
