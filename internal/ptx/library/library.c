/* What kernels call in place of the C library and the runtime. The compiler offers each function that is named
 * accgo_NAME here as NAME, if functions.go lists it. One that is named accgo_at_NAME takes the addresses of its result
 * and its arguments, as the host's thunks do.
 *
 * Objects keep the IR of their kernels, and a link joins that to this library as it is then. So a function must keep
 * its name and its meaning. */
#include <openacc.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The driver supplies these. */
int print(const char *format, const void *arguments) __asm__("vprintf");
void *malloc(size_t size);
void free(void *memory);
_Noreturn void __assertfail(const char *message, const char *file, unsigned line, const char *function,
                            size_t character_size);

void fence(void) __asm__("llvm.nvvm.membar.gl");
void fence_for_host(void) __asm__("llvm.nvvm.membar.sys");

/* The start of the struct accgo_site of the runtime's abi.h. */
struct site {
  const char *file, *function, *name;
  int64_t line;
};

void accgo___assert_fail(const char *message, const char *file, unsigned line, const char *function) {
  __assertfail(message, file, line, function, 1);
}

void accgo_abort(void) { __builtin_trap(); }

/* Where these are called, a gang is a block and has one worker. The linter reads this file as the host's C. */
#ifdef __NVPTX__
int accgo___pgi_gangidx(void) { return __nvvm_read_ptx_sreg_ctaid_x(); }
int accgo___pgi_workeridx(void) { return 0; }
int accgo___pgi_vectoridx(void) { return __nvvm_read_ptx_sreg_tid_x(); }
int accgo___pgi_blockidx(int dimension) { return dimension == 1 ? __nvvm_read_ptx_sreg_ctaid_x() : 0; }
int accgo___pgi_threadidx(int dimension) { return dimension == 1 ? __nvvm_read_ptx_sreg_tid_x() : 0; }
#endif

int accgo_acc_on_device(acc_device_t type) {
  return type == acc_device_not_host || type == acc_device_nvidia || type == acc_device_current;
}

int accgo_abs(int n) { return n < 0 ? -n : n; }

long accgo_labs(long n) { return n < 0 ? -n : n; }

size_t accgo_strlen(const char *text) {
  size_t length = 0;
  while (text[length])
    length++;
  return length;
}

int accgo_memcmp(const unsigned char *left, const unsigned char *right, size_t size) {
  for (size_t i = 0; i < size; i++)
    if (left[i] != right[i])
      return left[i] - right[i];
  return 0;
}

int accgo_strncmp(const unsigned char *left, const unsigned char *right, size_t most) {
  for (size_t i = 0; i < most && (left[i] || right[i]); i++)
    if (left[i] != right[i])
      return left[i] - right[i];
  return 0;
}

int accgo_strcmp(const unsigned char *left, const unsigned char *right) { return accgo_strncmp(left, right, SIZE_MAX); }

char *accgo_strcpy(char *to, const char *from) { return __builtin_memcpy(to, from, accgo_strlen(from) + 1); }

#include "heap.def"
#include "mailbox.def"
#include "streams.def"

/* The rest of the runtime's entry points are for the host. */

void accgo1_bad_value(const struct site *site, const char *what, int64_t value, const char *requirement) {
  int64_t arguments[] = {(intptr_t)what, value, (intptr_t)requirement};
  print("accgo: error: %s is %lld, but must be %s\n", arguments);
  __assertfail(what, site->file, (unsigned)site->line, site->function, 1);
}

enum { LOCK_COUNT = 61 };

/* Each module that locks defines this weakly, so that linked ones share it. */
extern unsigned accgo1_locks[LOCK_COUNT];

static unsigned *lock_for(const void *address) { return &accgo1_locks[(uintptr_t)address / 16 % LOCK_COUNT]; }

/* From Volta on, a thread that spins does not hold up the others of its warp. */
void accgo1_atomic_lock(const void *address) {
  while (__atomic_exchange_n(lock_for(address), 1, __ATOMIC_RELAXED))
    continue;
  fence();
}

void accgo1_atomic_unlock(const void *address) {
  fence();
  __atomic_exchange_n(lock_for(address), 0, __ATOMIC_RELAXED);
}

/* The routines of one image that a pointer may stand for. The first of the image's addresses are those of the host's
 * functions, in the same order. The runtime links the tables of a module into a list. */
struct targets {
  const struct targets *next;
  int64_t count;
  void *const *addresses;
  void *routines[];
};

/* Each module that calls through a pointer defines this weakly. */
extern const struct targets *accgo1_targets;

void *accgo1_find_routine(const struct site *site, const void *function) {
  for (const struct targets *table = accgo1_targets; table && function; table = table->next)
    for (int64_t i = 0; i < table->count; i++)
      if (table->addresses[i] == function)
        return table->routines[i];
  accgo1_host_only(site, function ? "the pointer that is called here leads to a function with no code for the GPU: "
                                    "give its definition a 'routine' directive, or point to a routine that calls it"
                                  : "the pointer that is called here is null");
}

#ifdef LIBCLC
#include "libclc.def"
#endif

/* Most math is written once, for the floating type real. NAMED adds that type's suffix, and LIMIT(MAX) is its DBL_MAX.
 */

#define JOIN_EXPANDED(a, b) a##b
#define JOIN(a, b) JOIN_EXPANDED(a, b)
#define NAMED(name) JOIN(name, SUFFIX)
#define LIMIT(name) JOIN(LIMITS, name##__)

#define real double
#define SUFFIX
#define LIMITS __DBL_
#include "floating.def"
#undef real
#undef SUFFIX
#undef LIMITS

#define real float
#define SUFFIX f
#define LIMITS __FLT_
#include "floating.def"

#if defined LIBDEVICE || defined LIBCLC
#include "bessel.def"
#endif
