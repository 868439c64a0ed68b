#include "xrt/cosched/internal/text.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

__attribute__((format(printf, 2, 3))) static void print(xrt_writer* out, const char* format, ...) {
  xrt_text* text = (xrt_text*)out;
  size_t room = text->length < text->capacity ? text->capacity - text->length : 0;
  va_list arguments;
  va_start(arguments, format);
  int length = vsnprintf(room ? text->buffer + text->length : NULL, room, format, arguments);
  va_end(arguments);
  text->length += (size_t)length;
}

// C0, DEL and C1; the line and paragraph separators; and the controls of writing direction.
static bool is_control(uint32_t code) {
  return code < 0x20 || (code >= 0x7f && code <= 0x9f) || (code >= 0x2028 && code <= 0x202e) ||
         (code >= 0x2066 && code <= 0x2069);
}

// How many bytes the character at `next` has, or 0 if it is a control or is not UTF-8. libc's own
// decoder follows the program's locale, which is most often plain ASCII.
static int printable_length(const unsigned char* next) {
  static const uint32_t least_of_length[] = {0, 0, 0x80, 0x800, 0x10000};
  if (*next < 0x80) return !is_control(*next);
  if (*next < 0xc0 || *next >= 0xf8) return 0;
  int length = *next < 0xe0 ? 2 : *next < 0xf0 ? 3 : 4;
  uint32_t code = *next & (0x7fU >> length);
  for (int i = 1; i < length; i++) {
    if ((next[i] & 0xc0) != 0x80) return 0;
    code = code << 6 | (next[i] & 0x3f);
  }
  bool is_surrogate = code >= 0xd800 && code <= 0xdfff;
  bool is_valid = code >= least_of_length[length] && code <= 0x10ffff && !is_surrogate;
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
  return (xrt_text){{print, print_name}, buffer, capacity, 0};
}
