package simd

import (
	"slices"

	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
)

const (
	// mostOps bounds a body with its routines inlined, and so the time that compiling it takes.
	mostOps = 6000
	// mostScalars bounds the objects that are copied member by member.
	mostScalars = 64
)

// structurer copies code into the few forms that the rest of the package knows: If with no result, For,
// Break, Continue, and ops on scalars.
type structurer struct {
	gain func(*ir.Loop) float64
	// gains holds what each loop that was an ir.Loop would gain from having the lanes itself.
	gains     map[ir.Op]float64
	hostParts map[string]hostPart
	callers   []*ir.Function
	ops       int
}

func (s *structurer) copyOf(source *ir.Region, values map[ir.Value]ir.Value) *ir.Region {
	region := source.Clone(values)
	for _, loop := range ir.All[*ir.Loop](source) {
		s.gains[values[loop].(ir.Op)] = s.gain(loop)
	}
	region.Rewrite(s.simplify)
	return region
}

func (s *structurer) simplify(b *ir.Builder, o ir.Op) ir.Value {
	if s.ops++; s.ops > mostOps {
		refuse("its body is too large")
	}
	switch o := o.(type) {
	case *ir.Describe:
	case *ir.Call:
		return s.inline(b, o)
	case *ir.Loop:
		s.sequential(b, o)
	case *ir.Switch:
		expandSwitch(b, o)
	case *ir.Copy:
		expandCopy(b, o)
	case *ir.Fill:
		expandFill(b, o)
	case *ir.If:
		return withoutResult(b, o)
	case *ir.Goto, *ir.Label:
		refuse("it has a 'goto'")
	default:
		return b.Refold(o)
	}
	return nil
}

func withoutResult(b *ir.Builder, branch *ir.If) ir.Value {
	if branch.Type().Kind == ir.VoidKind {
		if b.Append(branch); branch.Else == nil {
			branch.Else = &ir.Region{}
		}
		return nil
	}
	result := b.Temporary(branch.Type())
	for _, arm := range branch.Regions() {
		b.Into(arm, func() { b.Store(arm.Result, result) }).Result = nil
	}
	ir.Do(b, &ir.If{Condition: branch.Condition, Then: branch.Then, Else: branch.Else})
	return b.Load(result)
}

func when(b *ir.Builder, condition ir.Value, then func()) {
	ir.Do(b, &ir.If{Condition: condition, Then: b.Block(then), Else: &ir.Region{}})
}

// once makes a block that Break and Continue leave.
func once(b *ir.Builder, body *ir.Region) {
	ir.Do(b, &ir.For{BodyFirst: true, Condition: &ir.Region{Result: ir.Truth(false)}, Body: body, Step: &ir.Region{}})
}

func isOnce(loop *ir.For) bool {
	return loop.BodyFirst && ir.IsInt(loop.Condition.Result, 0) && len(loop.Condition.Ops) == 0
}

func is[O ir.Op](o ir.Op) bool {
	_, ok := o.(O)
	return ok
}

// hasJump reports whether a loop's body has a jump of one kind that belongs to that loop.
func hasJump[Jump ir.Op](body *ir.Region) (found bool) {
	body.Walk(func(o ir.Op) bool {
		found = found || is[Jump](o)
		return !is[*ir.For](o)
	})
	return found
}

// mayJump reports whether an op may leave the innermost loop's iteration.
func mayJump(o ir.Op) bool {
	return hasJump[*ir.Break](flow.Alone(o)) || hasJump[*ir.Continue](flow.Alone(o))
}

// removeFinalJumps turns "if (c) { a; jump; } b" into "if (c) a; else b", in code that ends where the jump goes.
func removeFinalJumps[Jump ir.Op](r *ir.Region, replace func(*ir.Builder, Jump)) {
	for i, o := range r.Ops {
		if jump, ok := o.(Jump); ok {
			r.Ops = r.Ops[:i]
			replace(&ir.Builder{Region: r, At: o.Pos()}, jump)
			return
		}
		branch, ok := o.(*ir.If)
		if !ok {
			continue
		}
		rest := r.Ops[i+1:]
		switch {
		case alwaysJumps[Jump](branch.Then):
			branch.Else.Ops = append(branch.Else.Ops, rest...)
		case alwaysJumps[Jump](branch.Else):
			branch.Then.Ops = append(branch.Then.Ops, rest...)
		case len(rest) > 0:
			continue
		}
		r.Ops = r.Ops[:i+1]
		removeFinalJumps(branch.Then, replace)
		removeFinalJumps(branch.Else, replace)
		return
	}
}

