package translate

import (
	"slices"
	"strings"

	"accgo/internal/abi"
	"accgo/internal/abi/rt"
	"accgo/internal/construct"
	"accgo/internal/device"
	"accgo/internal/fortran/fir"
	"accgo/internal/ir"
	"accgo/internal/mlir"
)

const isNotOnGPU = " is not supported on a GPU or on sim"

// callSite is a call whose arguments have been translated.
type callSite struct {
	// op is nil for a routine's own parameters.
	op *mlir.Op
	// symbol is empty for a call through an address.
	symbol     string
	arguments  []value
	parameters []*fir.Type
	// result is nil for a subroutine.
	result *fir.Type
	// storage is where a result goes that is no scalar, or nil.
	storage ir.Value
}

// returnsInMemory reports whether a result goes through a pointer. A string's address and length are arguments in FIR.
func returnsInMemory(result *fir.Type) bool {
	return result != nil && !isScalar(result) && result.Kind != fir.BoxChar && result.Kind != fir.Reference
}

// call translates fir.call and fir.dispatch.
func (t *translator) call(o *mlir.Op) value {
	symbol, operands := fir.Callee(o)
	call := t.callBound
	switch {
	case o.Is("fir.dispatch"):
		call = func(c callSite) ir.Value { return t.callPointer(t.binding(o), c) }
	case symbol == "":
		call = func(c callSite) ir.Value { return t.callPointer(t.scalar(o.Operands[0]), c) }
	default:
		if result, isKnown := t.callOfLibrary(o, symbol, operands); isKnown {
			return result
		}
	}
	if strings.HasPrefix(symbol, fir.RuntimePrefix) && t.Module.Kinds()&gpus != 0 && !t.options.GPUIsOptional {
		t.constructs.Failf(t.At, "%s%s", fir.SpellCall(o), isNotOnGPU)
	}
	c := t.callSiteOf(o)
	result := call(c)
	switch {
	case c.storage != nil:
		return aggregate{c.storage}
	case c.result != nil && c.result.Kind == fir.BoxChar:
		p := t.place(operands[0]).withElement(c.result.Elem)
		p.length = t.long(operands[1])
		return p
	case c.result != nil && c.result.Kind == fir.Reference:
		return pointee(result, c.result.Elem)
	}
	return result
}

func (t *translator) callSiteOf(o *mlir.Op) callSite {
	c := callSite{op: o}
	var operands []*mlir.Value
	c.symbol, operands = fir.Callee(o)
	for _, operand := range operands {
		c.arguments, c.parameters = append(c.arguments, t.value(operand)), append(c.parameters, t.types.Of(operand))
	}
	if len(o.Results) > 0 {
		c.result = t.types.Of(o.Result())
	}
	if !returnsInMemory(c.result) {
		return c
	}
	for _, user := range t.users[o.Result()] {
		if user.Is("fir.save_result") {
			c.storage = t.escaped(t.place(user.Operands[1]))
			return c
		}
	}
	c.storage = t.Temporary(t.fixedType(c.result))
	return c
}

// either builds one of two calls, and gives its result if that is a scalar.
func (t *translator) either(condition ir.Value, c callSite, then, otherwise func() ir.Value) ir.Value {
	if t.resultType(c.result) == ir.Void {
		t.If(condition, func() { then() }, func() { otherwise() })
		return nil
	}
	return t.Ternary(condition, t.Yielding(then), t.Yielding(otherwise))
}

// callBound calls another procedure on each device with its own memory that a bind clause is for.
func (t *translator) callBound(c callSite) ir.Value {
	call := func() ir.Value { return t.callProcedure(c) }
	for _, kind := range []device.Kind{device.Sim, device.Nvidia, device.OMPTarget} {
		bound, otherwise := c, call
		bound.symbol = t.boundSymbol(c.symbol, kind)
		if bound.symbol == "" || t.Module.Kinds()&kind == 0 {
			continue
		}
		call = func() ir.Value {
			return t.either(t.acc.OnDevice(kind), c, func() ir.Value { return t.callProcedure(bound) }, otherwise)
		}
	}
	return call()
}

