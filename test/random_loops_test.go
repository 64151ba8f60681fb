package test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
)

// loopGrammar gives the alternatives for each <symbol>. Where nesting is too deep, only those before the
// empty one are taken. Every program that it makes is free of undefined behaviour, but most would fault
// or divide by zero if an iteration ran a branch that it does not take. K stands for the counter of the
// innermost inner loop, and NEW for that of a new one.
var loopGrammar = grammar{
	"small": {"0", "1", "2", "3", "5", "m", "K"},
	"index": {
		"i", "i", "i", "n - 1 - i", "(i + <small>) % n", "(i == 0 ? n - 1 : i - 1)", "(i + 1 < n ? i + 1 : i)",
		"order[i]", "K % n", "i / (m + 1)", "i / (m + 70)", "(i & 63)", "(i & (m * 21))",
		"(i + m < n ? i + m : i + m - n) % n", "(unsigned)i", "m % n",
		"",
		"<word> % (unsigned)n",
	},
	"word": {
		"u", "v", "w", "(unsigned)i", "(unsigned)<small>", "(unsigned)ints[<index>]", "(unsigned)bytes[<index>]",
		"words[i]",
		"",
		"(<word> + <word>)", "(<word> * <word>)", "(<word> - <word>)", "(<word> ^ <word>)",
		"(<word> >> (<word> & 15))", "(<test> ? <word> : <word>)",
		"(ints[i] ? (unsigned)((int)(<word> >> 1) / ints[i]) : 1u)", "(u ? <word> % u : v)",
		"(m ? (unsigned)(1000 / m) : 0u)", "(v ? (unsigned)(((unsigned long)<word> << 20) / v) : 0u)",
		"(i >= 2 ? (unsigned)ints[i - 2] : 0u)", "(i + 3 < n ? bytes[i + 3] : 0u)", "(unsigned)items[<index>].key",
		"local[<word> % 4]", "local[K & 3]", "first_factor(<word>)", "(fabs(x) < 1e6 ? (unsigned)(int)x : 2u)",
		"(unsigned)<test>", "(unsigned)(signed char)<word>", "(i > n ? (unsigned)*absent : 3u)",
		"(unsigned)__builtin_popcount(<word>)", "(unsigned)held.tag", "(unsigned)((int)<word> / (m + 7))",
		"<word> % (unsigned)(K * 49 + 3)", "spaced[2 * i]",
		"(ints[i] ? (unsigned)((long)(int)<word> % ints[i]) : 1u)", "(unsigned)((size_t)i / (size_t)(m + 1))",
		"(unsigned)same[i]", "(unsigned)triples[3 * i + K % 3]", "(wide[7 * i + 2] - wide[7 * i + 1])",
	},
	"real": {
		"x", "y", "(double)i", "0.5", "doubles[<index>]", "(double)floats[<index>]", "pairs[2 * i + 1]",
		"",
		"(<real> + <real>)", "(<real> * <real>)", "(<real> - <real>)", "(<real> / (1 + fabs(<real>)))",
		"sqrt(fabs(<real>))", "(<test> ? <real> : <real>)", "clamp(<real>, -1, <real>)", "(double)(<word> & 255)",
		"floor(<real>)", "(double)held.weight", "pairs[2 * (<index>) + 1]",
		"(i > m ? (padded + 1)[order[i] + 1] : 0)", "(double)((float)<real> * floats[i])", "fmod(<real>, 3)",
		"(pairs[2 * i] - pairs[2 * i + 1])", "__imag__ z",
		"(padded[i + 4] - padded[i] * padded[i + 2] - padded[i + 1])", "rint(4 * exp(ints[i]))",
		"(padded[order[i] + 1] - 2 * padded[order[i]])", "(double)(long)(<word> * 0x9e3779b97f4a7c15u)",
		"(double)(<word> * 0x9e3779b97f4a7c15u)",
	},
	"test": {
		"(m > 2)", "(i % 3 == 0)", "(i < m * 9)", "(ints[i] > 0)", "(K == 1)", "flag",
		"",
		"(<word> % 4 == 0)", "(<real> < <real>)", "(<word> > <word>)", "(<test> && <test>)", "(<test> || <test>)",
		"!<test>",
	},
	"statement": {
		"u = <word>;", "v += <word>;", "w = <small>;", "w = (unsigned)i + <small>;", "x = <real>;", "y += <real>;",
		"flag = <test>;", "words[i] = <word>;", "reals[n - 1 - i] = <real>;", "shorts[order[i]] = (short)<word>;",
		"spaced[2 * i + 1] += <word>;", "table[K % 3 * n + i] ^= <word>;", "local[<word> % 4] = <word>;",
		"local[K & 3] += <word>;", "rotate(local, <small> % 5);", "u ^= advance(&state);",
		"held = heavier(held, items[<index>]);", "made[i] = held;", "sum += <word>;", "mixed ^= <word>;",
		"{ int candidate = (int)(<word> % 1000); largest = candidate > largest ? candidate : largest; }",
		"if (<test>) continue;", "words[i] += <word>;", "same[i] ^= (int)<word>;",
		"spaced[2 * i] = <word>; spaced[2 * i + 1] = <word>;", "z = (<test> ? z + z : -z) + <real>;",
		"triples[3 * i + 2] = (unsigned char)<word>; triples[3 * i] = (unsigned char)<word>;",
		"triples[3 * i + 1]++;", "\n#pragma acc atomic\ncounts[<index>] += <word>;",
		"z *= z + <real>;", "wide[7 * i + 1] = <word>; wide[7 * i + 2] += <word>;",
		"",
		"if (<test>) <block>", "if (<test>) <block> else <block>", "if (<test>) <block> else <block>", "<loop>",
		"<loop>", "<loop>", "<loop>",
		"switch (<word> % 5) { case 0: <block> case 1: u++; break; default: v--; case 3: if (<test>) break; w += 2; }",
	},
	"loop": {
		"for (NEW = 0; NEW < m + 2; NEW++) <body>", "for (NEW = 0; NEW < 3; NEW++) <body>",
		"for (NEW = 0; NEW < ints[i]; NEW++) <body>", "for (NEW = (int)i; NEW < (int)i + 3 && NEW < n; NEW++) <body>",
		"for (NEW = 0; NEW < (ints[i] + 4) * 2; NEW++) <body>", "for (NEW = m; NEW > 0; NEW--) <body>",
		"{ NEW = 0; while (NEW++ < 4 && <test>) <body> }", "{ NEW = 0; do <body> while (++NEW < 3 && <test>); }",
	},
	"lone": {
		"reals[n - 1 - i] = padded[i] - 2 * padded[i + 1] + padded[i + 3] * padded[i + 4] + <real>;",
		"sum += (unsigned)ints[order[i]];", "words[i] += <word>;",
		"spaced[2 * i + 1] = <word>; spaced[2 * i] += <word>;", "if (<test>) words[i] = <word>;", "sum += <word>;",
		"for (NEW = 0; NEW < m; NEW++) if (ints[i] > NEW) " +
			"words[i] += (unsigned)items[order[i] + (ints[i] > 0 ? 0 : n)].key;",
		"for (NEW = 0; NEW < m; NEW++) words[i] += <word>;",
		"for (NEW = 0; NEW < ints[i]; NEW++) { same[i] += 3; reals[n - 1 - i] += <real>; }",
		"triples[3 * i] = bytes[i]; triples[3 * i + 1] = 1; triples[3 * i + 2] += 2;",
		"shorts[i] = (short)(bytes[i] * m);",
		"<recurrence>", "<recurrence>", "<recurrence>", "<reloads>", "<reloads>",
		"{ const int *node = (const int *)spaced + 2 * i; spaced[2 * i + 1] = (unsigned)order[i]; " +
			"u = bytes[node[0]] + (unsigned)padded[node[1]] * (unsigned)padded[node[0]]; \n" +
			"#pragma acc atomic\ncounts[node[1]] += u;\n}",
		"reals[n - 1 - i] = pairs[2 * i] * <real> - pairs[2 * i + 1] * (pairs[2 * i] + m);",
		"words[i] = spaced[2 * i] * 3 + (spaced[2 * i + 1] ^ <small>); spaced[2 * i] += spaced[2 * i + 1] >> 1;",
		"for (NEW = 0; NEW < 3; NEW++) v = 3 * v + wide[i * (m + 1) + NEW]; words[i] = v + wide[(n - i - 1) * m];",
		"wide[i * (m + 2) + 1] = <small>; wide[(m + 2) * i] += u;",
		"<walks>", "<walks>", "<search> words[i] = u;", "<search> <loop> words[i] = u + v + w + flag;",
		"<search> for (NEW = 0; NEW < ints[i] * 3; NEW++) { v += bytes[(u + NEW) % n]; flag ^= <test>; } " +
			"words[i] = v + flag;",
		"for (NEW = 1; NEW < m + 2 && NEW < 3; NEW++) table[3 * i + NEW] = table[3 * i + NEW - 1] / (v | 1) + <word>;",
		"\n#pragma acc atomic\ncounts[<index>] -= <word>;\nwords[i] = <word>;",
		"{ unsigned *pair = spaced + 2 * ((i + m) % n); pair[1] = <small>; pair[0] = (unsigned)i; }",
		"reals[n - 1 - i] = <real>;",
		"{ unsigned *own = wide + 7 * <owner>; <member> <member> <member> <member> <member> words[i] = u + v; }",
		"{ unsigned *own = wide + 7 * <owner>; u = own[1] * own[0] + own[2] * own[3]; v = u * u; <member> " +
			"own[4] = u; own[3] = v; own[5] = u * v; own[2] = u + v; <member> }",
		"<chance> words[i] = u + v;",
		"if (<test>) { x = <real>; <chance> local[u % 4] = v; } words[i] = u + local[1];",
	},
	"recurrence": {
		"for (k0 = 1; k0 < m + 3; k0++) { <meddle> wide[k0 * n + i] = wide[(k0 - 1) * n + i] * 3 + v; <meddle> }",
		"for (k0 = m + 1; k0 >= 0; k0--) { <meddle> wide[k0 * n + i] += wide[k0 * n + n + i] ^ u; <meddle> }",
		"for (k0 = 2; k0 < ints[i] - 1; k0 += 2) { <meddle> wide[k0 * n + i] ^= wide[i + n * (k0 - 2)]; <meddle> }",
		"for (k0 = 1; k0 < m; k0++) { local[k0] += local[k0 - 1] * v; if (<test>) local[m % 4] = u; } " +
			"words[i] = local[3] + local[2];",
		"{ unsigned *own = wide + 7 * <owner>; for (k0 = 0; k0 < m + 1; k0++) { v += own[k0]; <member> " +
			"own[k0 + 1] = v * u; <member> } words[i] = v; }",
		"for (unsigned *at = wide + 7 * i, *end = at + m; at < end; at++) { at[1] += *at * v; if (<test>) at++; }",
	},
	"reloads": {
		"{ unsigned *to = wide + 7 * <owner>; const unsigned *from = <source>; for (int k = 0; k < 12; k++) { " +
			"u = u * from[k % 3] + from[(k + 1) % 3] / (from[2] | 1); to[3 + k % 4] = u; } sum += u; }",
		"{ unsigned *to = wide + 7 * <owner>; const unsigned *from = <source>; for (int k = 0; k < 9; k++) { " +
			"v = (v + from[k % 2]) / (from[2] | 1) + from[1]; to[6 - k % 3] += v; } if (<test>) to[2] = from[0]; " +
			"words[i] = from[2] + v; }",
	},
	"source": {"to + m % 4", "to + (i == m * 20) * 3", "table + 3 * order[i]", "i > 40 * m ? to + 2 : table + 3 * i"},
	"meddle": {
		";", ";", ";", "v += <word>;", "wide[m * n + i] = u++;", "if (<test>) break;", "if (<test>) continue;",
		"if (k0 == m) wide[k0 * n + i]++;", "local[k0 & 3] += v;", "if (k0 == m + 1 && ints[i] > 2) break;",
	},
	"owner": {"i", "order[i]"},
	"member": {
		"u += own[0] * own[1];", "v ^= own[3] * own[2] + own[1] * own[4];", "own[1] = u; own[2] = v;",
		"own[2] += v;", "own[5] = u * v; own[4] = u - v; own[6] = 1; own[3] = v * v;", "own[m] = u;",
		"u *= own[m + 1];", "if (<test>) { own[0] = own[1] * u; own[1] = own[2] * v; }",
	},
	"chance": {
		"for (k0 = 0; k0 < ints[i]; k0++) { <costly> <chancy> }",
		"while (advance(&state) >> 29) { <costly> if (u % 8 == 0) break; if (v % 16 == 1) break; <chancy> }",
		"do { <costly> if (v % 8 == 0) break; <chancy> if (u % 32 == 1) break; } while (advance(&state) >> 30);",
		"for (k0 = 0; k0 < items[i].key % 7; k0++) { x = doubles[k0 % n] + ints[i]; <search> v += u; }",
	},
	"costly": {
		"v += (unsigned)(int)rint(4 * exp((int)(u++ & 3)) + 8 * log((int)(v & 7) + 2));",
		"x = rint(9 * sin((int)(u & 7)) + 9 * cos((int)(v & 7))); u += (unsigned)(int)x; v++;",
	},
	"chancy": {";", "local[1] += u;", "v += bytes[i];", "if (u % 5 == m) break;", "spaced[2 * i] += v;"},
	// These are whole nests.
	"rows": {
		"for (<head>) { unsigned u = (unsigned)i, v = 3, state = u, local[2] = {0}; double x = 0; <chance> " +
			"words[i] += u + v + local[1]; }",
		"for (<head>) { unsigned u = (unsigned)i, v = 1, state = ~u, local[2] = {0}; double x = 0; " +
			"if (ints[i] != m) { <chance> v += local[1]; } words[i] = u ^ v; }",
		"for (int j = 0; j < m + 3; j++)\n#pragma acc loop\nfor (<head>) { unsigned u = <start>, v = 1; " +
			"for (int k = 0; k < 3 * m; k++) { <product> } wide[j * n + i] = u + v; }",
		"for (int j = m + 2; j >= 0; j--)\n#pragma acc loop\nfor (<head>) " +
			"for (int k = 0; k < m; k++) wide[j * n + i] += (unsigned)(padded[i + k] * ints[(j + k) % n] + 99);",
		"for (<head>) { unsigned u = (unsigned)ints[i], v = 0; int length = n < 70 ? n : 70;\n" +
			"#pragma acc loop reduction(+:u) reduction(^:v)\n" +
			"for (int k = m; k < length; k++) { <sum> } words[i] += u * 3 + v; }",
		"for (<head>) { int low = <low>, high = <high>, length = n < 70 ? n : 70;\n#pragma acc loop\n" +
			"for (int j = low; j < high; j++) { unsigned u = (unsigned)j, v = 0;\n" +
			"#pragma acc loop reduction(+:u)\nfor (int k = 0; k < length; k++) " +
			"u += table[i * (m % 3) + k] * table[j * m % n + k]; wide[7 * i + j] += u + v; } }",
		"for (<head>) { unsigned u = 1, v = 0; int first = (int)i / 2, end = first + <length>; " +
			"end = end < n ? end : n;\n#pragma acc loop reduction(+:u) reduction(^:v)\n" +
			"for (int k = first; k < end; k++) { <gather> } table[i] += u * 3 + v; }",
	},
	"length": {"ints[i]", "bytes[i] % 20", "bytes[i] % 9 + m", "ints[i] * m", "3 + (bytes[i] < 20)"},
	"gather": {
		"u += (unsigned)ints[order[k]] * bytes[k];", "u += (unsigned)(int)(padded[order[k]] * padded[k]);",
		"v ^= wide[7 * order[k]] + (unsigned)k; u += (unsigned)items[order[k]].key;",
	},
	"low":   {"0", "m % 3", "(int)i % 3", "(int)i * 5 % 7"},
	"high":  {"m + 3", "(int)i % 8", "7 - ((int)i & 1)"},
	"start": {"0", "wide[j * n + i]", "(unsigned)j", "(unsigned)ints[i]"},
	"product": {
		"u += (unsigned)ints[(j + k) % n] * table[k % 3 * n + i] + (unsigned)padded[i + k % 5];",
		"u = u * 3 + (unsigned)padded[i + k % 5] * (unsigned)j; v += (unsigned)k;",
		"if (k > m) u ^= (unsigned)padded[i + k % 5] + (unsigned)j; else v += bytes[j % n];",
	},
	"sum": {
		"u += wide[m * i + k] * (unsigned)ints[k];", "u += wide[m * i + k] * bytes[k]; v ^= wide[k] + (unsigned)i;",
		"u += wide[k] * (unsigned)order[i] + (unsigned)ints[k] * wide[order[i] + k];",
	},
	"walks": {
		"for (k0 = 0; k0 < m + 1; k0++) for (k1 = 0; k1 < m % 3 + 1; k1++) words[i] += <row> * (unsigned)k0;",
		"for (k0 = m; k0 >= 0; k0--) for (k1 = k0 % 3; k1 < m % 4; k1++) v = 3 * v + <row>; words[i] = v;",
		"for (k0 = 0; k0 < m + 2; k0++) for (k1 = m % 3; k1 >= 0; k1--) if (<test>) v += <row>; words[i] = v;",
		"for (k0 = 0; k0 < m + 2; k0++) for (k1 = 0; k1 <= m % 3; k1++) triples[3 * i + k1] += (unsigned char)<row>;",
	},
	"row": {
		"(unsigned)triples[3 * i + k1]", "(unsigned)padded[order[i] + k1]", "(unsigned)(padded + 4)[order[i] - k1]",
		"(unsigned)ints[(order[i] + k1) % n]", "(unsigned)items[(i + k1 + k0) % n].key",
	},
	"search": {
		"for (u = 0, w = (unsigned)n; w - u > 1;) if (doubles[(u + w) / 2] > x) w = (u + w) / 2; else u = (u + w) / 2;",
		"for (w = 0; w < (unsigned)m * 3 && ints[u] != 2; w++) u = (unsigned)order[u];",
	},
	"block": {"{ <statement> }", "{ <statement> <statement> }"},
	"body": {
		"{ <statement> <statement> }", "{ <statement> if (<test>) break; <statement> }",
		"{ if (<test>) { <statement> break; } <statement> }",
	},
	"head": {
		"int i = 0; i < n; i++", "int i = 0; i < n; i++", "int i = n - 1; i >= 0; i--", "int i = m; i < n; i += 2",
		"int i = 0; i < n; i += m + 1", "long i = 0; i < n; i++", "unsigned i = 0; i < n; i++",
		"size_t i = 1; i < n; i++", "short i = 0; i < n; i++",
	},
}

