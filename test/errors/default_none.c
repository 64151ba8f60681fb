// With default(none), each variable that a region uses needs a clause (2.6.2).
int global;

void on_the_construct(int *pointer, int scalar, int bound) {
  int array[4], listed[4], measured[4];
#pragma acc parallel loop default(none) copy(listed)
  for (int i = 0; i < bound; i++) { // ERROR "bound"
    int local = sizeof measured;
    listed[i] = local;
    array[i] = 0; // ERROR "array"
    pointer[i] = 0; // ERROR "pointer"
    listed[i] += scalar; // ERROR "scalar"
    listed[i] += global; // ERROR "global"
  }
}

void on_an_enclosing_construct(int visible, int unlisted, int overridden) {
#pragma acc data default(none) copy(visible)
  {
#pragma acc kernels
    visible = unlisted; // ERROR "unlisted"
#pragma acc serial default(present)
    visible = overridden;
  }
}
