// A NaN keeps its sign and its payload.
// flags: -std=c++20
// also: -O0
#include "check.h"
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>

constexpr uint64_t missing = 0x7FF80000000007A2;
constexpr float table[] = {1, __builtin_nanf("5"), -__builtin_nanf("")};

int main() {
  uint64_t wide[3];
  uint32_t narrow[4];
  bool is_negative;
#pragma acc serial copyout(is_negative)
  {
    constexpr double marker = std::bit_cast<double>(missing);
    wide[0] = std::bit_cast<uint64_t>(marker);
    wide[1] = std::bit_cast<uint64_t>(std::numeric_limits<double>::signaling_NaN());
    wide[2] = std::bit_cast<uint64_t>(std::numeric_limits<double>::quiet_NaN());
    const float local[] = {__builtin_nanf("3"), 2, 3, 4};
    narrow[0] = std::bit_cast<uint32_t>(local[0]);
    narrow[1] = std::bit_cast<uint32_t>(table[1]);
    narrow[2] = std::bit_cast<uint32_t>(table[2]);
    narrow[3] = std::bit_cast<uint32_t>(__builtin_nanf("9"));
    constexpr WIDEST negative = -std::numeric_limits<WIDEST>::quiet_NaN();
    is_negative = std::signbit(negative);
  }
  CHECK_EQ(wide[0], missing);
  CHECK_EQ(wide[1], 0x7FF4000000000000);
  CHECK_EQ(wide[2], 0x7FF8000000000000);
  const uint32_t want[] = {0x7FC00003, 0x7FC00005, 0xFFC00000, 0x7FC00009};
  CHECK_EACH(i, 4, narrow[i], want[i]);
  CHECK(is_negative);
  return check_status();
}
