// A wave on a drum, in the style of many C++ codes: a class owns its device data, and the loops are
// lambdas.
#include <cmath>
#include <cstdio>
#include <utility>
#include <vector>

// A square of numbers that is on the device for as long as it lives.
class Field {
public:
  explicit Field(int side) : side(side), cells(std::size_t(side) * side) {
#pragma acc enter data copyin(cells[0 : side * side])
  }
  ~Field() {
#pragma acc exit data delete (cells[0 : side * side])
  }
  Field(const Field &) = delete;

  double &operator()(int i, int j) { return cells[i * side + j]; }

  // Moving a vector leaves its elements where they are, and so present.
  void swap(Field &other) { cells.swap(other.cells); }

private:
  int side;
  std::vector<double> cells;
};

template <class Body> void for_inner_points(int side, Body body) {
#pragma acc parallel loop collapse(2)
  for (int i = 1; i < side - 1; i++)
    for (int j = 1; j < side - 1; j++)
      body(i, j);
}

template <class Term> double sum_over_inner_points(int side, Term term) {
  double sum = 0;
#pragma acc parallel loop collapse(2) reduction(+ : sum)
  for (int i = 1; i < side - 1; i++)
    for (int j = 1; j < side - 1; j++)
      sum += term(i, j);
  return sum;
}

int main() {
  constexpr int side = 128, steps = 200;
  constexpr double stiffness = 0.25;
  Field now(side), before(side);

  auto force = [&](int i, int j) {
    return stiffness *
           (now(i - 1, j) + now(i + 1, j) + now(i, j - 1) + now(i, j + 1) - 4 * now(i, j));
  };
  // The leapfrog scheme keeps this sum constant.
  auto energy = [&](int i, int j) {
    return std::pow(now(i, j) - before(i, j), 2) - before(i, j) * force(i, j);
  };

  for_inner_points(side, [&](int i, int j) {
    double distance = std::hypot(i - side / 3, j - side / 2);
    now(i, j) = before(i, j) = std::exp(-distance * distance / 50);
  });
  double first = sum_over_inner_points(side, energy);
  for (int step = 0; step < steps; step++) {
    for_inner_points(
        side, [&](int i, int j) { before(i, j) = 2 * now(i, j) - before(i, j) + force(i, j); });
    now.swap(before);
  }
  double last = sum_over_inner_points(side, energy);

  bool is_kept = std::abs(last - first) < 1e-9 * first;
  std::printf("energy %s: %.6f at first, and %.6f after %d steps\n", is_kept ? "kept" : "lost",
              first, last, steps);
  return !is_kept;
}
