package gpu

import (
	"cmp"
	"maps"
	"slices"

	"accgo/internal/ir"
	"accgo/internal/passes/pass"
)

// The GPU's mapping works on the versions for nvidia and sim alike. docs/gpu.md describes its result.
//
// The function of a compute construct stays on the host, and launches kernels (gpu_entry.go,
// gpu_launch.go). In a kernel or routine, each loop gets its levels (gpu_levels.go), private copies
// become variables (gpu_copies.go), variables get their memory (gpu_storage.go), and what stands
// between the partitioned loops is made to happen once for its team (gpu_teams.go).

// team is the threads that run a piece of code together. They all follow the same path through it,
// with their own equal copies of its scalars, and the first of them carries out its effects.
type team int

const (
	oneThread team = iota
	oneWarp
	oneBlock
)

const warpSize = 32

// inside returns the team of a loop's body. Once levels are settled, a vector loop is spread over
// the threads of its team and a worker loop over the warps.
func (t team) inside(loop *ir.Loop) team {
	switch {
	case loop.Level&ir.Vector != 0:
		return oneThread
	case loop.Level&ir.Worker != 0:
		return oneWarp
	}
	return t
}

const laneLevels = ir.Worker | ir.Vector

type gpuMapper struct {
	*pass.Context
	// versions has the forms of a routine that a whole team calls. The routine itself serves one thread.
	versions map[*ir.Function]map[team]*ir.Function
	teamOf   map[*ir.Function]team
	caches   cacheFates
	// partials is the variables that hold, or lead to, the partial results of a kernel's threads and warps.
	partials map[ir.Value]bool
}

// gpuRegions gives the construct of each function that is outlined from one, for the GPU's kinds.
func gpuRegions(c *pass.Context) map[*ir.Function]*ir.Compute {
	regions := map[*ir.Function]*ir.Compute{}
	for _, call := range c.Module.HostCalls {
		for _, compute := range ir.All[*ir.Compute](call.Function.Body) {
			for _, code := range compute.Code {
				if code.Devices&c.GPUKinds() != 0 {
					regions[code] = compute
				}
			}
		}
	}
	return regions
}

func MapToGPU(c *pass.Context) {
	m := &gpuMapper{c, map[*ir.Function]map[team]*ir.Function{}, map[*ir.Function]team{}, cacheFates{}, map[ir.Value]bool{}}
	regions := gpuRegions(c)
	for _, function := range c.Module.Functions {
		pass.DropCaches(function.Body, func(hint *ir.Cache) bool {
			if regions[function] == nil && function.Devices&c.GPUKinds() != 0 {
				m.caches.note(hint, pass.CacheIgnored+"a routine has no shared memory")
			}
			return regions[function] == nil
		})
	}
	functions := slices.DeleteFunc(slices.Clone(c.Module.Functions), func(f *ir.Function) bool { return f.Devices&c.GPUKinds() == 0 })
	for _, function := range functions {
		function.Body.Rewrite(m.simplify)
		if regions[function] == nil {
			failProbes(function.Body)
		}
		// As loads, the words can be read-only or cached.
		moveInWords(function.Body, false)
		if function.Body.RemoveUnused(); regions[function] == nil && mayUseLanes(function) {
			m.addVersions(function)
		}
	}
	for _, function := range functions {
		if function.Body == nil {
			continue
		}
		if compute := regions[function]; compute != nil {
			m.mapEntry(function, compute)
			continue
		}
		for _, t := range slices.Sorted(maps.Keys(m.versions[function])) {
			m.mapRoutine(m.versions[function][t], t, function)
		}
		m.mapRoutine(function, oneThread, nil)
	}
	for _, hint := range slices.SortedFunc(maps.Keys(m.caches), func(a, b cacheName) int { return cmp.Or(cmp.Compare(a.at, b.at), cmp.Compare(a.name, b.name)) }) {
		c.RemarkOnCache(hint.at, hint.name, m.caches[hint])
	}
}

func (m *gpuMapper) simplify(b *ir.Builder, o ir.Op) ir.Value {
	switch o := o.(type) {
	case *ir.Call:
		m.simplifyFormat(b, o)
		b.Append(o)
	case *ir.Allocate:
		// As a variable, it is placed in the same step as the others.
		return b.Decay(ir.Emit(b, ir.PointerTo(ir.ArrayOf(o.Type().Elem, ir.UnknownLength)), &ir.Alloca{Bytes: o.Bytes}))
	case *ir.Describe, *ir.Release:
	default:
		b.Append(o)
	}
	return nil
}

func mayUseLanes(routine *ir.Function) bool {
	return routine.Level != 0 && (routine.Linkage != ir.Internal || routine.Body.Contains(func(o ir.Op) bool {
		if call, ok := o.(*ir.Call); ok {
			callee, ok := call.Callee.(*ir.Function)
			return ok && callee.Level != 0
		}
		loop, ok := o.(*ir.Loop)
		return ok && loop.Mode == ir.Independent
	}))
}

