package structure

import (
	"math/rand/v2"
	"slices"
	"testing"

	"accgo/internal/ir"
)

// Each block of a random graph logs its number, and branches on the next of some given decisions. The structured code
// must log what a walk of the graph does.

const mostSteps = 60

type run struct {
	decisions *rand.Rand
	log       []int64
	values    map[ir.Value]int64
}

type jump uint8

const (
	none jump = iota
	breaks
	continues
	stops
)

func (r *run) value(v ir.Value) int64 {
	if n, isConstant := ir.AsInt(v); isConstant {
		return n
	}
	return r.values[v]
}

func (r *run) region(region *ir.Region) jump {
	for i := 0; region != nil && i < len(region.Ops); i++ {
		if j := r.op(region.Ops[i]); j != none {
			return j
		}
	}
	return none
}

func (r *run) op(o ir.Op) jump {
	switch o := o.(type) {
	case *ir.Call:
		r.log, r.values[o] = append(r.log, r.value(o.Args[0])), r.decisions.Int64N(2)
		if len(r.log) == mostSteps {
			return stops
		}
	case *ir.Store:
		r.values[o.Address] = r.value(o.Value)
	case *ir.Load:
		r.values[o] = r.values[o.Address]
	case *ir.Binary:
		r.values[o] = r.value(o.X) ^ r.value(o.Y)
	case *ir.Compare:
		r.values[o] = 0
		if (r.value(o.X) == r.value(o.Y)) == (o.Operator == ir.Equal) {
			r.values[o] = 1
		}
	case *ir.If:
		return r.choose(o)
	case *ir.For:
		return r.loop(o)
	case *ir.Break:
		return breaks
	case *ir.Continue:
		return continues
	case *ir.Goto:
		panic("a goto is left")
	}
	return none
}

func (r *run) choose(o *ir.If) jump {
	arm := o.Then
	if r.value(o.Condition) == 0 {
		arm = o.Else
	}
	j := r.region(arm)
	if arm != nil && arm.Result != nil {
		r.values[o] = r.value(arm.Result)
	}
	return j
}

func (r *run) loop(o *ir.For) jump {
	for r.region(o.Condition) == none {
		if r.value(o.Condition.Result) == 0 {
			return none
		}
		j := r.region(o.Body)
		if j == breaks {
			return none
		}
		if j == stops || r.region(o.Step) == stops {
			break
		}
	}
	return stops
}

func randomGraph(random *rand.Rand) (blocks []*Block) {
	for range 3 + random.IntN(10) {
		blocks = append(blocks, &Block{})
	}
	for i, block := range blocks[:len(blocks)-1] {
		code := block.builder()
		decision := ir.Emit(code, ir.Bool, &ir.Call{Callee: ir.Null, Args: []ir.Value{ir.Index(int64(i))}})
		block.Ops, block.Hint = code.Region.Ops, Hint(random.IntN(int(Operand)+1))
		block.Next = []*Block{blocks[min(i+1+random.IntN(2), len(blocks)-1)]}
		if other := blocks[random.IntN(len(blocks))]; other != block.Next[0] && random.IntN(3) > 0 {
			block.Condition, block.Next = decision, append(block.Next, other)
		}
	}
	return blocks
}

func TestRandomGraphs(t *testing.T) {
	for seed := range uint64(5000) {
		blocks := randomGraph(rand.New(rand.NewPCG(seed, 0)))
		exit := blocks[len(blocks)-1]
		var want []int64
		decisions := rand.New(rand.NewPCG(seed, 1))
		for at := blocks[0]; at != exit && len(want) < mostSteps; {
			want = append(want, int64(slices.Index(blocks, at)))
			at = at.Next[min(1-int(decisions.Int64N(2)), len(at.Next)-1)]
		}
		got := &run{decisions: rand.New(rand.NewPCG(seed, 1)), values: map[ir.Value]int64{}}
		got.region(&ir.Region{Ops: Build(blocks[0], exit)})
		if !slices.Equal(got.log, want) {
			t.Fatalf("seed %d: the code runs the blocks\n%v, but the graph\n%v", seed, got.log, want)
		}
	}
}
