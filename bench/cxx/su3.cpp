// Products of 3 by 3 complex matrices on the links of a lattice, with templates for both.
extern "C" {
#include "../kernel.h"
}

#include <array>
#include <vector>

constexpr int directions = 4;

template <class Real> struct Complex {
  Real re, im;

  Complex operator*(const Complex &o) const {
    return {re * o.re - im * o.im, re * o.im + im * o.re};
  }
  void operator+=(const Complex &o) { re += o.re, im += o.im; }
};

template <class Number, int size> struct Matrix {
  Number e[size][size];

  void set_to_product(const Matrix &a, const Matrix &b) {
    for (int i = 0; i < size; i++)
      for (int j = 0; j < size; j++) {
        Number sum{};
        for (int k = 0; k < size; k++)
          sum += a.e[i][k] * b.e[k][j];
        e[i][j] = sum;
      }
  }
};

using Site = std::array<Matrix<Complex<double>, 3>, directions>;
constexpr size_t numbers_in_site = sizeof(Site) / sizeof(double);

static int volume;
static std::vector<int> ahead;
static std::vector<Site> gauge, paths;

void set_up() {
  int side = opaque(10);
  volume = side * side * side * side;
  Site *first = reinterpret_cast<Site *>(random_doubles(volume * numbers_in_site, -1, 1));
  gauge.assign(first, first + volume);
  paths.resize(volume);
  for (int s = 0; s < volume; s++)
    for (int mu = 0, stride = 1; mu < directions; mu++, stride *= side) {
      bool wraps = s / stride % side == side - 1;
      ahead.push_back(s + (wraps ? 1 - side : 1) * stride);
    }
}

void run() {
#pragma acc parallel loop collapse(2) copyin(gauge[0 : volume])
  for (int s = 0; s < volume; s++)
    for (int mu = 0; mu < directions; mu++)
      paths[s][mu].set_to_product(gauge[s][mu], gauge[ahead[s * directions + mu]][mu]);
}

double checksum() {
  return digest_doubles(reinterpret_cast<double *>(paths.data()), volume * numbers_in_site);
}
