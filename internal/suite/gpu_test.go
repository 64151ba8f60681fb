package suite

import (
	"fmt"
	"testing"
)

func TestChoicesForGPU(t *testing.T) {
	p := &Program{}
	for _, line := range [][2]string{
		{"needs", "fork"}, {"also", "-O0 -g"}, {"also", "-O3 -gpu=mem:unified"},
		{"env", "ACCGO_SIM_SEED=1"}, {"env", "ACC_NUM_CORES=1"}, {"env", "ACC_NUM_CORES=2 X=1"},
	} {
		p.set(line[0], line[1])
	}
	check := func(what string, got any, want string) {
		t.Helper()
		if fmt.Sprint(got) != want {
			t.Errorf("%s: got %v, want %s", what, got, want)
		}
	}
	check("builds", p.GPUBuilds(), "[[] [-O3 -gpu=mem:unified]]")
	check("needs", p.GPUNeeds(nil), "[fork]")
	check("needs of a variant", p.GPUNeeds(p.Variants[1]), "[fork unified-memory]")
	check("runs on nvidia", p.environmentsOn("nvidia"), "[[] [X=1]]")
	check("runs on sim", p.environmentsOn("sim"), "[[ACCGO_SIM_SEED=1] [ACC_NUM_CORES=1] [ACC_NUM_CORES=2 X=1]]")
	p.set("devices", "multicore sim")
	check("builds of a program for other devices", p.GPUBuilds(), "[]")
}
