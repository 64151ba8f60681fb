// A large managed block starts as fresh pages, as one from the C library does: they take no memory
// until they are used.
// flags: -gpu=managed -D_DEFAULT_SOURCE
#include "check.h"
#include <stdlib.h>
#include <sys/resource.h>

enum { BYTES = 256 << 20, USED = 1000 };

static long peak_bytes(void) {
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss * 1024;
}

int main(void) {
  long before = peak_bytes();
  char *buffer = malloc(BYTES + 1);
#pragma acc parallel loop
  for (int i = 0; i < USED; i++)
    buffer[BYTES - i] = i % 100;
  CHECK_EACH(i, USED, buffer[BYTES - i], i % 100);
  CHECK(peak_bytes() - before < BYTES / 2);
  free(buffer);
  return check_status();
}
