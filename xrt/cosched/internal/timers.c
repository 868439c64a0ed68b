#include "xrt/cosched/internal/timers.h"

#include "xrt/cosched/internal/arena.h"
#include "xrt/wait/internal/alloc.h"

enum { FAN_OUT = 4, FIRST_CAPACITY = 16 };

bool xrt_timers_grow(xrt_timers* timers) {
  size_t capacity = timers->capacity ? 2 * timers->capacity : FIRST_CAPACITY;
  xrt_timer_entry* heap =
      xrt_realloc(timers->heap, capacity * sizeof *heap, "out of memory for a coroutine's timer");
  if (!heap) return false;
  timers->heap = heap;
  timers->capacity = capacity;
  return true;
}

void xrt_timers_free(xrt_timers* timers) {
  xrt_free_pages_too(timers->heap, timers->capacity * sizeof *timers->heap);
  *timers = (xrt_timers){0};
}

XRT_INLINE bool earlier(const xrt_timer_entry* a, const xrt_timer_entry* b) {
  return a->deadline < b->deadline || (a->deadline == b->deadline && a->age < b->age);
}

XRT_INLINE void put(xrt_timers* timers, size_t index, xrt_timer_entry entry) {
  timers->heap[index] = entry;
  entry.timer->position = index + 1;
}

// Moves the hole at `index` up or down until `entry` fits in it.
XRT_INLINE void settle(xrt_timers* timers, size_t index, xrt_timer_entry entry) {
  const xrt_timer_entry* heap = timers->heap;
  for (size_t parent; index > 0 && earlier(&entry, &heap[parent = (index - 1) / FAN_OUT]);) {
    put(timers, index, heap[parent]);
    index = parent;
  }
  for (size_t first; (first = FAN_OUT * index + 1) < timers->count;) {
    size_t least = first;
    for (size_t child = first + 1; child < min_size(first + FAN_OUT, timers->count); child++) {
      if (earlier(&heap[child], &heap[least])) least = child;
    }
    if (earlier(&entry, &heap[least])) break;
    put(timers, index, heap[least]);
    index = least;
  }
  put(timers, index, entry);
}

void xrt_timer_start(xrt_timers* timers, xrt_timer* timer, xdeadline deadline) {
  size_t index = timers->count++;
  settle(timers, index, (xrt_timer_entry){deadline, timers->started++, timer});
}

void xrt_timer_stop(xrt_timers* timers, xrt_timer* timer) {
  size_t index = timer->position - 1;
  timer->position = 0;
  if (index != --timers->count) settle(timers, index, timers->heap[timers->count]);
}
