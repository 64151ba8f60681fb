// A pointer to a function leads to the device's version, wherever the pointer was made.
// flags: -Wacc-host-only
// also: -O0 -g
// with: function_pointers_other.c
#include "check.h"
#include <math.h>
#include <openacc.h>
#include <stdlib.h>
#include <string.h>

enum { N = 96 };

typedef int operation(int);

// The device's copy differs from the host's, so a result shows which version has run.
static int bias = 1000;
#pragma acc declare create(bias)

#pragma acc routine seq
static int biased(int x) { return x + bias; }

static int negated(int x) { return -x; }

// No region calls this, though it has the type of those that they do.
static int for_the_host(int x) { return x + atoi("1"); }

#pragma acc routine seq
int apply_twice(operation *f, int x);
#pragma acc routine seq
double mean_of_ends(double (*f)(double), double a, double b);
#pragma acc routine seq
operation *choose_elsewhere(void);
#pragma acc routine seq
int tripled(int x);
operation *chosen_by_host(void);

static void taken_in_a_region(int device_bias) {
  int y[N];
#pragma acc parallel loop copyout(y)
  for (int i = 0; i < N; i++) {
    operation *local[] = {biased, &negated, tripled};
    static operation *const fixed[] = {negated, biased};
    y[i] = local[i % 3](i) + (*fixed[i % 2])(0);
  }
  CHECK_EACH(i, N, y[i],
             (i % 3 == 0   ? i + device_bias
              : i % 3 == 1 ? -i
                           : 3 * i) +
                 i % 2 * device_bias);
}

static void across_files(int device_bias) {
  int y[N];
  double root;
#pragma acc parallel loop gang copyout(y)
  for (int row = 0; row < 3; row++) {
    operation *f = row == 0 ? biased : row == 1 ? choose_elsewhere() : tripled;
    int first = f(0);
#pragma acc loop vector
    for (int i = 0; i < N / 3; i++)
      y[row * (N / 3) + i] = apply_twice(f, i) - first;
  }
  CHECK_EACH(i, N / 3, y[i], i + device_bias);
  CHECK_EACH(i, N / 3, y[N / 3 + i], i - 7);
  CHECK_EACH(i, N / 3, y[2 * N / 3 + i], 9 * i);
#pragma acc serial copyout(root)
  root = mean_of_ends(sqrt, 4, 16) + mean_of_ends(exp2, 1, 3);
  CHECK_EQ(root, 8);
}

struct pair {
  int low, high;
};

static struct pair swapped(struct pair p) { return (struct pair){p.high, p.low}; }

static int calls;

static void count_call(void) { calls++; }

struct callbacks {
  operation *steps[3];
  struct pair (*turn)(struct pair);
  void (*notify)(void);
  operation *last;
};

static void set_by_the_host(operation *f, int device_bias) {
  struct callbacks c = {{biased, chosen_by_host(), tripled}, swapped, count_call, for_the_host};
  struct pair p = {1, 2};
  CHECK_EQ(c.last(1), 2);
#pragma acc serial copy(c, p)
  {
    for (int i = 0; i < 3; i++)
      p.low = c.steps[i](p.low);
    p.high = f(p.high);
    p = c.turn(p);
    c.notify();
    if (c.last == for_the_host && f != biased)
      c.last = negated;
  }
  CHECK_EQ(p.high, 3 * (1 + device_bias - 7));
  CHECK_EQ(p.low, -2);
  CHECK_EQ(calls, 1);
  CHECK(c.last == negated);
}

static int factorial(int n) {
  operation *volatile again = factorial;
  return n < 2 ? 1 : n * again(n - 1);
}

static void in_kernels(operation *f) {
  int y[N], first = 0;
#pragma acc kernels copyout(y)
  {
    first = f(5);
#pragma acc loop independent
    for (int i = 0; i < N; i++)
      y[i] = f(i % 4);
  }
  CHECK_EQ(first, 120);
  CHECK_EACH(i, N, y[i], i % 4 == 3 ? 6 : i % 4 == 2 ? 2 : 1);
}

#pragma acc routine vector
static void fill_row(int *row, int value) {
#pragma acc loop vector
  for (int i = 0; i < N / 3; i++)
    row[i] = value + i;
}

static double _Complex conjugate(double _Complex z) { return ~z; }

static int on_the_device(int x) { return x + 2; }

#pragma acc routine seq bind(on_the_device)
static int bound(int x) { return x + 1; }

static void other_kinds_of_function(void) {
  int y[N], agrees;
  void (*fill)(int *, int) = fill_row;
#pragma acc parallel loop gang copyout(y)
  for (int row = 0; row < 3; row++)
    fill(&y[row * (N / 3)], row * (N / 3));
  CHECK_EACH(i, N, y[i], i);
  double _Complex z = __builtin_complex(1.0, 2.0), (*mirror)(double _Complex) = conjugate;
  operation *f = bound;
  int is_separate =
      acc_get_device_type() == acc_device_sim || acc_get_device_type() == acc_device_nvidia;
#pragma acc serial copy(z) copyout(agrees)
  {
    z = mirror(z);
    agrees = !is_separate || f(0) == 2;
  }
  CHECK_EQ(__imag__ z, -2);
  CHECK(agrees);
}

static int total;

static int add_to_total(int x) { return total += x; }

// The region copies the variable, though only the other file calls the function that uses it.
static void called_back(void) {
  for (int round = 1; round <= 2; round++) {
    total = round;
#pragma acc serial
    apply_twice(add_to_total, 10);
    CHECK_EQ(total, 2 * (round + 10));
  }
}

static int exponent_of(double x) {
  int exp;
  frexp(x, &exp);
  return exp;
}

static void of_the_library(void) {
  double (*grow)(double) = exp, got[3];
  long long (*size)(long long) = llabs;
  void *(*copy)(void *, const void *, size_t) = memcpy;
#pragma acc serial copyout(got)
  {
    got[0] = grow(0), got[1] = (double)size(-4);
    copy(&got[2], &got[1], sizeof *got);
  }
  CHECK(got[0] == exponent_of(1) && got[1] == 4 && got[2] == 4);
}

int main(void) {
#pragma acc serial present(bias)
  bias = 50;
  taken_in_a_region(50);
  across_files(50);
  set_by_the_host(negated, 50);
  in_kernels(factorial);
  other_kinds_of_function();
  called_back();
  of_the_library();
  return check_status();
}