// boundSymbol returns what a procedure's bind clause names for a device, or nothing.
func (t *translator) boundSymbol(symbol string, kind device.Kind) (bound string) {
	routine := t.directives[symbol]
	if routine == nil {
		return ""
	}
	for _, attribute := range []string{"bindIdName", "bindStrName"} {
		for i, name := range routine.Get(attribute).Elements() {
			deviceType := routine.Get(attribute + "DeviceType").Elements()[i]
			if deviceType.Case() == "none" && bound == "" || deviceType.Case() != "none" && kindsOf(deviceType)&kind != 0 {
				bound = name.Text()
			}
		}
	}
	if bound == "" || t.definitionOf(bound) != nil {
		return bound
	}
	// Flang takes a name for that of an external procedure, and programs give a string in Fortran's spelling.
	for _, function := range t.procedures() {
		if fir.ProcedureName(function) == fir.SourceName(bound) {
			return fir.SymbolOf(function)
		}
	}
	return bound
}

func (t *translator) callProcedure(c callSite) ir.Value {
	definition := t.definitionOf(c.symbol)
	if definition == nil {
		return t.withCopies(c, t.callOtherFile)
	}
	if parameters, _ := t.types.Signature(definition); !slices.EqualFunc(parameters, c.parameters, isPassedAlike) {
		t.constructs.Failf(t.At, "the arguments of this call do not match the definition of '%s'", fir.SourceName(c.symbol))
	}
	if hasHostAssociation(definition) {
		if t.isBeingTranslated(definition) {
			t.unsupported("an internal procedure that calls itself and uses the variables of its host")
		}
		return t.inline(definition, c)
	}
	if t.shouldInline(definition) {
		var result ir.Value
		var code *ir.Region
		if construct.Try(func() { code = t.Block(func() { result = t.inline(definition, c) }) }) == nil {
			t.Append(code.Ops...)
			return result
		}
	}
	return t.withCopies(c, func(c callSite) ir.Value { return t.callRoutine(t.routine(c.symbol), c) })
}

// withCopies passes copies of the scalars and descriptors for which that means the same. Once its address is taken, a
// scalar is shared by the iterations of a loop, and a descriptor is taken to change.
func (t *translator) withCopies(c callSite, call func(callSite) ir.Value) ir.Value {
	definition := t.definitionOf(c.symbol)
	_, operands := fir.Callee(c.op)
	var originals, copies []ir.Value
	given := c.arguments
	c.arguments = slices.Clone(given)
	for i, argument := range given {
		p, isPlace := argument.(place)
		if !isPlace || c.parameters[i].Kind != fir.Reference || p.isPresent != nil || isRepeated(given, i) {
			continue
		}
		f, isRead := c.parameters[i].Elem, fir.OnlyReads(definition, i, t.users)
		isSet := fir.AssignsFirst(definition, i, t.users)
		switch {
		case f.Kind == fir.Box && isRead && t.isPrivateData(p):
			c.arguments[i] = pointee(t.descriptorOf(t.loadDescriptor(p.withElement(f), f), f), f)
		case !isScalar(f) || !p.isPlainVariable() || t.isCounter(p) || t.levelOf(c.symbol).Level != 0:
		case isRead || isSet || fir.IsAssignedBeside(c.op, operands[i], t.users):
			own := t.Temporary(t.typeOf(p.element))
			if !isSet {
				t.Copy(own, t.address(p))
			}
			if !isRead {
				originals, copies = append(originals, t.address(p)), append(copies, own)
			}
			c.arguments[i] = pointee(own, p.element)
		}
	}
	result := call(c)
	for i, original := range originals {
		t.Copy(original, copies[i])
	}
	return result
}

