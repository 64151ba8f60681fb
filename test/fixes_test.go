package test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"accgo/internal/suite"
	"accgo/runtime"
)

var (
	placeholder      = regexp.MustCompile(`<[a-z ]+>`)
	placeholderValue = regexp.MustCompile(`(<[a-z ]+>)=(?:\{([^}]*)\}|(\S+))`)
	fixCondition     = regexp.MustCompile(`^if [^,]*, `)
)

// fix is the end of a report.
type fix struct {
	// file and line are those of the error. A mark there has the values of the placeholders.
	file         string
	line         int
	alternatives []string
}

func fixesIn(stderr string) (fixes []fix) {
	for _, report := range faultReport.FindAllStringSubmatch(stderr, -1) {
		file, number, _ := strings.Cut(report[1], ":")
		line, _ := strconv.Atoi(number)
		_, text, _ := strings.Cut(strings.TrimSpace(report[0]), "\n  fix: ")
		fixes = append(fixes, fix{file, line, strings.Split(text, "; or ")})
	}
	return fixes
}

// TestFixes does to each program in faults what its reports say, once for each alternative. The program must then
// build, and run with no report.
func TestFixes(t *testing.T) {
	t.Parallel()
	programs, err := suite.Find("faults")
	if err != nil {
		t.Fatal(err)
	}
	// The editor knows only the syntax of C.
	programs = slices.DeleteFunc(programs, (*suite.Program).IsFortran)
	var lock sync.Mutex
	var offered []string
	programsRun := 0
	t.Cleanup(func() {
		if programsRun == len(programs) {
			checkEveryWording(t, offered)
		}
	})
	for _, p := range programs {
		t.Run(p.Name, func(t *testing.T) {
			t.Parallel()
			alternatives := tryFixes(t, p)
			lock.Lock()
			defer lock.Unlock()
			offered = append(offered, alternatives...)
			programsRun++
		})
	}
}

// tryFixes returns all the alternatives that it has applied.
func tryFixes(t *testing.T, p *suite.Program) (alternatives []string) {
	sources := append([]string{p.Path}, p.Companions...)
	run := func(sources []string) outcome {
		flags := []string{"-fsanitize=acc", "-O0", "-Ifaults"}
		return execute(t, nil, build(t, slices.Concat(flags, sources, p.Flags)...))
	}
	fixes := fixesIn(run(sources).stderr)
	rounds := 0
	for _, f := range fixes {
		rounds = max(rounds, len(f.alternatives))
		alternatives = append(alternatives, f.alternatives...)
	}
	for round := range rounds {
		e := newEditor(t, sources)
		for _, f := range fixes {
			e.apply(f, f.alternatives[min(round, len(f.alternatives)-1)])
		}
		if fixed := run(e.save()); fixed.status != 0 || fixed.stderr != "" {
			t.Errorf("with alternative %d, the status is %d:\n%s", round+1, fixed.status, fixed.stderr)
		}
	}
	return alternatives
}

var (
	fixFormat     = regexp.MustCompile(`report_(?:fix|choice)\(\s*report,\s*((?:"[^"]*"\s*)+)`)
	formatVerb    = regexp.MustCompile(`%(?:s|zu)`)
	literalJoints = regexp.MustCompile(`"\s*"?`)
)

// checkEveryWording requires that each format of a fix in the checker's source has been put to the test.
func checkEveryWording(t *testing.T, offered []string) {
	files, _ := fs.Glob(runtime.Files, "check/*.c")
	count := 0
	for _, file := range files {
		source, _ := runtime.Files.ReadFile(file)
		for _, call := range fixFormat.FindAllStringSubmatch(string(source), -1) {
			count++
			format := literalJoints.ReplaceAllString(strings.TrimSpace(call[1]), "")
			pattern := regexp.MustCompile("^" + formatVerb.ReplaceAllString(regexp.QuoteMeta(format), ".*") + "$")
			if !slices.ContainsFunc(offered, pattern.MatchString) {
				t.Errorf("no program in faults draws the fix %q", format)
			}
		}
	}
	if count == 0 {
		t.Error("the checker's source seems to have no fixes")
	}
}

// sourceLine is a line of a program, with the new ones around it. So the numbers in the fixes stay valid.
type sourceLine struct {
	before, after []string
	code, comment string
}

