// The context switch for AArch64. A suspended context, upwards from its stack pointer:
//
//   0 x19-x28   80 x29   88 x30   96 d8-d15   160 FPCR   168 padding
//
// Nothing is ever kept below the stack pointer, so a signal may arrive at any instruction. Both
// contexts have the same shape, so the unwind information is right on either side of the swap.

#include "xrt/platform/internal/back_end.h"

#ifdef XRT_USE_CONTEXT_AARCH64

#define FRAME 176
#define FUNCTION(name) .type name, %function; .p2align 4; name: .cfi_startproc
#define EXPORTED(name) .globl name; FUNCTION(name); hint 34  // bti c, for any assembler.
#define END(name) .cfi_endproc; .size name, . - name
#define SAVE(a, b, at) stp a, b, [sp, at]; .cfi_rel_offset a, at; .cfi_rel_offset b, at + 8
#define LOAD(a, b, at) ldp a, b, [sp, at]; .cfi_restore a; .cfi_restore b

  .text

EXPORTED(xrt_context_switch)
  sub sp, sp, FRAME
  .cfi_def_cfa_offset FRAME
  SAVE(x19, x20, 0)
  SAVE(x21, x22, 16)
  SAVE(x23, x24, 32)
  SAVE(x25, x26, 48)
  SAVE(x27, x28, 64)
  SAVE(x29, x30, 80)
  SAVE(d8, d9, 96)
  SAVE(d10, d11, 112)
  SAVE(d12, d13, 128)
  SAVE(d14, d15, 144)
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
  LOAD(x19, x20, 0)
  LOAD(x21, x22, 16)
  LOAD(x23, x24, 32)
  LOAD(x25, x26, 48)
  LOAD(x27, x28, 64)
  LOAD(x29, x30, 80)
  LOAD(d8, d9, 96)
  LOAD(d10, d11, 112)
  LOAD(d12, d13, 128)
  LOAD(d14, d15, 144)
  add sp, sp, FRAME
  .cfi_def_cfa_offset 0
  ret
END(xrt_context_switch)

EXPORTED(xrt_context_jump)
  mov x1, x0
  sub sp, sp, 16
  .cfi_def_cfa_offset 16
  mov x0, sp
  b xrt_context_switch
END(xrt_context_jump)

EXPORTED(xrt_float_controls_get)
  mrs x0, fpcr
  ret
END(xrt_float_controls_get)

EXPORTED(xrt_float_controls_set)
  mrs x9, fpcr
  cmp x9, x0
  b.eq 1f
  msr fpcr, x0
1:
  ret
END(xrt_float_controls_set)

EXPORTED(xrt_context_make)
  add x0, x0, x1
  sub x0, x0, FRAME + 16
  str x2, [x0]
  adr x9, .Lfirst_instruction
  stp xzr, x9, [x0, 80]
  str x3, [x0, 160]
  ret
END(xrt_context_make)

// The outermost frame of a coroutine: unwinders stop at an undefined return address.
FUNCTION(xrt_coroutine_entry)
  .cfi_undefined x30
  nop  // Unwinders look up the byte before a return address.
.Lfirst_instruction:
  blr x19
  brk 0
END(xrt_coroutine_entry)

// Valgrind recognizes this sequence, which otherwise does nothing.
EXPORTED(xrt_valgrind_request)
  mov x4, x0
  mov x3, xzr
  ror x12, x12, 3
  ror x12, x12, 13
  ror x12, x12, 51
  ror x12, x12, 61
  orr x10, x10, x10
  mov x0, x3
  ret
END(xrt_valgrind_request)

// Not the guarded control stack: the switch would have to swap that too.
#define XRT_PROTECTIONS AARCH64_BTI

#endif  // XRT_USE_CONTEXT_AARCH64

#include "xrt/platform/internal/elf_notes.inc"
