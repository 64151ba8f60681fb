package text

import (
	"fmt"
	"testing"
)

func TestPointers(t *testing.T) {
	for _, test := range []struct{ definition, want string }{
		{`ptr @a`, "[{[] a}]"},
		{`[3 x ptr] [ptr @.str, ptr null, ptr getelementptr (i8, ptr @"b c", i64 4)]`, "[{[0] .str} {[2] b c}]"},
		{`<{ i8, [1 x %s] }> <{ i8 1, [1 x %s] [%s { i32 0, ptr @a }] }>`, "[{[1 0 1] a}]"},
		{`{ i64, [2 x i8] } { i64 ptrtoint (ptr @a to i64), [2 x i8] c"@a" }`, "[]"},
		{`[2 x ptr] zeroinitializer`, "[]"},
	} {
		module, err := Parse("@table = constant " + test.definition + ", align 8\n")
		if err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprint(module.Globals[0].Pointers()); got != test.want {
			t.Errorf("%s has the pointers %s, want %s", test.definition, got, test.want)
		}
	}
}
