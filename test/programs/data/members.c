// Members of structs in data clauses, with and without their parents.
#include "check.h"

enum { N = 6 };

struct vector {
  int n;
  int *data;
  int fixed[N];
};

#define CHECK_DOUBLES(v, ...) \
  do { \
    int *before = (v).data; \
    FILL(i, N, before, i); \
    ACC(parallel loop __VA_ARGS__) \
    for (int i = 0; i < N; i++) \
      (v).data[i] *= 2; \
    CHECK((v).data == before); \
    CHECK_EACH(i, N, before[i], 2 * i); \
  } while (0)

static void parent_and_member_in_any_order(void) {
  int data[N];
  struct vector s = {N, data, {0}}, *p = &s;
  CHECK_DOUBLES(s, copy(s, s.data [0:N]));
  CHECK_DOUBLES(s, copy(s.data [0:s.n], s));
  CHECK_DOUBLES(s, copy(s.data [0:N]) copyin(s));
  CHECK_DOUBLES(*p, copy(p [0:1], p->data [0:p->n]));
  CHECK_DOUBLES(*p, copy(p->data [0:N]) copyin(p [0:1]));
}

static void member_without_its_parent(void) {
  int data[N], k = 1;
  struct vector s = {N, data, {0}}, *p = &s, list[2] = {s, s};
  struct {
    char pad[24];
    struct vector inner, *next;
  } outer = {"", s, &s};
  CHECK_DOUBLES(s, copy(s.data [0:N]));
  CHECK_DOUBLES(*p, copy(p->data [0:N]));
  CHECK_DOUBLES(*p, copy((*p).data [0:N]));
  CHECK_DOUBLES(list[k], copy(list[k].data [0:N]));
  CHECK_DOUBLES(outer.inner, copy(outer.inner.data [0:N]));
  CHECK_DOUBLES(*outer.next, copy(outer, outer.next [0:1], outer.next->data [0:N]));
}

static void member_on_an_enclosing_construct(void) {
  int data[N] = {0};
  struct vector s = {N, data, {0}}, *p = &s;
#pragma acc data copy(s.data[0:N])
#pragma acc parallel loop
  for (int i = 0; i < s.n; i++)
    s.data[i] += i;
#pragma acc data copy(p->data[0:N])
#pragma acc parallel loop
  for (int i = 0; i < p->n; i++)
    p->data[i] += i;
  CHECK_EACH(i, N, data[i], 2 * i);
  CHECK(s.data == data);
}

static void members_held_by_value(void) {
  struct vector s = {3, NULL, {1, 2, 3, 4, 5, 6}}, list[3] = {s, s, s};
#pragma acc serial copyin(s.n) copy(s.fixed[2])
  s.fixed[2] *= s.n;
#pragma acc serial copy(s.fixed[3:2])
  s.fixed[4] += s.n;
#pragma acc serial copy(list[1].fixed) copyin(list[1].n)
  list[1].fixed[5] += list[1].n;
  CHECK(s.fixed[2] == 9 && s.fixed[4] == 8 && list[1].fixed[5] == 9);
}

static void members_entered_one_by_one(void) {
  struct vector s = {3, NULL, {1}};
#pragma acc enter data copyin(s.fixed)
#pragma acc enter data copyin(s.n)
#pragma acc serial present(s.n, s.fixed)
  s.fixed[0] += s.n;
#pragma acc exit data delete(s.n)
#pragma acc exit data copyout(s.fixed)
  CHECK_EQ(s.fixed[0], 4);
}

static void linked_list(void) {
  struct node {
    int value;
    struct node *next;
  } nodes[3] = {{1, NULL}, {20, NULL}, {300, NULL}}, *head = &nodes[2];
  int sum = 0;
  nodes[2].next = &nodes[0], nodes[0].next = &nodes[1];
#pragma acc data copyin(nodes) attach(nodes[0].next, nodes[1].next, nodes[2].next)
#pragma acc serial copy(sum)
  for (struct node *n = head; n; n = n->next)
    sum += n->value;
  CHECK_EQ(sum, 321);
}

int main(void) {
  parent_and_member_in_any_order();
  member_without_its_parent();
  member_on_an_enclosing_construct();
  members_held_by_value();
  members_entered_one_by_one();
  linked_list();
  return check_status();
}
