// Package compile runs one preprocessed file through the front end, lowering, the passes and the
// LLVM printer. It starts no programs; the driver runs clang between its steps.
package compile

import (
	"fmt"
	"slices"
	"strings"

	"accgo/frontend"
	"accgo/internal/cxx"
	"accgo/internal/device"
	"accgo/internal/diag"
	"accgo/internal/fortran"
	"accgo/internal/ir"
	"accgo/internal/llvm"
	"accgo/internal/passes"
	"accgo/internal/passes/pass"
	"accgo/internal/pptext"
	"accgo/internal/source"
	"accgo/internal/syntax"
	"accgo/internal/target"
	"accgo/internal/token"
	"accgo/lower"
)

// Options is what the command line says about the meaning of a file.
type Options struct {
	// Devices is the list of -acc=, in order.
	Devices []device.Kind
	// Triple is clang's target triple.
	Triple string
	// Standard is the value of -std=, or empty.
	Standard string

	UnsignedChar  bool
	ShortEnums    bool
	ShortWideChar bool
	MSBitFields   bool
	PackLimit     int64 // -fpack-struct
	// LongDoubleBits is the value of -mlong-double-, or empty.
	LongDoubleBits   string
	WrapSigned       bool // -fwrapv, -fno-strict-overflow
	TrapSigned       bool // -ftrapv
	NoStrictAliasing bool
	Floating         target.Floating
	NoBuiltins       bool     // -fno-builtin, -ffreestanding
	NotBuiltin       []string // -fno-builtin-NAME
	OpenMP           bool
	NoAutoParallel   bool // -acc=noautopar
	SafePointers     bool // -Msafeptr
	UnifiedMemory    bool // -gpu=mem:unified
	// NoImplicitReductions is -fno-openacc-implicit-reduction.
	NoImplicitReductions bool

	// Optimize is false when regions are to be left as written, for a debugger.
	Optimize bool
	// Debug says that clang makes debug information.
	Debug bool
	// ProgramNames is -fmacro-prefix-map, and DebugNames is -fdebug-prefix-map.
	ProgramNames, DebugNames source.PrefixMap
	// Vectors is the SIMD unit to vectorise for, if any.
	Vectors target.Vectors
	GPU     pass.GPUOptions
	// Sanitize is -fsanitize=acc.
	Sanitize bool
	// Remarks asks for what was done with each region and loop.
	Remarks bool
	// OpenMPOffload says that clang compiles the file's target regions for devices.
	OpenMPOffload bool
	// MLIR makes PrintIR write for mlir-opt.
	MLIR bool
	// Verify checks the IR after lowering and after every pass.
	Verify bool
	// CXX is set for a file of C++. It runs clang's front end, as cxx.Options.Clang does.
	CXX func(source []byte) (module []byte, messages string)

	// Fortran is the name of a file of Fortran, for which the text to compile is FIR.
	Fortran string
	// ModuleFolders is as in fortran.Options.
	ModuleFolders []string
	// ReadSource returns a user's file, by the name that line markers give it, for messages.
	ReadSource func(name string) ([]byte, error)
}

// Translation is a file whose directives have been compiled. For a file with none, HostC is enough.
type Translation struct {
	// HostC is preprocessed C in which each directive has become a call.
	HostC []byte
	// HostModule takes its place for C++, and is LLVM IR already.
	HostModule []byte

	// HostFIR takes its place for Fortran. See CompleteHost.
	HostFIR    []byte
	translated *fortran.Unit
	// hostGlobals is LLVM IR for CompleteHost to add.
	hostGlobals string
	module      *ir.Module
	optimize    bool
}

// Translate compiles the directives in preprocessed text. The result is nil if there are errors.
func Translate(preprocessed []byte, options Options) (*Translation, diag.List) {
	return Lower(preprocessed, options).Translate()
}

// Merge adds the regions to the LLVM IR text that clang made of HostC.
func (t *Translation) Merge(hostModule []byte) ([]byte, error) {
	if t.module == nil {
		return hostModule, nil
	}
	return llvm.Merge(t.module, hostModule, t.optimize)
}

// PassNames lists the passes in order.
func PassNames() []string { return passes.Names() }

// IR returns the module after a pass, or after lowering if the name is empty. It is nil if there are errors.
func IR(preprocessed []byte, options Options, afterPass string) (*ir.Module, diag.List) {
	u := Lower(preprocessed, options)
	if afterPass != "" {
		u.runPasses(afterPass)
	}
	if u.report.List.HasErrors() {
		return nil, u.report.List
	}
	return u.Module, u.report.List
}

// PrintIR returns the text of what IR returns.
func PrintIR(preprocessed []byte, options Options, afterPass string) ([]byte, diag.List) {
	module, messages := IR(preprocessed, options, afterPass)
	switch {
	case module == nil:
		return nil, messages
	case options.MLIR:
		return []byte(module.MLIR()), messages
	}
	return []byte(module.String()), messages
}

// Unit is a file whose directives have been lowered, and that no pass has seen yet.
type Unit struct {
	// Module may be edited before Translate. It is nil after an error that keeps the file from being read.
	Module *ir.Module

	report  *token.Reporter
	options Options
	outline *syntax.Unit
	plan    *syntax.Plan
	// raised takes the place of those two for C++.
	raised *cxx.Unit
	// translated does so for Fortran.
	translated *fortran.Unit
}

// maxFileBytes limits the preprocessed text of a file with directives. Its tokens take several times that.
const maxFileBytes = 256 << 20

