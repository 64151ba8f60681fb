package mlir

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// The use of %late comes before its definition, as it may in a region of several blocks.
const sample = `"builtin.module"() ({
  "func.func"() <{function_type = (i32) -> (i32, i1), sym_name = "a \22b\22, }"}> ({
  ^bb0(%arg0: i32 loc("x.f90":1:2)):
    "cf.br"()[^bb2] : () -> () loc(unknown)
  ^bb1:  // pred: ^bb2
    "func.return"(%late#0, %late#1) : (i32, i1) -> () loc("x.f90":3:1)
  ^bb2:  // pred: ^bb0
    %late:2 = "test.pair"(%arg0) {flag, sizes = array<i32: 1, 0>} : (i32) -> (i32, i1) loc("x.f90":2:1)
    "cf.br"()[^bb1] : () -> () loc(unknown)
  }) : () -> () loc("x.f90":1:1)
}) : () -> () loc(unknown)
`

func TestParse(t *testing.T) {
	module, err := Parse(sample)
	if err != nil {
		t.Fatal(err)
	}
	pair, end := module.All("test.pair")[0], module.All("func.return")[0]
	if !slices.Equal(end.Operands, pair.Results) || pair.Results[1].Type != "i1" {
		t.Error("the results of the pair are not what is returned")
	}
	if pair.Block.Terminator().Successors[0] != end.Block || !pair.Has("flag") {
		t.Error("a successor or an attribute is lost")
	}
	if name := pair.Parent().Get("sym_name").Text(); name != `a "b", }` {
		t.Errorf("the name is %q", name)
	}
}

func TestTruncatedText(t *testing.T) {
	for length := range strings.LastIndex(sample, "->") {
		if _, err := Parse(sample[:length]); err == nil {
			t.Errorf("no error for\n%s", sample[:length])
		}
	}
}

func TestPrintReadsBack(t *testing.T) {
	text := sample
	for round := range 2 {
		module, err := Parse(text)
		if err != nil {
			t.Fatal(err)
		}
		printed := string(Print(module))
		if round > 0 && printed != text {
			t.Errorf("got\n%s\nwant\n%s", printed, text)
		}
		text = printed
	}
}

func TestLimits(t *testing.T) {
	const op = `"a"() `
	nested := func(opening, closing string, depth int) string {
		return strings.Repeat(opening, depth) + strings.Repeat(closing, depth)
	}
	for name, test := range map[string]struct {
		text  func(n int) string
		limit int
	}{
		"regions":    {func(n int) string { return nested(op+"({\n", "}) : () -> ()\n", n) }, maxDepth},
		"attributes": {func(n int) string { return op + "{a = " + nested("[", "]", n) + "} : () -> ()" }, maxDepth},
		"types":      {func(n int) string { return "%0 = " + op + ": () -> " + nested("t<", ">", n) }, maxDepth},
		"results": {func(n int) string {
			return fmt.Sprintf("%%a, %%b:%d = %s: () -> (i1%s)", n-1, op, strings.Repeat(", i1", n-1))
		}, maxResults},
	} {
		if _, err := Parse(test.text(test.limit)); err != nil {
			t.Errorf("%s at the limit: %v", name, err)
		}
		for _, n := range []int{test.limit + 1, 1_000_000} {
			if _, err := Parse(test.text(n)); err == nil || !strings.Contains(err.Error(), "accgo's limit") {
				t.Errorf("%d %s: got the error %v", n, name, err)
			}
		}
	}
}

func FuzzModule(f *testing.F) {
	f.Add(sample)
	f.Add(`%0 = "arith.constant"() <{value = 1 : i32}> : () -> i32 loc(fused["a":1:2, "b":3:4])`)
	f.Add(`%f = "fir.address_of"() {symbol = @"a b"} : () -> ((!fir.ref<f32>) -> f32)`)
	f.Add("\"fir.if\"() ({\n\"fir.result\"() : () -> ()\n}, {\n}) {a = [#b<c, d>, \"\\0A\"]} : () -> ()\n")
	f.Fuzz(func(t *testing.T, text string) {
		module, err := Parse(text)
		if err != nil {
			return
		}
		printed := string(Print(module))
		again, err := Parse(printed)
		if err != nil {
			t.Fatalf("%q is printed as %q: %v", text, printed, err)
		}
		if second := string(Print(again)); second != printed {
			t.Errorf("%q is printed as %q, and then as %q", text, printed, second)
		}
	})
}
