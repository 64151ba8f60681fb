// A stand-in for NVIDIA's driver. It runs kernels on the interpreter in ../ptx, and ends the
// process at any misuse. It is compiled against the real cuda.h, whose macros give its functions
// their versioned names.
//
//   STANDIN_DEVICES     how many GPUs there are: 2
//   STANDIN_MAJOR       their compute capability: 8
//   STANDIN_PROCESSORS  the multiprocessors that each has: 10
//   STANDIN_MEMORY      the MiB that each has: 4096
//   STANDIN_PAGEABLE    1 if they can use all of the host's memory: 0
//   STANDIN_FAIL        FUNCTION:CODE makes that function fail
//   STANDIN_LOG         if set, allocations, loads and launches are listed on standard error
//   STANDIN_KEEP        a file to write each loaded module to
//   STANDIN_COUNTS      if set, standin_report is called at exit, with the label "calls"
//
// Like the real one, it shuts down in an exit handler that cuInit registers, and is of no use to
// the child of a fork.
#ifndef DRIVER_H
#define DRIVER_H

#define _GNU_SOURCE
#include "../ptx/interpreter.h"

#include <cuda.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MISUSE_STATUS = 99 };

struct CUstream_st {
  CUcontext context;
  struct work *first, *last;
  uint64_t submitted, completed;
};

struct CUctx_st {
  int ordinal;
  int retains;
  bool has_fixed_heap; // a module that uses the heap has been loaded
  size_t used, heap_used, limits[CU_LIMIT_MAX];
  CUresult fault;                  // of a kernel; every later call returns it
  struct CUstream_st streams[128]; // the default one first
  int stream_count;
};

extern _Thread_local CUcontext current;

// A wait is any call that can block the host until the GPU has done some work.
extern struct call_counts {
  int launches, copies, fills, waits, allocations, events;
} calls;

// For a test program, which finds it with dlsym. It prints the counts on standard error, unless the
// label is null, and starts them again.
void standin_report(const char *label);

// Set while a stream runs a function of the host's.
extern _Thread_local bool is_in_host_function;

long setting(const char *name, long if_unset);
__attribute__((format(printf, 1, 2))) void note(const char *format, ...);
__attribute__((format(printf, 2, 3))) void require(bool condition, const char *format, ...);

// Takes the one lock, and returns the failure to inject.
CUresult enter(const char *function, bool needs_context);
void leave(const CUresult *unused);
#define BEGIN(needs_context)                                                                       \
  __attribute__((cleanup(leave))) CUresult injected = enter(__func__, needs_context);              \
  if (injected)                                                                                    \
  return injected

// The bytes behind a range of device memory, which the host cannot reach by its address.
char *backing(CUdeviceptr address, size_t size, bool on_any_device);
// Whether some host memory is pinned or managed. It must not be partly so.
bool is_pinned(const void *start, size_t size);
// Makes pinned and managed memory fault, as it does once the driver has gone.
void withdraw_host_memory(void);

// The registered host memory that holds an address of a kernel. Its size is 0 if there is none.
struct ptx_memory find_registered(CUdeviceptr address);

CUstream resolve(CUstream stream);
// Does all the work of the current context, and counts that as a wait.
void wait_for_context(void);

// A launch that waits in a stream. run_launch runs and frees it.
struct launch;
CUresult queue_launch(CUstream stream, struct launch *launch);
void run_launch(struct launch *launch, CUcontext context);

#endif
