// Package cxx is the front end for C++. Clang compiles the file with markers in place of its directives, and the code
// that those reach is read back from its LLVM IR:
//
//	mark ─► clang ─► program ─► raise ─► tidy ─► this package ─► acc IR
//
// Here each directive gets its meaning from package construct, and the host's module its calls.
package cxx

import (
	"slices"
	"strings"

	"accgo/internal/construct"
	"accgo/internal/cxx/mark"
	"accgo/internal/cxx/program"
	"accgo/internal/cxx/raise"
	"accgo/internal/cxx/tidy"
	"accgo/internal/device"
	"accgo/internal/directive"
	"accgo/internal/ir"
	"accgo/internal/llvm/text"
	"accgo/internal/source"
	"accgo/internal/syntax"
	"accgo/internal/target"
	"accgo/internal/token"
	"accgo/lower/ctype"
)

// ClangFlags makes clang's LLVM IR keep all that is needed. No pass may have run.
var ClangFlags = []string{
	"-g", "-gcolumn-info", "-fstandalone-debug", "-fno-debug-types-section", "-gno-simple-template-names",
	"-fno-discard-value-names", "-fno-caret-diagnostics", "-fno-color-diagnostics", "-fdiagnostics-format=clang",
	"-fshow-column", "-ftemplate-backtrace-limit=0",
}

// Options is what the command line says.
type Options struct {
	C       target.C
	Devices []device.Kind
	// Optimize is false when regions are to be left as written, for a debugger.
	Optimize bool
	// UnifiedMemory says that a GPU can use all of the host's memory.
	UnifiedMemory bool
	// Clang turns preprocessed C++ into LLVM IR, with ClangFlags. If it cannot, it returns nil and what clang printed.
	Clang func(source []byte) (module []byte, messages string)
}

// Unit is a file whose directives have been lowered.
type Unit struct {
	*raise.Unit
	// calls has each site that the host calls, by its index in the IR.
	calls []*hostCall
	keys  keys
	// isTidy has the routines that have been tidied.
	isTidy map[*ir.Function]bool
	// requests has the classes whose operators reductions have looked for, and answered the first of those, which
	// clang has been asked for.
	requests, answered []mark.Request
}

// hostCall is a site in one function of the host's.
type hostCall struct {
	marker *text.Instruction
	*raise.Directive
	// isOnce says that only the first time counts.
	isOnce bool
}

// Lower builds the IR of a file's directives. The result is nil if the file has errors that keep it from being read.
func Lower(report *token.Reporter, options Options) *Unit {
	sites := mark.Find(report, options.C.OpenMP)
	marked := mark.Write(report, sites)
	if report.List.HasErrors() {
		return nil
	}
	module, messages := options.Clang(marked.Text)
	if module == nil {
		marked.Explain(report, messages)
		return nil
	}
	before := *report
	u := lower(report, sites, string(module), options, hindsight{})
	for len(u.requests) > len(u.answered) {
		answers := marked.Answer(u.requests, options.Clang)
		if answers == nil {
			// There is an error already wherever the lack of an answer matters.
			break
		}
		*report, module = before, answers
		u = lower(report, sites, string(module), options, hindsight{answered: u.requests})
	}
	// Whether an auto loop keeps to its trip count is known only once its callees have been raised.
	if uncounted := u.Constructs.UncountedLoops(options.C.SafePointers); len(uncounted) > 0 {
		*report = before
		u = lower(report, sites, string(module), options, hindsight{u.answered, uncounted})
	}
	for _, function := range u.Module.Functions {
		function.Body.RemoveUnused()
	}
	return u
}

// hindsight is what earlier attempts to lower a file have found.
type hindsight struct {
	answered  []mark.Request
	uncounted map[source.Pos]bool
}

