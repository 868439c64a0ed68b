#include "xrt/platform/internal/asan_switch.h"

#ifdef XRT_USE_ASAN

#include <stdlib.h>

#include "xrt/platform/internal/back_end.h"
#include "xrt/platform/internal/context.h"
#include "xrt/platform/internal/thread_start.h"

// The sanitizer's own headers are not installed with every compiler.
// NOLINTBEGIN(bugprone-reserved-identifier): the sanitizer's names, and the ABI's.
XRT_FROM_ASAN void __sanitizer_start_switch_fiber(void** fake_stack, const void* base, size_t size);
XRT_FROM_ASAN void __sanitizer_finish_switch_fiber(void* fake_stack, const void** base,
                                                   size_t* size);
XRT_FROM_ASAN void* __asan_get_current_fake_stack(void);
XRT_FROM_ASAN void* __asan_addr_is_in_fake_stack(void* stack, void* address, void** begin,
                                                 void** end);
XRT_FROM_ASAN void __lsan_ignore_object(const void* block);
int __cxa_atexit(void (*call)(void*), void* data, void* library);
extern void* __dso_handle __attribute__((weak, visibility("hidden")));
// NOLINTEND(bugprone-reserved-identifier)

// Such a function may read red zones, and its locals are on the real stack. Otherwise
// detect_stack_use_after_return would move them to the context's *fake stack*.
#define UNINSTRUMENTED __attribute__((no_sanitize_address)) XRT_COLD

// A context that is not running. This lies on its stack.
typedef struct suspension {
  struct suspension *next, **link_to_here;
  void *begin, *end;  // The part of the stack that is in use.
  void* fake_stack;
  struct copy* copies;
  unsigned forks;
} suspension;

// ---- Leaks.
//
// LeakSanitizer searches only the stacks that threads are running on. So as the process exits, what
// suspended contexts hold is copied into blocks that it does search. To register whole stacks with
// it instead would let dead frames hide leaks, and takes time quadratic in their number.

#ifdef XRT_USE_POSIX

#include <pthread.h>

typedef struct copy {
  struct copy* next;
  const void* source;
  size_t count;
  void* words[];
} copy;

// The lock covers the rest, and the links and copies of each suspension in the list.
static struct suspensions {
  pthread_mutex_t lock;
  suspension* first;
  unsigned forks;  // The child of a fork empties the list, and counts that.
  bool has_hooks, is_exiting;
} all = {.lock = PTHREAD_MUTEX_INITIALIZER};

// Appends a copy of the range, unless there is one.
UNINSTRUMENTED static void add_copy(suspension* self, void* begin, void* end) {
  copy** last = &self->copies;
  for (; *last; last = &(*last)->next) {
    if ((*last)->source == begin) return;
  }
  void* volatile* words = begin;  // Or the loop could become a memcpy(), which is checked.
  size_t count = (size_t)((void**)end - (void**)begin);
  copy* fresh = malloc(sizeof *fresh + count * sizeof(void*));
  if (!fresh) return;
  *fresh = (copy){.source = begin, .count = count};
  for (size_t i = 0; i < count; i++) fresh->words[i] = words[i];
  __lsan_ignore_object(fresh);  // Which makes it a root.
  *last = fresh;
}

// Copies the stack, and each frame of the fake stack that can be reached from there.
UNINSTRUMENTED static void copy_frames(suspension* self) {
  add_copy(self, self->begin, self->end);
  for (const copy* each = self->copies; each && self->fake_stack; each = each->next) {
    for (size_t i = 0; i < each->count; i++) {
      void *begin, *end;
      if (__asan_addr_is_in_fake_stack(self->fake_stack, each->words[i], &begin, &end)) {
        add_copy(self, begin, end);
      }
    }
  }
}

// It is registered after the search for leaks, and so runs before it.
UNINSTRUMENTED static void copy_all_at_exit(void* unused) {
  (void)unused;
  pthread_mutex_lock(&all.lock);
  all.is_exiting = true;
  for (suspension* each = all.first; each; each = each->next) copy_frames(each);
  pthread_mutex_unlock(&all.lock);
}

// The stacks of the parent's other threads may be reused.
XRT_COLD static void reset_after_fork(void) {
  all = (struct suspensions){
      .lock = PTHREAD_MUTEX_INITIALIZER, .forks = all.forks + 1, .has_hooks = true};
}

// Never inlined, so that its frame lies below all of the caller's.
UNINSTRUMENTED XRT_NOINLINE static void add_suspension(suspension* self) {
  self->begin = __builtin_frame_address(0);
  self->fake_stack = __asan_get_current_fake_stack();
  pthread_mutex_lock(&all.lock);
  if (!all.has_hooks) {
    all.has_hooks = true;
    xrt_call_after_fork(reset_after_fork);
    // Not atexit(), for the reason given at xrt_call_after_fork().
    __cxa_atexit(copy_all_at_exit, NULL, &__dso_handle);
  }
  self->forks = all.forks;
  self->next = all.first;
  self->link_to_here = &all.first;
  if (self->next) self->next->link_to_here = &self->next;
  all.first = self;
  if (all.is_exiting) copy_frames(self);
  pthread_mutex_unlock(&all.lock);
}

UNINSTRUMENTED static void remove_suspension(suspension* self) {
  pthread_mutex_lock(&all.lock);
  if (self->forks == all.forks) {
    *self->link_to_here = self->next;
    if (self->next) self->next->link_to_here = self->link_to_here;
  }
  pthread_mutex_unlock(&all.lock);
  for (copy *each = self->copies, *next; each; each = next) {
    next = each->next;
    free(each);
  }
}

#else  // Windows has no LeakSanitizer.

static void add_suspension(suspension* self) { (void)self; }
static void remove_suspension(suspension* self) { (void)self; }

#endif

// ---- Switching.

// The sanitizer tells only the bounds of a stack that has been left. So this pretends to leave.
UNINSTRUMENTED xrt_stack_bounds xrt_asan_current_stack(void) {
  xrt_stack_bounds here;
  void* fake_stack;
  __sanitizer_start_switch_fiber(&fake_stack, NULL, 0);
  __sanitizer_finish_switch_fiber(fake_stack, &here.base, &here.size);
  __sanitizer_start_switch_fiber(&fake_stack, here.base, here.size);
  __sanitizer_finish_switch_fiber(fake_stack, NULL, NULL);
  return here;
}

UNINSTRUMENTED void xrt_asan_switch(void** from, void* to, const xrt_stack_bounds* here,
                                    const xrt_stack_bounds* there) {
  if (!from) {
    __asan_handle_no_return();  // Leaves no poison for the stack's next user.
    __sanitizer_start_switch_fiber(NULL, there->base, there->size);
    xrt_context_jump(to);
    return;
  }
  __builtin_unwind_init();  // Puts the callers' registers into this frame.
  suspension self = {.end = (char*)here->base + here->size};
  // Another library's fibers may have put us on a stack that the sanitizer has not been told of.
  bool is_known = ranges_overlap(&self, sizeof self, here->base, here->size);
  if (is_known) add_suspension(&self);
  void* fake_stack;
  __sanitizer_start_switch_fiber(&fake_stack, there->base, there->size);
  xrt_context_switch(from, to);
  __sanitizer_finish_switch_fiber(fake_stack, NULL, NULL);
  if (is_known) remove_suspension(&self);
}

UNINSTRUMENTED void xrt_asan_begin(void) { __sanitizer_finish_switch_fiber(NULL, NULL, NULL); }

#endif  // XRT_USE_ASAN
