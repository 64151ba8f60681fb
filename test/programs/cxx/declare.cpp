// A declare directive among the members of a class.
// also: -std=c++11
#include "check.h"

namespace model {
class Table {
  static double weights[3];
#pragma acc declare copyin(weights)

public:
  struct Counts {
    static int calls;
#pragma acc declare create(calls)
  };
#pragma acc routine seq
  static double weigh(int i) {
    Counts::calls++;
    return weights[i];
  }
} table;

double Table::weights[3] = {1, 2, 4};
int Table::Counts::calls;
} // namespace model

int main() {
  using model::Table;
  double sum = 0;
  Table::Counts::calls = 10;
#pragma acc update device(Table::Counts::calls)
#pragma acc serial loop reduction(+ : sum)
  for (int i = 0; i < 3; i++)
    sum += model::table.weigh(i);
#pragma acc update self(Table::Counts::calls)
  CHECK_EQ(sum, 7);
  CHECK_EQ(Table::Counts::calls, 13);
  return check_status();
}
