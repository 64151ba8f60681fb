package cmdline

import (
	"fmt"
	"io"
	"strings"
)

// Entry describes an option or a variable. In Meaning, backquotes surround literal text.
type Entry struct {
	Names   []string
	Meaning string
}

// Section is a part of the reference, which --help, the manual page and the documentation share.
type Section struct {
	Title   string
	Entries []Entry
}

var environment = []Entry{
	{[]string{"ACCGO_CLANG"}, "The clang to run, version 19 or later. " +
		"The default is the highest `clang-NN` on `PATH`, and then `clang`"},
	{[]string{"ACCGO_FLANG"}, "The flang to run, which must be version 22. The default is `flang-22`, and then `flang`"},
	{[]string{"ACCGO_FLAGS"}, "Options to add after those of the command line, quoted as in a response file"},
	{[]string{"ACCGO_CACHE"}, "The folder that keeps the built runtime. " +
		"The default is `accgo` in the user's cache folder, or with no writable home a private folder in `TMPDIR`"},
	{[]string{"ACCGO_VERIFY=1"}, "Check the IR after every pass"},
}

// Reference describes the options that are not clang's, and the environment.
func Reference() []Section {
	return []Section{
		{"Options", describe(options)},
		{"NVHPC options", describe(nvhpcOptions)},
		{"GCC options", describe(gccOptions)},
		{"Fortran options", describe(fortranOptions)},
		{"Environment", environment},
	}
}

func describe(rows []option) []Entry {
	var entries []Entry
	for _, row := range rows {
		entry := Entry{Names: strings.Fields(row.usage), Meaning: row.help}
		switch {
		case row.becomes != "" && row.help == "":
			entry.Meaning = "The same as `" + row.becomes + "`"
		case row.loses != "":
			entry.Meaning = "Ignored with a warning: " + row.loses
		case row.help == "":
			continue
		}
		if row.usage == "" {
			entry.Names = strings.Fields(strings.NewReplacer("*", "...", ":", "").Replace(row.spellings))
		}
		entries = append(entries, entry)
	}
	return entries
}

// PrintHelp describes accgo's own options.
func PrintHelp(out io.Writer) {
	fmt.Fprint(out, `OVERVIEW: accgo-cc, accgo-c++ and accgo-fc, compilers of C, C++ and Fortran that run OpenACC

USAGE: accgo-cc [options] file...
       accgo-c++ [options] file...
       accgo-fc [options] file...
       accgo-cc COMPILER [options] file...

Every option that is not listed here is clang's, or for Fortran flang's.
With a COMPILER, files that have no use for OpenACC go to it.
`)
	for _, section := range Reference() {
		fmt.Fprintf(out, "\n%s:\n", strings.ToUpper(section.Title))
		for _, entry := range section.Entries {
			names := strings.Join(entry.Names, ", ")
			if len(names) >= namesWidth {
				printWrapped(out, "  ", "  ", names)
				names = ""
			}
			meaning := strings.ReplaceAll(entry.Meaning, "`", "")
			printWrapped(out, fmt.Sprintf("  %-*s", namesWidth, names), strings.Repeat(" ", 2+namesWidth), meaning)
		}
	}
}

const (
	namesWidth = 24
	helpWidth  = 110
)

func printWrapped(out io.Writer, firstIndent, indent, text string) {
	line := firstIndent
	for word := range strings.FieldsSeq(text) {
		if len(line)+len(word) > helpWidth {
			fmt.Fprintln(out, strings.TrimRight(line, " "))
			line = indent
		}
		line += word + " "
	}
	fmt.Fprintln(out, strings.TrimRight(line, " "))
}
