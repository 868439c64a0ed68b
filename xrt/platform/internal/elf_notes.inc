// The end of every assembly file, also of one that has left itself empty. A program gets a stack
// that is not executable, or a control-flow protection, only if all its objects declare that.
//
// A file with code defines XRT_PROTECTIONS as those that it supports. An empty one supports all.

#define X86_IBT 1
#define X86_SHADOW_STACK 2
#define AARCH64_BTI 1
#define AARCH64_PAC 2
#define AARCH64_GUARDED_STACK 4

#if defined(__x86_64__) || defined(__i386__)
#define PROPERTY 0xc0000002  // GNU_PROPERTY_X86_FEATURE_1_AND
#define ALL_PROTECTIONS (X86_IBT | X86_SHADOW_STACK)
#elif defined(__aarch64__)
#define PROPERTY 0xc0000000  // GNU_PROPERTY_AARCH64_FEATURE_1_AND
#define ALL_PROTECTIONS (AARCH64_BTI | AARCH64_PAC | AARCH64_GUARDED_STACK)
#endif

#ifndef XRT_PROTECTIONS
#define XRT_PROTECTIONS ALL_PROTECTIONS
#endif

#ifdef __ELF__
  .section .note.GNU-stack, "", %progbits
#endif

#if defined(__ELF__) && defined(PROPERTY)
  .section .note.gnu.property, "a", %note
  .balign __SIZEOF_POINTER__
  // The sizes of the name and of the padded property, and NT_GNU_PROPERTY_TYPE_0.
  .long 4, 8 + __SIZEOF_POINTER__, 5
  .asciz "GNU"
  .long PROPERTY, 4, XRT_PROTECTIONS  // Its type, its size and its value.
  .balign __SIZEOF_POINTER__
#endif
