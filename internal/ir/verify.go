package ir

import (
	"errors"
	"fmt"
	"slices"
)

type verifier struct {
	module  *Module
	where   string
	result  *Type
	visible map[Value]bool
	defined map[Value]bool
	// enclosing is the ops around the one being checked, outermost first.
	enclosing []Op
	problems  []error
}

// Verify checks the module's invariants. A failure is a bug in the compiler.
func (m *Module) Verify() error {
	v := &verifier{module: m, visible: map[Value]bool{}, defined: map[Value]bool{}}
	for _, recipe := range m.Recipes {
		v.where = recipe.Name
		v.recipe(recipe)
	}
	for _, function := range m.Functions {
		if function.Body == nil {
			continue
		}
		v.where, v.result = function.Name, function.Signature.Elem
		v.expect(nil, v.takes(function.Body, function.Signature.Params...), "the body's parameters differ from the signature")
		v.region(function.Body)
		v.stage(function)
		labels := All[*Label](function.Body)
		for _, jump := range All[*Goto](function.Body) {
			v.expect(jump, slices.ContainsFunc(labels, func(l *Label) bool { return l.Target == jump.Target }), "its label is not in the function")
		}
	}
	return errors.Join(v.problems...)
}

// stage checks that a function has only ops that belong to the module's stage.
func (v *verifier) stage(function *Function) {
	stage := v.module.Stage
	function.Body.Walk(func(o Op) bool {
		first, last := lifetime(o, function)
		v.expect(o, first <= stage && stage <= last, "it cannot be in a module that is "+stage.String())
		if compute, ok := o.(*Compute); ok && stage >= Captured {
			v.expect(o, (compute.Body == nil) == (stage >= Outlined), "its body is outlined too early or too late")
			v.expect(o, !slices.ContainsFunc(compute.Body.Free(), Is[*HostVariable]), "it uses a variable of the host's")
		}
		return true
	})
}

func (v *verifier) expect(o Op, holds bool, problem string) {
	if holds {
		return
	}
	if o != nil && o.Pos() != 0 {
		file, line := v.module.File.Locate(o.Pos())
		problem = fmt.Sprintf("%T from %s:%d: %s", o, file, line, problem)
	}
	v.problems = append(v.problems, fmt.Errorf("in @%s: %s", v.where, problem))
}

func (v *verifier) takes(r *Region, types ...*Type) bool {
	return slices.EqualFunc(r.Params, types, func(param *Param, t *Type) bool { return Same(param.typ, t) })
}

func (v *verifier) recipe(r *Recipe) {
	address := PointerTo(r.Elem)
	bounds := slices.Repeat([]*Type{BoundsType}, r.Rank)
	v.expect(nil, v.takes(r.Init, append([]*Type{address}, bounds...)...) && yields(r.Init, address), "init has the wrong signature")
	v.expect(nil, (r.Copy != nil) == (r.Kind == FirstprivateRecipe) && (r.Combiner != nil) == (r.Kind == ReductionRecipe), "its regions do not suit its kind")
	v.expect(nil, (len(All[*Allocate](r.Init)) > 0) == (len(All[*Release](r.Destroy)) > 0), "init and destroy do not both handle storage")
	_, isOnStack := r.Init.Result.(*Alloca)
	v.expect(nil, r.IsPlain || !isOnStack, "it is not plain, and does not allocate its copy")
	v.region(r.Init)
	for _, region := range []*Region{r.Copy, r.Combiner, r.Destroy} {
		if region != nil {
			v.expect(nil, v.takes(region, append([]*Type{address, address}, bounds...)...), "a region has the wrong signature")
			v.region(region)
		}
	}
}

func yields(r *Region, t *Type) bool { return r != nil && r.Result != nil && Same(r.Result.Type(), t) }

func (v *verifier) region(r *Region) {
	for _, param := range r.Params {
		v.visible[param] = true
	}
	for i, o := range r.Ops {
		v.expect(o, !v.defined[o], "it appears twice")
		for _, place := range o.Operands() {
			v.expect(o, *place == nil || IsConstant(*place) || v.visible[*place], "an operand is not defined before it")
		}
		v.cOp(o)
		v.vectorOp(o)
		v.accOp(o, r.Ops[i+1:])
		v.gpuOp(o, r.Ops[i+1:])
		v.enclosing = append(v.enclosing, o)
		for _, inner := range o.Regions() {
			if inner != nil {
				v.region(inner)
			}
		}
		v.enclosing = v.enclosing[:len(v.enclosing)-1]
		v.visible[o], v.defined[o] = true, true
	}
	v.expect(nil, r.Result == nil || IsConstant(r.Result) || v.visible[r.Result], "a region's result is not defined in it")
	for _, param := range r.Params {
		delete(v.visible, param)
	}
	for _, o := range r.Ops {
		delete(v.visible, o)
	}
}

// innermost returns the nearest enclosing op that a jump could concern, passing over switches if asked.
func (v *verifier) innermost(skipSwitches bool) Op {
	for _, o := range slices.Backward(v.enclosing) {
		switch o.(type) {
		case *For, *Loop, *Compute, *Gangs:
			return o
		case *Switch:
			if !skipSwitches {
				return o
			}
		}
	}
	return nil
}

func pointsTo(address Value, t *Type) bool {
	return address.Type().Kind == PointerKind && Same(address.Type().Elem, t)
}

