// Statements in a region.
// flags: -Wno-dangling-else
// reference: -fno-openacc -w
// also: -O0 -g
#include "show.h"

static int classify(long long value) {
  switch (value) {
  default:
    return -1;
  case 1:
  case 2:
    value += 10;
    __attribute__((fallthrough));
  case 3:
    return (int)value;
  case 'a' ... 'z':
    break;
  case -0x100000000:
    return 99;
  }
  return 26;
}

static void switches(void) {
  long long values[] = {0, 1, 3, 'a', 'm', 'z' + 1, -0x100000000, 0x100000001};
  unsigned char byte = 200;
#pragma acc serial
  {
    for (int i = 0; i < 8; i++)
      SHOW(classify(values[i]));
    switch (byte) {
      int hidden;
    case 200:
      hidden = 4;
      switch (hidden) {
      case 4:
        SHOW(hidden);
        break;
      }
      SHOW(byte);
    }
    switch (byte + 1)
    case 201:
      SHOW(1);
  }
}

static void duffs_device(void) {
  int out[10];
#pragma acc parallel loop
  for (int count = 1; count <= 10; count++) {
    int rounds = (count + 3) / 4, sum = 0;
    switch (count % 4) {
    case 0:
      do {
        sum += 1;
      case 3:
        sum += 10;
      case 2:
        sum += 100;
      case 1:
        sum += 1000;
      } while (--rounds > 0);
    }
    out[count - 1] = sum;
  }
  SHOW_EACH(out);
}

static void loops(void) {
#pragma acc serial
  {
    int trace = 0, i = 0;
    do {
      if (++i % 2)
        continue;
      trace += i;
    } while (i < 7);
    SHOW(trace);
    for (;;) {
      switch (i++) {
      case 7:
        continue;
      case 8:
        break;
      }
      break;
    }
    SHOW(i);
    for (int a = 0, b = 9; a < b; a++, b -= 2)
      trace = trace * 10 + b;
    while (i--)
      ;
    SHOW(trace + i);
    if (trace)
      if (i > 0)
        SHOW(1);
      else
        SHOW(2);
  }
}

static void jumps(void) {
#pragma acc serial
  {
    int i = 0, trace = 0;
    goto inside;
    for (; i < 3; i++) {
      trace += 100;
    inside:
      trace++;
    }
  again:
    for (int a = 0; a < 5; a++)
      for (int b = 0; b < 5; b++)
        if (a * b == 6)
          goto found;
        else
          trace += 1000;
  found:
    if (i++ < 4)
      goto again;
    if (0) {
    hidden:
      SHOW(trace);
      goto end;
    }
    goto hidden;
  end:;
  }
}

static void jumps_in_a_parallel_loop(void) {
  int out[9] = {0};
#pragma acc parallel loop
  for (int i = 0; i < 9; i++) {
    if (i == 2)
      continue;
    if (i % 3 == 0)
      goto next;
    for (int j = 0;; j++)
      if (j * j > i) {
        out[i] = j;
        break;
      }
  next:
    out[i] += 10;
  }
  SHOW_EACH(out);
}

#define LARGER(a, b) \
  ({ \
    __typeof__(a) left = (a); \
    __auto_type right = (b); \
    left > right ? left : right; \
  })

#define ROOT(n) \
  ({ \
    __label__ done; \
    int root = 0; \
    for (;; root++) \
      if (root * root >= (n)) \
        goto done; \
  done: \
    root; \
  })

static void statement_expressions(void) {
  int n = 3;
#pragma acc serial
  {
    SHOW(LARGER(n++, 2.5));
    SHOW(ROOT(50) + ROOT(n));
    SHOW(n < 0 && ({ n = 100; 1; }));
    for (int i = 0; i < 5; i++)
      n += ({
        if (i == 1)
          continue;
        if (i == 3)
          break;
        i;
      });
    SHOW(({
           struct {
             int a, b;
           } s = {n, 2};
           s;
         }).a);
  }
}

static long fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
static int is_odd(unsigned n);
static int is_even(unsigned n) { return n == 0 || is_odd(n - 1); }
static int is_odd(unsigned n) { return n != 0 && is_even(n - 1); }

static void recursion(void) {
  long out[12];
#pragma acc parallel loop
  for (int i = 0; i < 12; i++)
    out[i] = fibonacci(i + 5) * 10 + is_even(i);
  SHOW_EACH(out);
}

int main(void) {
  switches();
  duffs_device();
  loops();
  jumps();
  jumps_in_a_parallel_loop();
  statement_expressions();
  recursion();
}
