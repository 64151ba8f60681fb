package pptext

import (
	"bytes"
	"slices"
	"testing"
)

func FuzzText(f *testing.F) {
	f.Add([]byte("# 1 \"a\\\\b.c\" 1\n#pragma acc loop N /* c */\n#define __X 1\ndouble restrict *p; inline f() {}\n"),
		[]byte("# 1 \"a\\\\b.c\"\n#pragma acc loop 4\n"))
	f.Add([]byte("_Pragma(\"acc\") #pra\\\r\ngma // \\\n'\\"), []byte("#line 7\n# pragma"))
	f.Fuzz(func(t *testing.T, plain, expanded []byte) {
		MayMakeDirective(plain)
		HasBareInline(plain)
		HasAlias(plain)
		OutsideHeaders(plain)
		Files(plain)
		Inclusions(plain, "a.h")
		ReservedMacros(plain)
		FirstLineMarker(plain)
		BlankMisplacedRestrict(slices.Clone(plain))
		for _, pragma := range Pragmas(plain) {
			pragma.Identifiers()
		}
		result := Expand(plain, Expansions(Pragmas(plain), Pragmas(expanded)))
		if bytes.Count(result, []byte{'\n'}) != bytes.Count(plain, []byte{'\n'}) {
			t.Fatalf("expanding the pragmas of %q moves its lines: %q", plain, result)
		}
	})
}
