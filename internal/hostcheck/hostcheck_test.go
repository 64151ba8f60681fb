package hostcheck

import (
	"slices"
	"strings"
	"testing"
)

func TestPrintedStrings(t *testing.T) {
	for format, want := range map[string][]int{
		"%s and %-10s":     {0, 1},
		"%d%% %m %s":       {1},
		"%*s %.*s %s":      {1, 4},
		"%.3s %ls %lld %s": {3},
		"%s %2$s %s":       {0},
		"%s %":             {0},
		"s":                nil,
	} {
		if got := printedStrings(format); !slices.Equal(got, want) {
			t.Errorf("%q prints the strings %v, not %v", format, got, want)
		}
	}
}

func TestSourceName(t *testing.T) {
	for name, want := range map[string]string{
		"x": "x", "x.addr": "x", "f.x": "x", "addr": "addr", ".str": "", "x.1": "", "7": "", "__const.f.x": "",
	} {
		if got := sourceName(name); got != want {
			t.Errorf("%s is named %q, not %q", name, got, want)
		}
	}
}

// With -fexceptions a call may be an invoke, whose location is on its second line.
func TestInvokeHasItsLine(t *testing.T) {
	checked, err := Instrument([]byte(`define void @f(ptr %p) personality ptr null !dbg !1 {
  invoke void @g(ptr %p)
          to label %done unwind label %done, !dbg !2
done:
  ret void
}
!0 = !DIFile(filename: "a\5Cb.c", directory: "/")
!1 = distinct !DISubprogram(name: "f", file: !0)
!2 = !DILocation(line: 41, scope: !1)
`), nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{
		"  call void @accgo1_check_host_lend(ptr @accgo.host.site.0, ptr %p)\n  invoke",
		`@accgo.host.text.0 = private unnamed_addr constant [6 x i8] c"a\5Cb.c\00"`,
		"{ ptr @accgo.host.text.0, i64 41,",
	} {
		if !strings.Contains(string(checked), want) {
			t.Errorf("no %q in\n%s", want, checked)
		}
	}
}

func TestBadModuleIsAnError(t *testing.T) {
	for _, source := range []string{"define void @f() {\n", "define void @f() {\n  store i32 0\n}\n"} {
		if _, err := Instrument([]byte(source), nil); err == nil {
			t.Errorf("%q is accepted", source)
		}
	}
}
