/* Fibers: stacks that one thread switches between. swapcontext would make a system call at each switch. */
#ifndef ACCGO_FIBER_H
#define ACCGO_FIBER_H

#include "../core/base.h"

/* A suspended fiber. Its registers are saved on its stack. */
struct fiber {
  void *stack_pointer;
};

/* Prepares one of the calling thread's stacks to call a function that never returns. */
struct fiber fiber_start(size_t index, void (*body)(void));

/* The end of the stack that fiber_start gives for an index. */
const char *fiber_stack_top(size_t index);

void fiber_switch(struct fiber *from, struct fiber to);

#endif
