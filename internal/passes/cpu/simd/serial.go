package simd

import (
	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
	"accgo/internal/passes/cpu/simd/prepared"
)

// An inner loop whose lanes would mostly wait for each other runs as scalar code, for one lane after another. The rest
// of the body keeps its vectors.
//
//	k = search(table, x[i]);                  k[0:8] = search(table, x[i:8]);
//	for (j = 0; j < length[i]; j++)     =>    for each active lane:
//	  sum += f(k, j);                           for (j = 0; j < length[lane]; j++) sum[lane] += f(k[lane], j);

// maySerialize reports whether a loop's ops mean the same for one lane as they stand.
func (p *Plan) maySerialize(loop *ir.For) bool {
	return !flow.Alone(loop).Contains(func(o ir.Op) bool {
		_, callsHost := p.HostPartOf(o)
		// A result must not depend on whether vector math made it.
		needsLanes := callsHost || isLibraryCall(o) || is[*prepared.Update](o) || is[*ticket](o) || p.Gains[o] > 1
		return needsLanes || prepared.AnyOperand(o, func(v ir.Value) bool { return p.shapes[v].interleaved })
	})
}

// spillLanes puts a vector where its lanes can be read one by one.
func (e *emitter) spillLanes(vector ir.Value) lanePlace {
	return e.spill(e.Convert(vector, inMemory(vector.Type().Elem)))
}

// serialLoop builds a divergent loop. All that it assigns is varying afterwards, and so is read from vector slots.
func (e *emitter) serialLoop(loop *ir.For) {
	whole := flow.Alone(loop)
	free, places := whole.Free(), map[ir.Value]lanePlace{}
	for _, v := range free {
		if e.IsVariable(v) {
			places[v] = e.spillLanes(e.Load(e.slot(v, vectorSlot)))
		} else if !e.shapes[v].isUniform() {
			places[v] = e.spillLanes(e.vector(v))
		}
	}
	var results []ir.Value
	for _, variable := range e.Variables.AssignedIn(whole) {
		if e.live.After[loop].Has(e.Variables.Number(variable)) {
			results = append(results, variable)
		}
	}
	// With a mask, the loop over the lanes is not unrolled.
	e.mask = e.activeLanes()
	e.eachActiveLane(func(lane ir.Value) {
		own := map[ir.Value]ir.Value{}
		for _, v := range free {
			switch place, differs := places[v]; {
			case e.IsVariable(v):
				own[v] = e.storage.Temporary(v.Type().Elem)
				e.Store(e.Convert(e.Load(place.at(lane)), v.Type().Elem.Unqualified()), own[v])
			case differs:
				own[v] = e.Convert(e.Load(place.at(lane)), v.Type())
			default:
				own[v] = e.scalar(v)
			}
		}
		e.Append(whole.Clone(own).Ops...)
		for _, variable := range results {
			e.Store(e.Convert(e.Load(own[variable]), inMemory(variable.Type().Elem)), places[variable].at(lane))
		}
	})
	for _, variable := range results {
		lanes := e.Convert(e.Load(places[variable].whole), variable.Type().Elem.Unqualified())
		e.Store(lanes, e.slot(variable, vectorSlot))
	}
}
