/* Checks that two parts share one present table, and prints the runtime that serves each. */
#include <assert.h>
#include <stdio.h>

void first_enter(int *), second_enter(int *);
int first_sees(int *), second_sees(int *);
int *first_declared(void);
const char *first_runtime(void), *second_runtime(void);

int main(void) {
  static int a, b;
  assert(!first_sees(&a) && !second_sees(&a));
  first_enter(&a);
  second_enter(&b);
  assert(second_sees(&a) && first_sees(&b) && second_sees(first_declared()));
  printf("%s, %s\n", first_runtime(), second_runtime());
}
