package mark

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"accgo/internal/diag"
	"accgo/internal/token"
)

var messageLine = regexp.MustCompile(`(?m)^(.*):(\d+):(\d+): (error|fatal error|note): (.*)$`)

// message is an error of clang's, with the tokens of its own place and then of its notes.
type message struct {
	text   string
	places []place
}

type place struct {
	at     token.Pos
	column int
}

// Explain reports what clang has printed of the marked text, in terms of the directives.
func (m *Marked) Explain(report *token.Reporter, stderr string) {
	finder := token.NewFinder(m.file)
	var messages []message
	for _, match := range messageLine.FindAllStringSubmatch(stderr, -1) {
		if match[4] != "note" {
			messages = append(messages, message{text: match[5]})
		}
		line, _ := strconv.Atoi(match[2])
		column, _ := strconv.Atoi(match[3])
		for _, at := range finder.Find(match[1], line, column) {
			if last := len(messages) - 1; last >= 0 {
				messages[last].places = append(messages[last].places, place{at, column})
			}
		}
	}
	for _, message := range messages {
		m.explain(report, message)
	}
	if len(messages) == 0 {
		report.Errorf(m.file.Code.Start, "clang could not compile the file with its directives: %s", stderr)
	}
}

func (m *Marked) explain(report *token.Reporter, e message) {
	for _, p := range e.places {
		if i := slices.IndexFunc(m.sites, func(site *Site) bool { return site.Pragma == p.at }); i >= 0 {
			m.explainAtSite(report, m.sites[i], p.column, e.text)
			return
		}
	}
	at := m.file.Code.Start
	if len(e.places) > 0 {
		at = e.places[0].at
	}
	// Most likely the file is wrong as it is, and clang's own message will be shown.
	d := diag.Errorf(m.file.Position(at), "%s", e.text)
	d.AboutC = true
	report.List.Add(d)
}

// needs says what the functions for private copies ask of a class.
var needs = map[Role]string{
	Construct: "a private copy of this needs a public constructor: a copy constructor for 'firstprivate', " +
		"and else one with no arguments",
	Destroy:  "a private copy of this needs a public destructor",
	Identity: NeedsIdentity,
}

// NeedsIdentity is the message for a class whose copies in a reduction have nothing to start from.
const NeedsIdentity = "a class that has the operator of a reduction needs a constructor for each copy to start " +
	"from: one that takes 1 for '*', one with no arguments for '+' and '^', and else a copy constructor"

func (m *Marked) explainAtSite(report *token.Reporter, site *Site, column int, text string) {
	after, _ := slices.BinarySearch(m.columns[site], column+1)
	at := site.At
	if strings.HasPrefix(text, "cannot jump") {
		text = fmt.Sprintf("cannot branch into an OpenACC '%s' construct", site.Kind)
	} else if after > 0 {
		part := site.Parts[after-1]
		at, text = part.At, cmp.Or(needs[part.Role], text)
	}
	// The parts of a variable repeat its name.
	isSaid := func(d diag.Diagnostic) bool { return d.Position == m.file.Position(at) }
	if !slices.ContainsFunc(report.List, isSaid) {
		report.Errorf(at, "%s", text)
	}
}
