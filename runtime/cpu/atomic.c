/* Locks for atomic operations on values that are too wide for the processor. */
#include "../core/entry_points.h"
#include "../core/sanitizer.h"
#include "../core/thread.h"

#include <sched.h>

enum { ATOMIC_LOCK_COUNT = 61, SPINS_PER_YIELD = 64 };

static struct {
  _Alignas(FALSE_SHARING_RANGE) atomic_bool is_held;
} atomic_locks[ATOMIC_LOCK_COUNT];

static atomic_bool *lock_for(const void *address) {
  return &atomic_locks[(uintptr_t)address / 16 % ATOMIC_LOCK_COUNT].is_held;
}

void rt_accgo1_atomic_lock(const void *address) {
  atomic_bool *lock = lock_for(address);
  while (atomic_exchange_explicit(lock, true, memory_order_acquire)) {
    for (unsigned spin = 1; atomic_load_explicit(lock, memory_order_relaxed); spin++) {
      if (spin % SPINS_PER_YIELD == 0)
        sched_yield();
      spin_pause();
    }
  }
  sanitizer_acquire(lock);
}

void rt_accgo1_atomic_unlock(const void *address) {
  atomic_bool *lock = lock_for(address);
  sanitizer_release(lock);
  atomic_store_explicit(lock, false, memory_order_release);
}
