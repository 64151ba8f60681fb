package check

import (
	"slices"

	"accgo/internal/abi"
	"accgo/internal/abi/hook"
	"accgo/internal/abi/rt"
	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
	"accgo/internal/source"
)

// check is one access that the checker is to hear of.
type check struct {
	// hook is "read" or "write".
	hook string
	// address is the operand, which the hook may redirect.
	address     *ir.Value
	base, bytes ir.Value
	site        ir.Value
}

// accessesOf returns the accesses of an op, with no base or site.
func accessesOf(o ir.Op) []check {
	size := func(address ir.Value) ir.Value { return ir.Index(address.Type().Elem.Size()) }
	switch o := o.(type) {
	case *ir.Load:
		return []check{{hook: "read", address: &o.Address, bytes: size(o.Address)}}
	case *ir.Store:
		return []check{{hook: "write", address: &o.Address, bytes: size(o.Address)}}
	case *ir.AtomicUpdate:
		write := check{hook: "write", address: &o.Address, bytes: size(o.Address)}
		if isExchange := len(flow.UsesIn(o.Body)[o.Body.Params[0]]) == 0; isExchange {
			return []check{write}
		}
		return []check{{hook: "read", address: &o.Address, bytes: write.bytes}, write}
	case *ir.Copy:
		return []check{{hook: "read", address: &o.From, bytes: o.Bytes}, {hook: "write", address: &o.To, bytes: o.Bytes}}
	case *ir.Fill:
		return []check{{hook: "write", address: &o.Address, bytes: o.Bytes}}
	}
	return nil
}

// needsCheck is false of private storage that no iterations share, of constants, and of the C
// library's own data, such as errno.
func (s *sanitizer) needsCheck(address ir.Value) bool {
	root := flow.Root(address)
	if call, ok := flow.Origin(address).(*ir.Call); ok && flow.HostFunctionOf(call.Callee) != "" && len(call.Args) == 0 {
		return false
	}
	if global, ok := root.(*ir.Global); ok {
		return global.HasDeviceCopy()
	}
	return !flow.IsLocal(root) || s.tracked[root]
}

// planChecks leaves out the bodies of host constructs, which have their own turn.
func (s *sanitizer) planChecks(region *ir.Region, flags int64) {
	region.Walk(func(o ir.Op) bool {
		switch o := o.(type) {
		case *ir.Compute, *ir.Data:
			return false
		case *ir.Critical:
			s.planChecks(o.Body, abi.CheckAtomic)
			return false
		}
		for _, access := range accessesOf(o) {
			if address := *access.address; s.needsCheck(address) {
				facts := s.factsOf(flow.Root(address))
				update := s.updateAt(o)
				facts.at, facts.reducer = placeOf(o, address), update.reducer
				facts.flags = flags | s.accessFlags(o, access.hook) | abi.FlagIf(update.isCaptured, abi.CheckCapture)
				access.base, access.site = flow.Root(address), s.checkSite(facts)
				s.checks[o] = append(s.checks[o], access)
			}
		}
		return true
	})
}

// placeOf prefers the place of the subscript or member, since a store has that of its value's end.
func placeOf(o ir.Op, address ir.Value) source.Pos {
	if _, isLoad := o.(*ir.Load); !isLoad && flow.Base(address) != nil {
		return address.(ir.Op).Pos()
	}
	return o.Pos()
}

func (s *sanitizer) accessFlags(o ir.Op, hook string) int64 {
	switch o := o.(type) {
	case *ir.Load:
		keepsBits := o.Type().Kind == ir.IntKind && o.Type().Name == "" && slices.ContainsFunc(s.uses[o.Address], func(user ir.Op) bool {
			_, isStore := user.(*ir.Store)
			return isStore
		})
		return abi.FlagIf(o.Ordering != ir.NotAtomic, abi.CheckAtomic) | abi.FlagIf(keepsBits, abi.CheckBits)
	case *ir.Store:
		return abi.FlagIf(o.Ordering != ir.NotAtomic, abi.CheckAtomic)
	case *ir.AtomicUpdate:
		return abi.CheckAtomic
	case *ir.Copy:
		return abi.FlagIf(hook == "read" && o.From.Type().Elem.Kind == ir.RecordKind, abi.CheckAggregate)
	}
	return 0
}

// sameValue reports whether two values are computed alike.
func sameValue(a, b ir.Value) bool {
	x, isOp := a.(ir.Op)
	y, alsoOp := b.(ir.Op)
	if n, isNumber := ir.AsInt(a); a == b || !isOp || !alsoOp {
		return a == b || isNumber && ir.IsInt(b, n)
	}
	switch x := x.(type) {
	case *ir.GetMember:
		y, ok := y.(*ir.GetMember)
		return ok && x.Index == y.Index && sameValue(x.Base, y.Base)
	case *ir.Binary:
		y, ok := y.(*ir.Binary)
		return ok && x.Operator == y.Operator && sameValue(x.X, y.X) && sameValue(x.Y, y.Y)
	case *ir.Load, *ir.PtrStride, *ir.Cast:
		return ir.Same(a.Type(), b.Type()) && slices.EqualFunc(x.Operands(), y.Operands(), func(p, q *ir.Value) bool { return sameValue(*p, *q) })
	}
	return false
}

