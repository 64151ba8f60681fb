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
	k       pass.Construct
	body    *ir.Region
	aliases *alias.Analysis
	effects []alias.Reference
	nest    *depend.Nest

	// readable has the objects that the host may read, and early the loads of them that have left the body.
	readable map[ir.Value]bool
	early    *ir.Builder
	// pointers is those that the construct gets from the host, and onHost gives the host's value of each.
	pointers []*ir.DevicePointer
	onHost   map[ir.Value]ir.Value
	// holders gives the snapshot of the variable that a pointer is read from, if it is not passed by value.
	holders map[*ir.DevicePointer]*ir.DevicePointer
}

func viewFromHost(c *pass.Context, k pass.Construct) *hostView {
	v := &hostView{
		Context: c, k: k, body: k.Body.Clone(map[ir.Value]ir.Value{}), early: ir.NewBuilder(k.At),
		readable: map[ir.Value]bool{}, onHost: map[ir.Value]ir.Value{},
		holders: map[*ir.DevicePointer]*ir.DevicePointer{},
	}
	v.findAliases()
	v.readEarly(v.sortArguments())

	// Bounds that were in memory may now be values, so more loops can be counted.
	v.aliases = c.AliasesIn(v.body)
	scalars := v.aliases.Scalars(v.body)
	scalars.Forward(v.body)
	loops.Counter{Scalars: scalars, Aliases: v.aliases}.Count(v.body, loops.Any)

	v.findAliases()
	v.nest = depend.Analyze(v.body, depend.Options{Scalars: scalars, Aliases: v.aliases, Notation: c.Module.Notation})
	return v
}

func (v *hostView) findAliases() {
	v.aliases = v.AliasesIn(v.body)
	v.effects = v.aliases.Effects(v.body)
}

// sortArguments finds the construct's pointers, and its readable objects.
// It returns the pointer that each snapshot holds.
func (v *hostView) sortArguments() (held map[ir.Value]ir.Value) {
	held = map[ir.Value]ir.Value{}
	for _, argument := range ir.All[*ir.DevicePointer](v.k.Host) {
		entry, _ := argument.Entry.(*ir.DataEntry)
		switch {
		case !argument.IsObject:
			v.addPointer(argument)
		case entry == nil || v.isAssigned(argument):
		case entry.Modifiers.Has(ir.UnlessPresent) && argument.Type().Elem.IsDataPointer():
			held[argument] = v.pointerIn(argument, entry)
		case argument.Variable == nil || !argument.Variable.IsInDataClause:
			v.readable[argument] = true
		}
	}
	return held
}

func (v *hostView) isAssigned(object *ir.DevicePointer) bool {
	return v.aliases.Uses.Through(object).Writes || v.aliases.Reaches(v.effects, object, false) == alias.SameRoot
}

func (v *hostView) addPointer(pointer *ir.DevicePointer) {
	v.pointers = append(v.pointers, pointer)
	v.onHost[pointer] = pointer.Host
}

// pointerIn makes a pointer that stands for the value in a snapshot. It is in no region.
func (v *hostView) pointerIn(holder *ir.DevicePointer, snapshot *ir.DataEntry) *ir.DevicePointer {
	b := ir.NewBuilder(v.k.At)
	value := b.Load(holder.Host)
	pointer := ir.Emit(b, value.Type(), &ir.DevicePointer{
		Host: value, Name: holder.Name, Variable: holder.Variable,
		Dereferenced: snapshot.Modifiers.Has(ir.Dereferenced),
	})
	v.addPointer(pointer)
	v.holders[pointer] = holder
	return pointer
}

// readEarly takes out of the body each load from a fixed place in a readable object, and from the holder of a pointer.
func (v *hostView) readEarly(held map[ir.Value]ir.Value) {
	type place struct {
		at       alias.Element
		bytes    int64
		typeName string
	}
	known := map[place]ir.Value{}
	hoister := flow.NewHoister(v.body)
	hoister.AllWouldRun = true
	ir.Expand(v.body, func(b *ir.Builder, load *ir.Load) ir.Value {
		if pointer := held[load.Address]; pointer != nil {
			return pointer
		}
		at, bytes := alias.Locate(load.Address)
		isPlainInteger := ir.IsPure(load) && load.Type().IsInteger()
		if !at.IsFixed() || !v.mayLoad(load) || !isPlainInteger || !hoister.Can(load.Address) {
			b.Append(load)
			return nil
		}
		key := place{at, bytes, load.Type().String()}
		if known[key] == nil {
			known[key] = v.early.Load(hoister.Hoist(v.early, load.Address))
		}
		return known[key]
	})
}

func (v *hostView) mayLoad(load *ir.Load) bool { return v.readable[flow.Root(load.Address)] }
