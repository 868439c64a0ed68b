// How an assembly file begins and ends a function, for ELF and for Mach-O. These are the
// assembler's macros, because on macOS for Arm a semicolon does not separate statements.

#ifdef __APPLE__
#define SYMBOL(name) _##name
#else
#define SYMBOL(name) name
#endif

.macro function name
#ifdef __ELF__
  .type \name, %function
#endif
  .p2align 4
\name:
  .cfi_startproc
.endm

// The first instruction is a landing pad, for an indirect call.
.macro exported name
  .globl \name
  function \name
#ifdef __x86_64__
  endbr64
#else
  hint 34  // bti c, for any assembler.
#endif
.endm

.macro end_function name
  .cfi_endproc
#ifdef __ELF__
  .size \name, . - \name
#endif
.endm
