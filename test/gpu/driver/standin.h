// Lets a test program call the stand-in behind the runtime's back, as another library would.
#ifndef STANDIN_H
#define STANDIN_H

#include <dlfcn.h>

static inline void *standin_symbol(const char *name) {
  return dlsym(dlopen("libcuda.so.1", RTLD_NOW), name);
}

#define DRIVER(name, ...) ((int (*)(__VA_ARGS__))standin_symbol(#name))

// Prints the driver's calls since the last report, unless the label is null.
static inline void report(const char *label) {
  ((void (*)(const char *))standin_symbol("standin_report"))(label);
}

#endif
