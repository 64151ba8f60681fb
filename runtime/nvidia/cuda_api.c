#include "cuda_api.h"
#include "../core/library.h"

#include <dlfcn.h>
#include <string.h>

struct cuda_functions cuda;

static const char *const cuda_symbols[] = {
#define FUNCTION(name, symbol, parameters) #symbol,
#define CONSTANT(name, value)
#include "cuda_api.def"
};

bool cuda_load(struct message *problem) {
  void *library = open_library("libcuda.so.1", RTLD_NOW);
  if (!library) {
    const char *reason = dlerror();
    message_add(problem, "the NVIDIA driver cannot be loaded: %s",
                reason ? reason : "the program is linked statically");
    return false;
  }
  void *functions[COUNT_OF(cuda_symbols)];
  _Static_assert(sizeof functions == sizeof cuda, "a symbol for each function");
  for (size_t i = 0; i < COUNT_OF(functions); i++) {
    functions[i] = dlsym(library, cuda_symbols[i]);
    if (!functions[i]) {
      message_add(problem, "the NVIDIA driver is too old: it has no %s", cuda_symbols[i]);
      return false;
    }
  }
  memcpy(&cuda, (void *)functions, sizeof cuda);
  return true;
}

void cuda_describe(struct message *message, const char *call, CUresult result) {
  const char *name = NULL, *meaning = NULL;
  if (cuda.cuGetErrorName(result, &name) == CUDA_SUCCESS && cuda.cuGetErrorString(result, &meaning) == CUDA_SUCCESS)
    message_add(message, "%s failed with %s: %s", call, name, meaning);
  else
    message_add(message, "%s failed with error %u", call, result);
}
