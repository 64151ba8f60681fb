package ir

import "slices"

// Walk calls visit on each op of a region in order, and on the ops inside those for which it returns true.
func (r *Region) Walk(visit func(Op) bool) {
	if r == nil {
		return
	}
	for _, o := range r.Ops {
		if visit(o) {
			for _, inner := range o.Regions() {
				inner.Walk(visit)
			}
		}
	}
}

// All returns the ops of one type in a region, at any depth, outer ones first.
func All[O Op](r *Region) []O {
	var found []O
	r.Walk(func(o Op) bool {
		if match, ok := o.(O); ok {
			found = append(found, match)
		}
		return true
	})
	return found
}

// Size counts the ops of a region, at any depth.
func (r *Region) Size() (ops int) {
	r.Walk(func(Op) bool {
		ops++
		return true
	})
	return ops
}

// Has reports whether a region holds an op of one type, at any depth.
func Has[O Op](r *Region) bool { return r.Contains(func(o Op) bool { return Is[O](o) }) }

// Contains reports whether an op of the region, at any depth, passes a test.
func (r *Region) Contains(test func(Op) bool) bool {
	found := false
	r.Walk(func(o Op) bool {
		found = found || test(o)
		return !found
	})
	return found
}

// EachUse calls visit with each place in a region that holds a value. user is nil for a region's result.
func (r *Region) EachUse(visit func(user Op, place *Value)) {
	if r == nil {
		return
	}
	for _, o := range r.Ops {
		for _, place := range o.Operands() {
			if *place != nil {
				visit(o, place)
			}
		}
		for _, inner := range o.Regions() {
			inner.EachUse(visit)
		}
	}
	if r.Result != nil {
		visit(nil, &r.Result)
	}
}

// Replace changes the uses of values in a region.
func (r *Region) Replace(replacements map[Value]Value) {
	if len(replacements) == 0 {
		return
	}
	r.EachUse(func(_ Op, place *Value) {
		for replacements[*place] != nil {
			*place = replacements[*place]
		}
	})
}

// Defined returns the values that a region defines, at any depth.
func (r *Region) Defined() map[Value]bool {
	defined := make(map[Value]bool, r.Size())
	addParams := func(regions ...*Region) {
		for _, region := range regions {
			if region != nil {
				for _, param := range region.Params {
					defined[param] = true
				}
			}
		}
	}
	addParams(r)
	r.Walk(func(o Op) bool {
		defined[o] = true
		addParams(o.Regions()...)
		return true
	})
	return defined
}

// Free returns the values from outside that a region uses, other than constants, in order of first use.
func (r *Region) Free() []Value {
	known := r.Defined()
	var free []Value
	r.EachUse(func(_ Op, place *Value) {
		if v := *place; !known[v] && !IsConstant(v) {
			known[v] = true
			free = append(free, v)
		}
	})
	return free
}

// Rewrite rebuilds a region, inner regions first. rewrite either appends the op it is given and
// returns nil, or builds what takes its place and returns the value, if any, that its uses get.
func (r *Region) Rewrite(rewrite func(b *Builder, o Op) Value) {
	replacements := map[Value]Value{}
	r.rewrite(rewrite, replacements)
}

func (r *Region) rewrite(rewrite func(*Builder, Op) Value, replacements map[Value]Value) {
	if r == nil {
		return
	}
	ops := r.Ops
	r.Ops = make([]Op, 0, len(ops))
	b := &Builder{Region: r}
	for _, o := range ops {
		for _, place := range o.Operands() {
			if replacement := replacements[*place]; replacement != nil {
				*place = replacement
			}
		}
		for _, inner := range o.Regions() {
			inner.rewrite(rewrite, replacements)
		}
		b.At = o.Pos()
		if replacement := rewrite(b, o); replacement != nil {
			replacements[o] = replacement
		}
	}
	if replacement := replacements[r.Result]; replacement != nil {
		r.Result = replacement
	}
}

// Expand is Rewrite for the ops of one type.
func Expand[O Op](r *Region, expand func(b *Builder, o O) Value) {
	r.Rewrite(func(b *Builder, o Op) Value {
		if match, ok := o.(O); ok {
			return expand(b, match)
		}
		b.Append(o)
		return nil
	})
}

// InsertBefore builds ops just before one of the region's own, at its position.
func (r *Region) InsertBefore(o Op, build func(*Builder)) { r.insert(o, 0, build) }

// InsertAfter builds ops just after one of the region's own, at its position.
func (r *Region) InsertAfter(o Op, build func(*Builder)) { r.insert(o, 1, build) }

func (r *Region) insert(o Op, distance int, build func(*Builder)) {
	b := &Builder{Region: &Region{}, At: o.Pos()}
	build(b)
	r.Ops = slices.Insert(r.Ops, slices.Index(r.Ops, o)+distance, b.Region.Ops...)
}

// Prepend puts ops at the top of the region.
func (r *Region) Prepend(ops ...Op) { r.Ops = slices.Concat(ops, r.Ops) }

// Remove takes some of the region's own ops out of it.
func (r *Region) Remove(ops ...Op) {
	r.Ops = slices.DeleteFunc(r.Ops, func(o Op) bool { return slices.Contains(ops, o) })
}

// BeforeExits builds code before each return, and before each goto that leaves the region.
func (r *Region) BeforeExits(build func(*Builder)) {
	inside := map[*Target]bool{}
	for _, label := range All[*Label](r) {
		inside[label.Target] = true
	}
	r.Rewrite(func(b *Builder, o Op) Value {
		jump, isJump := o.(*Goto)
		if Is[*Return](o) || isJump && !inside[jump.Target] {
			build(b)
		}
		b.Append(o)
		return nil
	})
}

// IsPure reports whether an op can be dropped when its result is unused.
func IsPure(o Op) bool {
	switch o := o.(type) {
	case *Alloca, *HostVariable, *GetMember, *PtrStride, *Cast, *Binary, *Compare, *Select, *MakeComplex,
		*ComplexPart, *Intrinsic, *Bounds, *BoundsPart, *GangInfo, *OnDevice, *GridValue, *Cache,
		*Splat, *LaneNumbers, *Shuffle, *Extract, *MaskBits, *FirstLanes, *VectorLoad:
		return !IsStrict(o)
	case *Load:
		return !o.Volatile && o.Ordering == NotAtomic
	case *If:
		impure := func(o Op) bool { return !IsPure(o) }
		return !slices.ContainsFunc(o.Then.Ops, impure) && (o.Else == nil || !slices.ContainsFunc(o.Else.Ops, impure))
	}
	return false
}

// RemoveUnused drops the pure ops whose results nothing uses.
func (r *Region) RemoveUnused() { r.removeUnused(make(map[Value]bool, r.Size())) }

func (r *Region) removeUnused(used map[Value]bool) {
	if r == nil {
		return
	}
	used[r.Result] = true
	var kept []Op
	for _, o := range slices.Backward(r.Ops) {
		if _, isHint := o.(*Cache); !used[o] && IsPure(o) && !isHint {
			continue
		}
		for _, inner := range o.Regions() {
			inner.removeUnused(used)
		}
		for _, place := range o.Operands() {
			used[*place] = true
		}
		kept = append(kept, o)
	}
	slices.Reverse(kept)
	r.Ops = kept
}
