package simd

import (
	"cmp"
	"slices"

	"accgo/internal/ir"
)

// groupStores finds the stores to the members of consecutive small structs. Those that nothing between
// them can see wait for the last, and become one store of whole structs.
func (p *Plan) groupStores(r *ir.Region) {
	var open [][]*ir.Store
	for _, o := range r.Ops {
		touched, isMemory := p.referenceOf(o)
		open = slices.DeleteFunc(open, func(group []*ir.Store) bool {
			isSeen := o.Regions() != nil || mayJump(o) || isMemory && slices.ContainsFunc(group, func(member *ir.Store) bool {
				return p.mayOverlap(touched, reference{member.Address, member.Access})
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
		if !isStore || !isMemory || p.accessOf(store.Address) != spaced || p.shapes[store.Address].guarded {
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
	here, offset := locate(store.Address)
	return !slices.ContainsFunc(group, func(member *ir.Store) bool {
		there, other := locate(member.Address)
		distance, stride := max(offset-other, other-offset), p.shapes[member.Address].stride
		return here != there || !ir.Same(store.Value.Type(), member.Value.Type()) || distance%store.Value.Type().Size() != 0 ||
			distance >= stride || p.shapes[store.Address].stride != stride
	})
}

func (p *Plan) spacingOf(store *ir.Store) int64 {
	return p.shapes[store.Address].stride / store.Value.Type().Size()
}

func (p *Plan) closeGroup(group []*ir.Store) {
	if !p.machine.HasMasks && int64(len(group)) < p.spacingOf(group[0]) {
		return
	}
	for _, store := range group {
		p.groups[store] = nil
	}
	p.groups[group[len(group)-1]] = slices.SortedFunc(slices.Values(group), func(a, b *ir.Store) int { return cmp.Compare(offsetOf(a), offsetOf(b)) })
}

func offsetOf(store *ir.Store) int64 {
	_, bytes := locate(store.Address)
	return bytes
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
			lanes, place := e.storedLanes(store), (offsetOf(store)-offsetOf(group[0]))/t.Size()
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
			mask = e.Shuffle(e.allOr(e.mask), e.Splat(ir.Truth(false), e.Lanes), length, func(i int64) int64 {
				if isMember[i%spacing] {
					return i / spacing
				}
				return e.Lanes
			})
		}
		ir.Do(e.Builder, &ir.VectorStore{Value: value, Address: e.lowest(group[0].Address), Mask: mask, Access: access})
		return nil
	}
	e.unmaskedWhenFull(woven, func() ir.Value {
		for _, store := range group {
			e.scatter(store)
		}
		return nil
	})
}
