// Code that only clang understands, in the same function as a construct.
// also: -O0 -g
#include "check.h"
#include <setjmp.h>
#include <stdarg.h>
#ifdef __x86_64__
#include <immintrin.h>
#endif

enum { N = 8 };

static void intrinsics(void) {
  _Alignas(16) float a[N] = {1, 2, 3, 4, 5, 6, 7, 8};
#ifdef __x86_64__
  __m128 low = _mm_load_ps(a);
  _mm_store_ps(a, _mm_shuffle_ps(low, low, _MM_SHUFFLE(3, 2, 1, 0)));
  float first = _mm_cvtss_f32(_mm_add_ps(low, low));
#else
  float first = 2;
#endif
#pragma acc parallel loop
  for (int i = 0; i < N; i++)
    a[i] *= first;
  CHECK_EACH(i, N, a[i], 2 * (i + 1));
}

static void vector_types(void) {
  typedef int four __attribute__((vector_size(16)));
  typedef float pair __attribute__((ext_vector_type(2)));
  four v = {1, 2, 3, 4};
  pair p = {5, 6};
  int scale = __builtin_shufflevector(v, v, 3, 2, 1, 0)[0] + (int)p.yx.x, a[N];
  struct {
    char tag;
    four unused;
    int after;
  } holder = {1, v, 7};
#pragma acc parallel loop
  for (int i = 0; i < N; i++)
    a[i] = i * scale + holder.after;
  CHECK_EACH(i, N, a[i], 10 * i + 7);
}

static void inline_assembly(void) {
  int value = 3, out = 0;
  __asm__ __inline__ volatile("" : "+r"(value) : : "memory");
  __asm__ goto("" : : : : skip);
#pragma acc serial copy(out)
  out = value;
skip:
  CHECK_EQ(out, 3);
}

static void computed_goto(void) {
  static void *const steps[] = {&&add, &&add, &&done};
  int step = 0, a[N] = {0};
  goto *steps[step];
add:
#pragma acc parallel loop
  for (int i = 0; i < N; i++)
    a[i] += i;
  goto *steps[++step];
done:
  CHECK_EACH(i, N, a[i], 2 * i);
}

static int __attribute__((overloadable)) weight(int n) { return n; }
static int __attribute__((overloadable)) weight(double d) { return (int)(d * 10); }

static void clang_types(void) {
  _BitInt(12) odd = 100;
  int total = 0, *_Nullable maybe = &total, n = weight((int)odd) + weight(0.5);
#pragma acc parallel loop reduction(+:total)
  for (int i = 0; i < n; i++)
    total++;
  CHECK_EQ(*maybe, 105);
}

static int sum_in_region(int count, ...) {
  va_list arguments;
  int total = 0;
  va_start(arguments, count);
  while (count--) {
    int next = va_arg(arguments, int);
#pragma acc serial copy(total)
    total += next;
  }
  va_end(arguments);
  return total;
}

static int sum_to(register int n) {
  register int total = 0, step = 2;
  register int i;
#pragma acc parallel loop reduction(+:total)
  for (i = 0; i < n; i++)
    total += step;
  return total;
}

static void parameters(void) {
  CHECK_EQ(sum_in_region(3, 1, 20, 300), 321);
  CHECK_EQ(sum_to(50), 100);
}

static void long_jumps(void) {
  static jmp_buf start;
  static int rounds;
  (void)setjmp(start);
#pragma acc serial copy(rounds)
  rounds++;
  if (rounds < 3)
    longjmp(start, 1);
  CHECK_EQ(rounds, 3);
}

#define UNROLL 2

static void other_pragmas(void) {
  int a[N] = {0};
#pragma unroll UNROLL
  for (int round = 0; round < 4; round++) {
#pragma acc parallel loop
    for (int i = 0; i < N; i++) {
#pragma clang loop unroll(disable)
      for (int j = 0; j < i; j++)
        a[i]++;
    }
  }
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wunused-variable"
  int unused;
#pragma clang diagnostic pop
  CHECK_EACH(i, N, a[i], 4 * i);
}

int main(void) {
  intrinsics();
  vector_types();
  inline_assembly();
  computed_goto();
  clang_types();
  parameters();
  long_jumps();
  other_pragmas();
  return check_status();
}
