/* The routines of Fortran that are not C's own. Those that the module openacc names take descriptors. The others, whose
 * names end in an underscore, serve programs that declare no interface. All call the entry points, as a program does.
 */
#include "../core/abi.h"
#include "../core/descriptor.h"
#include "../core/error.h"
#include "../include/openacc.h"
#include <string.h>

#define MODULE_ROUTINE(result, name) __attribute__((weak, visibility("hidden"))) result accgo1_fortran_##name
#define EXTERNAL_ROUTINE(result, name) __attribute__((weak, visibility("protected"))) result acc_##name##_

typedef const struct descriptor *fortran_data;

static int64_t integer_in(fortran_data number) {
  switch (number->element_size) {
  case sizeof(int8_t):
    return *(const int8_t *)number->address;
  case sizeof(int16_t):
    return *(const int16_t *)number->address;
  case sizeof(int32_t):
    return *(const int32_t *)number->address;
  default:
    return *(const int64_t *)number->address;
  }
}

/* The length that a call gives, or else that of its whole variable. */
static size_t bytes_of(fortran_data data, fortran_data length, const char *routine) {
  if (length)
    return (size_t)integer_in(length);
  int64_t bytes = (int64_t)data->element_size;
  bool has_gaps = false;
  for (int i = 0; i < data->rank; i++) {
    const struct descriptor_dimension *dimension = &data->dimensions[i];
    if (dimension->extent < 0)
      fail(NULL, acc_error_invalid_argument, "acc_%s needs a length for an array of assumed size", routine);
    has_gaps |= dimension->extent > 1 && dimension->stride != bytes;
    bytes *= dimension->extent;
  }
  if (has_gaps && bytes > 0)
    fail(NULL, acc_error_invalid_argument, "acc_%s needs a contiguous array", routine);
  return (size_t)bytes;
}

#define DATA_ROUTINE(name)                                                                                             \
  MODULE_ROUTINE(void, name)(fortran_data data, fortran_data length) {                                                 \
    acc_##name(data->address, bytes_of(data, length, #name));                                                          \
  }

