package simd

import (
	"cmp"
	"slices"

	"accgo/internal/analysis/alias"
	"accgo/internal/ir"
)

// window is how many elements on each side of its own a load takes, so that the loads of the members of
// consecutive small structs are the same, and LLVM makes them once.
type window struct{ before, after int64 }

func (p *Plan) groupLoads(r *ir.Region) {
	// The same lanes run all the ops up to a jump.
	members := map[alias.Element][]*ir.Load{}
	for _, o := range r.Ops {
		for _, inner := range o.Regions() {
			p.groupLoads(inner)
		}
		if mayJump(o) {
			clear(members)
		}
		load, ok := o.(*ir.Load)
		if !ok || p.accessOf(load.Address) != spaced {
			continue
		}
		at, offset := alias.Locate(load.Address)
		size, low, high := load.Type().Size(), offset, offset
		group := append(slices.Clip(members[at]), load)
		for _, member := range group {
			low, high = min(low, offsetOf(member.Address)), max(high, offsetOf(member.Address))
		}
		if first := group[0]; high-low >= p.shapes[load.Address].stride || first.Type().Size() != size || (offset-offsetOf(first.Address))%size != 0 {
			continue
		}
		members[at] = group
		for _, member := range group {
			p.windows[member] = window{(offsetOf(member.Address) - low) / size, (high - offsetOf(member.Address)) / size}
		}
	}
}

// groupStores finds the stores to the members of consecutive small structs. Those that nothing between
// them can see wait for the last, and become one store of whole structs.
func (p *Plan) groupStores(r *ir.Region) {
	var open [][]*ir.Store
	for _, o := range r.Ops {
		touched, isMemory := p.referenceOf(o)
		open = slices.DeleteFunc(open, func(group []*ir.Store) bool {
			isSeen := o.Regions() != nil || mayJump(o) || isMemory && slices.ContainsFunc(group, func(member *ir.Store) bool {
				delayed := reference{member.Address, member.Access}
				return p.mayOverlap(touched, delayed) || !is[*ir.Load](o) && p.mayOverwrite(touched, delayed)
			})
			if isSeen {
				p.closeGroup(group)
			}
			return isSeen
		})
		for _, inner := range o.Regions() {
			p.groupStores(inner)
		}
		store, isStore := o.(*ir.Store)
		if !isStore || !isMemory || p.accessOf(store.Address) != spaced {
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

func (p *Plan) fitsGroup(store *ir.Store, group []*ir.Store) bool {
	here, offset := alias.Locate(store.Address)
	return !slices.ContainsFunc(group, func(member *ir.Store) bool {
		there, other := alias.Locate(member.Address)
		distance, stride := max(offset-other, other-offset), p.shapes[member.Address].stride
		return here != there || !ir.Same(store.Value.Type(), member.Value.Type()) || distance%store.Value.Type().Size() != 0 ||
			distance >= stride || p.shapes[store.Address].stride != stride
	})
}

func (p *Plan) spacingOf(store *ir.Store) int64 {
	return p.shapes[store.Address].stride / store.Value.Type().Size()
}

func (p *Plan) closeGroup(group []*ir.Store) {
	sorted := slices.SortedFunc(slices.Values(group), func(a, b *ir.Store) int { return cmp.Compare(offsetOf(a.Address), offsetOf(b.Address)) })
	if int64(len(group)) < p.spacingOf(group[0]) && (!p.machine.HasMasks || p.readsAround(sorted)) {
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
	return slices.ContainsFunc(ir.All[*ir.Load](p.region), func(load *ir.Load) bool {
		there, offset := alias.Locate(load.Address)
		return here == there && offset < offsetOf(group[0].Address)
	})
}

func offsetOf(address ir.Value) int64 {
	_, bytes := alias.Locate(address)
	return bytes
}

// spacedMask has some places of each active lane's struct. It tests bits, since LLVM shuffles masks one bit at a time.
func (e *emitter) spacedMask(spacing int64, has func(place int64) bool) ir.Value {
	t, length := ir.Int, spacing*e.Lanes
	if e.Lanes > 32 {
		t = ir.Long
	}
	all := func(n, lanes int64) ir.Value { return e.Splat(ir.Number(t, n), lanes) }
	bits := e.Shuffle(e.Binary(ir.ShiftLeft, all(1, e.Lanes), e.laneNumbers(t)), all(0, e.Lanes), length, func(i int64) int64 {
		if has(i % spacing) {
			return i / spacing
		}
		return e.Lanes
	})
	active := e.Splat(e.Convert(e.bitsOf(e.allOr(e.mask)), t), length)
	return e.Compare(ir.NotEqual, e.Binary(ir.And, active, bits), all(0, length))
}

// storeGroup takes the members in the order of their addresses.
func (e *emitter) storeGroup(group []*ir.Store) {
	if len(group) == 0 {
		return
	}
	woven := func() ir.Value {
		spacing, t := e.spacingOf(group[0]), group[0].Value.Type()
		length, isMember := spacing*e.Lanes, make([]bool, spacing)
		access := laneAccess(group[0].Access, t)
		var value, mask ir.Value
		for _, store := range group {
			lanes, place := e.storedLanes(store), (offsetOf(store.Address)-offsetOf(group[0].Address))/t.Size()
			repeated := e.Shuffle(lanes, lanes, length, func(i int64) int64 { return i / spacing })
			value = e.Shuffle(cmp.Or(value, repeated), repeated, length, func(i int64) int64 {
				if i%spacing == place {
					return length + i
				}
				return i
			})
			isMember[place], access.MayAlias = true, access.MayAlias || store.MayAlias
		}
		if e.mask != nil || slices.Contains(isMember, false) {
			mask = e.spacedMask(spacing, func(place int64) bool { return isMember[place] })
		}
		ir.Do(e.Builder, &ir.VectorStore{Value: value, Address: e.lowest(group[0].Address), Mask: mask, Access: access})
		return nil
	}
	apart := func() ir.Value {
		for _, store := range group {
			e.scatter(store)
		}
		return nil
	}
	// The members are a constant distance apart, so the guard of one holds for all.
	e.eitherWay(group[0].Address, func() ir.Value { return e.unmaskedWhenFull(woven, apart) }, apart)
}
