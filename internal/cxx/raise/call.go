package raise

import (
	"regexp"
	"slices"
	"strings"

	"accgo/internal/abi"
	"accgo/internal/abi/rt"
	"accgo/internal/construct"
	"accgo/internal/cxx/program"
	"accgo/internal/device"
	"accgo/internal/ir"
	"accgo/internal/libc"
	"accgo/internal/llvm/text"
)

// gpuKinds is the devices that cannot call the host's functions.
const gpuKinds = device.Sim | device.Nvidia

// callSite is a call with its arguments raised. They may be packed.
type callSite struct {
	operands   []text.Operand
	resultType string
	isVariadic bool
	args       []ir.Value
}

func (f *frame) call(in *text.Instruction) ir.Value {
	name := text.GlobalName(in.Callee)
	if intrinsic, isIntrinsic := strings.CutPrefix(name, "llvm."); isIntrinsic {
		return f.intrinsic(intrinsic, in)
	}
	if function, isOpenMP := strings.CutPrefix(name, openMPPrefix); isOpenMP {
		return f.openMP(function, in)
	}
	if in.Callee == "" {
		f.unsupported("inline assembly")
	}
	// A data construct does nothing in a routine.
	if name == abi.DataEndFunction || f.endsProgram(name) {
		return nil
	}
	c := callSite{operands: in.Operands, resultType: in.Type, isVariadic: strings.Contains(f.Source(in.Span), "...)")}
	for _, operand := range in.Operands {
		c.args = append(c.args, f.value(operand))
	}
	if function := f.Function(name); function != nil {
		return f.callFunction(function, c)
	}
	pointer := f.scalar(text.Operand{Type: "ptr", Value: in.Callee})
	if function := f.FunctionAt(pointer); function != nil && len(function.Parameters) == len(c.args) {
		return f.callFunction(function, c)
	}
	if f.isVirtual(in) {
		return f.callVirtual(pointer, c)
	}
	if alternatives := f.visitedFunctions(); alternatives != nil {
		return f.callOneOf(pointer, alternatives, c)
	}
	return f.callPointer(pointer, c)
}

var (
	throws = regexp.MustCompile(`^(__cxa_(allocate_exception|rethrow|throw_bad_\w+|bad_cast|bad_typeid)$|_ZSt\d+__throw_)`)
	// needsHost has the functions of C++'s runtime, with what the user wrote to get a call of one.
	needsHost = map[string]string{
		"__cxa_guard_acquire": "a static variable that is initialised at run time",
		"__cxa_begin_catch":   "'catch'",
		"_ZTW":                "a thread-local variable that is initialised at run time",
	}
)

// endsProgram raises a call that starts to throw an exception, and reports whether it is one.
func (f *frame) endsProgram(symbol string) bool {
	for prefix, what := range needsHost {
		if strings.HasPrefix(symbol, prefix) {
			f.unsupported("%s", what)
		}
	}
	if symbol == "" || !throws.MatchString(symbol) {
		return false
	}
	f.stop(exceptionMessage)
	f.hasStopped = true
	return true
}

const exceptionMessage = "an exception is thrown here, which cannot be done in a compute construct or a routine"

func (f *frame) stop(message string) {
	rt.Stop.Call(&f.Builder, f.Module, abi.SiteOf(f.Module, f.At), f.Module.Text(message))
}

func (f *frame) callFunction(function *program.Function, c callSite) ir.Value {
	if isOpenMPRegion(function.Name) {
		if len(f.SitesIn(function)) > 0 {
			f.unsupported("an OpenMP 'parallel' around an OpenACC directive")
		}
		return f.inline(function, c.args)
	}
	if f.isLibrary(function) && f.RoutineSite(function) == nil {
		if result, hasOp := f.libraryOp(strings.TrimSuffix(function.Name, ".inline"), c); hasOp {
			return result
		}
	}
	if f.shouldInline(function) {
		var result ir.Value
		if construct.Try(func() { result = f.inline(function, c.args) }) == nil {
			return result
		}
		f.isNotRaised[function] = true
	}
	if routine := f.routineFor(function); routine != nil {
		return f.callRoutine(routine.Function, routine.convention, c.args)
	}
	return f.callDeclared(function, c)
}

// polarParts has the function of the imaginary and the real part that each of these is.
var polarParts = map[string]string{"cabs": "hypot", "carg": "atan2"}

