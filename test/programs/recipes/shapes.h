// Tables of separately allocated rows.
#include <stdlib.h>

// Element [i][j] starts as 100 * i + j.
static int **new_table(int rows, int columns) {
  int **table = malloc(rows * sizeof *table);
  for (int i = 0; i < rows; i++) {
    table[i] = malloc(columns * sizeof **table);
    for (int j = 0; j < columns; j++)
      table[i][j] = 100 * i + j;
  }
  return table;
}

static void free_table(int **table, int rows) {
  for (int i = 0; i < rows; i++)
    free(table[i]);
  free(table);
}
