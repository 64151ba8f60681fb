// An interpreter for PTX, which the stand-in driver runs kernels on. It stops at whatever a GPU
// would punish, or might.
//
//   scan.c, symbols.c, parse.c, decode.c, link.c   turn text into the structures of program.h
//   schedule.c                                     runs blocks, warps and threads
//   integer.c, floating.c, memory.c, control.c     give the instructions their meaning
//   builtins.c                                     has the functions that the driver supplies
//   shadow.c                                       finds races, and counts sectors
//
// One thread of the host may use it at a time.
#ifndef INTERPRETER_H
#define INTERPRETER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct ptx_module;
struct ptx_function;

enum { PTX_LOG_BYTES = 512 };

// Reads and links one or more files of PTX. Returns null, and fills the log, if they are not valid.
struct ptx_module *ptx_load(const char *text, char *log);

// These return null and 0 for a name that the module lacks.
const struct ptx_function *ptx_find_kernel(const struct ptx_module *module, const char *name);
uint64_t ptx_find_variable(const struct ptx_module *module, const char *name, size_t *size);

bool ptx_uses_heap(const struct ptx_module *module);

// Where a parameter is in a kernel's buffer of them. The size is 0 past the last one.
struct ptx_parameter {
  size_t offset, size;
};
struct ptx_parameter ptx_parameter(const struct ptx_function *kernel, size_t index);

struct ptx_launch {
  const struct ptx_function *kernel;
  unsigned blocks[3], threads[3];
  size_t shared_bytes;
  size_t stack_bytes; // for each thread's recursive and indirect calls
  char *parameters;
};

enum ptx_outcome {
  PTX_FINISHED,
  // A GPU reports these.
  PTX_ILLEGAL_ADDRESS,
  PTX_MISALIGNED_ADDRESS,
  PTX_TRAPPED,
  PTX_ASSERTED,
  // A GPU might hang or give a wrong answer.
  PTX_UNDEFINED,
};

struct ptx_counts {
  uint64_t instructions;  // of all threads
  uint64_t warp_sectors;  // of global memory: the distinct ones in each access by a warp, summed
  uint64_t block_sectors; // the distinct ones in all the accesses by a block, summed
};

// Runs a whole grid. Unless that finishes, standard error says where and why it stopped.
enum ptx_outcome ptx_run(const struct ptx_launch *launch, struct ptx_counts *counts);

// The interpreter's user defines the rest.

struct ptx_memory {
  uint64_t address;
  size_t size;
  char *bytes;
};

// The allocation that holds an address. Its size is 0 if a kernel cannot reach that address.
struct ptx_memory ptx_device_find(uint64_t address);
// Memory for a module's variable.
uint64_t ptx_device_allocate(size_t size);
// The heap of kernels. The first returns 0 if that is full, and the second false for what the first
// did not return.
uint64_t ptx_device_malloc(size_t size);
bool ptx_device_free(uint64_t address);

#endif
