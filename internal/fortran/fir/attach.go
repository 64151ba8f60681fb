package fir

import (
	"regexp"

	"accgo/internal/mlir"
)

// AttachRoutine matches the symbols of acc_attach, acc_detach and their kin.
var AttachRoutine = regexp.MustCompile(`accgo1_fortran_(attach|detach)`)

// PassDescriptors edits HLFIR, so that those routines get the first byte of a pointer's own descriptor. No interface can
// ask for that for every type, and flang passes the target.
func PassDescriptors(module *mlir.Op) {
	for _, call := range module.All("fir.call") {
		symbol, arguments := Callee(call)
		if !AttachRoutine.MatchString(symbol) {
			continue
		}
		source := arguments[0]
		for source.Op.Is("fir.convert", "fir.rebox", "fir.embox", "fir.box_addr") {
			source = source.Op.Operands[0]
		}
		if !source.Op.Is("fir.load") || NewTypes().Of(source).Kind != Box {
			continue
		}
		b := &Builder{Location: call.Location}
		first := b.Convert(source.Op.Operands[0], ReferenceTo("i8"))
		box := b.Grouped("fir.embox", map[string][]*mlir.Value{"memory": {first}}, "!fir.box<i8>")
		arguments[0] = b.Convert(box.Result(), arguments[0].Type)
		call.Block.Insert(call.Index(), b.Ops...)
	}
}