var reducers = map[string]string{"-": "+", "fmuladd": "+", "fmax": "max", "fmin": "min", "+": "+", "*": "*", "&": "&", "|": "|", "^": "^"}

// updateOf returns the operator and the load by which a store updates its own place, or "".
func updateOf(store *ir.Store) (reducer string, old ir.Value) {
	strip := func(v ir.Value) ir.Value {
		if cast, ok := v.(*ir.Cast); ok {
			return cast.Value
		}
		return v
	}
	var operands []ir.Value
	switch o := strip(store.Value).(type) {
	case *ir.Binary:
		reducer, operands = reducers[string(o.Operator)], []ir.Value{o.X, o.Y}
	case *ir.Intrinsic:
		reducer, operands = reducers[o.Name], o.Args
	}
	for _, operand := range operands {
		if load, ok := strip(operand).(*ir.Load); ok && sameValue(load.Address, store.Address) {
			return reducer, load
		}
	}
	return "", nil
}

// update is a statement such as x += y.
type update struct {
	reducer string
	// isCaptured says that the value of x is put to use, which neither a reduction nor a plain
	// atomic update would keep right.
	isCaptured bool
}

func (s *sanitizer) updateAt(o ir.Op) update {
	if s.updates != nil {
		return s.updates[o]
	}
	s.updates = map[ir.Value]update{}
	olds := map[ir.Value]bool{}
	for _, store := range ir.All[*ir.Store](s.body) {
		_, old := updateOf(store)
		olds[old] = true
	}
	loads := slices.DeleteFunc(ir.All[*ir.Load](s.body), func(load *ir.Load) bool { return olds[load] })
	for _, store := range ir.All[*ir.Store](s.body) {
		if reducer, old := updateOf(store); reducer != "" {
			u := update{reducer, len(s.uses[old]) > 1 || len(s.uses[store.Value]) > 1}
			// The value may also be read by another statement, as in list[count] = i; count++.
			for _, load := range loads {
				if sameValue(load.Address, store.Address) {
					u.isCaptured, s.updates[load] = true, update{isCaptured: true}
				}
			}
			s.updates[store], s.updates[old] = u, u
		}
	}
	return s.updates[o]
}

func (s *sanitizer) checkOnHost(b *ir.Builder, c check) {
	if !flow.IsLocal(c.base) {
		s.CallRuntime(b, c.hostHook(), c.site, *c.address, c.bytes)
	}
}

func (s *sanitizer) checkAccess(b *ir.Builder, c check) {
	address := *c.address
	onDevice := b.Yielding(func() ir.Value {
		return b.Convert(s.CallRuntime(b, c.deviceHook(), c.site, address, c.base, c.bytes), address.Type())
	})
	onHost := b.Yielding(func() ir.Value {
		s.checkOnHost(b, c)
		return address
	})
	*c.address = b.Ternary(isOnSim(b), onDevice, onHost)
}

// extentOf returns the memory of an operand whose variable is at an address, and the address of its
// index 0. Rows that lie behind pointers are left out, for which start is nil.
func extentOf(b *ir.Builder, address ir.Value, operand ir.Operand) (start, base, bytes ir.Value) {
	t, count := address.Type().Elem, len(operand.Bounds)
	if count == 0 {
		return address, address, ir.Index(t.Size())
	}
	for inner, rest := t.Elem, count-1; rest > 0; inner, rest = inner.Elem, rest-1 {
		if inner.Kind == ir.PointerKind {
			return nil, nil, nil
		}
	}
	if base = address; t.Kind == ir.PointerKind {
		base = b.Load(address)
	}
	start, bytes = base, ir.Index(0)
	for i := count - 1; i >= 0; i-- {
		t = t.Elem
		stride := b.SizeOf(t, operand.Bounds[:i])
		start = b.Offset(start, b.Binary(ir.Mul, b.Part(operand.Bounds[i], ir.LowerBound), stride), ir.Byte)
		bytes = b.Binary(ir.Add, bytes, b.Binary(ir.Mul, b.Binary(ir.Sub, b.Part(operand.Bounds[i], ir.Extent), ir.Index(1)), stride))
	}
	return start, base, b.Larger(b.Binary(ir.Add, bytes, ir.Index(t.Size())), ir.Index(0))
}

// checkReduction stands for the update of the original, which recipes add later.
func (s *sanitizer) checkReduction(b *ir.Builder, private *ir.Private, owner ir.Op) {
	facts := siteFacts{at: owner.Pos(), name: private.Stem(), typ: s.operandType(private.Operand), reducer: string(private.Recipe.Operator)}
	if s.isReliedOn(private, owner) {
		onSim(b, func() { s.CallRuntime(b, hook.ImplicitReduction, s.checkSite(facts)) })
	}
	if !private.IsSectionOfPointer() && !s.needsCheck(private.Var) {
		return
	}
	if start, base, bytes := extentOf(b, private.Var, private.Operand); start != nil {
		facts.flags = abi.CheckAtomic | abi.CheckReduction
		for _, hook := range []string{"read", "write"} {
			address := start
			s.checkAccess(b, check{hook, &address, base, bytes, s.checkSite(facts)})
		}
	}
}

