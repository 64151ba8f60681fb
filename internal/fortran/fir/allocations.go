package fir

import (
	"regexp"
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
func FollowAllocations(function *mlir.Op, symbols map[string]*mlir.Op) {
	for _, o := range function.All("fir.store", "fir.call") {
		action := string(o.Get("acc.declare_action"))
		descriptor := descriptorChangedBy(o)
		if descriptor == nil || o.Enclosing(Computes...) != nil {
			continue
		}
		if action == "" {
			if reallocating.MatchString(o.Get("callee").Text()) && isInDeclare(descriptor, symbols) {
				followReallocation(o, descriptor)
			}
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
	if o.Is("fir.store") && o.Index() > 0 && o.Block.Ops[o.Index()-1].Is("fir.freemem") {
		// At the end of a scope, flang marks only the store.
		return o.Index() - 1
	}
	return o.Index()
}

// reallocating matches the calls that may give their first argument other memory, which flang does not mark.
var reallocating = regexp.MustCompile(RuntimePrefix + "(MoveAlloc|Assign(ExplicitLengthCharacter|Polymorphic)?)$")

func isInDeclare(descriptor *mlir.Value, symbols map[string]*mlir.Op) bool {
	declare := descriptor.Op
	if !declare.Is("fir.declare") || !HasAttribute(declare, "allocatable") {
		return false
	}
	if storage := declare.Operands[0].Op; storage.Is("fir.address_of") {
		declare = symbols[storage.Get("symbol").Text()]
	}
	clause := declare.Get("acc.declare")
	return clause != "" && !clause.HasFlag("acc_declare_link") && !clause.HasFlag("acc_present")
}

// followReallocation leaves the device's copy alone if the host keeps its memory.
//
//	old = a
//	call Assign(a, ...)
//	if (a has another address or size than old) { exit data delete(old) finalize; enter data create(a) }
func followReallocation(call *mlir.Op, descriptor *mlir.Value) {
	before, after := &Builder{Location: call.Location}, &Builder{Location: call.Location}
	old := before.Load(descriptor)
	saved := before.Spill(old)
	oldAddress, oldBytes := before.memoryOf(old)
	address, bytes := after.memoryOf(after.Load(descriptor))
	isMoved := after.Value("arith.ori", "i1", after.differ(address, oldAddress), after.differ(bytes, oldBytes))

	moving := &Builder{Location: call.Location, Ops: dataDirective(call, saved, "acc.exit_data", "acc_delete")}
	moving.Ops = append(moving.Ops, dataDirective(call, descriptor, "acc.enter_data", "acc_create")...)
	moving.Op("fir.result", nil)
	conditional := after.Op("fir.if", []*mlir.Value{isMoved})
	conditional.AddRegion(moving.Block())
	conditional.AddRegion()
	call.Block.Insert(call.Index(), before.Ops...)
	call.Block.Insert(call.Index()+1, after.Ops...)
}

// memoryOf adds the address and the size of what an allocatable's descriptor describes.
func (b *Builder) memoryOf(box *mlir.Value) (address, bytes *mlir.Value) {
	types := NewTypes()
	address = b.Convert(b.Value("fir.box_addr", types.Of(box).Elem.Text, box), "index")
	bytes = b.Value("fir.box_elesize", "index", box)
	for i := range types.Of(box).Target().Extents {
		bytes = b.Value("arith.muli", "index", bytes, b.extentOf(box, i, types))
	}
	return address, bytes
}

func (b *Builder) differ(x, y *mlir.Value) *mlir.Value {
	const notEqual = "1 : i64"
	return b.Op("arith.cmpi", []*mlir.Value{x, y}, "i1").With("predicate", notEqual).Result()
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
