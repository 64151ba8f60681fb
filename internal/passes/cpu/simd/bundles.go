package simd

import (
	"cmp"
	"maps"
	"slices"

	"accgo/internal/analysis/alias"
	"accgo/internal/ir"
	"accgo/internal/passes/cpu/simd/canonical"
	"accgo/internal/passes/cpu/simd/prepared"
)

// Where each lane accesses neighbours at an address of its own, it moves them together, and shuffles transpose them.
//
//	x = p[k[i]].x;    =>    for each lane: pair[lane] = p[k[i + lane]].{x, y}
//	y = p[k[i]].y;          x, y = transpose(pair)

// bundleBytes is the most that a lane moves at once. Shuffles are cheap within that part of a register.
const bundleBytes = 16

// bundle is two or four loads, or stores, of neighbouring scalars.
type bundle struct {
	// members is in the order of their addresses.
	members []ir.Op
	// leader does the work of all. It is the first of the loads to run, or the last of the stores.
	leader ir.Op
}

// findBundles goes through each run of ops that the same lanes execute.
func (p *Plan) findBundles(r *ir.Region, isLeftOut map[carrier]bool) {
	start := 0
	for i, o := range r.Ops {
		for _, inner := range o.Regions() {
			p.findBundles(inner, isLeftOut)
		}
		if o.Regions() != nil || canonical.MayJump(o) {
			p.bundleRun(r.Ops[start:i], isLeftOut)
			start = i + 1
		}
	}
	p.bundleRun(r.Ops[start:], isLeftOut)
}

// access is a load or a store, with its place among those of a run.
type access struct {
	op ir.Op
	prepared.Reference
	position int
	// delayed has the earlier stores that may be made only when this one is.
	delayed []prepared.Reference
}

func (p *Plan) bundleRun(ops []ir.Op, isLeftOut map[carrier]bool) {
	type family struct {
		element alias.Element
		isLoad  bool
	}
	var all []access
	var open [][]access
	latest := map[family][]int{}
	for _, o := range ops {
		r, isMemory := p.ReferenceOf(o)
		if !isMemory {
			continue
		}
		next := access{o, r, len(all), p.groupEndedBy(o)}
		all = append(all, next)
		if r.Address.Type().Elem.Size() < 4 || !p.isLaneByLane(o, r.Address) || isLeftOut[p.carrierOf(r.Address)] {
			continue
		}
		element, _ := alias.Locate(r.Address)
		key := family{element, is[*ir.Load](o)}
		i := slices.IndexFunc(latest[key], func(i int) bool { return p.mayJoin(open[i], next, all) })
		if i >= 0 {
			if !key.isLoad {
				all[next.position].delayed = referencesOf(open[latest[key][i]])
			}
			open[latest[key][i]] = append(open[latest[key][i]], next)
			continue
		}
		recent := latest[key][:min(len(latest[key]), mostOpenBundles)]
		latest[key] = append([]int{len(open)}, recent...)
		open = append(open, []access{next})
	}
	for _, each := range open {
		p.addBundle(each)
	}
}

// groupEndedBy returns what the stores of a group write, if an op is the last of them.
func (p *Plan) groupEndedBy(o ir.Op) (written []prepared.Reference) {
	store, _ := o.(*ir.Store)
	for _, member := range p.groups[store] {
		written = append(written, p.WrittenBy(member)...)
	}
	return written
}

func referencesOf(accesses []access) (all []prepared.Reference) {
	for _, each := range accesses {
		all = append(all, each.Reference)
	}
	return all
}

const (
	// mostOpenBundles and farthestMove bound the search.
	mostOpenBundles = 8
	farthestMove    = 32
)

func (p *Plan) isLaneByLane(o ir.Op, address ir.Value) bool {
	isScattered := p.accessOf(address) == scattered && !p.shapes[address].interleaved
	return isScattered && !is[*prepared.Update](o) && !p.isWalk(o)
}

// recurrences returns the arrays of which an inner loop reads what it has just stored. A wider load would have to wait
// until that store had reached the cache.
func (p *Plan) recurrences() map[carrier]bool {
	all := map[carrier]bool{}
	for _, loop := range p.innermostLoops() {
		maps.Copy(all, p.carriersOf(loop))
	}
	return all
}

// mayJoin reports whether an access lies next to some earlier ones, and can be made together with them.
func (p *Plan) mayJoin(earlier []access, next access, all []access) bool {
	t := next.Address.Type().Elem
	isAt := func(offset int64) bool {
		return slices.ContainsFunc(earlier, func(a access) bool { return offsetOf(a.Address) == offset })
	}
	own := offsetOf(next.Address)
	isNeighbour := !isAt(own) && (isAt(own-t.Size()) || isAt(own+t.Size()))
	hasRoom := int64(len(earlier)+1)*t.Size() <= bundleBytes && next.position-earlier[0].position <= farthestMove
	if !isNeighbour || !hasRoom || !ir.Same(t, earlier[0].Address.Type().Elem) {
		return false
	}
	if is[*ir.Load](next.op) {
		return p.mayPass(next, all[earlier[0].position+1:next.position])
	}
	return !slices.ContainsFunc(earlier, func(a access) bool { return !p.mayPass(a, all[a.position+1:next.position]) })
}

