// What cannot be lowered is an error at its place, never wrong code.
#include <stdarg.h>

typedef int four __attribute__((vector_size(16)));

void assembly(void) {
#pragma acc serial
  {
    __asm__ volatile(""); // ERROR
  }
}

void vectors(int *a) {
#pragma acc serial
  a[0] = (four){1, 2, 3, 4}[a[1]]; // ERROR
}

void precise_integers(int *a) {
#pragma acc serial
  a[0] = (_BitInt(7))a[1]; // ERROR
}

void variable_arguments(int *a, va_list arguments) {
#pragma acc serial
  a[0] = va_arg(arguments, int); // ERROR
}

void computed_goto(int *a) {
#pragma acc serial
  {
    goto *&&next; // ERROR
  next:
    a[0] = 0;
  }
}

void release(int *);

void cleanup_attribute(void) {
#pragma acc serial
  {
    __attribute__((cleanup(release))) int guard = 0; // ERROR "cleanup"
  }
}

void stack_allocation(int n) {
#pragma acc serial
  *(char *)__builtin_alloca(n) = 0; // ERROR "__builtin_alloca"
}
