/* The nvidia device: GPUs from Volta on, through the CUDA driver. Each is used through its primary context, which is
 * the one that cuBLAS and other libraries use. */
#include "../core/needs.h"
#include "nvidia.h"

#include <inttypes.h>

/* Earlier GPUs do not schedule the threads of a warp independently. */
enum { MIN_MAJOR_VERSION = 7 };

static struct gpu gpus[MAX_DEVICES];
static int gpu_count;
static struct message why_no_gpu;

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

static void find_gpus(void) {
  int count;
  if (!cuda_load(&why_no_gpu) || !CUDA_TRY(cuInit, 0) || !CUDA_TRY(cuDeviceGetCount, &count))
    return;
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

void gpu_check(const struct action *action, const char *call, CUresult result) {
  /* The driver's exit handler may run before ours, and has then finished all work. */
  if (result == CUDA_SUCCESS || result == CUDA_ERROR_DEINITIALIZED)
    return;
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
}

/* The program's own CUDA calls may have changed the context since the last time. */
struct gpu *gpu_enter(const struct action *action) {
  struct gpu *gpu = gpu_of(action->device);
  if (gpu->context)
    CUDA_CALL(action, cuCtxSetCurrent, gpu->context);
  else
    retain_context(action, gpu);
  return gpu;
}

static void nvidia_make_current(const struct action *action) { gpu_enter(action); }

static void nvidia_open(const struct action *action) {
  struct gpu *gpu = gpu_enter(action);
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
    .allocate = nvidia_allocate,
    .release = nvidia_release,
    .total_memory = nvidia_total_memory,
    .used_memory = nvidia_used_memory,
    .recycles_memory = true,
    .open = nvidia_open,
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
    .saturating_blocks = nvidia_saturating_blocks,
    .launch = nvidia_launch,
};
