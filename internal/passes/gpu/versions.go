package gpu

import (
	"slices"

	"accgo/internal/ir"
	"accgo/internal/passes/pass"
)

// TeamVersions copies each routine that may use lanes, for a block and a warp to call together. The routine itself
// serves one thread. Routines of other files get declarations.
//
//	cir.func @f     =>     cir.func @f {team_versions = [@f.block, @f.warp]}
//	                       cir.func @f.block {team = "block", version_of = @f}
//	                       cir.func @f.warp {team = "warp", version_of = @f}
func TeamVersions(c *pass.Context) {
	for _, routine := range slices.Clone(c.Module.Functions) {
		if routine.Devices&c.GPUKinds() == 0 || routine.IsRegion || !mayUseLanes(routine) {
			continue
		}
		addTeamVersion(c.Module, routine, ir.OneBlock)
		if routine.Level == ir.Vector {
			addTeamVersion(c.Module, routine, ir.OneWarp)
		}
	}
}

// mayUseLanes goes by the directive alone for a routine that other files know, since they see no more.
func mayUseLanes(routine *ir.Function) bool {
	return routine.Level != 0 && (routine.Linkage != ir.Internal || routine.Body.Contains(mayBeSpread))
}

func mayBeSpread(o ir.Op) bool {
	switch o := o.(type) {
	case *ir.Call:
		callee, ok := o.Callee.(*ir.Function)
		return ok && callee.Level != 0
	case *ir.Loop:
		return o.Mode == ir.Independent
	}
	return false
}

func addTeamVersion(module *ir.Module, routine *ir.Function, team ir.Team) {
	version := *routine
	version.Name = module.UniqueName(routine.Name + "." + team.String())
	version.Body = routine.Body.Clone(map[ir.Value]ir.Value{})
	version.GPURoutineFacts = ir.GPURoutineFacts{Team: team, SingleThreadVersion: routine}
	routine.TeamVersions = append(routine.TeamVersions, &version)
	module.Functions = append(module.Functions, &version)
}

// isTeamCall reports whether an op calls a team version, which all threads of the team must do together.
func isTeamCall(o ir.Op) bool {
	call, ok := o.(*ir.Call)
	if !ok {
		return false
	}
	callee, ok := call.Callee.(*ir.Function)
	return ok && callee.Team != ir.OneThread
}