const (
	deepest      = 5
	deepestLoops = 3
)

var grammarSymbol = regexp.MustCompile(`<[a-z]+>|\bK\b|\bNEW\b`)

type grammar map[string][]string

// expand replaces the symbols in text, inside some inner loops.
func (g grammar) expand(random *rand.Rand, text string, depth, loops int) string {
	return grammarSymbol.ReplaceAllStringFunc(text, func(match string) string {
		name := strings.Trim(match, "<>")
		switch {
		case name == "K" && loops == 0:
			return "m"
		case name == "K":
			return fmt.Sprint("k", loops-1)
		case name == "NEW":
			return fmt.Sprint("k", loops)
		case name == "loop" && loops == deepestLoops:
			return ";"
		}
		var choices []string
		for _, choice := range g[name] {
			if choice == "" && depth+random.IntN(3) >= deepest {
				break
			} else if choice != "" {
				choices = append(choices, choice)
			}
		}
		choice := choices[random.IntN(len(choices))]
		switch name {
		case "body":
			return g.expand(random, choice, depth, loops+1)
		case "block", "loop":
			return g.expand(random, choice, depth, loops)
		}
		return g.expand(random, choice, depth+1, loops)
	})
}

const kernelText = `static void %s(int n, int m, struct data *d) {
#pragma STDC FP_CONTRACT OFF
  const int *ints = d->ints, *order = d->order, *absent = d->absent;
  const unsigned char *bytes = d->bytes;
  const float *floats = d->floats;
  const double *doubles = d->doubles, *pairs = d->pairs, *padded = d->padded;
  const struct item *items = d->items;
  unsigned *words = d->words, *spaced = d->spaced, *table = d->table, sum = d->sum, mixed = d->mixed, w, local[4];
  // Another name for what is in words.
  int *same = (int *)d->same;
  unsigned *counts = d->counts, *wide = d->wide;
  unsigned char *triples = d->triples;
  short *shorts = d->shorts;
  double *reals = d->reals;
  struct item *made = d->made;
  int largest = d->largest, k0, k1, k2;
%s
  %s
  d->sum = sum, d->mixed = mixed, d->largest = largest;
}
`

