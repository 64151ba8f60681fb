/* Stacks that one thread takes turns on. swapcontext would make a system call at each turn. */
#ifndef ACCGO_FIBER_H
#define ACCGO_FIBER_H

#include "../core/base.h"

/* Where a stack that is not running will go on. */
struct fiber {
  void *stack_pointer;
};

/* Prepares one of the calling thread's stacks to call a function that never returns. */
struct fiber fiber_start(size_t index, void (*body)(void));

void fiber_switch(struct fiber *from, struct fiber to);

#endif
