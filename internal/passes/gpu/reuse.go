package gpu

import (
	"maps"
	"slices"

	"accgo/internal/analysis/flow"
	"accgo/internal/analysis/loops"
	"accgo/internal/ir"
)

// Finds the data that neighbouring iterations of a loop both read. The answer only shapes blocks, so it need not be
// proved. It comes from working out the addresses for one arbitrary iteration, and for those next to it.

const (
	// lineBytes is how near two addresses must be to share a line of the cache.
	lineBytes = 128
	// widestHalo is the most iterations apart that reuse is looked for.
	widestHalo = 4
)

// sampler gives each integer and address in a loop's body a value. What it cannot compute gets an arbitrary one.
type sampler struct {
	// arbitrary numbers the values that are not computed. The samplers of one loop share it.
	arbitrary map[ir.Value]int64
	// The counter is that many iterations on.
	counter  ir.Value
	distance int64
	known    map[ir.Value]int64
}

// scramble maps different numbers to large ones that are far apart.
func scramble(n int64) int64 { return int64(uint64(n+1) * 0x9e3779b97f4a7c15 >> 24) }

func (s *sampler) of(v ir.Value) int64 {
	if _, isKnown := s.known[v]; !isKnown {
		s.known[v] = s.compute(v)
	}
	return s.known[v]
}

func (s *sampler) compute(v ir.Value) int64 {
	if n, isConstant := ir.AsInt(v); isConstant {
		return n
	}
	switch o := v.(type) {
	case *ir.Cast:
		return s.of(o.Value)
	case *ir.GetMember:
		return s.of(o.Base) + o.Field().Offset
	case *ir.PtrStride:
		return s.of(o.Base) + s.of(o.Index)*o.Type().Elem.Size()
	case *ir.Load:
		return scramble(s.of(o.Address))
	case *ir.Select:
		// A subscript that is clamped at the edges mostly takes the arm that varies.
		if ir.Is[*ir.IntConst](o.Then) {
			return s.of(o.Else)
		}
		return s.of(o.Then)
	case *ir.Binary:
		return s.combine(o)
	}
	if _, isNumbered := s.arbitrary[v]; !isNumbered {
		s.arbitrary[v] = scramble(int64(len(s.arbitrary)))
	}
	if v == s.counter {
		return s.arbitrary[v] + s.distance
	}
	return s.arbitrary[v]
}

func (s *sampler) combine(o *ir.Binary) int64 {
	x, y := s.of(o.X), s.of(o.Y)
	switch o.Operator {
	case ir.Add:
		return x + y
	case ir.Sub:
		return x - y
	case ir.Mul:
		return x * y
	case ir.ShiftLeft:
		return x << (y & 63)
	case ir.Rem, ir.And:
		// These mostly wrap a subscript around, which leaves all but a few as they are.
		return x
	}
	return scramble(x ^ scramble(y))
}

// reads is the loads of a loop from the program's data.
type reads struct {
	loop      *ir.Loop
	loads     []*ir.Load
	arbitrary map[ir.Value]int64
}

func readsOf(loop *ir.Loop) reads {
	isOfVariable := func(load *ir.Load) bool { return flow.IsLocal(flow.Root(load.Address)) }
	return reads{loop, slices.DeleteFunc(ir.All[*ir.Load](loop.Body), isOfVariable), map[ir.Value]int64{}}
}

// addresses returns where each load reads, some iterations further along one dimension.
func (r reads) addresses(dimension int, distance int64) (addresses []int64) {
	s := &sampler{r.arbitrary, r.loop.Body.Params[dimension], distance, map[ir.Value]int64{}}
	for _, load := range r.loads {
		addresses = append(addresses, s.of(load.Address))
	}
	return addresses
}

// areSharedAcross reports whether iterations that are near in a dimension read the same lines. That counts only for
// loads which differ along the last dimension, since a warp takes any other as one.
func (r reads) areSharedAcross(dimension int) bool {
	last := len(r.loop.Dimensions) - 1
	here, nextLane := r.addresses(last, 0), r.addresses(last, 1)
	sorted := slices.Sorted(slices.Values(here))
	for distance := int64(1); distance <= widestHalo; distance++ {
		for i, address := range r.addresses(dimension, distance) {
			nearest, _ := slices.BinarySearch(sorted, address-lineBytes+1)
			if here[i] != nextLane[i] && nearest < len(sorted) && sorted[nearest] < address+lineBytes {
				return true
			}
		}
	}
	return false
}

// areSharedByAll reports whether every iteration of the last dimension reads the same data in a loop of its own.
func (r reads) areSharedByAll() bool {
	last := len(r.loop.Dimensions) - 1
	here, nextLane := r.addresses(last, 0), r.addresses(last, 1)
	inInnerLoop := map[ir.Value]bool{}
	r.loop.Body.Walk(func(o ir.Op) bool {
		if loops.IsLoop(o) {
			maps.Copy(inInnerLoop, flow.Alone(o).Defined())
		}
		return !loops.IsLoop(o)
	})
	for i, load := range r.loads {
		if here[i] == nextLane[i] && inInnerLoop[load.Address] {
			return true
		}
	}
	return false
}
