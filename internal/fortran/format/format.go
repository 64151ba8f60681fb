// Package format turns the FORMAT of an output statement into that of printf, which is all that a GPU has. The values
// come out the same, but not always in the same columns or notation.
package format

import (
	"regexp"
	"strconv"
	"strings"
)

// Item is the type of a value to print.
type Item uint8

const (
	// Integer is given to printf as a long, Single and Double as a double, Logical as its letter, and String as a
	// string of C's.
	Integer Item = iota
	Single
	Double
	Logical
	String
)

// Format is the state of one statement.
type Format struct {
	// edits is empty for list-directed output.
	edits []edit
	next  int
	last  Item
}

// edit is an edit descriptor: some text, or a letter with a width and a number of digits, either of which may be empty.
type edit struct{ text, letter, width, digits string }

// List returns the format of PRINT *.
func List() *Format { return &Format{} }

// mostEdits limits a format once its repetitions are written out.
const mostEdits = 1000

var token = regexp.MustCompile(`^(?i)[ ,]*(\d*|\*) *(?:([()/])|'((?:[^']|'')*)'|"((?:[^"]|"")*)"|` +
	`(x)|(es|en|[aifedgl]) *(\d*)(?:\.(\d+))?(?:e\d+)?)`)

// Parse returns nil for a format that printf has nothing like.
func Parse(text string) *Format {
	type group struct{ start, count int }
	f, open := &Format{}, []group{}
	for {
		match := token.FindStringSubmatch(text)
		if match == nil || len(open) == 0 && match[2] != "(" {
			return nil
		}
		text = text[len(match[0]):]
		count, _ := strconv.Atoi(match[1])
		repeated := group{len(f.edits), max(count, 1)}
		switch match[2] {
		case "(":
			open = append(open, repeated)
			continue
		case ")":
			repeated, open = open[len(open)-1], open[:len(open)-1]
		default:
			f.edits = append(f.edits, editOf(match))
		}
		once := f.edits[repeated.start:]
		if repeated.count > mostEdits || len(f.edits)+len(once)*repeated.count > mostEdits {
			return nil
		}
		for range repeated.count - 1 {
			f.edits = append(f.edits, once...)
		}
		if len(open) == 0 {
			// This keeps it from being taken for list-directed output.
			f.edits = append(f.edits, edit{})
			return f
		}
	}
}

func editOf(match []string) edit {
	switch {
	case match[2] == "/":
		return edit{text: "\n"}
	case match[5] != "":
		return edit{text: " "}
	}
	text := strings.ReplaceAll(match[3], "''", "'") + strings.ReplaceAll(match[4], `""`, `"`)
	return edit{strings.ReplaceAll(text, "%", "%%"), strings.ToLower(match[6]), strings.TrimLeft(match[7], "0"), match[8]}
}

var plainConversions = map[Item]string{Integer: "ld", Single: ".9g", Double: ".17g", Logical: "c", String: "s"}

// Next returns the part of printf's format up to and including the conversion of an item.
func (f *Format) Next(item Item) string {
	if len(f.edits) == 0 {
		separator := " "
		if item == String && f.last == String {
			separator = ""
		}
		f.last = item
		return separator + "%" + plainConversions[item]
	}
	text := f.skipText()
	if f.next == len(f.edits) {
		// The format starts again, on a new line.
		f.next = 0
		text += "\n" + f.skipText()
	}
	if f.next == len(f.edits) {
		return text + "%" + plainConversions[item]
	}
	f.next++
	return text + f.edits[f.next-1].conversion(item)
}

func (f *Format) skipText() (text string) {
	for ; f.next < len(f.edits) && f.edits[f.next].letter == ""; f.next++ {
		text += f.edits[f.next].text
	}
	return text
}

func (e edit) conversion(item Item) string {
	switch {
	case item == String && e.width != "":
		return "%" + e.width + "." + e.width + "s"
	case e.digits == "" || item == Logical || item == String:
		return "%" + e.width + plainConversions[item]
	case item == Integer:
		return "%" + e.width + "." + e.digits + "ld"
	case e.letter == "f":
		return "%#" + e.width + "." + e.digits + "f"
	case e.letter == "g":
		return "%" + e.width + "." + e.digits + "G"
	}
	return "%" + e.width + "." + e.digits + "E"
}

// End returns the rest of printf's format.
func (f *Format) End() string { return f.skipText() + "\n" }
