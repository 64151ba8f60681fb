// What a kernel has printed is not lost when it ends the program.
// prints: step 77 is out of range
// fails: giving up at 77
#include <stdio.h>
#include <stdlib.h>

int main(void) {
#pragma acc parallel loop
  for (int i = 0; i < 100; i++) {
    if (i == 77) {
      printf("step %d is out of range\n", i);
      fprintf(stderr, "giving up at %d\n", i);
      exit(1);
    }
  }
  return 0;
}