func alwaysJumps[Jump ir.Op](r *ir.Region) bool {
	return slices.ContainsFunc(r.Ops, func(o ir.Op) bool {
		branch, ok := o.(*ir.If)
		return is[Jump](o) || ok && alwaysJumps[Jump](branch.Then) && alwaysJumps[Jump](branch.Else)
	})
}

func removeFinalContinues(body *ir.Region) {
	removeFinalJumps(body, func(*ir.Builder, *ir.Continue) {})
}

func (s *structurer) inline(b *ir.Builder, call *ir.Call) ir.Value {
	callee, ok := call.Callee.(*ir.Function)
	switch {
	case ok && callee.IsPure:
		b.Append(call)
		return nil
	case s.splitHostArithmetic(b, call):
		return nil
	case !ok || callee.Body == nil:
		refuse("it calls a function that is not compiled with it")
	case slices.Contains(s.callers, callee):
		refuse("it calls the recursive function '" + callee.SourceName + "'")
	}
	values := map[ir.Value]ir.Value{}
	for i, param := range callee.Body.Params {
		values[param] = call.Args[i]
	}
	s.callers = append(s.callers, callee)
	body := s.copyOf(callee.Body, values)
	s.callers = s.callers[:len(s.callers)-1]

	var result ir.Value
	if call.Type().Kind != ir.VoidKind {
		result = b.Temporary(call.Type())
	}
	yield := func(b *ir.Builder, ret *ir.Return) {
		if ret.Value != nil {
			b.Store(ret.Value, result)
		}
	}
	if removeFinalJumps(body, yield); body.Contains(is[*ir.Return]) {
		returnByBreaking(b, body, yield)
	} else {
		b.Append(body.Ops...)
	}
	if result == nil {
		return nil
	}
	return b.Load(result)
}

// returnByBreaking appends a routine's body, in which each return leaves the loops around it one by one.
func returnByBreaking(b *ir.Builder, body *ir.Region, yield func(*ir.Builder, *ir.Return)) {
	returned := b.Slot(ir.Truth(false))
	setsFlag := func(o ir.Op) bool {
		store, ok := o.(*ir.Store)
		return ok && store.Address == returned
	}
	body.Rewrite(func(b *ir.Builder, o ir.Op) ir.Value {
		if ret, ok := o.(*ir.Return); ok {
			yield(b, ret)
			b.Store(ir.Truth(true), returned)
			ir.Do(b, &ir.Break{})
			return nil
		}
		b.Append(o)
		if loop, ok := o.(*ir.For); ok && loop.Body.Contains(setsFlag) {
			when(b, b.Load(returned), func() { ir.Do(b, &ir.Break{}) })
		}
		return nil
	})
	once(b, body)
}

// sequential turns an inner loop construct into plain loops.
func (s *structurer) sequential(b *ir.Builder, loop *ir.Loop) {
	counters := map[ir.Value]ir.Value{}
	var nest func(depth int)
	nest = func(depth int) {
		if depth == len(loop.Dimensions) {
			loop.Body.Replace(counters)
			b.Append(loop.Body.Ops...)
			return
		}
		d := loop.Dimensions[depth]
		made := b.Iterate(d, ir.Index(0), d.Count, func(counter ir.Value) {
			counters[loop.Body.Params[depth]] = counter
			nest(depth + 1)
		})
		if depth == len(loop.Dimensions)-1 {
			s.gains[made] = s.gains[loop]
		}
	}
	nest(0)
}

