// Calls between regions and code that clang has compiled, by the target's calling convention.
// with: conventions_host.c
// devices: multicore
// also: -O0
#include "conventions.h"
#include "check.h"

static volatile int hidden = 0x1234f0f0;

static int narrow_sum(signed char c, unsigned short s) { return c + s; }

static void narrow_integers(int n) {
  int got[6];
#pragma acc serial copyout(got)
  {
    short (*through_pointer)(int) = as_short;
    got[0] = as_signed_char(n);
    got[1] = as_unsigned_char(n);
    got[2] = as_short(n);
    got[3] = as_unsigned_short(n);
    got[4] = through_pointer(n);
    got[5] = call_narrowly(narrow_sum, n);
  }
  const int want[] = {-0x10, 0xf0, -0xf10, 0xf0f0, -0xf10, 0xf0e0};
  CHECK_EACH(i, 6, got[i], want[i]);
}

static void structs(void) {
  double got[7];
#pragma acc serial copyout(got)
  {
    const int one = 1, two = 2;
    struct four_doubles d = {{1, 2, 3, 4}};
    struct five_floats f = {{1, 2, 3, 4, 5}};
    struct two_pointers p = {&one, &two};
    struct wide_integer w = {3};
    struct two_long_doubles l = {1 + 0x1p-60L, 7};
    got[0] = reversed(d).v[0];
    got[1] = doubled(f).v[4];
    got[2] = f.v[4];
    got[3] = *swapped(p).first;
    got[4] = (int)(shifted(70, w).v >> 69);
    got[5] = (double)((turned(l).y - 1) * 0x1p60L);
    got[6] = third_of(d, 0.5, reversed(d));
  }
  const double want[] = {4, 10, 5, 2, 6, 1, 5.5};
  CHECK_EACH(i, 7, got[i], want[i]);
}

// A va_list is an array on x86-64, and a struct on AArch64.
static void argument_lists(int count, ...) {
  va_list arguments;
  va_list *list = &arguments;
  double first, second;
  va_start(arguments, count);
#pragma acc serial copyout(first, second) deviceptr(list)
  {
    first = next_double(list);
    second = first_double(*list);
  }
  va_end(arguments);
  CHECK_EQ(first, 1.5);
  CHECK_EQ(second, 2.5);
}

int main(void) {
  narrow_integers(hidden);
  structs();
  argument_lists(2, 1.5, 2.5);
  return check_status();
}
