package pass

import (
	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
)

// LaunchHoister computes before a launch what every gang would compute first.
func LaunchHoister(gangs *ir.Gangs) *flow.Hoister {
	hoister, leading := flow.NewHoister(gangs.Body), flow.LeadingLoads(gangs.Body)
	hoister.MayLoad = func(load *ir.Load) bool { return leading[load] }
	for _, private := range gangs.Privates {
		hoister.Inside[private] = true
	}
	return hoister
}

// LiftReductions gives each gang one partial result for a shared variable that its loops reduce into.
// b builds before the launch.
func LiftReductions(b *ir.Builder, gangs *ir.Gangs, hoister *flow.Hoister) {
	for _, private := range ir.All[*ir.Private](gangs.Body) {
		if !ir.IsReduction(private) || !hoister.Can(private.Var) || !hoister.Can(private.Bounds...) {
			continue
		}
		original := ir.Operand{Var: hoister.Hoist(b, private.Var), Name: private.Name}
		for _, bounds := range private.Bounds {
			original.Bounds = append(original.Bounds, hoister.Hoist(b, bounds))
		}
		lifted := ir.Emit(b, private.Type(), &ir.Private{Operand: original, Recipe: private.Recipe})
		gangs.Privates = append(gangs.Privates, lifted)
		private.Var, hoister.Inside[lifted] = lifted, true
	}
}

// IsOwnStorage reports whether an operand is in storage that one gang has to itself. own is the values
// that the gang defines, or nil for all.
func IsOwnStorage(operand ir.Operand, own map[ir.Value]bool) bool {
	switch root := flow.Root(operand.Var).(type) {
	case *ir.Private:
		return (own == nil || own[root]) && (len(root.Bounds) >= len(operand.Bounds) || !operand.GoesThroughPointer())
	case *ir.Alloca:
		return (own == nil || own[root]) && !operand.GoesThroughPointer()
	}
	return false
}

// SectionBytes builds the size of the elements that an operand names.
func SectionBytes(b *ir.Builder, operand ir.Operand) ir.Value {
	bytes, t := ir.Index(1), operand.Var.Type().Elem
	for _, bounds := range operand.Bounds {
		bytes, t = b.Binary(ir.Mul, bytes, b.Part(bounds, ir.Extent)), t.Elem
	}
	return b.Binary(ir.Mul, bytes, ir.Index(t.Size()))
}

// BindGangInfo puts an address in the place of each accgo.gang_info.
func BindGangInfo(region *ir.Region, info ir.Value) {
	ir.Expand(region, func(*ir.Builder, *ir.GangInfo) ir.Value { return info })
}
