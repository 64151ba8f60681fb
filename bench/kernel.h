/* What each kernel defines, and what the harness gives it. */
#ifndef KERNEL_H
#define KERNEL_H

#include <stddef.h>

void set_up(void);
/* The part that is timed. It is called many times. */
void run(void);
/* A digest of the results, taken after the first run. */
double checksum(void);

/* Hides a size from the optimiser, as reading it from an input file would. */
int opaque(int value);
/* Zeroed memory that is never freed. */
void *allocate(size_t count, size_t size);
/* The same sequence in [0, 1) in every program. */
double next_random(void);
double *random_doubles(size_t count, double low, double high);
float *random_floats(size_t count, float low, float high);
/* Sums that depend on where each element stands. */
double digest_doubles(const double *values, size_t count);
double digest_floats(const float *values, size_t count);
double digest_ints(const int *values, size_t count);

#endif
