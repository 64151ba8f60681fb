package depend_test

import (
	"strings"
	"testing"

	"accgo/internal/analysis/depend"
	"accgo/internal/ir"
)

const atomic = "\n#pragma acc atomic\n"

// Each case is the body of a loop over i.
var independenceCases = []struct{ name, body, want string }{
	{"own elements", "a[i] = a[i] + b[i + 1];", "independent"},
	{"odd and even", "a[2 * i] = a[2 * i + 1];", "independent"},
	{"members", "points[i].x = points[i + 1].y;", "independent"},
	{"rows of an array", "for (int j = 0; j < 64; j++) grid[i][j] = grid[i][63 - j];", "independent"},
	{"rows of a flat array", "for (int j = 0; j < m; j++) a[i * m + j] = j;", "independent"},
	{"a gather", "a[i] = b[index[i]];", "independent"},
	{"restrict", "r[i] = p[index[i]];", "independent"},
	{"restrict members", "holder->left[i] = holder->right[i + 1];", "independent"},
	{"a variable of the iteration", "int w[2]; w[i % 2] = i; a[i] = w[i % 2];", "independent"},
	{"a routine", "set(a + i, b[i]);", "independent"},
	{"atomic sums", atomic + "a[index[i]] += 2;" + atomic + "a[0]--;", "independent"},

	{"two pointers", "p[i] = q[i];", "tests 'p' 'q'"},
	{"a conversion in place", "real[i] = p[i];", "tests 'p' 'real'"},
	{"a fixed read of another type", "real[i] = *p;", "tests 'p' 'real'"},
	{"a subscript that wraps round", "p[i] = q[(i + 1) % n];", "tests 'p' 'q'"},
	{"a subscript that chooses", "p[i] = q[i > 0 ? i - 1 : 0];", "tests 'p' 'q'"},
	{"a hash", "p[i] = q[i * 2654435761UL & wide];", "tests 'p' 'q'"},
	{"a stride that may be 0", "a[i * m] = 1;", "tests sizes"},
	{"a shift that may be small", "a[i + m] = a[i];", "tests sizes"},
	{"a shift that the loop may change", "a[i + a[0]] = 1;", "tests sizes"},
	{"a narrow subscript", "a[(unsigned char)i] = i;", "tests sizes"},
	{"a row that may run into the next", "for (int j = 0; j < m; j++) grid[i][j] = 1;", "tests sizes"},
	{"a table of rows", "for (int j = 0; j < m; j++) rows[i][j] = 1;", "tests rows 'rows'"},

	{"a neighbour", "a[i + 1] = a[i];", "same element"},
	{"one element", "a[0] = i;", "same element"},
	{"a scatter", "a[index[i]] = i;", "same element"},
	{"a subscript that repeats", "a[i / 2] = i;", "same element"},
	{"a neighbour in a routine", "set(a + i + 1, a[i]);", "same element"},
	{"atomics that do not commute", atomic + "a[0] += 2;" + atomic + "a[0] *= 3;", "same element"},
	{"a gather through a pointer", "p[i] = q[index[i]];", "overlap"},
	{"one of another type", "real[i] = q[index[i]];", "overlap"},
	{"unknown code", "unknown(a + i);", "obstacle"},
	{"a volatile store", "((volatile int *)a)[i] = 1;", "obstacle"},
}

var conflictNames = map[depend.ConflictKind]string{
	depend.SameElement: "same element",
	depend.Overlap:     "overlap",
	depend.Obstacle:    "obstacle",
	depend.TooLarge:    "too large",
}

func describe(tests *depend.Tests, conflict *depend.Conflict) string {
	if conflict != nil {
		return conflictNames[conflict.Kind]
	}
	if tests.IsEmpty() {
		return "independent"
	}
	words := []string{"tests"}
	if tests.HasConditions() {
		words = append(words, "sizes")
	}
	if tests.HasRows() {
		words = append(words, "rows")
	}
	for _, name := range tests.Names() {
		words = append(words, "'"+name+"'")
	}
	return strings.Join(words, " ")
}

