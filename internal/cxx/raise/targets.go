package raise

import (
	"regexp"
	"slices"
	"strings"

	"accgo/internal/cxx/mark"
	"accgo/internal/cxx/program"
	"accgo/internal/ir"
	"accgo/internal/libc"
	"accgo/internal/llvm/text"
	"accgo/internal/ptx"
)

// ExportRoutines raises the routines that other files may call, by name or through a pointer.
func (u *Unit) ExportRoutines() {
	for _, each := range u.Functions {
		function := u.Function(each.Name)
		if isVisibleToOthers(function) && u.RoutineSite(function) != nil {
			u.addTarget(function)
		}
	}
	if !u.callsPointers && len(u.annotated)+len(u.named) == 0 {
		return
	}
	for _, function := range u.addressTaken() {
		if u.callsPointers || u.RoutineSite(function) != nil {
			u.addTarget(function)
		}
	}
}

var addressOfSymbol = regexp.MustCompile(`(?:ptr|noundef|\)) @"?([\w.$]+)"?[,) \n]`)

// addressTaken returns the functions of the user's and of the C library that the module names other than in a call.
func (u *Unit) addressTaken() (taken []*program.Function) {
	var spans []text.Span
	for _, function := range u.Functions {
		spans = append(spans, function.Span)
	}
	for _, global := range u.Globals {
		// The others are the tables of virtual functions, of constructors and of annotations.
		if !strings.HasPrefix(global.Name, "_ZT") && !strings.HasPrefix(global.Name, "llvm.") {
			spans = append(spans, global.Span)
		}
	}
	for _, span := range spans {
		for _, match := range addressOfSymbol.FindAllStringSubmatch(u.Source(span), -1) {
			function := u.Function(match[1])
			if function != nil && !slices.Contains(taken, function) && u.mayBeTarget(function) {
				taken = append(taken, function)
			}
		}
	}
	return taken
}

func (u *Unit) mayBeTarget(function *program.Function) bool {
	if u.isLibrary(function) {
		return libc.HasOp(function.Name) || ptx.Lookup(function.Name) != nil
	}
	// A function with a compute construct is most likely for the host, and may break the rules of routines.
	launches := slices.ContainsFunc(u.SitesIn(function), func(site *mark.Site) bool { return site.Kind.IsCompute() })
	isDestructor := strings.Contains(function.SourceName(), "::~")
	return function.IsUsers() && !isDestructor && (!launches || u.RoutineSite(function) != nil)
}

// addTarget raises a routine, and has a GPU call it for a pointer to its function.
func (u *Unit) addTarget(function *program.Function) {
	if isVariadic(u.Program, function) {
		return
	}
	r := u.routineFor(function)
	if r == nil {
		r = u.declareRoutine(function, nil)
		u.build(r, func(f *frame, c callSite) ir.Value { return f.callFunction(function, c) })
		u.Raised = append(u.Raised, r.Function)
	}
	// A call through a pointer cannot pass what a gang routine needs, nor tell the members of a struct from it.
	isPlain := len(r.parameters) == len(function.Parameters) &&
		slices.EqualFunc(r.parameters, function.Parameters, func(p passing, operand text.Operand) bool {
			return p.isPacked() == !u.LLVMType(operand.Type).IsScalar()
		})
	if r.Level != ir.Gang && isPlain && u.Module.Kinds()&gpuKinds != 0 {
		r.TargetOf = u.hostFunction(function)
	}
}
