package test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"accgo/internal/suite"
)

var (
	firstArraySeed = flag.Uint64("arrays.seed", 1, "the seed of the first random program of Fortran's arrays")
	arrayPrograms  = flag.Uint64("arrays.programs", 4, "how many random programs of Fortran's arrays to run")
)

// TestRandomArrays holds Fortran's array statements and loops against flang's serial build.
func TestRandomArrays(t *testing.T) {
	t.Parallel()
	needFlang(t)
	for seed := *firstArraySeed; seed < *firstArraySeed+*arrayPrograms; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			program := &suite.Program{
				Path:      filepath.Join(t.ArtifactDir(), "random.f90"),
				Reference: []string{"-fno-openacc", "-O0"},
			}
			text := arrayWriter{rand.New(rand.NewPCG(seed, 11))}.program()
			if err := os.WriteFile(program.Path, []byte(text), 0o666); err != nil {
				t.Fatal(err)
			}
			config := suite.Config{
				Compiler: compiler,
				Flags:    strings.Fields("-w " + []string{"-O0", "-O2 -march=native", "-O2"}[seed%3]),
				Devices:  []string{"multicore", gpuDevice()},
				Timeout:  2 * time.Minute,
			}
			reportResults(t, config.Run(t.Context(), program, nil))
		})
	}
}

// Every array has n by m elements. Only the pointers overlap.
const arraysText = `module state
  implicit none
  type holder
    integer :: weight
    integer, allocatable :: part(:, :)
  end type
  integer, allocatable :: global(:, :)
contains
  pure integer function mix(x, y)
    !$acc routine seq
    integer, value :: x
    integer, intent(in) :: y
    mix = ieor(x, y / 3)
  end function

  subroutine fill(x, seed)
    integer :: x(:, :), seed, i
    x = reshape([(modulo(i * 37 + seed * i / 3, 101) - 50, i = 1, size(x))], shape(x))
  end subroutine

  subroutine work(explicit, shaped, near, far, h, n, m)
    integer :: n, m, explicit(0:n - 1, -2:m - 3), shaped(3:, :)
    integer, pointer :: near(:, :), far(:, :)
    type(holder) :: h
    integer :: automatic(n, 2:m + 1), i, j, total, last
    integer, allocatable :: local(:, :)
    allocate (local(-1:n - 2, 5:m + 4))
    call fill(automatic, 5)
    call fill(local, 6)
    total = 0
    last = 0
%s
  end subroutine
end module

program main
  use state
  call run(5, 4)
  call run(%d, %d)
contains
  subroutine run(n, m)
    integer, allocatable, target :: pool(:, :)
    integer, allocatable :: explicit(:, :), wide(:, :)
    integer, pointer :: near(:, :), far(:, :)
    type(holder) :: h
    allocate (pool(2 * n + 1, m + 1), explicit(n, m), wide(2 * n, 2 * m), h%%part(2:n + 1, 0:m - 1))
    allocate (global(-4:n - 5, m))
    call fill(pool, 1)
    call fill(explicit, 2)
    call fill(wide, 3)
    call fill(global, 4)
    call fill(h%%part, 7)
    h%%weight = 3
    near(0:, 0:) => pool(%s)
    far(7:, 1:) => pool(%s)
    !$acc data copy(pool)
    call work(explicit, wide(%s), near, far, h, n, m)
    !$acc end data
    print *, pool, wide
    deallocate (global)
  end subroutine
end program
`

// fortranArray is a name with its lower bounds.
type fortranArray struct {
	name        string
	row, column int
}

var (
	separateArrays = []fortranArray{
		{"explicit", 0, -2}, {"shaped", 3, 1}, {"automatic", 1, 2}, {"local", -1, 5}, {"global", -4, 1}, {"h%part", 2, 0},
	}
	allArrays = append([]fortranArray{{"near", 0, 0}, {"far", 7, 1}}, separateArrays...)
)

// at takes subscripts or triplets that count from 1.
func (a fortranArray) at(row, column string) string {
	shift := func(subscript string, lower int) string {
		parts := strings.Split(subscript, ":")
		for i := range min(len(parts), 2) {
			parts[i] = fmt.Sprintf("%s+(%d)", parts[i], lower-1)
		}
		return strings.Join(parts, ":")
	}
	return fmt.Sprintf("%s(%s, %s)", a.name, shift(row, a.row), shift(column, a.column))
}

type arrayWriter struct{ *rand.Rand }

func (w arrayWriter) oneOf(choices ...string) string { return choices[w.IntN(len(choices))] }
func (w arrayWriter) array() fortranArray            { return allArrays[w.IntN(len(allArrays))] }

func (w arrayWriter) program() string {
	var regions string
	for range 5 {
		regions += w.region() + "print *, total, last, explicit, shaped, automatic, local, global, h%part\n"
	}
	inPool := func() string {
		return w.oneOf("1:n", "2:n+1", "1:2*n:2", "n+1:2:-1") + ", " + w.oneOf("1:m", "2:m+1", "m:1:-1")
	}
	inWide := w.oneOf("1:n", "1:n", "2:2*n:2", "n:1:-1") + ", " + w.oneOf("1:m", "1:2*m:2", "m+1:2:-1")
	return fmt.Sprintf(arraysText, regions, 20+w.IntN(60), 5+w.IntN(30), inPool(), inPool(), inWide)
}

