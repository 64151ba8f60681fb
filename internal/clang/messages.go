package clang

import (
	"regexp"
	"strings"
	"sync"

	"accgo/internal/diag"
)

// Message is one of clang's diagnostics, or a run of other lines.
type Message struct {
	// Severity is diag.Note for all that is neither a warning nor an error.
	Severity diag.Severity
	// Summary is what follows "warning: " or "error: " on its line, without colour.
	Summary string
	// Text is all that clang printed: the include stack, the source line and the notes too.
	Text string
	// IsCounted is set if the message is part of the totals, as those about the command line are not.
	IsCounted bool
}

// The patterns are compiled on first use, since most runs of the compiler have no need of them.
var (
	colorCode = lazyPattern(`\x1b\[[0-9;]*m`)
	headline  = lazyPattern(`^(?:\S.*?: )??(warning|error|fatal error|remark|note): (.*)`)
	uncounted = lazyPattern(`^(clang[-\d]*: |fatal error: too many errors)`)
	inModule  = lazyPattern(`<stdin>:\d+:\d+:`)
	totals    = lazyPattern(`^\d+ (warnings?|errors?)( and \d+ errors?)? generated\.$`)
)

func lazyPattern(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

var severityOfLabel = map[string]diag.Severity{"warning": diag.Warning, "error": diag.Error, "fatal error": diag.Error}

// SplitMessages divides clang's standard error into messages, and leaves out the line of totals.
func SplitMessages(stderr string) []Message {
	var messages []Message
	includeStack := ""
	for line := range strings.Lines(stderr) {
		plain := strings.TrimSuffix(colorCode().ReplaceAllString(line, ""), "\n")
		match := headline().FindStringSubmatch(plain)
		switch {
		case strings.HasPrefix(plain, "In file included from "):
			includeStack += line
			continue
		case totals().MatchString(plain):
			// The code that ends the colour of the line before stands at the start of this one.
			line = strings.Join(colorCode().FindAllString(line, -1), "")
		}
		switch {
		case match != nil && match[1] != "note":
			messages = append(messages, Message{
				Severity:  severityOfLabel[match[1]],
				Summary:   match[2],
				IsCounted: !uncounted().MatchString(plain),
			})
		case len(messages) == 0:
			messages = append(messages, Message{})
		}
		messages[len(messages)-1].Text += includeStack + line
		includeStack = ""
	}
	return messages
}

// WithoutModulePosition puts a file's name in place of a position in its LLVM IR, which the user never sees.
func WithoutModulePosition(line, file string) string {
	return inModule().ReplaceAllLiteralString(line, file+":")
}

// AsError returns a warning as -Werror would have printed it.
func (m Message) AsError() Message {
	m.Severity = diag.Error
	m.Text = strings.Replace(m.Text, diag.StyleWarning, diag.StyleError, 1)
	m.Text = strings.Replace(m.Text, "warning: ", "error: ", 1)
	m.Text = strings.Replace(m.Text, " [-W", " [-Werror,-W", 1)
	return m
}
