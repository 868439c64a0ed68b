#undef _GNU_SOURCE
#define _GNU_SOURCE

#include "xrt/platform/internal/back_end.h"
#include "xrt/platform/internal/cxx_runtime.h"

#ifdef XRT_USE_CXX_RUNTIME_ELF

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "xrt/platform/internal/atomics.h"

typedef xrt_exceptions* (*getter)(void);
typedef void* (*opener)(const char* name, int flags);

// These are weak, so that they pull no library in. A program without dlsym() opens nothing.
// NOLINTBEGIN(bugprone-reserved-identifier): the ABI's names.
extern xrt_exceptions* __cxa_get_globals(void) __attribute__((weak));
extern ElfW(Dyn) _DYNAMIC[] __attribute__((weak));
// NOLINTEND(bugprone-reserved-identifier)
#pragma weak dlsym
#pragma weak dlclose
#pragma weak dlerror

static void* const never = NULL;
static _Thread_local char our_local XRT_TLS_MODEL;  // Marks the object that xrt is linked into.

// Two caches. A thread that reads either too early only searches once more.
static _Atomic(getter) found;
static atomic_uint searched;  // How many objects had ever been loaded when a search last failed.

// dl_iterate_phdr() takes a lock. If a fork came while another thread was in here, the child has
// inherited that lock for good, and must do without. This compares process ids, because glibc's
// pthread_atfork() links in an object that may cost the program its IBT or BTI.
static int iterate(int (*visit)(struct dl_phdr_info*, size_t, void*), void* data) {
  static atomic_int callers;
  static _Atomic pid_t their_process;
  pid_t process = getpid();
  // Unchecked order: the explorer has no loader and no fork. Whoever sees a caller must see its
  // process too, and the count must cover all the time for which the loader's lock is held.
  if (load_acquire(&callers) != 0 && load_relaxed(&their_process) != process) return 0;
  store_relaxed(&their_process, process);
  atomic_fetch_add_explicit(&callers, 1, memory_order_acq_rel);
  int result = dl_iterate_phdr(visit, data);
  atomic_fetch_sub_explicit(&callers, 1, memory_order_release);
  return result;
}

typedef struct {
  unsigned loads;     // How many objects have ever been loaded.
  void* const* next;  // For `next_library`; NULL if there is no such field.
} loader_state;

// The object's first segment of that type, or NULL.
static const ElfW(Phdr) * segment_of(const struct dl_phdr_info* object, ElfW(Word) type) {
  for (size_t i = 0; i < object->dlpi_phnum; i++) {
    if (object->dlpi_phdr[i].p_type == type) return &object->dlpi_phdr[i];
  }
  return NULL;
}

// The loader publishes its list for debuggers. Of the objects that can come last in it, only the
// loader, the kernel's vDSO and our own are sure not to be closed.
static void* const* end_of_list(const struct dl_phdr_info* program) {
  const ElfW(Phdr)* dynamic = segment_of(program, PT_DYNAMIC);
  if (!dynamic) return &never;
  const ElfW(Dyn)* entry = (const ElfW(Dyn)*)(program->dlpi_addr + dynamic->p_vaddr);
  while (entry->d_tag != DT_NULL && entry->d_tag != DT_DEBUG) entry++;
  const struct r_debug* loader = entry->d_tag == DT_DEBUG ? (void*)entry->d_un.d_ptr : NULL;
  if (!loader || !loader->r_map) return NULL;
  const struct link_map* last = loader->r_map;
  while (last->l_next) last = last->l_next;
  bool stays = last->l_addr == loader->r_ldbase || last->l_addr == getauxval(AT_SYSINFO_EHDR) ||
               last->l_ld == _DYNAMIC;
  return stays ? (void* const*)&last->l_next : NULL;
}

// Runs under the loader's lock, for the first object, which is the program.
static int read_loader_state(struct dl_phdr_info* program, size_t size, void* result) {
  (void)size;
  *(loader_state*)result = (loader_state){(unsigned)program->dlpi_adds, end_of_list(program)};
  return 1;
}

// A runtime has thread-locals. So have libc and xrt, which are not worth asking.
static bool could_be_runtime(const struct dl_phdr_info* object) {
  const ElfW(Phdr)* locals = segment_of(object, PT_TLS);
  if (!locals) return false;
  const void* block = object->dlpi_tls_data;
  size_t size = block ? locals->p_memsz : 0;
  return !ranges_overlap(block, size, &errno, 1) && !ranges_overlap(block, size, &our_local, 1);
}

typedef struct {
  size_t skip;
  char name[PATH_MAX];
} candidate;

static int name_candidate(struct dl_phdr_info* object, size_t size, void* data) {
  (void)size;
  candidate* wanted = data;
  if (!could_be_runtime(object) || wanted->skip-- > 0) return 0;
  snprintf(wanted->name, sizeof wanted->name, "%s", object->dlpi_name);
  return 1;
}

// Each object is asked by itself, since one opened with RTLD_LOCAL is in no global scope. That has
// to happen outside the iteration. The one that answers is kept open for good.
static getter search(void) {
  for (size_t i = 0;; i++) {
    candidate next = {.skip = i};
    if (!iterate(name_candidate, &next)) return NULL;
    // Not by name, which would make the linker warn about every static program.
    opener open_library = __extension__(opener) dlsym(RTLD_DEFAULT, "dlopen");
    void* library = open_library ? open_library(next.name, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    getter result = library ? __extension__(getter) dlsym(library, "__cxa_get_globals") : NULL;
    if (result) return result;
    if (library) dlclose(library);
    dlerror();  // The failure is not the program's.
  }
}

xrt_cxx_runtime xrt_cxx_runtime_find(void) {
  xrt_cxx_runtime runtime = {.next_library = &never};
  // Unchecked order: the explorer has no loader. `found` points into a library that another thread
  // may have opened, so it has to publish that library's relocations.
  getter get = __cxa_get_globals ? __cxa_get_globals : load_acquire(&found);
  if (!get && dlsym) {
    loader_state now = {0};
    iterate(read_loader_state, &now);
    if (now.loads != load_relaxed(&searched)) get = search();
    if (get) {
      store_release(&found, get);
    } else {
      store_relaxed(&searched, now.loads);
      if (now.next) runtime.next_library = now.next;
      runtime.must_ask = !now.next;
    }
  }
  if (get) runtime.exceptions = get();
  return runtime;
}

#endif  // XRT_USE_CXX_RUNTIME_ELF
