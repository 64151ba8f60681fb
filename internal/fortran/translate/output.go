package translate

import (
	"fmt"
	"slices"
	"strings"

	"accgo/internal/device"
	"accgo/internal/fortran/fir"
	"accgo/internal/fortran/format"
	"accgo/internal/ir"
	"accgo/internal/libc"
	"accgo/internal/mlir"
)

// PRINT, WRITE and STOP go to flang's library on a CPU. A GPU has only printf.

const gpus = device.Sim | device.Nvidia

// standardOutput is the unit of PRINT.
const standardOutput = 6

// transfer is a statement that prints scalars, between its calls of the library.
type transfer struct {
	// cookie holds the library's handle.
	cookie ir.Value
	format *format.Format
	// text and values are the arguments of the one printf that does it all.
	text   string
	values []ir.Value
}

func (t *translator) isOnGPU() ir.Value {
	if t.Module.Kinds()&gpus == 0 {
		return ir.Truth(false)
	}
	return t.acc.OnDevice(gpus)
}

// onGPU builds different code for a GPU, if the file is built for one.
func (t *translator) onGPU(then, otherwise func()) { t.If(t.isOnGPU(), then, otherwise) }

func (t *translator) printf(text string, values ...ir.Value) {
	t.Call(t.library("printf", libc.Signatures["printf"]), append([]ir.Value{t.Module.Text(text)}, values...)...)
}

// inputOutput translates one call of a statement, if a GPU can do all of that statement.
func (t *translator) inputOutput(o *mlir.Op, name string) (result value, isKnown bool) {
	if strings.HasPrefix(name, "Begin") {
		return t.beginOutput(o, name)
	}
	if len(o.Operands) == 0 {
		return nil, false
	}
	statement, isOurs := t.value(o.Operands[0]).(*transfer)
	if !isOurs {
		return nil, false
	}
	t.values[o.Operands[0]] = pointee(t.Load(statement.cookie), t.types.Parse("i8"))
	c := t.callSiteOf(o)
	t.values[o.Operands[0]] = statement
	printAll := func() {}
	if name == "EndIoStatement" {
		printAll = func() { t.printf(statement.text+statement.format.End(), statement.values...) }
	} else {
		t.addItem(statement, strings.TrimPrefix(name, "Output"), c.arguments[1:])
	}
	t.onGPU(printAll, func() { t.callHost(c) })
	return t.Convert(ir.Truth(name != "EndIoStatement"), t.typeOf(c.result)), true
}

func (t *translator) beginOutput(o *mlir.Op, name string) (result value, isKnown bool) {
	statement := &transfer{format: t.formatOf(o, name)}
	isTooMuch := func(user *mlir.Op) bool { return user.Block != o.Block || !t.isPrintable(user) }
	if statement.format == nil || slices.ContainsFunc(t.users[o.Result()], isTooMuch) {
		return nil, false
	}
	statement.cookie = t.Slot(ir.Number(t.typeOf(t.types.Of(o.Result())), 0))
	t.onGPU(func() {}, func() { t.Store(t.callHost(t.callSiteOf(o)), statement.cookie) })
	return statement, true
}

// formatOf returns nil unless a statement writes to standard output, with no format or with a simple constant one.
func (t *translator) formatOf(begin *mlir.Op, name string) *format.Format {
	isStandard := func(unit *mlir.Value) bool { return ir.IsInt(t.scalar(unit), standardOutput) }
	switch {
	case name == "BeginExternalListOutput" && isStandard(begin.Operands[0]):
		return format.List()
	case name != "BeginExternalFormattedOutput" || !isStandard(begin.Operands[3]):
		return nil
	}
	if literal, isGlobal := t.place(begin.Operands[0]).root.address.(*ir.Global); isGlobal && literal.Text != nil {
		return format.Parse(strings.TrimSuffix(string(literal.Text), "\x00"))
	}
	return nil
}

// mostPrinted limits the elements of an array that a GPU prints.
const mostPrinted = 16

