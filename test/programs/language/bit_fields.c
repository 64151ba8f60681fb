// Bit-fields in a region.
// flags: -Wno-sign-compare -Wno-bitfield-constant-conversion
// reference: -fno-openacc -w
// also: -O0 -g
#include "show.h"

enum colour { RED, GREEN, BLUE };

struct fields {
  int small : 3;
  unsigned flags : 5;
  _Bool truth : 1;
  enum colour colour : 2;
  int : 0;
  unsigned full : 32;
  unsigned almost : 31;
  long long wide : 40;
  unsigned long narrow : 7;
  char neighbour;
};

static void reads_and_promotions(void) {
  struct fields f = {-4, 31, 1, BLUE, 0xFFFFFFFF, 1, -0x123456789, 100, 'n'};
#pragma acc serial
  {
    SHOW(f.small);
    SHOW(f.colour);
    SHOW(f.truth);
    SHOW_TYPED(f.flags - 32);
    SHOW_TYPED(f.almost - 2);
    SHOW_TYPED(f.full + 1);
    SHOW_TYPED(f.wide * 1024);
    SHOW_TYPED(f.narrow - 101);
    SHOW_TYPED(-f.flags);
    SHOW(f.flags > -1);
    SHOW(f.flags / -2);
    SHOW(sizeof f);
  }
}

static void writes(void) {
  struct fields f = {.neighbour = 'n'};
  int many = 1000;
#pragma acc serial
  {
    SHOW(f.small = many + 5);
    SHOW(f.flags = many);
    SHOW(f.truth = many);
    SHOW(f.small--);
    SHOW(--f.small);
    SHOW(f.flags += 30);
    SHOW(f.flags /= -1);
    SHOW(f.wide = 1LL << 39);
    SHOW(f.wide >>= 4);
    SHOW(f.narrow--);
    SHOW(f.almost = -1);
    SHOW(f.flags *= 0.5);
  }
  SHOW(f.small);
  SHOW(f.flags);
  SHOW(f.truth);
  SHOW(f.colour);
  SHOW(f.full);
  SHOW(f.almost);
  SHOW(f.wide);
  SHOW(f.narrow);
  SHOW(f.neighbour);
}

static void packed_across_units(void) {
  union {
    struct __attribute__((packed)) {
      unsigned char a : 3;
      unsigned long long b : 64;
      int c : 29;
    };
    unsigned char bytes[12];
  } u = {.bytes = {0}};
#pragma acc serial
  {
    u.a = 5;
    u.b = 0x8123456789ABCDEF;
    u.c = -2;
    SHOW(u.b);
    SHOW(u.c);
  }
  SHOW_EACH(u.bytes);
}

static void initializers(void) {
#pragma acc serial
  {
    struct gaps {
      int a : 4, : 4, b : 4;
    } list[] = {{1, -2}, {.b = 7}}, *p = list;
    SHOW(list[0].a + 10 * list[0].b);
    p++->a += 3;
    SHOW(list[0].a + 10 * p->a + 100 * p->b);
  }
}

// A bit-field and the ordinary member next to it are separate memory locations.
static void neighbours_in_parallel(void) {
  struct {
    int bits : 8;
    volatile char plain;
  } pair = {0, 0};
#pragma acc parallel loop gang num_gangs(2)
  for (int side = 0; side < 2; side++)
    for (int i = 0; i < 100001; i++)
      if (side)
        pair.bits ^= 1;
      else
        pair.plain ^= 1;
  SHOW(pair.bits + 10 * pair.plain);
}

int main(void) {
  reads_and_promotions();
  writes();
  packed_across_units();
  initializers();
  neighbours_in_parallel();
}