// isRepeated reports whether a call is given a place twice. Programs do that even where the procedure assigns it.
func isRepeated(arguments []value, index int) bool {
	return slices.ContainsFunc(slices.Concat(arguments[:index], arguments[index+1:]), func(other value) bool {
		p, isPlace := other.(place)
		return isPlace && p.key() == arguments[index].(place).key()
	})
}

func isPassedAlike(x, y *fir.Type) bool { return x == y || x.Kind == y.Kind && x.IsPlace() }

func (t *translator) isBeingTranslated(definition *mlir.Op) bool {
	for f := t.frame; f != nil; f = f.caller {
		if f.function == definition {
			return true
		}
	}
	return false
}

// The budgets of inlining, in ops of FIR.
const (
	largestInlined = 600
	mostInlined    = 3000
)

// shouldInline also charges for it. Fortran passes nearly everything by address, and only inlining lets a scalar stay
// in a register and an array keep its known strides.
func (t *translator) shouldInline(definition *mlir.Op) bool {
	size, hasConstructs := 0, false
	definition.Walk(func(o *mlir.Op) bool {
		size++
		hasConstructs = hasConstructs || o.Is("acc.loop") || o.Is(fir.Computes...)
		return true
	})
	fits := size <= largestInlined && t.inlinedOps+size <= mostInlined
	isSequential := !hasConstructs && t.levelOf(fir.SymbolOf(definition)).Level == 0
	if !t.options.Optimize || !fits || !isSequential || t.isBeingTranslated(definition) {
		return false
	}
	t.inlinedOps += size
	return true
}

func (t *translator) inline(definition *mlir.Op, c callSite) (result ir.Value) {
	t.in(newFrame(definition, t.frame), func() {
		for i, argument := range definition.Entry().Arguments {
			t.values[argument] = c.arguments[i]
			if p, isPlace := c.arguments[i].(place); isPlace && c.parameters[i] != t.types.Of(argument) {
				t.values[argument] = p.withElement(t.types.Of(argument).Target().Scalar())
			}
		}
		result = t.procedureBody(c)
	})
	return result
}

// procedureBody translates the ops of the frame's procedure, and returns its result if that is a scalar.
func (t *translator) procedureBody(c callSite) (result ir.Value) {
	resultType := t.resultType(c.result)
	var slot ir.Value
	if resultType != ir.Void {
		slot = t.Temporary(resultType)
	}
	isDescriptor := c.storage != nil && c.result.Kind == fir.Box
	if c.storage != nil && !isDescriptor {
		t.placeResult(c.storage)
	}
	t.body(t.function.Regions[0], func(returned []*mlir.Value) {
		if isDescriptor {
			t.writeDescriptor(t.place(returned[0]), c.storage, c.result)
		} else if slot != nil {
			t.Store(t.Convert(t.asArgument(t.value(returned[0]), c.result), resultType), slot)
		}
	})
	if slot == nil {
		return nil
	}
	return t.Load(slot)
}

// placeResult has the variable that a function returns live in the caller's storage.
func (t *translator) placeResult(storage ir.Value) {
	t.resultStorage = map[*mlir.Value]ir.Value{}
	for _, end := range t.function.All("func.return") {
		load := end.Operands[0].Op
		if !load.Is("fir.load") || !fir.RootOf(load.Operands[0]).Op.Is("fir.alloca") {
			t.unsupported("a function with this kind of result")
		}
		t.resultStorage[fir.RootOf(load.Operands[0])] = storage
	}
}

