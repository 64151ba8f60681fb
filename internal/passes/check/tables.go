package check

import (
	"accgo/internal/abi"
	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
	"accgo/internal/passes/pass"
	"accgo/internal/source"
)

// describer makes the tables from which the checker words its reports.
type describer struct {
	*pass.Context
	// types has each struct check_type of the module.
	types map[typeKey]ir.Value
}

// checkSite is what a struct check_site says of device code or of a directive. All but at may be left out.
type checkSite struct {
	at   source.Pos
	name string
	// function is the routine that the site is in.
	function string
	// typ is a struct check_type.
	typ     ir.Value
	reducer ir.Operator
	flags   int64
}

func (d *describer) optionalText(text string) ir.Value {
	if text == "" {
		return ir.Null
	}
	return d.Module.Text(text)
}

// addWritableTable adds a record in which the checker keeps state of its own.
func (d *describer) addWritableTable(name string, words []ir.Value) ir.Value {
	table := d.Module.AddTable(name, words...)
	table.Writable = true
	return table
}

// siteTable returns a new struct check_site.
func (d *describer) siteTable(site checkSite) ir.Value {
	file, line := d.Module.LocateForProgram(site.at)
	return d.addWritableTable("accgo.check", abi.Words(abi.CheckSite{
		File:     d.Module.Text(file),
		Line:     int64(line),
		Name:     d.optionalText(site.name),
		Type:     site.typ,
		Reducer:  d.optionalText(string(site.reducer)),
		Flags:    site.flags,
		Function: d.optionalText(site.function),
	}))
}

// clausesTable returns the struct check_clauses of a directive, or nil if it has no data.
func (d *describer) clausesTable(site *ir.Site) ir.Value {
	var items []abi.CheckClause
	for _, o := range site.UsualOps() {
		if entry, ok := o.(*ir.DataEntry); ok {
			items = append(items, abi.CheckClause{
				Name:       d.Module.Text(entry.Name),
				Stem:       d.Module.Text(entry.Stem()),
				Clause:     d.Module.Text(entry.Clause.String()),
				Line:       int64(d.lineOf(entry, site)),
				IsImplicit: abi.FlagIf(entry.Implicit, 1),
				Type:       d.operandType(entry.Operand),
			})
		}
	}
	if items == nil {
		return nil
	}
	file, line := d.Module.LocateForProgram(site.Pos())
	clauses := abi.CheckClauses{File: d.Module.Text(file), Line: int64(line), Count: int64(len(items)), Items: items}
	return d.addWritableTable("accgo.clauses", abi.Words(clauses))
}

// lineOf returns the line of a variable, in a directive that may be continued over several.
func (d *describer) lineOf(entry *ir.DataEntry, site *ir.Site) int {
	if entry.Implicit {
		_, line := d.Module.File.Locate(site.Pos())
		return line
	}
	return d.Position(entry.At).Line
}

// typeKey identifies a struct check_type. It has either a record, or the other fields.
type typeKey struct {
	record     *ir.Record
	kind, size int64
	element    ir.Value
}

// plainType returns the struct check_type of a type that has no fields. element is nil for a scalar.
func (d *describer) plainType(kind, size int64, element ir.Value) ir.Value {
	key := typeKey{kind: kind, size: size, element: element}
	if d.types[key] == nil {
		words := abi.Words(abi.CheckType{Kind: kind, Size: size, Element: element})
		d.types[key] = d.Module.AddTable("accgo.type", words...)
	}
	return d.types[key]
}

func (d *describer) recordType(t *ir.Type) ir.Value {
	key := typeKey{record: t.Record}
	if d.types[key] != nil {
		return d.types[key]
	}
	record := abi.CheckType{Kind: abi.CheckRecord, Size: t.Size(), FieldCount: int64(len(t.Record.Fields))}
	for _, field := range t.Record.Fields {
		if d.Module.Notation.Member("record", field.Name, false) == "record" {
			// The user never writes this one.
			field.Name = ""
		}
		record.Fields = append(record.Fields, abi.CheckField{
			Name:   d.Module.Text(field.Name),
			Offset: field.Offset,
			Type:   d.typeOf(field.Type, 0),
		})
	}
	d.types[key] = d.Module.AddTable("accgo.type", abi.Words(record)...)
	return d.types[key]
}

// typeOf returns a struct check_type. It follows pointers through the first rank dimensions, which a section indexes.
// A union counts as a scalar, since an offset does not tell which member is meant.
func (d *describer) typeOf(t *ir.Type, rank int) ir.Value {
	switch {
	case t.Kind == ir.ArrayKind:
		return d.plainType(abi.CheckArray, t.Size(), d.typeOf(t.Elem, rank-1))
	case t.Kind == ir.PointerKind && rank > 0:
		return d.plainType(abi.CheckPointer, t.Size(), d.targetOf(t, rank))
	case t.Kind == ir.RecordKind && !t.Record.IsUnion:
		return d.recordType(t)
	}
	return d.plainType(abi.CheckScalar, t.Size(), nil)
}

// targetOf returns the struct check_type of the array that a pointer points into.
func (d *describer) targetOf(pointer *ir.Type, rank int) ir.Value {
	return d.plainType(abi.CheckArray, 0, d.typeOf(pointer.Elem, rank-1))
}

// operandType returns the struct check_type of the memory that a clause names.
func (d *describer) operandType(operand ir.Operand) ir.Value {
	rank := len(operand.Bounds)
	if cast, ok := operand.Var.(*ir.Cast); ok && flow.HostVariableAt(cast.Value) != nil {
		// A whole variable-length array is mapped as bytes.
		return d.typeOf(cast.Value.Type().Elem, rank)
	}
	if operand.IsSectionOfPointer() {
		return d.targetOf(operand.Var.Type().Elem, rank)
	}
	return d.typeOf(operand.Var.Type().Elem, rank)
}
