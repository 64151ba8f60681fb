// Package compile runs one preprocessed file through the front end, lowering, the passes and the
// LLVM printer. It starts no programs; the driver runs clang between its steps.
package compile

import (
	"fmt"
	"slices"

	"accgo/frontend"
	"accgo/internal/device"
	"accgo/internal/diag"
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
	// ReadSource returns a user's file, by the name that line markers give it, for messages.
	ReadSource func(name string) ([]byte, error)
}

// Translation is a file whose directives have been compiled. For a file with none, HostC is enough.
type Translation struct {
	// HostC is preprocessed C in which each directive has become a call.
	HostC []byte

	module   *ir.Module
	optimize bool
}

// Translate compiles the directives in preprocessed text. The result is nil if there are errors.
func Translate(preprocessed []byte, options Options) (*Translation, diag.List) {
	u := lowerUnit(preprocessed, options)
	if u.runPasses(""); u.List.HasErrors() {
		return nil, u.List
	}
	lower.Complete(u.plan, u.outline, u.module)
	return &Translation{HostC: frontend.HostC(u.outline, u.plan), module: u.module, optimize: options.Optimize}, u.List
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
	u := lowerUnit(preprocessed, options)
	if afterPass != "" {
		u.runPasses(afterPass)
	}
	if u.List.HasErrors() {
		return nil, u.List
	}
	return u.module, u.List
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

// unit is a file on its way through the compiler.
type unit struct {
	*token.Reporter
	options Options
	outline *syntax.Unit
	plan    *syntax.Plan
	// module is nil if the target is not supported.
	module *ir.Module
}

// maxFileBytes limits the preprocessed text of a file with directives. Its tokens take several times that.
const maxFileBytes = 256 << 20

func lowerUnit(preprocessed []byte, options Options) *unit {
	dialect := token.ParseDialect(options.Standard)
	if len(preprocessed) > maxFileBytes {
		u := &unit{Reporter: &token.Reporter{}}
		start := token.Lex(string(pptext.FirstLineMarker(preprocessed)), dialect, nil)
		u.List.Add(diag.Errorf(diag.Position{File: start.MainFile(), Line: 1, Column: 1},
			"a file with directives has more than %d MiB after preprocessing, which is accgo's limit", maxFileBytes>>20))
		return u
	}
	u := &unit{Reporter: token.NewReporter(token.Lex(string(preprocessed), dialect, options.ReadSource), options.Remarks), options: options}
	u.outline = frontend.Outline(u.Reporter, dialect)
	c, err := u.language()
	if err != nil {
		u.List.Add(diag.Errorf(diag.Position{File: u.File.MainFile(), Line: 1, Column: 1}, "%v", err))
		return u
	}
	u.module, u.plan = lower.Lower(u.Reporter, u.outline, c, options.Devices)
	u.module.ProgramNames, u.module.DebugNames = options.ProgramNames, options.DebugNames
	if options.OpenMPOffload {
		frontend.CheckOffloading(u.Reporter, u.outline, u.plan)
	}
	if options.Verify && !u.List.HasErrors() {
		if err := u.module.Verify(); err != nil {
			panic("after lowering: " + err.Error())
		}
	}
	return u
}

func (u *unit) language() (target.C, error) {
	o := u.options
	c, err := target.ForTriple(o.Triple)
	c.Char = ir.NewInt("char", 1, !o.UnsignedChar)
	c.ShortEnums, c.WrapSigned, c.NoStrictAliasing, c.Floating = o.ShortEnums, o.WrapSigned, o.NoStrictAliasing, o.Floating
	c.SafePointers, c.OpenMP, c.NoBuiltins, c.NotBuiltin = o.SafePointers, o.OpenMP, o.NoBuiltins, o.NotBuiltin
	c.PackLimit = o.PackLimit
	c.TrapSigned = o.TrapSigned
	c.MSBitFields = o.MSBitFields || slices.ContainsFunc(u.File.Pragmas, func(p token.Pragma) bool { return slices.Equal(p.Words, []string{"ms_struct", "on"}) })
	if o.ShortWideChar {
		c.WideChar = ir.NewInt("unsigned short", 2, false)
	}
	if o.LongDoubleBits != "" && o.LongDoubleBits != "80" {
		err = fmt.Errorf("OpenACC directives cannot be compiled with '-mlong-double-%s'", o.LongDoubleBits)
	}
	return c, err
}

func (u *unit) runPasses(last string) {
	if u.module != nil {
		passes.Run(&u.Reporter.Reporter, u.module, pass.Options{
			Sanitize: u.options.Sanitize, Debug: u.options.Debug, Verify: u.options.Verify, Vectors: u.options.Vectors,
			NoAutoParallel: u.options.NoAutoParallel, NoImplicitReductions: u.options.NoImplicitReductions, SafePointers: u.options.SafePointers,
			SimAsCPU: u.options.Sanitize, GPU: u.options.GPU,
		}, last)
	}
	u.List.Sort()
}