func (t *translator) isPrintable(call *mlir.Op) bool {
	name := strings.TrimPrefix(call.Get("callee").Text(), fir.RuntimePrefix+"io")
	if name == "OutputDescriptor" {
		target := t.types.Of(fir.Unconverted(call.Operands[1])).Target()
		isSmall := target.Kind == fir.Array && 0 <= lengthOf(target) && lengthOf(target) <= mostPrinted
		return isSmall && isScalar(target.Elem) && target.Elem.Kind != fir.Character && target.Elem.Bits <= 64
	}
	stem := strings.TrimRight(strings.TrimPrefix(name, "Output"), "12346789")
	return slices.Contains([]string{"Ascii", "Integer", "Real", "Complex", "Logical", "EndIoStatement"}, stem)
}

func (t *translator) addItem(statement *transfer, name string, arguments []value) {
	switch {
	case name == "Ascii":
		statement.add(format.String, t.terminated(arguments[0].(place), arguments[1].(ir.Value)))
	case name == "Descriptor":
		p := arguments[0].(place)
		var extents []ir.Value
		for _, d := range slices.Backward(p.dimensions) {
			extents = append(extents, d.extent)
		}
		count, _ := ir.AsInt(t.count(p))
		for i := range count {
			distances := t.Delinearize(ir.Index(i), extents)
			slices.Reverse(distances)
			v := t.Load(t.address(t.elementAt(p, distances)))
			if p.element.Kind == fir.Logical {
				v = t.Convert(v, ir.Bool)
			}
			t.addNumber(statement, v)
		}
	default:
		for _, part := range arguments {
			t.addNumber(statement, part.(ir.Value))
		}
	}
}

// longestPrinted limits a string of unknown length that a GPU prints.
const longestPrinted = 256

// terminated returns a copy of a string that ends as C's do, since CUDA's printf takes no length.
func (t *translator) terminated(text place, length ir.Value) ir.Value {
	most, isKnown := ir.AsInt(length)
	if literal, isGlobal := t.locate(text).(*ir.Global); isGlobal && isKnown && int64(len(literal.Text)) >= most {
		return t.Module.Text(string(literal.Text[:most]))
	}
	if !isKnown {
		most = longestPrinted
	}
	from, to := t.Convert(t.locate(text), ir.PointerTo(ir.Byte)), t.Decay(t.Temporary(ir.ArrayOf(ir.Byte, most+1)))
	end := t.Smaller(t.Convert(length, ir.Long), ir.Index(most))
	t.Count(ir.Index(0), end, func(i ir.Value) { t.Store(t.Load(t.Stride(from, i)), t.Stride(to, i)) })
	t.Store(ir.Number(ir.Byte, 0), t.Stride(to, end))
	return to
}

func (t *translator) addNumber(statement *transfer, v ir.Value) {
	switch scalar := v.Type(); {
	case scalar.Kind == ir.BoolKind:
		statement.add(format.Logical, t.Select(v, ir.Number(ir.Int, 'T'), ir.Number(ir.Int, 'F')))
	case scalar.Kind == ir.IntKind:
		statement.add(format.Integer, t.Convert(v, ir.Long))
	case scalar.Kind == ir.ComplexKind:
		re, im := t.Parts(v)
		t.addNumber(statement, re)
		t.addNumber(statement, im)
	case scalar.Size() < ir.Double.Size():
		statement.add(format.Single, t.Convert(v, ir.Double))
	default:
		statement.add(format.Double, v)
	}
}

func (s *transfer) add(item format.Item, values ...ir.Value) {
	s.text += s.format.Next(item)
	s.values = append(s.values, values...)
}

// stop translates STOP and ERROR STOP, with a code or with a text.
func (t *translator) stop(o *mlir.Op, hasText bool) {
	c := t.callSiteOf(o)
	t.onGPU(func() {
		isError := t.scalar(o.Operands[len(o.Operands)-2])
		statement := "STOP"
		if ir.IsInt(isError, 1) {
			statement = "ERROR STOP"
		}
		file, line := t.Module.LocateForProgram(t.At)
		heading := strings.ReplaceAll(fmt.Sprintf("%s:%d: Fortran %s", file, line, statement), "%", "%%")
		status := t.Convert(isError, ir.Int)
		if hasText {
			t.printf(heading+": %s\n", t.terminated(t.place(o.Operands[0]), t.scalar(o.Operands[1])))
		} else {
			status = t.scalar(o.Operands[0])
			t.printf(heading+": code %d\n", status)
		}
		t.Call(t.library("exit", libc.Signatures["exit"]), status)
	}, func() { t.callHost(c) })
}
