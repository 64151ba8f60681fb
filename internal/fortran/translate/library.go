package translate

import (
	"slices"
	"strings"

	"accgo/internal/abi"
	"accgo/internal/abi/rt"
	"accgo/internal/fortran/fir"
	"accgo/internal/fortran/numeric"
	"accgo/internal/ir"
	"accgo/internal/libc"
	"accgo/internal/mlir"
)

// The calls by which flang carries out statements and intrinsics. Those that are not here go to the host's library.

// callOfLibrary builds what a call does, if it knows the function.
func (t *translator) callOfLibrary(o *mlir.Op, symbol string, operands []*mlir.Value) (result value, isKnown bool) {
	name, isOfRuntime := strings.CutPrefix(symbol, fir.RuntimePrefix)
	switch {
	case symbol == fir.CheckExtent:
		t.checkExtent(o, t.long(operands[0]), t.long(operands[1]))
		return nothing{}, true
	case isOfRuntime && strings.HasPrefix(name, "io"):
		return t.inputOutput(o, name[len("io"):])
	case isOfRuntime:
		result = t.callOfRuntime(o, name, operands)
		return result, result != nil
	case len(o.Results) != 1 || !isScalar(t.types.Of(o.Result())) || t.definitionOf(symbol) != nil:
		return nil, false
	}
	var args []ir.Value
	for _, operand := range operands {
		if !isScalar(t.types.Of(operand)) {
			return nil, false
		}
		args = append(args, t.scalar(operand))
	}
	known := t.callOfMath(symbol, args, t.typeOf(t.types.Of(o.Result())))
	return known, known != nil
}

// callOfMath knows LLVM's intrinsics and the C library's functions. It returns nil for any other.
func (t *translator) callOfMath(symbol string, args []ir.Value, result *ir.Type) ir.Value {
	if intrinsic, isOfLLVM := strings.CutPrefix(symbol, "llvm."); isOfLLVM {
		name, _, _ := strings.Cut(intrinsic, ".")
		known := t.mathFunction(name, args, result)
		if known == nil {
			t.unsupported("what flang calls '%s'", symbol)
		}
		return known
	}
	if isDivision(symbol) {
		return t.complexQuotient(t.Complex(args[0], args[1]), t.Complex(args[2], args[3]))
	}
	if name := strings.TrimSuffix(symbol, result.Format.LibrarySuffix()); libc.IsMathFunction(name) {
		return t.mathFunction(name, args, result)
	}
	return nil
}

func isAssignment(name string) bool { return name == "Assign" || name == "AssignTemporary" }

func (t *translator) callOfRuntime(o *mlir.Op, name string, operands []*mlir.Value) value {
	switch stem := strings.TrimRight(name, "0123456789_"); {
	case stem == "ModReal":
		return t.realFunction("fmod", t.scalar(operands[0]), t.scalar(operands[1]))
	case stem == "ModuloReal":
		return t.modulo(t.scalar(operands[0]), t.scalar(operands[1]))
	case stem == "cpowi" || stem == "cpowk" || stem == "zpowi" || stem == "zpowk":
		return t.power(t.scalar(operands[0]), t.scalar(operands[1]))
	case slices.Contains(numeric.ModelInquiries, stem) && t.scalar(operands[0]).Type().Size() <= ir.Double.Size():
		var n ir.Value
		if len(operands) > 1 {
			n = t.long(operands[1])
		}
		answer := numeric.ModelInquiry(&t.Builder, t.library, stem, t.scalar(operands[0]), n)
		return t.Convert(answer, t.typeOf(t.types.Of(o.Result())))
	case name == "Spread" && t.isPlainSpread(operands):
		t.spread(t.place(operands[0]), t.place(operands[1]), t.long(operands[2]), t.long(operands[3]))
	case name == "ReportFatalUserError":
		rt.Stop.Call(&t.Builder, t.Module, abi.SiteOf(t.Module, t.At), t.Convert(t.locate(t.place(operands[0])), ir.Address))
	case name == "MapException":
		return ir.Number(ir.Int, 0)
	case name == "feraiseexcept":
		// NEAREST raises a flag where it overflows. No region can test one.
	case name == "Norm2_4" || name == "Norm2_8":
		return t.norm(t.place(operands[0]))
	case name == "IsContiguous":
		return t.contiguity(t.place(operands[0]))
	case name == "Size":
		return t.count(t.place(operands[0]))
	case isAssignment(name) && t.isPlainAssignment(o):
		t.noteOverwritten(t.place(operands[1]).element)
		t.assign(t.describedAt(operands[0]), t.place(operands[1]), name == "Assign")
	case name == "CopyInAssign" && !t.place(operands[1]).element.HasAllocatables():
		t.copyIn(t.place(operands[0]), t.place(operands[1]))
	case name == "CopyOutAssign" && !t.place(operands[1]).element.Target().HasAllocatables():
		t.copyOut(operands[0], t.describedAt(operands[1]))
	case name == "Transfer" && t.isScalarTransfer(operands):
		t.transferToScalar(t.place(operands[0]), t.place(operands[1]), t.place(operands[2]))
	case strings.Contains(name, "ArrayConstructor") && fir.ConstructedArray(o, t.users) != nil:
		t.construct(name, operands, t.place(fir.ConstructedArray(o, t.users)))
	case name == "Initialize" && t.isPlainRecord(t.place(operands[0])):
		t.initialize(t.place(operands[0]))
	case (name == "Destroy" || name == "DestroyWithoutFinalization") && t.isPlainRecord(t.place(operands[0])):
	case name == "StopStatement" || name == "StopStatementText":
		t.stop(o, name == "StopStatementText")
	default:
		return nil
	}
	return nothing{}
}

