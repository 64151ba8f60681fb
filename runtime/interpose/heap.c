/* Replaces free, realloc and malloc_usable_size for a whole process, so that code which was built without -gpu=managed
 * can be handed a managed block. Any other block goes on to the allocator that the process would have used.
 *
 * malloc stays as it is. The CUDA driver calls it under its own locks, where it cannot be asked for managed memory,
 * and the C library's own buffers must outlive the driver.
 *
 * This file is not part of the runtime's object: only an executable that is linked with -gpu=managed gets it. */
#include "../core/base.h"

#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>
#include <stdlib.h>

static atomic_bool can_call_runtime;

/* The first call of the runtime goes through the loader, which calls free. So that call is not made from free. */
__attribute__((constructor(101))) static void start_interposing(void) {
  accgo1_managed_size(NULL);
  can_call_runtime = true;
}

static size_t managed_size(const void *memory) { return memory && can_call_runtime ? accgo1_managed_size(memory) : 0; }

typedef void free_function(void *);
typedef void *realloc_function(void *, size_t);
typedef size_t size_function(void *);

static void free_or_pass(void *memory, free_function *next) {
  if (!managed_size(memory)) {
    next(memory);
    return;
  }
  int error = errno;
  accgo1_managed_free(memory);
  errno = error;
}

static void *realloc_or_pass(void *memory, size_t size, realloc_function *next) {
  return managed_size(memory) ? accgo1_managed_realloc(memory, size) : next(memory, size);
}

static size_t size_or_pass(void *memory, size_function *next) {
  size_t size = managed_size(memory);
  return size ? size : next(memory);
}

/* Defines the three functions with one prefix, and passes other blocks to those with another. */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define STEP_IN_FRONT(own, next)                                                                                       \
  __attribute__((weak)) free_function next##free;                                                                      \
  __attribute__((weak)) realloc_function next##realloc;                                                                \
  __attribute__((weak)) size_function next##malloc_usable_size;                                                        \
  void own##free(void *memory) { free_or_pass(memory, next##free); }                                                   \
  void *own##realloc(void *memory, size_t size) { return realloc_or_pass(memory, size, next##realloc); }               \
  size_t own##malloc_usable_size(void *memory) { return size_or_pass(memory, next##malloc_usable_size); }
/* NOLINTEND(bugprone-macro-parentheses) */

#ifdef ACCGO_STATIC
/* A static link has the linker's --wrap. */
STEP_IN_FRONT(__wrap_, __real_)
#else
/* In a dynamic link, the executable's definitions come before those of every library. They are weak, so that an
 * allocator which is linked into the executable still links. */
#define INTERPOSED __attribute__((weak, visibility("default")))

/* Returns null to a call from within dlsym, which frees the text of an earlier error. */
static void *next_definition(_Atomic(void *) *cache, const char *name) {
  static _Thread_local volatile bool is_looking;
  if (!*cache && !is_looking) {
    is_looking = true;
    *cache = dlsym(RTLD_NEXT, name);
    is_looking = false;
  }
  return *cache;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
INTERPOSED void free(void *memory) {
  static _Atomic(void *) cache;
  free_function *next = (free_function *)next_definition(&cache, "free");
  if (next)
    free_or_pass(memory, next);
}

INTERPOSED void *realloc(void *memory, size_t size) {
  static _Atomic(void *) cache;
  realloc_function *next = (realloc_function *)next_definition(&cache, "realloc");
  return next ? realloc_or_pass(memory, size, next) : NULL;
}

INTERPOSED size_t malloc_usable_size(void *memory) {
  static _Atomic(void *) cache;
  size_function *next = (size_function *)next_definition(&cache, "malloc_usable_size");
  return next ? size_or_pass(memory, next) : 0;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

/* A sanitizer's free beats ours, but calls a weak __interceptor_free, which leads to its ___interceptor_free. */
STEP_IN_FRONT(__interceptor_, ___interceptor_)

/* Unlike the C library's, a sanitizer's reallocarray does not call realloc. */
void *__interceptor_reallocarray(void *memory, size_t count, size_t size) {
  size_t bytes;
  if (__builtin_mul_overflow(count, size, &bytes)) {
    errno = ENOMEM;
    return NULL;
  }
  return __interceptor_realloc(memory, bytes);
}
#endif
