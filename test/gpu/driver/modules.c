// Loads and links modules.
#include "modules.h"

struct CUlinkState_st {
  char *text, *log;
};

static CUresult compile(const char *text, char *log, struct ptx_module **code) {
  char unread[PTX_LOG_BYTES];
  *code = ptx_load(text, log ? log : unread);
  return *code ? CUDA_SUCCESS : CUDA_ERROR_INVALID_PTX;
}

static char *log_among(unsigned count, const CUjit_option *options, void **values) {
  if (count == 0)
    return NULL;
  require(count == 2 && options[0] == CU_JIT_ERROR_LOG_BUFFER &&
              options[1] == CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES &&
              (uintptr_t)values[1] >= PTX_LOG_BYTES,
          "unknown options");
  return values[0];
}

CUresult cuModuleLoadDataEx(CUmodule *module, const void *image, unsigned count,
                            CUjit_option *options, void **values) {
  BEGIN(true);
  require(strstr(image, "\n.address_size 64"), "the image is not PTX");
  note("load on %d\n", current->ordinal);
  const char *path = getenv("STANDIN_KEEP");
  FILE *kept = path ? fopen(path, "w") : NULL;
  if (kept) {
    fputs(image, kept);
    fclose(kept);
  }
  *module = calloc(1, sizeof **module);
  **module = (struct CUmod_st){current, NULL};
  CUresult result = compile(image, log_among(count, options, values), &(*module)->code);
  if (result == CUDA_SUCCESS && ptx_uses_heap((*module)->code))
    current->has_fixed_heap = true;
  return result;
}

CUmodule loaded(CUmodule module) {
  require(module->code && module->context == current, "the module is not in this context");
  return module;
}

CUresult cuModuleUnload(CUmodule module) {
  BEGIN(true);
  note("unload\n");
  loaded(module)->code = NULL;
  return CUDA_SUCCESS;
}

CUresult cuLinkCreate(unsigned count, CUjit_option *options, void **values, CUlinkState *link) {
  BEGIN(true);
  *link = malloc(sizeof **link);
  **link = (struct CUlinkState_st){strdup(""), log_among(count, options, values)};
  return CUDA_SUCCESS;
}

CUresult cuLinkAddData(CUlinkState link, CUjitInputType type, void *data, size_t size,
                       const char *name, unsigned count, CUjit_option *options, void **values) {
  BEGIN(true);
  log_among(count, options, values);
  require(type == CU_JIT_INPUT_PTX && size == strlen(data) + 1, "PTX must end with its null");
  note("link %s\n", name);
  char *old = link->text;
  require(asprintf(&link->text, "%s%s", old, (char *)data) > 0, "out of memory");
  free(old);
  return CUDA_SUCCESS;
}

CUresult cuLinkComplete(CUlinkState link, void **image, size_t *size) {
  BEGIN(true);
  *image = link->text;
  *size = strlen(link->text) + 1;
  struct ptx_module *unused;
  return compile(link->text, link->log, &unused);
}

CUresult cuLinkDestroy(CUlinkState link) {
  BEGIN(true);
  free(memset(link->text, 0, strlen(link->text)));
  free(link);
  return CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name) {
  BEGIN(true);
  const struct ptx_function *kernel = ptx_find_kernel(loaded(module)->code, name);
  if (!kernel)
    return CUDA_ERROR_NOT_FOUND;
  *function = malloc(sizeof **function);
  **function = (struct CUfunc_st){module, strdup(name), kernel};
  return CUDA_SUCCESS;
}

CUresult cuModuleGetGlobal(CUdeviceptr *address, size_t *size, CUmodule module, const char *name) {
  BEGIN(true);
  size_t bytes;
  *address = ptx_find_variable(loaded(module)->code, name, &bytes);
  if (!*address)
    return CUDA_ERROR_NOT_FOUND;
  note("variable of %zu bytes\n", bytes);
  if (size)
    *size = bytes;
  return CUDA_SUCCESS;
}