func (v *verifier) cOp(o Op) {
	t := o.Type()
	switch o := o.(type) {
	case *Load:
		v.expect(o, t.Lane().IsScalar() && pointsTo(o.Address, t), "the address has the wrong type")
	case *Store:
		v.expect(o, o.Value.Type().Lane().IsScalar() && pointsTo(o.Address, o.Value.Type()), "the address has the wrong type")
	case *GetMember:
		v.expect(o, pointsTo(o, o.Field().Type), "the result is not a pointer to the member")
	case *PtrStride:
		v.expect(o, Same(t.Lane(), o.Base.Type().Lane()) && Same(o.Index.Type().Lane(), Long) && !t.Lane().Elem.HasVariableSize(), "the operands have the wrong types")
	case *Cast:
		v.expect(o, t.Lane().IsScalar() && t.Kind != ComplexKind && o.Value.Type().Lane().IsScalar() && o.Value.Type().Kind != ComplexKind, "a type is not real or a pointer")
	case *Binary:
		v.expect(o, t.Lane().IsReal() && Same(t, o.X.Type()) && Same(t, o.Y.Type()), "the operands have the wrong types")
	case *Compare:
		v.expect(o, Same(o.X.Type(), o.Y.Type()), "the operands have different types")
	case *Select:
		v.expect(o, o.Condition.Type().Lane().Kind == BoolKind && Same(t, o.Then.Type()) && Same(t, o.Else.Type()), "the operands have the wrong types")
	case *Call:
		signature := o.Callee.Type().Elem
		fixed := o.Args[:min(len(o.Args), len(signature.Params))]
		v.expect(o, slices.EqualFunc(fixed, signature.Params, func(arg Value, t *Type) bool { return Same(arg.Type(), t) }) &&
			(len(fixed) == len(o.Args) || signature.Variadic), "the arguments do not fit the signature")
	case *If:
		v.expect(o, o.Condition.Type().Kind == BoolKind, "the condition is not a truth value")
		v.expect(o, t.Kind == VoidKind || yields(o.Then, t) && yields(o.Else, t), "an arm does not yield the result")
	case *For:
		v.expect(o, yields(o.Condition, Bool), "the condition yields no truth value")
	case *Break:
		_, inFor := v.innermost(false).(*For)
		_, inSwitch := v.innermost(false).(*Switch)
		v.expect(o, inFor || inSwitch, "there is nothing to leave")
	case *Continue:
		_, inFor := v.innermost(true).(*For)
		_, inLoop := v.innermost(true).(*Loop)
		v.expect(o, inFor || inLoop, "it is in no loop")
	case *Return:
		v.expect(o, o.Value == nil || Same(o.Value.Type(), v.result), "the value has the wrong type")
	}
}

// accOp checks an op of OpenACC, given the ops that follow it.
func (v *verifier) accOp(o Op, following []Op) {
	switch o := o.(type) {
	case *DataEntry:
		v.operand(o, &o.Operand)
		onlyEnds := o.Clause == CopyOut || o.Clause == Delete || o.Clause == Detach || o.Clause == UpdateHost
		needsExit := o.Clause.HasExit() && (o.Structured || onlyEnds)
		v.expect(o, needsExit == slices.ContainsFunc(following, func(later Op) bool {
			exit, ok := later.(*DataExit)
			return ok && exit.Entry == o
		}), "its exit op is missing or needless")
	case *Private:
		v.operand(o, &o.Operand)
		v.expect(o, len(o.Bounds) == o.Recipe.Rank && pointsTo(o.Var, o.Recipe.Elem), "the recipe is for another type or rank")
	case *Bounds:
		v.expect(o, o.Lower != nil && o.Extent != nil && o.Stride != nil, "a part is missing")
	case *Cache:
		all[*Bounds](v, o, o.Bounds)
	case *Executable:
		all[*DataEntry](v, o, o.DataOperands)
	case *Data:
		all[*DataEntry](v, o, o.DataOperands)
	case *Compute:
		all[*DataEntry](v, o, o.DataOperands)
		all[*Private](v, o, o.Privates)
	case *Gangs:
		all[*Private](v, o, o.Privates)
	case *Loop:
		all[*Private](v, o, o.Privates)
		v.expect(o, o.Mode != Seq || o.Level == 0, "it is seq and has a level")
		v.expect(o, slices.EqualFunc(o.Body.Params, o.Dimensions, func(counter *Param, d Dimension) bool {
			return Same(counter.typ, d.First.Type()) && Same(d.Step.Type(), Long) && Same(d.Count.Type(), Long)
		}), "the counters do not fit the dimensions")
	case *AtomicUpdate:
		v.expect(o, pointsTo(o.Address, o.typ) && v.takes(o.Body, o.typ) && yields(o.Body, o.typ), "the types differ")
	}
}

func all[O Op](v *verifier, o Op, values []Value) {
	for _, value := range values {
		_, ok := value.(O)
		v.expect(o, ok, fmt.Sprintf("it lists a %T", value))
	}
}

func (v *verifier) operand(o Op, operand *Operand) {
	all[*Bounds](v, o, operand.Bounds)
	t := operand.Var.Type().Elem
	for range operand.Bounds {
		if t.Kind != ArrayKind && t.Kind != PointerKind {
			v.expect(o, false, "it has more bounds than dimensions")
			return
		}
		t = t.Elem
	}
	v.expect(o, !t.HasVariableSize(), "a variable-length dimension has no bounds")
}
