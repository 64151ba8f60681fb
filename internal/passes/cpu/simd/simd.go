// Package simd runs the iterations of an independent loop as the lanes of vectors, whatever loops,
// branches, private arrays and routine calls its body has.
//
// The body is first copied into a simple form (structure.go, forward.go, code.go). An analysis then
// finds which values are the same in all lanes or rise evenly across them (shape.go), which prices
// the loop (cost.go) and drives the code that is built (values.go, control.go, memory.go, math.go).
// Each lane does what its iteration would, in the same order. Only reductions are reordered.
package simd

import (
	"fmt"
	"strings"

	"accgo/internal/ir"
	"accgo/internal/target"
)

// Loop is an independent loop, with what its recipes and its surroundings say about it.
type Loop struct {
	*ir.Loop
	Scope *Scope
	// Private holds the addresses of objects that each iteration may have its own copy of.
	Private []ir.Value
	// Reductions gives the operator for the address of each scalar that the iterations combine into.
	Reductions []Reduction
	// ReducedArrays holds the addresses that lead to the other variables of reductions, which the lanes share.
	ReducedArrays []ir.Value
	// KeepsOrder says that only the last dimension may get the lanes.
	KeepsOrder bool
	// Gain tells how many times faster a loop inside would run with the lanes for itself.
	Gain func(*ir.Loop) float64
}

// Reduction is a scalar that a loop combines values into.
type Reduction struct {
	Address  ir.Value
	Operator ir.Operator
}

// Plan is how a loop would be vectorised.
type Plan struct {
	// Dimension is the one whose iterations become lanes.
	Dimension int
	Lanes     int64
	// Gain is how many times faster that should be than leaving the lanes to inner loops.
	Gain float64
	// Fewest is how many lanes must have work for a vector to be faster than scalar code.
	Fewest int64
	// Tile has a size for each dimension, or is nil where tiles would not help the caches.
	Tile []int64

	*analysis
	// groups gives each store that is made together with others what it is to store: for the last, all of them.
	groups  map[*ir.Store][]*ir.Store
	windows map[*ir.Load]window
	// widened holds the ops that are computed for each lane.
	widened map[ir.Value]bool
	// narrow is the lanes that fill one register with the widest data.
	narrow int64
	// breakEven is how many iterations of scalar code cost as much as a loop of one such register.
	breakEven int64
	// ops counts those of the body.
	ops     int
	source  *ir.Loop
	machine target.Vectors
}

// Attributes is that of ir.LanePlan.
func (p *Plan) Attributes() []string {
	attributes := []string{
		fmt.Sprint("count = ", p.Lanes), fmt.Sprint("dimension = ", p.Dimension), fmt.Sprintf("gain = %.2f", p.Gain),
	}
	if p.Tile != nil {
		attributes = append(attributes, "tile = "+strings.ReplaceAll(fmt.Sprint(p.Tile), " ", ", "))
	}
	return attributes
}

// Refusal is the panic with which any step gives a loop up.
type Refusal struct {
	// Reason completes "the loop is not vectorised because". The name of Type follows it, unless that is nil.
	Reason string
	Type   *ir.Type
}

func refuse(reason string) { refuseType(reason, nil) }

func refuseType(reason string, t *ir.Type) { panic(&Refusal{reason, t}) }

func attempt(step func()) (refusal *Refusal) {
	defer func() {
		cause := recover()
		refusal, _ = cause.(*Refusal)
		if cause != nil && refusal == nil {
			panic(cause)
		}
	}()
	step()
	return nil
}

// outerHandicap keeps the lanes in the innermost dimension unless another is clearly better.
const outerHandicap = 1.2

// Consider returns the best plan for a loop, or why there is none. It leaves the loop as it is.
func Consider(loop Loop, machine target.Vectors) (best *Plan, err *Refusal) {
	var c *code
	if err := attempt(func() { c = prepare(loop) }); err != nil {
		return nil, err
	}
	live := c.removeDeadCode()
	var plans []*Plan
	for dimension := len(loop.Dimensions) - 1; dimension >= 0; dimension-- {
		err = attempt(func() {
			counter := c.region.Params[dimension]
			plan := &Plan{Dimension: dimension, source: loop.Loop, machine: machine, ops: len(ir.All[ir.Op](c.region))}
			plan.analysis = analyse(c, live, counter, counterShape(counter.Type(), loop.Dimensions[dimension].Step))
			plan.checkMemory(loop)
			plan.groups, plan.windows = map[*ir.Store][]*ir.Store{}, map[*ir.Load]window{}
			plan.groupStores(c.region)
			plan.groupLoads(c.region)
			if plan.price(); best == nil || plan.Gain > outerHandicap*best.Gain {
				best = plan
			}
			plans = append(plans, plan)
		})
		if loop.KeepsOrder {
			break
		}
	}
	if best == nil {
		return nil, err
	}
	best.chooseTile(plans)
	return best, nil
}

func counterShape(t *ir.Type, step ir.Value) shape {
	stride, ok := smallConstant(step)
	if t.Kind == ir.PointerKind {
		stride, ok = smallConstant(ir.Index(stride * min(t.Elem.Size(), mostStride+1)))
	}
	if !ok || stride == 0 {
		return shape{varying: true}
	}
	return shape{stride: stride, wraps: t.Size() < 4 || t.Size() == 4 && !t.Signed}
}

// fitsLane reports whether processors have vectors of a type.
func fitsLane(t *ir.Type) bool {
	if t.Kind == ir.FloatKind {
		return t.Format == ir.Binary32 || t.Format == ir.Binary64
	}
	return t.Kind == ir.PointerKind || t.IsInteger() && t.Size() <= 8 && t.Size()&(t.Size()-1) == 0
}
