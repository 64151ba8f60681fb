package ptx

import (
	"strings"
	"sync"

	"accgo/internal/ir"
)

// Function is one of the C library's that kernels can call.
type Function struct {
	// Symbol is its name in the device library.
	Symbol string
	// NeedsMath says that it calls a math library.
	NeedsMath bool
	// shape is its signature, with a letter for each type. See letterOf.
	shape string
}

// functionGroups lists the functions by their shapes. A shape with r or c stands for two: one for double and its
// complex type, and one for float and its complex type, whose names end in f.
var functionGroups = []struct {
	shape     string
	needsMath bool
	names     string
}{
	{"v()", false, "abort"},
	{"v(i)", false, "exit"},
	{"v(ppip)", false, "__assert_fail"},
	{"i()", false, "__pgi_gangidx __pgi_workeridx __pgi_vectoridx"},
	{"i(i)", false, "abs acc_on_device putchar __pgi_blockidx __pgi_threadidx"},
	{"l(l)", false, "labs"},

	{"p(l)", false, "malloc"},
	{"p(ll)", false, "calloc"},
	{"p(pl)", false, "realloc"},
	{"v(p)", false, "free"},

	{"l(p)", false, "strlen"},
	{"i(pp)", false, "strcmp fputs"},
	{"i(ppl)", false, "memcmp strncmp"},
	{"p(pp)", false, "strcpy"},

	{"i(p)", false, "puts fflush"},
	{"i(ip)", false, "fputc putc"},
	{"i(p...)", false, "printf"},
	{"i(ip...)", false, "__printf_chk"},
	{"i(pp...)", false, "fprintf"},
	{"i(pip...)", false, "__fprintf_chk"},

	{"r(p)", false, "nan"},
	{"l(r)", false, "lround llround lrint llrint"},
	{"r(r)", true, `acos acosh asin asinh atan atanh cbrt cos cosh erf erfc exp exp10 exp2 expm1 j0 j1 lgamma log
		log10 log1p log2 logb sin sinh tan tanh tgamma y0 y1`},
	{"r(rr)", true, "atan2 fdim fmod hypot nextafter pow remainder"},
	{"i(r)", true, "ilogb"},
	{"r(ir)", true, "jn yn"},
	{"r(ri)", true, "ldexp scalbn"},
	{"r(rl)", true, "scalbln"},
	{"r(rp)", true, "frexp modf"},
	{"r(rrp)", true, "remquo"},
	{"v(rpp)", true, "sincos"},

	{"c(c)", false, "cproj"},
	{"r(c)", true, "cabs carg"},
	{"c(c)", true, "cacos cacosh casin casinh catan catanh ccos ccosh cexp clog csin csinh csqrt ctan ctanh"},
	{"c(cc)", true, "cpow"},
}

var functions = sync.OnceValue(func() map[string]*Function {
	all := map[string]*Function{}
	asFloat := strings.NewReplacer("r", "f", "c", "F")
	asDouble := strings.NewReplacer("r", "d", "c", "D")
	for _, group := range functionGroups {
		prefix := Prefix
		if strings.Contains(group.shape, "c") {
			prefix = AddressPrefix
		}
		for name := range strings.FieldsSeq(group.names) {
			all[name] = &Function{prefix + name, group.needsMath, asDouble.Replace(group.shape)}
			if strings.ContainsAny(group.shape, "rc") {
				all[name+"f"] = &Function{prefix + name + "f", group.needsMath, asFloat.Replace(group.shape)}
			}
		}
	}
	return all
})

// Lookup returns the function that has a name, or nil.
func Lookup(name string) *Function { return functions()[name] }

// LookupArithmetic returns the function for a complex product or quotient, by a host symbol's name for that, or nil.
func LookupArithmetic(name string) *Function {
	if operation := strings.TrimSuffix(name, "f"); operation != "multiply" && operation != "divide" {
		return nil
	}
	return &Function{Symbol: AddressPrefix + name}
}

var streamIndexes = map[string]int{"fprintf": 0, "__fprintf_chk": 0, "fflush": 0, "fputs": 1, "fputc": 1, "putc": 1}

// StreamIndex reports whether a function takes a FILE, and which argument that is.
func StreamIndex(name string) (index int, hasStream bool) {
	index, hasStream = streamIndexes[name]
	return index, hasStream
}

// TakesAddresses reports whether the function stands in for a thunk.
func (f *Function) TakesAddresses() bool { return strings.HasPrefix(f.Symbol, AddressPrefix) }

// Fits reports whether a function that is declared or called with a signature can be this one. A program may use a
// name of the library for a function of its own.
func (f *Function) Fits(signature *ir.Type) bool {
	shape := letterOf(signature.Elem) + "("
	if signature.Unprototyped {
		return strings.HasPrefix(f.shape, shape)
	}
	for _, parameter := range signature.Params {
		shape += letterOf(parameter)
	}
	if signature.Variadic {
		shape += "..."
	}
	return f.shape == shape+")"
}

// Accepts reports whether a call passes what the function takes, and expects what it returns.
func (f *Function) Accepts(call *ir.Call) bool {
	shape := letterOf(call.Type()) + "("
	for _, arg := range call.Args {
		shape += letterOf(arg.Type())
	}
	if fixed, isVariadic := strings.CutSuffix(f.shape, "...)"); isVariadic {
		return strings.HasPrefix(shape, fixed)
	}
	return f.shape == shape+")" && !f.TakesAddresses()
}

// letterOf tells apart the types that are passed differently.
func letterOf(t *ir.Type) string {
	switch {
	case t.Kind == ir.VoidKind:
		return "v"
	case t.Kind == ir.PointerKind:
		return "p"
	case t.Kind == ir.IntKind && t.Size() == 4:
		return "i"
	case t.Kind == ir.IntKind && t.Size() == 8:
		return "l"
	case t.Kind == ir.FloatKind && t.Format == ir.Binary32:
		return "f"
	case t.Kind == ir.FloatKind && t.Format == ir.Binary64:
		return "d"
	case t.Kind == ir.ComplexKind:
		return strings.ToUpper(letterOf(t.Elem))
	}
	return "?"
}