// mayPass reports whether an access may change places with some others.
func (p *Plan) mayPass(moved access, others []access) bool {
	return !slices.ContainsFunc(others, func(other access) bool {
		switch movedLoads, otherLoads := is[*ir.Load](moved.op), is[*ir.Load](other.op); {
		case movedLoads && otherLoads:
			return false
		case movedLoads:
			return p.MayOverlap(moved.Reference, other.Reference) || p.MayReadAny(moved.Reference, other.delayed)
		case otherLoads:
			return p.MayOverlap(other.Reference, moved.Reference)
		}
		return p.MayOverwrite(other.Reference, moved.Reference)
	})
}

// addBundle takes the accesses in the order in which they run, and keeps a power of two of them.
func (p *Plan) addBundle(accesses []access) {
	accesses = accesses[:len(accesses)&^1]
	if len(accesses) == 0 {
		return
	}
	b := &bundle{leader: accesses[0].op}
	if !is[*ir.Load](b.leader) {
		b.leader = accesses[len(accesses)-1].op
	}
	slices.SortFunc(accesses, func(x, y access) int { return cmp.Compare(offsetOf(x.Address), offsetOf(y.Address)) })
	for _, each := range accesses {
		b.members = append(b.members, each.op)
		p.bundles[each.op] = b
	}
}

// bundleOf returns an op's bundle, if there are the right number of lanes for it.
func (p *Plan) bundleOf(o ir.Op, lanes int64) *bundle {
	if b := p.bundles[o]; b != nil && int64(len(b.members)) <= lanes && lanes <= mostPieces {
		return b
	}
	return nil
}

// bundlePieces returns what builds each lane's address of the lowest member, and how it is accessed.
func (e *emitter) bundlePieces(b *bundle) (addressOf func(lane int64) ir.Value, access ir.Access) {
	own, _ := e.ReferenceOf(b.leader)
	lowest, _ := e.ReferenceOf(b.members[0])
	t := own.Address.Type().Elem
	back := ir.Index((offsetOf(lowest.Address) - offsetOf(own.Address)) / t.Size())
	ownOf := e.pieces(own.Address)
	access = laneAccess(lowest.Access, t)
	for _, member := range b.members {
		r, _ := e.ReferenceOf(member)
		access.MayAlias = access.MayAlias || r.MayAlias
	}
	return func(lane int64) ir.Value { return e.advance(ownOf(lane), back) }, access
}

func (e *emitter) loadBundle(b *bundle) {
	addressOf, access := e.bundlePieces(b)
	width := int64(len(b.members))
	t := ir.VectorOf(inMemory(b.leader.Type()), width)
	parts := make([][]ir.Value, width)
	for lane := range e.Lanes {
		part := ir.Emit(e.Builder, t, &ir.VectorLoad{Address: addressOf(lane), Access: access})
		parts[lane%width] = append(parts[lane%width], part)
	}
	var rows []ir.Value
	for _, row := range parts {
		rows = append(rows, e.concatenate(row))
	}
	for i, lanes := range e.transposeBlocks(rows) {
		e.setVector(b.members[i], e.Convert(lanes, b.members[i].Type()))
	}
}

// storeBundle is for when all lanes are active.
func (e *emitter) storeBundle(b *bundle) {
	var rows []ir.Value
	for _, member := range b.members {
		rows = append(rows, e.storedLanes(member.(*ir.Store)))
	}
	rows, width := e.transposeBlocks(rows), int64(len(rows))
	addressOf, access := e.bundlePieces(b)
	for lane := range e.Lanes {
		part := e.Slice(rows[lane%width], lane-lane%width, width)
		ir.Do(e.Builder, &ir.VectorStore{Value: part, Address: addressOf(lane), Access: access})
	}
}

// concatenate joins a power of two of vectors.
func (e *emitter) concatenate(parts []ir.Value) ir.Value {
	if len(parts) == 1 {
		return parts[0]
	}
	low, high := e.concatenate(parts[:len(parts)/2]), e.concatenate(parts[len(parts)/2:])
	return e.Shuffle(low, high, 2*low.Type().Len, func(i int64) int64 { return i })
}

// transposeBlocks takes some vectors for the rows of squares that stand side by side, and transposes each square.
func (e *emitter) transposeBlocks(rows []ir.Value) []ir.Value {
	for distance := int64(1); distance < int64(len(rows)); distance *= 2 {
		for upper := range int64(len(rows)) {
			if upper&distance != 0 {
				continue
			}
			x, y := rows[upper], rows[upper+distance]
			inY := func(i int64) int64 { return (i & distance) / distance * e.Lanes }
			rows[upper] = e.Shuffle(x, y, e.Lanes, func(i int64) int64 { return inY(i) + i&^distance })
			rows[upper+distance] = e.Shuffle(x, y, e.Lanes, func(i int64) int64 { return inY(i) + (i | distance) })
		}
	}
	return rows
}
