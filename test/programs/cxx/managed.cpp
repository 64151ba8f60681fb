// Under -gpu=managed, what new returns needs no clause.
// flags: -gpu=managed -std=c++17
#include "check.h"
#include <vector>

struct alignas(512) Node {
  Node *next;
  int value;
};

int main() {
  std::vector<std::vector<int>> rows(5, std::vector<int>(7));
  Node *list = new Node{new Node{nullptr, 20}, 1};
#pragma acc parallel loop
  for (int i = 0; i < 5; i++)
    for (int &element : rows[i])
      for (Node *node = list; node; node = node->next)
        element += i * node->value;
  CHECK_EACH(i, 5, rows[i][6], 21 * i);
  CHECK_EQ((unsigned long)list % 512, 0);
  delete list->next;
  delete list;
  return check_status();
}
