/* Makes a region on the sim device fault when it follows a pointer to absent data, and says which. The pointer is moved
 * into the kernel's half of the address space. That keeps the differences between such pointers, so a region that only
 * compares them still works. */
#include "../core/device.h"
#include "../core/error.h"
#include "../core/present_error.h"
#include "sim.h"

#include <signal.h>
#include <stdlib.h>

static const uintptr_t trap_bits = (uintptr_t)0xffff800000000000;

static struct sigaction program_handler;

void *sim_trap_pointer(const void *host) { return (void *)((uintptr_t)host | trap_bits); }

static const struct absent_pointer *nearest_absent(const struct execution *execution, uintptr_t address) {
  const struct absent_pointer *nearest = execution->absent;
  uintptr_t least = UINTPTR_MAX;
  for (size_t i = 0; i < execution->absent_count; i++) {
    uintptr_t start = (uintptr_t)sim_trap_pointer(execution->absent[i].host);
    /* Indices are seldom negative, so a pointer below the address is preferred to a nearer one above it. */
    uintptr_t distance = address >= start ? address - start : (start - address) + (1U << 30);
    if (distance < least) {
      least = distance;
      nearest = &execution->absent[i];
    }
  }
  return nearest;
}

static _Noreturn void fail_on_absent(const struct execution *execution, const struct accgo_site *site,
                                     uintptr_t address) {
  const struct absent_pointer *absent = nearest_absent(execution, address);
  fail_on_data(execution->device, site, acc_error_not_present, absent->name, absent->host, 0,
               "needs a data clause with its length, since the region uses it and it is not present");
}

void sim_fail_if_absent(const struct accgo_site *site, const void *address) {
  const struct execution *execution = this_thread.running;
  if (((uintptr_t)address & trap_bits) == trap_bits && execution->absent_count > 0)
    fail_on_absent(execution, site, (uintptr_t)address);
}

/* This is for what access.c does not see: a library's code, that of an earlier release, and a stack that overflows. */
static _Noreturn void explain_fault(const struct execution *execution, const siginfo_t *fault) {
  sim_fail_if_absent(execution->site, fault->si_addr);
  /* Under a sanitizer, the load from shadow memory faults first. That has SI_KERNEL, and no address. */
  if (fault->si_code == SI_KERNEL && execution->absent_count > 0)
    fail_on_absent(execution, execution->site, 0);
  fail(execution->site, acc_error_execution,
       "invalid memory access at %p in this region on %s device %d, by a library function or a stack that is too deep",
       fault->si_addr, execution->device->driver->name, execution->device->number);
}

static void on_fault(int number, siginfo_t *fault, void *context) {
  const struct execution *execution = this_thread.running;
  if (execution && execution->device->driver->trap_pointer == sim_trap_pointer)
    explain_fault(execution, fault);
  if (program_handler.sa_flags & SA_SIGINFO) {
    program_handler.sa_sigaction(number, fault, context);
  } else {
    sigaction(number, &program_handler, NULL);
    raise(number);
  }
}

static pthread_key_t signal_stack_key;

static void release_signal_stack(void *stack) {
  sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
  free(stack);
}

void sim_prepare_for_faults(void) {
  enum { SIGNAL_STACK = 256 << 10 };
  static _Thread_local bool is_prepared;
  stack_t stack;
  if (is_prepared)
    return;
  is_prepared = true;
  if (sigaltstack(NULL, &stack) != 0 || !(stack.ss_flags & SS_DISABLE))
    return;
  stack = (stack_t){.ss_sp = allocate_aligned(SIGNAL_STACK, 1), .ss_size = SIGNAL_STACK};
  pthread_setspecific(signal_stack_key, stack.ss_sp);
  sigaltstack(&stack, NULL);
}

static void install_fault_handler(void) {
  struct sigaction handler = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK};
  pthread_key_create(&signal_stack_key, release_signal_stack);
  sigemptyset(&handler.sa_mask);
  sigaction(SIGSEGV, &handler, &program_handler);
}

void sim_catch_faults(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, install_fault_handler);
}
