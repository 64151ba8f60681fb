#include <stdio.h>

int main(void) {
  int acc = 42;
  printf("plain %d\n", acc);
  return 0;
}