func (t *translator) describedAt(descriptor *mlir.Value) place {
	p := t.place(descriptor)
	return t.loadDescriptor(p, p.element)
}

// isPlainAssignment reports whether an assignment only copies elements of one size.
func (t *translator) isPlainAssignment(call *mlir.Op) bool {
	to, from := t.types.Of(fir.Unconverted(call.Operands[0])).Elem, t.types.Of(fir.Unconverted(call.Operands[1]))
	if to.Kind != fir.Box || from.Kind != fir.Box || to.IsAllocatable() || to.IsPolymorphic() {
		return false
	}
	element := to.Target().Scalar()
	return element == from.Target().Scalar() && !hasVariableLength(element) && !element.HasAllocatables()
}

// eachElement builds loops over a shape. body is given the distances from the first element.
func (t *translator) eachElement(p place, body func(distances []ir.Value)) {
	distances := make([]ir.Value, p.rank())
	var nest func(dimension int)
	nest = func(dimension int) {
		if dimension < 0 {
			body(distances)
			return
		}
		loop := t.Count(ir.Index(0), p.dimensions[dimension].extent, func(index ir.Value) {
			distances[dimension] = index
			nest(dimension - 1)
		})
		purpose := "going through an array"
		if dimension < p.rank()-1 {
			purpose += ", inner loop"
		}
		ir.SetPos(loop, t.file.ForLoop(t.At, purpose))
	}
	nest(p.rank() - 1)
}

// copyElements takes a scalar for each element of an array.
func (t *translator) copyElements(to, from place) {
	t.eachElement(to, func(distances []ir.Value) {
		source := from
		if from.rank() > 0 {
			source = t.elementAt(from, distances)
		}
		target := to
		if to.rank() > 0 {
			target = t.elementAt(to, distances)
		}
		if isScalar(to.element) {
			t.Copy(t.address(target), t.address(source))
		} else {
			ir.Do(&t.Builder, &ir.Copy{To: t.address(target), From: t.address(source), Bytes: t.elementBytes(to)})
		}
	})
}

// sameShape returns a contiguous array like another, in some memory.
func (t *translator) sameShape(memory ir.Value, model place) place {
	p := pointee(memory, model.element)
	p.length, p.typeInfo = model.length, model.typeInfo
	var s shape
	for _, d := range model.dimensions {
		s.extents = append(s.extents, d.extent)
	}
	return t.shaped(p, s)
}

// assign goes through a temporary, since flang calls its library only where the two sides may overlap.
func (t *translator) assign(to, from place, mayOverlap bool) {
	if mayOverlap {
		storage := ir.ArrayOf(t.typeOf(from.element), ir.VariableLength)
		bytes := t.Exact(ir.Mul, t.count(from), t.elementBytes(from))
		saved := t.sameShape(ir.Emit(&t.Builder, ir.PointerTo(storage), &ir.Alloca{Bytes: bytes}), from)
		t.copyElements(saved, from)
		from = saved
	}
	t.copyElements(to, from)
}

// copyIn makes the contiguous copy that a procedure with no descriptor needs.
func (t *translator) copyIn(descriptor, original place) {
	bytes := t.Exact(ir.Mul, t.count(original), t.elementBytes(original))
	packed := t.sameShape(t.malloc(bytes, t.typeOf(original.element)), original)
	t.copyElements(packed, original)
	t.writeDescriptor(packed, t.locate(descriptor), descriptor.element)
}

