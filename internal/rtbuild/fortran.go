package rtbuild

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
)

// FortranModules returns the folder that holds openacc_lib.h and the module openacc, as one flang reads that.
func FortranModules(ctx context.Context, flang, identity, tempDir string) (string, error) {
	header := fortranHeader()
	name := "fortran-" + digest([]byte(identity+header))
	module, err := cached(ctx, tempDir, name+".mod", func() ([]byte, error) {
		return compileModule(ctx, flang, header, tempDir)
	})
	if err != nil {
		return "", err
	}
	files := []namedFile{{name + "/openacc_lib.h", []byte(header)}, {name + "/openacc.mod", module}}
	cache, err := install(tempDir, files...)
	return filepath.Join(cache, name), err
}

func compileModule(ctx context.Context, flang, header, tempDir string) ([]byte, error) {
	folder, err := os.MkdirTemp(tempDir, "module")
	if err != nil {
		return nil, err
	}
	command := exec.CommandContext(ctx, flang, "-fsyntax-only", "-module-dir", folder, "-ffree-form", "-x", "f95", "-")
	command.Stdin = strings.NewReader("module openacc\n" + header + "end module\n")
	if messages, err := command.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("cannot build the module openacc: %s: %w\n%s", flang, err, bytes.TrimSpace(messages))
	}
	return os.ReadFile(filepath.Join(folder, "openacc.mod"))
}

// fortranRoutines has a line for each routine: the type of its result, its name, and its arguments by the names of the
// specification. One with a "*" is served by runtime/link/fortran.c, and the others are C's own.
const fortranRoutines = `
integer(4) acc_get_num_devices dev_type
- acc_set_device_type dev_type
integer(4) acc_get_device_type
- acc_set_device_num dev_num dev_type
integer(4) acc_get_device_num dev_type
integer(8) acc_get_property dev_num dev_type property
- *acc_get_property_string dev_num dev_type property string
- acc_init dev_type
- acc_init_device dev_num dev_type
- acc_shutdown dev_type
- acc_shutdown_device dev_num dev_type
logical(4) acc_on_device dev_type
logical(4) acc_async_test wait_arg
logical(4) acc_async_test_device wait_arg dev_num
logical(4) acc_async_test_all
logical(4) acc_async_test_all_device dev_num
- acc_wait wait_arg
- acc_async_wait wait_arg
- acc_wait_device wait_arg dev_num
- acc_wait_async wait_arg async_arg
- acc_wait_device_async wait_arg async_arg dev_num
- acc_wait_all
- acc_async_wait_all
- acc_wait_all_device dev_num
- acc_wait_all_async async_arg
- acc_wait_all_device_async async_arg dev_num
integer(4) *acc_wait_any count wait_args
integer(4) *acc_wait_any_device count wait_args dev_num
integer(4) acc_get_default_async
- acc_set_default_async async_arg
integer(8) acc_get_cuda_stream async_arg
integer(4) acc_set_cuda_stream async_arg stream
- *acc_copyin data_arg bytes?
- *acc_pcopyin data_arg bytes?
- *acc_present_or_copyin data_arg bytes?
- *acc_create data_arg bytes?
- *acc_pcreate data_arg bytes?
- *acc_present_or_create data_arg bytes?
- *acc_copyout data_arg bytes?
- *acc_copyout_finalize data_arg bytes?
- *acc_delete data_arg bytes?
- *acc_delete_finalize data_arg bytes?
- *acc_update_device data_arg bytes?
- *acc_update_self data_arg bytes?
- *acc_copyin_async data_arg bytes? async_arg?
- *acc_create_async data_arg bytes? async_arg?
- *acc_copyout_async data_arg bytes? async_arg?
- *acc_copyout_finalize_async data_arg bytes? async_arg?
- *acc_delete_async data_arg bytes? async_arg?
- *acc_delete_finalize_async data_arg bytes? async_arg?
- *acc_update_device_async data_arg bytes? async_arg?
- *acc_update_self_async data_arg bytes? async_arg?
logical(4) *acc_is_present data_arg bytes?
type(c_ptr) *acc_malloc bytes
- acc_free data_dev
- *acc_map_data data_arg data_dev bytes?
- *acc_unmap_data data_arg
type(c_ptr) *acc_deviceptr data_arg
type(c_ptr) acc_hostptr data_dev
- *acc_memcpy_to_device data_dev_dest data_host_src bytes
- *acc_memcpy_to_device_async data_dev_dest data_host_src bytes async_arg
- *acc_memcpy_from_device data_host_dest data_dev_src bytes
- *acc_memcpy_from_device_async data_host_dest data_dev_src bytes async_arg
- *acc_memcpy_device data_dev_dest data_dev_src bytes
- *acc_memcpy_device_async data_dev_dest data_dev_src bytes async_arg
- *acc_memcpy_d2d data_arg_dest data_arg_src bytes dev_num_dest dev_num_src
- *acc_memcpy_d2d_async data_arg_dest data_arg_src bytes dev_num_dest dev_num_src async_arg_src
- *acc_attach ptr_addr
- *acc_attach_async ptr_addr async_arg
- *acc_detach ptr_addr
- *acc_detach_async ptr_addr async_arg
- *acc_detach_finalize ptr_addr
- *acc_detach_finalize_async ptr_addr async_arg
`

