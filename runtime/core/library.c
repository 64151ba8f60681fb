#include "library.h"

#include <dlfcn.h>

void *open_library(const char *path, int mode) {
  /* Naming dlopen itself would make glibc warn in every static link. */
  void *(*load)(const char *, int) = (void *(*)(const char *, int))dlsym(RTLD_DEFAULT, "dlopen");
  return load ? load(path, mode) : NULL;
}
