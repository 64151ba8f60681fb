// Storage classes and qualifiers in a region.
// reference: -fno-openacc -w
// also: -O0 -g
// language: c
#include "show.h"
#include <stdatomic.h>

int global_scalar = 5;
int global_array[4] = {1, 2, 3, 4};
static double file_scalar = 0.5;
static const short table[] = {10, 20, 30};
static const char *const names[] = {"first", "second"};
extern int defined_later[];
int renamed __asm__("other_name") = 11;
static _Thread_local int per_thread = 1;

static void globals(void) {
  per_thread = 42;
#pragma acc parallel loop copyin(defined_later[0:4])
  for (int i = 0; i < 4; i++)
    global_array[i] +=
        global_scalar * file_scalar + table[i % 3] + defined_later[i] + renamed + per_thread;
  SHOW_EACH(global_array);
#pragma acc serial copyin(names, names[1][0:7])
  SHOW_TEXT(names[1]);
}

int defined_later[] = {100, 200, 300, 400};

static void count_calls(int step) {
  static int calls[1];
  static const int weights[2] = {3, 4};
#pragma acc serial
  calls[0] += weights[step];
  SHOW(calls[0]);
}

static int digit(int i) {
  static const char digits[] = "0123456789";
  return digits[i];
}

static void static_locals(void) {
  count_calls(0);
  count_calls(1);
  for (int round = 0; round < 2; round++) {
#pragma acc serial
    {
      static int visits = 10;
      static const struct {
        const char *name;
        double values[2];
      } rows[] = {{"a", {1.0 / 3, 2}}, {"b", {3, 4}}};
      SHOW(++visits);
      SHOW_TEXT(rows[round].name);
      SHOW(rows[round].values[0] + digit(round));
    }
  }
}

static void block_scope_declarations(void) {
  int global_scalar = -1;
#pragma acc serial
  {
    SHOW(global_scalar);
    {
      extern int global_scalar;
      int abs(int);
      register int fast = -3;
      auto int plain = abs(fast);
      _Static_assert(sizeof plain == sizeof(int), "an int");
      SHOW(global_scalar + plain);
    }
  }
}

static void qualifiers(void) {
  volatile int changing = 1;
  const int fixed = 4, row[2] = {5, 6};
  int target[2] = {0};
#pragma acc serial copy(changing)
  {
    int *restrict p = target;
    volatile struct {
      int a, b;
    } pair = {1, 2};
    changing += fixed;
    p[1] = changing + row[1] + pair.b;
    SHOW(_Generic(fixed, int: 1, default: 2));
    SHOW(_Generic(&fixed, int *: 1, const int *: 2));
    SHOW(_Generic(row, const int *: 1, default: 2));
    SHOW(_Generic("text", char *: 1, default: 2));
    SHOW(_Generic(digit, int (*)(int): 1, default: 2));
    SHOW(_Generic(fixed ? &fixed : (void *)p, const void *: 1, default: 2));
    SHOW(_Generic(1L, long long: 1, long: 2));
  }
  SHOW(changing + 100 * target[1]);
}

static void atomic_qualifier(void) {
  _Atomic int count = 0;
  _Atomic(double) sum = 0;
  _Atomic unsigned char wraps = 0;
#pragma acc parallel loop copy(count, sum, wraps)
  for (int i = 0; i < 50000; i++) {
    count++;
    sum += 0.5;
    wraps -= 3;
  }
  SHOW(count);
  SHOW(sum);
  SHOW(wraps);
}

static void atomic_functions(void) {
  atomic_long value = 0;
#pragma acc parallel loop copy(value)
  for (int i = 0; i < 50000; i++)
    atomic_fetch_add_explicit(&value, 2, memory_order_relaxed);
#pragma acc serial copy(value)
  {
    long expected = 1;
    SHOW(atomic_compare_exchange_strong(&value, &expected, 5));
    SHOW(expected);
    SHOW(atomic_exchange(&value, 7));
    atomic_store(&value, atomic_load(&value) + 1);
  }
  SHOW(value);
}

enum { SHADOWED = 1 };

static void enumerator_hides_its_name_after_its_value(void) {
  enum { SHADOWED = SHADOWED + 1, NEXT = SHADOWED + 5 };
#pragma acc serial
  {
    SHOW(SHADOWED);
    enum { NEXT = NEXT * 2 };
    SHOW(NEXT);
  }
}

static void fixed_enum_is_complete_within_its_braces(void) {
  enum outer : long { DIRECT = sizeof(enum outer), NESTED = sizeof(struct { enum outer member; }) };
#pragma acc serial
  {
    enum inner : short { LOCAL = sizeof(enum inner) };
    SHOW((long)DIRECT);
    SHOW((long)NESTED);
    SHOW((long)LOCAL);
  }
}

int main(void) {
  globals();
  static_locals();
  block_scope_declarations();
  qualifiers();
  atomic_qualifier();
  atomic_functions();
  enumerator_hides_its_name_after_its_value();
  fixed_enum_is_complete_within_its_braces();
}
