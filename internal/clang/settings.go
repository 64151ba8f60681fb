package clang

import (
	"fmt"
	"slices"
	"strings"

	"accgo/internal/cmdline"
)

// Settings is the command line of clang's compiler proper. There the target's defaults are filled
// in, and options that override each other are resolved.
type Settings []string

// ReadSettings finds the settings in what clang prints under -v.
func ReadSettings(verbose string) (Settings, error) {
	_, rest, _ := strings.Cut(verbose, " -cc1 ")
	command, version, found := strings.Cut(rest, "\nclang -cc1 version ")
	if !found || !isSupported(version) {
		return nil, fmt.Errorf("directives need clang %d or later; %s", oldestVersion, installAdvice)
	}
	return cmdline.SplitWords(command), nil
}

// Has reports whether a flag is set.
func (s Settings) Has(flag string) bool { return slices.Contains(s, flag) }

// Last returns the last of some flags that is set, and whether there is one.
func (s Settings) Last(flags ...string) (string, bool) {
	for _, word := range slices.Backward(s) {
		if slices.Contains(flags, word) {
			return word, true
		}
	}
	return "", false
}

// Joined returns the value of the last option that starts with prefix, and whether there is one.
func (s Settings) Joined(prefix string) (string, bool) {
	for _, word := range slices.Backward(s) {
		if value, found := strings.CutPrefix(word, prefix); found {
			return value, true
		}
	}
	return "", false
}

// AllJoined returns the value of each option that starts with prefix.
func (s Settings) AllJoined(prefix string) (values []string) {
	for _, word := range s {
		if value, found := strings.CutPrefix(word, prefix); found {
			values = append(values, value)
		}
	}
	return values
}

// Separate returns the word after an option, or nothing.
func (s Settings) Separate(option string) string {
	if i := slices.Index(s, option); i >= 0 && i+1 < len(s) {
		return s[i+1]
	}
	return ""
}
