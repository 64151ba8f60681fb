// Branches, calls, barriers and shuffles.
#include "machine.h"

// A call takes at least this much of a GPU's stack, and a thread has at most this much.
enum { CALL_BYTES = 16, MOST_STACK_BYTES = 512 << 10, FRAME_ALIGNMENT = 256 };

static struct frame *innermost(const struct thread *thread) {
  return &thread->frames[thread->depth - 1];
}

static char *in_frame(const struct thread *thread, const struct frame *frame,
                      const struct symbol *variable) {
  return thread->stack + frame->first_byte + variable->value;
}

static void *grown(void *array, size_t *capacity, size_t count, size_t size) {
  if (count < *capacity)
    return array;
  *capacity = 2 * count + 1;
  return resized(array, *capacity * size);
}

static void resume_innermost(struct thread *thread) {
  const struct frame *frame = innermost(thread);
  thread->registers = thread->register_stack + frame->first_register;
  thread->stack_bytes = frame->first_byte + frame->function->frame_bytes;
}

static void push_frame(struct thread *thread, struct frame frame) {
  const struct ptx_function *function = frame.function;
  thread->frames = grown(thread->frames, &thread->frame_capacity, thread->depth + 1, sizeof frame);
  thread->register_stack = grown(thread->register_stack, &thread->register_capacity,
                                 frame.first_register + function->register_count, sizeof(uint64_t));
  thread->stack =
      grown(thread->stack, &thread->stack_capacity, frame.first_byte + function->frame_bytes, 1);
  thread->frames[thread->depth++] = frame;
  resume_innermost(thread);
  memset(thread->registers, POISON, function->register_count * sizeof(uint64_t));
  memset(thread->stack + frame.first_byte, POISON, function->frame_bytes);
  thread->registers[ZERO_REGISTER] = 0;
  thread->registers[FRAME_REGISTER] = LOCAL_START + frame.first_byte;
  thread->next = function->instructions;
}

void start_thread(struct thread *thread, const struct ptx_function *kernel) {
  thread->depth = 0;
  thread->state = READY;
  push_frame(thread, (struct frame){kernel});
}

static bool is_active(const struct thread *thread, const struct ptx_function *function) {
  for (size_t i = 0; i < thread->depth; i++)
    if (thread->frames[i].function == function)
      return true;
  return false;
}

static const struct ptx_function *callee_of(const struct thread *thread, const struct call *call) {
  uint64_t address = value_of(thread, &call->callee);
  if (address >> 56 != CODE_WINDOW >> 56)
    stop(thread, PTX_ILLEGAL_ADDRESS, "%#llx is not the address of a function on the device",
         (unsigned long long)address);
  const struct ptx_function *callee = (const struct ptx_function *)(address - CODE_WINDOW);
  if (callee->module != grid.launch->kernel->module)
    stop(thread, PTX_UNDEFINED, "the function %s belongs to another module", callee->name);
  bool agrees =
      callee->parameter_count == call->argument_count && (callee->result || !call->result);
  for (size_t i = 0; agrees && i < call->argument_count; i++)
    agrees = callee->parameters[i]->size == call->arguments[i]->size;
  if (!agrees)
    stop(thread, PTX_UNDEFINED, "the call does not match the parameters of %s", callee->name);
  return callee;
}

static void call_builtin(struct thread *thread, const struct call *call,
                         const struct ptx_function *callee) {
  uint64_t arguments[MOST_OPERANDS] = {0};
  for (size_t i = 0; i < call->argument_count; i++)
    memcpy(&arguments[i], in_frame(thread, innermost(thread), call->arguments[i]),
           call->arguments[i]->size);
  uint64_t result = callee->builtin(thread, arguments);
  if (call->result)
    memcpy(in_frame(thread, innermost(thread), call->result), &result, call->result->size);
}

static void call(struct thread *thread, const struct instruction *instruction) {
  const struct call *call = instruction->call;
  const struct ptx_function *callee = callee_of(thread, call);
  if (callee->builtin) {
    call_builtin(thread, call, callee);
    return;
  }
  struct frame caller = *innermost(thread);
  struct frame frame = {callee, instruction,
                        caller.first_register + caller.function->register_count,
                        round_up(thread->stack_bytes, FRAME_ALIGNMENT), 0};
  if (caller.dynamic_bytes > 0 || !call->callee.symbol || is_active(thread, callee))
    frame.dynamic_bytes = caller.dynamic_bytes + CALL_BYTES + callee->local_bytes;
  if (frame.dynamic_bytes > grid.launch->stack_bytes || callee->local_bytes > MOST_STACK_BYTES)
    stop(thread, PTX_ILLEGAL_ADDRESS, "the stack overflows its %zu bytes",
         grid.launch->stack_bytes);
  push_frame(thread, frame);
  for (size_t i = 0; i < call->argument_count; i++)
    memcpy(in_frame(thread, &frame, callee->parameters[i]),
           in_frame(thread, &caller, call->arguments[i]), call->arguments[i]->size);
}

