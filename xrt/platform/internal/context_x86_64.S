// The context switch for x86-64 System V. A suspended context, upwards from its stack pointer:
//
//   0 MXCSR   4 x87 control word   8 r15   16 r14   24 r13   32 r12   40 rbx   48 rbp   56 rip
//
// A switch keeps nothing below the stack pointer, so a signal may arrive at any instruction. Both
// contexts have the same shape, so the unwind information is right on either side of the swap.

#include "xrt/platform/internal/back_end.h"

#ifdef XRT_USE_CONTEXT_X86_64

#include "xrt/platform/internal/functions.inc"

#define MXCSR_FLAGS 0x3f
#define PUSH(reg) pushq reg; .cfi_adjust_cfa_offset 8; .cfi_rel_offset reg, 0
#define POP(reg) popq reg; .cfi_adjust_cfa_offset -8; .cfi_restore reg

  .text

  .p2align 6
exported SYMBOL(xrt_context_switch)
  PUSH(%rbp)
  PUSH(%rbx)
  PUSH(%r12)
  PUSH(%r13)
  PUSH(%r14)
  PUSH(%r15)
  subq $8, %rsp
  .cfi_adjust_cfa_offset 8
  stmxcsr (%rsp)
  fnstcw 4(%rsp)
  movl (%rsp), %eax
  movzwl 4(%rsp), %ecx

  movq %rsp, (%rdi)
  movq %rsi, %rsp

  // Loading the control registers is slow when they change, so skip it if only flags differ.
  xorl (%rsp), %eax
  testl $~MXCSR_FLAGS, %eax
  jnz 2f
  cmpw 4(%rsp), %cx
  jne 2f
1:
  .cfi_remember_state
  addq $8, %rsp
  .cfi_adjust_cfa_offset -8
  POP(%r15)
  POP(%r14)
  POP(%r13)
  POP(%r12)
  POP(%rbx)
  POP(%rbp)
  ret
2:
  .cfi_restore_state
  ldmxcsr (%rsp)
  fldcw 4(%rsp)
  jmp 1b
end_function SYMBOL(xrt_context_switch)

// The target is often new, so no call has put its address on the prediction stack: jump to it.
exported SYMBOL(xrt_context_jump)
  .cfi_undefined %rip
  movq %rdi, %rsp
  ldmxcsr (%rsp)
  fldcw 4(%rsp)
  addq $8, %rsp
  popq %r15
  popq %r14
  popq %r13
  popq %r12
  popq %rbx
  popq %rbp
  popq %rcx
  notrack jmpq *%rcx  // A return address is no landing pad.
end_function SYMBOL(xrt_context_jump)

// The controls have the layout of a context's first word. These two use the red zone.
exported SYMBOL(xrt_float_controls_get)
  stmxcsr -8(%rsp)
  fnstcw -4(%rsp)
  movl -8(%rsp), %eax
  movzwl -4(%rsp), %ecx
  shlq $32, %rcx
  orq %rcx, %rax
  ret
end_function SYMBOL(xrt_float_controls_get)

exported SYMBOL(xrt_float_controls_set)
  movq %rdi, -8(%rsp)
  ldmxcsr -8(%rsp)
  fldcw -4(%rsp)
  ret
end_function SYMBOL(xrt_float_controls_set)

exported SYMBOL(xrt_context_make)
  leaq -80(%rdi,%rsi), %rax
  movq %rcx, (%rax)
  movq %rdx, 40(%rax)
  movq $0, 48(%rax)
  leaq 1f(%rip), %rcx
  movq %rcx, 56(%rax)
  ret
end_function SYMBOL(xrt_context_make)

// The outermost frame of a coroutine: unwinders stop at an undefined return address.
function SYMBOL(xrt_coroutine_entry)
  .cfi_undefined %rip
  nop  // Unwinders look up the byte before a return address.
1:
  callq *%rbx
  ud2
end_function SYMBOL(xrt_coroutine_entry)

// Valgrind recognizes this sequence, which otherwise does nothing.
exported SYMBOL(xrt_valgrind_request)
  movq %rdi, %rax
  xorl %edx, %edx
  rolq $3, %rdi
  rolq $13, %rdi
  rolq $61, %rdi
  rolq $51, %rdi
  xchgq %rbx, %rbx
  movq %rdx, %rax
  ret
end_function SYMBOL(xrt_valgrind_request)

// Not shadow stacks: the switch would have to swap those too.
#define XRT_PROTECTIONS X86_IBT

#endif  // XRT_USE_CONTEXT_X86_64

#include "xrt/platform/internal/elf_notes.inc"