func (m *gpuMapper) addVersions(routine *ir.Function) {
	m.versions[routine] = map[team]*ir.Function{}
	add := func(t team, suffix string) {
		version := *routine
		version.Name, version.Body = m.Module.UniqueName(routine.Name+suffix), routine.Body.Clone(map[ir.Value]ir.Value{})
		m.versions[routine][t], m.teamOf[&version] = &version, t
		m.Module.Functions = append(m.Module.Functions, &version)
	}
	if add(oneBlock, ".block"); routine.Level == ir.Vector {
		add(oneWarp, ".warp")
	}
}

// gpuCode is a kernel or a routine while it is mapped.
type gpuCode struct {
	*gpuMapper
	function *ir.Function
	team     team
	// top builds what every thread does first, and last is what each does before it returns.
	top  *ir.Builder
	last []func(*ir.Builder)
	// gangIndex and gangCount are the gang's place in each dimension.
	gangIndex, gangCount [3]ir.Value
	// isCyclic lets gangs take the iterations of a loop in turn. Otherwise each takes one run of them.
	isCyclic bool
	// operators has the threads' partial results of each partitioned loop.
	operators map[*ir.Loop]map[ir.Value]ir.Operator
	// perMember is the loops that have no dimensions, and whose body each thread or warp runs once.
	perMember map[*ir.Loop]bool
	// launch is nil in a routine.
	launch *gpuLaunch
	// lacksMemory says that a routine has a variable which its team would have to share.
	lacksMemory               bool
	synchronizes, usesScratch bool
}

func (m *gpuMapper) newCode(function *ir.Function, t team) *gpuCode {
	return &gpuCode{
		gpuMapper: m, function: function, team: t, top: ir.NewBuilder(function.At),
		operators: map[*ir.Loop]map[ir.Value]ir.Operator{}, perMember: map[*ir.Loop]bool{},
		gangIndex: [3]ir.Value{ir.Index(0), ir.Index(0), ir.Index(0)}, gangCount: [3]ir.Value{ir.Index(1), ir.Index(1), ir.Index(1)},
	}
}

// mapRoutine maps a routine for a team. A routine has no shared memory of its own, so one that needs
// some leaves all its work to the first thread, which calls the version for one.
func (m *gpuMapper) mapRoutine(routine *ir.Function, t team, alone *ir.Function) {
	body := routine.Body
	g := m.newCode(routine, t)
	if routine.Level == ir.Gang {
		pass.BindGangInfo(body, body.Params[0])
		for i := range int64(3) {
			g.gangIndex[i], g.gangCount[i] = g.top.Load(g.top.Stride(body.Params[0], ir.Index(i))), g.top.Load(g.top.Stride(body.Params[0], ir.Index(i+3)))
		}
	}
	m.flattenNests(body, nil)
	m.settleLevels(body, t, nil)
	g.expandCopies(body, t, nil)
	if g.placeVariables(body); g.lacksMemory {
		g, body.Ops = m.newCode(routine, t), nil
		b := &ir.Builder{Region: body, At: routine.At}
		if result := b.Call(alone, ir.Values(body.Params)...); result.Type().Kind != ir.VoidKind {
			ir.Do(b, &ir.Return{Value: result})
		}
	}
	g.runInTeams(body)
	g.complete(body)
}

// complete puts the first and last steps around a mapped body.
func (g *gpuCode) complete(body *ir.Region) {
	end := func(b *ir.Builder) {
		for _, step := range g.last {
			step(b)
		}
	}
	body.BeforeExits(end)
	g.top.Append(body.Ops...)
	end(g.top)
	g.function.Body.Ops = g.top.Region.Ops
	moveInWords(g.function.Body, true)
	g.function.Body.RemoveUnused()
}

func coordinate(b *ir.Builder, which ir.Coordinate) ir.Value {
	return ir.Emit(b, ir.Long, &ir.GridValue{Coordinate: which})
}

// memberOf returns the thread's place in a team, and the team's size. With warps it counts those instead.
func memberOf(b *ir.Builder, t team, warps bool) (index, count ir.Value) {
	switch {
	case t == oneThread:
		return ir.Index(0), ir.Index(1)
	case t == oneWarp:
		return b.Binary(ir.And, coordinate(b, ir.ThreadIndex), ir.Index(warpSize-1)), ir.Index(warpSize)
	case warps:
		return b.Binary(ir.Div, coordinate(b, ir.ThreadIndex), ir.Index(warpSize)), b.Binary(ir.Div, coordinate(b, ir.ThreadCount), ir.Index(warpSize))
	}
	return coordinate(b, ir.ThreadIndex), coordinate(b, ir.ThreadCount)
}

// teamNumber counts the teams of one size through the whole grid.
func teamNumber(b *ir.Builder, t team) ir.Value {
	block := coordinate(b, ir.BlockIndex)
	if t == oneBlock {
		return block
	}
	index, count := memberOf(b, oneBlock, t == oneWarp)
	return b.Exact(ir.Add, b.Exact(ir.Mul, block, count), index)
}

func isFirstOf(b *ir.Builder, t team) ir.Value {
	index, _ := memberOf(b, t, false)
	return b.Compare(ir.Equal, index, ir.Index(0))
}
