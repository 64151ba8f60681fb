package mark

import (
	"slices"

	"accgo/internal/directive"
	"accgo/internal/token"
)

// Atomic is what the tokens of an atomic construct tell of its statement (section 2.12).
type Atomic struct {
	// Operator is the assignment or the increment that writes x. For a read it is the assignment to v.
	Operator token.Pos
	// Reads is how many times the statement reads x, unless it is an atomic read.
	Reads int
}

var assignments = []string{"=", "+=", "-=", "*=", "/=", "&=", "^=", "|=", "<<=", ">>="}

// readAtomic reports an error and returns nil if the statement has no form that its clause allows.
func (f *finder) readAtomic(site *Site) *Atomic {
	form := directive.UpdateClause
	if clause := site.Find(directive.AtomicForms...); clause != nil {
		form = clause.Name
	}
	atomic := f.atomicOfForm(form, f.expressionsIn(site.Statement))
	if atomic == nil {
		f.Errorf(site.Statement.Start, "the statement of 'atomic %s' must have the form %s",
			form, directive.AtomicStatements[form])
	}
	return atomic
}

// expressionsIn returns the expression of a statement, or those of a block.
func (f *finder) expressionsIn(statement token.Range) (expressions []token.Range) {
	if f.file.Is(statement.Start, "{") {
		statement = f.file.Inside(statement.Start)
	}
	for !statement.Empty() {
		end := f.file.Find(statement, ";")
		expressions = append(expressions, token.Range{Start: statement.Start, End: end})
		statement.Start = end + 1
	}
	return expressions
}

func (f *finder) atomicOfForm(form directive.ClauseName, expressions []token.Range) *Atomic {
	if len(expressions) == 2 && form == directive.CaptureClause {
		return f.captureBlock(f.readChange(expressions[0]), f.readChange(expressions[1]))
	}
	if len(expressions) != 1 {
		return nil
	}
	change := f.readChange(expressions[0])
	switch {
	case form == directive.UpdateClause:
	case !f.file.Is(change.operator, "="):
		return nil
	case form == directive.CaptureClause:
		change = f.readChange(change.value)
	default:
		return &Atomic{Operator: change.operator}
	}
	if !f.isUpdate(change) {
		return nil
	}
	return &Atomic{Operator: change.operator, Reads: 1}
}

// captureBlock takes "v = x" before a change of x, or after an update.
func (f *finder) captureBlock(first, second change) *Atomic {
	captures := func(c, other change) bool {
		return other.operator != 0 && f.file.Is(c.operator, "=") && slices.Equal(f.words(c.value), f.words(other.target))
	}
	switch {
	case captures(first, second) && f.isUpdate(second):
		return &Atomic{Operator: second.operator, Reads: 2}
	case captures(first, second):
		return &Atomic{Operator: second.operator, Reads: 1}
	case captures(second, first) && f.isUpdate(first):
		return &Atomic{Operator: first.operator, Reads: 2}
	}
	return nil
}

// change is an assignment, an increment or a decrement. Its operator is 0 for any other expression.
type change struct {
	operator      token.Pos
	target, value token.Range
}

func (f *finder) readChange(r token.Range) change {
	for f.file.Is(r.Start, "(") && f.file.Skip(r.Start) == r.End {
		r = f.file.Inside(r.Start)
	}
	switch at := f.file.Find(r, assignments...); {
	case r.Empty():
	case at < r.End:
		return change{at, token.Range{Start: r.Start, End: at}, token.Range{Start: at + 1, End: r.End}}
	case f.file.Is(r.Start, "++", "--"):
		return change{operator: r.Start, target: token.Range{Start: r.Start + 1, End: r.End}}
	case f.file.Is(r.End-1, "++", "--"):
		return change{operator: r.End - 1, target: token.Range{Start: r.Start, End: r.End - 1}}
	}
	return change{}
}

// isUpdate reports whether a change reads its target: by its operator, or at either end of its value.
func (f *finder) isUpdate(c change) bool {
	if !f.file.Is(c.operator, "=") {
		return c.operator != 0
	}
	x, value := f.words(c.target), f.words(c.value)
	rest := len(value) - len(x)
	isOperator := func(word string) bool { return slices.Contains(assignments, word+"=") }
	return rest > 1 && (slices.Equal(value[:len(x)], x) && isOperator(value[len(x)]) ||
		slices.Equal(value[rest:], x) && isOperator(value[rest-1]))
}

// words leaves out parentheses, which macros add freely.
func (f *finder) words(r token.Range) (words []string) {
	for p := r.Start; p < r.End; p++ {
		if !f.file.Is(p, "(", ")") {
			words = append(words, f.file.Text(p))
		}
	}
	return words
}
