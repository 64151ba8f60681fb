package region

import (
	"maps"
	"slices"

	"accgo/internal/analysis/alias"
	"accgo/internal/analysis/depend"
	"accgo/internal/analysis/flow"
	"accgo/internal/analysis/loops"
	"accgo/internal/ir"
	"accgo/internal/passes/pass"
	"accgo/internal/source"
)

// AliasVersions gives a loop of kernels a second version, if only a doubt about its pointers keeps a scalar in
// memory or a bound from being fixed. With a global sum, and a count in a struct,
//
//	for (i = 0; i < s->n; i++) sum += a[i], b[i] = 0;
//
// becomes
//
//	n = s->n, own = sum;
//	if (a[0:n] and b[0:n] reach neither s->n nor sum) {
//		for (i = 0; i < n; i++) own += a[i], b[i] = 0;
//		sum = own;
//	}
//	else the loop as it was, in order
func AliasVersions(c *pass.Context) {
	for k := range c.Constructs() {
		if k.Construct() == ir.Kernels {
			v := &versioner{Context: c, body: k.Body}
			v.analyzeBody()
			v.region(k.Body)
		}
	}
}

type versioner struct {
	*pass.Context
	body    *ir.Region
	aliases *alias.Analysis
	scalars flow.Scalars
}

func (v *versioner) analyzeBody() {
	v.aliases = v.AliasesIn(v.body)
	v.scalars = v.aliases.Scalars(v.body)
}

// region tries the outermost loops first, since their tests run least often.
func (v *versioner) region(region *ir.Region) {
	if region == nil {
		return
	}
	for _, o := range slices.Clone(region.Ops) {
		loop, _ := o.(*ir.Loop)
		repeats := loops.IsLoop(o) && (loop == nil || len(loop.Dimensions) > 0)
		if repeats && v.version(region, o) || loop != nil && loop.Mode == ir.Independent {
			continue
		}
		for _, inner := range o.Regions() {
			v.region(inner)
		}
	}
}

// mostRetries bounds how many assumptions of one loop are given up, one at a time.
const mostRetries = 6

// version reports whether it has replaced a loop, with nothing left in doubt.
func (v *versioner) version(region *ir.Region, loop ir.Op) bool {
	if flow.MayJump(loop) || flow.HasEntry(flow.Alone(loop)) {
		return false
	}
	scalars := v.doubtfulScalars(loop)
	refused := map[source.Pos]bool{}
	for attempt := range mostRetries {
		o := v.optimisticCopy(region, loop, scalars, refused)
		if len(o.assumptions) == 0 {
			return false
		}
		tests, failed := o.confirm(v)
		switch {
		case tests != nil && attempt > 0 && holdsLaunches(loop):
			// The nests inside may do better on their own.
			return false
		case tests != nil:
			v.replace(region, loop, o, tests)
			return true
		case failed < 0:
			return false
		case failed < len(scalars):
			scalars = slices.Delete(scalars, failed, failed+1)
		default:
			refused[o.assumptions[failed].Load.Pos()] = true
		}
	}
	return false
}

// holdsLaunches reports whether a loop looks like one over time, which has several nests in its body.
func holdsLaunches(loop ir.Op) bool {
	nests := 0
	for _, region := range loop.Regions() {
		region.Walk(func(o ir.Op) bool {
			if loops.IsLoop(o) {
				nests++
			}
			return !loops.IsLoop(o)
		})
	}
	return nests > 1
}

// doubtfulScalars returns the host's scalars that a loop would gain from keeping in variables. A floating one
// that it only reads can stay in memory, since no subscript or bound depends on it.
func (v *versioner) doubtfulScalars(loop ir.Op) (scalars []ir.Value) {
	own := flow.WithPrivates(loop)
	uses := flow.UsesIn(own)
	var effects []alias.Reference
	for _, address := range own.Free() {
		if v.scalars[address] || !v.aliases.IsHostScalar(address) {
			continue
		}
		if effects == nil {
			effects = v.aliases.Effects(own)
		}
		t := address.Type().Elem
		isWritten := uses.Through(address).Writes
		gains := isWritten || t.IsInteger() || t.Kind == ir.PointerKind
		// The tests hold each of these against the accesses that stay in memory, and not against one another.
		mayBeSame := func(other ir.Value) bool {
			return (isReferent(address) || isReferent(other)) && (isWritten || uses.Through(other).Writes)
		}
		if gains && !slices.ContainsFunc(scalars, mayBeSame) && v.aliases.Reaches(effects, address, isWritten) != alias.SameRoot {
			scalars = append(scalars, address)
		}
	}
	return scalars
}

func isReferent(address ir.Value) bool {
	variable := flow.VariableAt(address)
	return variable != nil && variable.IsReferent
}

// optimistic is a copy of a loop that is right if some assumptions are.
type optimistic struct {
	// head changes no memory of the program's, so it can come before the test. rest starts with the loop.
	head, rest  *ir.Region
	scalars     flow.Scalars
	assumptions []depend.Assumption
}

