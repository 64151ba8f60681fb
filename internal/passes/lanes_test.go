package passes_test

import (
	"fmt"
	"strings"
	"testing"

	"accgo/internal/compile"
	"accgo/internal/compile/compiletest"
	"accgo/internal/ir"
	"accgo/internal/target"
)

var (
	avx2     = target.Vectors{Bytes: 32, Registers: 16, Libmvec: 36}
	portable = target.Vectors{Bytes: 16, Registers: 16, Libmvec: 36, MayFind: 64}
)

func TestShapesOfVectorCode(t *testing.T) {
	cases := []struct{ name, loop, afterPass, wanted string }{
		{"refill", `for (int i = 0; i < n; i++) {
			double x = a[i];
			while (x < 9) { x += exp(x); if (x < 0) break; if (x == 1) break; }
			c[i] = x; }`, "choose-lanes", "refills"},
		{"rows of a tile", `for (int i = 0; i < n; i++)
			#pragma acc loop
			for (int j = 0; j < n; j++) for (int k = 0; k < n; k++) c[i * n + j] += a[i * n + k] * b[k * n + j];`,
			"choose-lanes", "rows = 6"},
		{"sums in step", `for (int i = 0; i < n; i++) { double s = 0;
			#pragma acc loop reduction(+:s)
			for (int k = 0; k < n; k++) s += a[i * n + k] * b[k];
			c[i] = s; }`, "choose-lanes", `", "s in `},
		{"triangle", `for (int i = 0; i < n; i++)
			#pragma acc loop
			for (int j = i; j < n; j++) { double s = 0;
			#pragma acc loop reduction(+:s)
			for (int k = 0; k < n; k++) s += a[i * n + k] * a[j * n + k];
			c[i * n + j] = s; }`, "choose-lanes", `", "s in `},
		{"prefetch", `for (int i = 0; i < n; i++) c[i] += a[i];`, "partition", "cir.vec.prefetch"},
		{"own atomics", `for (int i = 0; i < n; i++) { int bins[4] = {0};
			#pragma acc loop vector
			for (int k = 0; k < n; k++) {
			#pragma acc atomic
			bins[(int)a[k]]++; }
			c[i] = bins[0]; }`, "own-atomics", "shares_gang_memory"},
		{"ragged rows", `for (int i = 0; i < n; i++) { double s = 0; int *starts = (int *)b;
			#pragma acc loop reduction(+:s)
			for (int k = starts[i]; k < starts[i + 1]; k++) s += a[starts[k]];
			c[i] = s; }`, "choose-lanes", "ragged"},
		{"assumption", `for (int i = 0; i < n; i++) for (int j = 0; j < 3; j++) for (int k = 0; k < 3; k++)
			a[9 * i + 3 * j + k] = b[9 * i + j] / b[9 * i + 3 + k] / b[9 * i + 6 + j];`, "choose-lanes", "assumes"},
		{"bundles", `for (int i = 0; i < n; i++) { double x = a[9 * i], y = a[9 * i + 1]; c[i] = x * x / y + y / x; }`,
			"partition", "!cir.vector<2 x !cir.double>"},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			source := "double exp(double);\nvoid f(int n, double *a, double *b, double *restrict c) {\n" +
				"#pragma acc parallel loop\n" + c.loop + "}"
			dump := compiletest.Module(t, source, compile.Options{Vectors: avx2}, c.afterPass).String()
			if !strings.Contains(dump, c.wanted) {
				t.Errorf("%q is missing:\n%s", c.wanted, dump)
			}
		})
	}
}

func TestRecurrenceIsNotReloaded(t *testing.T) {
	vectorLoads := func(earlier string) int {
		source := "void f(int n, double *a) {\n#pragma acc parallel loop\nfor (int i = 0; i < n; i++)" +
			"for (int k = 2; k < n; k++) a[k * n + i] = 1 / a[(" + earlier + ") * n + i]; }"
		count := 0
		for _, function := range compiletest.Module(t, source, compile.Options{Vectors: avx2}, "partition").Functions {
			for _, loop := range ir.All[*ir.For](function.Body) {
				if !ir.Has[*ir.For](loop.Body) {
					count += len(ir.All[*ir.VectorLoad](loop.Body))
				}
			}
		}
		return count
	}
	if last, older := vectorLoads("k - 1"), vectorLoads("k - 2"); last != 0 || older == 0 {
		t.Errorf("the inner loops have %d loads of the last row, and %d of the one before", last, older)
	}
}

