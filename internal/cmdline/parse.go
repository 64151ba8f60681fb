package cmdline

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"accgo/internal/device"
)

// Parse reads the arguments, and then extra, which holds more of them in the form of a response file.
func Parse(arguments []string, extra string) (*Line, error) {
	line := &Line{OpenACC: true, Devices: []device.Kind{device.Multicore}}
	line.Compiler, arguments = cutCompiler(arguments)
	for _, words := range [][]string{arguments, SplitWords(extra)} {
		words, err := expandResponseFiles(words, nil)
		if err != nil {
			return nil, err
		}
		line.IsFortran = line.IsFortran || len(line.Compiler) == 0 && mentionsFortran(words)
		if err := line.parse(words); err != nil {
			return nil, err
		}
	}
	for _, in := range line.Inputs {
		if in.Path == "-" && in.Language == "" && line.Mode == Preprocess && line.language == "" {
			in.Language = "c"
		}
	}
	line.settleLanguages()
	line.settleSanitizer()
	line.settleArmCore()
	if line.NVHPC {
		if len(line.Compiler) == 0 {
			line.arguments = slices.Insert(line.arguments, 0, argument{words: line.leniencies(), audience: onlyClang})
		}
		if line.LinksLibC() {
			// As nvc does.
			line.arguments = append(line.arguments, argument{words: []string{"-lm"}, skip: everyStep})
		}
	}
	line.settleGPU()
	return line, nil
}

// settleLanguages decides what a file of C is to c++. A real compiler takes it for C++, and so does a command that
// names a version of that language. Otherwise each file is in the language of its extension.
func (l *Line) settleLanguages() {
	l.IsCXX = l.IsCXX || len(l.Compiler) > 0 && isCXXCompiler(l.Compiler[len(l.Compiler)-1])
	namesCXX := slices.ContainsFunc(l.Flags(HostStep), func(word string) bool {
		return strings.HasPrefix(word, "-std=") && strings.Contains(word, "++")
	})
	for _, in := range l.Inputs {
		in.needsLanguage = in.needsLanguage && in.SourceLanguage() == "c" && l.IsCXX
		if in.needsLanguage && (namesCXX || len(l.Compiler) > 0) {
			in.Language, in.needsLanguage = strings.TrimSuffix("c++-"+in.Language, "-c"), false
		}
	}
}

func (l *Line) parse(words []string) error {
	for len(words) > 0 {
		switch word := words[0]; {
		case word == "--":
			for _, path := range words[1:] {
				l.addInput(path)
			}
			return nil
		case word == "-" || !strings.HasPrefix(word, "-"):
			l.addInput(word)
			words = words[1:]
		default:
			count, err := l.addOption(words)
			if err != nil {
				return err
			}
			words = words[count:]
		}
	}
	return nil
}

func (l *Line) addInput(path string) {
	if path != "-" && strings.HasPrefix(path, "-") {
		path = "./" + path
	}
	in := &Input{Path: path, Language: l.language}
	if l.language == "" || l.language == "none" {
		in.Language, in.needsLanguage = languageOfExtension[filepath.Ext(path)], true
		if l.IsFortran {
			in.Language = cmp.Or(in.Language, fortranLanguage(path))
		}
	}
	l.Inputs = append(l.Inputs, in)
	l.arguments = append(l.arguments, argument{words: []string{path}, skip: everyStep, input: in})
}

// addOption takes the option that words start with, and returns the number of words that it has.
func (l *Line) addOption(words []string) (int, error) {
	found, value, count := l.findOption(words)
	row := found.row
	if count > len(words) {
		return 0, fmt.Errorf("argument to '%s' is missing (expected 1 value)", words[0])
	}
	use := &optionUse{value: value, becomes: row.becomes}
	use.argument = argument{words: words[:count], skip: row.skip, audience: row.audience}
	l.Mode = max(l.Mode, row.mode)
	l.NVHPC = l.NVHPC || found.dialect == nvhpc
	if row.apply != nil {
		if err := row.apply(l, use); err != nil {
			return 0, err
		}
	}
	switch {
	case use.becomes != "":
		return count, l.parse(strings.Fields(use.becomes))
	case row.loses != "":
		l.WarnIgnored(words[0], row.loses)
	case l.passesOn(found, use):
		l.arguments = append(l.arguments, use.argument)
	}
	return count, nil
}

// passesOn reports whether an option stays on the command line, for clang or for a launcher's real compiler.
func (l *Line) passesOn(found spelling, use *optionUse) bool {
	isOurs := found.row.help != "" || use.own
	isForGCC := found.dialect == gcc && len(l.Compiler) > 0
	return !isOurs || isForGCC || found.row.mode == Version
}
