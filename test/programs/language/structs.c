// Structs and unions in a region.
// reference: -fno-openacc -w
// also: -O0 -g
#include "show.h"
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

struct point {
  int x;
  double y;
};

struct path {
  char tag;
  struct point points[3];
};

static struct point shifted(struct point p, int by) {
  p.x += by;
  return p;
}

static struct path reversed(struct path p) {
  return (struct path){p.tag, {p.points[2], p.points[1], p.points[0]}};
}

static void by_value(void) {
  struct path path = {'a', {{1, 1.5}, {2, 2.5}, {3, 3.5}}};
#pragma acc serial
  {
    struct point a = path.points[0], b, c;
    b = c = shifted(a, 10);
    SHOW(a.x + b.x + c.x);
    SHOW((a.x > 1 ? a : b).x);
    SHOW((c = path.points[2]).y);
    SHOW((a.x++, a).x);
    SHOW(reversed(path).points[0].y);
    a = (struct point){(int)a.y, a.x};
    SHOW(a.x + a.y / 8);
    path = reversed(path);
  }
  SHOW(path.points[0].x);
  SHOW(path.points[2].y);
}

static void unions(void) {
  union word {
    float real;
    uint32_t bits;
    unsigned char bytes[4];
  } word = {1.0f};
#pragma acc serial
  {
    union word other = word;
    other.bits ^= 0x80000000;
    SHOW(other.real);
    SHOW_EACH(word.bytes);
    SHOW(((union word)2.0f).bits);
    word = other;
  }
  SHOW(word.real);
}

static void anonymous_members(void) {
  struct {
    char kind;
    union {
      long whole;
      struct {
        int low, high;
      };
    };
  } value = {.kind = 1, .low = 2, .high = 3}, *p = &value;
#pragma acc serial copy(value)
  {
    SHOW(value.whole);
    value.high += value.low;
    SHOW(offsetof(__typeof__(value), high));
  }
  SHOW(p->high);
}

struct __attribute__((packed)) packed {
  char c;
  long l;
  short s[3];
  double d;
};

#pragma pack(push, 2)
struct pack_two {
  char c;
  long l;
  char e;
};
#pragma pack(pop)

struct aligned {
  char c;
  _Alignas(32) int i;
  char d;
  int loose __attribute__((packed));
  short bare __attribute__((aligned));
} __attribute__((aligned(128)));

static void layouts(void) {
  struct packed packed[3] = {{1, 2, {3, 4, 5}, 6}, {7, 8, {9, 10, 11}, 12}};
  struct pack_two two[2] = {{1, 2, 3}, {4, 5, 6}};
  struct aligned aligned = {1, 2, 3, 4, 5};
#pragma acc serial
  {
    struct aligned local = aligned;
    _Alignas(256) char buffer[3];
    SHOW(sizeof packed + 1000 * sizeof two);
    SHOW(sizeof local + 1000 * _Alignof(struct aligned));
    SHOW(offsetof(struct packed, s[2]));
    SHOW(offsetof(struct aligned, loose) + 1000 * offsetof(struct aligned, bare));
    SHOW((uintptr_t)&local % 128 + (uintptr_t)buffer % 256 + (uintptr_t)&aligned % 128);
    packed[2] = packed[1];
    packed[2].l += two[1].l + local.loose;
    packed[2].d *= packed[0].s[1];
    two[1].e = aligned.bare;
  }
  SHOW(packed[2].l);
  SHOW(packed[2].d);
  SHOW(two[1].e);
}

static void flexible_array(void) {
  struct list {
    short count;
    double items[];
  } *list = calloc(1, sizeof *list + 4 * sizeof(double));
  list->count = 4;
#pragma acc serial copy(list[0:5])
  {
    SHOW(sizeof *list);
    for (int i = 0; i < list->count; i++)
      list->items[i] = i + 0.5;
  }
  SHOW(list->items[3]);
  free(list);
}

static void local_types(void) {
#pragma acc serial
  {
    struct node {
      struct node *next;
      int value;
    } last = {NULL, 3}, middle = {&last, 2}, first = {&middle, 1};
    struct point {
      char only;
    } shadow = {9};
    struct empty {
    } nothing = {};
    int digits = 0;
    for (const struct node *n = &first; n; n = n->next)
      digits = digits * 10 + n->value;
    SHOW(digits);
    SHOW(sizeof shadow + shadow.only + sizeof nothing);
  }
}

int main(void) {
  by_value();
  unions();
  anonymous_members();
  layouts();
  flexible_array();
  local_types();
}
