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
		v.expect(nil, v.takes(function.Body, function.Signature.Params...), "the body does not fit the signature")
		v.region(function.Body)
		v.stage(function)
		labels := All[*Label](function.Body)
		for _, jump := range All[*Goto](function.Body) {
			isTarget := func(label *Label) bool { return label.Target == jump.Target }
			v.expect(jump, slices.ContainsFunc(labels, isTarget), "its label is not in the function")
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
			v.expect(o, !slices.ContainsFunc(compute.Body.Free(), Is[*HostVariable]), "it uses a host variable")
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
	initParams := append([]*Type{address}, bounds...)
	v.expect(nil, v.takes(r.Init, initParams...) && yields(r.Init, address), "init has the wrong signature")
	v.expect(nil, (r.Copy != nil) == (r.Kind == FirstprivateRecipe), "its copy region does not suit its kind")
	v.expect(nil, (r.Combiner != nil) == (r.Kind == ReductionRecipe), "its combiner does not suit its kind")
	v.expect(nil, Has[*Allocate](r.Init) == Has[*Release](r.Destroy), "init and destroy do not both handle storage")
	v.expect(nil, r.IsPlain || !Is[*Alloca](r.Init.Result), "it is not plain, and does not allocate its copy")
	v.region(r.Init)
	for _, region := range []*Region{r.Copy, r.Combiner, r.Destroy} {
		if region != nil {
			v.expect(nil, v.takes(region, append([]*Type{address}, initParams...)...), "a signature is wrong")
			v.region(region)
		}
	}
}

func yields(r *Region, t *Type) bool { return r != nil && r.Result != nil && Same(r.Result.Type(), t) }

func (v *verifier) isVisible(value Value) bool {
	return value == nil || IsConstant(value) || v.visible[value]
}

func (v *verifier) region(r *Region) {
	for _, param := range r.Params {
		v.visible[param] = true
	}
	for i, o := range r.Ops {
		v.expect(o, !v.defined[o], "it appears twice")
		for _, place := range o.Operands() {
			v.expect(o, v.isVisible(*place), "an operand is not defined before it")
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
	v.expect(nil, v.isVisible(r.Result), "a region's result is not defined in it")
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

// hasRightTypes checks the operands and the result of an op of C.
func (v *verifier) hasRightTypes(o Op) bool {
	t := o.Type()
	switch o := o.(type) {
	case *Load:
		return t.Lane().IsScalar() && pointsTo(o.Address, t)
	case *Store:
		return o.Value.Type().Lane().IsScalar() && pointsTo(o.Address, o.Value.Type())
	case *GetMember:
		return pointsTo(o, o.Field().Type)
	case *PtrStride:
		hasIndex := Same(o.Index.Type().Lane(), Long)
		return hasIndex && Same(t.Lane(), o.Base.Type().Lane()) && !t.Lane().Elem.HasVariableSize()
	case *Cast:
		return isRealOrPointer(t.Lane()) && isRealOrPointer(o.Value.Type().Lane())
	case *Binary:
		return t.Lane().IsReal() && Same(t, o.X.Type()) && Same(t, o.Y.Type())
	case *Compare:
		return Same(o.X.Type(), o.Y.Type())
	case *Select:
		return o.Condition.Type().Lane().Kind == BoolKind && Same(t, o.Then.Type()) && Same(t, o.Else.Type())
	case *Call:
		return fitsSignature(o.Args, o.Callee.Type().Elem)
	case *If:
		return o.Condition.Type().Kind == BoolKind && (t.Kind == VoidKind || yields(o.Then, t) && yields(o.Else, t))
	case *For:
		return yields(o.Condition, Bool)
	case *Return:
		return o.Value == nil || Same(o.Value.Type(), v.result)
	}
	return true
}

func isRealOrPointer(t *Type) bool { return t.IsReal() || t.Kind == PointerKind }

func fitsSignature(args []Value, signature *Type) bool {
	if signature.Variadic {
		args = args[:min(len(args), len(signature.Params))]
	}
	return slices.EqualFunc(args, signature.Params, func(arg Value, t *Type) bool { return Same(arg.Type(), t) })
}

func (v *verifier) cOp(o Op) {
	v.expect(o, v.hasRightTypes(o), "its types do not fit together")
	switch o.(type) {
	case *Break:
		left := v.innermost(false)
		v.expect(o, Is[*For](left) || Is[*Switch](left), "there is nothing to leave")
	case *Continue:
		loop := v.innermost(true)
		v.expect(o, Is[*For](loop) || Is[*Loop](loop), "it is in no loop")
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
		v.expect(o, len(o.Bounds) == o.Recipe.Rank, "the recipe is for another rank")
		v.expect(o, pointsTo(o.Var, o.Recipe.Elem), "the recipe is for another type")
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