// editor follows fixes to the letter. It knows no more of a program than a fix says.
type editor struct {
	t     *testing.T
	files map[string][]sourceLine
	// file is the one in which "line N" is.
	file string
	done map[string]bool
}

func newEditor(t *testing.T, sources []string) *editor {
	e := &editor{t: t, files: map[string][]sourceLine{}, done: map[string]bool{}}
	for _, source := range sources {
		for _, text := range readLines(t, source) {
			code, comment, _ := strings.Cut(text, "//")
			e.files[source] = append(e.files[source], sourceLine{code: strings.TrimRight(code, " "), comment: comment})
		}
	}
	return e
}

func (e *editor) save() (paths []string) {
	folder := e.t.TempDir()
	for name, lines := range e.files {
		var text strings.Builder
		for i, line := range lines {
			code := line.code
			if i == 0 || !strings.HasSuffix(lines[i-1].code, `\`) {
				code = fmt.Sprintf("#line %d %q\n%s", i+1, name, code)
			}
			fmt.Fprintln(&text, strings.Join(slices.Concat(line.before, []string{code}, line.after), "\n"))
		}
		path := filepath.Join(folder, filepath.Base(name))
		if err := os.WriteFile(path, []byte(text.String()), 0o600); err != nil {
			e.t.Fatal(err)
		}
		paths = append(paths, path)
	}
	slices.Sort(paths)
	return paths
}

func (e *editor) apply(f fix, alternative string) {
	e.file = f.file
	for _, value := range placeholderValue.FindAllStringSubmatch(e.files[f.file][f.line-1].comment, -1) {
		alternative = strings.ReplaceAll(alternative, value[1], value[2]+value[3])
	}
	if placeholder.MatchString(alternative) {
		e.t.Fatalf("%s:%d: the mark does not fill in %q", f.file, f.line, alternative)
	}
	for step := range strings.SplitSeq(fixCondition.ReplaceAllString(alternative, ""), ", and ") {
		// Two reports may ask for the same edit.
		if key := f.file + step; !e.done[key] {
			e.done[key] = true
			e.applyStep(step)
		}
	}
}

func (e *editor) applyStep(step string) {
	for _, kind := range editKinds {
		if match := regexp.MustCompile("^" + kind.wording + "$").FindStringSubmatch(step); match != nil {
			kind.edit(e, match[1:])
			return
		}
	}
	e.t.Fatalf("%q is not an edit that can be made mechanically", step)
}

// editKinds is the whole language of fixes.
var editKinds = []struct {
	wording string
	edit    func(e *editor, parts []string)
}{
	{`put '(.*)' (before|after) (.*)`, func(e *editor, p []string) { e.insert(p[0], p[1], p[2]) }},
	{`add '(.*)' at (.*)`, func(e *editor, p []string) { e.addClause(p[0], p[1]) }},
	{`write '(.*)' in place of '(.*)' at (.*)`, func(e *editor, p []string) {
		e.replace(p[2], `(\W)`+spaced(p[1])+`([,()])`, "${1}"+p[0]+"${2}")
	}},
	{`move '(.*)' from '(\w+)' to a '(\w+)' clause at (.*)`, func(e *editor, p []string) {
		e.replace(p[3], `\b(`+p[1]+`\((?:[^()]*, )?)`+spaced(p[0])+`(?:, |(\)))`, "${1}${2}")
		line := e.at(p[3])
		line.code = strings.NewReplacer(p[1]+"()", "", ", )", ")").Replace(line.code)
		e.addClause(p[2]+"("+p[0]+")", p[3])
	}},
	{`move (.*) (before|after) (.*)`, func(e *editor, p []string) {
		e.insert(e.at(p[0]).code, p[1], p[2])
		e.at(p[0]).code = ""
	}},
	{`make the loop at (.*) 'seq'`, func(e *editor, p []string) {
		line := e.at(p[0])
		line.code = regexp.MustCompile(` (gang|worker|vector|independent|auto)\b`).ReplaceAllString(line.code, "")
		e.addClause("seq", p[0])
	}},
	{`give the region at (.*) '(num_gangs.*)'`, func(e *editor, p []string) {
		line := e.at(p[0])
		line.code = regexp.MustCompile(`num_gangs\(\w+\)`).ReplaceAllString(line.code, "")
		e.addClause(p[1], p[0])
	}},
	{`make '(.*)' the subscript of '(\w+)' at (.*)`, func(e *editor, p []string) {
		e.replace(p[2], `\b`+p[1]+`\[[^\]]*\]`, p[1]+"["+p[0]+"]")
	}},
	{`make '(.*)' the (destination|source|size) at (.*)`, func(e *editor, p []string) {
		e.editCall(p[2], func(arguments []string) { arguments[argumentIndex(p[1], arguments)] = p[0] })
	}},
	{`pass the (destination|source) through '(\w+)' at (.*)`, func(e *editor, p []string) {
		e.editCall(p[2], func(arguments []string) {
			i := argumentIndex(p[0], arguments)
			arguments[i] = p[1] + "(" + arguments[i] + ")"
		})
	}},
	{`swap the first two arguments at (.*)`, func(e *editor, p []string) {
		e.editCall(p[0], func(arguments []string) { slices.Reverse(arguments[:2]) })
	}},
	{`remove the call of '(\w+)' at (.*)`, func(e *editor, p []string) { e.replace(p[1], p[0]+`\(.*\)`, "") }},
	{`remove the directive at (.*)`, func(e *editor, p []string) { e.replace(p[0], `^#pragma acc .*`, "") }},
}

func argumentIndex(role string, arguments []string) int {
	return min(slices.Index([]string{"destination", "source", "size"}, role), len(arguments)-1)
}

// spaced returns a pattern for some code, which reports spell with no blanks.
func spaced(code string) string {
	var characters []string
	for _, c := range code {
		characters = append(characters, regexp.QuoteMeta(string(c)))
	}
	return strings.Join(characters, " *")
}

var lineReference = regexp.MustCompile(`(?:line |(\S+):)(\d+)$`)

// from returns the lines from the one that the end of a phrase names.
func (e *editor) from(place string) []sourceLine {
	match := lineReference.FindStringSubmatch(place)
	if match == nil {
		e.t.Fatalf("%q names no line", place)
	}
	file := e.file
	if match[1] != "" {
		file = match[1]
	}
	number, _ := strconv.Atoi(match[2])
	return e.files[file][number-1:]
}

func (e *editor) at(place string) *sourceLine { return &e.from(place)[0] }

func (e *editor) insert(code, side, place string) {
	line := e.at(place)
	if strings.HasPrefix(place, "the end of") {
		line = e.closingBrace(place)
	} else if strings.HasPrefix(place, "the loop") && side == "after" {
		line = e.endOfLoop(place)
	}
	if side == "before" {
		line.before = append(line.before, code)
	} else {
		line.after = append(line.after, code)
	}
}

func (e *editor) closingBrace(place string) *sourceLine {
	lines, depth := e.from(place), 0
	for i, line := range lines {
		depth += strings.Count(line.code, "{") - strings.Count(line.code, "}")
		if depth == 0 && strings.Contains(line.code, "}") {
			return &lines[i]
		}
	}
	e.t.Fatalf("there is no %s", place)
	return nil
}

func (e *editor) endOfLoop(place string) *sourceLine {
	lines := e.from(place)
	for !strings.HasSuffix(lines[0].code, ";") {
		if strings.HasSuffix(lines[0].code, "{") {
			return e.closingBrace(place)
		}
		lines = lines[1:]
	}
	return &lines[0]
}

func (e *editor) addClause(clause, place string) {
	lines := e.from(place)
	for strings.HasSuffix(lines[0].code, `\`) {
		lines = lines[1:]
	}
	lines[0].code += " " + clause
}

func (e *editor) replace(place, pattern, replacement string) {
	line, expression := e.at(place), regexp.MustCompile(pattern)
	if !expression.MatchString(line.code) {
		e.t.Fatalf("%s is %q, which does not match %q", place, line.code, pattern)
	}
	line.code = expression.ReplaceAllString(line.code, replacement)
}

var libraryCall = regexp.MustCompile(`^(.*\bacc_\w+\()(.*)(\);)$`)

func (e *editor) editCall(place string, edit func(arguments []string)) {
	line := e.at(place)
	call := libraryCall.FindStringSubmatch(line.code)
	if call == nil {
		e.t.Fatalf("%s is %q, which calls no library routine", place, line.code)
	}
	arguments := strings.Split(call[2], ", ")
	edit(arguments)
	line.code = call[1] + strings.Join(arguments, ", ") + call[3]
}
