/* The nvidia device: GPUs from Volta on, through the CUDA driver. Each is used through its primary context, which is
 * the one that cuBLAS and other libraries use. */
#include "../core/entry_points.h"
#include "../core/needs.h"
#include "../core/process.h"
#include "../selection/selection.h"
#include "nvidia.h"

#include <inttypes.h>
#include <stdlib.h>

/* Earlier GPUs do not schedule the threads of a warp independently. */
enum { MIN_MAJOR_VERSION = 7 };

static struct gpu gpus[MAX_DEVICES];
static int gpu_count;
static struct message why_no_gpu;
static bool is_forked_child;
static atomic_bool may_shut_down;

static bool succeeded(const char *call, CUresult result) {
  if (result != CUDA_SUCCESS)
    cuda_describe(&why_no_gpu, call, result);
  return result == CUDA_SUCCESS;
}
#define CUDA_TRY(function, ...) succeeded(#function, cuda.function(__VA_ARGS__))

static bool examine_gpu(int ordinal) {
  struct gpu *gpu = &gpus[gpu_count];
  int major;
  if (!CUDA_TRY(cuDeviceGet, &gpu->handle, ordinal) ||
      !CUDA_TRY(cuDeviceGetName, gpu->name, sizeof gpu->name, gpu->handle) ||
      !CUDA_TRY(cuDeviceTotalMem, &gpu->total_memory, gpu->handle) ||
      !CUDA_TRY(cuDeviceGetAttribute, &gpu->multiprocessors, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, gpu->handle) ||
      !CUDA_TRY(cuDeviceGetAttribute, &major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, gpu->handle))
    return false;
  if (major >= MIN_MAJOR_VERSION) {
    pthread_mutex_init(&gpu->lock, NULL);
    gpu_count++;
  }
  return true;
}

/* This runs before the driver's own exit handler, even one that could not be held back. */
static void before_driver_exit(void) {
  process_finish_work();
  may_shut_down = true;
}

static void find_gpus(void) {
  int count;
  if (!cuda_load(&why_no_gpu))
    return;
  process_prepare(); /* which registers for forks */
  hold_driver_exit_handlers();
  if (!CUDA_TRY(cuInit, 0) || !CUDA_TRY(cuDeviceGetCount, &count))
    return;
  atexit(before_driver_exit);
  for (int ordinal = 0; ordinal < count && gpu_count < MAX_DEVICES; ordinal++)
    if (!examine_gpu(ordinal))
      return;
  message_add(&why_no_gpu, "no GPU has compute capability %d.0 or later", MIN_MAJOR_VERSION);
}

static int count_gpus(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, find_gpus);
  return gpu_count;
}

static const char *nvidia_why_absent(void) { return why_no_gpu.text; }

struct gpu *gpu_of(const struct device *device) { return &gpus[device->number]; }

bool gpus_belong_to_parent(void) { return is_forked_child; }

static void nvidia_after_fork(void) {
  is_forked_child = gpu_count > 0;
  for (int i = 0; i < gpu_count; i++)
    pthread_mutex_init(&gpus[i].lock, NULL);
}

bool nvidia_is_lost(void) {
  CUcontext context;
  return is_forked_child || (may_shut_down && cuda.cuCtxGetCurrent(&context) == CUDA_ERROR_DEINITIALIZED);
}

void gpu_check(const struct action *action, const char *call, CUresult result) {
  nvidia_read_mailbox(action->device, result != CUDA_SUCCESS);
  if (result == CUDA_SUCCESS)
    return;
  if (result == CUDA_ERROR_DEINITIALIZED)
    fail(action->site, acc_error_device_unavailable,
         "the CUDA driver has shut down, as the program is ending, and the data on nvidia device %d is lost: "
         "do this before exit, or call acc_init before any other use of CUDA",
         action->device->number);
  const struct gpu *gpu = gpu_of(action->device);
  struct message message = {0};
  cuda_describe(&message, call, result);
  message_add(&message, " on nvidia device %d", action->device->number);
  /* CUDA numbers the faults of kernels from this code upward. */
  bool is_execution = result >= CUDA_ERROR_ILLEGAL_ADDRESS;
  if (is_execution && gpu->last_file[0])
    message_add(&message, "\naccgo: %s:%" PRId64 ": note: this region was the last to be launched", gpu->last_file,
                gpu->last_line);
  if (result == CUDA_ERROR_ILLEGAL_ADDRESS && gpu->last_absent[0])
    message_add(&message, ", and '%s' was not present; it needs a data clause with its length", gpu->last_absent);
  acc_error_t code = is_execution ? acc_error_execution : acc_error_other;
  fail(action->site, gpu->context ? code : acc_error_device_init, "%s", message.text);
}

static void retain_context(const struct action *action, struct gpu *gpu) {
  CUcontext context = NULL;
  size_t available = 0, total;
  CUDA_CALL(action, cuDevicePrimaryCtxRetain, &context, gpu->handle);
  CUDA_CALL(action, cuCtxSetCurrent, context);
  CUDA_CALL(action, cuMemGetInfo, &available, &total);
  pthread_mutex_lock(&gpu->lock);
  if (!gpu->context)
    gpu->free_at_start = available;
  gpu->context = context;
  pthread_mutex_unlock(&gpu->lock);
  nvidia_prepare_heap(action);
}

static void refuse_forked_child(const struct action *action) {
  if (is_forked_child)
    fail(action->site, acc_error_device_unavailable,
         "a child of fork cannot use the GPU, since its parent had already started the CUDA driver: "
         "fork before the first directive or acc_ routine, or call acc_set_device_type(acc_device_host) in the child");
}

