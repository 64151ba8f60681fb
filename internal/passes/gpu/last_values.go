package gpu

import (
	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
)

// A spread loop may assign a scalar that is read after it. Each thread has its own copy, and so the team must agree
// on the value that the last iteration stored. Each thread keeps a timestamp beside the scalar: the position of the
// last iteration in which it stored. After the loop, the latest timestamp wins.

// lastValues is the live-out scalars of one loop.
type lastValues struct {
	// position is the variable with the position of the thread's current iteration.
	position ir.Value
	scalars  []timestamped
}

type timestamped struct{ scalar, timestamp ir.Value }

// trackLastValues finds the live-out scalars of each loop, and makes each store to one set its timestamp.
func (t *teamRewriter) trackLastValues() {
	// An outer loop's timestamp is itself a live-out scalar of the loops inside, which come later.
	isTimestamp := map[ir.Value]bool{}
	for _, loop := range ir.All[*ir.Loop](t.scope.Body) {
		if loop.IsOncePerMember {
			continue
		}
		uses := flow.UsesIn(loop.Body)
		for _, v := range loop.Body.Free() {
			isAssigned := t.classes.scalars[v] && partialIndex(loop, v) < 0 && uses.Through(v).Writes
			if isAssigned && (isTimestamp[v] || t.isLiveAfter(loop, v)) {
				timestamp := t.addTimestamp(loop, v)
				isTimestamp[timestamp] = true
			}
		}
	}
	// The end of each loop will read its scalars and their timestamps, so those must leave single-threaded sections.
	uses := t.classes.uses
	for loop, last := range t.lastValues {
		for _, s := range last.scalars {
			uses[s.scalar] = append(uses[s.scalar], loop)
			uses[s.timestamp] = append(uses[s.timestamp], loop)
		}
	}
}

// isLiveAfter allows for a partial result whose address is taken, since liveness does not follow addresses.
func (t *teamRewriter) isLiveAfter(loop *ir.Loop, scalar ir.Value) bool {
	return !t.classes.uses.IsPlainScalar(scalar) || flow.IsLiveAfter(t.scope.Body, loop, scalar)
}

func (t *teamRewriter) addTimestamp(loop *ir.Loop, scalar ir.Value) ir.Value {
	last := t.lastValues[loop]
	if last == nil {
		last = &lastValues{position: t.newCounter()}
		t.lastValues[loop] = last
	}
	timestamp := t.newCounter()
	last.scalars = append(last.scalars, timestamped{scalar, timestamp})
	ir.Expand(loop.Body, func(b *ir.Builder, store *ir.Store) ir.Value {
		b.Append(store)
		if store.Address == scalar {
			b.Store(b.Load(last.position), timestamp)
		}
		return nil
	})
	return timestamp
}

func (t *teamRewriter) newCounter() ir.Value {
	variable := t.prologue.Temporary(ir.Long)
	t.classes.scalars[variable] = true
	return variable
}

// reset starts the timestamps below any position. If no iteration stores, the first thread's value wins.
func (last *lastValues) reset(b *ir.Builder, team ir.Team) {
	for _, s := range last.scalars {
		b.Store(b.Select(isFirstThreadOf(b, team), ir.Index(-1), ir.Index(-2)), s.timestamp)
	}
}

// shareLastValues gives every thread of a team the value of each scalar that has the latest timestamp.
func (g *code) shareLastValues(b *ir.Builder, last *lastValues, team, member ir.Team) {
	for _, s := range last.scalars {
		own := b.Load(s.timestamp)
		isLatest := b.Compare(ir.Equal, own, g.reduce(b, team, member, ir.Max, own))
		latest := mapWords(b, b.Load(s.scalar), func(word ir.Value) ir.Value {
			return g.reduce(b, team, member, ir.Or, b.Select(isLatest, word, ir.Number(ir.Unsigned, 0)))
		})
		b.Store(latest, s.scalar)
	}
}
