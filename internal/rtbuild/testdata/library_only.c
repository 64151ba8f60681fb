/* Calls the library, but has no directives and so no module. It is also C89 and C++. */
#include <acc_prof.h>
#include <stdio.h>

int main(void) {
  acc_device_t type = acc_get_device_type();
  static void *pointer;
  void (*attach)(void **) = acc_attach;
  attach(&pointer);
  acc_attach_async(&pointer, acc_async_noval);
#ifdef _OPENMP
#pragma omp parallel
  acc_async_wait_all();
#endif
  puts(type == acc_device_sim ? "sim" : type == acc_device_multicore ? "multicore" : "other");
  return 0;
}
