/* A thread's floating-point environment. <fenv.h> would make every link need libm. Its modes are the rounding
 * direction, flushing and traps. Its flags are the exceptions raised. */
#ifndef ACCGO_FLOATING_H
#define ACCGO_FLOATING_H

#include "../core/base.h"

#if defined(__x86_64__)
enum { EXCEPTION_FLAGS = 0x3f };

static inline uint64_t floating_modes(void) {
  uint16_t x87;
  __asm__ volatile("fnstcw %0" : "=m"(x87));
  return (uint64_t)x87 << 32 | (__builtin_ia32_stmxcsr() & ~(uint32_t)EXCEPTION_FLAGS);
}

/* This also clears the flags. */
static inline void set_floating_modes(uint64_t modes) {
  uint16_t x87 = modes >> 32;
  /* An old exception would trap as soon as it was unmasked. */
  __asm__ volatile("fnclex; fldcw %0" : : "m"(x87));
  __builtin_ia32_ldmxcsr((uint32_t)modes);
}

static inline bool are_default_modes(uint64_t modes) {
  const uint64_t rounding = 0x6000, masks = 0x1f80;
  return (modes & (rounding | masks)) == masks;
}

static inline uint32_t floating_flags(void) {
  uint16_t x87;
  __asm__ volatile("fnstsw %0" : "=m"(x87));
  return (x87 | __builtin_ia32_stmxcsr()) & EXCEPTION_FLAGS;
}

static inline void add_floating_flags(uint32_t flags) { __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | flags); }
#else
enum { EXCEPTION_FLAGS = 0x9f };

static inline uint64_t floating_modes(void) { return __builtin_arm_rsr64("fpcr"); }

/* This also clears the flags. */
static inline void set_floating_modes(uint64_t modes) {
  __builtin_arm_wsr64("fpcr", modes);
  __builtin_arm_wsr64("fpsr", 0);
}

static inline bool are_default_modes(uint64_t modes) {
  const uint64_t rounding = 0xc00000, traps = 0x9f00;
  return (modes & (rounding | traps)) == 0;
}

static inline uint32_t floating_flags(void) { return __builtin_arm_rsr64("fpsr") & EXCEPTION_FLAGS; }

static inline void add_floating_flags(uint32_t flags) {
  __builtin_arm_wsr64("fpsr", __builtin_arm_rsr64("fpsr") | flags);
}
#endif

#endif