/* The queue is the second argument of a call that gives no length. */
#define QUEUED_DATA_ROUTINE(name)                                                                                      \
  DATA_ROUTINE(name)                                                                                                   \
  MODULE_ROUTINE(void, name##_async)(fortran_data data, fortran_data length, fortran_data queue) {                     \
    if (!length && !queue)                                                                                             \
      fail(NULL, acc_error_invalid_argument, "acc_" #name "_async needs a queue");                                     \
    size_t bytes = bytes_of(data, queue ? length : NULL, #name "_async");                                              \
    acc_##name##_async(data->address, bytes, (int)integer_in(queue ? queue : length));                                 \
  }

QUEUED_DATA_ROUTINE(copyin)
QUEUED_DATA_ROUTINE(create)
QUEUED_DATA_ROUTINE(copyout)
QUEUED_DATA_ROUTINE(copyout_finalize)
QUEUED_DATA_ROUTINE(delete)
QUEUED_DATA_ROUTINE(delete_finalize)
QUEUED_DATA_ROUTINE(update_device)
QUEUED_DATA_ROUTINE(update_self)
DATA_ROUTINE(pcopyin)
DATA_ROUTINE(present_or_copyin)
DATA_ROUTINE(pcreate)
DATA_ROUTINE(present_or_create)

MODULE_ROUTINE(int, is_present)(fortran_data data, fortran_data length) {
  return acc_is_present(data->address, bytes_of(data, length, "is_present")) != 0;
}

MODULE_ROUTINE(void, get_property_string)(int number, int type, int property, fortran_data string) {
  const char *text = acc_get_property_string(number, (acc_device_t)type, (acc_device_property_t)property);
  memset(string->address, ' ', string->element_size);
  if (text)
    memcpy(string->address, text, MINIMUM(strlen(text), string->element_size));
}

/* Fortran counts the queues from 1. */
static int from_one(int index) { return index < 0 ? index : index + 1; }

MODULE_ROUTINE(int, wait_any)(int count, int *queues) { return from_one(acc_wait_any(count, queues)); }

MODULE_ROUTINE(int, wait_any_device)(int count, int *queues, int number) {
  return from_one(acc_wait_any_device(count, queues, number));
}

MODULE_ROUTINE(void *, malloc)(fortran_data length) { return acc_malloc((size_t)integer_in(length)); }
MODULE_ROUTINE(void *, deviceptr)(fortran_data data) { return acc_deviceptr(data->address); }
MODULE_ROUTINE(void, unmap_data)(fortran_data data) { acc_unmap_data(data->address); }

MODULE_ROUTINE(void, map_data)(fortran_data data, void *memory, fortran_data length) {
  acc_map_data(data->address, memory, bytes_of(data, length, "map_data"));
}

static void *address_in(fortran_data data) { return data->address; }

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define COPYING_ROUTINE(name, target_type, target, source_type, source)                                                \
  MODULE_ROUTINE(void, name)(target_type to, source_type from, fortran_data length) {                                  \
    acc_##name(target(to), source(from), (size_t)integer_in(length));                                                  \
  }                                                                                                                    \
  MODULE_ROUTINE(void, name##_async)(target_type to, source_type from, fortran_data length, int queue) {               \
    acc_##name##_async(target(to), source(from), (size_t)integer_in(length), queue);                                   \
  }
/* NOLINTEND(bugprone-macro-parentheses) */

COPYING_ROUTINE(memcpy_to_device, void *, , fortran_data, address_in)
COPYING_ROUTINE(memcpy_from_device, fortran_data, address_in, void *, )
COPYING_ROUTINE(memcpy_device, void *, , void *, )

MODULE_ROUTINE(void, memcpy_d2d)(fortran_data to, fortran_data from, fortran_data length, int target, int source) {
  acc_memcpy_d2d(to->address, from->address, (size_t)integer_in(length), target, source);
}

MODULE_ROUTINE(void, memcpy_d2d_async)
(fortran_data to, fortran_data from, fortran_data length, int target, int source, int queue) {
  acc_memcpy_d2d_async(to->address, from->address, (size_t)integer_in(length), target, source, queue);
}

/* The compiler passes the first byte of a pointer's descriptor. Anything larger is a type(c_ptr). Attaching goes
 * through the directive, which brings the bounds along. */
MODULE_ROUTINE(void, attach_async)(fortran_data pointer, int queue) {
  static const struct accgo_site site = {.file = "", .function = "", .name = "acc_attach"};
  int64_t flags = pointer->element_size == 1 ? ACCGO_ATTACH | ACCGO_DESCRIPTOR : ACCGO_ATTACH;
  const struct accgo_item item = {.name = "ptr_addr", .flags = flags, .address = pointer->address};
  const struct accgo_directive directive = {
      .site = &site, .async = queue, .wait_device = ACCGO_CURRENT_DEVICE, .item_count = 1, .items = &item};
  accgo1_enter_data(&directive);
}

MODULE_ROUTINE(void, attach)(fortran_data pointer) { accgo1_fortran_attach_async(pointer, acc_async_sync); }

#define DETACHING_ROUTINE(name)                                                                                        \
  MODULE_ROUTINE(void, name)(fortran_data pointer) { acc_##name(pointer->address); }                                   \
  MODULE_ROUTINE(void, name##_async)(fortran_data pointer, int queue) { acc_##name##_async(pointer->address, queue); }

DETACHING_ROUTINE(detach)
DETACHING_ROUTINE(detach_finalize)

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define EXTERNAL_OF_0(result, name)                                                                                    \
  EXTERNAL_ROUTINE(result, name)(void) { return (result)acc_##name(); }
#define EXTERNAL_OF_1(result, name)                                                                                    \
  EXTERNAL_ROUTINE(result, name)(const int *a) { return (result)acc_##name(*a); }
#define EXTERNAL_OF_2(result, name)                                                                                    \
  EXTERNAL_ROUTINE(result, name)(const int *a, const int *b) { return (result)acc_##name(*a, *b); }
/* NOLINTEND(bugprone-macro-parentheses) */

EXTERNAL_OF_0(int, get_device_type)
EXTERNAL_OF_0(int, get_default_async)
EXTERNAL_OF_0(int, async_test_all)
EXTERNAL_OF_0(void, wait_all)
EXTERNAL_OF_1(int, get_num_devices)
EXTERNAL_OF_1(int, get_device_num)
EXTERNAL_OF_1(int, on_device)
EXTERNAL_OF_1(int, async_test)
EXTERNAL_OF_1(void, set_device_type)
EXTERNAL_OF_1(void, set_default_async)
EXTERNAL_OF_1(void, init)
EXTERNAL_OF_1(void, shutdown)
EXTERNAL_OF_1(void, wait)
EXTERNAL_OF_1(void, wait_all_async)
EXTERNAL_OF_2(void, set_device_num)
EXTERNAL_OF_2(void, init_device)
EXTERNAL_OF_2(void, shutdown_device)
EXTERNAL_OF_2(void, wait_async)

EXTERNAL_ROUTINE(void, memcpy_d2d)(void *to, void *from, const int *length, const int *target, const int *source) {
  acc_memcpy_d2d(to, from, (size_t)*length, *target, *source);
}
