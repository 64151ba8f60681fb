/* Makes a region on the sim device fault when it follows a pointer to absent data, and says which. The pointer is moved
 * into the kernel's half of the address space. That keeps the differences between such pointers, so a region that only
 * compares them still works. */
#include "../core/device.h"
#include "../core/error.h"
#include "../core/present_error.h"
#include "sim.h"

#include <signal.h>
#include <unistd.h>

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

static void explain_fault(const struct execution *execution, const siginfo_t *fault) {
  uintptr_t address = (uintptr_t)fault->si_addr;
  /* Under a sanitizer, the load from shadow memory faults first. That has SI_KERNEL, and no address. */
  bool is_trap = (address & trap_bits) == trap_bits || fault->si_code == SI_KERNEL;
  if (is_trap && execution->absent_count > 0) {
    const struct absent_pointer *absent = nearest_absent(execution, address);
    fail_on_data(execution->device, execution->site, acc_error_not_present, absent->name, absent->host, 0,
                 "needs a data clause with its length, since the region uses it and it is not present");
  }
  struct message message = {0};
  message_add(&message, "accgo: ");
  message_add_site(&message, execution->site);
  message_add(&message, ": error: invalid memory access in this region on %s device %d\n",
              execution->device->driver->name, execution->device->number);
  (void)!write(STDERR_FILENO, message.text, message.length);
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

static void install_fault_handler(void) {
  struct sigaction handler = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK};
  sigemptyset(&handler.sa_mask);
  sigaction(SIGSEGV, &handler, &program_handler);
}

void sim_catch_faults(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, install_fault_handler);
}
