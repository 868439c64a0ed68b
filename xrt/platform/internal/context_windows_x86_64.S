// The context switch for Windows on x86-64. A suspended context, upwards from its stack pointer:
//
//   0 MXCSR   4 x87 control word   8 five fields of the thread's environment block (TEB)
//   48 xmm6-xmm15   208 padding   216 r15 r14 r13 r12 rsi rdi rbx rbp   280 rip
//
// context_windows.c makes new ones. Both contexts have the same shape, so the unwind information is
// right on either side of the swap.

#include "xrt/platform/internal/back_end.h"

#ifdef XRT_ON_WINDOWS

#define MXCSR_FLAGS 0x3f
#define BELOW_REGISTERS 216

// Offsets in the TEB, where %gs points.
#define EXCEPTION_LIST 0x0
#define STACK_BASE 0x8
#define STACK_LIMIT 0x10
#define OWN_ADDRESS 0x30
#define DEALLOCATION_STACK 0x1478
#define GUARANTEED_STACK_BYTES 0x1748

#define FUNCTION(name) .globl name; .def name; .scl 2; .type 32; .endef; .p2align 4; name:
#define PUSH(reg) pushq reg; .seh_pushreg reg
#define SAVE_VECTOR(reg, at) movaps reg, at(%rsp); .seh_savexmm reg, at
#define COPY(from, to) movq from, %rax; movq %rax, to

  .text

FUNCTION(xrt_context_switch)
  .seh_proc xrt_context_switch
  PUSH(%rbp)
  PUSH(%rbx)
  PUSH(%rdi)
  PUSH(%rsi)
  PUSH(%r12)
  PUSH(%r13)
  PUSH(%r14)
  PUSH(%r15)
  subq $BELOW_REGISTERS, %rsp
  .seh_stackalloc BELOW_REGISTERS
  SAVE_VECTOR(%xmm6, 48)
  SAVE_VECTOR(%xmm7, 64)
  SAVE_VECTOR(%xmm8, 80)
  SAVE_VECTOR(%xmm9, 96)
  SAVE_VECTOR(%xmm10, 112)
  SAVE_VECTOR(%xmm11, 128)
  SAVE_VECTOR(%xmm12, 144)
  SAVE_VECTOR(%xmm13, 160)
  SAVE_VECTOR(%xmm14, 176)
  SAVE_VECTOR(%xmm15, 192)
  .seh_endprologue
  movq %gs:OWN_ADDRESS, %r10
  COPY(EXCEPTION_LIST(%r10), 8(%rsp))
  COPY(STACK_BASE(%r10), 16(%rsp))
  COPY(STACK_LIMIT(%r10), 24(%rsp))
  COPY(DEALLOCATION_STACK(%r10), 32(%rsp))
  movl GUARANTEED_STACK_BYTES(%r10), %eax
  movl %eax, 40(%rsp)
  stmxcsr (%rsp)
  fnstcw 4(%rsp)
  movl (%rsp), %r8d
  movzwl 4(%rsp), %r9d

  movq %rsp, (%rcx)
  movq %rdx, %rsp

  // Loading the control registers is slow when they change, so skip it if only flags differ.
  xorl (%rsp), %r8d
  testl $~MXCSR_FLAGS, %r8d
  jnz .Lload_controls
  cmpw 4(%rsp), %r9w
  je .Lload_the_rest
.Lload_controls:
  ldmxcsr (%rsp)
  fldcw 4(%rsp)
.Lload_the_rest:
  COPY(8(%rsp), EXCEPTION_LIST(%r10))
  COPY(16(%rsp), STACK_BASE(%r10))
  COPY(24(%rsp), STACK_LIMIT(%r10))
  COPY(32(%rsp), DEALLOCATION_STACK(%r10))
  movl 40(%rsp), %eax
  movl %eax, GUARANTEED_STACK_BYTES(%r10)
  movaps 48(%rsp), %xmm6
  movaps 64(%rsp), %xmm7
  movaps 80(%rsp), %xmm8
  movaps 96(%rsp), %xmm9
  movaps 112(%rsp), %xmm10
  movaps 128(%rsp), %xmm11
  movaps 144(%rsp), %xmm12
  movaps 160(%rsp), %xmm13
  movaps 176(%rsp), %xmm14
  movaps 192(%rsp), %xmm15
  addq $BELOW_REGISTERS, %rsp
  popq %r15
  popq %r14
  popq %r13
  popq %r12
  popq %rsi
  popq %rdi
  popq %rbx
  popq %rbp
  ret
  .seh_endproc

FUNCTION(xrt_context_jump)
  movq %gs:OWN_ADDRESS, %r10
  movq %rcx, %rsp
  jmp .Lload_controls

// The controls have the layout of a context's first word. These two use the caller's home space.
FUNCTION(xrt_float_controls_get)
  stmxcsr 8(%rsp)
  fnstcw 12(%rsp)
  movl 8(%rsp), %eax
  movzwl 12(%rsp), %ecx
  shlq $32, %rcx
  orq %rcx, %rax
  ret

FUNCTION(xrt_float_controls_set)
  movq %rcx, 8(%rsp)
  ldmxcsr 8(%rsp)
  fldcw 12(%rsp)
  ret

// The outermost frame of a coroutine: unwinders stop at its null return address. The prologue never
// runs, and only describes the frame.
FUNCTION(xrt_coroutine_entry)
  .seh_proc xrt_coroutine_entry
  .seh_handler xrt_coroutine_last_handler, @except
  subq $32, %rsp
  .seh_stackalloc 32
  .seh_endprologue
  nop
  .globl xrt_coroutine_first_instruction
xrt_coroutine_first_instruction:
  callq *%rbx
  ud2
  .seh_endproc

#endif  // XRT_ON_WINDOWS

#include "xrt/platform/internal/elf_notes.inc"