// isReliedOn reports whether a loop that the user calls independent needs a reduction that accgo added.
func (s *sanitizer) isReliedOn(private *ir.Private, owner ir.Op) bool {
	loop, isLoop := owner.(*ir.Loop)
	isKernels := s.owner != nil && s.owner.Construct() == ir.Kernels
	if !private.Implicit || isKernels || !isLoop || !s.isChecked(loop) || flow.IsLocal(private.Var) && s.isGangOnly(loop) {
		return false
	}
	// Inner loops may reduce into a variable that a data clause shares (section 2.9.11).
	if shared, ok := private.Var.(*ir.DevicePointer); ok && s.isOnlyReducedInto(private) &&
		slices.ContainsFunc(s.owner.Visible(shared.Host), func(entry *ir.DataEntry) bool { return !entry.Implicit }) {
		return false
	}
	// A clause on the compute construct serves the outermost loop.
	return !ir.IsReduction(private.Var) || slices.ContainsFunc(s.uses[private.Var], func(user ir.Op) bool {
		outer, ok := user.(*ir.Loop)
		return ok && outer.Directive.IsLoop()
	})
}

func (s *sanitizer) isOnlyReducedInto(private *ir.Private) bool {
	return !slices.ContainsFunc(s.uses[private], func(user ir.Op) bool {
		_, isOwner := user.(*ir.Loop)
		inner, isCopy := user.(*ir.Private)
		return !isOwner && (!isCopy || inner.Implicit)
	})
}

// findTracked looks for the private storage that is written within a checked loop and made outside it.
// depths gives the number of such loops around each variable.
func (s *sanitizer) findTracked(region *ir.Region, depths map[ir.Value]int, depth int) {
	track := func(address ir.Value, depth int) {
		variable := flow.Root(address)
		if load, ok := variable.(*ir.Load); ok {
			if section, ok := load.Address.(*ir.Private); ok && section.IsSectionOfPointer() {
				variable = section
			}
		}
		if own, isKnown := depths[variable]; isKnown && depth > own {
			s.tracked[variable] = true
		}
	}
	region.Walk(func(o ir.Op) bool {
		for _, access := range accessesOf(o) {
			if access.hook == "write" {
				track(*access.address, depth)
			}
		}
		switch o := o.(type) {
		case *ir.Alloca:
			if o.Variable != nil {
				depths[o] = depth
			}
		case *ir.Call:
			for _, arg := range o.Args {
				track(arg, depth+int(abi.FlagIf(callsParallelRoutine(o), 1)))
			}
		case *ir.Loop, *ir.Gangs:
			inner := depth + int(abi.FlagIf(s.isChecked(o), 1))
			for _, private := range flow.PrivatesOf(o) {
				if depths[private] = inner; private.Recipe.Kind == ir.ReductionRecipe {
					track(private.Var, depth)
				}
			}
			s.findTracked(o.Regions()[0], depths, inner)
			return false
		}
		return true
	})
}

func unitOf(t *ir.Type) ir.Value {
	if t = t.Innermost(); !t.IsScalar() {
		return ir.Index(1)
	}
	return ir.Index(min(t.Align(), t.Size()))
}

func (s *sanitizer) declareVariable(b *ir.Builder, variable *ir.Alloca) {
	t, facts := variable.Type().Elem, s.factsOf(variable)
	bytes := variable.Bytes
	if bytes == nil {
		bytes = ir.Index(t.Size())
	}
	facts.at, facts.flags = variable.Pos(), abi.FlagIf(t.IsScalar() && (s.owner == nil || !slices.Contains(s.owner.Results, variable.Variable)), abi.CheckTemporary)
	s.CallRuntime(b, hook.Local, s.checkSite(facts), variable, variable, bytes, unitOf(t))
}

func (s *sanitizer) declarePrivate(b *ir.Builder, private *ir.Private) {
	if start, base, bytes := extentOf(b, private, private.Operand); start != nil {
		element := private.Element()
		facts := siteFacts{at: private.Pos(), name: private.Stem(), typ: s.operandType(private.Operand)}
		facts.flags = abi.FlagIf(len(private.Bounds) == 0 && element.IsScalar(), abi.CheckTemporary)
		s.CallRuntime(b, hook.Local, s.checkSite(facts), start, base, bytes, unitOf(element))
	}
}

func (c check) deviceHook() *rt.Function {
	if c.hook == "write" {
		return hook.Write
	}
	return hook.Read
}

func (c check) hostHook() *rt.Function {
	if c.hook == "write" {
		return hook.HostWrite
	}
	return hook.HostRead
}
