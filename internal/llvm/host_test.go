package llvm

import (
	"maps"
	"strings"
	"testing"
)

const probe = `define dso_local void @__accgo_probe() #2 {
  ret void
}
attributes #2 = { noinline nounwind optnone "target-cpu"="x86-64" }
`

func TestLabelsAreNotTakenForTheTopLevel(t *testing.T) {
	for _, label := range []string{"default", "define", "declare", "delete.end", "attributes", `"define @g("`} {
		function := "define void @f() {\nentry:\n  br label %" + label + "\n\n" + label + ":\n  ret void\n}\n"
		host, err := readHost(function + probe)
		if err != nil {
			t.Errorf("%s: %v", label, err)
		} else if len(host.functions) != 2 || !strings.HasPrefix(host.String(), function) {
			t.Errorf("%s: read %d functions from\n%s", label, len(host.functions), host)
		}
	}
}

func TestReferencesAndProbeAreTakenOut(t *testing.T) {
	const kept = "@not__accgo_reference_x = global i8 0\n"
	host, err := readHost(`@__accgo_probe.__accgo_reference_3 = internal constant ptr @"a, align 8", align 8
@f.__accgo_reference_12.1 = internal constant ptr getelementptr (i8, ptr @b, i64 4), section "s"
` + kept + probe)
	if err != nil {
		t.Fatal(err)
	}
	want := map[int]string{3: `@"a, align 8"`, 12: "getelementptr (i8, ptr @b, i64 4)"}
	if !maps.Equal(host.references, want) {
		t.Errorf("the references are %v, not %v", host.references, want)
	}
	if got := host.String(); got != kept+strings.Replace(probe, "dso_local", "internal", 1) {
		t.Errorf("the module has become\n%s", got)
	}
	if got := host.functionAttributes(true).String(); got != `nounwind "target-cpu"="x86-64"` {
		t.Errorf("an optimised region gets %s", got)
	}
}

func TestBadHostModuleIsAnError(t *testing.T) {
	for _, source := range []string{"", "declare void @__accgo_probe()\n", "define\n" + probe, probe[:40]} {
		if _, err := readHost(source); err == nil {
			t.Errorf("%q is accepted", source)
		}
	}
}

func TestLargeArraysStartACacheLine(t *testing.T) {
	cases := []struct{ before, after string }{
		{"internal global [16 x [16 x double]] zeroinitializer, align 16", "align 64"},
		{"dso_local global { i8, [300 x i32] } zeroinitializer, align 4, !dbg !0", "align 64, !dbg !0"},
		{"dso_local global [300 x i32] zeroinitializer, align 128", "align 128"},
		{"dso_local global [30 x i32] zeroinitializer, align 16", "align 16"},
		{"global [300 x i32] zeroinitializer, align 16", "align 16"},
		{"weak dso_local global [300 x i32] zeroinitializer, align 16", "align 16"},
		{"common dso_local global [300 x i32] zeroinitializer, align 16", "align 16"},
		{"external dso_local global [300 x i32], align 16", "align 16"},
		{"internal thread_local global [300 x i32] zeroinitializer, align 16", "align 16"},
		{`internal global [300 x i32] zeroinitializer, section "table", align 4`, "align 4"},
	}
	for _, c := range cases {
		host, err := readHost("@a = " + c.before + "\n" + probe)
		if err != nil {
			t.Fatal(err)
		}
		host.alignArrays()
		if line, _, _ := strings.Cut(host.String(), "\n"); !strings.HasSuffix(line, ", "+c.after) {
			t.Errorf("%s has become %s", c.before, line)
		}
	}
}
