#include "fiber.h"
#include "../core/driver.h"
#include "../core/error.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
  FIBER_STACK = 1 << 20,
  FIBER_GUARD = 64 << 10,
  /* Keeps the tops of the stacks from all falling in the same sets of the cache. */
  FIBER_STAGGER = 5 * 64,
};

#if defined(__x86_64__)

/* Six registers, the address to return to, and room for that of a caller. */
enum { SAVED_WORDS = 8, RESUME_WORD = 6 };

__attribute__((naked, noinline)) void fiber_switch(struct fiber *from, struct fiber to) {
  __asm__("pushq %rbp; pushq %rbx; pushq %r12; pushq %r13; pushq %r14; pushq %r15\n"
          "movq %rsp, (%rdi); movq %rsi, %rsp\n"
          "popq %r15; popq %r14; popq %r13; popq %r12; popq %rbx; popq %rbp\n"
          "popq %rax; jmpq *%rax");
}

#elif defined(__aarch64__)

enum { SAVED_WORDS = 20, RESUME_WORD = 11 };

__attribute__((naked, noinline)) void fiber_switch(struct fiber *from, struct fiber to) {
  __asm__("stp x19, x20, [sp, -160]!\n stp x21, x22, [sp, 16]\n stp x23, x24, [sp, 32]\n"
          "stp x25, x26, [sp, 48]\n stp x27, x28, [sp, 64]\n stp x29, x30, [sp, 80]\n"
          "stp d8, d9, [sp, 96]\n stp d10, d11, [sp, 112]\n stp d12, d13, [sp, 128]\n"
          "stp d14, d15, [sp, 144]\n"
          "mov x9, sp\n str x9, [x0]\n mov sp, x1\n"
          "ldp d14, d15, [sp, 144]\n"
          "ldp d8, d9, [sp, 96]\n ldp d10, d11, [sp, 112]\n ldp d12, d13, [sp, 128]\n"
          "ldp x25, x26, [sp, 48]\n ldp x27, x28, [sp, 64]\n ldp x29, x30, [sp, 80]\n"
          "ldp x21, x22, [sp, 16]\n ldp x23, x24, [sp, 32]\n ldp x19, x20, [sp], 160\n"
          "ret");
}

#else

/* Directives are compiled for no other target, so nothing calls this. */
enum { SAVED_WORDS = 1, RESUME_WORD = 0 };

void fiber_switch(struct fiber *from, struct fiber to) {
  (void)from, (void)to;
  abort();
}

#endif

struct stacks {
  char *bottoms[MAX_BLOCK_THREADS];
};

static pthread_key_t stacks_key;
static _Thread_local struct stacks *own_stacks;

static void release_stacks(void *argument) {
  struct stacks *stacks = argument;
  for (size_t i = 0; i < COUNT_OF(stacks->bottoms); i++)
    if (stacks->bottoms[i])
      munmap(stacks->bottoms[i], FIBER_STACK);
  free(stacks);
  own_stacks = NULL;
}

static void create_stacks_key(void) { pthread_key_create(&stacks_key, release_stacks); }

static char *stack_bottom(size_t index) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  if (!own_stacks) {
    pthread_once(&once, create_stacks_key);
    own_stacks = allocate_record(sizeof *own_stacks);
    pthread_setspecific(stacks_key, own_stacks);
  }
  if (!own_stacks->bottoms[index]) {
    char *bottom =
        mmap(NULL, FIBER_STACK, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (bottom == MAP_FAILED)
      fail(this_thread.running->site, acc_error_out_of_memory,
           "out of host memory: cannot make a stack for a simulated thread");
    /* If the process has too many mappings for a guard, the stack still works. */
    mprotect(bottom, FIBER_GUARD, PROT_NONE);
    own_stacks->bottoms[index] = bottom;
  }
  return own_stacks->bottoms[index];
}

const char *fiber_stack_top(size_t index) { return stack_bottom(index) + FIBER_STACK; }

struct fiber fiber_start(size_t index, void (*body)(void)) {
  char *top = stack_bottom(index) + FIBER_STACK - index % 128 * FIBER_STAGGER;
  void **saved = (void **)top - SAVED_WORDS;
  memset((void *)saved, 0, SAVED_WORDS * sizeof *saved);
  saved[RESUME_WORD] = (void *)body;
  return (struct fiber){(void *)saved};
}
