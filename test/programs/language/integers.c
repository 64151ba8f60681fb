// Integer types, conversions and operators in a region.
// flags: -Wno-sign-compare -Wno-unevaluated-expression -Wno-unused-value
// reference: -fno-openacc -w
// also: -O0 -g
// language: c
#include "show.h"
#include <limits.h>
#include <stdint.h>

static void promotions(void) {
  unsigned char byte = 200;
  signed char small = -100;
  unsigned short word = 65535;
  char plain = (char)0xF0;
  _Bool flag = 1;
#pragma acc serial
  {
    SHOW_TYPED(byte + byte);
    SHOW_TYPED(~byte);
    SHOW_TYPED(-word);
    SHOW_TYPED(+small);
    SHOW_TYPED(byte << 4);
    SHOW_TYPED(small >> 2);
    SHOW_TYPED(byte > small);
    SHOW_TYPED(plain + 0);
    SHOW_TYPED(flag + flag);
    SHOW_TYPED(!word);
    SHOW_TYPED(flag ? byte : small);
    SHOW_TYPED((flag, byte));
    SHOW_TYPED(byte++);
  }
}

static void usual_conversions(void) {
  int negative = -7;
  unsigned two = 2;
  long wide = -9;
  unsigned long huge = ULONG_MAX;
  long long longest = -1;
#pragma acc serial
  {
    SHOW_TYPED(negative / two);
    SHOW_TYPED(negative % two);
    SHOW_TYPED(negative < two);
    SHOW_TYPED(wide < two);
    SHOW_TYPED(wide / two);
    SHOW_TYPED(huge == negative);
    SHOW_TYPED(longest + huge);
    SHOW_TYPED(longest * wide);
    SHOW_TYPED(negative / 2);
    SHOW_TYPED(negative % -2);
    SHOW_TYPED(two ? negative : two);
    SHOW_TYPED(negative >> two);
    SHOW_TYPED(two << 31L);
    SHOW_TYPED(huge >> (char)60);
    SHOW_TYPED((negative & wide) ^ (two | 8));
    SHOW_TYPED(-two);
    SHOW_TYPED(wide && huge);
  }
}

static void constants(void) {
#pragma acc serial
  {
    SHOW_TYPED(2147483648);
    SHOW_TYPED(0x80000000);
    SHOW_TYPED(0x100000000);
    SHOW_TYPED(0xFFFFFFFFFFFFFFFF);
    SHOW_TYPED(037777777777);
    SHOW_TYPED(4294967296u);
    SHOW_TYPED(1LU);
    SHOW_TYPED(1llu);
    SHOW_TYPED(0x8000000000000000LL);
    SHOW_TYPED(0b1011);
    SHOW_TYPED(INT_MIN);
    SHOW_TYPED(INT64_MIN);
    SHOW_TYPED('\377');
    SHOW_TYPED('\x7f');
    SHOW_TYPED('\'');
    SHOW_TYPED(L'é');
    SHOW_TYPED(u'\u20AC');
    SHOW_TYPED(U'\U0001F600');
    SHOW_TYPED(sizeof 'a');
    SHOW_TYPED(_Alignof(long double));
  }
}

static void compound_assignment(void) {
  unsigned char byte = 250;
  signed char small = -128;
  short half = -300;
  int whole = 7;
#pragma acc serial
  {
    SHOW_TYPED(byte += 10);
    SHOW_TYPED(byte -= 5);
    SHOW_TYPED(byte /= -2);
    SHOW_TYPED(byte <<= 3);
    SHOW_TYPED(--small);
    SHOW_TYPED(small++);
    SHOW_TYPED(small >>= 1);
    SHOW_TYPED(half /= 7u);
    SHOW_TYPED(half %= 1000L);
    SHOW_TYPED(whole *= 1.5);
    SHOW_TYPED(whole -= 0.25f);
    SHOW_TYPED(whole ^= 0x100000003);
    SHOW_TYPED(whole = byte = whole + 300);
  }
}

static void booleans(void) {
  int multiple = 256;
  double fraction = 0.25;
#pragma acc serial
  {
    _Bool b = multiple;
    SHOW_TYPED(b);
    SHOW_TYPED(b = fraction);
    SHOW_TYPED(b += 1);
    SHOW_TYPED(b++);
    SHOW_TYPED(--b);
    SHOW_TYPED(--b);
    SHOW_TYPED(b &= 2);
    SHOW_TYPED((_Bool)(-fraction * 0));
    int *null = 0, *other = &multiple;
    SHOW((_Bool)null + 2 * (_Bool)other);
  }
}

static void casts(void) {
  long long value = -0x123456789ABCDEFLL;
#pragma acc serial
  {
    SHOW((signed char)value);
    SHOW((unsigned char)value);
    SHOW((short)value);
    SHOW((unsigned long)(int)value);
    SHOW((long)(unsigned)(value + 0x40000000));
    SHOW((uint16_t)(int8_t)(value - 0x20));
    SHOW((intptr_t)(void *)(intptr_t)value);
  }
}

static void evaluation(void) {
  int n = 0;
#pragma acc serial
  {
    SHOW(n && n++);
    SHOW(n++ || n++);
    SHOW(n || n++);
    SHOW(n == 2 ? n += 10 : (n += 100));
    SHOW(sizeof(n++));
    SHOW(n++ ?: -1);
    SHOW(_Generic(n++, int: n, default: n--));
    n > 0 ? (void)n++ : (void)n--;
    SHOW(n);
  }
}

enum positive { LOW, HIGH = 5 };
enum mixed { BELOW = -1, ABOVE = 1 };
enum wide { TOP = 0x80000000u };
enum widest { FAR = -0x100000000 };
enum __attribute__((packed)) tiny { ONE = 1, MANY = 200 };
enum __attribute__((packed)) tiny_signed { LESS = -200 };

static void enumerations(void) {
  enum positive p = LOW;
  enum mixed m = BELOW;
  enum wide w = TOP;
  enum widest f = FAR;
  enum tiny t = MANY;
  enum tiny_signed s = LESS;
#pragma acc serial
  {
    enum { FIRST = HIGH * 2, SECOND };
    SHOW_TYPED(p - 1);
    SHOW_TYPED(LOW - 1);
    SHOW_TYPED(m - 1);
    SHOW_TYPED(w + 0);
    SHOW_TYPED(TOP);
    SHOW_TYPED(f / 2);
    SHOW_TYPED(t + t);
    SHOW_TYPED(s);
    SHOW_TYPED(SECOND);
    SHOW(sizeof t + 10 * sizeof s + 100 * sizeof f);
    SHOW(--p);
  }
}

int main(void) {
  promotions();
  usual_conversions();
  constants();
  compound_assignment();
  booleans();
  casts();
  evaluation();
  enumerations();
}
