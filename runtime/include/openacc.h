/* The runtime library of OpenACC 3.3, chapter 3. */
#ifndef ACCGO_OPENACC_H
#define ACCGO_OPENACC_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum acc_device_t {
  acc_device_none = 0,
  acc_device_default = 1,
  acc_device_host = 2,
  acc_device_not_host = 4,
  acc_device_nvidia = 5,
  acc_device_radeon = 8,
  acc_device_current = 10,
  acc_device_multicore = 11,
  acc_device_sim = 12,
  acc_device_omptarget = 13
} acc_device_t;

typedef enum acc_device_property_t {
  acc_property_memory = 1,
  acc_property_free_memory = 2,
  acc_property_shared_memory_support = 3,
  acc_property_name = 0x10001,
  acc_property_vendor = 0x10002,
  acc_property_driver = 0x10003
} acc_device_property_t;

#define acc_async_noval (-1)
#define acc_async_sync (-2)
#define acc_async_default (-3)

/* Devices. */
int acc_get_num_devices(acc_device_t);
void acc_set_device_type(acc_device_t);
acc_device_t acc_get_device_type(void);
void acc_set_device_num(int, acc_device_t);
int acc_get_device_num(acc_device_t);
size_t acc_get_property(int, acc_device_t, acc_device_property_t);
const char *acc_get_property_string(int, acc_device_t, acc_device_property_t);
void acc_init(acc_device_t);
void acc_init_device(int, acc_device_t);
void acc_shutdown(acc_device_t);
void acc_shutdown_device(int, acc_device_t);
int acc_on_device(acc_device_t);

/* Queues. The queue to wait for comes first, then the queue that waits, then the device number. */
int acc_async_test(int);
int acc_async_test_device(int, int);
int acc_async_test_all(void);
int acc_async_test_all_device(int);
void acc_wait(int);
void acc_wait_device(int, int);
void acc_wait_all(void);
void acc_wait_all_device(int);
void acc_wait_async(int, int);
void acc_wait_device_async(int, int, int);
void acc_wait_all_async(int);
void acc_wait_all_device_async(int, int);
int acc_wait_any(int, int *);
int acc_wait_any_device(int, int *, int);
int acc_get_default_async(void);
void acc_set_default_async(int);

/* Data lifetimes: a host address, a size in bytes, and for _async a queue. */
void *acc_copyin(void *, size_t);
void *acc_create(void *, size_t);
void acc_copyin_async(void *, size_t, int);
void acc_create_async(void *, size_t, int);
void acc_copyout(void *, size_t);
void acc_delete(void *, size_t);
void acc_copyout_finalize(void *, size_t);
void acc_delete_finalize(void *, size_t);
void acc_copyout_async(void *, size_t, int);
void acc_delete_async(void *, size_t, int);
void acc_copyout_finalize_async(void *, size_t, int);
void acc_delete_finalize_async(void *, size_t, int);
void acc_update_device(void *, size_t);
void acc_update_self(void *, size_t);
void acc_update_device_async(void *, size_t, int);
void acc_update_self_async(void *, size_t, int);
int acc_is_present(void *, size_t);

/* Device memory. A copy takes its destination first, and acc_map_data the host address. */
void *acc_malloc(size_t);
void acc_free(void *);
void acc_map_data(void *, void *, size_t);
void acc_unmap_data(void *);
void *acc_deviceptr(void *);
void *acc_hostptr(void *);
void acc_memcpy_to_device(void *, void *, size_t);
void acc_memcpy_to_device_async(void *, void *, size_t, int);
void acc_memcpy_from_device(void *, void *, size_t);
void acc_memcpy_from_device_async(void *, void *, size_t, int);
void acc_memcpy_device(void *, void *, size_t);
void acc_memcpy_device_async(void *, void *, size_t, int);
void acc_memcpy_d2d(void *, void *, size_t, int, int);
void acc_memcpy_d2d_async(void *, void *, size_t, int, int, int);

/* Pointers in device memory: the address of the host's pointer. */
void acc_attach(void **);
void acc_attach_async(void **, int);
void acc_detach(void **);
void acc_detach_async(void **, int);
void acc_detach_finalize(void **);
void acc_detach_finalize_async(void **, int);

/* The address of the current device's CUdevice, and its CUcontext. Both are null unless it is an
 * NVIDIA GPU. */
void *acc_get_current_cuda_device(void);
void *acc_get_current_cuda_context(void);

/* The CUDA stream of a queue, or null unless the current device is an NVIDIA GPU. Setting one
 * returns 0 where it has no effect. */
void *acc_get_cuda_stream(int);
int acc_set_cuda_stream(int, void *);

/* From NVIDIA's compilers. The routine gets the message of an error, before the program ends. */
void acc_set_error_routine(void (*)(char *));

/* Likewise: the gang, worker and lane that run the caller, from 0. Dimensions count from 1. */
/* NOLINTBEGIN(bugprone-reserved-identifier) */
int __pgi_gangidx(void);
int __pgi_workeridx(void);
int __pgi_vectoridx(void);
int __pgi_blockidx(int);
int __pgi_threadidx(int);
/* NOLINTEND(bugprone-reserved-identifier) */

/* Names from OpenACC 1.0 and 2.0. */
void acc_async_wait(int);
void acc_async_wait_all(void);
void *acc_pcopyin(void *, size_t);
void *acc_present_or_copyin(void *, size_t);
void *acc_pcreate(void *, size_t);
void *acc_present_or_create(void *, size_t);

#ifdef __cplusplus
}
#elif !defined(ACCGO_RUNTIME)
/* Programs pass a double ** and the like, which C compilers once took and now refuse. */
#define acc_attach(pointer) acc_attach((void **)(pointer))
#define acc_attach_async(pointer, queue) acc_attach_async((void **)(pointer), queue)
#define acc_detach(pointer) acc_detach((void **)(pointer))
#define acc_detach_async(pointer, queue) acc_detach_async((void **)(pointer), queue)
#define acc_detach_finalize(pointer) acc_detach_finalize((void **)(pointer))
#define acc_detach_finalize_async(pointer, queue) acc_detach_finalize_async((void **)(pointer), queue)
#endif

#endif
