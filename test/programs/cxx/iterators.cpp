// Loops over pairs of iterators, reverse iterators and views, with no data clauses.
// flags: -std=c++20
// also: -O0 -g
#include "check.h"
#include <ranges>
#include <vector>

enum { N = 40 };
namespace views = std::views;

// Compares a loop in a region with the same loop on the host.
#define CHECK_SUM(header, term) \
  do { \
    long got = 0, want = 0; \
    ACC(parallel loop reduction(+ : got)) \
    for \
      header got += (term); \
    for \
      header want += (term); \
    CHECK_EQ(got, want); \
  } while (0)

template <class Iterator> static void from_one_to_another(Iterator first, Iterator last) {
  CHECK_SUM((Iterator it = first; it != last; ++it), *it);
  CHECK_SUM((Iterator it = first; it < last; it += 2), *it);
}

static void iterators(const std::vector<int> &v) {
  from_one_to_another(v.begin() + 1, v.end() - 3);
  from_one_to_another(v.rbegin() + 2, v.rend());
  from_one_to_another(v.data(), v.data() + 10);
  from_one_to_another(v.begin(), v.begin());
  CHECK_SUM((auto it = v.rbegin(); it < v.rend() - 2; it += 3), *it);
  CHECK_SUM((auto it = v.rbegin() + 1; it <= v.rend() - 2; it++), *it);
  CHECK_SUM((auto it = v.begin(); v.end() - it > 1; ++it), it[1]);
}

static void adaptors(const std::vector<int> &v) {
  auto twice = [](int x) { return 2 * x; };
  CHECK_SUM((int x : v | views::drop(2) | views::take(N / 2)), x);
  CHECK_SUM((int x : v | views::drop(N + 1)), x);
  CHECK_SUM((int x : v | views::transform(twice) | views::take(3) | views::reverse), x);
  CHECK_SUM((int i : views::iota(3) | views::take(5)), v[i]);
}

struct Zip {
  const int *forward, *backward;
  long number;
  void operator++() { forward++, backward -= 2, number++; }
  long operator*() const { return *forward - *backward * number; }
  bool operator!=(const Zip &other) const { return forward != other.forward; }
};

enum Colour { red, green, blue, colours };
static Colour &operator++(Colour &colour) { return colour = Colour(colour + 1); }

static void own_counters(const std::vector<int> &v) {
  struct {
    const int *first;
    Zip begin() const { return {first, first + N - 1, 7}; }
    Zip end() const { return {first + N / 2, nullptr, 0}; }
  } range = {v.data()};
#pragma acc data copyin(v)
  CHECK_SUM((long term : range), term);
  CHECK_SUM((Colour colour = red; colour < colours; ++colour), v[colour]);
}

int main() {
  std::vector<int> v(N);
  FILL(i, N, v, i * i);
  iterators(v);
  adaptors(v);
  own_counters(v);
  return check_status();
}
