// Each form of the atomic construct gives the value that the plain statement gives (2.12).
// also: -O0 -g
#include "check.h"

#define CHECK_FORM(clause, ...) \
  do { \
    int x = 6, v = -1, e = 2, want_x, want_v; \
    __VA_ARGS__; \
    want_x = x, want_v = v, x = 6, v = -1; \
    ACC(serial copy(x, v)) \
    { \
      ACC(atomic clause) \
      __VA_ARGS__; \
    } \
    CHECK(x == want_x && v == want_v && e == 2); \
  } while (0)

static void read_and_write(void) {
  CHECK_FORM(read, v = x);
  CHECK_FORM(write, x = e * 5 + 1);
}

static void updates(void) {
  CHECK_FORM(, x++);
  CHECK_FORM(update, x--);
  CHECK_FORM(, ++x);
  CHECK_FORM(update, --(x));
  CHECK_FORM(, x += e);
  CHECK_FORM(, x -= e + 1);
  CHECK_FORM(, x *= e);
  CHECK_FORM(, x /= e);
  CHECK_FORM(, x &= e);
  CHECK_FORM(, x ^= e);
  CHECK_FORM(, x |= e + 7);
  CHECK_FORM(, x <<= e);
  CHECK_FORM(, x >>= e);
  CHECK_FORM(, x = x - e * 2);
  CHECK_FORM(, x = x << (e + 1));
  CHECK_FORM(, x = x + e + 1);
  CHECK_FORM(, x = e - x);
  CHECK_FORM(, x = e * 20 / x);
  CHECK_FORM(, x = e << x);
  CHECK_FORM(, x = 1000 >> x);
  CHECK_FORM(, (x) = (e + 1 + (x)));
}

static void mixed_types(void) {
  CHECK_FORM(, x *= 1.75);
  CHECK_FORM(, x += -0.5);
  CHECK_FORM(, x = 20.5 / x);
  CHECK_FORM(, x /= 0x100000002);
  CHECK_FORM(write, x = e * 1.3);
}

static void capture_statements(void) {
  CHECK_FORM(capture, v = x++);
  CHECK_FORM(capture, v = x--);
  CHECK_FORM(capture, v = ++x);
  CHECK_FORM(capture, v = --x);
  CHECK_FORM(capture, v = x -= e);
  CHECK_FORM(capture, v = x = x / e);
  CHECK_FORM(capture, v = x = e - x);
}

static void capture_blocks(void) {
  // clang-format off
  CHECK_FORM(capture, { v = x; x *= e; });
  CHECK_FORM(capture, { x <<= e; v = x; });
  CHECK_FORM(capture, { v = x; x = x - e; });
  CHECK_FORM(capture, { v = x; x = e - x; });
  CHECK_FORM(capture, { x = x ^ e; v = x; });
  CHECK_FORM(capture, { x = e - x; v = x; });
  CHECK_FORM(capture, { v = x; x = e + 40; });
  CHECK_FORM(capture, { v = x; x = e; });
  CHECK_FORM(capture, { v = x; x++; });
  CHECK_FORM(capture, { v = x; ++x; });
  CHECK_FORM(capture, { ++x; v = x; });
  CHECK_FORM(capture, { x++; v = x; });
  CHECK_FORM(capture, { v = x; x--; });
  CHECK_FORM(capture, { v = x; --x; });
  CHECK_FORM(capture, { --x; v = x; });
  CHECK_FORM(capture, { x--; v = x; });
  // clang-format on
}

static void conditions(void) {
  CHECK_FORM(update if (e > 0), x += e);
  CHECK_FORM(capture if (e < 0), v = x++);
  CHECK_FORM(if (0), x--);
}

static void places(void) {
  struct {
    int row[3];
    double captured;
  } s = {{1, 2, 3}, 0};
  int next = 0;
#pragma acc serial copy(next)
  {
    int *p = &s.row[2];
#pragma acc atomic
    s.row[next + 1] = s.row[next + 1] * s.row[2];
#pragma acc atomic capture
    s.captured = (*p)++;
#pragma acc atomic
    s.row[0] += ++next;
  }
  CHECK(s.row[0] == 2 && s.row[1] == 6 && s.row[2] == 4 && s.captured == 3 && next == 1);
}

int main(void) {
  read_and_write();
  updates();
  mixed_types();
  capture_statements();
  capture_blocks();
  conditions();
  places();
  return check_status();
}
