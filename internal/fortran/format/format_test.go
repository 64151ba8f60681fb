package format

import "testing"

func TestConversions(t *testing.T) {
	for _, c := range []struct {
		format *Format
		items  []Item
		want   string
	}{
		{List(), []Item{String, String, Integer, Logical}, " %s%s %ld %c\n"},
		{Parse("('it''s 5%', 2x, i4.2)"), []Item{Integer}, "it's 5%%  %4.2ld\n"},
		{Parse("(2(f6.2, ','), a3)"), []Item{Single, Double, String}, "%#6.2f,%#6.2f,%3.3s\n"},
		{Parse("(ES10.3)"), []Item{Double, Double}, "%10.3E\n%10.3E\n"},
		{Parse("(i0, ' of ', i0, ' left')"), []Item{Integer}, "%ld of \n"},
	} {
		got := ""
		for _, item := range c.items {
			got += c.format.Next(item)
		}
		if got += c.format.End(); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestRefusals(t *testing.T) {
	for _, text := range []string{"", "i4", "(i4", "(t10, i4)", "(999(999(i4)))"} {
		if Parse(text) != nil {
			t.Errorf("%q is taken", text)
		}
	}
}
