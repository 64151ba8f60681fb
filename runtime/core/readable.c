#include "readable.h"

#include <errno.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Gives the page to rt_sigprocmask as a signal mask, with an invalid "how". Linux reads the mask first, so the call
 * fails with EFAULT if the page is unreadable and with EINVAL otherwise. It changes nothing either way. */
static bool is_page_readable(uintptr_t page) {
  const int invalid_how = -1;
  int saved = errno;
  syscall(SYS_rt_sigprocmask, invalid_how, (const void *)page, NULL, _NSIG / 8);
  bool is_readable = errno == EINVAL;
  errno = saved;
  return page != 0 && is_readable;
}

size_t readable_bytes(const void *start, size_t size) {
  size_t known = 0;
  while (known < size) {
    uintptr_t address = (uintptr_t)start + known;
    uintptr_t page = address & -SMALLEST_PAGE;
    if (!is_page_readable(page))
      return known;
    known += page + SMALLEST_PAGE - address;
  }
  return size;
}
