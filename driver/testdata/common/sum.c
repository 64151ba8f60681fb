#include <stdio.h>

#define COUNT 1000

static long sum(const int *values) {
  long total = 0;
#pragma acc parallel loop copyin(values[0 : COUNT]) reduction(+ : total)
  for (int i = 0; i < COUNT; i++)
    total += values[i];
  return total;
}

int main(void) {
  int values[COUNT];
  for (int i = 0; i < COUNT; i++)
    values[i] = i;
  printf("sum %ld\n", sum(values));
  return 0;
}
