// std::visit, and the other calls that the library makes through pointers.
// flags: -std=c++17
// also: -O0
#include "check.h"
#include <variant>

int main() {
  std::variant<int, double, char> values[3] = {2, 2.5, '\4'};
  double single[3], pairs[3], scale = 10;
  int (*next)(int) = [](int i) { return (i + 1) % 3; };
#pragma acc parallel loop
  for (int i = 0; i < 3; i++) {
    single[i] = std::visit([&](auto x) { return scale * x + sizeof x; }, values[i]);
    pairs[i] =
        std::visit([&](auto x, auto y) { return scale * x + y; }, values[i], values[next(i)]);
  }
  CHECK(single[0] == 24 && single[1] == 33 && single[2] == 41);
  CHECK(pairs[0] == 22.5 && pairs[1] == 29 && pairs[2] == 42);
  return check_status();
}
