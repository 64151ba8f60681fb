package check

import (
	"cmp"
	"strconv"

	"accgo/internal/abi"
	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
	"accgo/internal/passes/pass"
	"accgo/internal/source"
)

// describer makes the tables from which the checker words its reports.
type describer struct {
	*pass.Context
	types map[any]ir.Value
}

// siteFacts is the constant part of a struct check_site.
type siteFacts struct {
	at            source.Pos
	name, reducer string
	typ           ir.Value
	flags         int64
}

func (d *describer) optionalText(text string) ir.Value {
	if text == "" {
		return ir.Null
	}
	return d.Module.Text(text)
}

func (d *describer) checkSite(facts siteFacts) ir.Value {
	file, line := d.Module.LocateForProgram(facts.at)
	site := d.Module.AddTable("accgo.check", d.Module.Text(file), ir.Index(int64(line)), d.optionalText(facts.name), cmp.Or(facts.typ, ir.Null),
		d.optionalText(facts.reducer), ir.Index(facts.flags), ir.Null, ir.Index(0), ir.Index(0), ir.Null)
	site.Writable = true
	return site
}

// clauses returns the struct check_clauses of a directive, or nil if it has no data.
func (d *describer) clauses(site *ir.Site) ir.Value {
	var items []ir.Value
	count := int64(0)
	for _, o := range site.Body.Ops {
		if entry, ok := o.(*ir.DataEntry); ok {
			count++
			items = append(items, d.Module.Text(entry.Name), d.Module.Text(entry.Stem()), d.Module.Text(entry.Clause.String()),
				ir.Index(int64(d.lineOf(entry, site))), ir.Index(abi.FlagIf(entry.Implicit, 1)), d.operandType(entry.Operand))
		}
	}
	if count == 0 {
		return nil
	}
	file, line := d.Module.LocateForProgram(site.Pos())
	table := d.Module.AddTable("accgo.clauses", append([]ir.Value{ir.Index(0), d.Module.Text(file), ir.Index(int64(line)), ir.Index(count)}, items...)...)
	table.Writable = true
	return table
}

func (d *describer) typeTable(key any, kind, size int64, element ir.Value, fields ...ir.Value) ir.Value {
	if d.types[key] == nil {
		d.types[key] = d.Module.AddTable("accgo.type", append([]ir.Value{ir.Index(kind), ir.Index(size), element, ir.Index(int64(len(fields) / 3))}, fields...)...)
	}
	return d.types[key]
}

func (d *describer) derived(kind, size int64, element ir.Value) ir.Value {
	return d.typeTable([3]any{kind, size, element}, kind, size, element)
}

// typeOf returns a struct check_type. It follows pointers through the dimensions of a section.
func (d *describer) typeOf(t *ir.Type, dimensions int) ir.Value {
	switch {
	case t.Kind == ir.ArrayKind:
		return d.derived(abi.CheckArray, t.Size(), d.typeOf(t.Elem, dimensions-1))
	case t.Kind == ir.PointerKind && dimensions > 0:
		return d.derived(abi.CheckPointer, t.Size(), d.targetOf(t, dimensions))
	case t.Kind != ir.RecordKind || t.Record.IsUnion:
		return d.derived(abi.CheckScalar, t.Size(), ir.Null)
	case d.types[t.Record] != nil:
		return d.types[t.Record]
	}
	var fields []ir.Value
	for _, field := range t.Record.Fields {
		fields = append(fields, d.Module.Text(field.Name), ir.Index(field.Offset), d.typeOf(field.Type, 0))
	}
	return d.typeTable(t.Record, abi.CheckRecord, t.Size(), ir.Null, fields...)
}

// targetOf returns the type of the array that a pointer points into.
func (d *describer) targetOf(pointer *ir.Type, dimensions int) ir.Value {
	return d.derived(abi.CheckArray, 0, d.typeOf(pointer.Elem, dimensions-1))
}

func (d *describer) operandType(operand ir.Operand) ir.Value {
	address := operand.Var
	if cast, ok := address.(*ir.Cast); ok && flow.HostVariableAt(cast.Value) != nil {
		// A whole variable-length array is mapped as bytes.
		address = cast.Value
	} else if operand.IsSectionOfPointer() {
		return d.targetOf(address.Type().Elem, len(operand.Bounds))
	}
	return d.typeOf(address.Type().Elem, len(operand.Bounds))
}

// factsOf names the variable or pointer that addresses are computed from.
func (s *sanitizer) factsOf(root ir.Value) siteFacts {
	if name := objectName(root); name != "" {
		return siteFacts{name: name, typ: s.typeOf(root.Type().Elem, 0)}
	}
	return siteFacts{name: s.spellValue(root), typ: s.targetOf(root.Type(), 0)}
}

// objectName returns the variable that a value is the address of, or "".
func objectName(address ir.Value) string {
	var variable *ir.Variable
	switch o := address.(type) {
	case *ir.Alloca:
		variable = o.Variable
	case *ir.HostVariable:
		variable = o.Variable
	case *ir.Global:
		if o.Host != nil {
			variable = o.Host.Variable
		}
	case *ir.Private:
		return o.Stem()
	case *ir.DevicePointer:
		if o.IsObject {
			return o.Name
		}
	}
	if variable == nil {
		return ""
	}
	return variable.Name
}

// spellValue writes a value as C, as far as it is a variable or a part of one. Else it is "".
func (s *sanitizer) spellValue(v ir.Value) string {
	switch o := v.(type) {
	case *ir.IntConst:
		if n, ok := ir.AsInt(o); ok && o.Type().IsInteger() {
			return strconv.FormatInt(n, 10)
		}
	case *ir.DevicePointer:
		return o.Name
	case *ir.Load:
		return cmp.Or(s.spellPlace(o.Address), s.names[v])
	case *ir.Cast:
		return cmp.Or(s.names[v], objectName(o.Value), s.spellValue(o.Value))
	}
	return s.names[v]
}

func (s *sanitizer) spellPlace(address ir.Value) string {
	joined := func(whole, step string) string {
		if whole == "" {
			return ""
		}
		return whole + step
	}
	switch o := address.(type) {
	case *ir.GetMember:
		if objectName(o.Base) != "" || flow.Base(o.Base) != nil {
			return joined(s.spellPlace(o.Base), "."+o.Field().Name)
		}
		return joined(s.spellValue(o.Base), "->"+o.Field().Name)
	case *ir.PtrStride:
		return joined(s.spellArray(o.Base), "["+cmp.Or(s.spellValue(o.Index), "...")+"]")
	}
	return cmp.Or(objectName(address), joined(s.spellArray(address), "[0]"))
}

func (s *sanitizer) spellArray(pointer ir.Value) string {
	if decay, ok := pointer.(*ir.Cast); ok && decay.Value.Type().Kind == ir.PointerKind && decay.Value.Type().Elem.Kind == ir.ArrayKind {
		return s.spellPlace(decay.Value)
	}
	return s.spellValue(pointer)
}

// lineOf returns the line of a variable, in a directive that may be continued over several.
func (d *describer) lineOf(entry *ir.DataEntry, site *ir.Site) int {
	if entry.Implicit {
		_, line := d.Module.File.Locate(site.Pos())
		return line
	}
	return d.Position(entry.At).Line
}
