package syntax

import (
	"reflect"
	"sync"
	"unsafe"

	"github.com/modern-go/reflect2"
	"modernc.org/cc/v4"

	"accgo/internal/token"
)

// shape is the fields of one node type that hold tokens and children. cc/v4 has no visitor.
type shape struct {
	tokens, children []reflect2.StructField
}

var (
	shapes    sync.Map // by reflect2.RTypeOf
	nodeType  = reflect.TypeFor[cc.Node]()
	tokenType = reflect.TypeFor[cc.Token]()
)

func shapeOf(node cc.Node) *shape {
	if cached, ok := shapes.Load(reflect2.RTypeOf(node)); ok {
		return cached.(*shape)
	}
	found := &shape{}
	structure := reflect2.TypeOfPtr(node).Elem().(reflect2.StructType)
	for i := range structure.NumField() {
		switch field := structure.Field(i); {
		case field.PkgPath() != "":
			// Unexported fields point back up the tree.
		case field.Type().Type1() == tokenType:
			found.tokens = append(found.tokens, field)
		case field.Type().Type1().Implements(nodeType):
			found.children = append(found.children, field)
		}
	}
	shapes.Store(reflect2.RTypeOf(node), found)
	return found
}

func child(field reflect2.StructField, parent unsafe.Pointer) cc.Node {
	address := field.UnsafeGet(parent)
	if field.Type().Kind() == reflect.Interface {
		return *(*cc.ExpressionNode)(address)
	}
	return field.Type().UnsafeIndirect(address).(cc.Node)
}

// Walk calls visit on a node and, if it returns true, on its descendants, in no fixed order.
func Walk(node cc.Node, visit func(cc.Node) bool) {
	if reflect2.IsNil(node) || !visit(node) {
		return
	}
	for _, field := range shapeOf(node).children {
		Walk(child(field, reflect2.PtrOf(node)), visit)
	}
}

// Extent returns the tokens that a node covers. A string literal counts as its first piece.
func Extent(node cc.Node) token.Range {
	var extent token.Range
	Walk(node, func(node cc.Node) bool {
		for _, field := range shapeOf(node).tokens {
			if at := At(*(*cc.Token)(field.UnsafeGet(reflect2.PtrOf(node)))); at != 0 {
				if extent.Empty() || at < extent.Start {
					extent.Start = at
				}
				extent.End = max(extent.End, at+1)
			}
		}
		return true
	})
	return extent
}