// declarationOf returns the type and the attributes of an argument. An integer that goes by descriptor may be of any
// kind.
func declarationOf(argument string) string {
	switch {
	case strings.HasSuffix(argument, "?"):
		return "type(*), dimension(..), optional"
	case strings.HasPrefix(argument, "data_dev"):
		return "type(c_ptr), value"
	case strings.HasPrefix(argument, "data_") || argument == "bytes" || argument == "ptr_addr":
		return "type(*), dimension(..)"
	case argument == "string":
		return "character(*)"
	case argument == "wait_args":
		return "integer(4), dimension(*)"
	case argument == "stream":
		return "integer(8), value"
	}
	return "integer(4), value"
}

var constantOfC = regexp.MustCompile(`(?m)^(?:  |#define )(acc_\w+)(?: = | \()(-?\w+)`)

// fortranHeader returns openacc_lib.h, which has the constants of openacc.h.
func fortranHeader() string {
	var w fortranWriter
	for _, kind := range strings.Fields("device_kind handle_kind device_property_kind device_property") {
		w.line("integer, parameter :: acc_" + kind + " = 4")
	}
	w.line("integer, parameter :: openacc_version = 202211")
	for _, file := range embedded("include") {
		if file.name != "include/openacc.h" {
			continue
		}
		for _, match := range constantOfC.FindAllStringSubmatch(string(file.content), -1) {
			var value int
			fmt.Sscan(match[2], &value)
			w.line("integer(4), parameter ::", fmt.Sprint(match[1], " = ", value))
		}
	}
	w.line("interface")
	for routine := range strings.Lines(strings.TrimSpace(fortranRoutines)) {
		words := strings.Fields(routine)
		w.routine(words[0], words[1], words[2:])
	}
	w.line("end interface")
	return w.String()
}

// fortranWriter writes what both source forms read alike.
type fortranWriter struct{ strings.Builder }

// line writes a statement, with each part on a line of its own.
func (w *fortranWriter) line(parts ...string) {
	start := "      "
	for _, part := range parts[:len(parts)-1] {
		// Fixed form does not look past column 72.
		fmt.Fprintf(w, "%-72s&\n", start+part)
		start = "     &"
	}
	w.WriteString(start + parts[len(parts)-1] + "\n")
}

func (w *fortranWriter) routine(result, name string, arguments []string) {
	name, hasShim := strings.CutPrefix(name, "*")
	kind, symbol := "function", name
	if result == "-" {
		kind = "subroutine"
	}
	if hasShim {
		symbol = "accgo1_fortran_" + strings.TrimPrefix(name, "acc_")
	}
	if name == "acc_on_device" {
		w.line("pure", kind+" "+name+"(dev_type) bind(c)")
	} else {
		heading := []string{kind + " " + name + "("}
		for i, argument := range arguments {
			heading = append(heading, strings.Repeat(", ", min(i, 1))+strings.TrimSuffix(argument, "?"))
		}
		w.line(append(heading, ") bind(c, name='"+symbol+"')")...)
	}
	w.line("use, intrinsic :: iso_c_binding, only: c_ptr")
	for _, argument := range arguments {
		w.line(declarationOf(argument) + " :: " + strings.TrimSuffix(argument, "?"))
	}
	if result != "-" {
		w.line(result + " :: " + name)
	}
	w.line("end " + kind)
}