// callOtherFile calls a routine's device version if its file made one, and else the host's procedure.
func (t *translator) callOtherFile(c callSite) ir.Value {
	declaration := t.symbols[c.symbol]
	isOfLibrary := declaration != nil && declaration.Has("fir.runtime")
	if isOfLibrary || c.symbol == "acc_on_device" || strings.HasPrefix(c.symbol, rt.Prefix) {
		return t.callHost(c)
	}
	level := t.levelOf(c.symbol)
	other := t.Module.DeclareFunction(abi.RoutineName(fir.LinkName(c.symbol), level.Level), t.signature(c, level.Level))
	if !slices.EqualFunc(other.Signature.Params, t.signature(c, level.Level).Params, isSameKind) {
		t.constructs.Failf(t.At, "the arguments of '%s' differ from those of an earlier call", fir.SourceName(c.symbol))
	}
	other.Level, other.GangDimension = level.Level, level.Dimension
	other.SourceName, other.PerDevice = fir.SourceName(c.symbol), true
	if level.Level == ir.Gang || declaration == nil || t.directives[c.symbol] != nil && !t.canCallHost(c) {
		// The host's procedure would run every iteration in every gang, or cannot be passed the same arguments.
		return t.callRoutine(other, c)
	}
	other.Linkage = ir.Optional
	return t.either(t.Convert(other, ir.Bool), c,
		func() ir.Value { return t.callRoutine(other, c) }, func() ir.Value { return t.callHost(c) })
}

func isSameKind(x, y *ir.Type) bool { return x.Kind == y.Kind && x.Size() == y.Size() }

func (t *translator) callRoutine(routine *ir.Function, c callSite) ir.Value {
	t.acc.CheckCall(routine, t.At)
	arguments := t.pass(c)
	if routine.Level == ir.Gang {
		arguments = slices.Insert(arguments, 0, ir.Value(ir.Emit(&t.Builder, ir.GangInfoType, &ir.GangInfo{})))
	}
	return t.Call(routine, arguments...)
}

// pass builds the arguments of a call in the order of signature.
func (t *translator) pass(c callSite) (arguments []ir.Value) {
	if c.storage != nil {
		arguments = append(arguments, c.storage)
	}
	var lengths []ir.Value
	for i, argument := range c.arguments {
		arguments = append(arguments, t.asArgument(argument, c.parameters[i]))
		if c.parameters[i].Kind == fir.BoxChar {
			lengths = append(lengths, argument.(place).length)
		}
	}
	return append(arguments, lengths...)
}

func (t *translator) asArgument(v value, parameter *fir.Type) ir.Value {
	switch v := v.(type) {
	case ir.Value:
		return v
	case aggregate:
		return v.address
	case place:
		switch {
		case parameter.Kind == fir.Box:
			return t.descriptorOf(v, parameter)
		case v.root.holds != nil:
			return t.descriptorOf(*v.root.holds, parameter.Elem)
		case t.isCounter(v):
			// Nothing may assign it, and with its address known it would no longer count its loop.
			return t.Slot(t.Load(t.address(v)))
		}
		return t.escaped(v)
	}
	t.unsupportedType(parameter)
	return nil
}

// signature follows flang, which passes the length of each string after all the other arguments.
func (t *translator) signature(c callSite, level ir.Level) *ir.Type {
	signature := ir.FunctionOf(t.resultType(c.result))
	if level == ir.Gang {
		signature.Params = append(signature.Params, ir.GangInfoType)
	}
	if returnsInMemory(c.result) {
		signature.Params = append(signature.Params, ir.Address)
	}
	var lengths []*ir.Type
	for _, parameter := range c.parameters {
		signature.Params = append(signature.Params, t.parameterType(parameter))
		if parameter.Kind == fir.BoxChar {
			lengths = append(lengths, ir.Long)
		}
	}
	signature.Params = append(signature.Params, lengths...)
	return signature
}

func (t *translator) parameterType(f *fir.Type) *ir.Type {
	switch {
	case isScalar(f):
		return t.typeOf(f)
	case f.Kind == fir.Reference && isScalar(f.Elem.Scalar()), f.Kind == fir.Reference && f.Elem.Scalar().Kind == fir.Record:
		return t.typeOf(f)
	}
	return ir.Address
}

func (t *translator) resultType(result *fir.Type) *ir.Type {
	if result == nil || returnsInMemory(result) || result.Kind == fir.BoxChar {
		return ir.Void
	}
	return t.parameterType(result)
}
