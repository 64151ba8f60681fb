// Holds the runtime's own declarations of the driver's interface against NVIDIA's.
#include "../../../runtime/nvidia/cuda_copy.h"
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
IS(CUhostFn, void (*)(void *));

#define SAME_FIELD(name, own)                                                                      \
  _Static_assert(offsetof(CUDA_MEMCPY3D, name) == offsetof(struct cuda_copy, own), #name)
#define SAME_SIDE(prefix, side)                                                                    \
  SAME_FIELD(prefix##MemoryType, side.memory_type);                                                \
  SAME_FIELD(prefix##Host, side.host);                                                             \
  SAME_FIELD(prefix##Device, side.device);                                                         \
  SAME_FIELD(prefix##Pitch, side.pitch);                                                           \
  SAME_FIELD(prefix##Height, side.height)
SAME_SIDE(src, source);
SAME_SIDE(dst, target);
SAME_FIELD(WidthInBytes, width);
SAME_FIELD(Height, height);
SAME_FIELD(Depth, depth);
_Static_assert(sizeof(CUDA_MEMCPY3D) == sizeof(struct cuda_copy), "CUDA_MEMCPY3D");
