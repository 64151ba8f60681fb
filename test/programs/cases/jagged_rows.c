// Checks that a two-level section of a pointer-to-pointer maps every separately allocated row.
// prints: ok
#include <stdio.h>
#include <stdlib.h>
enum { R = 37, C = 53 };
static void bump(int **t, int r, int c) {
#pragma acc parallel loop collapse(2) present(t[0:r][0:c])
  for (int i = 0; i < r; i++)
    for (int j = 0; j < c; j++)
      t[i][j] += 1000 * i;
}
int main(void) {
  int **t = malloc(R * sizeof *t), *row[R], bad = 0;
  for (int i = R - 1; i >= 0; i--) {
    row[i] = t[i] = malloc((C + i) * sizeof **t);
    for (int j = 0; j < C; j++)
      t[i][j] = j;
  }
#pragma acc data copy(t[0:R][0:C])
  {
    bump(t, R, C);
    bump(t, R, C);
  }
  for (int i = 0; i < R; i++) {
    bad += t[i] != row[i];
    for (int j = 0; j < C; j++)
      bad += row[i][j] != 2000 * i + j;
  }
  for (int i = 0; i < R; i++)
    free(row[i]);
  free(t);
  puts(bad ? "FAIL" : "ok");
  return bad != 0;
}
