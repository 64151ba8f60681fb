// Counts the calls that cost time on a real GPU.
#include "driver.h"

struct call_counts calls;

void standin_report(const char *label) {
  if (label)
    fprintf(stderr, "%s: %d launches, %d copies, %d fills, %d waits, %d allocations, %d events\n",
            label, calls.launches, calls.copies, calls.fills, calls.waits, calls.allocations,
            calls.events);
  calls = (struct call_counts){0};
}
