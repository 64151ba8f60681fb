package diag

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// The terminal styles that clang uses.
const (
	styleReset   = "\x1b[0m"
	styleBold    = "\x1b[1m"
	styleCaret   = "\x1b[0;1;32m"
	styleFix     = "\x1b[0;32m"
	StyleError   = "\x1b[0;1;31m"
	StyleWarning = "\x1b[0;1;35m"
	styleNote    = "\x1b[0;1;36m"
	styleRemark  = "\x1b[0;1;34m"
)

var severities = [...]struct{ label, style string }{
	Note:    {"note: ", styleNote},
	Warning: {"warning: ", StyleWarning},
	Error:   {"error: ", StyleError},
	Remark:  {"remark: ", styleRemark},
}

const (
	tabWidth       = 8
	minGutterWidth = 5
)

// Printer writes diagnostics in clang's format.
type Printer struct {
	Out   io.Writer
	Color bool
}

// Print writes a diagnostic and its notes. One that has no file is put down to the program.
func (p Printer) Print(d Diagnostic) {
	message := printable(d.Message)
	switch {
	case d.Name != "" && d.Severity == Error:
		message += " [-Werror,-W" + d.Name + "]"
	case d.Name != "":
		message += " [-W" + d.Name + "]"
	}
	if d.Severity != Note {
		message = p.styled(styleBold, message)
	}
	severity := severities[d.Severity]
	place := p.styled(styleBold, location(d.Position)+": ")
	fmt.Fprintf(p.Out, "%s%s%s\n", place, p.styled(severity.style, severity.label), message)
	if d.Position.Text != "" && d.Position.Column > 0 {
		p.printSnippet(d.Position, d.Fix)
	}
	for _, note := range d.Notes {
		note.Severity = Note
		p.Print(note)
	}
}

// PrintTotals writes the line that ends a file's diagnostics, if it had any.
func (p Printer) PrintTotals(warnings, errors int) {
	var counts []string
	if warnings > 0 {
		counts = append(counts, counted(warnings, "warning"))
	}
	if errors > 0 {
		counts = append(counts, counted(errors, "error"))
	}
	if len(counts) > 0 {
		fmt.Fprintf(p.Out, "%s generated.\n", strings.Join(counts, " and "))
	}
}

func counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return strconv.Itoa(n) + " " + noun + "s"
}

func location(at Position) string {
	switch {
	case at.File == "":
		return "accgo-cc"
	case at.Line == 0:
		return at.File
	case at.Column == 0:
		return fmt.Sprintf("%s:%d", at.File, at.Line)
	}
	return fmt.Sprintf("%s:%d:%d", at.File, at.Line, at.Column)
}

func (p Printer) printSnippet(at Position, fix string) {
	text := strings.TrimSuffix(at.Text, "\r")
	start := min(at.Column-1, len(text))
	end := min(start+max(at.Length, 0), len(text))
	startColumn := displayWidth(printable(text[:start]))
	endColumn := displayWidth(printable(text[:end]))

	number := strconv.Itoa(at.Line)
	gutterWidth := max(minGutterWidth, len(number)+1)
	indent := strings.Repeat(" ", gutterWidth) + " | " + strings.Repeat(" ", startColumn)
	underline := "^" + strings.Repeat("~", max(endColumn-startColumn-1, 0))
	fmt.Fprintf(p.Out, "%*s | %s\n", gutterWidth, number, printable(text))
	fmt.Fprintf(p.Out, "%s%s\n", indent, p.styled(styleCaret, underline))
	if fix != "" {
		fmt.Fprintf(p.Out, "%s%s\n", indent, p.styled(styleFix, printable(fix)))
	}
}

func (p Printer) styled(style, text string) string {
	if !p.Color {
		return text
	}
	return style + text + styleReset
}

// printable expands tabs, and spells out the bytes that would garble a terminal.
func printable(text string) string {
	var out strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		switch {
		case r == '\t':
			out.WriteString(strings.Repeat(" ", tabWidth-displayWidth(out.String())%tabWidth))
		case r == utf8.RuneError && size == 1:
			fmt.Fprintf(&out, "<%02X>", text[0])
		case !unicode.IsGraphic(r):
			fmt.Fprintf(&out, "<U+%04X>", r)
		default:
			out.WriteRune(r)
		}
		text = text[size:]
	}
	return out.String()
}

// displayWidth counts the terminal columns of printable text.
func displayWidth(text string) int {
	width := 0
	for _, r := range text {
		switch {
		case r < utf8.RuneSelf:
			width++
		case unicode.In(r, unicode.Han, unicode.Hangul, unicode.Hiragana, unicode.Katakana):
			width += 2
		case !unicode.Is(unicode.Mn, r):
			width++
		}
	}
	return width
}
