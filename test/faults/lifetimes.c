// Host memory that ends while it is mapped. The status is a failure however the program ends.
#include <stdlib.h>
#include <unistd.h>

static void freed(void) {
  double *a = calloc(100, sizeof *a);
#pragma acc enter data copyin(a[10:20]) // NOTE "copyin(a[10:20])"
  free(a); // FAULT freed-while-mapped "'a'" "exit data delete(a[10:20])"
}

static void grown(void) {
  int *list = calloc(4, sizeof *list);
#pragma acc enter data create(list[0:4])
  list = realloc(list, 4000); // FAULT freed-while-mapped "'list'"
  free(list);
}

static void returned(void) {
  int local[4] = {0};
#pragma acc enter data copyin(local)
  (void)local;
} // FAULT freed-while-mapped "'local'"

static void freed_in_its_region(void) {
  char *text = calloc(3000, 1);
#pragma acc data copyin(text[0:8])
  {
    free(text); // FAULT freed-while-mapped "after the end of the 'data'"
  }
}

int main(void) {
  freed_in_its_region();
  freed();
  grown();
  returned();
  _exit(0);
}
