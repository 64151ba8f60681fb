package depend

import (
	"maps"
	"slices"

	"accgo/internal/ir"
)

// A read is covered if its own iteration of a loop has surely written all that it reads, as with scratch arrays:
//
//	for (i...) {
//	  w[0] = 0;
//	  for (k = 1; k < m; k++) w[k] = w[k-1] + a[i][k];
//	  for (k = 0; k < m; k++) b[i][k] = w[m-1-k];
//	}
//
// What one write has stored by the time of the read is a box, with an interval for each coordinate. The read is
// covered if it lies in boxes that adjoin along one coordinate. The coordinates are first the bytes from the root,
// and then the subscripts and members of the path.

// interval is the integers from low up to, but not including, high. It is empty if high is not the greater.
type interval struct{ low, high poly }

type box []interval

// coordinate is one way to tell where an access is.
type coordinate struct {
	start poly
	size  int64
	// limit is a number that no valid access goes beyond, or 0. If there is one, none starts below 0.
	limit int64
}

// coverage is the proof that one read is covered.
type coverage struct {
	*proof
	read *access
	// depth is that of the loop's innermost counter.
	depth int
	// before and after have the loop's writes to the read's memory, by where they stand in the source.
	before, after []*access
}

// isCovered reports whether each iteration of a loop writes all that a read in it reads, before it does so.
func (n *Nest) isCovered(read *access, loop *ir.Loop) bool {
	counters := n.counters[loop]
	c := &coverage{read: read, depth: counters[len(counters)-1].depth}
	writes := &c.before
	for _, a := range n.accesses {
		if a == read {
			writes = &c.after
		}
		if a.Writes && a.root == read.root && a.pointer() == read.pointer() && a.isIn(loop) && a.dominates(read) {
			*writes = append(*writes, a)
		}
	}
	if slices.ContainsFunc(c.before, func(write *access) bool { return write.surelyFills(read) }) {
		return true
	}
	c.proof = &proof{Nest: n, known: n.knownWhenRun(read), isStatic: true}
	return c.isCoveredIn(byteCoordinates) || c.isCoveredIn(c.pathCoordinates)
}

// surelyFills reports whether a write that comes before a read in the source stores, by itself, all that it reads.
func (a *access) surelyFills(read *access) bool {
	return a.dominates(read) && a.sharedCounters(read) == len(a.counters) && a.holds(read)
}

// dominates reports whether an access has surely run when another does, if it comes earlier in the source.
func (a *access) dominates(other *access) bool { return slices.Contains(other.regions, a.anchor) }

// holds reports whether an access has all the bytes of another, when their symbols have the same values.
func (a *access) holds(other *access) bool {
	isExact := len(a.last().offset().needs)+len(other.last().offset().needs) == 0
	return a.root == other.root && 0 < other.Size && other.Size <= a.Size && isExact && a.key() == other.key()
}

// sharedCounters returns how many counters are around both of two accesses.
func (a *access) sharedCounters(other *access) (count int) {
	for count < min(len(a.counters), len(other.counters)) && a.counters[count] == other.counters[count] {
		count++
	}
	return count
}

func byteCoordinates(a *access) []coordinate {
	return []coordinate{{start: a.last().offset().poly, size: a.Size, limit: objectSize(a.place)}}
}

// pathCoordinates returns nil unless an access goes by a path like the read's.
func (c *coverage) pathCoordinates(a *access) (coordinates []coordinate) {
	isAlike := func(x, y step) bool { return x.stride == y.stride }
	if a.Size < c.read.Size || !slices.EqualFunc(a.last().steps, c.read.last().steps, isAlike) {
		return nil
	}
	for _, s := range a.last().steps {
		coordinates = append(coordinates, coordinate{start: s.index.poly, size: 1})
	}
	return coordinates
}

func (c *coverage) isCoveredIn(coordinatesOf func(*access) []coordinate) bool {
	wanted := coordinatesOf(c.read)
	var boxes []box
	for i, write := range slices.Concat(c.before, c.after) {
		if at := coordinatesOf(write); at != nil && write.Size > 0 && c.isExact(write) {
			boxes = append(boxes, c.boxesOf(write, at, i < len(c.before))...)
		}
	}
	// A read whose place is in doubt needs the whole object.
	if c.read.Size == 0 || !c.isExact(c.read) {
		if len(wanted) != 1 || wanted[0].limit == 0 {
			return false
		}
		wanted = []coordinate{{start: poly{}, size: wanted[0].limit}}
	}
	for axis := range wanted {
		if c.isSpanned(wanted[axis], c.intervalsAlong(axis, wanted, boxes)) {
			return true
		}
	}
	return false
}

// isExact reports whether no subscript or count of an access can wrap.
func (c *coverage) isExact(a *access) bool {
	needs := a.last().offset().needs
	for _, counter := range a.counters[c.depth:] {
		needs = append(needs, counter.needs...)
	}
	return c.require(needs...)
}

