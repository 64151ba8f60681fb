package cmdline

import (
	"strings"
	"testing"
)

func mustParse(t *testing.T, command string) *Line {
	t.Helper()
	line, err := Parse(strings.Fields(command), "")
	if err != nil {
		t.Fatal(err)
	}
	return line
}

func TestKnownWordsAreSilent(t *testing.T) {
	for _, command := range []string{
		"-acc=gpu,multicore,noautopar,verystrict,nowait -acc=multi",
		"-gpu=cc80,cc90a,sm_86,ccnative,ccall,ccall-major,cuda12.4,maxregcount:64,fastmath,lineinfo,nordc",
		"-gpu=mem:separate:pinnedalloc,mem:unified:nomanagedalloc,managed:nointercept,loadcache:L1,tripcount:host",
		"-ta=tesla:cc3x,cc2+,cuda9.2,pinned -ta=nvidia,5.0,time,keepptx -target=gpu",
		"-Minfo=acc,inline,intensity,ccff -Mneginfo=vect -Minform=warn -Msafeptr=arg,glob -mp=gpu -mp=nonuma",
		"-tp=px -tp haswell-64 -tp=x86-64 -tp=x86-64-v3 -tp=zen2,skylake -tp=neoverse-v2",
	} {
		if line := mustParse(t, command); len(line.Diagnostics) > 0 {
			t.Errorf("%q draws %v", command, line.Diagnostics)
		}
	}
}

func TestUnknownWords(t *testing.T) {
	for command, want := range map[string]string{
		"-acc=mutlicore":       "unknown word 'mutlicore' in '-acc=mutlicore'; did you mean 'multicore'?",
		"-gpu=cc80,manged":     "did you mean 'managed'?",
		"-gpu=mem:seperate":    "did you mean 'separate'?",
		"-gpu=80":              "unknown word '80'",
		"-gpu=ccx":             "unknown word 'ccx'",
		"-gpu=pinnedalloc":     "unknown word 'pinnedalloc'",
		"-ta=telsa:cc70":       "did you mean 'tesla'?",
		"-Minfo=a":             "ambiguous word 'a' in '-Minfo=a'; did you mean 'accel' or 'all' or 'autoinline'?",
		"-Msafeptr=everything": "the words are all, arg,",
		"-Minform=sever,loud":  "unknown word 'loud'",
		"-mp=gup":              "did you mean 'gpu'?",
		"-tp haswel1":          "in '-tp haswel1'; did you mean 'haswell'?",
	} {
		got := mustParse(t, command).Diagnostics
		if len(got) != 1 || got[0].Name != "acc-unknown-suboption" || !strings.Contains(got[0].Message, want) {
			t.Errorf("%q draws %v, want %q", command, got, want)
		}
	}
}

func TestMemoryModes(t *testing.T) {
	const separate, managed, unified = "", "managed", "unified"
	for command, want := range map[string]string{
		"-acc -gpu=managed":                      managed,
		"-acc -gpu=mem:man":                      managed,
		"-acc=sim -gpu=unified":                  unified,
		"-ta=tesla:unified,managed":              unified,
		"-acc -gpu=managed -gpu=mem:unified":     unified,
		"-acc -gpu=unified,nomanaged":            unified,
		"-acc -gpu=mem:unified -gpu=mem:managed": managed,
		"-acc -gpu=managed,unified,nounified":    managed,
		"-acc -gpu=mem:unified,nounified":        separate,
		"-acc -gpu=managed,unified,mem:separate": separate,
		"-acc=multicore -gpu=mem:unified":        separate,
		"-acc=sim,omptarget -gpu=mem:unified":    separate,
	} {
		line := mustParse(t, command)
		if line.ManagedMemory != (want == managed) || line.UnifiedMemory != (want == unified) {
			t.Errorf("%q: managed is %v and unified is %v", command, line.ManagedMemory, line.UnifiedMemory)
		}
	}
}
