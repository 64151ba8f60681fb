// Holds the runtime's own declarations of the driver's interface against NVIDIA's.
#include "driver.h"

#define QUOTED(text) #text
#define EXPANDED(name) QUOTED(name)

#define FUNCTION(name, symbol, parameters)                                                         \
  _Static_assert(__builtin_types_compatible_p(__typeof__(name), CUresult parameters), #name);      \
  _Static_assert(__builtin_strcmp(EXPANDED(name), #symbol) == 0, #symbol);
#define CONSTANT(name, value) _Static_assert((name) == (value), #name);
#include "../../../runtime/nvidia/cuda_api.def"

#define IS(type, own) _Static_assert(__builtin_types_compatible_p(type, own), #type)
IS(CUdevice, int);
IS(CUdeviceptr, unsigned long long);
IS(CUresult, unsigned);
IS(CUdevice_attribute, unsigned);
IS(CUlimit, unsigned);
IS(CUpointer_attribute, unsigned);
IS(CUjit_option, unsigned);
IS(CUjitInputType, unsigned);
IS(CUfunction_attribute, unsigned);
