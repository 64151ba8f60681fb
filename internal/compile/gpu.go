package compile

import (
	"accgo/internal/ir"
	"accgo/internal/llvm"
	"accgo/internal/ptx"
)

// GPUCode returns the LLVM IR of the file's kernels and routines for nvidia, or nil if it has none.
func (t *Translation) GPUCode() *ptx.Record {
	if t.module == nil || t.module.Image == nil || t.module.Image.PTX == nil {
		return nil
	}
	image := t.module.Image
	return &ptx.Record{
		Name: image.Name, IR: llvm.PrintForGPU(image.Module), Imports: image.Imports, Exports: image.Exports,
		Needs: image.Needs, Flags: image.Flags, NeedsLibrary: image.NeedsLibrary, NeedsMath: image.NeedsMath,
	}
}

// AddPTX puts what clang made of GPUCode in the object. If other files take part in it, the IR goes in too.
func (t *Translation) AddPTX(record *ptx.Record, code []byte) {
	text := t.module.Image.PTX
	text.Text, text.Elem = append(code[:len(code):len(code)], 0), ir.ArrayOf(ir.Byte, int64(len(code)+1))
	switch {
	case len(record.Imports)+len(record.Exports) == 0:
	case t.translated != nil:
		t.hostGlobals = record.Global()
	default:
		t.module.Assembly = record.Assembly()
	}
}
