package lower

import (
	"maps"
	"slices"

	"modernc.org/cc/v4"

	"accgo/internal/directive"
	"accgo/internal/ir"
	"accgo/internal/syntax"
	"accgo/internal/token"
)

// Jumps and labels. No jump may enter or leave an OpenACC construct.

// control is where jumps may go from the statement being lowered.
type control struct {
	mayBreak, mayContinue bool
	// switchType is the type of the innermost switch, or nil.
	switchType *ir.Type
	// barrier is the innermost construct that no jump may cross, or nil.
	barrier *barrier
	// labels is shared by a whole routine or compute construct.
	labels map[string]*label
}

// barrier is one construct. Barriers are compared by address.
type barrier struct{ construct directive.Kind }

// label has the barrier that it is within, and that of each jump to it.
type label struct {
	target  ir.Target
	defined bool
	within  *barrier
	jumps   map[token.Pos]*barrier
}

// withControl lowers code with other targets for its jumps.
func (f *function) withControl(inner control, lower func()) {
	defer func(outer control) { f.control = outer }(f.control)
	f.control = inner
	lower()
}

// withLabels lowers the body of a routine or a compute construct, and checks its jumps.
func (f *function) withLabels(edge *barrier, lower func()) {
	f.withControl(control{barrier: edge, labels: map[string]*label{}}, func() {
		lower()
		f.checkJumps(f.labels)
	})
}

func (f *function) checkJumps(labels map[string]*label) {
	for _, name := range slices.Sorted(maps.Keys(labels)) {
		l := labels[name]
		for _, at := range slices.Sorted(maps.Keys(l.jumps)) {
			switch from := l.jumps[at]; {
			case l.defined && from == l.within:
			case l.defined && l.within != f.barrier:
				f.Errorf(at, "cannot branch into an OpenACC '%s' construct", l.within.construct)
			case from != nil:
				f.Errorf(at, "cannot branch out of an OpenACC '%s' construct", from.construct)
			}
		}
	}
}

func (f *function) label(name string) *label {
	labels := f.labels
	for s := f.locals; s != nil; s = s.parent {
		if s.labels[name] != nil {
			labels = s.labels
			break
		}
	}
	if labels == nil {
		f.unsupported(f.At, "a label")
	}
	if labels[name] == nil {
		labels[name] = newLabel(name)
	}
	return labels[name]
}

func newLabel(name string) *label {
	return &label{target: ir.Target{Name: name}, jumps: map[token.Pos]*barrier{}}
}

func (f *function) jump(n *cc.JumpStatement) {
	at := syntax.At(n.Token)
	f.At = at
	switch keyword := f.file.Text(at); {
	case keyword == "goto" && f.file.Is(at+1, "*"):
		f.unsupported(at, "a computed goto")
	case keyword == "goto":
		l := f.label(f.file.Text(at + 1))
		l.jumps[at] = f.barrier
		ir.Do(&f.Builder, &ir.Goto{Target: &l.target})
	case keyword == "break" && f.mayBreak:
		ir.Do(&f.Builder, &ir.Break{})
	case keyword == "continue" && f.mayContinue:
		ir.Do(&f.Builder, &ir.Continue{})
	case f.barrier != nil:
		f.reject(at, "'%s' cannot branch out of an OpenACC '%s' construct", keyword, f.barrier.construct)
	case keyword == "return" && f.routine != nil:
		f.returnStatement(n.ExpressionList, at)
	default:
		f.unsupported(at, "'%s' here", keyword)
	}
}

// mark lowers the label of a statement.
func (f *function) mark(n *cc.LabeledStatement) {
	at := syntax.At(n.Token)
	f.At = at
	switch {
	case n.Case == cc.LabeledStatementLabel:
		l := f.label(f.file.Text(at))
		l.defined = true
		l.within = f.barrier
		ir.Do(&f.Builder, &ir.Label{Target: &l.target})
	case f.switchType == nil && f.barrier != nil:
		f.Errorf(at, "cannot branch into an OpenACC '%s' construct", f.barrier.construct)
	case n.Case == cc.LabeledStatementDefault:
		ir.Do(&f.Builder, &ir.Case{})
	default:
		low := ir.NewIntConst(f.switchType, f.constant(n.ConstantExpression).Value)
		high := low
		if n.ConstantExpression2 != nil {
			high = ir.NewIntConst(f.switchType, f.constant(n.ConstantExpression2).Value)
		}
		ir.Do(&f.Builder, &ir.Case{Low: low, High: high})
	}
}

// localLabels lowers GNU's "__label__ a, b;".
func (f *function) localLabels(declaration *cc.LabelDeclaration) {
	if f.locals.labels == nil {
		f.locals.labels = map[string]*label{}
	}
	for at := syntax.At(declaration.Token); !f.file.Is(at, ";"); at += 2 {
		name := f.file.Text(at + 1)
		f.locals.labels[name] = newLabel(name)
	}
}