// Lower is the first half of Translate: it parses preprocessed text, and lowers its directives.
func Lower(preprocessed []byte, options Options) *Unit {
	if options.Fortran != "" {
		return lowerFortran(preprocessed, options)
	}
	u := &Unit{options: options, report: &token.Reporter{}}
	dialect := token.ParseDialect(options.Standard)
	if options.CXX != nil {
		dialect = token.Dialect{CXX: true}
	}
	if len(preprocessed) > maxFileBytes {
		start := token.Lex(string(pptext.FirstLineMarker(preprocessed)), dialect, nil)
		const tooLarge = "a file with directives has more than %d MiB after preprocessing, which is accgo's limit"
		u.reject(start.MainFile(), fmt.Errorf(tooLarge, maxFileBytes>>20))
		return u
	}
	u.report = token.NewReporter(token.Lex(string(preprocessed), dialect, options.ReadSource), options.Remarks)
	c, err := u.language()
	if err != nil {
		u.reject(u.report.File.MainFile(), err)
		return u
	}
	if dialect.CXX {
		u.lowerCXX(c)
	} else {
		u.lowerC(c, dialect)
	}
	if u.Module == nil {
		return u
	}
	return u.finishLowering()
}

func (u *Unit) finishLowering() *Unit {
	u.Module.ProgramNames, u.Module.DebugNames = u.options.ProgramNames, u.options.DebugNames
	if u.options.Verify && !u.report.List.HasErrors() {
		if err := u.Module.Verify(); err != nil {
			panic("after lowering: " + err.Error())
		}
	}
	return u
}

func (u *Unit) lowerC(c target.C, dialect token.Dialect) {
	u.outline = frontend.Outline(u.report, dialect)
	u.Module, u.plan = lower.Lower(u.report, u.outline, c, u.options.Devices)
	if u.options.OpenMPOffload {
		frontend.CheckOffloading(u.report, u.outline, u.plan)
	}
}

func (u *Unit) lowerCXX(c target.C) {
	o := u.options
	if strings.HasSuffix(o.Standard, "++98") || strings.HasSuffix(o.Standard, "++03") {
		u.reject(u.report.File.MainFile(), fmt.Errorf("OpenACC directives need C++11 or later, not '-std=%s'", o.Standard))
		return
	}
	u.raised = cxx.Lower(u.report, cxx.Options{
		C: c, Devices: o.Devices, Optimize: o.Optimize, UnifiedMemory: o.UnifiedMemory, Clang: o.CXX,
	})
	if u.raised != nil {
		u.Module = u.raised.Module
	}
}

// Translate runs the passes. Its messages include those of Lower. The result is nil if there are errors.
func (u *Unit) Translate() (*Translation, diag.List) {
	u.runPasses("")
	if u.report.List.HasErrors() {
		return nil, u.report.List
	}
	t := &Translation{module: u.Module, optimize: u.options.Optimize}
	switch {
	case u.raised != nil:
		t.HostModule = u.raised.HostModule(u.options.Debug)
	case u.translated != nil:
		t.HostFIR, t.translated = u.translated.HostFIR(), u.translated
		if !u.translated.HasCode {
			t.module = nil
		}
	default:
		lower.Complete(u.plan, u.outline, u.Module)
		t.HostC = frontend.HostC(u.outline, u.plan)
	}
	return t, u.report.List
}

// reject reports an error about a whole file.
func (u *Unit) reject(file string, err error) {
	u.report.List.Add(diag.Errorf(diag.Position{File: file, Line: 1, Column: 1}, "%v", err))
}

// language returns the C of the target, as the options and the file's pragmas change it.
func (u *Unit) language() (target.C, error) {
	o := u.options
	c, err := target.ForTriple(o.Triple)
	c.Char = ir.NewInt("char", 1, !o.UnsignedChar)
	c.ShortEnums = o.ShortEnums
	c.PackLimit = o.PackLimit
	c.MSBitFields = o.MSBitFields || slices.ContainsFunc(u.report.File.Pragmas, asksForMSStructs)
	c.WrapSigned, c.TrapSigned = o.WrapSigned, o.TrapSigned
	c.Floating = o.Floating
	c.OpenMP = o.OpenMP
	c.NoStrictAliasing, c.SafePointers = o.NoStrictAliasing, o.SafePointers
	c.NoBuiltins, c.NotBuiltin = o.NoBuiltins, o.NotBuiltin
	if o.ShortWideChar {
		c.WideChar = ir.NewInt("unsigned short", 2, false)
	}
	if o.LongDoubleBits != "" && o.LongDoubleBits != "80" {
		err = fmt.Errorf("OpenACC directives cannot be compiled with '-mlong-double-%s'", o.LongDoubleBits)
	}
	return c, err
}

func asksForMSStructs(p token.Pragma) bool { return slices.Equal(p.Words, []string{"ms_struct", "on"}) }

// runPasses runs the passes up to the named one, or all if the name is empty.
func (u *Unit) runPasses(last string) {
	if u.Module != nil {
		passes.Run(&u.report.Reporter, u.Module, u.options.forPasses(), last)
	}
	u.report.List.Sort()
}

func (o Options) forPasses() pass.Options {
	return pass.Options{
		Debug:                o.Debug,
		NoAutoParallel:       o.NoAutoParallel,
		NoImplicitReductions: o.NoImplicitReductions,
		SafePointers:         o.SafePointers,
		UnifiedMemory:        o.UnifiedMemory,
		Verify:               o.Verify,
		Sanitize:             o.Sanitize,
		Vectors:              o.Vectors,
		SimAsCPU:             o.Sanitize,
		GPU:                  o.GPU,
	}
}
