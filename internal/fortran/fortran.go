// Package fortran is the front end for Fortran. Flang owns the language, and accgo the acc ops and the code inside them:
//
//	flang ─► HLFIR ─► Prepare ─► flang ─► FIR ─► translate ─► acc IR ─► passes ─────────┐
//	                                       └► HostFIR ─► flang ─► LLVM IR ─► HostModule ─┴► one module
package fortran

import (
	"bytes"

	"accgo/internal/fortran/fir"
	"accgo/internal/fortran/places"
	"accgo/internal/fortran/translate"
	"accgo/internal/mlir"
	"accgo/internal/source"
)

// HasDirectives reports whether the text of HLFIR has any op or attribute of OpenACC, or a call to edit.
func HasDirectives(hlfir []byte) bool {
	return bytes.Contains(hlfir, []byte(`"acc.`)) || bytes.Contains(hlfir, []byte("#acc.")) || attaches(hlfir)
}

func attaches(hlfir []byte) bool { return fir.AttachRoutine.Match(hlfir) }

// Prepare edits HLFIR before flang lowers it.
func Prepare(hlfir []byte) ([]byte, error) {
	if !bytes.Contains(hlfir, []byte("realloc")) && !attaches(hlfir) {
		return hlfir, nil
	}
	module, err := mlir.Parse(string(hlfir))
	if err != nil {
		return nil, err
	}
	fir.FixShapes(module)
	fir.PassDescriptors(module)
	return mlir.Print(module), nil
}

// RegionOptions is the part of Options that changes the code of regions.
type RegionOptions = translate.Options

// Options is what the command line says.
type Options struct {
	RegionOptions
	// Main is the name of the source, and ReadSource returns that or a file which it includes.
	Main       string
	ReadSource func(name string) ([]byte, error)
	// ModuleFolders are where flang looks for the files of modules, in order.
	ModuleFolders []string
}

// Unit is a file whose directives have been lowered.
type Unit struct {
	*translate.Unit
	// HasCode is false if the file only mentions directives, as one does that uses a module with routines.
	HasCode bool
	module  *mlir.Op
	// constructors has the sites that run when the program starts.
	constructors []string
}

// Lower builds the IR of the directives in some FIR. It gives the reporter the file's places.
func Lower(text []byte, report *source.Reporter, options Options) (*Unit, error) {
	module, err := mlir.Parse(string(text))
	if err != nil {
		return nil, err
	}
	markDeclared(module, options.ModuleFolders)
	file := places.NewFile(module, options.Main, options.ReadSource)
	report.Positioner = file
	u := &Unit{Unit: translate.Translate(module, file, report, options.RegionOptions), module: module}
	u.HasCode = len(u.Module.Functions) > 0
	return u, nil
}
