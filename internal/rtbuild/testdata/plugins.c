/* Has no runtime of its own. The first library's is elected, and must outlive its dlclose. */
#include <assert.h>
#include <dlfcn.h>
#include <stdio.h>

#define CALL(library, type, name) ((type)dlsym(library, name))

int main(int count, char **paths) {
  static int a, b;
  assert(count == 3);
  void *first = dlopen(paths[1], RTLD_NOW | RTLD_LOCAL);
  CALL(first, void (*)(int *), "first_enter")(&a);
  int (*first_sees)(int *) = CALL(first, int (*)(int *), "first_sees");
  dlclose(first);

  void *second = dlopen(paths[2], RTLD_NOW | RTLD_LOCAL);
  assert(CALL(second, int (*)(int *), "second_sees")(&a));
  CALL(second, void (*)(int *), "second_enter")(&b);
  int *declared = CALL(second, int *(*)(void), "second_declared")();
  assert(first_sees(declared));
  dlclose(second);

  assert(!dlopen(paths[2], RTLD_NOW | RTLD_NOLOAD));
  assert(first_sees(&b) && !first_sees(declared));
  puts("ok");
}
