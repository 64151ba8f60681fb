// A loop follows device addresses that are kept in integers.
#include "check.h"
#include <stdint.h>

enum { N = 40 };

int main(void) {
  double values[N] = {0}, *p = values;
  uintptr_t addresses[N];
#pragma acc data copy(values)
  {
#pragma acc host_data use_device(p)
    FILL(i, N, addresses, i % 3 ? (uintptr_t)&p[N - 1 - i] : 0);
#pragma acc parallel loop copyin(addresses)
    for (int i = 0; i < N; i++)
      if (addresses[i])
        *(double *)addresses[i] += i;
  }
  CHECK_EACH(i, N, values[N - 1 - i], i % 3 ? i : 0);
  return check_status();
}
