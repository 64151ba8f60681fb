package token

import (
	"maps"
	"strings"
)

const commonKeywords = `auto break case char const continue default do double else enum extern float
	for goto if int long register return short signed sizeof static struct switch typedef union
	unsigned void volatile while _Alignas _Alignof _Atomic _Bool _Complex _Generic _Noreturn
	_Static_assert _Thread_local _BitInt _Float16 __fp16 __bf16 __float128 __ibm128 __int128
	__int128_t __uint128_t __builtin_va_list __auto_type __label__ __real__ __imag__ __extension__
	__attribute__ _Nullable _Nonnull _Null_unspecified`

var alternateKeywords = map[string]string{
	"__alignof": "_Alignof", "__alignof__": "_Alignof",
	"__asm": "asm", "__asm__": "asm",
	"__attribute": "__attribute__",
	"__complex":   "_Complex", "__complex__": "_Complex",
	"__const": "const", "__const__": "const",
	"__imag": "__imag__", "__real": "__real__",
	"__inline": "inline", "__inline__": "inline",
	"__restrict": "restrict", "__restrict__": "restrict",
	"__signed": "signed", "__signed__": "signed",
	"__thread": "_Thread_local",
	"__typeof": "typeof", "__typeof__": "typeof",
	"__typeof_unqual": "typeof_unqual", "__typeof_unqual__": "typeof_unqual",
	"__volatile": "volatile", "__volatile__": "volatile",
	"_ExtInt": "_BitInt",
}

var c23Keywords = map[string]string{
	"alignas": "_Alignas", "alignof": "_Alignof", "bool": "_Bool", "constexpr": "constexpr",
	"false": "false", "nullptr": "nullptr", "static_assert": "_Static_assert",
	"thread_local": "_Thread_local", "true": "true", "typeof": "typeof", "typeof_unqual": "typeof_unqual",
}

// Dialect is the version of C that -std= names, or C++. Of C++'s own keywords, the lexer needs to know none.
type Dialect struct{ C99, C23, GNU, CXX bool }

// ParseDialect reads the value of -std=. The empty string is clang's default.
func ParseDialect(standard string) Dialect {
	hasSuffix := func(suffixes ...string) bool {
		for _, suffix := range suffixes {
			if strings.HasSuffix(standard, suffix) {
				return true
			}
		}
		return false
	}
	return Dialect{
		C99: !hasSuffix("89", "90", "199409"),
		C23: hasSuffix("2x", "23", "2y", "2024"),
		GNU: standard == "" || strings.HasPrefix(standard, "gnu"),
	}
}

// keywords maps each spelling of a keyword to the standard one.
func (d Dialect) keywords() map[string]string {
	keywords := map[string]string{}
	words := commonKeywords
	if d.C99 {
		words += " inline restrict"
	}
	if d.GNU {
		words += " inline asm typeof"
	}
	for word := range strings.FieldsSeq(words) {
		keywords[word] = word
	}
	maps.Copy(keywords, alternateKeywords)
	if d.C23 {
		maps.Copy(keywords, c23Keywords)
	}
	return keywords
}
