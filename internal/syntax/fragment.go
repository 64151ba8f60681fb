package syntax

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"modernc.org/cc/v4"

	"accgo/internal/token"
)

// Error is a piece of C that cc/v4 could not parse.
type Error struct {
	At token.Pos
	// Limit is set if the C is too large, and says in what way.
	Limit string
}

func (e *Error) Error() string { return "syntax error" }

// Expression parses an expression. Names are looked up in scope as of the token at.
func (u *Unit) Expression(r token.Range, scope *Scope, at token.Pos) (cc.ExpressionNode, error) {
	f := u.newFeed(r, scope, at)
	f.words(r.Start, "void f ( ) { (")
	f.tokens(r)
	f.words(r.End, ") ; }")
	item, err := f.parseItem()
	if err != nil {
		return nil, err
	}
	parenthesised, ok := item.Statement.ExpressionStatement.ExpressionList.(*cc.PrimaryExpression)
	if ok && parenthesised.ExpressionList != nil {
		return parenthesised.ExpressionList, nil
	}
	return nil, &Error{At: r.Start}
}

// Statement parses one statement. A construct in it becomes "while (0)" before its statement, and
// another directive becomes "0;". Both are at the Directive token.
func (u *Unit) Statement(r token.Range, scope *Scope) (*cc.Statement, error) {
	f := u.newFeed(r, scope, r.Start)
	f.words(r.Start, "void f ( ) {")
	f.tokens(r)
	f.words(r.End, "}")
	item, err := f.parseItem()
	if err != nil {
		return nil, err
	}
	if item.Statement == nil {
		return nil, &Error{At: r.Start}
	}
	return item.Statement, nil
}

// Specifiers parses the specifiers of a declaration. It returns nil if there are none.
func (u *Unit) Specifiers(d *Declaration) (*cc.DeclarationSpecifiers, error) {
	if d.Specifiers.Empty() {
		return nil, nil
	}
	declaration, err := u.declaration(d.Specifiers, d.Scope, "", "x ;")
	if err != nil {
		return nil, err
	}
	return declaration.DeclarationSpecifiers, nil
}

// Declarator parses one declarator without its initialiser.
func (u *Unit) Declarator(d *Declarator) (*cc.Declarator, error) {
	declaration, err := u.declaration(d.Range, d.Declaration.Scope, "int", ";")
	if err != nil {
		return nil, err
	}
	return declaration.InitDeclaratorList.InitDeclarator.Declarator, nil
}

// Initializer parses the initialiser of a declarator.
func (u *Unit) Initializer(d *Declarator) (*cc.Initializer, error) {
	declaration, err := u.declaration(d.Initializer, d.Declaration.Scope, "int x =", ";")
	if err != nil {
		return nil, err
	}
	return declaration.InitDeclaratorList.InitDeclarator.Initializer, nil
}

// Definition parses a function's declarator and body.
func (u *Unit) Definition(d *Declarator) (*cc.FunctionDefinition, error) {
	r := token.Range{Start: d.Range.Start, End: d.Declaration.Body.End}
	f := u.newFeed(r, u.Scope, r.Start)
	f.words(r.Start, "int")
	f.tokens(r)
	return f.parse()
}

func (u *Unit) declaration(r token.Range, scope *Scope, before, after string) (*cc.Declaration, error) {
	f := u.newFeed(r, scope, r.Start)
	f.words(r.Start, "void f ( ) { "+before)
	f.tokens(r)
	f.words(r.End, after+" }")
	item, err := f.parseItem()
	if err != nil {
		return nil, err
	}
	if item.Declaration == nil || item.Declaration.InitDeclaratorList == nil {
		return nil, &Error{At: r.Start}
	}
	return item.Declaration, nil
}

// At returns the token that a cc/v4 token stands for. Its text, not cc/v4's, is what the user wrote.
func At(t cc.Token) token.Pos {
	separator := t.Sep()
	_, number, _ := strings.Cut(string(separator), "/*")
	at, _ := strconv.Atoi(strings.TrimSuffix(number, "*/"))
	return token.Pos(at)
}

// parseItem returns the first item in the body of the last function.
func (f *feed) parseItem() (*cc.BlockItem, error) {
	definition, err := f.parse()
	if err != nil {
		return nil, err
	}
	items := Items(definition)
	if len(items) == 0 {
		return nil, &Error{At: f.positions[len(f.positions)-1]}
	}
	return items[0], nil
}

// Items returns the items of a function's body, without the __func__ that cc/v4 declares in it.
func Items(definition *cc.FunctionDefinition) []*cc.BlockItem {
	return BlockItems(definition.CompoundStatement)[1:]
}

// BlockItems returns the items of a block.
func BlockItems(block *cc.CompoundStatement) []*cc.BlockItem {
	var items []*cc.BlockItem
	for list := block.BlockItemList; list != nil; list = list.BlockItemList {
		items = append(items, list.BlockItem)
	}
	return items
}

var errorLine = regexp.MustCompile(`fragment:(\d+):`)

// These bound the wait for cc/v4, which loops for ever on some invalid C.
const (
	parseTimeLimit    = 10 * time.Second
	parseTimePerToken = 50 * time.Microsecond
)

// parse returns the function that the text ends with.
func (f *feed) parse() (*cc.FunctionDefinition, error) {
	if f.invalid != 0 {
		return nil, &Error{At: f.invalid, Limit: f.limit}
	}
	tree, err := runParser(f.text.String(), parseTimeLimit+time.Duration(len(f.positions))*parseTimePerToken)
	if err != nil {
		return nil, &Error{At: f.placeOf(err)}
	}
	last := tree.TranslationUnit
	for last.TranslationUnit != nil {
		last = last.TranslationUnit
	}
	if definition := last.ExternalDeclaration.FunctionDefinition; definition != nil {
		return definition, nil
	}
	return nil, &Error{At: f.start}
}

// placeOf returns the token that an error of cc/v4 is about, or else the first.
func (f *feed) placeOf(err error) token.Pos {
	match := errorLine.FindStringSubmatch(err.Error())
	if match == nil {
		return f.start
	}
	line, _ := strconv.Atoi(match[1])
	return f.positions[min(max(line, 1), len(f.positions))-1]
}

// runParser runs cc/v4, and turns a panic or a hang into an error.
func runParser(text string, limit time.Duration) (*cc.AST, error) {
	type outcome struct {
		tree *cc.AST
		err  error
	}
	done := make(chan outcome, 1)
	go func() {
		defer func() {
			if crash := recover(); crash != nil {
				done <- outcome{err: fmt.Errorf("%v", crash)}
			}
		}()
		tree, err := cc.Parse(&cc.Config{}, []cc.Source{{Name: "fragment", Value: text}})
		done <- outcome{tree, err}
	}()
	select {
	case result := <-done:
		return result.tree, result.err
	case <-time.After(limit):
		return nil, errors.New("no progress")
	}
}
