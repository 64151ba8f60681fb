package text

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"
)

const sample = `; ModuleID = 'a "b".c'
source_filename = "a;b.c"
target triple = "x86_64-pc-linux-gnu"

module asm "nop # }"

%struct.s = type <{ [8 x i64], i8 }>
$f = comdat any

@.str = private unnamed_addr constant [6 x i8] c"%s;{\0A\00", align 1, !dbg !0
@"odd \22name\22" = thread_local(initialexec) global ptr addrspace(256) null, section "a,b", align 8
@p = internal constant ptr getelementptr inbounds nuw (i8, ptr @table, i64 12), align 8
@table = external global [0 x %struct.s], align 16
@near = alias i32, getelementptr (i8, ptr @table, i64 4)
@chosen = dso_local ifunc void (i32), ptr @f

; Function Attrs: nounwind
define internal noundef range(i32 0, 9) i32 @f(ptr byval(%struct.s) align 8 %s, ...) #3 personality ptr @g !dbg !7 {
  switch i32 0, label %default [
    i32 1, label %"a b"
  ], !dbg !9

default:                                          ; preds = %0 }
  invoke void @g(i8 0)
          to label %"a b" unwind label %cleanup

"a b":
  ret i32 0

cleanup:
  %1 = landingpad { ptr, i32 }
          cleanup
          catch ptr null
  unreachable
}

declare !dbg !8 void @g(i8 signext)

attributes #3 = { nounwind memory(argmem: read) "target-cpu"="x86-64" "frame" }

!llvm.dbg.cu = !{!7}
!9 = !{!9, null, i32 1, !"a, b", !{!0, !7}}
!7 = distinct !DISubprogram(name: "f, line: 1", line: 12, spFlags: DISPFlagLocalToUnit | DISPFlagDefinition)
!0 = !{}
`