// libraryOp raises the functions of the C library that have ops.
func (f *frame) libraryOp(name string, c callSite) (result ir.Value, hasOp bool) {
	t := f.LLVMType(c.resultType)
	isOther := func(operand text.Operand) bool { return operand.Type != c.resultType }
	if t.Kind == ir.FloatKind && !slices.ContainsFunc(c.operands, isOther) {
		base, hasSuffix := strings.CutSuffix(name, t.Format.LibrarySuffix())
		if hasSuffix && libc.IsMathFunction(base) && libc.MathFunctions[base] == len(c.args) {
			return f.Intrinsic(base, f.unpackedAll(c.args)...), true
		}
	}
	switch {
	case polarParts[strings.TrimSuffix(name, "f")] != "" && t.Kind == ir.FloatKind:
		parts := c.args
		if pair, isPacked := parts[0].(*packed); isPacked {
			parts = []ir.Value{pair.extract(ir.Field{Type: t}), pair.extract(ir.Field{Type: t, Offset: t.Size()})}
		}
		return f.Intrinsic(polarParts[strings.TrimSuffix(name, "f")], f.unpacked(parts[1]), f.unpacked(parts[0])), true
	case (name == "abs" || name == "labs" || name == "llabs") && len(c.args) == 1:
		return f.absolute(f.unpacked(c.args[0])), true
	case (name == "memcpy" || name == "memmove") && len(c.args) == 3:
		to, from := f.asBytes(c.args[0]), f.asBytes(c.args[1])
		ir.Do(&f.Builder, &ir.Copy{To: to, From: from, Bytes: f.convert(c.args[2], ir.Long)})
		return c.args[0], true
	case name == "memset" && len(c.args) == 3:
		f.fill(c.args[0], c.args[1], c.args[2])
		return c.args[0], true
	}
	return nil, false
}

func (f *frame) unpackedAll(values []ir.Value) (scalars []ir.Value) {
	for _, v := range values {
		scalars = append(scalars, f.unpacked(v))
	}
	return scalars
}

// heapFunctions has the function of a GPU's for each plain operator new and operator delete.
var heapFunctions = map[string]string{
	"_Znwm": "malloc", "_Znam": "malloc", "_ZdlPv": "free", "_ZdaPv": "free", "_ZdlPvm": "free", "_ZdaPvm": "free",
	"_ZnwmRKSt9nothrow_t": "malloc", "_ZnamRKSt9nothrow_t": "malloc",
}

// callDeclared calls a function that has no routine.
func (f *frame) callDeclared(function *program.Function, c callSite) ir.Value {
	mayThrow := text.IsMangled(function.Name) && !function.HasAttribute("nounwind")
	callHost := func() ir.Value { return f.callHost(f.hostFunction(function), c, mayThrow) }
	onGPU := heapFunctions[function.Name]
	if onGPU == "" {
		return callHost()
	}
	return f.byDevice(c, func() ir.Value {
		return f.Call(f.libraryFunction(onGPU, libc.Signatures[onGPU]), f.unpacked(c.args[0]))
	}, callHost)
}

// byDevice makes a call in one way on a GPU, and in another elsewhere.
func (f *frame) byDevice(c callSite, onGPU, elsewhere func() ir.Value) ir.Value {
	kinds := f.Module.Kinds() & gpuKinds
	if kinds == 0 {
		return elsewhere()
	}
	return f.either(ir.Emit(&f.Builder, ir.Bool, &ir.OnDevice{Kinds: kinds}), c, onGPU, elsewhere)
}

// either makes one of two calls, and returns its result.
func (f *frame) either(condition ir.Value, c callSite, then, otherwise func() ir.Value) ir.Value {
	t := f.LLVMType(c.resultType)
	if t.Kind == ir.VoidKind {
		f.If(condition, func() { then() }, func() { otherwise() })
		return nil
	}
	slot := f.locals.Temporary(t)
	f.If(condition, func() { f.store(then(), slot, ir.Access{}) }, func() { f.store(otherwise(), slot, ir.Access{}) })
	return f.load(slot, t, ir.Access{})
}

// callPointer calls through a pointer, which holds the host's address on every device. A GPU looks up its routine.
func (f *frame) callPointer(pointer ir.Value, c callSite) ir.Value {
	callHost := func() ir.Value { return f.callHost(pointer, c, !c.isVariadic) }
	if c.isVariadic {
		return callHost()
	}
	return f.byDevice(c, func() ir.Value {
		f.callsPointers = true
		convention := f.conventionOf(c.operands, c.resultType, nil)
		found := rt.FindRoutine.Call(&f.Builder, f.Module, abi.SiteOf(f.Module, f.At), pointer)
		return f.callRoutine(f.Convert(found, ir.PointerTo(convention.signature(0))), convention, c.args)
	}, callHost)
}
