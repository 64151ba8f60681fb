package mlir

import "slices"

// NewOp makes an op with results of some types.
func NewOp(name, location string, operands []*Value, types ...string) *Op {
	o := &Op{Name: name, Location: location, Operands: operands}
	for _, t := range types {
		o.Results = append(o.Results, &Value{Type: t, Op: o})
	}
	return o
}

// AddRegion appends a region with some blocks, which leave any that they were in.
func (o *Op) AddRegion(blocks ...*Block) {
	region := &Region{Blocks: blocks, Op: o}
	for _, block := range blocks {
		block.Region = region
	}
	o.Regions = append(o.Regions, region)
}

// AddArgument appends an argument.
func (b *Block) AddArgument(t, location string) *Value {
	argument := &Value{Type: t, Block: b, Location: location}
	b.Arguments = append(b.Arguments, argument)
	return argument
}

// Insert puts ops at an index.
func (b *Block) Insert(index int, ops ...*Op) {
	for _, o := range ops {
		o.Block = b
	}
	b.Ops = slices.Insert(b.Ops, index, ops...)
}

// Append puts ops at the end.
func (b *Block) Append(ops ...*Op) { b.Insert(len(b.Ops), ops...) }

// ReplaceWith puts some ops, or none, in the place of this one.
func (o *Op) ReplaceWith(ops ...*Op) {
	block, index := o.Block, o.Index()
	block.Ops = slices.Delete(block.Ops, index, index+1)
	block.Insert(index, ops...)
}

// ReplaceUses changes the operands of the ops inside this one.
func (o *Op) ReplaceUses(replacements map[*Value]*Value) {
	o.Walk(func(inner *Op) bool {
		for i := range inner.Operands {
			for replacements[inner.Operands[i]] != nil {
				inner.Operands[i] = replacements[inner.Operands[i]]
			}
		}
		return true
	})
}

// Clone copies an op and all inside it. The copy is in no block.
func (o *Op) Clone() *Op {
	values := map[*Value]*Value{}
	clone := o.cloneWith(values, nil)
	clone.ReplaceUses(values)
	return clone
}

func (o *Op) cloneWith(values map[*Value]*Value, siblings map[*Block]*Block) *Op {
	clone := NewOp(o.Name, o.Location, slices.Clone(o.Operands))
	clone.Properties, clone.Attributes = slices.Clone(o.Properties), slices.Clone(o.Attributes)
	for _, result := range o.Results {
		values[result] = &Value{Type: result.Type, Op: clone}
		clone.Results = append(clone.Results, values[result])
	}
	for _, successor := range o.Successors {
		clone.Successors = append(clone.Successors, siblings[successor])
	}
	for _, region := range o.Regions {
		clone.AddRegion(cloneBlocks(region.Blocks, values)...)
	}
	return clone
}

func cloneBlocks(originals []*Block, values map[*Value]*Value) (clones []*Block) {
	cloneOf := map[*Block]*Block{}
	for _, block := range originals {
		cloneOf[block] = &Block{}
		clones = append(clones, cloneOf[block])
	}
	for _, block := range originals {
		for _, argument := range block.Arguments {
			values[argument] = cloneOf[block].AddArgument(argument.Type, argument.Location)
		}
		for _, o := range block.Ops {
			cloneOf[block].Append(o.cloneWith(values, cloneOf))
		}
	}
	return clones
}