func TestConstantTablesAreReadByName(t *testing.T) {
	for qualifier, isWanted := range map[string]bool{"const": true, "": false} {
		source := "static " + qualifier + " double w[2] = {1, 2};\nvoid f(int n, double *a) {\n" +
			"#pragma acc parallel loop copyin(w)\nfor (int i = 0; i < n; i++) a[i] *= w[i & 1]; }"
		dump := compiletest.Module(t, source, compile.Options{Vectors: avx2}, "constant-tables").String()
		if has := strings.Contains(dump, "cir.cast @w"); has != isWanted {
			t.Errorf("a table that is %q is read by name: %v", qualifier, has)
		}
	}
}

// callers returns a file of regions that each call one long routine several times.
func callers(regions, calls int) string {
	text := "static double mix(double x, double y) {" + strings.Repeat(" x = x * y + 1; y = y / x - 2;", 20) +
		" return x + y; }\n"
	for i := range regions {
		text += fmt.Sprintf("void f%d(int n, double *a) {\n#pragma acc parallel loop\nfor (int i = 0; i < n; i++) {"+
			"double x = a[i];%s a[i] = x; } }\n", i, strings.Repeat(" x = mix(x, i);", calls))
	}
	return text
}

func finalOps(t *testing.T, source string, vectors target.Vectors) (all, inLanes int) {
	for _, function := range compiletest.Module(t, source, compile.Options{Vectors: vectors}, "prune").Functions {
		for _, o := range ir.All[ir.Op](function.Body) {
			all++
			if o.Type().Kind == ir.VectorKind {
				inLanes++
			}
		}
	}
	return all, inLanes
}

func TestCodeBudget(t *testing.T) {
	const mostAdded = 8000
	source := callers(24, 6)
	scalar, _ := finalOps(t, source, target.Vectors{})
	for name, vectors := range map[string]target.Vectors{"one processor": avx2, "several": portable} {
		t.Run(name, func(t *testing.T) {
			all, inLanes := finalOps(t, source, vectors)
			if inLanes == 0 || all-scalar > mostAdded {
				t.Errorf("%d ops became %d, of which %d are vectors", scalar, all, inLanes)
			}
			vectors.NoBudget = true
			if unbounded, _ := finalOps(t, source, vectors); unbounded-scalar <= mostAdded {
				t.Errorf("with no budget, %d ops became only %d", scalar, unbounded)
			}
		})
	}
}

func TestWidestVersionNeedsRoom(t *testing.T) {
	for regions, isWanted := range map[int]bool{1: true, 8: false} {
		module := compiletest.Module(t, callers(regions, 2), compile.Options{Vectors: portable}, "prune")
		if has := strings.Contains(module.String(), ".avx512"); has != isWanted {
			t.Errorf("with %d regions, there is a version for AVX-512: %v", regions, has)
		}
	}
}

// TestInliningIsBounded has a body that would have a million copies of a routine.
func TestInliningIsBounded(t *testing.T) {
	source := "static double g0(double x) { return x * x + 1; }\n"
	for i := 1; i <= 20; i++ {
		source += fmt.Sprintf("static double g%d(double x) { return g%d(g%[2]d(x)); }\n", i, i-1)
	}
	source += "void f(int n, double *a) {\n#pragma acc parallel loop\nfor (int i = 0; i < n; i++) a[i] = g20(a[i]); }"
	if all, _ := finalOps(t, source, portable); all > 2000 {
		t.Errorf("the module has %d ops", all)
	}
}

func TestUnusedRoutinesAreDropped(t *testing.T) {
	source := "#pragma acc routine seq\nstatic int idle(int x) { return x; }\n" + callers(1, 1)
	dump := compiletest.Module(t, source, compile.Options{}, "unused-routines").String()
	if strings.Contains(dump, "func @idle") || !strings.Contains(dump, "func @mix") {
		t.Error(dump)
	}
}
