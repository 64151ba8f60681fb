package mark

import (
	"slices"

	"accgo/internal/directive"
	"accgo/internal/source"
	"accgo/internal/syntax"
	"accgo/internal/token"
)

// mayStand checks a directive against its scope, and what precedes and follows it.
func (f *finder) mayStand(site *Site) bool {
	kind, at := site.Kind, site.At
	isItem := f.isBlockItem(site.Pragma)
	isLast := f.restOfBlock(site.Pragma).Empty()
	switch {
	case site.Scope == ExpressionScope:
		f.Errorf(at, "an OpenACC directive cannot stand inside a declaration or an expression")
	case (kind == directive.Shape) != (site.Scope == ClassScope) && kind != directive.Routine:
		f.refuseScope(site)
	case kind == directive.Routine && site.Name == 0 && isLast:
		f.Errorf(at, "'routine' with no name must come just before the declaration of a function")
	case kind == directive.Routine && site.Name != 0 && !f.isDeclaredBefore(site):
		f.Errorf(site.Name, "'routine' names the undeclared function '%s'", f.file.Text(site.Name))
	case kind == directive.Routine || kind == directive.Shape:
		return true
	case site.Scope == NamespaceScope && kind == directive.Update:
		f.Warnf(at, "acc-file-scope-update", "'update' outside a function is never executed")
	case site.Scope == NamespaceScope && kind != directive.Declare:
		f.refuseScope(site)
	case site.Parent != nil && site.Parent.Kind == directive.Atomic:
		f.Errorf(at, "OpenACC '%s' directive cannot be inside an 'atomic' construct", kind)
	case !directive.MayBeInCompute(kind) && site.InCompute():
		f.Errorf(at, "OpenACC '%s' directive cannot be inside a compute construct", kind)
	case kind == directive.Cache && !isItem:
		f.Remark(at, source.CacheTopic, "'cache' is ignored, since it is not inside the braces of the loop's body")
	case !kind.IsConstruct() && !isItem:
		f.Errorf(at, "OpenACC '%s' directive cannot take the place of a statement here; put braces around it", kind)
	case kind == directive.Data && isLast:
		f.Warnf(at, "acc-empty-data", "no statement follows this 'data', so it has no effect")
	case kind.IsConstruct() && (isLast || f.startsDeclaration(site.Pragma+1)):
		f.Errorf(at, "expected a statement after OpenACC '%s' directive", kind)
	default:
		return true
	}
	return false
}

func (f *finder) refuseScope(site *Site) {
	if site.Kind == directive.Shape {
		f.Errorf(site.At, "OpenACC 'shape' directive must stand among the members of a struct")
	} else {
		f.Errorf(site.At, "OpenACC '%s' directive must be inside a function", site.Kind)
	}
}

// isDeclaredBefore reports whether the name in a routine directive occurs where it could have been declared.
func (f *finder) isDeclaredBefore(site *Site) bool {
	end := site.Pragma
	if site.Scope == ClassScope {
		end = f.restOfBlock(site.Pragma).End
	}
	isName := func(t token.Token) bool { return t.Text == f.file.Text(site.Name) }
	return site.Name == site.At || slices.ContainsFunc(f.file.Tokens[:end], isName)
}

// isBlockItem is false where a directive stands in the place of a sub-statement.
func (f *finder) isBlockItem(pragma token.Pos) bool {
	if previous := f.parsed[pragma-1]; previous != nil {
		return !previous.Kind.IsConstruct() && f.isBlockItem(pragma-1)
	}
	return !f.file.Is(pragma-1, ")", "else", "do")
}

// startsDeclaration knows only the plainest ones. The scope of any other ends with the construct.
func (f *finder) startsDeclaration(p token.Pos) bool {
	isType := f.file.Is(p, "int", "long", "float", "double", "auto", "const", "static", "unsigned", "char")
	return isType && !f.file.Is(p+1, "(", "{")
}

// checkStatement reports what the statement of a construct cannot have.
func (f *finder) checkStatement(site *Site) {
	if !site.HasBody() {
		return
	}
	j := &jumpChecker{finder: f, site: site, labels: map[string]bool{}}
	j.statement(site.Statement, jumpTargets{})
	for _, at := range j.gotos {
		if !j.labels[f.file.Text(at+1)] {
			j.leaves(at)
		}
	}
}

// jumpChecker finds the jumps that leave a construct. It does not look into expressions, and so passes over lambdas.
type jumpChecker struct {
	*finder
	site   *Site
	labels map[string]bool
	gotos  []token.Pos
}

// jumpTargets says what the construct itself has around a statement.
type jumpTargets struct{ loop, choice bool }

func (j *jumpChecker) statement(r token.Range, targets jumpTargets) (end token.Pos) {
	file, cursor := j.file, syntax.NewStatementCursor(j.file, r)
	switch at := r.Start; cursor.Kind {
	case syntax.BlockStatement:
		for items := file.Inside(at); !items.Empty(); {
			items.Start = j.statement(items, targets)
		}
	case syntax.ForStatement, syntax.WhileStatement, syntax.DoStatement:
		targets.loop = true
	case syntax.SwitchStatement:
		targets.choice = true
	case syntax.LabeledStatement:
		j.labels[file.Text(at)] = true
		if file.Is(at, "case", "default") && !targets.choice {
			j.Errorf(at, "cannot branch into an OpenACC '%s' construct", j.construct())
		}
	case syntax.TryStatement:
		j.Errorf(at, "'try' is not supported in OpenACC device code")
	case syntax.SimpleStatement:
		j.jump(at, targets)
	}
	for cursor.AtSubstatement() {
		cursor.Resume(j.statement(cursor.Rest(), targets))
	}
	return cursor.Rest().Start
}

func (j *jumpChecker) jump(at token.Pos, targets jumpTargets) {
	switch word := j.file.Text(at); {
	case word == "goto":
		j.gotos = append(j.gotos, at)
	case word == "return", word == "co_return", word == "continue" && !targets.loop:
		j.leaves(at)
	case word == "break" && !targets.loop && !targets.choice:
		j.leaves(at)
	}
}

func (j *jumpChecker) leaves(at token.Pos) {
	j.Errorf(at, "'%s' cannot branch out of an OpenACC '%s' construct", j.file.Text(at), j.construct())
}

func (j *jumpChecker) construct() directive.Kind {
	if j.site.Kind.IsCompute() {
		return j.site.Kind.Construct()
	}
	return j.site.Kind
}
