// Reads just enough of PTX to resolve names, and to hold a launch against its entry.
#include "driver.h"

enum { MOST_THREADS = 512, MOST_SHARED = 48 << 10 };

struct CUmod_st {
  CUcontext context;
  char *text; // null once unloaded
  struct variable {
    struct variable *next;
    const char *declaration;
    CUdeviceptr address;
  } *variables;
};

struct CUfunc_st {
  CUmodule module;
  char *name;
  const char *parameters;
};

struct CUlinkState_st {
  char *text, *log;
};

// Finds a line that has a directive and then a whole name, and returns what follows the name.
static const char *find_declaration(const char *text, const char *directive, const char *name) {
  for (const char *at = text; (at = strstr(at, name)); at++) {
    const char *line = at, *end = at + strlen(name);
    while (line > text && line[-1] != '\n')
      line--;
    if (at[-1] == ' ' && strchr("([\n", *end) &&
        memmem(line, at - line, directive, strlen(directive)))
      return end;
  }
  return NULL;
}

static CUresult resolve_functions(const char *text, char *log) {
  for (const char *at = text; (at = strstr(at, "\n.extern .func")); at++) {
    const char *end = at + 1 + strcspn(at + 1, "\n"), *start = end;
    while (start[-1] != ' ')
      start--;
    char name[256];
    snprintf(name, sizeof name, " %.*s ", (int)strcspn(start, "(\n"), start);
    if (strstr(" vprintf malloc free __assertfail ", name))
      continue;
    name[strlen(name) - 1] = '\0';
    if (!find_declaration(text, ".weak .func", name + 1) &&
        !find_declaration(text, ".visible .func", name + 1)) {
      if (log)
        sprintf(log, "unresolved function%s", name);
      return CUDA_ERROR_INVALID_PTX;
    }
  }
  return CUDA_SUCCESS;
}

static char *log_among(unsigned count, const CUjit_option *options, void **values) {
  if (count == 0)
    return NULL;
  require(count == 2 && options[0] == CU_JIT_ERROR_LOG_BUFFER &&
              options[1] == CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES && (uintptr_t)values[1] > 512,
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
  **module = (struct CUmod_st){current, strdup(image), NULL};
  return resolve_functions(image, log_among(count, options, values));
}

static CUmodule loaded(CUmodule module) {
  require(module->text && module->context == current, "the module is not in this context");
  return module;
}

CUresult cuModuleUnload(CUmodule module) {
  BEGIN(true);
  note("unload\n");
  free(loaded(module)->text);
  module->text = NULL;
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
  return resolve_functions(link->text, link->log);
}

CUresult cuLinkDestroy(CUlinkState link) {
  BEGIN(true);
  free(memset(link->text, 0, strlen(link->text)));
  free(link);
  return CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name) {
  BEGIN(true);
  const char *parameters = find_declaration(loaded(module)->text, ".visible .entry", name);
  if (!parameters)
    return CUDA_ERROR_NOT_FOUND;
  *function = malloc(sizeof **function);
  **function = (struct CUfunc_st){module, strdup(name), parameters};
  return CUDA_SUCCESS;
}

CUresult cuModuleGetGlobal(CUdeviceptr *address, size_t *size, CUmodule module, const char *name) {
  BEGIN(true);
  const char *declaration = find_declaration(loaded(module)->text, ".weak .global", name);
  if (!declaration)
    return CUDA_ERROR_NOT_FOUND;
  size_t bytes = strtoul(declaration + 1, NULL, 10);
  struct variable *variable = module->variables;
  while (variable && variable->declaration != declaration)
    variable = variable->next;
  if (!variable) {
    variable = malloc(sizeof *variable);
    *variable = (struct variable){module->variables, declaration, allocate(bytes, false)};
    module->variables = variable;
    note("variable of %zu bytes\n", bytes);
  }
  *address = variable->address;
  if (size)
    *size = bytes;
  return CUDA_SUCCESS;
}

CUresult cuFuncGetAttribute(int *value, CUfunction_attribute attribute, CUfunction function) {
  BEGIN(true);
  loaded(function->module);
  require(attribute == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, "unknown attribute");
  *value = MOST_THREADS;
  return CUDA_SUCCESS;
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, CUfunction function, int threads,
                                                     size_t shared) {
  BEGIN(true);
  loaded(function->module);
  require(threads > 0 && threads <= MOST_THREADS && shared <= MOST_SHARED, "no such block");
  *blocks = 2048 / threads;
  return CUDA_SUCCESS;
}

// The compiler lays the values out in order, as the GPU does, and ends the list with null. So their
// addresses tell whether their number and sizes are the entry's.
static void check_parameters(const char *list, void **values) {
  const char *end = strchr(list, ')');
  size_t offset = 0, count = 0;
  for (const char *at = list; (at = strstr(at, ".param .")) && at < end; at++, count++) {
    bool is_wide = strncmp(at, ".param .align 16 ", strlen(".param .align 16 ")) == 0;
    size_t size = is_wide ? 16 : strtoul(at + strlen(".param .u"), NULL, 10) / 8;
    require(size > 0, "parameter %zu is not a plain number", count);
    offset = (offset + size - 1) / size * size;
    require(values[count] && values[count] == (char *)values[0] + offset,
            "parameter %zu is misplaced", count);
    uint64_t value = 0;
    memcpy(&value, values[count], is_wide ? sizeof value : size);
    require(!is_released(value), "parameter %zu points to released memory", count);
    offset += size;
  }
  require(!values[count], "the entry has only %zu parameters", count);
}

CUresult cuLaunchKernel(CUfunction function, unsigned blocks, unsigned blocks_y, unsigned blocks_z,
                        unsigned threads, unsigned threads_y, unsigned threads_z, unsigned shared,
                        CUstream stream, void **parameters, void **extra) {
  BEGIN(true);
  loaded(function->module);
  require(blocks > 0 && blocks <= INT32_MAX && blocks_y * blocks_z == 1, "no such grid");
  require(threads > 0 && threads <= MOST_THREADS && threads_y * threads_z == 1, "no such block");
  require(shared <= MOST_SHARED && !extra, "too much shared memory");
  check_parameters(function->parameters, parameters);
  note("launch %s: %u blocks of %u on device %d stream %td\n", function->name, blocks, threads,
       current->ordinal, resolve(stream) - current->streams);
  return CUDA_SUCCESS;
}
