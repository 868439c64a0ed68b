#include "xrt/cosched/internal/registrations.h"

#include <string.h>

enum { FIRST_BUCKET_COUNT = 16 };

static const char OUT_OF_MEMORY[] = "out of memory to wait for a socket";

// The system gives out the lowest free handle, so the low bits are already the best hash.
static xrt_registration** bucket_of(const xrt_registrations* table, xrt_handle handle) {
  return &table->buckets[index_of_handle(handle) & (table->bucket_count - 1)];
}

static void insert(xrt_registrations* table, xrt_registration* registration) {
  xrt_registration** bucket = bucket_of(table, registration->socket->handle);
  registration->next = *bucket;
  *bucket = registration;
  table->count++;
}

// Each table that has had the socket's own registration releases it to the next.
static xrt_registration* take_memory(const xrt_registrations* table, xrt_shared_socket* socket) {
  const xrt_registrations* none = NULL;
  return atomic_compare_exchange_strong_explicit(&socket->first_table, &none, table,
                                                 memory_order_acquire, memory_order_relaxed)
             ? &socket->first_registration
             : xrt_alloc(sizeof(xrt_registration), OUT_OF_MEMORY);
}

static void remove_at(xrt_registrations* table, xrt_registration** link) {
  xrt_registration* registration = *link;
  *link = registration->next;
  table->count--;
  xrt_shared_socket* socket = registration->socket;
  if (registration == &socket->first_registration) {
    store_release(&socket->first_table, NULL);
  } else {
    xrt_free(registration);
  }
  socket_release(socket);
}

// Another thread that closes a socket cannot reach this table, and leaves its registration behind.
static void remove_closed(xrt_registrations* table) {
  for (size_t i = 0; i < table->bucket_count; i++) {
    for (xrt_registration** link = &table->buckets[i]; *link;) {
      if (socket_is_closed((*link)->socket) && !registration_has_waits(*link)) {
        remove_at(table, link);
      } else {
        link = &(*link)->next;
      }
    }
  }
}

// Leaves a full table at most half full, so that the work is spread over as many additions.
static bool make_room(xrt_registrations* table) {
  remove_closed(table);
  if (table->count < table->bucket_count / 2) return true;
  xrt_registrations larger = {.bucket_count = table->bucket_count ? 2 * table->bucket_count
                                                                  : FIRST_BUCKET_COUNT};
  size_t size = larger.bucket_count * sizeof(xrt_registration*);
  if (!(larger.buckets = xrt_alloc(size, OUT_OF_MEMORY))) return false;
  memset(larger.buckets, 0, size);
  for (size_t i = 0; i < table->bucket_count; i++) {
    for (xrt_registration *each = table->buckets[i], *next; each; each = next) {
      next = each->next;
      insert(&larger, each);
    }
  }
  xrt_free(table->buckets);
  *table = larger;
  return true;
}

xrt_registration* xrt_registrations_find(const xrt_registrations* table, xrt_handle handle) {
  xrt_registration* each = table->count ? *bucket_of(table, handle) : NULL;
  while (each && each->socket->handle != handle) each = each->next;
  return each;
}

xrt_registration* xrt_registrations_add(xrt_registrations* table, xrt_shared_socket* socket) {
  if (table->count == table->bucket_count && !make_room(table)) return NULL;
  xrt_registration* added = take_memory(table, socket);
  if (!added) return NULL;
  xrt_registration* earlier = xrt_registrations_find(table, socket->handle);
  if (earlier) xrt_registrations_remove(table, earlier);
  *added = (xrt_registration){.socket = socket};
  socket_hold(socket);
  insert(table, added);
  return added;
}

void xrt_registrations_remove(xrt_registrations* table, xrt_registration* registration) {
  xrt_registration** link = bucket_of(table, registration->socket->handle);
  while (*link != registration) link = &(*link)->next;
  remove_at(table, link);
}

void xrt_registrations_clear(xrt_registrations* table) {
  for (size_t i = 0; i < table->bucket_count; i++) {
    while (table->buckets[i]) remove_at(table, &table->buckets[i]);
  }
  xrt_free(table->buckets);
  *table = (xrt_registrations){0};
}
