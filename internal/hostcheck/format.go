package hostcheck

import "strings"

// conversion is one conversion specification of printf, such as %-8.*ls.
type conversion struct {
	// stars is the number of arguments that give the width and the precision.
	stars                int
	hasPrecision, isWide bool
	// letter is 0 where the format ends too soon.
	letter byte
}

// cutConversion reads a specification from just after its %.
func cutConversion(format string) (c conversion, rest string) {
	rest = strings.TrimLeft(format, "-+ #'0123456789*.hlLjzt")
	options := format[:len(format)-len(rest)]
	c.stars = strings.Count(options, "*")
	c.hasPrecision = strings.Contains(options, ".")
	c.isWide = strings.Contains(options, "l")
	if rest == "" {
		return c, ""
	}
	c.letter = rest[0]
	return c, rest[1:]
}

// printedStrings returns the indexes, among the arguments after a format, of the strings that it prints whole.
// It gives up at an argument that is chosen by number, as in %2$s.
func printedStrings(format string) (indexes []int) {
	next := 0
	for {
		_, specification, found := strings.Cut(format, "%")
		c, rest := cutConversion(specification)
		if !found || c.letter == '$' {
			return indexes
		}
		next += c.stars
		if c.letter == 's' && !c.hasPrecision && !c.isWide {
			indexes = append(indexes, next)
		}
		if c.letter != '%' && c.letter != 'm' {
			next++
		}
		format = rest
	}
}
