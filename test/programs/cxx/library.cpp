// The standard library's containers, iterators and arithmetic.
// flags: -std=c++20
// also: -O0 -std=c++23
#include "check.h"
#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <memory>
#include <span>
#include <vector>

constexpr int N = 200;

static void vectors() {
  std::vector<double> x(N, 2), y(N);
#pragma acc parallel loop
  for (std::size_t i = 0; i < y.size(); i++)
    y[i] = x[i] * i;
  CHECK_EACH(i, N, y[i], 2 * i);

  double *data = y.data(), sum = 0;
#pragma acc data copy(data[0 : N]) copyin(x[0 : N])
  {
#pragma acc kernels
    for (int i = 0; i < N; i++)
      y[i] += x[i];
#pragma acc parallel loop reduction(+ : sum)
    for (auto p = y.cbegin(); p != y.cend(); ++p)
      sum += *p;
  }
  CHECK_EQ(y.back(), 2 * N);
  CHECK_EQ(sum, N * (N + 1));
}

static void ranges() {
  std::vector<int> v(N, 1);
  std::array<int, 5> weights{1, 2, 3, 4, 5};
#pragma acc parallel loop copy(v[0 : N])
  for (int &element : v)
    for (int weight : weights)
      element += weight;
  CHECK_EACH(i, N, v[i], 16);

  std::span<int> middle = std::span(v).subspan(10, 20);
#pragma acc parallel loop
  for (auto p = middle.begin(); p < middle.end(); p += 2)
    *p = middle.size();
  CHECK_EACH(i, N, v[i], i >= 10 && i < 30 && i % 2 == 0 ? 20 : 16);
}

struct Grid {
  int rows, columns;
  std::vector<float> cells;
  Grid(int r, int c) : rows(r), columns(c), cells(r * c) {}
  float &operator()(int i, int j) { return cells[i * columns + j]; }
  void number() {
#pragma acc parallel loop collapse(2) copyout(cells[0 : rows * columns])
    for (int i = 0; i < rows; i++)
      for (int j = 0; j < columns; j++)
        (*this)(i, j) = 100 * i + j;
  }
};

static void owners() {
  Grid grid(7, 9);
  grid.number();
  CHECK_EQ(grid(6, 8), 608);

  auto owned = std::make_unique<long[]>(N);
#pragma acc parallel loop
  for (int i = 0; i < N; i++)
    owned[i] = i;
  CHECK_EACH(i, N, owned[i], i);
}

static void extremes() {
  int low = 1000, clamped[N], n = N + 5;
  double high = -1;
#pragma acc parallel loop reduction(min : low) reduction(max : high)
  for (int i = std::max(0, N - n); i < std::min(n, N); i++) {
    low = std::min(low, std::abs(i - 50) + 3);
    high = std::max(high, std::sqrt(double(i * i)));
    clamped[i] = std::clamp(i, 10, 20) + std::max({i, 5, 7});
  }
  CHECK_EQ(low, 3);
  CHECK_EQ(high, N - 1);
  CHECK_EACH(i, N, clamped[i], std::clamp<int>(i, 10, 20) + std::max<int>(i, 7));
}

static void mathematics() {
  float error = 0;
#pragma acc parallel loop reduction(max : error)
  for (int i = 1; i < N; i++) {
    float x = 0.01f * i, one = std::pow(std::sin(x), 2) + std::cos(x) * std::cos(x);
    error = std::fmax(error, std::abs(one - std::exp(std::log(x)) / x) + std::isnan(x));
  }
  CHECK(error < 1e-5);
}

template <class Real> void complex_numbers() {
  using Complex = std::complex<Real>;
  Complex sum(1, 1), product(2, 0), z[8];
  Real size = 0;
#pragma acc parallel loop reduction(+ : sum, size) reduction(* : product)
  for (int i = 0; i < 8; i++) {
    z[i] = std::conj(Complex(i, 1)) * Complex(0, 2) / Complex(2, 0);
    sum += z[i];
    product *= Complex(1, 1);
    size += std::abs(Complex(3 * i, 4 * i));
  }
  CHECK(z[3] == Complex(1, 3));
  CHECK(sum == Complex(9, 29));
  CHECK(product == Complex(32, 0));
  CHECK(std::abs(size - 140) < 1e-3);
}

static void algorithms() {
  int rows[N][6], middles[N];
#pragma acc parallel loop copyout(rows)
  for (int i = 0; i < N; i++) {
    std::array<int, 6> row{i % 7, 9, 8, -1, 20, -5};
    std::swap(row[0], row[5]);
    std::reverse(row.begin(), row.end());
    std::copy(row.begin(), row.end(), rows[i]);
    middles[i] = *std::max_element(row.begin(), row.end());
  }
  CHECK_EACH(i, N, rows[i][0], i % 7);
  CHECK_EACH(i, N, middles[i], 20);
}

int main() {
  vectors();
  ranges();
  owners();
  extremes();
  mathematics();
  complex_numbers<float>();
  complex_numbers<double>();
  algorithms();
  return check_status();
}
