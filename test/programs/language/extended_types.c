// __int128 and _Float16 in a region.
// reference: -fno-openacc -w
// also: -O0 -g
#include "show.h"

#define SHOW_WIDE(e) (SHOW((long long)((e) >> 64)), SHOW((unsigned long long)(e)))

static void wide_integers(void) {
  __int128 big = (__int128)1 << 100;
  unsigned __int128 product = 0;
  unsigned long long factor = 0xFEDCBA9876543210;
#pragma acc serial copy(product)
  {
    product = (__uint128_t)factor * factor;
    SHOW_WIDE(big + 1);
    SHOW_WIDE(-big / 3);
    SHOW_WIDE(product % (big - 1));
#ifndef FOR_GPU // A GPU cannot convert between __int128 and floating types.
    SHOW_WIDE((__int128_t)-1e30);
    SHOW((double)product);
#endif
    SHOW(-big < factor);
    SHOW(sizeof(big + 1) + _Alignof(__int128));
  }
  SHOW_WIDE(product);
}

static void half_precision(void) {
  _Float16 half = 0.1, row[4] = {1, 2, 3, 4};
#pragma acc serial copy(half)
  {
    SHOW(half + half);
    SHOW_TYPED(half * 3.0f);
    SHOW(sizeof(half + 1));
    SHOW((int)(row[2] * 100));
    SHOW(1.5f16);
    half = 2049 + row[0] * 0.0;
    row[1] += row[3];
  }
  SHOW(half);
  SHOW_EACH(row);
}

int main(void) {
  wide_integers();
  half_precision();
}