func TestIndependent(t *testing.T) {
	for _, c := range independenceCases {
		t.Run(c.name, func(t *testing.T) {
			s := analyze(t, overI(c.body))
			if got := describe(s.Independent(s.loop)); got != c.want {
				t.Errorf("%s: got %q, want %q", c.body, got, c.want)
			}
		})
	}
}

// Each case is the body of a loop over i, in which rows[0:2] is private.
var sectionCases = []struct {
	name, body    string
	isIndependent bool
}{
	{"its elements", "rows[0] = a + i; b[i] = rows[0] != p;", true},
	{"what they point to", "rows[0] = a + i; rows[0][1] = rows[0][0];", false},
	{"a pointer that is aimed elsewhere", "if (b[i]) rows = (int **)p; rows[0] = a + i;", false},
}

func TestPrivateSections(t *testing.T) {
	for _, c := range sectionCases {
		t.Run(c.name, func(t *testing.T) {
			s := analyze(t, "#pragma acc loop private(rows[0:2])\n"+overI(c.body))
			if got := describe(s.Independent(s.loop)); (got == "independent") != c.isIndependent {
				t.Errorf("%s: got %q", c.body, got)
			}
		})
	}
}

// A test must ask whether memory is there before it loads what the loop may never load.
var probeCases = []struct {
	name, body string
	probes     bool
}{
	{"a member that is surely read", "p[i + options->shift] = q[i];", false},
	{"one before it", "if (options->shift) p[i + options->is_shifted] = q[i];", false},
	{"one after it", "if (options->is_shifted) p[i + options->shift] = q[i];", true},
	{"a table that is surely read", "rows[i][0] = 1;", false},
	{"one that data may cut short", "if (a[i]) rows[i][0] = 1;", true},
}

func TestProbes(t *testing.T) {
	for _, c := range probeCases {
		t.Run(c.name, func(t *testing.T) {
			s := analyze(t, overI(c.body))
			tests, conflict := s.Independent(s.loop)
			if conflict != nil {
				t.Fatalf("%s: got %q, want tests", c.body, describe(tests, conflict))
			}
			b := ir.NewBuilder(s.loop.Pos())
			tests.Build(b, s.module)
			if got := ir.Has[*ir.Readable](b.Region); got != c.probes {
				t.Errorf("%s: probes is %t, want %t", c.body, got, c.probes)
			}
		})
	}
}

type verdictCase struct {
	name, body string
	want       bool
}

func checkVerdicts(t *testing.T, cases []verdictCase, verdict func(subject) bool) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			if got := verdict(analyze(t, overI(c.body))); got != c.want {
				t.Errorf("%s: got %t, want %t", c.body, got, c.want)
			}
		})
	}
}

func TestRecurrence(t *testing.T) {
	checkVerdicts(t, []verdictCase{
		{"the element before", "p[i] = p[i - 1];", true},
		{"the element after", "p[i] = p[i + 1];", true},
		{"one element", "p[0] += q[i];", true},
		{"the row before", "for (int j = 0; j < m; j++) rows[i][j] = rows[i - 1][j];", true},
		{"a shared scratch array", "fill(a, 8); for (int k = 0; k < 8; k++) grid[i][k] = a[7 - k];", true},
		{"own elements", "p[i] += q[i - 1];", false},
		{"a shift that may be large", "p[i] = p[i + m];", false},
		{"a scatter that may not repeat", "p[index[i]] += 1;", false},
		{"a condition that may be false", "if (q[i]) p[i] = p[i - 1];", false},
		{"an atomic", atomic + "p[0] += q[i];", false},
	}, func(s subject) bool { return s.Recurrence(s.loop, false) != nil })
}

func TestIsRepeatable(t *testing.T) {
	checkVerdicts(t, []verdictCase{
		{"a copy", "a[i] = b[i];", true},
		{"a read of its own write", "a[i] = i; b[i] = a[i];", true},
		{"another member", "options[i].shift = options[i].is_shifted;", true},
		{"an update", "a[i] += 1;", false},
		{"a read before the write", "b[i] = a[i]; a[i] = i;", false},
		{"a write that may be left out", "if (index[i]) a[i] = i; b[i] = a[i]; a[i] = 0;", false},
	}, func(s subject) bool { return s.IsRepeatable(s.loop) })
}
