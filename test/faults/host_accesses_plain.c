#include "host_accesses.h"

double sum_of(const double *values, int count) {
  double sum = 0;
  for (int i = 0; i < count; i++)
    sum += values[i]; // FAULT stale-host "'a[4]'" <start>=0 <length>=count
  return sum;
}

void clear(double *values, int count) {
  for (int i = 0; i < count; i++)
    values[i] = 0; // NOTE "written on the host"
}