func (w arrayWriter) region() string {
	if w.IntN(4) == 0 {
		return w.independentLoop()
	}
	construct := w.oneOf("kernels", "kernels", "kernels num_gangs(5)", "serial copy(total, last)")
	body := ""
	for range 1 + w.IntN(3) {
		body += w.statement()
	}
	return fmt.Sprintf("!$acc %s\n%s!$acc end %s\n", construct, body, strings.Fields(construct)[0])
}

// expression keeps its value small, so that nothing overflows.
func (w arrayWriter) expression(operand func() string) string {
	form := w.oneOf("X + X", "X - 2 * X", "max(X, X)", "abs(X) + h%weight", "merge(X, X, X > 0)", "iand(X, 63) * X",
		"sign(X, X)", "X / 3 + mod(X, 7)", "nint(real(X) / 4)", "X + last", "X")
	for strings.Contains(form, "X") {
		form = strings.Replace(form, "X", "&\n"+operand(), 1)
	}
	return "modulo(" + form + ", 97) - 40"
}

// conformingSections each have choices of one extent.
var conformingSections = [][]string{
	{"1:N", "N:1:-1"}, {"1:N-1", "2:N", "N:2:-1"}, {"1:N-1:2", "2:N:2"}, {"1", "N", "3"}, {"3:2"},
}

// sectionWriter returns a function that makes sections of one shape.
func (w arrayWriter) sectionWriter() func() string {
	rows, columns := conformingSections[w.IntN(3)], conformingSections[w.IntN(len(conformingSections))]
	return func() string {
		return w.array().at(strings.ReplaceAll(w.oneOf(rows...), "N", "n"), strings.ReplaceAll(w.oneOf(columns...), "N", "m"))
	}
}

func (w arrayWriter) statement() string {
	section := w.sectionWriter()
	switch w.IntN(9) {
	case 0:
		return fmt.Sprintf("%s = %s\n", w.array().name, w.expression(func() string { return w.array().name }))
	case 1, 2:
		return fmt.Sprintf("%s = %s\n", section(), w.expression(section))
	case 3:
		return fmt.Sprintf("where (%s > 0)\n%s = %s\nelsewhere\n%s = %s\nend where\n",
			section(), section(), w.expression(section), section(), w.expression(section))
	case 4:
		form := w.oneOf("sum(%s)", "max(-99, maxval(%s))", "min(99, minval(%s))", "count(%s > 5)",
			"merge(1, 2, any(%s == 7))", "merge(1, 2, all(%s > -39))")
		return "total = total + " + fmt.Sprintf(form, section()) + "\n"
	case 5:
		return fmt.Sprintf("%s = modulo(sum(%s, dim=2), 50)\n", w.array().at("1:n", "2"), w.array().name)
	case 6:
		written := separateArrays[w.IntN(len(separateArrays))]
		return fmt.Sprintf("do concurrent (i = 1:n, j = 1:m)\n%s = %s\nend do\n",
			written.at("i", "j"), w.expression(w.independentOperand(written)))
	}
	return w.loops()
}

// loops may have any dependence.
func (w arrayWriter) loops() string {
	element := func() string { return w.array().at(w.oneOf("i", "i", "i", "i-1", "i+1"), w.oneOf("j", "j", "j-1")) }
	assignment := func() string { return element() + " = " + w.expression(element) + "\n" }
	body := w.oneOf("", "", "if ("+element()+" > 45) exit\n", "if ("+element()+" < 0) cycle\n",
		"total = total + "+element()+"\n", "last = mix("+element()+", &\n"+element()+")\n",
		"select case ("+element()+")\ncase (:-9)\n"+assignment()+"case (0, 3:20)\ntotal = total + 1\nend select\n")
	return fmt.Sprintf("do j = %s\ndo i = %s\n%s%send do\nend do\n",
		w.oneOf("2, m", "2, m", "m, 2, -1"), w.oneOf("2, n - 1", "2, n - 1", "n - 1, 2, -2", "2, n - 1, h%weight"),
		body, assignment())
}

// independentOperand returns a function that makes elements which no other iteration writes.
func (w arrayWriter) independentOperand(written fortranArray) func() string {
	return func() string {
		if read := w.array(); read != written {
			return read.at(w.oneOf("i", "n+1-i"), w.oneOf("j", "1"))
		}
		return written.at("i", "j")
	}
}

func (w arrayWriter) independentLoop() string {
	written := separateArrays[w.IntN(len(separateArrays))]
	operand := w.independentOperand(written)
	outer, inner := w.oneOf("collapse(2)", "tile(4, 3)", "gang", ""), ""
	if outer == "gang" {
		inner = "!$acc loop vector reduction(+:total)\n"
	}
	return fmt.Sprintf("!$acc parallel loop %s reduction(+:total)\ndo j = 1, m\n%sdo i = 1, n\n"+
		"%s = %s\ntotal = total + %s\nend do\nend do\n",
		outer, inner, written.at("i", "j"), w.expression(operand), operand())
}
