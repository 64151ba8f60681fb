// Host memory that the program has registered, for kernels to use.
#include "driver.h"

enum { MOST_REGISTERED = 16 };

// Kernels must use the address that the driver gives, so that is not the host's.
#define DEVICE_VIEW ((CUdeviceptr)1 << 59)

static struct ptx_memory registered[MOST_REGISTERED];
static int registered_count;

CUresult cuMemHostRegister(void *host, size_t size, unsigned flags) {
  BEGIN(true);
  require(flags == CU_MEMHOSTREGISTER_DEVICEMAP, "unknown flags");
  require(registered_count < MOST_REGISTERED, "too much memory is registered");
  note("register %zu\n", size);
  registered[registered_count++] = (struct ptx_memory){DEVICE_VIEW + (uintptr_t)host, size, host};
  return CUDA_SUCCESS;
}

struct ptx_memory find_registered(CUdeviceptr address) {
  for (int i = 0; i < registered_count; i++)
    if (address - registered[i].address < registered[i].size)
      return registered[i];
  return (struct ptx_memory){0};
}

CUresult cuMemHostGetDevicePointer(CUdeviceptr *address, void *host, unsigned flags) {
  BEGIN(true);
  *address = DEVICE_VIEW + (uintptr_t)host;
  require(flags == 0, "unknown flags");
  return find_registered(*address).size > 0 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}
