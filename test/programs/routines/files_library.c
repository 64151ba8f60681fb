#include "files.h"
#include <openacc.h>

int factors[4] = {1, 2, 3, 4};

// files.c has a different function of this name.
static int offset(void) { return 1000; }

int scaled(int n) { return n * factors[n % 4] + offset(); }

struct pair swapped(struct pair p) { return (struct pair){p.b, p.a}; }

int row_sum(const int *row, int n) {
  int sum = 0;
#pragma acc loop vector reduction(+:sum)
  for (int i = 0; i < n; i++)
    sum += row[i];
  return sum;
}

void increment_all(int *a, int n) {
#pragma acc loop gang
  for (int i = 0; i < n; i++)
    a[i]++;
}

int runs_on_sim(void) { return acc_on_device(acc_device_sim); }

void set_factor(int index, int value) {
  factors[index] = value;
#pragma acc update device(factors[index:1])
}
