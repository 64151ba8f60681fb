// Gives each symbol its address, and answers questions about the finished module.
#include "machine.h"
#include "reader.h"

#define FOR_EACH_SYMBOL(symbol, module) \
  for (struct symbol * (symbol) = (module)->symbols; (symbol); (symbol) = (symbol)->next_in_module)

// Of several weak definitions, all take the same one.
static struct symbol *find_visible(const struct ptx_module *module, const char *name) {
  FOR_EACH_SYMBOL(symbol, module) {
    if (symbol->linkage == VISIBLE && symbol->is_defined && strcmp(symbol->name, name) == 0)
      return symbol;
  }
  return NULL;
}

static bool is_static_variable(const struct symbol *symbol) {
  return symbol->kind == VARIABLE && !symbol->is_in_frame && symbol->space != PARAMETER;
}

static void place(struct ptx_module *module, struct symbol *symbol) {
  if (symbol->kind == FUNCTION) {
    symbol->value = CODE_WINDOW + (uintptr_t)symbol->function;
  } else if (is_static_variable(symbol) && symbol->space == SHARED) {
    symbol->value = round_up(SHARED_START + module->static_shared_bytes, symbol->alignment);
    module->static_shared_bytes = symbol->value + symbol->size - SHARED_START;
  } else if (is_static_variable(symbol)) {
    symbol->value = ptx_device_allocate(symbol->size > 0 ? symbol->size : 1);
  }
}

static void resolve(struct reader *r, struct symbol *symbol) {
  const struct symbol *definition = find_visible(r->module, symbol->name);
  if (definition) {
    symbol->value = definition->value;
  } else if (symbol->kind == VARIABLE && symbol->space == SHARED) {
    // The launch gives its size.
    symbol->value = round_up(SHARED_START + r->module->static_shared_bytes, symbol->alignment);
  } else if (symbol->kind == FUNCTION && find_builtin(symbol->function)) {
    place(r->module, symbol);
    r->module->uses_heap |= strcmp(symbol->name, "malloc") == 0;
  } else {
    reject(r, "unresolved symbol %s", symbol->name);
  }
}

static void relocate(struct reader *r, struct operand *operand) {
  const struct symbol *symbol = operand->symbol;
  if (symbol && !symbol->is_defined && symbol->linkage == INTERNAL)
    reject(r, "unknown symbol %s", symbol->name);
  if (symbol)
    operand->constant += symbol->value;
}

static void initialize(struct reader *r, const struct symbol *variable) {
  char *start = ptx_device_find(variable->value).bytes, *at = memset(start, 0, variable->size);
  for (size_t i = 0; i < variable->initializer_count; i++) {
    struct initializer *element = &variable->initializers[i];
    if (at + element->bytes > start + variable->size)
      reject(r, "%s has too many elements", variable->name);
    relocate(r, &element->value);
    uint64_t value = element->value.constant >> element->shift;
    at = mempcpy(at, &value, element->bytes);
  }
}

static void relocate_function(struct reader *r, const struct ptx_function *function) {
  for (size_t i = 0; i < function->instruction_count; i++) {
    struct instruction *instruction = &function->instructions[i];
    for (int k = 0; k < instruction->operand_count; k++)
      relocate(r, &instruction->operands[k]);
    if (instruction->call)
      relocate(r, &instruction->call->callee);
  }
}

void link_module(struct reader *r) {
  FOR_EACH_SYMBOL(symbol, r->module) {
    if (symbol->is_defined)
      place(r->module, symbol);
  }
  FOR_EACH_SYMBOL(symbol, r->module) {
    if (symbol->linkage != INTERNAL)
      resolve(r, symbol);
  }
  FOR_EACH_SYMBOL(symbol, r->module) {
    if (symbol->is_defined && symbol->kind == FUNCTION)
      relocate_function(r, symbol->function);
    else if (symbol->is_defined && is_static_variable(symbol) && symbol->space != SHARED)
      initialize(r, symbol);
  }
}

const struct ptx_function *ptx_find_kernel(const struct ptx_module *module, const char *name) {
  const struct symbol *symbol = find_visible(module, name);
  return symbol && symbol->kind == FUNCTION && symbol->function->is_kernel ? symbol->function
                                                                           : NULL;
}

uint64_t ptx_find_variable(const struct ptx_module *module, const char *name, size_t *size) {
  FOR_EACH_SYMBOL(symbol, module) {
    if (is_static_variable(symbol) && symbol->space != SHARED && strcmp(symbol->name, name) == 0) {
      *size = symbol->size;
      return symbol->value;
    }
  }
  return 0;
}

bool ptx_uses_heap(const struct ptx_module *module) { return module->uses_heap; }

struct ptx_parameter ptx_parameter(const struct ptx_function *kernel, size_t index) {
  if (index >= kernel->parameter_count)
    return (struct ptx_parameter){kernel->parameter_bytes, 0};
  const struct symbol *parameter = kernel->parameters[index];
  return (struct ptx_parameter){parameter->value - KERNEL_PARAMETERS_START, parameter->size};
}