const loopStart = `for (<head>) {
    unsigned u = (unsigned)i, v = 3, state = u;
    double x = doubles[i], y = 0;
    double _Complex z = x;
    _Bool flag = m & 1;
    struct item held = {1, 2, 3};
    w = 1;
    for (int j = 0; j < 4; j++)
      local[j] = u + (unsigned)j;
`

// Short bodies and long ones are built in different ways.
var loopEnds = []string{`
    <statement>
    <loop>
    <statement>
    <statement>
    for (int j = 0; j < m; j++)
      x = x * 0.5 + y / (1 + x * x);
    words[i] += u + 3 * v + 5 * w + local[0] + local[3] + flag;
    reals[n - 1 - i] += x + __real__ z;
  }`, `
    <lone>
  }`}

const (
	loopDirective = "#pragma acc parallel loop private(local)"
	nestDirective = "#pragma acc parallel loop private(w)"
	// nestEvery is how often a function has a nest that suits jamming or refilling.
	nestEvery = 3
)

var innerDirective = regexp.MustCompile(`#pragma acc .*`)

// randomLoops returns a program that compares some random loops with their serial twins.
func randomLoops(seed uint64, loops int) string {
	random := rand.New(rand.NewPCG(seed, 0))
	program, calls := "#include \"lanes.h\"\n", ""
	for i := range loops {
		loop := loopGrammar.expand(random, loopStart+loopEnds[i%2], 1+2*(i%2), 0)
		directive := loopDirective
		if i%nestEvery == nestEvery-1 {
			loop, directive = loopGrammar.expand(random, "<rows>", 0, 0), nestDirective
		} else if strings.Contains(loop, "sum +=") || i%2 == 0 {
			directive += " reduction(+:sum) reduction(^:mixed) reduction(max:largest)"
		}
		program += fmt.Sprintf(kernelText, fmt.Sprint("parallel", i), directive, loop)
		serial := innerDirective.ReplaceAllString(loop, "")
		program += "__attribute__((optnone)) " + fmt.Sprintf(kernelText, fmt.Sprint("serial", i), "", serial)
		calls += fmt.Sprintf("  compare(\"parallel%d\", parallel%[1]d, serial%[1]d);\n", i)
	}
	return program + "int main(void) {\n" + calls + "}\n"
}
