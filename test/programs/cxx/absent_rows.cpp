// A message names a container as the user does.
// devices: sim
// fails: 'rows[i]'
#include <vector>

struct Matrix {
  std::vector<std::vector<int>> rows = {{1}, {2}};
  void clear() {
#pragma acc parallel loop
    for (int i = 0; i < 2; i++)
      rows[i][0] = 0;
  }
};

int main() { Matrix().clear(); }
