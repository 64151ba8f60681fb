package translate

import (
	"strings"

	"accgo/internal/fortran/fir"
	"accgo/internal/ir"
	"accgo/internal/mlir"
	"accgo/internal/source"
)

// value is what a value of FIR becomes: an ir.Value for a scalar, or one of place, shape, aggregate, hostLink,
// linkedVariable, *transfer and nothing.
type value any

// aggregate is a record, an array or a string that is a value. Nothing changes its storage.
type aggregate struct{ address ir.Value }

// nothing is a value that only its op is asked about, such as a slice.
type nothing struct{}

// frame is one translation of a construct's or a procedure's ops.
type frame struct {
	function *mlir.Op
	values   map[*mlir.Value]value
	// caller is nil unless the procedure is being inlined.
	caller *frame
	// resultStorage has the address that the caller gave for the result, by the variable that is to live there.
	resultStorage map[*mlir.Value]ir.Value
	// handedOn has the carriers that a loop takes over from the one around it.
	handedOn map[*mlir.Op][]carrier
}

func newFrame(function *mlir.Op, caller *frame) *frame {
	return &frame{
		function: function, values: map[*mlir.Value]value{}, caller: caller, handedOn: map[*mlir.Op][]carrier{},
	}
}

// in runs work in another frame.
func (t *translator) in(f *frame, work func()) {
	defer func(outer *frame, at source.Pos) { t.frame, t.At = outer, at }(t.frame, t.At)
	t.frame = f
	work()
}

// lookUp returns nil for a value of the host's that has not been asked for.
func (t *translator) lookUp(v *mlir.Value) value { return t.values[v] }

func (t *translator) value(v *mlir.Value) value {
	if t.values[v] == nil {
		t.values[v] = t.outside(v)
	}
	return t.values[v]
}

func (t *translator) scalar(v *mlir.Value) ir.Value {
	scalar, isScalar := t.value(v).(ir.Value)
	if !isScalar {
		t.unsupportedType(t.types.Of(v))
	}
	return scalar
}

func (t *translator) long(v *mlir.Value) ir.Value { return t.Convert(t.scalar(v), ir.Long) }

func (t *translator) place(v *mlir.Value) place {
	p, isPlace := t.value(v).(place)
	if !isPlace {
		t.unsupportedType(t.types.Of(v))
	}
	return p
}

// scope returns where a debugger is to see a variable.
func (t *translator) scope() source.Range {
	if t.scopes[t.function].Empty() {
		t.scopes[t.function] = t.file.ExtentOf(t.function)
	}
	return t.scopes[t.function]
}

// translate builds what one op does.
func (t *translator) translate(o *mlir.Op) {
	t.At = t.file.At(o)
	results := t.results(o)
	for i, result := range o.Results {
		t.values[result] = results[i]
	}
}

func (t *translator) results(o *mlir.Op) []value {
	switch o.Name {
	case "fir.if":
		return t.conditional(o)
	case "fir.do_loop":
		return t.doLoop(o)
	case "fir.iterate_while":
		return t.iterateWhile(o)
	case "acc.loop":
		return t.loopConstruct(o)
	case "fir.unboxchar":
		return []value{t.place(o.Operands[0]), t.place(o.Operands[0]).length}
	case "fir.box_dims":
		return t.dimensionOf(t.place(o.Operands[0]), o.Operands[1])
	}
	if fir.IsDirective(o) {
		return []value{t.deviceDirective(o)}
	}
	if len(o.Results) == 0 && !o.Is("fir.call", "fir.dispatch") {
		t.statement(o)
		return nil
	}
	return []value{t.result(o)}
}

func (t *translator) statement(o *mlir.Op) {
	switch o.Name {
	case "fir.store":
		t.store(o)
	case "fir.copy":
		t.noteOverwritten(t.types.Of(o.Operands[1]).Elem)
		t.Copy(t.wholeObject(o.Operands[1]), t.wholeObject(o.Operands[0]))
	case "llvm.intr.memmove", "llvm.intr.memcpy":
		to, from := t.locate(t.place(o.Operands[0])), t.locate(t.place(o.Operands[1]))
		ir.Do(&t.Builder, &ir.Copy{To: to, From: from, Bytes: t.long(o.Operands[2])})
	case "fir.freemem":
		t.free(o)
	case fir.Do:
		t.recoveredLoop(o)
	case "fir.do_concurrent":
		t.body(o.Regions[0], nil)
	case fir.DoConcurrentLoop:
		t.concurrentLoop(o)
	case "fir.save_result", "fir.use_stmt", "fir.prefetch", "llvm.intr.stackrestore":
		// A result is made where it is to be saved, and storage ends with its scope.
	default:
		t.unsupportedOp(o)
	}
}

func (t *translator) result(o *mlir.Op) value {
	switch o.Name {
	case "fir.call", "fir.dispatch":
		return t.call(o)
	case "fir.load":
		return t.load(o)
	case "fir.alloca":
		return t.allocate(o)
	case "fir.allocmem":
		return t.allocateOnHeap(o)
	case "fir.declare":
		return t.declare(o)
	case "fir.address_of":
		return t.addressOf(o)
	case "fir.embox", "fir.rebox":
		return t.box(o)
	case "fir.array_coor":
		return t.element(o)
	case "fir.coordinate_of":
		return t.coordinate(o)
	case "fir.shape", "fir.shift", "fir.shape_shift":
		return t.shape(o)
	case "fir.slice", "fir.field_index", "fir.dummy_scope", "llvm.intr.stacksave":
		return nothing{}
	case "fir.convert", "fir.volatile_cast":
		return t.convert(o)
	case "arith.select":
		return t.choose(o)
	case "fir.undefined", "fir.zero_bits", "fir.absent":
		return t.blank(o)
	case "fir.insert_value", "fir.extract_value":
		return t.partOfValue(o)
	}
	if o.Is("fir.emboxproc", "fir.box_addr", "fir.is_present") && t.types.Of(o.Operands[0]).Kind == fir.Procedure {
		if len(o.Operands) > 1 {
			t.unsupported("taking the address of an internal procedure that uses the variables of its host")
		}
		return t.Convert(t.scalar(o.Operands[0]), t.typeOf(t.types.Of(o.Result())))
	}
	if len(o.Operands) > 0 && t.types.Of(o.Operands[0]).IsPlace() {
		return t.inquiry(o, t.place(o.Operands[0]))
	}
	return t.arithmetic(o)
}

// features names what some ops that have no translation are for.
var features = map[string]string{
	"fir.select_type": "'select type'", "fir.select_rank": "'select rank'",
	"fir.type_desc": "a polymorphic operation", "fir.box_tdesc": "a polymorphic operation",
	"fir.char_convert": "a conversion between kinds of character",
}

func (t *translator) unsupportedOp(o *mlir.Op) {
	switch dialect, _, _ := strings.Cut(o.Name, "."); {
	case features[o.Name] != "":
		t.unsupported("%s", features[o.Name])
	case dialect == "omp":
		t.unsupported("an OpenMP directive")
	}
	t.unsupported("what flang calls '%s'", o.Name)
}

func (t *translator) unsupportedType(f *fir.Type) {
	if f.Kind == fir.Tuple {
		t.unsupported("a character function that is an argument")
	}
	t.unsupported("a value of the type '%s'", f.Keyword)
}