static void exit_thread(struct thread *thread, const struct instruction *instruction) {
  (void)instruction;
  thread->state = EXITED;
}

static void return_from(struct thread *thread, const struct instruction *instruction) {
  if (thread->depth == 1) {
    exit_thread(thread, instruction);
    return;
  }
  const struct frame *frame = &thread->frames[--thread->depth];
  const struct symbol *result = frame->call->call->result;
  if (result)
    memcpy(in_frame(thread, innermost(thread), result),
           in_frame(thread, frame, frame->function->result), result->size);
  resume_innermost(thread);
  thread->next = frame->call + 1;
}

static void branch(struct thread *thread, const struct instruction *instruction) {
  thread->next = innermost(thread)->function->instructions + instruction->operands[0].constant;
}

static void branch_by_index(struct thread *thread, const struct instruction *instruction) {
  const struct symbol *table = instruction->operands[1].symbol;
  uint32_t index = (uint32_t)value_of(thread, &instruction->operands[0]);
  if (index >= table->size)
    stop(thread, PTX_UNDEFINED, "the table has no target %u", index);
  thread->next = innermost(thread)->function->instructions + table->labels[index]->value;
}

static void trap(struct thread *thread, const struct instruction *instruction) {
  (void)instruction;
  stop(thread, PTX_TRAPPED, "a trap");
}

static void barrier(struct thread *thread, const struct instruction *instruction) {
  thread->state = instruction->flags & IS_FOR_WARP ? AT_WARP_BARRIER : AT_BLOCK_BARRIER;
}

static void shuffle(struct thread *thread, const struct instruction *instruction) {
  (void)instruction;
  thread->state = AT_WARP_BARRIER;
}

uint32_t expected_lanes(const struct thread *thread) {
  const struct instruction *instruction = thread->next - 1;
  return (uint32_t)value_of(thread, &instruction->operands[instruction->operand_count - 1]);
}

// Returns the lane that a shuffle reads from, or -1 if that is outside the thread's segment of the
// warp.
static int source_lane(const struct thread *thread, const struct instruction *instruction) {
  int lane = (int)thread->index % WARP_SIZE, b = (int)(input(thread, instruction, 2) % WARP_SIZE);
  uint64_t c = input(thread, instruction, 3);
  int segment = (int)(c >> 8 & 31), limit = (lane & segment) | ((int)(c & 31) & ~segment);
  if (instruction->variant == UP)
    return lane - b >= limit ? lane - b : -1;
  int source = (lane & segment) | (b & ~segment);
  if (instruction->variant != INDEX)
    source = instruction->variant == DOWN ? lane + b : lane ^ b;
  return source <= limit ? source : -1;
}

void meet_in_warp(struct thread *lanes, uint32_t mask) {
  const struct instruction *instruction = lanes[__builtin_ctz(mask)].next - 1;
  // A shuffle does not order memory.
  if (instruction->execute != shuffle) {
    shadow_warp_barrier(lanes);
    return;
  }
  uint64_t offered[WARP_SIZE] = {0};
  for (int lane = 0; lane < WARP_SIZE; lane++)
    if (mask >> lane & 1)
      offered[lane] = input(&lanes[lane], instruction, 1);
  for (int lane = 0; lane < WARP_SIZE; lane++) {
    if (!(mask >> lane & 1))
      continue;
    int source = source_lane(&lanes[lane], instruction);
    if (source >= 0 && !(mask >> source & 1))
      stop(&lanes[lane], PTX_UNDEFINED,
           "a divergent shuffle: it reads lane %d, which takes no part", source);
    set_result(&lanes[lane], instruction, offered[source >= 0 ? source : lane]);
    set(&lanes[lane], &instruction->second_result, source >= 0);
  }
}

const struct opcode control_opcodes[] = {
    {"bra", branch},       {"brx", branch_by_index},
    {"call", call},        {"ret", return_from},
    {"exit", exit_thread}, {"trap", trap},
    {"bar", barrier},      {"barrier", barrier},
    {"shfl", shuffle},     {NULL},
};
