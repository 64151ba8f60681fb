package pptext

import "testing"

func TestBlankMisplacedRestrict(t *testing.T) {
	for text, want := range map[string]string{
		"void f(double restrict *a, __restrict const int* b);": "void f(double          *a,            const int* b);",
		"int *p; int restrict *q;":                             "int *p; int          *q;",
		"int *restrict *a, *const restrict *b, c[restrict *];": "",
		`pointer restrict a = "x restrict *";`:                 "",
		"int restricted * 2;":                                  "",
	} {
		got := []byte(text)
		places := BlankMisplacedRestrict(got)
		if want == "" && (len(places) > 0 || string(got) != text) || want != "" && string(got) != want {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestHasBareInline(t *testing.T) {
	for source, want := range map[string]bool{
		"inline int f(void) {}":                        true,
		"static int x;\ndouble inline f(void) {}":      true,
		"static\ninline int f(void) {}":                false,
		"inline extern int f(void);":                   false,
		"/* inline */ // inline\nchar *s = \"inline\"": false,
		"#define INLINE inline\nstatic int x;":         true,
		"#define INLINE static inline\nint noinline;":  false,
	} {
		if HasBareInline([]byte(source)) != want {
			t.Errorf("%q: want %v", source, want)
		}
	}
}
