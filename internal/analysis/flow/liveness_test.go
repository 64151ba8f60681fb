package flow_test

import (
	"fmt"
	"strings"
	"testing"

	"accgo/internal/analysis/flow"
	"accgo/internal/compile"
	"accgo/internal/compile/compiletest"
	"accgo/internal/ir"
)

const scalarProgram = `
void f(int n, int c, int *a) {
  int x = 0;
#pragma acc kernels copy(x, a[0:n])
  {
%s
  }
}`

// constructWithX compiles some statements, in which @ starts a directive that ends at $. It returns them with the
// last variable named x that they use.
func constructWithX(t *testing.T, statements string) (body *ir.Region, x ir.Value) {
	statements = strings.NewReplacer("@", "\n#pragma acc ", "$", "\n").Replace(statements)
	body = compiletest.Construct(compiletest.Module(t, fmt.Sprintf(scalarProgram, statements), compile.Options{}, ""))
	body.EachUse(func(user ir.Op, place *ir.Value) {
		isAccess := ir.Is[*ir.Load](user) || ir.Is[*ir.Store](user) || ir.Is[*ir.Private](user)
		if variable := flow.VariableAt(*place); isAccess && variable != nil && variable.Name == "x" {
			x = *place
		}
	})
	return body, x
}

func TestFirstUse(t *testing.T) {
	type use struct{ reads, replaces bool }
	for statements, want := range map[string]use{
		"a[0] = x;":                           {reads: true},
		"x = 1; a[0] = x;":                    {replaces: true},
		"x++;":                                {reads: true, replaces: true},
		"if (c) x = 1;":                       {},
		"if (c) x = 1; a[0] = x;":             {reads: true},
		"if (c) x = 1; else x = 2; a[0] = x;": {replaces: true},

		"while (a[0]) x = 1;":                          {},
		"while (a[0]) { x = 1; a[0] = x; }":            {},
		"while (a[0]) { if (c) a[0] = x; x = 1; }":     {reads: true},
		"do x = 1; while (a[x]);":                      {replaces: true},
		"do { if (c) break; x = 1; } while (a[x]);":    {},
		"do { if (c) continue; x = 1; } while (a[x]);": {reads: true},

		"x = 1; switch (c) { case 0: a[0] = x; }":                            {replaces: true},
		"switch (c) { case 0: x = 1; break; default: x = 2; }":               {replaces: true},
		"switch (c) { case 0: x = 1; break; case 1: x = 2; }":                {},
		"switch (c) { case 0: x = 1; case 1: a[0] = x; }":                    {reads: true},
		"switch (c) { case 0: x = 1; if (n) { case 1:; } a[0] = x; }":        {reads: true},
		"switch (c) { case 0: x = 1; do { a[0] = x; case 1:; } while (n); }": {reads: true},
		"if (c) goto in; x = 1; if (n) { in:; } a[0] = x;":                   {reads: true},
	} {
		t.Run(statements, func(t *testing.T) {
			body, x := constructWithX(t, statements)
			if reads, replaces := flow.FirstUse(body.Ops, x); (use{reads, replaces}) != want {
				t.Errorf("got %+v, want %+v", use{reads, replaces}, want)
			}
		})
	}
}

// Each case asks about the point after "x = 7".
func TestIsLiveAfter(t *testing.T) {
	const loop = "for (int i = 0; i < n; i++)"
	for statements, want := range map[string]bool{
		"x = 7;":               true,
		"x = 7; x = 1;":        false,
		"x = 7; if (c) x = 1;": true,

		"int x; x = 7;":                                              false,
		"int x; x = 7; a[0] = x;":                                    true,
		"int x = 0; while (a[x]) x = 7;":                             true,
		"int x; while (c) { x = 1; a[0] = x; x = 7; }":               false,
		"while (c) { int x; if (n) a[0] = x; x = 7; }":               false,
		"int x; while (c) { x = 7; if (n) break; x = 1; } a[0] = x;": true,
		"int x = 0; again: a[0] = x; x = 7; if (a[1]) goto again;":   true,
		"int x; x = 7; goto end; a[0] = x; end:;":                    false,

		"@loop private(x)$" + loop + "x = 7;":                   false,
		"@loop reduction(+:x)$" + loop + "x = 7;":               true,
		"int x = 0; @loop seq$" + loop + "{ a[i] = x; x = 7; }": true,
	} {
		t.Run(statements, func(t *testing.T) {
			body, _ := constructWithX(t, statements)
			store := storeOfSeven(t, body)
			if got := flow.IsLiveAfter(body, store, store.Address); got != want {
				t.Errorf("got %v, want %v", got, want)
			}
		})
	}
}

func TestDestroyMayReadTheCopy(t *testing.T) {
	body, _ := constructWithX(t, "@loop private(x)$ for (int i = 0; i < n; i++) x = 7;")
	store := storeOfSeven(t, body)
	store.Address.(*ir.Private).Recipe.IsPlain = false
	if !flow.IsLiveAfter(body, store, store.Address) {
		t.Error("the copy is dead")
	}
}

func storeOfSeven(t *testing.T, body *ir.Region) *ir.Store {
	for _, store := range ir.All[*ir.Store](body) {
		if ir.IsInt(store.Value, 7) {
			return store
		}
	}
	t.Fatal("nothing stores 7")
	return nil
}
