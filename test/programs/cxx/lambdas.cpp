// Templates, and lambdas and functors that are handed to a loop.
// flags: -std=c++17
// also: -O0
#include "check.h"

enum { N = 64 };

template <class Body> void forall(int n, Body body) {
#pragma acc parallel loop
  for (int i = 0; i < n; i++)
    body(i);
}

template <class T, class Term> T sum_of(int n, const Term &term) {
  T sum{};
#pragma acc parallel loop reduction(+ : sum)
  for (int i = 0; i < n; i++)
    sum += term(i);
  return sum;
}

static void captures_by_value() {
  double *x = new double[N], factor = 3;
#pragma acc data copyout(x[0 : N])
  forall(N, [=](int i) { x[i] = factor * i; });
  CHECK_EACH(i, N, x[i], 3 * i);
  delete[] x;
}

static void captures_by_reference() {
  int squares[N], shift = 2, last = 0;
  forall(N, [&](auto i) {
    squares[i] = i * i + shift;
    if (i == N - 1)
      last = i;
  });
  CHECK_EACH(i, N, squares[i], i * i + 2);
  CHECK_EQ(last, N - 1);
  CHECK_EQ(sum_of<long>(3, [&](int i) { return squares[i]; }), 11);
}

static void lambdas_within_lambdas() {
  int out[N], base = 5;
  auto add = [&base](int v) { return v + base; };
  forall(N, [&out, add](int i) { out[i] = [&] { return add(i) * 2; }(); });
  CHECK_EACH(i, N, out[i], 2 * (i + 5));
}

static void a_directive_in_a_lambda() {
  float a[N];
  auto fill = [&](auto value) {
#pragma acc parallel loop copyout(a)
    for (int i = 0; i < N; i++)
      a[i] = value + i;
  };
  fill(1);
  CHECK_EACH(i, N, a[i], i + 1);
  fill(0.5f);
  CHECK_EACH(i, N, a[i], i + 0.5);
}

struct Line {
  double slope, intercept;
  double operator()(int i) const { return slope * i + intercept; }
};

struct Owner {
  int values[N], step = 4;
  void fill() {
    forall(N, [this](int i) { values[i] = step * i; });
  }
};

static void functors() {
  CHECK_EQ(sum_of<double>(4, Line{2, 1}), 16);
  Owner owner;
#pragma acc data copy(owner)
  owner.fill();
  CHECK_EACH(i, N, owner.values[i], 4 * i);
}

template <int width, class... Arrays> void add_into(int *sum, const Arrays &...arrays) {
#pragma acc parallel loop vector_length(width) copyout(sum[0 : N])
  for (int i = 0; i < N; i++) {
    if constexpr (sizeof...(arrays) == 0)
      sum[i] = -1;
    else
      sum[i] = (arrays[i] + ...);
  }
}

static void packs() {
  int a[N], b[N], sum[N];
  FILL(i, N, a, i);
  FILL(i, N, b, 100);
  add_into<32>(sum, a, b, a);
  CHECK_EACH(i, N, sum[i], 2 * i + 100);
  add_into<64>(sum);
  CHECK_EACH(i, N, sum[i], -1);
}

constexpr int triangle(int n) {
  int sum = 0;
#pragma acc loop seq
  for (int i = 0; i <= n; i++)
    sum += i;
  return sum;
}
static_assert(triangle(3) == 6);

static void constant_expressions() {
  struct Pair {
    int first, second;
  };
  auto [low, high] = Pair{2, triangle(4)};
  int out[N];
#pragma acc parallel loop
  for (int i = 0; i < N; i++) {
    auto [a, b] = Pair{triangle(i), low};
    out[i] = a + b + high;
  }
  CHECK_EACH(i, N, out[i], i * (i + 1) / 2 + 12);
}

struct Counter {
  int count;
};

static void parameter_behind_a_pointer(Counter counter) {
  int *count = &counter.count, seen = 0;
#pragma acc kernels
  {
    *count = 7;
    seen = counter.count;
  }
  CHECK_EQ(seen, 7);
}

static void capture_behind_a_pointer() {
  int count = 1, seen = 0;
  auto own = [count]() mutable -> int & { return count; };
  int *pointer = &own();
#pragma acc kernels
  {
    *pointer = 7;
    seen = own();
  }
  CHECK_EQ(seen, 7);
}

static void class_with_no_name_is_no_lambda() {
  class {
  public:
    int count = 1;
  } object;
  int seen = 0;
#pragma acc data copy(object, seen)
  {
#pragma acc serial
    object.count = 2;
#pragma acc serial
    seen = object.count;
  }
  CHECK_EQ(seen, 2);
}

int main() {
  parameter_behind_a_pointer({1});
  capture_behind_a_pointer();
  class_with_no_name_is_no_lambda();
  captures_by_value();
  captures_by_reference();
  lambdas_within_lambdas();
  a_directive_in_a_lambda();
  functors();
  packs();
  constant_expressions();
  return check_status();
}
