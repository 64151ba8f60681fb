/* What kernels call in place of the C library and the runtime. The compiler offers each function
 * that is named accgo_NAME here as NAME. One that is named accgo_at_NAME takes the addresses of its
 * result and its arguments, as the host's thunks do. */
#include <openacc.h>
#include <stddef.h>
#include <stdint.h>

/* The driver supplies these. */
int print(const char *format, void *arguments) __asm__("vprintf");
void *malloc(size_t size);
void free(void *memory);
_Noreturn void __assertfail(const char *message, const char *file, unsigned line, const char *function,
                            size_t character_size);

void fence(void) __asm__("llvm.nvvm.membar.gl");

int accgo_puts(const char *text) { return print("%s\n", (void *)&text); }

int accgo_putchar(int character) {
  print("%c", &character);
  return character;
}

void accgo___assert_fail(const char *message, const char *file, unsigned line, const char *function) {
  __assertfail(message, file, line, function, 1);
}

void accgo_abort(void) { __builtin_trap(); }

void accgo_exit(int status) {
  print("accgo: a region called exit(%d)\n", &status);
  __builtin_trap();
}

/* Where these are called, a gang is a block and has one worker. Tests compile the rest of this file for the host. */
#ifdef __NVPTX__
int accgo___pgi_gangidx(void) { return __nvvm_read_ptx_sreg_ctaid_x(); }
int accgo___pgi_workeridx(void) { return 0; }
int accgo___pgi_vectoridx(void) { return __nvvm_read_ptx_sreg_tid_x(); }
int accgo___pgi_blockidx(int dimension) { return dimension == 1 ? __nvvm_read_ptx_sreg_ctaid_x() : 0; }
int accgo___pgi_threadidx(int dimension) { return dimension == 1 ? __nvvm_read_ptx_sreg_tid_x() : 0; }
#endif

int accgo_acc_on_device(acc_device_t type) { return type == acc_device_not_host || type == acc_device_nvidia; }

int accgo_abs(int n) { return n < 0 ? -n : n; }

long accgo_labs(long n) { return n < 0 ? -n : n; }

void *accgo_malloc(size_t size) { return malloc(size); }

void accgo_free(void *memory) { free(memory); }

void *accgo_calloc(size_t count, size_t size) {
  size_t bytes;
  void *memory = __builtin_mul_overflow(count, size, &bytes) ? NULL : malloc(bytes);
  return memory ? __builtin_memset(memory, 0, bytes) : NULL;
}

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

/* The rest of the runtime's entry points are for the host. */

struct site {
  const char *file, *function, *name;
  int64_t line;
};

void accgo1_bad_value(const struct site *site, const char *what, int64_t value, const char *requirement) {
  int64_t arguments[] = {(intptr_t)what, value, (intptr_t)requirement};
  print("accgo: error: %s is %lld, but must be %s\n", arguments);
  __assertfail(what, site->file, (unsigned)site->line, site->function, 1);
}

enum { HEAP_ALIGNMENT = 64, LOCK_COUNT = 61 };

/* The driver's heap aligns to 16 bytes, so its address is kept just before the one handed out. */
void *accgo1_shared_allocate(int64_t size) {
  char *block = size < 0 ? NULL : malloc((size_t)size + HEAP_ALIGNMENT);
  if (!block)
    __assertfail("private data fits in ACCGO_GPU_HEAP", "accgo", 0, "a kernel", 1);
  void **memory = (void **)(block + HEAP_ALIGNMENT - (uintptr_t)block % HEAP_ALIGNMENT);
  memory[-1] = block;
  return (void *)memory;
}

void accgo1_shared_release(void **memory) {
  if (memory)
    free(memory[-1]);
}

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

#define JOIN_EXPANDED(a, b) a##b
#define JOIN(a, b) JOIN_EXPANDED(a, b)
#define NAMED(name) JOIN(name, SUFFIX)

#define real double
#define SUFFIX
#include "arithmetic.def"
#include "math.def"
#undef real
#undef SUFFIX

#define real float
#define SUFFIX f
#include "arithmetic.def"
#include "math.def"
