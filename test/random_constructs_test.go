package test

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// table is an array of random_programs.h. Its texts take a row and a column, or a first row and a count.
type table struct{ cell, section string }

var tables = []table{
	{"flat[(%s) * C + (%s)]", "flat[(%s) * C:(%s) * C]"},
	{"rows[%s][%s]", "rows[%s:%s][0:C]"},
	{"grid[%s][%s]", "grid[%s:%s][:C]"},
	{"fixed[%s][%s]", "fixed[%s:%s]"},
	{"held->far[(%s) * C + (%s)]", "held->far[(%s) * C:(%s) * C]"},
	{"held->near[%s][%s]", "held->near[%s:%s][:]"},
}

func (t table) at(row, column string) string { return fmt.Sprintf(t.cell, row, column) }
func (t table) rows(first, count string) string {
	return fmt.Sprintf(t.section, first, count)
}

// construct writes a compute construct with no races. It changes rows lo to hi of one table, reads those
// rows of others, and reduces into variables of its own.
type construct struct {
	*rand.Rand
	name    string
	output  table
	inputs  []table
	scalars []string
	// declarations come before the construct, and results can be printed once it has finished.
	declarations string
	results      []string
}

func (c *construct) pick(choices ...string) string { return choices[c.IntN(len(choices))] }

// expression depends on the row, and on the column if there is one.
func (c *construct) expression(depth int, column string) string {
	if depth > 0 {
		form := c.pick("($ + $)", "($ - $)", "($ * $)", "($ / (1 + fabs($)))", "sqrt(fabs($))", "($ < $ ? $ : 3.5)",
			"fmin($, 1 + $)", "(double)((float)$ * 0.3f)", "wrap($)", "(double)((int)wrap($) % 7)")
		for strings.Contains(form, "$") {
			form = strings.Replace(form, "$", c.expression(depth-1-c.IntN(2), column), 1)
		}
		return form
	}
	if c.IntN(3) == 0 {
		return "(double)" + c.pick(append([]string{"r", column, "0.7", "scale"}, c.scalars...)...)
	}
	return "(double)" + c.inputs[c.IntN(len(c.inputs))].at(
		c.pick("r", "r", "lo", "lo + hi - 1 - r", "r > lo ? r - 1 : r"),
		c.pick(column, column, "C - 1 - "+column, "("+column+" * 3 + r) % C"))
}

func (c *construct) loop(counter, first, end string) string {
	return strings.NewReplacer("$", counter, "FIRST", first, "END", end).Replace(c.pick(
		"for (int $ = FIRST; $ < END; $++)",
		"for (int $ = FIRST; $ < END; $++)",
		"for (long $ = FIRST; $ <= END - 1; $ += 1)",
		"for (int $ = END - 1; $ >= FIRST; $--)",
		"for (unsigned $ = FIRST; END > $; ++$)",
		"for (int $ = FIRST; $ < END; $ += 2)"))
}

// reduction returns a clause and the statement that goes with it.
func (c *construct) reduction() (clause, statement string) {
	kinds := []struct{ cType, start, operator, statement string }{
		{"double", "0.5", "+", "$ += eighths(X);"},
		{"float", "2", "+", "$ = $ + (int)wrap(X);"},
		{"double", "-1", "max", "$ = fmax($, wrap(X));"},
		{"int", "40", "min", "{ int v = wrap(X); if (v < $) $ = v; }"},
		{"unsigned", "3", "*", "$ *= (unsigned)wrap(X) | 1;"},
		{"unsigned long", "9", "^", "$ ^= 1ul << (int)wrap(X) % 61;"},
		{"unsigned char", "0", "|", "$ |= (int)wrap(X) == 5 ? 4 : 0;"},
		{"int", "1", "&&", "$ = $ && wrap(X) < 63.9;"},
	}
	kind, name := kinds[c.IntN(len(kinds))], fmt.Sprint(c.name, "_", len(c.results))
	if c.IntN(4) == 0 {
		c.declarations += fmt.Sprintf("%s %s[BINS] = {1, 2, 3, 4};\n", c.pick("int", "double"), name)
		c.results = append(c.results, name+"[1]", name+"[2]", name+"[5]", name+"[8]", name+"[9]")
		clause = fmt.Sprintf(" reduction(+:%s%s)", name, c.pick("", "[2:7]"))
		return clause, fmt.Sprintf("%s[2 + (int)wrap(%s) %% 7] += 2;", name, c.expression(1, "c"))
	}
	c.declarations += fmt.Sprintf("%s %s = %s;\n", kind.cType, name, kind.start)
	c.results = append(c.results, name)
	clause = fmt.Sprintf(" reduction(%s:%s)", kind.operator, name)
	return clause, strings.NewReplacer("$", name, "X", c.expression(1, "c")).Replace(kind.statement)
}

