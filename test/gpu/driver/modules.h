#ifndef MODULES_H
#define MODULES_H

#include "driver.h"

struct CUmod_st {
  CUcontext context;
  struct ptx_module *code; // null once unloaded
};

struct CUfunc_st {
  CUmodule module;
  char *name;
  const struct ptx_function *kernel;
};

// Returns a module, which must be loaded in the current context.
CUmodule loaded(CUmodule module);

#endif
