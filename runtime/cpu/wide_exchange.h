/* A compare-and-swap of 16 bytes, which costs about as much as one of 8. */
#ifndef ACCGO_WIDE_EXCHANGE_H
#define ACCGO_WIDE_EXCHANGE_H

#include "../core/base.h"

typedef uint64_t wide_word __attribute__((vector_size(16), may_alias));

#if defined(__x86_64__)
#include <cpuid.h>

/* The first x86-64 processors lack the instruction. */
static inline bool has_wide_exchange(void) {
  enum { UNKNOWN, ABSENT, PRESENT };
  static atomic_int state;
  if (state == UNKNOWN) {
    unsigned eax, ebx, ecx = 0, edx;
    __get_cpuid(1, &eax, &ebx, &ecx, &edx);
    state = ecx & bit_CMPXCHG16B ? PRESENT : ABSENT;
  }
  return state == PRESENT;
}

/* The place must be aligned to its size. */
static inline bool wide_exchange(void *place, wide_word expected, wide_word desired) {
  uint64_t low = expected[0], high = expected[1];
  bool is_done;
  __asm__ volatile("lock cmpxchg16b %1"
                   : "=@ccz"(is_done), "+m"(*(wide_word *)place), "+a"(low), "+d"(high)
                   : "b"(desired[0]), "c"(desired[1]));
  return is_done;
}
#else
static inline bool has_wide_exchange(void) { return false; }

static inline bool wide_exchange(void *place, wide_word expected, wide_word desired) {
  (void)place, (void)expected, (void)desired;
  return false;
}
#endif

/* The halves may be of different moments, in which case the exchange fails. */
static inline wide_word wide_load(const void *place) {
  const uint64_t *halves = place;
  return (wide_word){__atomic_load_n(halves, __ATOMIC_RELAXED), __atomic_load_n(halves + 1, __ATOMIC_RELAXED)};
}

#endif
