package alias

import (
	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
)

// Reaches relates one of the host's scalars to the references that do not go by its name. Reads count only
// if orReads is set.
func (a *Analysis) Reaches(references []Reference, scalar ir.Value, orReads bool) (worst Relation) {
	named := Scalar(scalar, ir.Access{}, orReads)
	for _, r := range references {
		if !r.Writes && !orReads || r.Address != nil && flow.Root(r.Address) == scalar {
			continue
		}
		worst = max(worst, a.Relate(r, named))
	}
	return worst
}

// Scalars finds the variables of a region to which every access that matters is in sight.
func (a *Analysis) Scalars(region *ir.Region) flow.Scalars {
	scalars, references := flow.Scalars{}, a.Effects(region)
	for address := range a.Uses {
		if flow.IsLocal(address) {
			scalars[address] = a.Uses.IsPlainScalar(address)
		} else if a.IsHostScalar(address) {
			scalars[address] = a.Reaches(references, address, a.Uses.Through(address).Writes) == Apart
		}
	}
	return scalars
}

// IsHostScalar reports whether an address is that of a scalar of the host's, which is on the device, and which
// the construct only loads and stores by its name.
func (a *Analysis) IsHostScalar(address ir.Value) bool {
	object, ok := address.(*ir.DevicePointer)
	if !ok || !object.IsObject || object.Variable == nil {
		return false
	}
	entry, _ := object.Entry.(*ir.DataEntry)
	return (entry == nil || entry.Clause != ir.NoCreate) && a.Uses.IsPlainScalar(object)
}
