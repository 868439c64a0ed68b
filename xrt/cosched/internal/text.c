#include "xrt/cosched/internal/text.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

XRT_PRINTS static void print(xrt_writer* out, const char* format, ...) {
  xrt_text* text = (xrt_text*)out;
  size_t room = text->length < text->capacity ? text->capacity - text->length : 0;
  va_list arguments;
  va_start(arguments, format);
  int length = vsnprintf(room ? text->buffer + text->length : NULL, room, format, arguments);
  va_end(arguments);
  text->length += (size_t)length;
}

// Unicode's code points.
enum {
  DELETE_CHARACTER = 0x7f,
  LAST_C1_CONTROL = 0x9f,
  LINE_SEPARATOR = 0x2028,  // Then that of paragraphs, and the controls of writing direction.
  LAST_DIRECTION_OVERRIDE = 0x202e,
  FIRST_DIRECTION_ISOLATE = 0x2066,
  LAST_DIRECTION_ISOLATE = 0x2069,
  FIRST_SURROGATE = 0xd800,
  LAST_SURROGATE = 0xdfff,
  LAST_CODE_POINT = 0x10ffff,
};

// UTF-8's bytes: where each kind begins, and how many bits a continuation carries.
enum {
  CONTINUATION = 0x80,
  FIRST_OF_TWO = 0xc0,
  FIRST_OF_THREE = 0xe0,
  FIRST_OF_FOUR = 0xf0,
  NEVER_USED = 0xf8,
  CONTINUATION_BITS = 6,
};

static bool is_between(uint32_t code, uint32_t first, uint32_t last) {
  return code >= first && code <= last;
}

static bool is_control(uint32_t code) {
  return code < ' ' || is_between(code, DELETE_CHARACTER, LAST_C1_CONTROL) ||
         is_between(code, LINE_SEPARATOR, LAST_DIRECTION_OVERRIDE) ||
         is_between(code, FIRST_DIRECTION_ISOLATE, LAST_DIRECTION_ISOLATE);
}

// How many bytes the character at `next` has, or 0 if it is a control or is not UTF-8. libc's own
// decoder follows the program's locale, which is most often plain ASCII.
static int printable_length(const unsigned char* next) {
  static const uint32_t least_of_length[] = {0, 0, 0x80, 0x800, 0x10000};
  if (*next < CONTINUATION) return !is_control(*next);
  if (*next < FIRST_OF_TWO || *next >= NEVER_USED) return 0;
  int length = *next < FIRST_OF_THREE ? 2 : *next < FIRST_OF_FOUR ? 3 : 4;
  uint32_t code = *next & (UINT8_MAX >> length);  // Without the ones that give the length.
  for (int i = 1; i < length; i++) {
    if (!is_between(next[i], CONTINUATION, FIRST_OF_TWO - 1)) return 0;
    code = code << CONTINUATION_BITS | (uint32_t)(next[i] - CONTINUATION);
  }
  bool is_valid = is_between(code, least_of_length[length], LAST_CODE_POINT) &&
                  !is_between(code, FIRST_SURROGATE, LAST_SURROGATE);
  return is_valid && !is_control(code) ? length : 0;
}

static void print_name(xrt_writer* out, const char* name) {
  print(out, "\"");
  while (*name) {
    int length = printable_length((const unsigned char*)name);
    if (length == 0) {
      print(out, "\\x%02x", (unsigned char)*name++);
    } else {
      print(out, "%s%.*s", *name == '"' || *name == '\\' ? "\\" : "", length, name);
      name += length;
    }
  }
  print(out, "\"");
}

xrt_text xrt_text_in(char* buffer, size_t capacity) {
  return (xrt_text){{.print = print, .print_name = print_name}, buffer, capacity, 0};
}
