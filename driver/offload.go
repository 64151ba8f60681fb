package driver

import (
	"context"
	"debug/elf"
	"io"
	"os"
	"slices"

	"accgo/internal/clang"
	"accgo/internal/cmdline"
)

// A file with both OpenACC and OpenMP offloading is compiled twice over. The host's side goes
// through accgo. The devices' side is clang's own compilation of the source, and the images that it
// makes are embedded in the last step. Their entries match, since clang names them by file, function
// and line, all of which the host C keeps.

// offloadSection is where clang puts a file's images, for its linker to find.
const offloadSection = ".llvm.offloading"

func (u *unit) hasOpenMPOffload() bool {
	flags := clang.Settings(u.line.Flags(cmdline.HostStep))
	_, hasTargets := flags.Joined("-fopenmp-targets=")
	_, hasOffloadTargets := flags.Joined("--offload-targets=")
	_, hasArchitecture := flags.Joined("--offload-arch=")
	return hasTargets || hasOffloadTargets || hasArchitecture
}

// hostOnly keeps a step from running once more for each device.
func (u *unit) hostOnly(arguments []string) []string {
	if u.hasOpenMPOffload() {
		return append([]string{"--offload-host-only"}, arguments...)
	}
	return arguments
}

// compileDevices writes the file of OpenMP's images.
func (u *unit) compileDevices(ctx context.Context) error {
	if !u.hasOpenMPOffload() {
		return nil
	}
	object := u.tempPath(".offload.o")
	// The object's own code is not used, so it is native whatever -flto says, and has no side files.
	arguments := []string{"-w", "-fno-lto", "-gno-split-dwarf", "-c", "-o", object}
	arguments = append(arguments, "-x", u.input.SourceLanguage(), u.input.Path)
	err := u.runClang(ctx, clang.Command{
		Arguments: slices.Concat(u.line.Flags(cmdline.PreprocessStep), []string{"-Qunused-arguments"}, arguments),
		Stderr:    &u.hostErrors,
	})
	if err != nil {
		return err
	}
	file, err := elf.Open(object)
	if err != nil {
		return err
	}
	defer file.Close()
	section := file.Section(offloadSection)
	if section == nil {
		return nil
	}
	images, err := io.ReadAll(section.Open())
	if err != nil {
		return err
	}
	path := u.tempPath(".images")
	u.embedImages = []string{"-Xclang", "-fembed-offload-object=" + path}
	return os.WriteFile(path, images, 0o600)
}
