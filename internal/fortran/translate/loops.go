package translate

import (
	"math"
	"slices"
	"strings"

	"accgo/internal/fortran/fir"
	"accgo/internal/ir"
	"accgo/internal/mlir"
	"accgo/internal/source"
)

// header is the values that a DO loop's counter takes. They are all of the counter's type.
type header struct {
	first, step ir.Value
	// FIR gives either the last value or the number of trips. The other is nil.
	last, trips ir.Value
}

func (t *translator) tripsOf(h header) ir.Value {
	if h.trips != nil {
		return t.Larger(t.Convert(h.trips, ir.Long), ir.Index(0))
	}
	asLong := func(v ir.Value) ir.Value { return t.Convert(v, ir.Long) }
	return t.Larger(t.trips(asLong(h.first), asLong(h.last), asLong(h.step)), ir.Index(0))
}

// lastOf returns the bound of a loop whose step is a constant.
func (t *translator) lastOf(h header) ir.Value {
	if h.last != nil {
		return h.last
	}
	steps := t.Exact(ir.Sub, t.Convert(h.trips, h.first.Type()), ir.Number(h.first.Type(), 1))
	return t.Exact(ir.Add, h.first, t.Exact(ir.Mul, steps, h.step))
}

// test returns the comparison of a loop's counter with its bound, or nothing if the step is not a constant.
func (h header) test() ir.Operator {
	switch step, _ := ir.AsInt(h.step); {
	case step > 0:
		return ir.LessEqual
	case step < 0:
		return ir.GreaterEqual
	}
	return ""
}

// mayOverflow reports whether the value after the last is likely not to fit in the counter, so that it cannot end the
// loop.
func (h header) mayOverflow() bool {
	step, _ := ir.AsInt(h.step)
	last, isConstant := ir.AsInt(h.last)
	if !isConstant {
		return h.first.Type().Size() < ir.Int.Size()
	}
	largest := int64(math.MaxInt64) >> max(64-h.first.Type().Bits(), 0)
	return step > 0 && last > largest-step || step < 0 && last < -largest-1-step
}

func (t *translator) counterAt(h header, trip ir.Value) ir.Value {
	if h.mayOverflow() {
		return t.Binary(ir.Add, h.first, t.Binary(ir.Mul, t.Convert(trip, h.first.Type()), h.step))
	}
	return t.Exact(ir.Add, h.first, t.Exact(ir.Mul, t.Convert(trip, h.first.Type()), h.step))
}

// narrowed undoes the widening of a loop's bound.
func (t *translator) narrowed(v ir.Value, to *ir.Type) ir.Value {
	for cast, isCast := v.(*ir.Cast); isCast && cast.Value.Type().IsInteger(); cast, isCast = cast.Value.(*ir.Cast) {
		if cast.Value.Type().Size() > cast.Type().Size() {
			break
		}
		v = cast.Value
	}
	return t.Convert(v, to)
}

// countedLoop builds a loop in the form that C's has, and leaves the counter one step past its last value.
func (t *translator) countedLoop(counter ir.Value, h header, body func()) *ir.For {
	if h.test() == "" || h.mayOverflow() {
		trips := t.tripsOf(h)
		loop := t.Count(ir.Index(0), trips, func(trip ir.Value) {
			t.Store(t.counterAt(h, trip), counter)
			body()
		})
		t.Store(t.counterAt(h, trips), counter)
		return loop
	}
	last := t.lastOf(h)
	t.Store(h.first, counter)
	return t.While(
		func() ir.Value { return t.Compare(h.test(), t.Load(counter), last) },
		body,
		func() { t.Store(t.Exact(ir.Add, t.Load(counter), h.step), counter) })
}

// withCounter translates code in which a variable is the counter of a loop.
func (t *translator) withCounter(counter place, translate func()) {
	defer func(outer []string) { t.counters = outer }(t.counters)
	t.counters = append(slices.Clip(t.counters), counter.key())
	translate()
}

func (t *translator) isCounter(p place) bool { return slices.Contains(t.counters, p.key()) }

// isIdleStore reports whether a store gives a loop's variable the value that countedLoop has given it.
func (t *translator) isIdleStore(store *mlir.Op) bool {
	v := store.Operands[0]
	isOfDirective := v.Block != nil && v.Block.Region.Op.Is("acc.loop") && t.users[v][0] == store
	if isOfDirective || store == fir.CounterStore(store.Parent()) {
		return true
	}
	first := fir.CounterStore(v.Op)
	return first != nil && first.Operands[1] == store.Operands[1] && v == v.Op.Results[len(v.Op.Results)-1]
}

// doLoop translates fir.do_loop. One that is unordered may still reduce, or index by a vector, so the passes judge it.
func (t *translator) doLoop(o *mlir.Op) (results []value) {
	arguments, initial := o.Entry().Arguments, fir.Operands(o, "initial")
	h := header{first: t.long(o.Operands[0]), last: t.long(o.Operands[1]), step: t.long(o.Operands[2])}
	var counter ir.Value
	if store := fir.CounterStore(o); store != nil {
		variable := t.place(store.Operands[1])
		counter = t.address(variable)
		own := t.typeOf(variable.element)
		h = header{first: t.narrowed(t.scalar(initial[0]), own), last: t.narrowed(h.last, own), step: t.narrowed(h.step, own)}
		t.countedLoop(counter, h, func() {
			current := t.Load(counter)
			t.setAll(arguments, []value{t.Convert(current, ir.Long), current})
			t.withCounter(variable, func() { t.body(o.Regions[0], nil) })
		})
		results = []value{t.Load(counter)}
	} else {
		counter = t.Temporary(ir.Long)
		results = t.impliedLoop(o, counter, h)
	}
	if len(o.Results) > len(results) {
		return append([]value{t.Convert(t.Load(counter), ir.Long)}, results...)
	}
	return results
}

