// Initialisers, compound literals and string literals in a region.
// flags: -Wno-missing-braces -Wno-missing-field-initializers -Wno-initializer-overrides
// flags: -Wno-unknown-warning-option -Wno-unterminated-string-initialization
// reference: -fno-openacc -w
// also: -O0 -g
// language: c
#include "show.h"
#include <string.h>
#include <uchar.h>
#include <wchar.h>

struct inner {
  int a, b[2];
};

struct outer {
  char name[4];
  struct inner parts[2];
  double weight;
};

#define SHOW_OUTER(o) \
  printf("line %d: %.4s %d %d %d %d %d %d %g\n", __LINE__, o.name, o.parts[0].a, o.parts[0].b[0], \
         o.parts[0].b[1], o.parts[1].a, o.parts[1].b[0], o.parts[1].b[1], o.weight)

static void arrays(void) {
  int n = 7;
#pragma acc serial
  {
    int partial[5] = {n, n + 1};
    int sized[] = {[4] = n, 9, [1] = 2, 3};
    int ranges[6] = {[1 ... 4] = n, [2] = 0};
    int pairs[][2] = {[1 ... 3] = {n, 8}, {4}};
    int flat[2][3] = {1, 2, 3, n};
    int mixed[][2] = {{1}, 2, 3, [3][1] = n, 5};
    double converted[] = {n, 'a', 1.5f};
    int scalar = {n};
    SHOW_EACH(partial);
    SHOW_EACH(sized);
    SHOW_EACH(ranges);
    SHOW(sizeof pairs + pairs[0][0] + 100 * pairs[3][0] + 1000 * pairs[4][0]);
    SHOW(pairs[1][1]);
    SHOW_EACH(flat[1]);
    SHOW(sizeof mixed + mixed[1][1] + 10 * mixed[3][1] + 100 * mixed[4][0]);
    SHOW_EACH(converted);
    SHOW(scalar);
  }
}

static void structs(void) {
  struct inner given = {7, {8, 9}};
#pragma acc serial
  {
    struct outer zero = {0};
    struct outer elided = {"abc", 1, 2, 3, 4, 5, 6, 7};
    struct outer letters = {'x', 'y', 0, 0, 1};
    struct outer whole = {"four", given, 1, 2};
    struct outer continued = {.parts[0].b[1] = 1, 2, 3, .name = {"z"}};
    struct outer replaced = {.parts[1] = {1, 2, 3}, .parts[1] = {4}, .weight = 1, .weight = 2};
    struct outer amended = {.parts[1] = {1, 2, 3}, .parts[1].b[0] = 9};
    SHOW_OUTER(zero);
    SHOW_OUTER(elided);
    SHOW_OUTER(letters);
    SHOW_OUTER(whole);
    SHOW_OUTER(continued);
    SHOW_OUTER(replaced);
    SHOW_OUTER(amended);
  }
}

static void unions(void) {
#pragma acc serial
  {
    struct {
      union {
        short first;
        double second;
      };
      int after;
    } list[] = {1, 2, {.second = 2.5, 3}, {{4}, 5}};
    SHOW(list[0].first + 10 * list[0].after);
    SHOW(list[1].second + 10 * list[1].after);
    SHOW(list[2].first + 10 * list[2].after);
  }
}

static void repeated_on_each_entry(void) {
#pragma acc serial
  for (int i = 0; i < 3; i++) {
    int fresh[40] = {1};
    int *literal = (int[3]){i};
    SHOW(fresh[0] + fresh[39] + literal[0] + literal[2]);
    fresh[0] = fresh[39] = literal[2] = 100;
  }
}

static void compound_literals(void) {
  int n = 3;
#pragma acc serial
  {
    struct inner *p = &(struct inner){.b = {n, n * 2}};
    p->a++;
    SHOW(p->a + p->b[1]);
    SHOW((int[]){1, 2, 4, 8}[n]);
    SHOW(sizeof(char[]){"abc"});
    SHOW(++(int){n});
    void *self = &self;
    SHOW(self == &self);
  }
}

static void strings(void) {
#pragma acc serial
  {
    char escapes[] = "a\tb\\\"\101\x42\0z\377";
    char padded[8] = "hi";
    const char *table[] = {"zero", "o"
                                   "ne"};
    char rows[][4] = {"ab", "cde"};
    SHOW_EACH(escapes);
    SHOW_EACH(padded);
    SHOW_TEXT(table[1]);
    SHOW_TEXT(rows[1]);
    SHOW("xyz"[1] + 2 ["xyz"]);
    SHOW(sizeof "\x1"
                "2");
    SHOW(strlen(u8"é\u20AC"));
    SHOW_TEXT("#pragma acc parallel /* */ // %");
    SHOW_TEXT(__func__);
    SHOW(sizeof __func__);
  }
}

static void wide_strings(void) {
#pragma acc serial
  {
    wchar_t wide[] = L"aé"
                     "\u20AC";
    char16_t pairs[] = u"a\U0001F600\xD800";
    char32_t points[6] = U"é😀";
    SHOW_EACH(wide);
    SHOW_EACH(pairs);
    SHOW_EACH(points);
#ifndef FOR_GPU
    SHOW(wcslen(L"three"));
#endif
    SHOW_TYPED(u"x"[0]);
  }
}

int main(void) {
  arrays();
  structs();
  unions();
  repeated_on_each_entry();
  compound_literals();
  strings();
  wide_strings();
}
