package depend

import (
	"slices"

	"accgo/internal/ir"
)

// A test before the nest repeats some of the nest's loads, and must not fault where the nest would not.

// mayCompute reports whether the loads that some symbols need are safe to make before the nest.
func (t *Tests) mayCompute(symbols []*symbol) bool {
	for _, s := range symbols {
		if !s.isEarly || !t.mayCompute(t.symbolsOf(s.candidates...)) {
			return false
		}
		for _, load := range s.loads {
			t.loaded[load] = true
			if !t.mayLoad(load) {
				return false
			}
		}
	}
	return true
}

// mayLoad reports whether a load is safe to make early: it is from an object, or the nest surely reaches the same
// place, or another member of the same struct.
func (t *Tests) mayLoad(load *access) bool {
	offset, isConstant := load.last().offset().asConstant()
	if isConstant && 0 <= offset && offset+load.Size <= objectSize(load.place) {
		return true
	}
	var doubt *memberProbe
	var doubtRuns []poly
	for _, a := range t.accesses {
		if a.root != load.root {
			continue
		}
		isSame := a.key() == load.key()
		if !isSame && !(a.isInFirstElement() && load.isInFirstElement()) {
			continue
		}
		runs, isSure := t.whenReached(a.context)
		reached, _ := a.last().offset().asConstant()
		switch {
		case !isSure:
		case isSame && a.Size >= load.Size || !isSame && reached+a.Size >= offset+load.Size:
			t.runs = append(t.runs, runs...)
			return true
		case doubt == nil && load.isInFirstElement() && a.Size > 0:
			doubt, doubtRuns = &memberProbe{load.root, reached, offset + load.Size}, runs
		}
	}
	if doubt != nil {
		t.runs = append(t.runs, doubtRuns...)
		t.addProbes(*doubt)
	}
	return doubt != nil
}

// memberProbe is the test that a struct goes on to some end, given a byte that the nest surely reaches. A program may
// allocate no more of a struct than it uses.
type memberProbe struct {
	root         *symbol
	reached, end int64
}

// addProbes keeps the order, in which a probe comes after those for the loads of its root.
func (t *Tests) addProbes(probes ...memberProbe) {
	for _, probe := range probes {
		if !slices.Contains(t.probes, probe) {
			t.probes = append(t.probes, probe)
		}
	}
}

// smallestPage is the least that any device maps at a time.
const smallestPage = 4096

// probeMember asks the system only if the struct crosses into another page.
func (e *emitter) probeMember(probe memberProbe) ir.Value {
	root := e.symbolValue(probe.root)
	first, last := e.Binary(ir.Add, root, ir.Index(probe.reached)), e.Binary(ir.Add, root, ir.Index(probe.end-1))
	difference := e.Convert(e.Binary(ir.Xor, first, last), ir.Size)
	isOnePage := e.Compare(ir.Less, difference, ir.Number(ir.Size, smallestPage))
	return e.Ternary(isOnePage, &ir.Region{Result: ir.Truth(true)}, e.Yielding(func() ir.Value {
		readable := &ir.Readable{Address: e.Convert(first, ir.Address), Bytes: ir.Index(probe.end - probe.reached)}
		return ir.Emit(e.Builder, ir.Bool, readable)
	}))
}