/* The program's own CUDA calls may have changed the context since the last time. */
struct gpu *gpu_enter(const struct action *action) {
  struct gpu *gpu = gpu_of(action->device);
  refuse_forked_child(action);
  if (gpu->context)
    CUDA_CLEAN_UP(action, cuCtxSetCurrent, gpu->context);
  else
    retain_context(action, gpu);
  return gpu;
}

void gpu_leave(const struct action *action) {
  struct device *own = this_thread.device;
  bool is_other_gpu = own && own != action->device && own->driver == &nvidia_driver;
  if (is_other_gpu && gpu_of(own)->context && !is_forked_child)
    CUDA_CLEAN_UP(action, cuCtxSetCurrent, gpu_of(own)->context);
}

static void nvidia_make_current(const struct action *action) { gpu_enter(action); }

static void nvidia_open(const struct action *action) {
  struct gpu *gpu = gpu_enter(action);
  gpu_leave(action);
  if (!program_needs(ACCGO_UNIFIED))
    return;
  int reaches_host = 0;
  CUDA_CALL(action, cuDeviceGetAttribute, &reaches_host, CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS, gpu->handle);
  if (!reaches_host)
    fail(action->site, acc_error_device_init,
         "the program was built with -gpu=mem:unified, but %s cannot use the host's memory on this system; "
         "build it with -gpu=mem:managed or -gpu=mem:separate",
         gpu->name);
}

static const char *describe_nvidia(struct device *device) { return gpu_of(device)->name; }

static size_t nvidia_total_memory(struct device *device) { return gpu_of(device)->total_memory; }

/* Only a context can tell this. One that is made for the question is dropped again, with the memory that it takes. */
static size_t driver_free_memory(const struct action *action, const struct gpu *gpu) {
  CUcontext previous = NULL, context = gpu->context;
  bool is_temporary = !context;
  size_t available = 0, total;
  CUDA_CALL(action, cuCtxGetCurrent, &previous);
  if (is_temporary)
    CUDA_CALL(action, cuDevicePrimaryCtxRetain, &context, gpu->handle);
  CUDA_CALL(action, cuCtxSetCurrent, context);
  CUDA_CALL(action, cuMemGetInfo, &available, &total);
  CUDA_CALL(action, cuCtxSetCurrent, previous);
  if (is_temporary)
    CUDA_CALL(action, cuDevicePrimaryCtxRelease, gpu->handle);
  return available;
}

static size_t nvidia_used_memory(struct device *device) {
  struct gpu *gpu = gpu_of(device);
  if (nvidia_is_lost())
    return gpu->total_memory;
  size_t available = driver_free_memory(&(struct action){.device = device}, gpu);
  pthread_mutex_lock(&gpu->lock);
  available += gpu->spare;
  pthread_mutex_unlock(&gpu->lock);
  return gpu->total_memory - MINIMUM(available, gpu->total_memory);
}

/* The current GPU, which is then the calling thread's for CUDA too, or null. */
static struct gpu *current_gpu(const struct accgo_site *site) {
  struct action action = synchronous_action(device_current(site), site);
  return action.device->driver == &nvidia_driver ? gpu_enter(&action) : NULL;
}

/* A CUdevice may be 0, so its address is returned, as by libgomp. */
void *rt_acc_get_current_cuda_device(void) {
  struct gpu *gpu = current_gpu(THIS_ROUTINE);
  return gpu ? &gpu->handle : NULL;
}

void *rt_acc_get_current_cuda_context(void) {
  struct gpu *gpu = current_gpu(THIS_ROUTINE);
  return gpu ? gpu->context : NULL;
}

/* A GPU either faults on a host address or can really use it, so the pointer stays as it is. */
static void *nvidia_trap_pointer(const void *host) { return (void *)host; }

const struct driver nvidia_driver = {
    .kind = ACCGO_NVIDIA,
    .type = acc_device_nvidia,
    .name = "nvidia",
    .option = "gpu",
    .vendor = "NVIDIA",
    .max_devices = MAX_DEVICES,
    .count_devices = count_gpus,
    .why_absent = nvidia_why_absent,
    .describe = describe_nvidia,
    .unload_code = nvidia_unload_code,
    .after_fork = nvidia_after_fork,
    .allocate = nvidia_allocate,
    .release = nvidia_release,
    .total_memory = nvidia_total_memory,
    .used_memory = nvidia_used_memory,
    .recycles_memory = true,
    .groups_rows = true,
    .open = nvidia_open,
    .close = nvidia_close,
    .give_back = nvidia_give_back,
    .is_lost = nvidia_is_lost,
    .flush = nvidia_flush,
    .make_current = nvidia_make_current,
    .allocate_managed = nvidia_allocate_managed,
    .owns = nvidia_owns,
    .trap_pointer = nvidia_trap_pointer,
    .open_stream = nvidia_open_stream,
    .submit = nvidia_submit,
    .is_idle = nvidia_is_idle,
    .finish = nvidia_finish,
    .mark_time = nvidia_mark_time,
    .time_of_mark = nvidia_time_of_mark,
    .launches_synchronously = true,
    .max_threads = nvidia_max_threads,
    .multiprocessors = nvidia_multiprocessors,
    .block_counter = nvidia_block_counter,
    .saturating_blocks = nvidia_saturating_blocks,
    .launch = nvidia_launch,
};
