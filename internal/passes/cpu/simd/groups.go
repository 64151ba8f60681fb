package simd

import (
	"cmp"
	"slices"

	"accgo/internal/analysis/alias"
	"accgo/internal/ir"
	"accgo/internal/passes/cpu/simd/canonical"
	"accgo/internal/passes/cpu/simd/prepared"
)

// window is how many elements on each side of its own a load takes, so that the loads of the members of
// consecutive small structs are the same, and LLVM makes them once.
type window struct{ before, after int64 }

// groupLoads gives a window to each load of a member of consecutive small structs.
func (p *Plan) groupLoads(r *ir.Region) {
	// The same lanes run all the ops up to a jump.
	members := map[alias.Element][]*ir.Load{}
	for _, o := range r.Ops {
		for _, inner := range o.Regions() {
			p.groupLoads(inner)
		}
		if canonical.MayJump(o) {
			clear(members)
		}
		if load, ok := o.(*ir.Load); ok && p.accessOf(load.Address) == spaced {
			element, _ := alias.Locate(load.Address)
			members[element] = p.addLoad(members[element], load)
		}
	}
}

// addLoad adds a load to a group and widens the windows, if all then lie evenly within one struct.
func (p *Plan) addLoad(others []*ir.Load, load *ir.Load) []*ir.Load {
	group := append(slices.Clip(others), load)
	size, offset := load.Type().Size(), offsetOf(load.Address)
	low, high := offset, offset
	for _, member := range group {
		low, high = min(low, offsetOf(member.Address)), max(high, offsetOf(member.Address))
	}
	isEven := group[0].Type().Size() == size && (offset-offsetOf(group[0].Address))%size == 0
	if !isEven || high-low >= p.shapes[load.Address].stride {
		return others
	}
	for _, member := range group {
		own := offsetOf(member.Address)
		p.windows[member] = window{before: (own - low) / size, after: (high - own) / size}
	}
	return group
}

// groupStores finds the stores to the members of consecutive small structs. Those that nothing between
// them can see wait for the last, and become one store of whole structs.
func (p *Plan) groupStores(r *ir.Region) {
	var open [][]*ir.Store
	for _, o := range r.Ops {
		open = p.closeGroupsBefore(o, open)
		for _, inner := range o.Regions() {
			p.groupStores(inner)
		}
		store, isStore := o.(*ir.Store)
		if !isStore || p.IsVariable(store.Address) || p.accessOf(store.Address) != spaced {
			continue
		}
		if i := slices.IndexFunc(open, func(group []*ir.Store) bool { return p.fitsGroup(store, group) }); i >= 0 {
			open[i] = append(open[i], store)
		} else {
			open = append(open, []*ir.Store{store})
		}
	}
	for _, group := range open {
		p.closeGroup(group)
	}
}

// closeGroupsBefore closes the groups whose stores cannot be delayed past an op, and returns the others.
func (p *Plan) closeGroupsBefore(o ir.Op, groups [][]*ir.Store) (open [][]*ir.Store) {
	touched, isMemory := p.ReferenceOf(o)
	conflicts := func(member *ir.Store) bool {
		delayed := prepared.Reference{Address: member.Address, Access: member.Access}
		return p.MayOverlap(touched, delayed) || !is[*ir.Load](o) && p.MayOverwrite(touched, delayed)
	}
	for _, group := range groups {
		if o.Regions() != nil || canonical.MayJump(o) || isMemory && slices.ContainsFunc(group, conflicts) {
			p.closeGroup(group)
		} else {
			open = append(open, group)
		}
	}
	return open
}

// fitsGroup reports whether a store is to a member of the same struct as a group's, and of the same type.
func (p *Plan) fitsGroup(store *ir.Store, group []*ir.Store) bool {
	element, offset := alias.Locate(store.Address)
	t, structSize := store.Value.Type(), p.shapes[store.Address].stride
	for _, member := range group {
		otherElement, otherOffset := alias.Locate(member.Address)
		distance := max(offset-otherOffset, otherOffset-offset)
		isSameStruct := element == otherElement && p.shapes[member.Address].stride == structSize
		if !isSameStruct || distance >= structSize || !ir.Same(t, member.Value.Type()) || distance%t.Size() != 0 {
			return false
		}
	}
	return true
}

