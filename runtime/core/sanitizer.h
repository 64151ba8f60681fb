/* The runtime is never instrumented, so it tells a program's sanitizers what they cannot see. */
#ifndef ACCGO_SANITIZER_H
#define ACCGO_SANITIZER_H

#include "base.h"

__attribute__((weak)) void __tsan_acquire(void *address);
__attribute__((weak)) void __tsan_release(void *address);
__attribute__((weak)) void *__asan_region_is_poisoned(void *start, size_t size);
__attribute__((weak)) void *__asan_get_current_fake_stack(void);
__attribute__((weak)) void *__asan_addr_is_in_fake_stack(void *stack, void *address, void **start, void **end);
__attribute__((weak)) void __lsan_do_leak_check(void);
__attribute__((weak)) void __lsan_ignore_object(const void *address);

/* What a thread did before sanitizer_release happens before what follows sanitizer_acquire. */
static inline void sanitizer_release(void *address) {
  if (__tsan_release)
    __tsan_release(address);
}

static inline void sanitizer_acquire(void *address) {
  if (__tsan_acquire)
    __tsan_acquire(address);
}

static inline void sanitizer_ignore_leak(const void *allocation) {
  if (__lsan_ignore_object && allocation)
    __lsan_ignore_object(allocation);
}

/* Returns how many of some bytes come before the first that AddressSanitizer forbids. */
static inline size_t sanitizer_allowed_bytes(const void *start, size_t size) {
  const char *poisoned = __asan_region_is_poisoned ? __asan_region_is_poisoned((void *)start, size) : NULL;
  return poisoned ? (size_t)(poisoned - (const char *)start) : size;
}

static inline bool sanitizer_is_fake_stack(const void *address) {
  void *stack = __asan_get_current_fake_stack ? __asan_get_current_fake_stack() : NULL;
  return stack && __asan_addr_is_in_fake_stack(stack, (void *)address, NULL, NULL);
}

static inline bool sanitizer_watches_heap(void) { return __lsan_do_leak_check != NULL; }

#endif
