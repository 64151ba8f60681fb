// C23 in the same function as a construct.
// flags: -std=c23
// also: -O0 -g
// language: c
#include "check.h"

static_assert(sizeof(int) >= 4);
constexpr int length = 1'000;
enum small : unsigned char { LAST = 255 };

[[nodiscard]] static int first(int value, int) { return value; }

static void declarations(void) {
  [[maybe_unused]] const auto unused = nullptr;
  [[maybe_unused]] typeof_unqual(length) letter = u8'a';
  int a[length] = {};
  int step = first(0b1'1, 0);
#pragma acc parallel loop
  for (int i = 0; i < length; i++)
    a[i] += i * step;
  CHECK_EACH(i, length, a[i], 3 * i);
  goto end;
end:
}

static void types_that_reach_the_region(void) {
  auto fraction = 0.5;
  bool enabled = true;
  typeof(fraction) sum = 0;
  enum small last = LAST;
#pragma acc parallel loop reduction(+:sum)
  for (int i = 0; i < 10; i++)
    if (enabled != false)
      sum += fraction + last + sizeof last;
  CHECK_EQ(sum, 2565);
}

static void label_before_declaration(void) {
  int rounds = 0;
again:
  int next = rounds + 1;
#pragma acc serial copy(rounds)
  rounds = next;
  if (rounds < 3)
    goto again;
  CHECK_EQ(rounds, 3);
}

int main(void) {
  declarations();
  types_that_reach_the_region();
  label_before_declaration();
  return check_status();
}
