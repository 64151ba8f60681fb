// A loop runs as often as its test says, however the bound's type or alignment blurs it.
// flags: -Wno-gnu-designator -Wno-implicit-const-int-float-conversion
#include "check.h"

#define SAME_TRIPS(heading) \
  do { \
    long wanted = 0, trips = 0; \
    for \
      heading wanted++; \
    ACC(parallel loop reduction(+ : trips)) \
    for \
      heading trips++; \
    CHECK_EQ(trips, wanted); \
  } while (0)

static void floating_bounds(double gap) {
  long first = 1L << 60;
  double high = 0x1p60 + gap, low = 0x1p60 - gap;
  float narrow = 0x1p30 + gap;
  SAME_TRIPS((long i = first; i < high; i++));
  SAME_TRIPS((long i = first; i <= high; i++));
  SAME_TRIPS((long i = first; i > low; i--));
  SAME_TRIPS((long i = first; i >= low; i -= 3));
  SAME_TRIPS((int i = 1 << 30; i < narrow; i++));
  SAME_TRIPS((long i = 1 << 30; i <= narrow; i++));
}

static struct pixel {
  char red, green, blue;
} image[100];

static void pointer_bounds(int bytes) {
#pragma acc data copy(image)
  {
    SAME_TRIPS((struct pixel *p = image; p < (struct pixel *)((char *)image + bytes); p++));
    SAME_TRIPS((struct pixel *p = image; p <= (struct pixel *)((char *)image + bytes); p += 2));
    SAME_TRIPS((struct pixel *p = image + 99; p > (struct pixel *)((char *)image + bytes); p--));
  }
}

static void address_in_old_initializer(void) {
  int n = 100, last = 0;
  // clang-format off
  int *table[] = {[0] &n};
  // clang-format on
  int *p = table[0];
#pragma acc kernels
  for (int i = 0; i < n; i++) {
    last = i;
    *p = 10;
  }
  CHECK_EQ(last, 9);
}

int main(void) {
  floating_bounds(1024);
  floating_bounds(1280);
  for (int bytes = 99; bytes < 102; bytes++)
    pointer_bounds(bytes);
  address_in_old_initializer();
  return check_status();
}
