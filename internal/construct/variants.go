package construct

import (
	"slices"

	"accgo/internal/device"
	"accgo/internal/directive"
	"accgo/internal/ir"
)

// A directive with device_type clauses has a variant for each set of devices that they tell apart (section 2.4).
// The choice among them is an accgo.on_device, which becomes a constant in each device's code.

type variant struct {
	kinds device.Kind
	*directive.Directive
}

var (
	everyKind = []device.Kind{device.Multicore, device.Host, device.Sim, device.Nvidia, device.OMPTarget}
	// kindsWithCode leaves out the host device, which runs multicore's code.
	kindsWithCode = []device.Kind{device.Multicore, device.Sim, device.Nvidia, device.OMPTarget}
)

// variants groups those of some kinds that the module is built for.
func (l lowering) variants(kinds []device.Kind) (variants []variant) {
	for _, kind := range kinds {
		if l.module.Kinds()&kind == 0 {
			continue
		}
		resolved := l.For(kind)
		same := slices.IndexFunc(variants, func(v variant) bool { return slices.Equal(v.Clauses, resolved.Clauses) })
		if same >= 0 {
			variants[same].kinds |= kind
		} else {
			variants = append(variants, variant{kind, resolved})
		}
	}
	return variants
}

// OnDevice builds the test that the current device is of one of some kinds.
func (f *Function) OnDevice(kinds device.Kind) ir.Value {
	return ir.Emit(f.b, ir.Bool, &ir.OnDevice{Kinds: kinds})
}

// perDevice lowers a number that a clause gives, and that may differ between devices. It is nil if
// no device has the clause; otherwise those without it get absent.
func (l lowering) perDevice(name directive.ClauseName, absent int64, lower func(*directive.Clause) ir.Value) ir.Value {
	variants := l.variants(everyKind)
	if !slices.ContainsFunc(variants, func(v variant) bool { return v.Has(name) }) {
		return nil
	}
	var value ir.Value
	for _, v := range variants {
		own := ir.Index(absent)
		if clause := v.Find(name); clause != nil {
			own = lower(clause)
		}
		if value == nil {
			value = own
		} else {
			value = l.b.Select(l.OnDevice(v.kinds), own, value)
		}
	}
	return value
}

// EachVariant lowers device code once for each variant of its directive, in the arms of a chain of conditionals.
func (f *Function) EachVariant(site Site, lower func(variant Site, isLast bool)) {
	var chain func(variants []variant)
	chain = func(variants []variant) {
		first := Site{variants[0].Directive, site.Extent}
		if len(variants) == 1 {
			lower(first, true)
			return
		}
		f.b.If(f.OnDevice(variants[0].kinds), func() { lower(first, false) }, func() { chain(variants[1:]) })
	}
	chain(f.at(site).variants(kindsWithCode))
}
