package region

import (
	"accgo/internal/analysis/alias"
	"accgo/internal/analysis/depend"
	"accgo/internal/analysis/flow"
	"accgo/internal/analysis/loops"
	"accgo/internal/ir"
	"accgo/internal/passes/pass"
)

// hostView is a copy of a construct's body in which the variables that it never assigns have been read before it,
// as the host reads them to work out ranges. Those ranges hold only if no pointer then writes the variables.
type hostView struct {
	*pass.Context
	pass.Construct
	body    *ir.Region
	aliases *alias.Analysis
	effects []alias.Reference
	nest    *depend.Nest
	// readable has the objects that the host may read, and early the loads of them that have left the body.
	readable map[ir.Value]bool
	early    *ir.Region
	// pointers is those that the construct gets from the host, and onHost gives the host's value of each.
	pointers []*ir.DevicePointer
	onHost   map[ir.Value]ir.Value
	// holders gives the snapshot of the variable that a pointer is read from, if it is not passed by value.
	holders map[*ir.DevicePointer]*ir.DevicePointer
}

func viewFromHost(c *pass.Context, k pass.Construct) *hostView {
	v := &hostView{
		Context: c, Construct: k, body: k.Body.Clone(map[ir.Value]ir.Value{}), early: &ir.Region{},
		readable: map[ir.Value]bool{}, onHost: map[ir.Value]ir.Value{}, holders: map[*ir.DevicePointer]*ir.DevicePointer{},
	}
	v.aliases = c.AliasesIn(v.body)
	v.effects = v.aliases.Effects(v.body)
	values := map[ir.Value]ir.Value{}
	for _, object := range ir.All[*ir.DevicePointer](k.Host) {
		entry, _ := object.Entry.(*ir.DataEntry)
		switch {
		case !object.IsObject:
			v.addPointer(object)
		case entry == nil || v.aliases.Uses.Through(object).Writes || v.aliases.Reaches(v.effects, object, false) == alias.SameRoot:
		case entry.Modifiers.Has(ir.UnlessPresent) && object.Type().Elem.IsDataPointer():
			values[object] = v.pointerIn(object)
		case !object.Variable.IsInDataClause:
			v.readable[object] = true
		}
	}
	v.readEarly(values)
	v.aliases = c.AliasesIn(v.body)
	scalars := v.aliases.Scalars(v.body)
	scalars.Forward(v.body)
	loops.Counter{Scalars: scalars, Aliases: v.aliases}.Count(v.body, loops.Any)
	v.aliases = c.AliasesIn(v.body)
	v.effects = v.aliases.Effects(v.body)
	v.nest = depend.Analyze(v.body, depend.Options{Notation: v.Module.Notation, Scalars: scalars, Aliases: v.aliases})
	return v
}

func (v *hostView) addPointer(pointer *ir.DevicePointer) {
	v.pointers, v.onHost[pointer] = append(v.pointers, pointer), pointer.Host
}

// pointerIn makes a pointer that stands for the value of a variable. It is in no region.
func (v *hostView) pointerIn(object *ir.DevicePointer) *ir.DevicePointer {
	b := ir.NewBuilder(v.Compute.At)
	value := b.Load(object.Host)
	pointer := ir.Emit(b, value.Type(), &ir.DevicePointer{
		Host: value, Name: object.Name, Variable: object.Variable,
		Dereferenced: object.Entry.(*ir.DataEntry).Modifiers.Has(ir.Dereferenced),
	})
	v.addPointer(pointer)
	v.holders[pointer] = object
	return pointer
}

// readEarly takes out of the body each load from a fixed place in a readable object. values gives some others.
func (v *hostView) readEarly(values map[ir.Value]ir.Value) {
	type place struct {
		at    alias.Element
		bytes int64
		t     string
	}
	known := map[place]ir.Value{}
	hoister, early := flow.NewHoister(v.body), &ir.Builder{Region: v.early, At: v.Compute.At}
	hoister.AllWouldRun = true
	ir.Expand(v.body, func(b *ir.Builder, load *ir.Load) ir.Value {
		if value := values[load.Address]; value != nil {
			return value
		}
		at, bytes := alias.Locate(load.Address)
		if !at.IsFixed() || !v.mayLoad(load) || !ir.IsPure(load) || !load.Type().IsInteger() || !hoister.Can(load.Address) {
			b.Append(load)
			return nil
		}
		key := place{at, bytes, load.Type().String()}
		if known[key] == nil {
			known[key] = early.Load(hoister.Hoist(early, load.Address))
		}
		return known[key]
	})
}

func (v *hostView) mayLoad(load *ir.Load) bool { return v.readable[flow.Root(load.Address)] }
