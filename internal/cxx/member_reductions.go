package cxx

import (
	"fmt"
	"slices"
	"strings"

	"accgo/internal/cxx/mark"
	"accgo/internal/cxx/program"
	"accgo/internal/ir"
	"accgo/internal/llvm/text"
	"accgo/internal/recipe"
	"accgo/internal/token"
)

// A class with no operator of its own is reduced member by member. Each member or base that has the operator is
// combined by that, and the rest as in C.

// reduction is the work on one variable of a clause.
type reduction struct {
	*Unit
	operator ir.Operator
	at       token.Pos
	// own has the routines of the classes in it that have the operator. Construct makes the identity.
	own map[*ir.Record]recipe.Class
}

// isNeeded reports whether a class must be combined by the function that clang has found for it, which may be nil.
func (r *reduction) isNeeded(combine *program.Function) bool {
	if combine == nil || r.combinesPlainly(r.Routine(combine), r.operator) {
		return false
	}
	// An inherited sum would lose the other members, but an inherited comparison chooses between whole objects.
	t := r.Routine(combine).Signature.Params[0].Elem
	chooses := r.operator == ir.Min || r.operator == ir.Max
	return chooses || len(t.Record.Fields) < 2 || recipe.Unsuitable(r.operator, t) != nil || !r.isInherited(combine, t)
}

// isInherited reports whether the operator that a combiner leads to takes a base of a class, and not the class.
func (r *reduction) isInherited(combine *program.Function, t *ir.Type) bool {
	for _, apply := range combine.Callees() {
		for _, callee := range apply.Callees() {
			if operands := r.operandsOf(callee); operands != nil {
				return !slices.Contains(operands, t.Record) && hasBase(t.Record, operands[0])
			}
		}
	}
	return false
}

func hasBase(derived, base *ir.Record) bool {
	return slices.ContainsFunc(derived.Fields, func(field ir.Field) bool {
		inner := field.Type.Record
		return field.Name == "" && inner != nil && (inner == base || hasBase(inner, base))
	})
}

// operatorFunctions has the ends of the names of the functions that may stand for each operator.
var operatorFunctions = map[ir.Operator][]string{
	ir.Add: {"+=", "+"}, ir.Mul: {"*=", "*"}, ir.And: {"&=", "&"}, ir.Or: {"|=", "|"}, ir.Xor: {"^=", "^"},
	ir.Min: {"<", ">", "<=>"}, ir.Max: {"<", ">", "<=>"}, ir.LogicalAnd: {"&&"}, ir.LogicalOr: {"||"},
}

// operandsOf returns the classes that a definition of the operator takes, or nil for any other function.
func (r *reduction) operandsOf(function *program.Function) (operands []*ir.Record) {
	_, symbol, _ := strings.Cut(function.SourceName(), "operator")
	if !slices.Contains(operatorFunctions[r.operator], strings.TrimSpace(symbol)) {
		return nil
	}
	for _, t := range r.ParameterTypes(function) {
		if t.IsDataPointer() {
			t = t.Elem
		}
		operands = append(operands, t.Record)
	}
	return operands
}

// isDefinedFor reports whether the file defines the operator for two objects of a class.
func (r *reduction) isDefinedFor(t *ir.Type) bool {
	return slices.ContainsFunc(r.Functions, func(each *text.Function) bool {
		return each.IsDefinition && slices.Equal(r.operandsOf(r.Function(each.Name)), []*ir.Record{t.Record, t.Record})
	})
}

// findOperators fills in own, and reports whether it has any class. isPassedOver says that the whole has an operator,
// which is not needed.
func (r *reduction) findOperators(t *ir.Type, isPassedOver bool) bool {
	if recipe.CountMembers(t) > recipe.MostMembers {
		return false
	}
	if !isPassedOver && r.isDefinedFor(t) {
		// It is outside the namespace of its class, where the prelude does not look.
		r.findIn(t)
	} else {
		r.findInMembers(t)
	}
	// Package construct reports a member that nothing can combine.
	return len(r.own) > 0 && recipe.Unsuitable(r.operator, r.plainPart(t)) == nil
}

func (r *reduction) findInMembers(t *ir.Type) {
	for _, field := range t.Record.Fields {
		if class := r.ClassOf(field.Type.Innermost()); class != nil && !isReducedPlainly(r.ClassOf(t)) {
			r.findIn(field.Type.Innermost())
		}
	}
}

func (r *reduction) findIn(t *ir.Type) {
	class := r.ClassOf(t)
	if isReducedPlainly(class) || t.Record.IsUnion {
		return
	}
	if class.Library == "array" {
		r.findInMembers(t)
		return
	}
	answer := r.ask(t)
	switch {
	case r.isNeeded(answer["combine"]):
		routine := func(name string) *ir.Function {
			if answer[name] == nil {
				return nil
			}
			return r.Routine(answer[name])
		}
		r.own[t.Record] = recipe.Class{
			Construct: r.checkStart(routine("start")), Combine: routine("combine"), Destroy: routine("destroy"),
		}
	case answer["combine"] == nil && r.isDefinedFor(t):
		r.Report.Errorf(r.at, "the reduction cannot call the operator of '%s'; make that public, and declare the class "+
			"and the operator outside any function", r.Module.Notation.Type(t.Unqualified()))
		// Clang may yet be asked, so the members make their requests too.
		r.findInMembers(t)
	default:
		r.findInMembers(t)
	}
}

