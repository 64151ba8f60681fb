package mlir

import (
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
