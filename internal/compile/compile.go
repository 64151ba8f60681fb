// Package compile runs one preprocessed file through the front end, lowering, the passes and the
// LLVM printer. It starts no programs; the driver runs clang between its steps.
package compile

import (
	"errors"

	"accgo/internal/device"
	"accgo/internal/diag"
)

// Options is what the command line says about the meaning of a file.
type Options struct {
	// Devices is the list of -acc=, in order.
	Devices []device.Kind
	// Triple is clang's target triple.
	Triple string
	// Standard is the value of -std=, or empty.
	Standard string

	UnsignedChar     bool
	ShortEnums       bool
	WrapSigned       bool // -fwrapv, -fno-strict-overflow
	NoStrictAliasing bool
	FastMath         bool
	NoContraction    bool // -ffp-contract=off
	NoAutoParallel   bool // -acc=noautopar
	SafePointers     bool // -Msafeptr

	// Optimize is false when regions are to be left as written, for a debugger.
	Optimize bool
	// Verify checks the IR after lowering and after every pass.
	Verify bool
	// ReadSource returns a user's file, by the name that line markers give it, for messages.
	ReadSource func(name string) ([]byte, error)
}

// Translation is a file whose directives have been compiled.
type Translation struct {
	// HostC is preprocessed C in which each directive has become a call.
	HostC []byte
	// DirectiveNames holds the identifiers that directives mention. Clang takes them for unused.
	DirectiveNames map[string]bool
}

// HasDirectives reports whether preprocessed text has an OpenACC directive.
func HasDirectives(preprocessed []byte) bool { return false }

// Translate compiles the directives in preprocessed text. The result is nil if there are errors.
func Translate(preprocessed []byte, options Options) (*Translation, diag.List) { return nil, nil }

// Merge adds the regions to the LLVM IR text that clang made of HostC.
func (t *Translation) Merge(hostModule []byte) ([]byte, error) { return nil, errors.ErrUnsupported }

// PassNames lists the passes in order.
func PassNames() []string { return nil }

// PrintIR returns the IR after a pass, or after lowering if the name is empty.
func PrintIR(preprocessed []byte, options Options, afterPass string) ([]byte, diag.List) {
	return nil, nil
}
