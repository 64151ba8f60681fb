package pptext

import "testing"

func TestMayMakeDirective(t *testing.T) {
	for source, want := range map[string]bool{
		"#pragma acc loop":                         true,
		"%: pragma\tacc":                           true,
		"#pragma/* a\nb */acc loop":                true,
		"#pra\\\ngma a\\ \r\ncc loop":              true,
		"#pragma a??/\ncc loop":                    true,
		`_Pragma ( " acc loop")`:                   true,
		`_Pragma(L"acc loop")`:                     true,
		`_Pragma("/**/acc loop")`:                  true,
		"#define DO(x) _Pragma(#x)":                true,
		"#define ALIAS _Pragma":                    true,
		"__pragma(acc loop)":                       true,
		"char *s = \"/*\";\n#pragma acc loop\n":    true,
		"// /*\n#pragma acc loop\n":                true,
		"#if 0\nit's\n#endif\n#pragma acc loop\n":  true,
		"char q = '\"'; /* \" */ #pragma acc loop": true,

		"int acc;":                         false,
		"#pragma once\nacc = 1;":           false,
		"#pragma accuracy":                 false,
		"/* #pragma acc loop, _Pragma */":  false,
		`_Pragma("GCC diagnostic push")`:   false,
		"int my_Pragma(int), pragmatic;\\": false,
	} {
		if got := MayMakeDirective([]byte(source)); got != want {
			t.Errorf("%q gives %v", source, got)
		}
	}
}