func lower(report *token.Reporter, sites []*mark.Site, llvmIR string, o Options, known hindsight) *Unit {
	read, err := program.Read(llvmIR, report.File, o.C)
	if err != nil {
		panic(err)
	}
	module := &ir.Module{
		File: syntax.NewSource(report.File), Notation: notation{}, Devices: o.Devices,
		IsFastMath: o.C.Floating.FastMath, KnowsOnlyNvidia: syntax.KnowsOnlyNvidia(report.File),
	}
	u := &Unit{keys: keys{}, isTidy: map[*ir.Function]bool{}, Unit: &raise.Unit{
		Program: read, Module: module, Report: report, Sites: sites, C: o.C, Optimize: o.Optimize,
		UnifiedMemory: o.UnifiedMemory,
		Constructs:    construct.NewUnit(module, &report.Reporter, syntax.Language{Reporter: report}),
	}}
	u.requests, u.answered = slices.Clone(known.answered), known.answered
	u.Constructs.Uncounted = known.uncounted
	u.findLevels()
	u.Start()
	marked := u.MarkedFunctions()
	// A declare directive at namespace scope holds for every function.
	slices.SortStableFunc(marked, func(a, b *program.Function) int { return int(u.scopeOf(a)) - int(u.scopeOf(b)) })
	for _, function := range marked {
		if u.scopeOf(function) != mark.ClassScope {
			u.hostFunction(function)
		}
	}
	u.ExportRoutines()
	u.lowerShapes(marked)
	// Expanding one routine may raise others.
	for i := 0; i < len(u.Raised); i++ {
		u.expandRoutine(u.Raised[i])
	}
	u.checkHostUses(marked)
	u.Constructs.WarnOfBarePointers()
	return u
}

// scopeOf tells the functions that marking has made for a directive outside any function from the user's.
func (u *Unit) scopeOf(function *program.Function) mark.Scope { return u.SitesIn(function)[0].Scope }

func (u *Unit) findLevels() {
	u.Levels = map[*mark.Site]construct.Parallelism{}
	for _, site := range u.Sites {
		if site.Kind != directive.Routine {
			continue
		}
		f := u.newFunction("", &ir.Region{})
		f.current = &raise.Directive{Marked: site}
		if level, isGiven := f.acc.RoutineLevel(accSite(site)); isGiven {
			u.Levels[site] = level
		}
	}
}

// isSpilled reports whether a variable is a temporary of the host's, which nothing changes.
func isSpilled(variable *ir.Variable) bool {
	_, is := variable.HostAddress.(program.Spilled)
	return is
}

func (u *Unit) tidyOptions() tidy.Options {
	return tidy.Options{KeepsVariables: !u.Optimize, IsFixed: isSpilled}
}

func (u *Unit) tidyRoutine(routine *ir.Function) {
	if u.isTidy[routine] {
		return
	}
	u.isTidy[routine] = true
	// A compute construct shares a struct, where it would copy the scalars that splitting makes of that.
	isCompute := func(d *raise.Directive) bool { return d.Marked.Kind.IsCompute() }
	options := u.tidyOptions()
	if slices.ContainsFunc(ir.All[*raise.Directive](routine.Body), isCompute) {
		options.KeepsVariables = true
	}
	tidy.Region(routine.Body, options)
	tidy.Counters(routine.Body)
}

func (u *Unit) expandRoutine(routine *ir.Function) {
	u.tidyRoutine(routine)
	raised := routine.Body
	routine.Body = &ir.Region{Params: raised.Params}
	f := u.newFunction(routine.SourceName, routine.Body)
	f.acc.Routine = routine
	f.copyOps(raised.Ops)
}

// notation is the ir.Notation of C++.
type notation struct{ ctype.Notation }

var typeWords = strings.NewReplacer("struct ", "", "union ", "", "_Bool", "bool")

func (n notation) Type(t *ir.Type) string { return typeWords.Replace(n.Notation.Type(t)) }

// Member leaves out what the user does not write: "this", a base, and the members of the library's classes.
func (n notation) Member(record, member string, throughPointer bool) string {
	switch {
	case member == "" || strings.HasPrefix(member, "_M_") || strings.HasPrefix(member, "_vptr$"):
		return record
	case record == "this":
		return member
	}
	return n.Notation.Member(record, member, throughPointer)
}
