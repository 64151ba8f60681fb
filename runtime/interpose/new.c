/* Replaces C++'s operator new for a whole process. The library's other forms call these two, and its operator delete
 * calls free. They are weak, so that a program's own versions win.
 *
 * Only an executable that is linked as C++ with -gpu=managed gets this file. */
#include "../core/base.h"

typedef void new_handler(void);

new_handler *current_new_handler(void) __asm__("_ZSt15get_new_handlerv");
_Noreturn void throw_bad_alloc(void) __asm__("_ZSt17__throw_bad_allocv");

#define REPLACES(symbol) __asm__(symbol) __attribute__((weak, visibility("default")))
void *plain_new(size_t size) REPLACES("_Znwm");
void *aligned_new(size_t size, size_t alignment) REPLACES("_ZnwmSt11align_val_t");

static void *allocate(size_t size, size_t alignment) {
  for (;;) {
    void *memory = accgo1_managed_aligned_alloc(alignment, size ? size : 1);
    if (memory)
      return memory;
    new_handler *handler = current_new_handler();
    if (!handler)
      throw_bad_alloc();
    handler();
  }
}

void *plain_new(size_t size) { return allocate(size, _Alignof(max_align_t)); }

void *aligned_new(size_t size, size_t alignment) { return allocate(size, alignment); }
