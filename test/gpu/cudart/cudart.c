// As much of CUDA's runtime library as the benchmarks' twins use, on top of the stand-in driver.
// NVIDIA's own needs parts of the driver that are not public. The program must have one file of
// CUDA, built with --no-compress.
#define _GNU_SOURCE
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static CUmodule module;

// The kernels and variables, by the addresses that stand for them on the host.
static struct name {
  const void *host;
  const char *device;
} names[16];
static size_t name_count;

static struct configuration {
  dim3 blocks, threads;
  size_t shared;
  CUstream stream;
} pushed;

static void check(CUresult result) {
  if (result != CUDA_SUCCESS) {
    fprintf(stderr, "the driver fails with error %d\n", (int)result);
    exit(1);
  }
}

static const char *device_name(const void *host) {
  for (size_t i = 0; i < name_count; i++)
    if (names[i].host == host)
      return names[i].device;
  abort();
}

// nvcc wraps the address of a container, whose second word is its size.
void **__cudaRegisterFatBinary(const uint64_t *const *wrapper) {
  const uint64_t *container = wrapper[1];
  const char *text = memmem(container, container[1], ".version", strlen(".version"));
  CUdevice device;
  CUcontext context;
  check(cuInit(0));
  check(cuDeviceGet(&device, 0));
  check(cuDevicePrimaryCtxRetain(&context, device));
  check(cuCtxSetCurrent(context));
  check(cuModuleLoadDataEx(&module, text, 0, NULL, NULL));
  return (void **)&module;
}

void __cudaRegisterFatBinaryEnd(void **handle) {}
void __cudaUnregisterFatBinary(void **handle) {}

// These two have further parameters.
void __cudaRegisterFunction(void **handle, const void *host, const void *unused, const char *name) {
  if (name_count == sizeof names / sizeof *names)
    abort();
  names[name_count++] = (struct name){host, name};
}

void __cudaRegisterVar(void **handle, const void *host, const void *unused, const char *name) {
  __cudaRegisterFunction(handle, host, unused, name);
}

unsigned __cudaPushCallConfiguration(dim3 blocks, dim3 threads, size_t shared, CUstream stream) {
  pushed = (struct configuration){blocks, threads, shared, stream};
  return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3 *blocks, dim3 *threads, size_t *shared,
                                       CUstream *stream) {
  *blocks = pushed.blocks;
  *threads = pushed.threads;
  *shared = pushed.shared;
  *stream = pushed.stream;
  return cudaSuccess;
}

cudaError_t __cudaGetKernel(CUfunction *kernel, const void *host) {
  return (cudaError_t)cuModuleGetFunction(kernel, module, device_name(host));
}

cudaError_t __cudaLaunchKernel(CUfunction kernel, dim3 blocks, dim3 threads, void **parameters,
                               size_t shared, CUstream stream) {
  check(cuLaunchKernel(kernel, blocks.x, blocks.y, blocks.z, threads.x, threads.y, threads.z,
                       (unsigned)shared, stream, parameters, NULL));
  return cudaSuccess;
}

cudaError_t cudaGetLastError(void) { return cudaSuccess; }
const char *cudaGetErrorString(cudaError_t error) { return "the driver has failed"; }
cudaError_t cudaDeviceSynchronize(void) { return (cudaError_t)cuCtxSynchronize(); }
cudaError_t cudaMalloc(void **memory, size_t size) {
  return (cudaError_t)cuMemAlloc((CUdeviceptr *)memory, size);
}

cudaError_t cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attribute, int ordinal) {
  CUdevice device;
  check(cuDeviceGet(&device, ordinal));
  return (cudaError_t)cuDeviceGetAttribute(value, (CUdevice_attribute)attribute, device);
}

cudaError_t cudaMemcpy(void *to, const void *from, size_t size, enum cudaMemcpyKind kind) {
  if (kind == cudaMemcpyHostToDevice)
    check(cuMemcpyHtoDAsync((CUdeviceptr)to, from, size, NULL));
  else
    check(cuMemcpyDtoHAsync(to, (CUdeviceptr)from, size, NULL));
  return cudaDeviceSynchronize();
}

static char *address_of(const void *symbol) {
  CUdeviceptr address;
  check(cuModuleGetGlobal(&address, NULL, module, device_name(symbol)));
  return (char *)address;
}

cudaError_t cudaMemcpyToSymbol(const void *symbol, const void *from, size_t size, size_t offset,
                               enum cudaMemcpyKind kind) {
  return cudaMemcpy(address_of(symbol) + offset, from, size, kind);
}

cudaError_t cudaMemcpyFromSymbol(void *to, const void *symbol, size_t size, size_t offset,
                                 enum cudaMemcpyKind kind) {
  return cudaMemcpy(to, address_of(symbol) + offset, size, kind);
}
