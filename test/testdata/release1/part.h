// What part.c defines, under the prefix of each file that it was built into.
#ifndef PART_H
#define PART_H

#include <openacc.h>

enum { BINS = 4 };

struct part {
  const char *name;
  const char *(*runtime)(void);
  void (*enter)(long *data, int n);
  void (*exit)(long *data, int n);
  void (*scale_async)(long *data, int n, long factor, int queue);
  void (*wait)(int queue);
  long (*sum)(const long *data, int n);
  void (*histogram)(const long *data, int n, long bins[BINS]);
  void (*add_from_copies)(long *data, int n, const long steps[BINS]);
  void (*triple)(long *data, int n);
};

extern const struct part object_part, archive_part, library_part;

// Each adds 10 to its argument. They are for the regions of main.c.
#pragma acc routine seq
long object_add_ten(long value);
#pragma acc routine seq
long archive_add_ten(long value);
#pragma acc routine seq
long library_add_ten(long value);

// main.c defines this, for the regions of the parts.
#pragma acc routine seq
long times_three(long value);

#endif
