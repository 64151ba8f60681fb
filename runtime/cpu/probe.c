/* Tells whether memory can be read, so that a region can look at rows before it needs them. */
#include "../core/device.h"
#include "../core/entry_points.h"
#include "../core/managed.h"
#include "../core/present.h"

#include <errno.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { SMALLEST_PAGE = 4096 };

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

static bool is_on_device(const struct execution *execution, const char *start, const char *end) {
  uintptr_t limits[2];
  present_range_at(execution->device, start, execution->timestamp, limits);
  return limits[0] <= (uintptr_t)start && (uintptr_t)end <= limits[1];
}

int64_t rt_accgo1_is_readable(const void *address, int64_t size) {
  const struct execution *execution = this_thread.running;
  if (size <= 0)
    return true;
  if (execution && has_separate_memory(execution->device) && !is_managed(address))
    return is_on_device(execution, address, (const char *)address + size);
  uintptr_t end = (uintptr_t)address + (uintptr_t)size;
  for (uintptr_t page = (uintptr_t)address & -SMALLEST_PAGE; page < end; page += SMALLEST_PAGE)
    if (!is_page_readable(page))
      return false;
  return end > (uintptr_t)address;
}
