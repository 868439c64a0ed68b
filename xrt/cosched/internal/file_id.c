#undef _POSIX_C_SOURCE
#define _POSIX_C_SOURCE 200809L
#undef _FILE_OFFSET_BITS
#define _FILE_OFFSET_BITS 64

#include "xrt/cosched/internal/file_id.h"

#include <sys/stat.h>

xrt_file_id xrt_file_id_of(int fd) {
  struct stat file;
  return fstat(fd, &file) == 0 ? (xrt_file_id){file.st_dev, file.st_ino} : (xrt_file_id){0};
}