func mustParse(t *testing.T, source string) *Module {
	t.Helper()
	m, err := Parse(source)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func mustReadBody(t *testing.T, f *Function) []*Block {
	t.Helper()
	blocks, err := f.ReadBody()
	if err != nil {
		t.Fatal(err)
	}
	return blocks
}

func expect[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}

func TestGlobals(t *testing.T) {
	m := mustParse(t, sample)
	var got []string
	for _, g := range m.Globals {
		got = append(got, fmt.Sprintf("%s | %s | %s | %s | %s", g.Name, g.Keywords, g.Kind, g.Type, g.Value))
	}
	expect(t, "globals", got, []string{
		`.str | private unnamed_addr | constant | [6 x i8] | c"%s;{\0A\00"`,
		`odd "name" | thread_local(initialexec) | global | ptr addrspace(256) | null`,
		`p | internal | constant | ptr | getelementptr inbounds nuw (i8, ptr @table, i64 12)`,
		`table | external | global | [0 x %struct.s] | `,
		`near |  | alias | i32 | getelementptr (i8, ptr @table, i64 4)`,
		`chosen | dso_local | ifunc | void (i32) | @f`,
	})
	expect(t, "bytes", m.Globals[0].Bytes(), "%s;{\n\x00")
}

func TestFunctions(t *testing.T) {
	m := mustParse(t, sample)
	var got []string
	for _, f := range m.Functions {
		got = append(got, fmt.Sprintf("%s | %s | %s | %v | %d | %v | %v",
			f.Name, f.Keywords, f.ResultType, f.Parameters, f.AttributeGroup, f.Attachments, f.IsDefinition))
	}
	expect(t, "functions", got, []string{
		"f | internal noundef range(i32 0, 9) | i32 | [{ptr byval(%struct.s) align 8 %s}] | 3 | [{dbg !7}] | true",
		"g |  | void | [{i8 signext }] | -1 | [{dbg !8}] | false",
	})

	got = nil
	for _, block := range mustReadBody(t, m.Functions[0]) {
		got = append(got, block.Label+":")
		for _, in := range block.Instructions {
			got = append(got, string(in.Opcode))
		}
	}
	want := []string{":", "switch", "default:", "invoke", "a b:", "ret", "cleanup:", "landingpad", "unreachable"}
	expect(t, "blocks", got, want)
	expect(t, "blocks of a declaration", mustReadBody(t, m.Functions[1]), nil)
}

func TestAttributes(t *testing.T) {
	m := mustParse(t, sample)
	group := m.AttributeGroups[3]
	expect(t, "next group", m.NextAttributeGroup(), 4)
	expect(t, "argument", group.Argument("memory"), "argmem: read")
	expect(t, "value", group.Value("target-cpu"), "x86-64")
	changed := group.Without("nounwind").WithValue("target-cpu", "znver3").WithValue("absent", "1")
	expect(t, "copy", changed.String(), `memory(argmem: read) "target-cpu"="znver3" "frame"`)
	expect(t, "original", group, Attributes{"nounwind", "memory(argmem: read)", `"target-cpu"="x86-64"`, `"frame"`})
}

func TestMetadata(t *testing.T) {
	m := mustParse(t, sample)
	expect(t, "next node", m.NextNode(), 10)
	for name, want := range map[string]Node{
		"!llvm.dbg.cu": {Fields: Fields{{"", "!7"}}},
		"!9":           {Fields: Fields{{"", "!9"}, {"", "null"}, {"", "i32 1"}, {"", `!"a, b"`}, {"", "!{!0, !7}"}}},
		"!7": {"DISubprogram", true, Fields{
			{"name", `"f, line: 1"`}, {"line", "12"}, {"spFlags", "DISPFlagLocalToUnit | DISPFlagDefinition"},
		}},
		"!0": {}, "!8": {}, "": {},
	} {
		expect(t, name, m.Node(name), want)
	}
	expect(t, "field", m.Node("!7").Get("line"), "12")
	expect(t, "absent field", m.Node("!7").Get("file"), "")
}

// summary returns the parts that an instruction has.
func summary(in *Instruction) string {
	parts := []string{strings.TrimSpace(in.Result + " " + string(in.Opcode))}
	add := func(name, value string) {
		if value != "" {
			parts = append(parts, name+" "+value)
		}
	}
	addOperands := func(name string, operands []Operand) {
		for _, o := range operands {
			add(name, o.Type+"|"+o.Attributes.String()+"|"+o.Value)
		}
	}
	add("keywords", in.Keywords.String())
	add("type", in.Type)
	add("callee", in.Callee)
	addOperands("operand", in.Operands)
	addOperands("bundle", in.Bundles)
	addOperands("target", in.Targets)
	for _, attachment := range in.Attachments {
		add(attachment.Name, attachment.Value)
	}
	return strings.Join(parts, "; ")
}

var instructionCases = []struct{ source, want string }{
	{"%a = alloca %struct.s, i64 %n, align 16", "%a alloca; keywords align 16; type %struct.s; operand i64||%n"},
	{
		`%"x y" = load atomic i32, ptr addrspace(256) %p syncscope("a") acquire, align 4, !dbg !7, !noundef !{}`,
		`%"x y" load; keywords atomic syncscope("a") acquire align 4; type i32; operand ptr addrspace(256)||%p; ` +
			"dbg !7; noundef !{}",
	},
	{
		"store <2 x float> <float 1.0e+00, float -0.0>, ptr getelementptr inbounds inrange(-16, 8) (i8, ptr @a, i64 3)",
		"store; operand <2 x float>||<float 1.0e+00, float -0.0>; " +
			"operand ptr||getelementptr inbounds inrange(-16, 8) (i8, ptr @a, i64 3)",
	},
	{
		"%1 = atomicrmw add ptr %p, i8 -1 seq_cst",
		"%1 atomicrmw; keywords add seq_cst; operand ptr||%p; operand i8||-1",
	},
	{"%c = icmp slt i32 %a, %b", "%c icmp; keywords slt; operand i32||%a; operand i32||%b"},
	{"%w = zext nneg i8 %b to i64", "%w zext; keywords nneg to; type i64; operand i8||%b"},
	{
		"%v = phi i1 [ false, %a ], [ %t, %b ]",
		"%v phi; type i1; operand i1||false; operand label||%a; operand i1||%t; operand label||%b",
	},
	{
		"switch i8 %n, label %a [\n    i8 1, label %b\n  ], !dbg !1",
		"switch; operand i8||%n; operand label||%a; operand i8||1; operand label||%b; dbg !1",
	},
	{"br label %for.cond, !dbg !1, !llvm.loop !2", "br; operand label||%for.cond; dbg !1; llvm.loop !2"},
	{"ret void", "ret; type void"},
	{
		`%r = musttail call align 4 ptr (ptr, ...) @"a(b"(ptr byval({ i8, i8 }) align 8 @g, ...) #2`,
		`%r call; keywords musttail align 4 #2; type ptr; callee @"a(b"; operand ptr|byval({ i8, i8 }) align 8|@g`,
	},
	{"call void inttoptr (i64 16 to ptr)()", "call; type void; callee inttoptr (i64 16 to ptr)"},
	{`call void asm sideeffect "(", "r,~{memory}"(ptr %v)`, "call; type void; operand ptr||%v"},
	{
		`call void @llvm.assume(i1 true) [ "align"(ptr %p, i64 16) ]`,
		"call; type void; callee @llvm.assume; operand i1||true; bundle ptr||%p; bundle i64||16",
	},
	{
		`call void @f(metadata ptr %p, metadata !"round.dynamic")`,
		`call; type void; callee @f; operand metadata||ptr %p; operand metadata||!"round.dynamic"`,
	},
	{
		"invoke void %f()\n          to label %a unwind label %b, !dbg !3",
		"invoke; type void; callee %f; target label||%a; target label||%b; dbg !3",
	},
	{
		"callbr void asm \"\", \"!i\"()\n          to label %a [label %b]",
		"callbr; type void; target label||%a; target label||%b",
	},
	{"  #dbg_declare(ptr %p, !1, !DIExpression(), !2)", "#dbg_declare"},
}

func inFunction(instruction string) string { return "define void @f() {\n  " + instruction + "\n}\n" }

func TestInstructions(t *testing.T) {
	for _, test := range instructionCases {
		m := mustParse(t, inFunction(test.source))
		in := mustReadBody(t, m.Functions[0])[0].Instructions[0]
		expect(t, test.source, summary(in), test.want)
		expect(t, "span", m.Source(in.Span), "  "+test.source+"\n")
	}
}

func TestNames(t *testing.T) {
	for quoted, want := range map[string]string{
		`"a\\b\5C\c3\A9"`: `a\b\é`, `"\\41"`: `\41`, `"a\4"`: `a\4`, `"\"`: `\`, `""`: "", `"`: `"`, "plain": "plain",
	} {
		expect(t, quoted, Unquote(quoted), want)
	}
	for name, want := range map[string]bool{
		"f.acc.3": false, "_x": false, "": true, "3d": true, "a$b": true, "é": true,
	} {
		expect(t, "quotes for "+name, NeedsQuotes(name), want)
	}
}

func TestEdits(t *testing.T) {
	m := mustParse(t, "@a = global i8 0 ; kept\n@b = global i8 0\ndeclare void @f()\n  ; also kept\n")
	a, b, f := m.Globals[0], m.Globals[1], m.Functions[0]
	m.Append("; end\n")
	m.Replace(f.Prefix, "declare i8 ")
	m.Replace(f.Span, "; no f\n")
	m.Replace(b.Span, "")
	m.Insert(a.End, "; first\n")
	m.Insert(b.Start, "; second\n")
	expect(t, "text", m.String(), "@a = global i8 0 ; kept\n; first\n; second\n; no f\n  ; also kept\n; end\n")
}

// readAll takes every part of a module apart.
func readAll(source string) (*Module, error) {
	m, err := Parse(source)
	if err != nil {
		return nil, err
	}
	for _, node := range m.numberedNodes {
		m.Node(fmt.Sprint("!", node.number))
	}
	for name := range m.namedNodes {
		m.Node(name)
	}
	for _, g := range m.Globals {
		g.Bytes()
		m.Replace(g.Span, m.Source(g.Span))
	}
	for _, f := range m.Functions {
		blocks, err := f.ReadBody()
		if err != nil {
			return nil, err
		}
		for _, block := range blocks {
			for _, in := range block.Instructions {
				m.Replace(in.Span, m.Source(in.Span))
			}
		}
	}
	return m, nil
}

func TestErrors(t *testing.T) {
	for _, test := range []struct {
		source string
		want   Error
	}{
		{"\n@a = global [1 x i8] c\"a\n", Error{2, "a string has no end"}},
		{"define void @f() {\n  ret void\n", Error{1, "'{' is never closed"}},
		{"define void @f() {\n  call void @g(]\n}", Error{2, "unexpected ']'"}},
		{"}", Error{1, "unexpected '}'"}},
		{strings.Repeat("(", maxDepth), Error{1, "'(' is never closed"}},
		{"default:", Error{1, "unexpected 'default:'"}},
		{"define void @f()", Error{1, "a definition has no body"}},
		{"declare void @f", Error{1, "expected a function's name and parameters"}},
		{"@a = internal", Error{1, "the global 'a' has no type"}},
		{"attributes #x = { }", Error{1, "expected 'attributes #N = { ... }'"}},
		{inFunction("%x ="), Error{2, "expected an instruction"}},
		{inFunction("store i32 0"), Error{2, "malformed 'store'"}},
		{inFunction("%x = load ptr %p"), Error{2, "malformed 'load'"}},
		{inFunction("%x = add i32 1"), Error{2, "malformed 'add'"}},
		{inFunction("%x = phi i32 [ 1 ]"), Error{2, "malformed 'phi'"}},
		{inFunction("call void @g"), Error{2, "malformed 'call'"}},
		{inFunction("call void @g(i32)"), Error{2, "malformed 'call'"}},
		{inFunction("switch i32 0"), Error{2, "malformed 'switch'"}},
	} {
		_, err := readAll(test.source)
		expect(t, fmt.Sprintf("%.60q", test.source), err, error(&test.want))
	}
}

func TestDeepNesting(t *testing.T) {
	for _, depth := range []int{maxDepth, maxDepth + 1, 1_000_000} {
		_, err := Parse("@g = external global " + strings.Repeat("[1 x ", depth) + "i8" + strings.Repeat("]", depth))
		if isRefused := err != nil && strings.Contains(err.Error(), "accgo's limit"); isRefused != (depth > maxDepth) {
			t.Errorf("a depth of %d: got the error %v", depth, err)
		}
	}
}

// FuzzModule checks that any text is either refused with a line, or comes back whole when each part is replaced by
// itself.
func FuzzModule(f *testing.F) {
	f.Add(sample)
	for _, test := range instructionCases {
		f.Add(inFunction(test.source))
	}
	f.Fuzz(func(t *testing.T, source string) {
		m, err := readAll(source)
		if err == nil {
			expect(t, "text", m.String(), source)
			return
		}
		mistake, ok := errors.AsType[*Error](err)
		if !ok || mistake.Line < 1 || mistake.Line > 1+strings.Count(source, "\n") {
			t.Errorf("%q is refused with %v", source, err)
		}
	})
}