// spacingOf returns the size of the struct that a store goes to, in elements.
func (p *Plan) spacingOf(store *ir.Store) int64 {
	return p.shapes[store.Address].stride / store.Value.Type().Size()
}

// closeGroup merges a group's stores, unless they leave gaps that are slow to mask.
func (p *Plan) closeGroup(group []*ir.Store) {
	sorted := slices.SortedFunc(slices.Values(group), func(a, b *ir.Store) int {
		return cmp.Compare(offsetOf(a.Address), offsetOf(b.Address))
	})
	hasGaps := int64(len(group)) < p.spacingOf(group[0])
	if hasGaps && (!p.machine.HasMasks || p.readsAround(sorted)) {
		return
	}
	for _, store := range group {
		p.groups[store] = nil
	}
	p.groups[group[len(group)-1]] = sorted
}

// readsAround reports whether the body loads from between the elements that a group stores. Such a load
// would wait until the store had reached the cache.
func (p *Plan) readsAround(group []*ir.Store) bool {
	here, _ := alias.Locate(group[0].Address)
	return slices.ContainsFunc(ir.All[*ir.Load](p.Body), func(load *ir.Load) bool {
		there, offset := alias.Locate(load.Address)
		return here == there && offset < offsetOf(group[0].Address)
	})
}

func offsetOf(address ir.Value) int64 {
	_, bytes := alias.Locate(address)
	return bytes
}

// spacedMask returns the mask of some places in each active lane's struct. It tests bits, since LLVM shuffles masks
// one bit at a time.
func (e *emitter) spacedMask(spacing int64, has func(place int64) bool) ir.Value {
	t := ir.Int
	if e.Lanes > 32 {
		t = ir.Long
	}
	length := spacing * e.Lanes
	laneBits := e.Binary(ir.ShiftLeft, e.splatNumber(t, 1), e.laneNumbers(t))
	bits := e.Shuffle(laneBits, e.splatNumber(t, 0), length, func(i int64) int64 {
		if has(i % spacing) {
			return i / spacing
		}
		return e.Lanes
	})
	active := e.Splat(e.Convert(e.bitsOf(e.activeLanes()), t), length)
	return e.Compare(ir.NotEqual, e.Binary(ir.And, active, bits), e.Splat(ir.Number(t, 0), length))
}

// storeGroup takes the members in the order of their addresses.
func (e *emitter) storeGroup(group []*ir.Store) {
	if len(group) == 0 {
		return
	}
	together := func() ir.Value {
		e.storeStructs(group)
		return nil
	}
	apart := func() ir.Value {
		for _, store := range group {
			e.scatter(store)
		}
		return nil
	}
	// The members are a constant distance apart, so the guard of one holds for all.
	e.ifGuardHolds(group[0].Address, func() ir.Value { return e.unmaskedWhenFull(together, apart) }, apart)
}

// storeStructs shuffles the vectors of a group's members into one vector of structs, and stores that.
func (e *emitter) storeStructs(group []*ir.Store) {
	first := group[0]
	t, spacing := first.Value.Type(), e.spacingOf(first)
	length := spacing * e.Lanes
	isMember := make([]bool, spacing)
	access := laneAccess(first.Access, t)
	var value, mask ir.Value
	for _, store := range group {
		place := (offsetOf(store.Address) - offsetOf(first.Address)) / t.Size()
		lanes := e.storedLanes(store)
		repeated := e.Shuffle(lanes, lanes, length, func(i int64) int64 { return i / spacing })
		value = e.Shuffle(cmp.Or(value, repeated), repeated, length, func(i int64) int64 {
			if i%spacing == place {
				return length + i
			}
			return i
		})
		isMember[place] = true
		access.MayAlias = access.MayAlias || store.MayAlias
	}
	if e.mask != nil || slices.Contains(isMember, false) {
		mask = e.spacedMask(spacing, func(place int64) bool { return isMember[place] })
	}
	ir.Do(e.Builder, &ir.VectorStore{Value: value, Address: e.lowestAddress(first.Address), Mask: mask, Access: access})
}