// ask returns clang's functions for a class by their names, and none until it has been asked for them.
func (r *reduction) ask(t *ir.Type) (functions map[string]*program.Function) {
	request := mark.Request{Operator: r.operator, Class: r.ClassOf(t).QualifiedName}
	if request.Class != "" && !slices.Contains(r.requests, request) {
		r.requests = append(r.requests, request)
	}
	index := slices.Index(r.answered, request)
	if index < 0 {
		return nil
	}
	functions = map[string]*program.Function{}
	for _, each := range r.Functions {
		if !strings.Contains(each.Name, fmt.Sprint(mark.AnswerPrefix, index, "I")) {
			continue
		}
		for _, in := range r.Function(each.Name).Body().Blocks[0].Instructions {
			if in.Opcode == text.Store {
				functions[in.Operands[1].Value[1:]] = r.Function(text.GlobalName(in.Operands[0].Value))
			}
		}
	}
	if combine := functions["combine"]; combine != nil && r.ParameterTypes(combine)[0].Elem.Record != t.Record {
		// A local class among the arguments of a template has the name of another.
		return nil
	}
	return functions
}

// checkStart refuses a class that needs a routine to make its identity, and has none.
func (r *reduction) checkStart(start *ir.Function) *ir.Function {
	if start == nil && !mark.IsIdempotent(r.operator) {
		r.Constructs.Failf(r.at, "%s", mark.NeedsIdentity)
	}
	return start
}

func (r *reduction) hasOperator(t *ir.Type) bool {
	record := t.Innermost().Record
	holds := func(field ir.Field) bool { return r.hasOperator(field.Type) }
	return record != nil && (r.own[record].Combine != nil || slices.ContainsFunc(record.Fields, holds))
}

// plainPart returns a type with gaps in place of the classes that have the operator.
func (r *reduction) plainPart(t *ir.Type) *ir.Type {
	switch {
	case !r.hasOperator(t):
		return t
	case t.Kind == ir.ArrayKind:
		return ir.ArrayOf(r.plainPart(t.Elem), t.Len)
	}
	record := &ir.Record{Size: t.Size(), Align: t.Align(), Complete: true}
	for _, field := range t.Record.Fields {
		if r.own[t.Record].Combine == nil {
			field.Type = r.plainPart(field.Type)
			record.Fields = append(record.Fields, field)
		}
	}
	return &ir.Type{Kind: ir.RecordKind, Record: record}
}

// eachWithOperator visits the parts that have the operator, in some objects side by side.
func (r *reduction) eachWithOperator(b *ir.Builder, objects []ir.Value, visit func(recipe.Class, []ir.Value)) {
	each := func(part func(object ir.Value) ir.Value) {
		var parts []ir.Value
		for _, object := range objects {
			parts = append(parts, part(object))
		}
		r.eachWithOperator(b, parts, visit)
	}
	switch t := objects[0].Type().Elem; {
	case !r.hasOperator(t):
	case t.Kind == ir.ArrayKind:
		b.Count(ir.Index(0), ir.Index(max(t.Len, 0)), func(i ir.Value) {
			each(func(array ir.Value) ir.Value { return b.Stride(b.Decay(array), i) })
		})
	case r.own[t.Record].Combine != nil:
		visit(r.own[t.Record], objects)
	default:
		for i := range t.Record.Fields {
			each(func(object ir.Value) ir.Value { return b.Member(object, i) })
		}
	}
}

// newRoutine builds a routine that takes the addresses of some objects.
func (r *reduction) newRoutine(name string, t *ir.Type, count int, build func(*ir.Builder, []ir.Value)) *ir.Function {
	signature := ir.FunctionOf(ir.Void, slices.Repeat([]*ir.Type{ir.PointerTo(t)}, count)...)
	routine := r.Module.AddFunction(name, signature, ir.DeviceCode)
	routine.SourceName, routine.At = "reduction", r.at
	b := &ir.Builder{Region: routine.Body, At: r.at}
	build(b, ir.Values(routine.Body.Params))
	ir.Do(b, &ir.Return{})
	return routine
}

// starter returns the routine that makes the identity of a class, given its constructor or nil.
func (r *reduction) starter(t *ir.Type, constructor *ir.Function) *ir.Function {
	return r.newRoutine("accgo.start", t, 1, func(b *ir.Builder, objects []ir.Value) {
		isConstructed := constructor != nil && r.own[t.Record].Combine == nil
		if isConstructed {
			b.Call(constructor, objects...)
		}
		identity := func(b *ir.Builder, v ir.Value) ir.Value { return recipe.Identity(b, r.operator, v.Type()) }
		recipe.ChangeScalars(b, b.Convert(objects[0], ir.PointerTo(r.plainPart(t))), identity)
		r.eachWithOperator(b, objects, func(class recipe.Class, parts []ir.Value) {
			if isConstructed && class.Destroy != nil {
				b.Call(class.Destroy, parts...)
			}
			b.Call(class.Construct, parts...)
		})
	})
}

func (r *reduction) combiner(t *ir.Type) *ir.Function {
	return r.newRoutine("accgo.combine", t, 2, func(b *ir.Builder, objects []ir.Value) {
		plain := recipe.For(r.Module, ir.ReductionRecipe, r.operator, r.plainPart(t), 0)
		pointer := ir.PointerTo(plain.Elem)
		b.Inline(plain.Combiner, b.Convert(objects[0], pointer), b.Convert(objects[1], pointer))
		r.eachWithOperator(b, objects, func(class recipe.Class, parts []ir.Value) { b.Call(class.Combine, parts...) })
	})
}
