#include "driver.h"

#include <pthread.h>
#include <stdarg.h>
#include <unistd.h>

_Thread_local CUcontext current;

static struct CUctx_st contexts[8];
static bool is_initialized, has_shut_down, is_forked_child;
static const char *running;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

// Handles differ from ordinals, to catch one that is used as the other.
enum { FIRST_HANDLE = 100 };

long setting(const char *name, long if_unset) {
  const char *value = getenv(name);
  return value ? strtol(value, NULL, 10) : if_unset;
}

void note(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  if (getenv("STANDIN_LOG"))
    vfprintf(stderr, format, arguments);
  va_end(arguments);
}

void require(bool condition, const char *format, ...) {
  if (condition)
    return;
  va_list arguments;
  va_start(arguments, format);
  fprintf(stderr, "misuse of %s: ", running);
  vfprintf(stderr, format, arguments);
  va_end(arguments);
  fputc('\n', stderr);
  _exit(MISUSE_STATUS);
}

// Events, modules and addresses are kept for ever, so that a use after their end can be reported.
// That is no leak of the program's.
__attribute__((weak)) void __lsan_disable(void);
__attribute__((weak)) void __lsan_enable(void);

CUresult enter(const char *function, bool needs_context) {
  if (is_forked_child || is_in_host_function) {
    running = function;
    require(!is_forked_child, "the child of a fork cannot use its parent's driver");
    require(false, "a host function must not call the driver");
  }
  pthread_mutex_lock(&lock);
  if (__lsan_disable)
    __lsan_disable();
  running = function;
  if (has_shut_down)
    return CUDA_ERROR_DEINITIALIZED;
  require(is_initialized || strcmp(function, "cuInit") == 0, "cuInit has not succeeded");
  require(current || !needs_context, "no context is current");
  const char *failure = getenv("STANDIN_FAIL");
  size_t length = strlen(function);
  if (failure && strncmp(failure, function, length) == 0 && failure[length] == ':')
    return (CUresult)strtol(failure + length + 1, NULL, 10);
  return needs_context ? current->fault : CUDA_SUCCESS;
}

void leave(const CUresult *unused) {
  (void)unused;
  if (__lsan_enable)
    __lsan_enable();
  pthread_mutex_unlock(&lock);
}

static int device_count(void) { return (int)setting("STANDIN_DEVICES", 2); }

static CUcontext context_of(CUdevice device) {
  int ordinal = device - FIRST_HANDLE;
  require(ordinal >= 0 && ordinal < device_count(), "%d is no device", device);
  contexts[ordinal].ordinal = ordinal;
  return &contexts[ordinal];
}

// Work that is still queued is lost.
static void shut_down(void) {
  if (is_forked_child)
    return;
  pthread_mutex_lock(&lock);
  note("shut down\n");
  if (getenv("STANDIN_COUNTS"))
    standin_report("calls");
  has_shut_down = true;
  withdraw_host_memory();
  pthread_mutex_unlock(&lock);
}

static void disown_child(void) { is_forked_child = true; }

CUresult cuInit(unsigned flags) {
  BEGIN(false);
  require(flags == 0, "the flags must be 0");
  note("init\n");
  if (device_count() == 0)
    return CUDA_ERROR_NO_DEVICE;
  if (!is_initialized) {
    atexit(shut_down);
    pthread_atfork(NULL, NULL, disown_child);
  }
  is_initialized = true;
  return CUDA_SUCCESS;
}

CUresult cuGetErrorName(CUresult error, const char **name) {
  static _Thread_local char text[32];
  snprintf(text, sizeof text, "ERROR_%d", (int)error);
  *name = text;
  return CUDA_SUCCESS;
}

CUresult cuGetErrorString(CUresult error, const char **meaning) {
  (void)error;
  *meaning = "an error of the stand-in driver";
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int *count) {
  BEGIN(false);
  *count = device_count();
  return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice *device, int ordinal) {
  BEGIN(false);
  context_of(*device = ordinal + FIRST_HANDLE);
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char *name, int length, CUdevice device) {
  BEGIN(false);
  snprintf(name, (size_t)length, "Stand-in %d", context_of(device)->ordinal);
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device) {
  BEGIN(false);
  context_of(device);
  if (attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)
    *value = (int)setting("STANDIN_MAJOR", 8);
  else if (attribute == CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS)
    *value = (int)setting("STANDIN_PAGEABLE", 0);
  else if (attribute == CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)
    *value = (int)setting("STANDIN_PROCESSORS", 10);
  else
    require(false, "unknown attribute");
  return CUDA_SUCCESS;
}

CUresult cuDeviceTotalMem(size_t *bytes, CUdevice device) {
  BEGIN(false);
  context_of(device);
  *bytes = (size_t)setting("STANDIN_MEMORY", 4096) << 20;
  return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device) {
  BEGIN(false);
  *context = context_of(device);
  if ((*context)->retains++ == 0) {
    note("open %d\n", (*context)->ordinal);
    (*context)->limits[CU_LIMIT_STACK_SIZE] = 1 << 10;
    (*context)->limits[CU_LIMIT_MALLOC_HEAP_SIZE] = 8 << 20;
  }
  (*context)->streams[0].context = *context;
  return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRelease(CUdevice device) {
  BEGIN(false);
  CUcontext context = context_of(device);
  require(context->retains > 0, "the context is not retained");
  if (--context->retains == 0) {
    require(context != current && context->used == 0, "the context is in use");
    note("close %d\n", context->ordinal);
  }
  return CUDA_SUCCESS;
}

CUresult cuCtxGetCurrent(CUcontext *context) {
  BEGIN(false);
  *context = current;
  return CUDA_SUCCESS;
}

CUresult cuCtxSetCurrent(CUcontext context) {
  BEGIN(false);
  require(!context || context->retains > 0, "the context is not retained");
  current = context;
  return CUDA_SUCCESS;
}

CUresult cuCtxGetDevice(CUdevice *device) {
  BEGIN(true);
  *device = current->ordinal + FIRST_HANDLE;
  return CUDA_SUCCESS;
}

CUresult cuCtxGetLimit(size_t *value, CUlimit limit) {
  BEGIN(true);
  *value = current->limits[limit];
  return CUDA_SUCCESS;
}

CUresult cuCtxSetLimit(CUlimit limit, size_t value) {
  BEGIN(true);
  if (limit == CU_LIMIT_MALLOC_HEAP_SIZE && current->has_fixed_heap)
    return CUDA_ERROR_INVALID_VALUE;
  wait_for_context();
  note("limit %d is %zu\n", (int)limit, value);
  current->limits[limit] = value;
  return CUDA_SUCCESS;
}
