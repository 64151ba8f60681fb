package fir

import (
	"strings"

	"accgo/internal/mlir"
)

// FollowAllocations gives the device a copy of each allocatable in a declare directive, for as long as that is
// allocated. Flang only marks the op that changes the descriptor, and names a function that other files cannot call.
//
//	fir.store %new to %a {acc.declare_action = postDealloc}
//
// becomes
//
//	exit data delete(a) finalize
//	fir.store %new to %a
//	enter data create(a)
//
// Where nothing is allocated, the last only updates the device's descriptor.
func FollowAllocations(function *mlir.Op) {
	for _, o := range function.All("fir.store", "fir.call") {
		action := string(o.Get("acc.declare_action"))
		descriptor := descriptorChangedBy(o)
		if action == "" || descriptor == nil || o.Enclosing(Computes...) != nil {
			continue
		}
		if strings.Contains(action, "Dealloc") {
			o.Block.Insert(startOfDeallocation(o), dataDirective(o, descriptor, "acc.exit_data", "acc_delete")...)
		}
		o.Block.Insert(o.Index()+1, dataDirective(o, descriptor, "acc.enter_data", "acc_create")...)
	}
}

// startOfDeallocation returns the index of the op that finds the memory to free, which comes before the store.
func startOfDeallocation(o *mlir.Op) int {
	for i := o.Index(); i >= 0 && o.Is("fir.store"); i-- {
		action := string(o.Block.Ops[i].Get("acc.declare_action"))
		if strings.Contains(action, "preDealloc") {
			return i
		} else if action != "" && i < o.Index() {
			break
		}
	}
	return o.Index()
}

func descriptorChangedBy(o *mlir.Op) *mlir.Value {
	for _, operand := range o.Operands {
		if v := Unconverted(operand); strings.HasPrefix(v.Type, "!fir.ref<!fir.box<") {
			return v
		} else if strings.HasPrefix(v.Type, "!fir.ref<!fir.class<") {
			return v
		}
	}
	return nil
}

func dataDirective(at *mlir.Op, descriptor *mlir.Value, directive, clause string) []*mlir.Op {
	name := "an allocatable"
	if declare := DeclarationOf(descriptor); declare != nil {
		name = SourceName(declare.Get("uniq_name").Text())
	}
	b := &Builder{Location: at.Location}
	entry := b.Grouped("acc.getdeviceptr", map[string][]*mlir.Value{"var": {descriptor}}, descriptor.Type)
	entry.With("dataClause", mlir.Attribute("#acc<data_clause "+clause+">")).With("name", mlir.Quote(name))
	o := b.Grouped(directive, map[string][]*mlir.Value{"data": entry.Results})
	if directive == "acc.exit_data" {
		o.With("finalize", "")
	}
	return b.Ops
}

// IsDeclareAction reports whether a function is one of those that flang names for an allocation.
func IsDeclareAction(function *mlir.Op) bool {
	symbol := SymbolOf(function)
	return strings.Contains(symbol, "_acc_declare_p") && strings.HasSuffix(symbol, "alloc")
}