// expandSwitch makes each case a block that runs if it matches or the one before it ran to its end.
func expandSwitch(b *ir.Builder, choice *ir.Switch) {
	matches, anyMatches := map[ir.Op]ir.Value{}, ir.Truth(false)
	for _, label := range ir.All[*ir.Case](choice.Body) {
		if !slices.Contains(choice.Body.Ops, ir.Op(label)) || hasJump[*ir.Continue](choice.Body) {
			refuse("it has a 'switch' that is not a plain list of cases")
		}
		if label.Low != nil {
			matches[label] = b.Binary(ir.And, b.Compare(ir.GreaterEqual, choice.Value, label.Low), b.Compare(ir.LessEqual, choice.Value, label.High))
			anyMatches = b.Binary(ir.Or, anyMatches, matches[label])
		}
	}
	once(b, b.Block(func() {
		entered, block := ir.Truth(false), &ir.Region{}
		for _, o := range choice.Body.Ops {
			switch {
			case is[*ir.Alloca](o):
				b.Append(o)
			case !is[*ir.Case](o):
				block.Ops = append(block.Ops, o)
			default:
				if matches[o] == nil {
					matches[o] = b.Not(anyMatches)
				}
				entered, block = b.Binary(ir.Or, entered, matches[o]), &ir.Region{}
				ir.Do(b, &ir.If{Condition: entered, Then: block, Else: &ir.Region{}})
			}
		}
	}))
}

// wholeObject returns an address as a pointer to the one object that some bytes at it make up.
func wholeObject(address, bytes ir.Value) ir.Value {
	for !ir.IsInt(bytes, address.Type().Elem.Size()) {
		cast, ok := address.(*ir.Cast)
		if !ok || cast.Value.Type().Kind != ir.PointerKind {
			refuse("it copies or fills part of an object")
		}
		address = cast.Value
	}
	return address
}

// scalarsAt returns the address of each scalar in an object.
func scalarsAt(b *ir.Builder, address ir.Value) (scalars []ir.Value) {
	add := func(part ir.Value) {
		if scalars = append(scalars, scalarsAt(b, part)...); len(scalars) > mostScalars {
			refuse("it copies a large object")
		}
	}
	switch t := address.Type().Elem; {
	case t.Kind == ir.ArrayKind:
		for i := range t.Len {
			add(b.Stride(b.Decay(address), ir.Index(i)))
		}
	case t.Kind == ir.RecordKind && isPlain(t.Record):
		for i := range t.Record.Fields {
			add(b.Member(address, i))
		}
	case t.Kind == ir.ComplexKind && !t.Is(ir.Volatile):
		re, im := partsAt(b, address)
		add(re)
		add(im)
	case fitsLane(t) && !t.Is(ir.Volatile):
		return []ir.Value{address}
	default:
		refuseType("it copies a", t)
	}
	return scalars
}

// isPlain reports whether each byte of a record belongs to at most one member.
func isPlain(record *ir.Record) bool {
	return !record.IsUnion && !slices.ContainsFunc(record.Fields, func(field ir.Field) bool { return field.Width > 0 })
}

// anyBytes is how a copy accesses memory.
var anyBytes = ir.Access{Align: 1, MayAlias: true}

func expandCopy(b *ir.Builder, o *ir.Copy) {
	to, from := wholeObject(o.To, o.Bytes), wholeObject(o.From, o.Bytes)
	if !ir.Same(to.Type(), from.Type()) {
		refuse("it copies bytes between different types")
	}
	var values []ir.Value
	for _, address := range scalarsAt(b, from) {
		values = append(values, ir.Emit(b, address.Type().Elem.Unqualified(), &ir.Load{Address: address, Access: anyBytes}))
	}
	for i, address := range scalarsAt(b, to) {
		ir.Do(b, &ir.Store{Value: values[i], Address: address, Access: anyBytes})
	}
}

func expandFill(b *ir.Builder, o *ir.Fill) {
	if !ir.IsInt(o.Byte, 0) {
		refuse("it fills memory with a byte other than zero")
	}
	var zero func(object ir.Value)
	zero = func(object ir.Value) {
		if t := object.Type().Elem; t.Kind == ir.ArrayKind && t.Size() > mostScalars {
			b.Count(ir.Index(0), ir.Index(t.Len), func(i ir.Value) { zero(b.Stride(b.Decay(object), i)) })
			return
		}
		for _, address := range scalarsAt(b, object) {
			ir.Do(b, &ir.Store{Value: ir.Number(address.Type().Elem.Unqualified(), 0), Address: address, Access: anyBytes})
		}
	}
	zero(wholeObject(o.Address, o.Bytes))
}
