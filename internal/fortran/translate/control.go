package translate

import (
	"slices"

	"accgo/internal/fortran/fir"
	"accgo/internal/ir"
	"accgo/internal/mlir"
	"accgo/internal/structure"
)

// carrier takes a value from one region or block to another, through memory.
type carrier struct {
	t            *translator
	f            *fir.Type
	slot, length ir.Value
}

func (t *translator) newCarrier(v *mlir.Value) carrier {
	c := carrier{t: t, f: t.types.Of(v)}
	switch c.f.Kind {
	case fir.Box:
		// The length says whether it is present.
		c.slot, c.length = t.Temporary(t.descriptorType(c.f)), t.Temporary(ir.Bool)
	case fir.Reference, fir.BoxChar:
		c.slot, c.length = t.Temporary(ir.PointerTo(t.typeOf(c.f.Elem.Scalar()))), t.Temporary(ir.Long)
	default:
		c.slot = t.Temporary(t.fixedType(c.f))
	}
	return c
}

func (t *translator) newCarriers(values []*mlir.Value) (carriers []carrier) {
	for _, v := range values {
		carriers = append(carriers, t.newCarrier(v))
	}
	return carriers
}

func (c carrier) put(v value) {
	t := c.t
	switch v := v.(type) {
	case ir.Value:
		t.Store(v, c.slot)
	case aggregate:
		t.copyObject(c.slot, v.address)
	case place:
		if c.f.Kind == fir.Box {
			t.writeDescriptor(v, c.slot, c.f)
			t.Store(t.presence(v, c.f), c.length)
			return
		}
		t.Store(t.Convert(t.escaped(v), c.slot.Type().Elem), c.slot)
		if v.length != nil {
			t.Store(v.length, c.length)
		}
	}
}

func (c carrier) get() value {
	t := c.t
	switch {
	case c.f.Kind == fir.Box:
		p := t.describedBy(c.slot, c.f)
		p.isPresent = t.Load(c.length)
		return p
	case c.f.IsPlace():
		p := pointee(t.Load(c.slot), c.f.Elem)
		if hasVariableLength(p.element) {
			p.length = t.Load(c.length)
		}
		return p
	case isScalar(c.f):
		return t.Load(c.slot)
	}
	saved := aggregate{t.Temporary(c.slot.Type().Elem)}
	t.copyObject(saved.address, c.slot)
	return saved
}

func (t *translator) putAll(carriers []carrier, values []*mlir.Value) {
	for i, v := range values {
		carriers[i].put(t.value(v))
	}
}

func getAll(carriers []carrier) (values []value) {
	for _, c := range carriers {
		values = append(values, c.get())
	}
	return values
}

func (t *translator) setAll(targets []*mlir.Value, values []value) {
	for i, target := range targets {
		t.values[target] = values[i]
	}
}

// isEnd reports whether an op leaves its region.
func isEnd(o *mlir.Op) bool { return o.Is("fir.result", "acc.yield", "acc.terminator", "func.return") }

// body translates a region. finish, which may be nil, is given the operands of each op that leaves it.
func (t *translator) body(region *mlir.Region, finish func(results []*mlir.Value)) {
	switch len(region.Blocks) {
	case 0:
	case 1:
		t.straightLine(region.Blocks[0].Ops, finish)
	default:
		t.branches(region, finish)
	}
}

// straightLine translates ops up to one that stops the program or branches. It returns the branch, if there is one.
func (t *translator) straightLine(ops []*mlir.Op, finish func([]*mlir.Value)) *mlir.Op {
	for _, o := range ops {
		switch {
		case len(o.Successors) > 0:
			return o
		case isEnd(o) && finish != nil:
			finish(o.Operands)
		case !isEnd(o) && !o.Is("fir.unreachable"):
			t.translate(o)
		}
		if fir.IsStop(o) {
			break
		}
	}
	return nil
}

// graph is a region of several blocks, on its way to package structure.
type graph struct {
	*translator
	blocks    map[*mlir.Block]*structure.Block
	arguments map[*mlir.Block][]carrier
}

func (t *translator) branches(region *mlir.Region, finish func([]*mlir.Value)) {
	g := graph{t, map[*mlir.Block]*structure.Block{}, map[*mlir.Block][]carrier{}}
	order, exit := structure.ReversePostorder(region.Blocks[0], fir.Successors), &structure.Block{}
	for i, block := range order {
		g.blocks[block] = &structure.Block{Hint: hintFor(block)}
		if i > 0 {
			g.arguments[block] = t.newCarriers(block.Arguments)
		}
	}
	for i, block := range order {
		built := g.blocks[block]
		built.At = t.file.At(block.Terminator())
		built.Ops = t.Block(func() {
			if i > 0 {
				t.setAll(block.Arguments, getAll(g.arguments[block]))
			}
			if branch := t.straightLine(block.Ops, finish); branch != nil {
				g.branch(built, branch)
			} else if !slices.ContainsFunc(block.Ops, fir.IsStop) {
				built.Next = []*structure.Block{exit}
			}
		}).Ops
	}
	nested := &ir.Region{Ops: structure.Build(g.blocks[order[0]], exit)}
	structure.Repair(nested)
	t.Append(nested.Ops...)
}

