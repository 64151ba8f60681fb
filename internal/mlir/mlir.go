// Package mlir reads, edits and prints the generic form of MLIR. It knows no dialect: types, attributes and locations
// stay text.
package mlir

import "slices"

// Op is one operation.
//
//	%r = "name"(%operand)[^successor] <{properties}> ({region}) {attributes} : (type) -> type loc(...)
type Op struct {
	Name                   string
	Results, Operands      []*Value
	Successors             []*Block
	Properties, Attributes Dictionary
	Regions                []*Region
	// Location is all of "loc(...)", or empty.
	Location string
	// Block holds the op, unless it is the module.
	Block *Block
}

// Value is a result of Op, or an argument of Block.
type Value struct {
	Type  string
	Op    *Op
	Block *Block
	// Location is that of an argument.
	Location string
}

// Block is a list of ops, the last of which says where control goes next.
type Block struct {
	Arguments []*Value
	Ops       []*Op
	Region    *Region
}

// Region is blocks, the first of which is its entry.
type Region struct {
	Blocks []*Block
	Op     *Op
}

// Result returns the first result.
func (o *Op) Result() *Value { return o.Results[0] }

// Is reports whether the op has one of some names. A nil op has none.
func (o *Op) Is(names ...string) bool { return o != nil && slices.Contains(names, o.Name) }

// Parent returns the op whose region holds this one, or nil.
func (o *Op) Parent() *Op {
	if o.Block == nil {
		return nil
	}
	return o.Block.Region.Op
}

// Enclosing returns the innermost op around this one that has one of some names, or nil.
func (o *Op) Enclosing(names ...string) *Op {
	outer := o.Parent()
	for outer != nil && !outer.Is(names...) {
		outer = outer.Parent()
	}
	return outer
}

// Holds reports whether another op is inside this one, at any depth.
func (o *Op) Holds(inner *Op) bool {
	for inner != nil && inner.Parent() != o {
		inner = inner.Parent()
	}
	return inner != nil
}

// Entry returns the first block of the first region, or nil.
func (o *Op) Entry() *Block {
	if len(o.Regions) == 0 || len(o.Regions[0].Blocks) == 0 {
		return nil
	}
	return o.Regions[0].Blocks[0]
}

// Index returns the op's place in its block.
func (o *Op) Index() int { return slices.Index(o.Block.Ops, o) }

// Terminator returns the last op.
func (b *Block) Terminator() *Op { return b.Ops[len(b.Ops)-1] }

// Walk calls visit on each op inside this one in order, and on the ops inside those for which it returns true.
// visit may change the op's block.
func (o *Op) Walk(visit func(*Op) bool) {
	for _, region := range o.Regions {
		for _, block := range slices.Clone(region.Blocks) {
			for _, inner := range slices.Clone(block.Ops) {
				if visit(inner) {
					inner.Walk(visit)
				}
			}
		}
	}
}

// All returns the ops inside this one that have one of some names, outer ones first.
func (o *Op) All(names ...string) (found []*Op) {
	o.Walk(func(inner *Op) bool {
		if inner.Is(names...) {
			found = append(found, inner)
		}
		return true
	})
	return found
}

// Users returns the ops inside this one that use each value, in order.
func (o *Op) Users() map[*Value][]*Op {
	users := map[*Value][]*Op{}
	o.Walk(func(inner *Op) bool {
		for _, operand := range inner.Operands {
			users[operand] = append(users[operand], inner)
		}
		return true
	})
	return users
}
