// Forced into a test that is written in C, this lets it be compiled as C++.
#include <stdlib.h>
#include <sys/mman.h>
#ifdef _OPENACC
#include <openacc.h>
#endif

#define restrict __restrict
#define _Bool bool

// Converts to any pointer, as a void * does in C.
struct any_pointer {
  void *address;
  template <class T> operator T *() const { return (T *)address; }
  explicit operator bool() const { return address; }
  explicit operator unsigned long() const { return (unsigned long)address; }
  bool operator==(const volatile void *other) const { return address == other; }
};

#define ANY_POINTER(call) (any_pointer{call})
#define malloc(...) ANY_POINTER(malloc(__VA_ARGS__))
#define calloc(...) ANY_POINTER(calloc(__VA_ARGS__))
#define realloc(...) ANY_POINTER(realloc(__VA_ARGS__))
#define aligned_alloc(...) ANY_POINTER(aligned_alloc(__VA_ARGS__))
#define mmap(...) ANY_POINTER(mmap(__VA_ARGS__))
#define acc_malloc(...) ANY_POINTER(acc_malloc(__VA_ARGS__))
#define acc_copyin(...) ANY_POINTER(acc_copyin(__VA_ARGS__))
#define acc_create(...) ANY_POINTER(acc_create(__VA_ARGS__))
#define acc_deviceptr(...) ANY_POINTER(acc_deviceptr(__VA_ARGS__))
#define acc_hostptr(...) ANY_POINTER(acc_hostptr(__VA_ARGS__))
