package llvm

import (
	"fmt"
	"strings"

	"accgo/internal/abi"
	"accgo/internal/ir"
	"accgo/internal/llvm/text"
)

// staticLister follows the pointers in the initialisers of the host's constants, and prints a struct accgo_static for
// each object that it comes to. Sizes and addresses are expressions, which LLVM works out.
type staticLister struct {
	*modulePrinter
	prefix  string
	globals map[string]*text.Global
	// objects is what has been reached, and records has the symbol that describes each.
	objects []*text.Global
	records map[*text.Global]string
}

// listStatics prints a table that has ListsStatics, as a list of records that ends with null.
func (p *modulePrinter) listStatics(table *ir.Global) {
	l := &staticLister{
		modulePrinter: p, prefix: table.Name, globals: map[string]*text.Global{}, records: map[*text.Global]string{},
	}
	for _, global := range p.host.Globals {
		l.globals[global.Name] = global
	}
	for _, word := range table.Words {
		root := l.globals[text.GlobalName(p.symbols[word.(*ir.Global)])]
		if root != nil && len(l.pointersIn(root)) > 0 {
			l.recordOf(root)
		}
	}
	var words []string
	// Printing one object may add others.
	for i := 0; i < len(l.objects); i++ {
		l.printRecord(l.objects[i])
		words = append(words, "ptr "+l.records[l.objects[i]])
	}
	l.printWords(p.symbols[table], append(words, "ptr null"))
}

func (l *staticLister) recordOf(object *text.Global) string {
	if l.records[object] == "" {
		l.records[object] = symbolName(fmt.Sprintf("%s.object%d", l.prefix, len(l.objects)))
		l.objects = append(l.objects, object)
	}
	return l.records[object]
}

// pointersIn returns the pointers to data that an object holds for the whole run.
func (l *staticLister) pointersIn(object *text.Global) (pointers []text.Pointer) {
	if object.Kind != text.Constant {
		return nil
	}
	for _, pointer := range object.Pointers() {
		if l.globals[pointer.Target] != nil && l.globals[pointer.Target].Kind != text.IFunc {
			pointers = append(pointers, pointer)
		}
	}
	return pointers
}

func (l *staticLister) printRecord(object *text.Global) {
	address, record := "ptr "+symbolName(object.Name), l.records[object]
	pointers := l.pointersIn(object)
	var words []string
	for _, pointer := range pointers {
		indexes := list(append([]int{0}, pointer.Path...), func(i int) string { return fmt.Sprint("i32 ", i) })
		slot := fmt.Sprintf("ptr getelementptr (%s, %s, %s)", object.Type, address, indexes)
		words = append(words, slot, "ptr "+l.recordOf(l.globals[pointer.Target]))
	}
	table := "null"
	if len(words) > 0 {
		table = symbolName(text.GlobalName(record) + ".pointers")
		l.printWords(table, words)
	}
	isConstant := object.Kind == text.Constant
	isLiteral := isConstant && strings.HasPrefix(object.Name, ".")
	flags := abi.FlagIf(isConstant, abi.NeverWritten) | abi.FlagIf(isLiteral, abi.Literal)
	l.printWords(record, []string{
		address, "i64 " + l.sizeOf(object), fmt.Sprint("i64 ", flags), fmt.Sprint("i64 ", len(pointers)), "ptr " + table,
	})
}

func (l *staticLister) sizeOf(object *text.Global) string {
	mayLackSize := object.Value == "" || object.Kind == text.Alias
	if mayLackSize && !l.host.HasSize(object.Type) {
		return "0"
	}
	return fmt.Sprintf("ptrtoint (ptr getelementptr (%s, ptr null, i32 1) to i64)", object.Type)
}

// printWords defines a constant struct, given the type and the value of each member.
func (l *staticLister) printWords(symbol string, words []string) {
	types := list(words, func(word string) string { return word[:strings.Index(word, " ")] })
	fmt.Fprintf(&l.out, "%s = private constant { %s } { %s }, align 8\n", symbol, types, strings.Join(words, ", "))
}