// impliedLoop translates a fir.do_loop that flang has made. A nest that reduces has one variable for each value, so
// that the passes find a reduction in every loop of it.
func (t *translator) impliedLoop(o *mlir.Op, counter ir.Value, h header) (results []value) {
	carriers, initial := t.handedOn[o], fir.Operands(o, "initial")
	if carriers == nil {
		carriers = t.newCarriers(initial)
		t.putAll(carriers, initial)
	}
	finish := func(next []*mlir.Value) { t.putAll(carriers, next[len(next)-len(carriers):]) }
	for _, inner := range o.Entry().Ops {
		if fir.ContinuesOuter(inner, t.users) {
			t.handedOn[inner], finish = carriers, nil
		}
	}
	loop := t.countedLoop(counter, h, func() {
		t.setAll(o.Entry().Arguments, append([]value{t.Load(counter)}, getAll(carriers)...))
		t.body(o.Regions[0], finish)
	})
	ir.SetPos(loop, t.placeOfLoop(o))
	return getAll(carriers)
}

func (t *translator) placeOfLoop(implied *mlir.Op) source.Pos {
	purpose, statement := fir.PurposeOf(implied)
	return t.file.ForLoop(t.file.At(statement), purpose)
}

// iterateWhile translates a counted loop that also ends when its first value is false, as that of ANY does.
func (t *translator) iterateWhile(o *mlir.Op) []value {
	h := header{first: t.long(o.Operands[0]), last: t.long(o.Operands[1]), step: t.long(o.Operands[2])}
	carriers := t.newCarriers(o.Operands[3:])
	t.putAll(carriers, o.Operands[3:])
	trip, trips := t.Slot(ir.Index(0)), t.tripsOf(h)
	state := func() []value { return append([]value{t.counterAt(h, t.Load(trip))}, getAll(carriers)...) }
	loop := t.While(
		func() ir.Value {
			return t.Binary(ir.And, t.Compare(ir.Less, t.Load(trip), trips), t.Load(carriers[0].slot))
		},
		func() {
			t.setAll(o.Entry().Arguments, state())
			t.body(o.Regions[0], func(next []*mlir.Value) { t.putAll(carriers, next[len(next)-len(carriers):]) })
		},
		func() { t.Store(t.Exact(ir.Add, t.Load(trip), ir.Index(1)), trip) })
	ir.SetPos(loop, t.placeOfLoop(o))
	return state()[1+len(carriers)-len(o.Results):]
}

func (t *translator) headerOf(recovered *mlir.Op) header {
	first := t.scalar(recovered.Operands[1])
	return header{first: first, step: t.scalar(recovered.Operands[2]), trips: t.scalar(recovered.Operands[3])}
}

// recoveredLoop translates a fir.Do.
func (t *translator) recoveredLoop(o *mlir.Op) {
	variable := t.place(o.Operands[0])
	t.countedLoop(t.address(variable), t.headerOf(o), func() {
		t.withCounter(variable, func() { t.body(o.Regions[0], nil) })
	})
}

// concurrentLoop translates DO CONCURRENT to plain loops. Its iterations may share an array that each fills before it
// reads it, so whether they can run at the same time is for the passes to prove.
func (t *translator) concurrentLoop(o *mlir.Op) {
	lowers, uppers, steps := fir.Operands(o, "lower"), fir.Operands(o, "upper"), fir.Operands(o, "step")
	arguments := o.Entry().Arguments
	var nest func(depth int)
	nest = func(depth int) {
		if depth == len(lowers) {
			t.setAll(arguments[depth:], t.localsOf(o))
			t.body(o.Regions[0], nil)
			return
		}
		counter := t.Temporary(ir.Long)
		h := header{first: t.long(lowers[depth]), last: t.long(uppers[depth]), step: t.long(steps[depth])}
		t.countedLoop(counter, h, func() {
			t.values[arguments[depth]] = t.Load(counter)
			nest(depth + 1)
		})
	}
	nest(0)
}

// localsOf makes the variables of LOCAL and LOCAL_INIT. Those of REDUCE are the originals.
func (t *translator) localsOf(loop *mlir.Op) (locals []value) {
	for i, original := range fir.Operands(loop, "local") {
		f := t.types.Of(original).Elem
		if f == nil || f.Kind == fir.Box {
			t.unsupported("a local variable of 'do concurrent' whose size is not a constant")
		}
		storage := t.Temporary(t.fixedType(f))
		localizer := t.symbols[loop.Get("local_syms").Elements()[i].Text()]
		isInitialized := strings.Contains(string(localizer.Get("locality_specifier_type")), "local_init")
		if isInitialized || f.Scalar().Kind == fir.Record {
			t.copyObject(storage, t.locate(t.place(original)))
		}
		locals = append(locals, pointee(storage, f))
	}
	for _, original := range fir.Operands(loop, "reduction") {
		locals = append(locals, t.value(original))
	}
	return locals
}
