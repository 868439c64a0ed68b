// The context switch for AArch64. A suspended context, upwards from its stack pointer:
//
//   0 x19-x28   80 x29   88 x30   96 d8-d15   160 FPCR   168 padding
//
// Nothing is ever kept below the stack pointer, so a signal may arrive at any instruction. Both
// contexts have the same shape, so the unwind information is right on either side of the swap.

#include "xrt/platform/internal/back_end.h"

#ifdef XRT_USE_CONTEXT_AARCH64

#include "xrt/platform/internal/functions.inc"

#define FRAME 176

.macro save_pair first, second, at
  stp \first, \second, [sp, \at]
  .cfi_rel_offset \first, \at
  .cfi_rel_offset \second, \at + 8
.endm

.macro load_pair first, second, at
  ldp \first, \second, [sp, \at]
  .cfi_restore \first
  .cfi_restore \second
.endm

  .text

exported SYMBOL(xrt_context_switch)
  sub sp, sp, FRAME
  .cfi_def_cfa_offset FRAME
  save_pair x19, x20, 0
  save_pair x21, x22, 16
  save_pair x23, x24, 32
  save_pair x25, x26, 48
  save_pair x27, x28, 64
  save_pair x29, x30, 80
  save_pair d8, d9, 96
  save_pair d10, d11, 112
  save_pair d12, d13, 128
  save_pair d14, d15, 144
  mrs x9, fpcr
  str x9, [sp, 160]

  mov x10, sp
  str x10, [x0]
  mov sp, x1

  // Writing the control register is slow, so skip it if it is the same.
  ldr x10, [sp, 160]
  cmp x9, x10
  b.eq 1f
  msr fpcr, x10
1:
  load_pair x19, x20, 0
  load_pair x21, x22, 16
  load_pair x23, x24, 32
  load_pair x25, x26, 48
  load_pair x27, x28, 64
  load_pair x29, x30, 80
  load_pair d8, d9, 96
  load_pair d10, d11, 112
  load_pair d12, d13, 128
  load_pair d14, d15, 144
  add sp, sp, FRAME
  .cfi_def_cfa_offset 0
  ret
end_function SYMBOL(xrt_context_switch)

exported SYMBOL(xrt_context_jump)
  mov x1, x0
  sub sp, sp, 16
  .cfi_def_cfa_offset 16
  mov x0, sp
  b SYMBOL(xrt_context_switch)
end_function SYMBOL(xrt_context_jump)

exported SYMBOL(xrt_float_controls_get)
  mrs x0, fpcr
  ret
end_function SYMBOL(xrt_float_controls_get)

exported SYMBOL(xrt_float_controls_set)
  mrs x9, fpcr
  cmp x9, x0
  b.eq 1f
  msr fpcr, x0
1:
  ret
end_function SYMBOL(xrt_float_controls_set)

exported SYMBOL(xrt_context_make)
  add x0, x0, x1
  sub x0, x0, FRAME + 16
  str x2, [x0]
  adr x9, 1f
  stp xzr, x9, [x0, 80]
  str x3, [x0, 160]
  ret
end_function SYMBOL(xrt_context_make)

// The outermost frame of a coroutine: unwinders stop at an undefined return address.
function SYMBOL(xrt_coroutine_entry)
  .cfi_undefined x30
  nop  // Unwinders look up the byte before a return address.
1:
  blr x19
  brk 0
end_function SYMBOL(xrt_coroutine_entry)

// Valgrind recognizes this sequence, which otherwise does nothing.
exported SYMBOL(xrt_valgrind_request)
  mov x4, x0
  mov x3, xzr
  ror x12, x12, 3
  ror x12, x12, 13
  ror x12, x12, 51
  ror x12, x12, 61
  orr x10, x10, x10
  mov x0, x3
  ret
end_function SYMBOL(xrt_valgrind_request)

// Not the guarded control stack: the switch would have to swap that too.
#define XRT_PROTECTIONS AARCH64_BTI

#endif  // XRT_USE_CONTEXT_AARCH64

#include "xrt/platform/internal/elf_notes.inc"