// boxesOf returns what a write has stored by the time of the read. That is in this iteration of the innermost loop
// around both, if it comes first, and in the earlier iterations.
func (c *coverage) boxesOf(write *access, at []coordinate, comesFirst bool) (boxes []box) {
	shared := write.sharedCounters(c.read)
	counts := map[*symbol]poly{}
	for _, own := range write.counters[shared:] {
		count := own.high.shifted(1)
		// A count is right only for a loop that runs. With a unit step it is otherwise at most 0.
		if c.depthOf(count) > shared || !c.require(own.high) && !c.isEmptyUnlessRun(own, write, shared) {
			return nil
		}
		counts[own.symbol] = count
	}
	if now := c.sweep(at, counts, shared); comesFirst && now != nil {
		boxes = append(boxes, now)
	}
	around := write.counters[shared-1]
	isInEachIteration := slices.Index(write.regions, write.anchor) < slices.Index(write.regions, around.loop.Body)
	varies := func(count poly) bool { return c.depthOf(count) >= shared }
	if shared > c.depth && isInEachIteration && !slices.ContainsFunc(slices.Collect(maps.Values(counts)), varies) {
		counts[around.symbol] = around.poly()
		if earlier := c.sweep(at, counts, shared-1); earlier != nil {
			boxes = append(boxes, earlier)
		}
	}
	return boxes
}

// isEmptyUnlessRun reports whether the box of a write is empty if one of its own loops does not run.
func (c *coverage) isEmptyUnlessRun(own *counter, write *access, shared int) bool {
	isOnlyDoubt := !slices.ContainsFunc(write.counters[shared:], func(other *counter) bool {
		return other != own && !c.require(other.high)
	})
	return own.hasUnitStep && isOnlyDoubt && write.last().offset().has(own.symbol)
}

// sweep returns the box that an access fills as some counters each go from 0 to their counts, or nil if it leaves
// gaps. Only symbols up to a depth keep their values meanwhile.
func (c *coverage) sweep(at []coordinate, counts map[*symbol]poly, depth int) (swept box) {
	used := map[*symbol]bool{}
	for _, x := range at {
		var moving []*symbol
		for _, s := range c.symbolsOf(x.start) {
			if s.depth <= depth {
				continue
			}
			if counts[s] == nil || used[s] {
				return nil
			}
			used[s] = true
			moving = append(moving, s)
		}
		filled, isDense := c.sweepAlong(x, moving, counts)
		if !isDense {
			return nil
		}
		swept = append(swept, filled)
	}
	// A counter that moves nothing must still run once.
	for s, count := range counts {
		if !used[s] && !c.require(count.shifted(-1)) {
			return nil
		}
	}
	return swept
}

// sweepAlong takes the counters in the order in which each one's stride is the length filled so far.
func (c *coverage) sweepAlong(x coordinate, moving []*symbol, counts map[*symbol]poly) (filled interval, isDense bool) {
	low, length := x.start, constant(x.size)
	for len(moving) > 0 {
		next := slices.IndexFunc(moving, func(s *symbol) bool {
			stride, _, _ := low.split(s)
			return stride.equals(length) || stride.equals(length.scaled(-1))
		})
		if next < 0 {
			return interval{}, false
		}
		s := moving[next]
		stride, rest, _ := low.split(s)
		low = rest
		if !stride.equals(length) {
			low = rest.plus(stride.times(counts[s].shifted(-1)))
		}
		length = length.times(counts[s])
		moving = slices.Delete(moving, next, next+1)
	}
	return interval{low, low.plus(length)}, true
}

// intervalsAlong returns one interval of each box that holds the read in all the other coordinates.
func (c *coverage) intervalsAlong(axis int, wanted []coordinate, boxes []box) (intervals []interval) {
	for _, b := range boxes {
		holds := true
		for i, x := range wanted {
			holds = holds && (i == axis || c.startsBy(b[i], x) && c.reaches(b[i], x))
		}
		if holds {
			intervals = append(intervals, b[axis])
		}
	}
	return intervals
}

// isSpanned looks for a chain of intervals from the start of a coordinate to its end, in which each begins no later
// than the one before ends. Such a chain has no gap, even if some of them are empty.
func (c *coverage) isSpanned(x coordinate, intervals []interval) bool {
	isTried := make([]bool, len(intervals))
	var extend func(mayFollow func(interval) bool) bool
	extend = func(mayFollow func(interval) bool) bool {
		for i, link := range intervals {
			if isTried[i] || !mayFollow(link) {
				continue
			}
			isTried[i] = true
			if c.reaches(link, x) || extend(func(next interval) bool { return c.require(link.high.minus(next.low)) }) {
				return true
			}
		}
		return false
	}
	return extend(func(first interval) bool { return c.startsBy(first, x) })
}

func (c *coverage) startsBy(i interval, x coordinate) bool {
	return x.limit > 0 && c.require(i.low.scaled(-1)) || c.require(x.start.minus(i.low))
}

func (c *coverage) reaches(i interval, x coordinate) bool {
	return x.limit > 0 && c.require(i.high.shifted(-x.limit)) || c.require(i.high.minus(x.start).shifted(-x.size))
}
