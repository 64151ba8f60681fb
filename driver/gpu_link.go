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
	messages, err := b.linkRecords(ctx, link, records)
	if err != nil {
		io.WriteString(os.Stderr, messages)
		b.removeOutput(output)
	}
	return err
}

// linkRecords links again if the records need that, and returns what the linker printed.
func (b *build) linkRecords(ctx context.Context, link []string, records []*ptx.Record) (string, error) {
	var missing []string
	for {
		if found, err := b.unusableRoutines(records, missing); err != nil {
			return "", err
		} else if found {
			// The GPU was optional, so the program does without it.
			return b.relink(ctx, link, linkedImage{devices: ^device.Nvidia})
		}
		// No kernel of these objects reaches the missing routines, but their callers still name them.
		all := records
		if len(missing) > 0 {
			all = append(slices.Clone(records), ptx.Placeholders(missing, records))
		}
		image, err := b.imageOf(ctx, all, slices.Contains(link, "-shared"))
		if err != nil || image.code == nil && len(image.required) == 0 {
			return "", err
		}
		messages, err := b.relink(ctx, link, image)
		mentioned := mentionedIn(messages, image.required)
		if err == nil || len(mentioned) == 0 {
			return messages, err
		}
		missing = append(missing, mentioned...)
	}
}

// imageOf returns what a link has to add for some records.
func (b *build) imageOf(ctx context.Context, records []*ptx.Record, isShared bool) (linkedImage, error) {
	outside, callEachOther := resolveRoutines(records)
	image := linkedImage{devices: ^device.Kind(0), imports: outside}
	if !isShared {
		image.required = outside
	}
	if callEachOther {
		if err := b.joinRecords(ctx, &image, records); err != nil {
			return image, fmt.Errorf("cannot link the code for the GPU: %w", err)
		}
	}
	return image, nil
}

// resolveRoutines returns the routines that the records import and none of them exports, and whether any
// import is another record's export.
func resolveRoutines(records []*ptx.Record) (outside []string, callEachOther bool) {
	var imports, exports []string
	for _, record := range records {
		imports = append(imports, record.Imports...)
		exports = append(exports, record.Exports...)
	}
	for _, routine := range slices.Compact(slices.Sorted(slices.Values(imports))) {
		if slices.Contains(exports, routine) {
			callEachOther = true
		} else {
			outside = append(outside, routine)
		}
	}
	return outside, callEachOther
}

// mentionedIn returns the routines that the linker's messages name.
func mentionedIn(messages string, routines []string) []string {
	return slices.DeleteFunc(slices.Clone(routines), func(routine string) bool {
		return !strings.Contains(messages, routine)
	})
}

// joinRecords gives the image the PTX of all the records together.
func (b *build) joinRecords(ctx context.Context, image *linkedImage, records []*ptx.Record) (err error) {
	math := ""
	for _, record := range records {
		image.parts = append(image.parts, record.Name)
		image.flags |= record.Flags
		if record.NeedsMath && math == "" {
			math = b.findGPUMath(ctx)
			if math == "" {
				// Each object's own PTX has its math, and the CUDA driver can still join those.
				return nil
			}
		}
	}
	image.code, err = b.makePTX(ctx, records, math)
	return err
}

// linkedImage is what the link adds to the program.
type linkedImage struct {
	// devices is those that the program may still run on.
	devices device.Kind
	// code is the joint PTX, or nil. It stands in for the images that parts names.
	code  []byte
	parts []string
	flags int64
	// imports is the routines that no object defines, and required those that the linker has to find.
	imports, required []string
}

// relink runs the link again with the image, and returns what it printed.
func (b *build) relink(ctx context.Context, link []string, image linkedImage) (string, error) {
	var messages strings.Builder
	object := filepath.Join(b.tempDir, "device-link.o")
	arguments := []string{"-w", "-Qunused-arguments", "-fPIC", "-c", "-o", object, "-x", "c", "-"}
	err := b.clang.Run(ctx, clang.Command{
		Arguments: slices.Concat(b.line.TargetFlags, arguments),
		Stdin:     strings.NewReader(image.source()),
		Stderr:    &messages,
	})
	if err == nil {
		err = b.runClang(ctx, clang.Command{Arguments: slices.Concat(linkerInput(object), link), Stderr: &messages})
	}
	return messages.String(), err
}

// source returns C that registers a module of abi.h with the image.
func (image linkedImage) source() string {
	var c strings.Builder
	references := ""
	for i, routine := range image.required {
		fmt.Fprintf(&c, "extern const char routine%d[] __asm__(%s);\n", i, cString(routine))
		references += fmt.Sprintf(", routine%d", i)
	}
	if image.code == nil {
		image.parts, image.imports = nil, nil
	}
	fmt.Fprintf(&c, "static const char *const parts[] = {%s0};\n", ptxNames(image.parts))
	fmt.Fprintf(&c, "static const char *const imports[] = {%s0};\n", ptxNames(image.imports))
	// The references come after the list's end, where only the linker sees them.
	fmt.Fprintf(&c, "static const char *const exports[] = {0%s};\n", references)
	fmt.Fprintf(&c, `static const void *const image[] = {%s, (void *)%d, "accgo_linked", 0, 0, imports, exports, parts};
static const void *const module[] = {(void *)%d, "the link", (void *)%dL, 0, image};
void accgo1_register(const void *), accgo1_unregister(const void *);
__attribute__((constructor(101))) static void start(void) { accgo1_register(module); }
__attribute__((destructor(101))) static void end(void) { accgo1_unregister(module); }
`, cString(string(image.code)), image.flags, abi.Level, image.devices)
	return c.String()
}

// ptxNames returns a C string and a comma for each symbol, as PTX spells it.
func ptxNames(symbols []string) string {
	var list strings.Builder
	for _, symbol := range symbols {
		list.WriteString(cString(ptx.Name(symbol)) + ", ")
	}
	return list.String()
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