// cellBody returns the body of the loop over columns, and the clauses that the loops around it need.
func (c *construct) cellBody() (body, loopClauses, dataClauses string) {
	cell := c.output.at("r", "c")
	body = fmt.Sprintf(c.pick(
		"%[1]s = wrap(%[2]s);",
		"%[1]s = wrap(%[1]s + %[2]s);",
		"if (%[3]s > 20) %[1]s = wrap(%[2]s);",
		"double x = %[2]s; for (int k = 0; k < (int)wrap(%[3]s) %% 5; k++) x = wrap(x * 1.3 + k); %[1]s = wrap(x);",
		"double own[3] = {%[2]s, %[3]s, %[1]s}; %[1]s = wrap(own[(r + c) %% 3] - own[0] / 2);",
	), cell, c.expression(3, "c"), c.expression(1, "c"))
	for range c.IntN(3) {
		clause, statement := c.reduction()
		loopClauses, body = loopClauses+clause, body+"\n"+statement
	}
	if c.IntN(4) == 0 {
		name := c.name + "_counts"
		c.declarations += fmt.Sprintf("%s %s[BINS] = {0};\n", c.pick("int", "double", "unsigned long"), name)
		c.results, dataClauses = append(c.results, name+"[1]", name+"[3]"), fmt.Sprintf(" copy(%s[1:4])", name)
		body += fmt.Sprintf("\n{ int bin = 1 + (int)wrap(%s) %% 4;\n#pragma acc atomic\n%s[bin] += 3; }",
			c.expression(1, "c"), name)
	}
	return body, loopClauses, dataClauses
}

// rowPrelude returns statements that run once for each row, and adds the values that they leave.
func (c *construct) rowPrelude(level string) (code, clauses string) {
	switch c.IntN(5) {
	case 0:
		code = fmt.Sprintf("double top = %s;\n", c.expression(2, "0"))
		c.scalars = append(c.scalars, "wrap(top)")
	case 1:
		code = fmt.Sprintf("double sum = 1;\n#pragma acc loop %s reduction(+:sum)\n%s sum += eighths(%s);\n",
			level, c.loop("c", "0", "C"), c.expression(2, "c"))
		c.scalars = append(c.scalars, "wrap(sum)")
	case 2:
		name := c.name + "_scratch"
		c.declarations += fmt.Sprintf("double %s[MOST_COLUMNS + 3], *%[1]s_start = %[1]s;\n(void)%[1]s_start;\n", name)
		name += c.pick("", "_start")
		code = fmt.Sprintf("#pragma acc loop %s\nfor (int c = 0; c < C; c++) %s[c + 3] = wrap(%s);\n",
			level, name, c.expression(2, "c"))
		c.scalars = append(c.scalars, name+"[3 + r % C]", name+"[C + 2]")
		clauses = fmt.Sprintf(" private(%s[3:C])", name)
	case 3:
		if level == "vector" {
			code = fmt.Sprintf("double sum = ramp(C, %s);\n", c.expression(1, "0"))
			c.scalars = append(c.scalars, "wrap(sum)")
		}
	}
	return code, clauses
}

// write returns the construct, with some clauses added to its first directive.
func (c *construct) write(clauses string) string {
	kind := c.pick("parallel", "parallel", "parallel", "kernels", "serial")
	if kind == "parallel" {
		clauses += c.pick("", "", " num_gangs(3)", " num_gangs(50) vector_length(32)",
			" num_workers(4) vector_length(32)")
	}
	if kind != "kernels" && c.IntN(3) == 0 {
		name := c.name + "_weights"
		c.declarations += fmt.Sprintf("float %s[6] = {1, 2.5, 3, 4.25, 5, 6};\n", name)
		c.scalars = append(c.scalars, name+"[2 + r % 3]")
		clauses += fmt.Sprintf(" firstprivate(%s[2:3])", name)
	}
	rows, columns := c.loop("r", "lo", "hi"), c.loop("c", "0", "C")
	var outer, nest string
	switch form := c.IntN(5); {
	case form == 0 && kind == "kernels":
		body, _, data := c.cellBody()
		return fmt.Sprintf("#pragma acc kernels%s%s\n%s %s {\n%s\n}\n", clauses, data, rows, columns, body)
	case form <= 1:
		body, reductions, data := c.cellBody()
		clauses += data
		outer = c.pick("collapse(2)", "gang vector collapse(2)", "gang worker vector collapse(2)",
			"gang collapse(2)", "tile(4, 8)", "tile(*, *)") + reductions
		nest = fmt.Sprintf("%s %s {\n%s\n}\n", rows, columns, body)
	default:
		levels := [][2]string{
			{"", ""}, {"gang", "vector"}, {"gang", "worker"},
			{"gang worker", "vector"}, {"gang", "worker vector"}, {"gang vector", "seq"},
		}[c.IntN(6)]
		prelude, private := c.rowPrelude(levels[1])
		body, reductions, data := c.cellBody()
		clauses += data
		outer = levels[0] + private + reductions
		nest = fmt.Sprintf("%s {\n%s#pragma acc loop %s%s\n%s {\n%s\n}\n}\n",
			rows, prelude, levels[1], reductions, columns, body)
	}
	if kind == "kernels" {
		outer += c.pick("", " independent")
	}
	if c.IntN(3) == 0 && !strings.Contains(outer, "reduction") {
		return fmt.Sprintf("#pragma acc %s%s\n{\n#pragma acc loop %s\n%s}\n", kind, clauses, outer, nest)
	}
	return fmt.Sprintf("#pragma acc %s loop %s%s\n%s", kind, outer, clauses, nest)
}