// copyOut is given a null original if the procedure cannot have changed the copy.
func (t *translator) copyOut(original *mlir.Value, packed place) {
	if !fir.Unconverted(original).Op.Is("fir.zero_bits") {
		t.copyElements(t.describedAt(original), packed)
	}
	t.Call(t.library("free", libc.Signatures["free"]), t.locate(packed))
}

// construct translates a step of an array constructor. The library's state is free to count the elements so far.
func (t *translator) construct(name string, operands []*mlir.Value, array place) {
	count := t.asPointerTo(t.locate(t.place(operands[0])), ir.Long)
	if strings.HasPrefix(name, "Init") {
		t.Store(ir.Index(0), count)
		return
	}
	from, first := t.place(operands[1]).withElement(array.element), t.Load(count)
	t.copyElements(t.sameShape(t.address(t.elementAt(array, []ir.Value{first})), from), from)
	t.Store(t.Exact(ir.Add, first, t.count(from)), count)
}

func (t *translator) isScalarTransfer(operands []*mlir.Value) bool {
	mold := t.place(operands[2])
	return t.place(operands[1]).isContiguous && mold.rank() == 0 && !hasVariableLength(mold.element) && mold.size == nil
}

// transferToScalar is TRANSFER. The library would allocate its result.
func (t *translator) transferToScalar(descriptor, source, mold place) {
	target := t.typeOf(mold.element)
	result := pointee(t.Temporary(target), mold.element)
	descriptor.root.holds = &result
	if from := t.typeOf(source.element); source.rank() == 0 && from.IsReal() && target.IsReal() && from.Size() == target.Size() {
		t.Store(t.Reinterpret(t.Load(t.address(source)), target), result.root.address)
		return
	}
	_, bytes := t.reach(source)
	ir.Do(&t.Builder, &ir.Copy{To: result.root.address, From: t.locate(source), Bytes: t.Smaller(bytes, ir.Index(target.Size()))})
}

// isPlainRecord reports whether a derived type has nothing to free or to finalise.
func (t *translator) isPlainRecord(p place) bool {
	description := t.symbols[p.element.Name]
	return p.size == nil && description.Is("fir.type_info") && description.Has("no_destroy") && description.Has("no_final")
}

// initialize gives each element its default value. A structure constructor goes on to assign every component.
func (t *translator) initialize(p place) {
	name := "_QQ" + p.element.Name + ".DerivedInit"
	switch {
	case t.symbols[p.element.Name].Has("no_init") || p.root.name == "ctor.temp":
	case t.symbols[name] != nil:
		t.copyElements(p, pointee(t.global(Symbol{Name: name}, "a default value", p.element, nil), p.element))
	default:
		t.unsupported("the default initialisation of a variable of '%s'", t.Module.Notation.Type(t.typeOf(p.element)))
	}
}

// norm is NORM2. It divides by the largest element first, so that no square overflows.
func (t *translator) norm(p place) ir.Value {
	element := func(distances []ir.Value) ir.Value {
		return t.Convert(t.Load(t.address(t.elementAt(p, distances))), ir.Double)
	}
	largest, sum := t.Slot(t.zero(ir.Double)), t.Slot(t.zero(ir.Double))
	t.eachElement(p, func(distances []ir.Value) {
		t.Store(t.Larger(t.Intrinsic("fabs", element(distances)), t.Load(largest)), largest)
	})
	isFinite := t.Compare(ir.Less, t.Load(largest), ir.Infinity(ir.Double, false))
	isUsable := t.Binary(ir.And, isFinite, t.Convert(t.Load(largest), ir.Bool))
	scale := t.Select(isUsable, t.Load(largest), ir.Number(ir.Double, 1))
	t.eachElement(p, func(distances []ir.Value) {
		scaled := t.Binary(ir.Div, element(distances), scale)
		t.Store(t.Binary(ir.Add, t.Load(sum), t.Binary(ir.Mul, scaled, scaled)), sum)
	})
	return t.Convert(t.Binary(ir.Mul, scale, t.Intrinsic("sqrt", t.Load(sum))), t.typeOf(p.element))
}

// checkExtent stops the program where an assignment would have allocated its left side anew.
func (t *translator) checkExtent(o *mlir.Op, left, right ir.Value) {
	const problem = "the two sides of this assignment differ in shape, and a compute construct cannot allocate its left side"
	check := func() {
		t.If(t.Compare(ir.NotEqual, left, right), func() {
			rt.Stop.Call(&t.Builder, t.Module, abi.SiteOf(t.Module, t.At), t.Module.Text(problem))
		}, nil)
	}
	switch {
	case isSame(left, right):
	case t.site != nil && o.Block == t.site.op.Entry() && t.site.isInPrologue(left) && t.site.isInPrologue(right):
		t.inPrologue(check)
	default:
		check()
	}
}
