// An intrusive doubly linked list, for bookkeeping. All zeroes is empty.

#ifndef XRT_WAIT_INTERNAL_LIST_H_
#define XRT_WAIT_INTERNAL_LIST_H_

#include "xrt/platform/internal/base.h"

typedef struct xrt_link {
  struct xrt_link* next;
  struct xrt_link* previous;
} xrt_link;

typedef struct {
  xrt_link* first;
  xrt_link* last;
} xrt_list;

static inline void list_append(xrt_list* list, xrt_link* link) {
  *link = (xrt_link){.previous = list->last};
  *(list->last ? &list->last->next : &list->first) = link;
  list->last = link;
}

// `more` is not empty.
static inline void list_append_all(xrt_list* list, xrt_list more) {
  more.first->previous = list->last;
  *(list->last ? &list->last->next : &list->first) = more.first;
  list->last = more.last;
}

// With a null `previous`, at the front.
static inline void list_insert_after(xrt_list* list, xrt_link* previous, xrt_link* link) {
  xrt_link** place = previous ? &previous->next : &list->first;
  *link = (xrt_link){.next = *place, .previous = previous};
  *(*place ? &(*place)->previous : &list->last) = link;
  *place = link;
}

static inline void list_prepend(xrt_list* list, xrt_link* link) {
  list_insert_after(list, NULL, link);
}

static inline void list_remove(xrt_list* list, xrt_link* link) {
  *(link->previous ? &link->previous->next : &list->first) = link->next;
  *(link->next ? &link->next->previous : &list->last) = link->previous;
}

// Removes and returns the first link, or NULL.
static inline xrt_link* list_pop(xrt_list* list) {
  xrt_link* first = list->first;
  if (first) list_remove(list, first);
  return first;
}

#endif  // XRT_WAIT_INTERNAL_LIST_H_