func (v *versioner) optimisticCopy(
	region *ir.Region, loop ir.Op, doubtful []ir.Value, refused map[source.Pos]bool,
) *optimistic {
	o := &optimistic{scalars: maps.Clone(v.scalars)}
	original := flow.WithPrivates(loop)
	uses, copies := flow.UsesIn(original), map[ir.Value]ir.Value{}
	b := ir.NewBuilder(loop.Pos())
	for _, scalar := range doubtful {
		copies[scalar] = ir.Emit(b, scalar.Type(), &ir.Alloca{Variable: flow.VariableAt(scalar)})
		b.Store(valueBefore(b, region, loop, scalar), copies[scalar])
		o.scalars[copies[scalar]] = true
		access := alias.Scalar(scalar, ir.Access{}, uses.Through(scalar).Writes)
		o.assumptions = append(o.assumptions, depend.Assumption{Reference: access})
	}
	clone := original.Clone(copies)
	o.scalars.AddCopies(copies)
	b.Append(clone.Ops...)
	if len(doubtful) > 0 {
		o.scalars.Forward(b.Region)
	}
	v.count(o, b.Region, refused)

	start := slices.IndexFunc(b.Region.Ops, func(o ir.Op) bool {
		return ir.Is[*ir.Private](o) || flow.Alone(o).Contains(loops.IsLoop)
	})
	o.head, o.rest = &ir.Region{Ops: b.Region.Ops[:start:start]}, &ir.Region{Ops: b.Region.Ops[start:]}
	b.Into(o.rest, func() {
		for i, scalar := range doubtful {
			if o.assumptions[i].Writes {
				b.Copy(scalar, copies[scalar])
			}
		}
	})
	return o
}

// valueBefore returns what a scalar holds as a loop starts. For a counter that is the value just stored.
func valueBefore(b *ir.Builder, region *ir.Region, loop ir.Op, scalar ir.Value) ir.Value {
	for _, o := range slices.Backward(region.Ops[:slices.Index(region.Ops, loop)]) {
		if store, ok := o.(*ir.Store); ok && store.Address == scalar {
			return store.Value
		}
		if !ir.IsPure(o) {
			break
		}
	}
	return b.Load(scalar)
}

// count counts the loops of a copy, assuming that nothing writes the bounds which have one address throughout.
func (v *versioner) count(o *optimistic, region *ir.Region, refused map[source.Pos]bool) {
	invariant := flow.NewHoister(&ir.Region{Ops: region.Ops[len(region.Ops)-1:]})
	invariant.MayLoad = func(load *ir.Load) bool { return !o.scalars[load.Address] }
	v.aliases.Include(region)
	loops.Counter{Scalars: o.scalars, Aliases: v.aliases, Assume: func(load *ir.Load, _ alias.Relation) bool {
		if refused[load.Pos()] || !invariant.Can(load.Address) {
			return false
		}
		o.assumptions = append(o.assumptions, depend.Assumption{Reference: alias.Loaded(load), Load: load})
		return true
	}}.Count(region, loops.Any)
}

// confirm returns the tests that make the assumptions true. Without any, failed is the index of an assumption
// that cannot be tested, or -1.
func (o *optimistic) confirm(v *versioner) (tests *depend.Tests, failed int) {
	end := slices.IndexFunc(o.rest.Ops, func(o ir.Op) bool { return flow.Alone(o).Contains(loops.IsLoop) }) + 1
	v.aliases.Include(o.rest)
	var hoisted []alias.Reference
	for _, load := range ir.All[*ir.Load](o.head) {
		if !v.aliases.IsHostScalar(load.Address) && !o.scalars[load.Address] {
			hoisted = append(hoisted, alias.Loaded(load))
		}
	}
	options := depend.Options{Notation: v.Module.Notation, Scalars: o.scalars, Aliases: v.aliases}
	nest := depend.Analyze(&ir.Region{Ops: o.rest.Ops[:end]}, options)
	return nest.Confirm(o.assumptions, hoisted)
}

func (v *versioner) replace(region *ir.Region, loop ir.Op, o *optimistic, tests *depend.Tests) {
	original := flow.WithPrivates(loop)
	region.InsertBefore(loop, func(b *ir.Builder) {
		b.Append(o.head.Ops...)
		if tests.IsEmpty() {
			b.Append(o.rest.Ops...)
			return
		}
		noteTests(v.Context, loop, tests, false)
		fallback := inOrderCopy(original, v.scalars)
		forgetTypes(fallback)
		test := b.Yielding(func() ir.Value { return tests.Build(b, v.Module) })
		for _, loop := range ir.All[*ir.For](test) {
			// The loops of the test are none of the user's, and are not to be shared out.
			loop.AsWritten = true
		}
		b.Append(test.Ops...)
		ir.Do(b, &ir.If{Condition: test.Result, Then: o.rest, Else: fallback})
	})
	region.Remove(original.Ops...)
	v.analyzeBody()
	v.scalars.Forward(v.body)
	v.analyzeBody()
}
