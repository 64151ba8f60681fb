package flow

import (
	"regexp"

	"accgo/internal/abi/rt"
	"accgo/internal/ir"
)

var (
	// pureLibrary is the functions of the C library, beyond those with ops, that touch no memory but errno.
	pureLibrary = regexp.MustCompile(`^(ldexp|scalbl?n|l?lround|l?lrint|ilogb|[jy][01n])[fl]?$`)
	// selfContainedLibrary is those that reach the program's memory through their arguments alone.
	selfContainedLibrary = regexp.MustCompile(
		`^((__)?f?printf(_chk)?|f?puts|putchar|fflush|__assert_fail|abort|malloc|calloc|free|` +
			`strlen|strn?cmp|memcmp|(frexp|modf|sincos)[fl]?)$`)
)

// RoutineOf returns the function that a call runs, if the IR defines it, or nil.
func RoutineOf(call *ir.Call) *ir.Function {
	if routine, ok := call.Callee.(*ir.Function); ok && routine.Body != nil {
		return routine
	}
	return nil
}

// LibraryName returns the name of the C library's function that a call runs, or nothing.
func LibraryName(call *ir.Call) string {
	if callee, ok := call.Callee.(*ir.Global); ok && callee.Host != nil && callee.Host.IsLibrary {
		return callee.Host.Name
	}
	return ""
}

// IsPureCall reports whether a call of a function that the IR does not define depends on its arguments alone.
func IsPureCall(call *ir.Call) bool {
	if callee, ok := call.Callee.(*ir.Function); ok {
		return callee.IsPure
	}
	return !ir.IsStrict(call) && pureLibrary.MatchString(LibraryName(call))
}

// TouchesOnlyArguments reports whether a call reaches none of the program's memory but what its arguments point to.
func TouchesOnlyArguments(call *ir.Call) bool {
	if callee, ok := call.Callee.(*ir.Global); ok && callee.Host != nil && callee.Host.Arithmetic != "" {
		return true
	}
	return rt.Stop.IsCalledBy(call) || selfContainedLibrary.MatchString(LibraryName(call))
}

// WithRoutines returns a region, and the body of each routine that it may call, directly or not.
func WithRoutines(region *ir.Region) []*ir.Region {
	bodies, seen := []*ir.Region{region}, map[*ir.Function]bool{}
	for i := 0; i < len(bodies); i++ {
		for _, call := range ir.All[*ir.Call](bodies[i]) {
			if routine := RoutineOf(call); routine != nil && !seen[routine] {
				seen[routine] = true
				bodies = append(bodies, routine.Body)
			}
		}
	}
	return bodies
}

// HostFunctionOf returns the name of the host's function that a value is the address of, or nothing.
func HostFunctionOf(v ir.Value) string {
	switch v := v.(type) {
	case *ir.Cast:
		return HostFunctionOf(v.Value)
	case *ir.Function:
		if v.Body == nil && !v.PerDevice {
			return v.Name
		}
	case *ir.Global:
		if v.Host != nil && v.Elem.Kind == ir.FunctionKind {
			return v.Host.Name
		}
	}
	return ""
}

// HostSymbolOf returns the symbol of the host's function that a value is the address of, if the source declares it.
func HostSymbolOf(v ir.Value) *ir.Global {
	if cast, isCast := v.(*ir.Cast); isCast {
		return HostSymbolOf(cast.Value)
	}
	if global, isGlobal := v.(*ir.Global); isGlobal && HostFunctionOf(v) != "" {
		return global
	}
	return nil
}

// RoutinesOfRecipe returns what the recipe of a private copy calls, such as constructors. Any other op has none.
func RoutinesOfRecipe(o ir.Op) (routines []*ir.Function) {
	private, isPrivate := o.(*ir.Private)
	if !isPrivate || private.Recipe.IsPlain {
		return nil
	}
	for _, region := range private.Recipe.Regions() {
		for _, call := range ir.All[*ir.Call](*region) {
			if routine := RoutineOf(call); routine != nil {
				routines = append(routines, routine)
			}
		}
	}
	return routines
}
