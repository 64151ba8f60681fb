package construct

import (
	"accgo/internal/directive"
	"accgo/internal/ir"
)

// Data lowers a data construct. body lowers what it encloses.
//
//	data copy(a[0:n])   =>   %in = acc.copyin varPtr(%a) bounds(%b)
//	                         acc.data dataOperands(%in) { ... }
//	                         acc.copyout accPtr(%in)
func (f *Function) Data(site Site, body func()) {
	l := f.at(site)
	data := &ir.Data{Clauses: l.commonClauses()}
	data.DataOperands = l.dataEntries(structured)
	defer l.makeVisible()()
	data.Body = f.b.Block(body)
	ir.Do(f.b, data)
	l.dataExits(data.DataOperands)
}

// Executable lowers enter data, exit data, update and wait.
func (f *Function) Executable(site Site) {
	l := f.at(site)
	executable := &ir.Executable{
		Clauses:   l.commonClauses(),
		Finalize:  l.Has(directive.FinalizeClause),
		IfPresent: l.Has(directive.IfPresentClause),
	}
	if ir.IsInt(executable.If, 0) {
		f.front.Scratch(func() { l.dataEntries(dynamic) })
		return
	}
	executable.DataOperands = l.dataEntries(dynamic)
	ir.Do(f.b, executable)
	if l.Kind != directive.EnterData {
		l.dataExits(executable.DataOperands)
	}
}

// referenceCounter is one of the two that the runtime keeps for present data (section 2.6.7).
type referenceCounter bool

const (
	structured referenceCounter = true
	dynamic    referenceCounter = false
)

func (l lowering) dataClauses() (clauses []*directive.Clause) {
	for _, clause := range l.Clauses {
		if clause.Name.Rule().Data != ir.NoClause {
			clauses = append(clauses, clause)
		}
	}
	return clauses
}

// dataEntries lowers the entry halves of the data clauses.
func (l lowering) dataEntries(counter referenceCounter) (entries []ir.Value) {
	lastClause := map[string]*directive.Clause{}
	l.eachItem(l.dataClauses(), func(it item) {
		o, ok := l.dataOperand(it)
		if !ok {
			return
		}
		l.warnOfRepetition(it, lastClause[o.Name])
		l.noteBarePointer(it, o)
		lastClause[o.Name] = it.clause
		entries = append(entries, ir.Emit(l.b, o.Var.Type(), &ir.DataEntry{
			Operand:    o.Operand,
			Clause:     it.clause.Name.Rule().Data,
			Modifiers:  it.clause.Modifiers,
			Structured: counter == structured,
		}))
	})
	return entries
}

// dataOperand returns false for a variable of unknown size that the file which defines it maps whole.
func (l lowering) dataOperand(it item) (o operand, ok bool) {
	namesPointer := !namesData(it.clause)
	firstBound := it.TrailingSubscripts()
	if namesPointer && !it.HasSection() {
		firstBound = len(it.Steps)
	}
	o = l.operand(it, firstBound)
	isPointer := len(o.Bounds) == 0 && o.element.Kind == ir.PointerKind
	if namesPointer && !isPointer && !o.mayBeOnDevice {
		l.Rejectf(it.Start, "'%s' in '%s' must be a pointer", o.Name, it.clause.Name)
	}
	hasSize := len(o.Bounds) > 0 || l.front.IsComplete(o.element)
	if !hasSize && it.clause.Name != directive.PresentClause && l.Kind != directive.Declare {
		l.Rejectf(it.Start, "'%s' has the incomplete type '%s', so its size is not known",
			o.Name, l.typeName(o.element))
	}
	return o, hasSize
}

func (l lowering) warnOfRepetition(it item, earlier *directive.Clause) {
	if earlier == nil || earlier.Name == it.clause.Name || l.Kind == directive.Update {
		return
	}
	if namesData(earlier) && namesData(it.clause) {
		l.report.Warnf(it.Start, "acc-repeated-variable",
			"'%s' is already in '%s' on this directive; it gets the effect of both clauses", it.Text, earlier.Name)
	}
}

func (l lowering) dataExits(entries []ir.Value) {
	for _, entry := range entries {
		if entry.(*ir.DataEntry).Clause.HasExit() {
			ir.Do(l.b, &ir.DataExit{Entry: entry})
		}
	}
}
