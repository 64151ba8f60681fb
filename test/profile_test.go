package test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func requireMatches(t *testing.T, text string, patterns ...string) {
	t.Helper()
	for _, pattern := range patterns {
		if !regexp.MustCompile("(?m)" + strings.ReplaceAll(pattern, " ", " +")).MatchString(text) {
			t.Errorf("nothing matches %s in\n%.4000s", pattern, text)
		}
	}
}

// TestProfile gives one executable each of the settings.
func TestProfile(t *testing.T) {
	t.Parallel()
	program := build(t, "-acc=sim", "-O1", "profile/wasteful.c")
	tests := map[string]func(*testing.T, string){"table": testTable, "log": testLog, "trace": testTrace}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) { test(t, program) })
	}
	for _, env := range [][]string{nil, {"ACCGO_TIME=0", "PGI_ACC_TIME=1", "ACCGO_NOTIFY=off", "ACCGO_TRACE="}} {
		if run := execute(t, env, program); run != (outcome{}) {
			t.Errorf("with %q: %+v", env, run)
		}
	}
}

func testTable(t *testing.T, program string) {
	const time = `[\d.]+ [num]?s`
	table := execute(t, []string{"ACCGO_TIME=1"}, program).stderr
	requireMatches(t, table,
		`\Aaccgo: profile of sim device 0`,
		`^ 1000 `+time+` 24.0 MB 8.0 MB profile/wasteful.c:11: parallel loop in step$`,
		`^ 1000 `+time+` - - launch of (4 gangs|4 x \d+ threads)$`,
		`^ 2000 `+time+` 8.0 MB 8.0 MB state$`,
		`^ 15 `+time+` - 120 B fresh\[0:1\]$`,
		`^ 1 `+time+` 8.0 kB 8.0 kB profile/wasteful.c:26: data in queues$`,
		`:11: advice: 'table' was copied in 1000 times, 999 of them unchanged.*\n`+
			` fix: .*data copyin\(table\)' around the loop at profile/wasteful.c:36$`,
		`:11: advice: 'state' .* 999 of them just as it had been copied out.*\n`+
			` fix: .*data copy\(state\)' around the loop at profile/wasteful.c:36$`,
		`:20: advice: 'table' was copied in 15 times, 12 of them unchanged.*\n`+
			` fix: .* the loop at profile/wasteful.c:19$`,
		`^accgo: use the names that the data has at the loop`)
	if strings.Count(table, "advice:") != 3 || strings.Count(table, "profile of") != 1 {
		t.Errorf("want one table with three pieces of advice:\n%s", table)
	}
	for _, name := range []string{"NV_ACC_TIME", "NVCOMPILER_ACC_TIME", "PGI_ACC_TIME"} {
		requireMatches(t, execute(t, []string{name + "=1", "ACC_DEVICE_TYPE=multicore"}, program).stderr,
			`profile of multicore`, `^ 1000 `+time+` - - launch of 4 gangs$`, `advice: .*-acc=sim`)
	}
	requireMatches(t, execute(t, []string{"ACCGO_TIME=1"}, program, "fail").stderr,
		`error: .*not present`, `^ 1000 .* in step$`)
}

func testLog(t *testing.T, program string) {
	// The forked child logs its step too.
	for setting, want := range map[string][3]int{
		"ACCGO_NOTIFY=1": {1001, 1001, 0}, "NVCOMPILER_ACC_NOTIFY=3": {1001, 1001, 0},
		"NV_ACC_NOTIFY=2": {0, 1001, 0}, "PGI_ACC_NOTIFY=8": {0, 0, 1},
	} {
		log := execute(t, []string{setting}, program).stderr
		count := func(line string) int { return strings.Count(log, "accgo: profile/wasteful.c:"+line+"\n") }
		got := [3]int{
			count("11: launch parallel loop on sim"), count("11: upload table 8000 bytes"), count("31: wait, queue 2"),
		}
		if got != want {
			t.Errorf("%s: launches, uploads and waits are %v, want %v", setting, got, want)
		}
	}
}

type traceEvent struct {
	Ph, Name, Cat string
	Tid           int
	Ts, Dur       float64
	Args          struct {
		Name, Source string
		Bytes        int
	}
}

func testTrace(t *testing.T, program string) {
	dir := t.TempDir()
	execute(t, []string{"ACCGO_TRACE=" + filepath.Join(dir, "trace-%p.json")}, program)
	paths, _ := filepath.Glob(filepath.Join(dir, "trace-[0-9]*.json"))
	if len(paths) != 1 {
		t.Fatalf("the traces are %q", paths)
	}
	text, _ := os.ReadFile(paths[0])
	var trace struct{ TraceEvents []traceEvent }
	if err := json.Unmarshal(text, &trace); err != nil {
		t.Fatal(err)
	}
	tracks, events := map[int]string{}, map[string][]traceEvent{}
	for _, e := range trace.TraceEvents {
		if e.Name == "thread_name" {
			tracks[e.Tid] = e.Args.Name
		} else if e.Ph == "X" {
			events[tracks[e.Tid]] = append(events[tracks[e.Tid]], e)
		}
	}
	first, second, host := events["queue 1"], events["queue 2"], events["host thread 0"]
	if len(events) != 3 || len(first) != 1 || len(second) != 1 {
		t.Fatalf("the tracks are %v, with %d and %d events on the queues", tracks, len(first), len(second))
	}
	// The region sleeps, so this shows that its run is timed and not its queueing.
	ranRegion := first[0].Name == "queues_28" && first[0].Dur >= 30000
	downloaded := second[0].Name == "download state[0:1]" && second[0].Args.Bytes == 8
	if !ranRegion || !downloaded {
		t.Errorf("the queues have %+v and %+v", first, second)
	}
	if !slices.ContainsFunc(host, func(e traceEvent) bool { return e.Args.Source == `a "quoted\" name.c:50` }) {
		t.Error("no event has the file's odd name")
	}
	launches := slices.DeleteFunc(host, func(e traceEvent) bool { return e.Name != "step_11" })
	if len(launches) != 1000 {
		t.Errorf("the host has %d launches of step", len(launches))
	}
	run := execute(t, []string{"ACCGO_TRACE=" + filepath.Join(dir, "absent", "trace")}, program)
	if run.status != 1 || !strings.Contains(run.stderr, "ACCGO_TRACE") {
		t.Errorf("with a path that cannot be written: %+v", run)
	}
}