// hintFor takes a block for the test of a loop if a later one jumps back to it.
func hintFor(block *mlir.Block) structure.Hint {
	blocks := block.Region.Blocks
	jumpsBack := func(later *mlir.Block) bool { return slices.Contains(later.Terminator().Successors, block) }
	if slices.ContainsFunc(blocks[slices.Index(blocks, block):], jumpsBack) {
		return structure.Test
	}
	return structure.NoHint
}

func (g graph) branch(from *structure.Block, o *mlir.Op) {
	switch o.Name {
	case "cf.br":
		from.Next = []*structure.Block{g.edge(o.Successors[0], o.Operands)}
	case "cf.cond_br":
		from.Condition = g.scalar(o.Operands[0])
		from.Next = []*structure.Block{
			g.edge(o.Successors[0], fir.Operands(o, "true")), g.edge(o.Successors[1], fir.Operands(o, "false")),
		}
	case "fir.select_case", "fir.select":
		g.cases(from, o)
	default:
		g.unsupportedOp(o)
	}
}

// edge returns a block that passes some values to another.
func (g graph) edge(to *mlir.Block, values []*mlir.Value) *structure.Block {
	if len(values) == 0 {
		return g.blocks[to]
	}
	ops := g.Block(func() { g.putAll(g.arguments[to], values) }).Ops
	return &structure.Block{Ops: ops, Next: []*structure.Block{g.blocks[to]}, At: g.At}
}

// cases makes a chain of tests for SELECT CASE, or for a computed GOTO.
func (g graph) cases(from *structure.Block, o *mlir.Op) {
	selector := g.scalar(o.Operands[0])
	bounds := fir.Segments(fir.Operands(o, "compare"), o.Get("compare_operand_offsets"))
	arguments := fir.Segments(fir.Operands(o, "targets"), o.Get("target_operand_offsets"))
	var otherwise *structure.Block
	for i, tag := range o.Get("case_tags").Elements() {
		target := g.edge(o.Successors[i], arguments[i])
		test := func(operator ir.Operator, bound int) ir.Value {
			return g.Compare(operator, selector, g.scalar(bounds[i][bound]))
		}
		switch tag {
		case "unit":
			otherwise = target
			continue
		case "#fir.point":
			from.Condition = test(ir.Equal, 0)
		case "#fir.interval":
			from.Condition = g.Binary(ir.And, test(ir.GreaterEqual, 0), test(ir.LessEqual, 1))
		case "#fir.lower":
			from.Condition = test(ir.GreaterEqual, 0)
		case "#fir.upper":
			from.Condition = test(ir.LessEqual, 0)
		default:
			from.Condition = g.Compare(ir.Equal, selector, ir.Number(selector.Type(), tag.Int()))
		}
		from.Next = []*structure.Block{target, {At: from.At}}
		from = from.Next[1]
	}
	from.Next = []*structure.Block{otherwise}
}

// conditional translates fir.if.
func (t *translator) conditional(o *mlir.Op) (results []value) {
	condition := t.scalar(o.Operands[0])
	arm := func(index int) {
		t.body(o.Regions[index], func(yielded []*mlir.Value) {
			results = nil
			for _, v := range yielded {
				results = append(results, t.value(v))
			}
		})
	}
	switch {
	case ir.IsInt(condition, 0):
		arm(1)
	case ir.IsInt(condition, 1) || isViewOfOptional(o):
		arm(0)
	case len(o.Results) == 1 && isScalar(t.types.Of(o.Result())):
		yielding := func(index int) *ir.Region {
			return t.Yielding(func() ir.Value {
				arm(index)
				return results[0].(ir.Value)
			})
		}
		return []value{t.Ternary(condition, yielding(0), yielding(1))}
	default:
		carriers := t.newCarriers(o.Results)
		carrying := func(index int) *ir.Region {
			return t.Block(func() { t.body(o.Regions[index], func(yielded []*mlir.Value) { t.putAll(carriers, yielded) }) })
		}
		choice := &ir.If{Condition: condition, Then: carrying(0)}
		if otherwise := carrying(1); len(otherwise.Ops) > 0 {
			choice.Else = otherwise
		}
		ir.Do(&t.Builder, choice)
		return getAll(carriers)
	}
	return results
}

// isViewOfOptional reports whether a conditional only gives an optional argument other bounds. That touches no memory,
// and the place knows whether it is present.
func isViewOfOptional(o *mlir.Op) bool {
	if len(o.Results) == 0 || fir.WhenPresent(o.Result()) == nil {
		return false
	}
	mayRead := func(inner *mlir.Op) bool { return !inner.Is(repeatable...) && !inner.Is("fir.box_addr", "fir.result") }
	isOfTested := fir.RootOf(o.Result()) == fir.RootOf(o.Operands[0].Op.Operands[0])
	return isOfTested && !slices.ContainsFunc(o.Entry().Ops, mayRead)
}
