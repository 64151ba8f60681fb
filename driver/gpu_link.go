package driver

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"accgo/internal/abi"
	"accgo/internal/clang"
	"accgo/internal/cmdline"
	"accgo/internal/device"
	"accgo/internal/diag"
	"accgo/internal/ptx"
)

// Only the linker knows which objects and members of archives make a program. So device linking reads the
// records in its output, and if they call each other's routines, links once more with an object that has
// their joint PTX. That object also refers to the symbol of each routine that is still missing, which
// leaves it to the linker to look in the shared libraries.

// linkDevices follows a link that has succeeded.
func (b *build) linkDevices(ctx context.Context, link []string) error {
	output := b.line.OutputOf(&cmdline.Input{})
	records, err := ptx.ReadRecords(output)
	if err != nil {
		return err
	}
	var imports, exports []string
	for _, record := range records {
		imports, exports = append(imports, record.Imports...), append(exports, record.Exports...)
	}
	imports = slices.Compact(slices.Sorted(slices.Values(imports)))
	outside := slices.DeleteFunc(slices.Clone(imports), func(routine string) bool { return slices.Contains(exports, routine) })
	image := linkedImage{devices: ^device.Kind(0), imports: outside}
	if !slices.Contains(link, "-shared") {
		image.required = outside
	}
	if len(outside) < len(imports) {
		if err := b.joinRecords(ctx, &image, records); err != nil {
			b.removeOutput(output)
			return fmt.Errorf("cannot link the code for the GPU: %w", err)
		}
	}
	if image.code == nil && len(image.required) == 0 {
		return nil
	}
	messages, err := b.relink(ctx, link, image)
	missing := slices.DeleteFunc(image.required, func(routine string) bool { return err == nil || !strings.Contains(messages, routine) })
	if len(missing) > 0 {
		if err := b.reportMissing(missing, records); err != nil {
			b.removeOutput(output)
			return err
		}
		messages, err = b.relink(ctx, link, linkedImage{devices: ^device.Nvidia})
	}
	if err != nil {
		io.WriteString(os.Stderr, messages)
	}
	return err
}

func (b *build) joinRecords(ctx context.Context, image *linkedImage, records []*ptx.Record) (err error) {
	math := ""
	for _, record := range records {
		image.parts, image.flags = append(image.parts, record.Name), image.flags|record.Flags
		if record.NeedsMath && math == "" {
			if math = b.findGPUMath(ctx); math == "" {
				// Each object's own PTX has its math, and the driver can still join those.
				return nil
			}
		}
	}
	image.code, err = b.makePTX(ctx, records, math)
	return err
}

// reportMissing fails unless only objects for which the GPU is optional call the routines.
func (b *build) reportMissing(missing []string, records []*ptx.Record) error {
	var problems diag.List
	for _, routine := range missing {
		name, _, _ := strings.Cut(routine, ".accgo1")
		problem := diag.Errorf(diag.Position{}, "the routine '%s' has no code for the GPU: give its definition the same 'routine' directive, and build that file with -acc=gpu", name)
		if !slices.ContainsFunc(records, func(r *ptx.Record) bool { return !r.IsOptional && slices.Contains(r.Imports, routine) }) {
			problem.Severity, problem.Name, problem.Message = diag.Warning, "acc-host-only", problem.Message+"; the program will run on the CPU"
		}
		problems.Add(problem)
	}
	line := *b.line
	line.Diagnostics = problems
	return printOptionDiagnostics(diag.Printer{Out: os.Stderr, Color: b.color}, &line)
}

// linkedImage is what the link adds to the program.
type linkedImage struct {
	devices device.Kind
	// code may be nil.
	code                     []byte
	flags                    int64
	parts, imports, required []string
}

// relink runs the link again with the image, and returns what it printed.
func (b *build) relink(ctx context.Context, link []string, image linkedImage) (string, error) {
	var messages strings.Builder
	object := filepath.Join(b.tempDir, "device-link.o")
	err := b.clang.Run(ctx, clang.Command{
		Arguments: slices.Concat(b.line.TargetFlags, []string{"-w", "-Qunused-arguments", "-fPIC", "-c", "-o", object, "-x", "c", "-"}),
		Stdin:     strings.NewReader(image.source()), Stderr: &messages,
	})
	if err == nil {
		err = b.runClang(ctx, clang.Command{Arguments: slices.Concat(linkerInput(object), link), Stderr: &messages})
	}
	return messages.String(), err
}

// source returns C that registers a module of abi.h with the image.
func (image linkedImage) source() string {
	var c strings.Builder
	list := func(name string, texts []string, spell func(string) string, more string) {
		fmt.Fprintf(&c, "static const char *const %s[] = {", name)
		for _, text := range texts {
			c.WriteString(cString(spell(text)) + ", ")
		}
		fmt.Fprintf(&c, "0%s};\n", more)
	}
	references := ""
	for i, routine := range image.required {
		fmt.Fprintf(&c, "extern const char routine%d[] __asm__(%s);\n", i, cString(routine))
		references += fmt.Sprintf(", routine%d", i)
	}
	if image.code == nil {
		image.parts, image.imports = nil, nil
	}
	list("parts", image.parts, ptx.Name, "")
	list("imports", image.imports, ptx.Name, "")
	list("exports", nil, nil, references)
	fmt.Fprintf(&c, `static const void *const image[] = {%s, (void *)%d, "accgo_linked", 0, 0, imports, exports, parts};
static const void *const module[] = {(void *)%d, "the link", (void *)%dL, 0, image};
void accgo1_register(const void *), accgo1_unregister(const void *);
__attribute__((constructor(101))) static void start(void) { accgo1_register(module); }
__attribute__((destructor(101))) static void end(void) { accgo1_unregister(module); }
`, cString(string(image.code)), image.flags, abi.Level, image.devices)
	return c.String()
}

func cString(text string) string {
	quoted := []byte{'"'}
	for _, c := range []byte(text) {
		if c < ' ' || c > '~' || c == '"' || c == '\\' || c == '?' {
			quoted = fmt.Appendf(quoted, `\%03o`, c)
		} else {
			quoted = append(quoted, c)
		}
	}
	return string(quoted) + `"`
}
