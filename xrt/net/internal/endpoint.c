// Characters are compared as ASCII, so that the program's locale changes nothing.

#include "xrt/net/internal/endpoint.h"

#include <string.h>

enum { LONGEST_LABEL = 63, LONGEST_ADDRESS = 300, DECIMAL = 10 };

#define DIGITS "0123456789"
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ-_." DIGITS

static bool consists_of(const char* text, const char* characters) {
  return text[strspn(text, characters)] == 0;
}

// Takes digits only, and at least one.
static bool parse_number(const char* text, uint32_t most, uint32_t* number) {
  if (!*text || !consists_of(text, DIGITS)) return false;
  uint64_t value = 0;
  for (; *text && value <= most; text++) value = value * DECIMAL + (uint64_t)(*text - '0');
  *number = (uint32_t)value;
  return value <= most;
}

static const char* parse_port(xrt_endpoint* endpoint, const char* text) {
  uint32_t port;
  if (!parse_number(text, UINT16_MAX, &port)) {
    return "the address's port is not a number from 0 to 65535";
  }
  endpoint->port = (uint16_t)port;
  return NULL;
}

// `host` is what stood between the brackets.
static const char* parse_ipv6(xrt_endpoint* endpoint, char* host) {
  char* percent = strchr(host, '%');
  uint32_t zone = 0;
  if (percent) {
    *percent = 0;
    if (!parse_number(percent + 1, UINT32_MAX, &zone) &&
        !(zone = xrt_zone_of_interface(percent + 1))) {
      return "the address's zone, after the %, names no network interface";
    }
  }
  bool is_valid = xrt_address_from_ipv6(&endpoint->address, host, zone, endpoint->port);
  return is_valid ? NULL : "the address has brackets around something that is no IPv6 address";
}

// Resolvers take 127.1, 0177.0.0.1 and 0x7f000001 for addresses too, and seldom for the one meant.
static bool looks_like_number(const char* label, size_t length) {
  bool is_hexadecimal = label[0] == '0' && (label[1] == 'x' || label[1] == 'X');
  return is_hexadecimal ? 2 + strspn(label + 2, DIGITS "abcdefABCDEF") == length
                        : strspn(label, DIGITS) == length;
}

static const char* parse_name(xrt_endpoint* endpoint, const char* host) {
  if (strcmp(host, "*") == 0) return "for every interface, leave the host out, as in \":80\"";
  if (!consists_of(host, NAME_CHARACTERS)) {
    return "a host's name may have only ASCII letters, digits, hyphens, underscores and dots";
  }
  size_t size = strlen(host);
  const char* end = host + size - (host[size - 1] == '.');
  if (end - host > XRT_LONGEST_NAME) return "a host's name has at most 253 characters";
  for (const char* label = host;;) {
    size_t length = strcspn(label, ".");
    if (length == 0 || length > LONGEST_LABEL) {
      return "each part of a host's name has from 1 to 63 characters";
    }
    if (label + length == end) {
      if (!looks_like_number(label, length)) break;
      return "an IPv4 address is four numbers from 0 to 255, with no leading zeroes";
    }
    label += length + 1;
  }
  endpoint->form = XRT_NAMED_HOST;
  memcpy(endpoint->name, host, size + 1);
  return NULL;
}

// Cuts `text` into pieces.
static const char* parse_host_and_port(xrt_endpoint* endpoint, char* text) {
  if (strpbrk(text, " \t\r\n")) return "the address has white space in it";
  if (strstr(text, "://")) return "the address is a URL: give only its host and its port";
  if (text[0] == '/' || (text[0] == '.' && strchr(text, '/'))) {
    return "the address is a path: write it as unix:PATH";
  }
  bool has_brackets = text[0] == '[';
  char* host_end = has_brackets ? strchr(text, ']') : text + strcspn(text, ":");
  if (!host_end) return "the address has a [ and no ]";
  const char* colon = host_end + has_brackets;
  if (*colon != ':') return "the address has no port: write it as HOST:PORT, or as :PORT";
  if (!has_brackets && strchr(colon + 1, ':')) {
    return "the address has too many colons: IPv6 needs brackets, as in [::1]:80";
  }
  const char* fault = parse_port(endpoint, colon + 1);
  if (fault) return fault;

  *host_end = 0;
  if (has_brackets) return parse_ipv6(endpoint, text + 1);
  if (!*text) endpoint->form = XRT_NO_HOST;
  if (!*text || xrt_address_from_ipv4(&endpoint->address, text, endpoint->port)) return NULL;
  return parse_name(endpoint, text);
}

static const char* parse_path(xrt_endpoint* endpoint, const char* path) {
  if (!*path || strcmp(path, "@") == 0) return "the address has no path after unix:";
  bool fits = xrt_address_from_path(&endpoint->address, path);
  return fits ? NULL : "the address's path is too long for a Unix socket";
}

const char* xrt_endpoint_parse(xrt_endpoint* endpoint, const char* text) {
  static const char UNIX[] = "unix:";
  char copy[LONGEST_ADDRESS + 1] = "";
  size_t length = 0;
  for (; text[length]; length++) {
    if (length == LONGEST_ADDRESS) return "the address is too long";
    copy[length] = text[length];
  }
  if (length == 0) return "the address is empty";

  *endpoint = (xrt_endpoint){.form = XRT_NUMERIC_OR_PATH};
  bool is_path = strncmp(copy, UNIX, sizeof UNIX - 1) == 0;
  return is_path ? parse_path(endpoint, copy + sizeof UNIX - 1)
                 : parse_host_and_port(endpoint, copy);
}
