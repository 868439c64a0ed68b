// The affinity mask, and the quotas of the process's control group and of all those above it. See
// cgroups(7) for the files, which are looked for where systemd and container runtimes mount them.

#undef _GNU_SOURCE
#define _GNU_SOURCE

#include "xrt/platform/internal/back_end.h"
#include "xrt/platform/internal/processors.h"

#ifdef XRT_USE_PROCESSORS_LINUX

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "xrt/platform/internal/base.h"

enum { LONGEST_PATH = 1024, LONGEST_NUMBERS = 64, DECIMAL = 10 };

static size_t count_affinity(void) {
  enum { MOST_PROCESSORS = 8192 };  // That a kernel can be built for.
  cpu_set_t mask[MOST_PROCESSORS / CPU_SETSIZE];
  return sched_getaffinity(0, sizeof mask, mask) == 0 ? (size_t)CPU_COUNT_S(sizeof mask, mask) : 1;
}

static FILE* open_file(const char* root, const char* mount, const char* group, const char* name) {
  char path[LONGEST_PATH];
  int length = snprintf(path, sizeof path, "%s%s%s/%s", root, mount, group, name);
  return length < (int)sizeof path ? fopen(path, "re") : NULL;
}

// Reads up to `count` numbers from a file's first line, and closes it. "max" leaves them all 0.
static void read_numbers(FILE* file, long long* numbers, int count) {
  if (!file) return;
  char line[LONGEST_NUMBERS];
  char* next = fgets(line, sizeof line, file);
  for (int i = 0; next && i < count; i++) numbers[i] = strtoll(next, &next, DECIMAL);
  fclose(file);
}

// One group's quota in processors, rounded up, or SIZE_MAX.
static size_t quota_of(const char* root, const char* group, bool is_version_2) {
  enum { QUOTA, PERIOD };
  long long time[2] = {0};
  if (is_version_2) {
    read_numbers(open_file(root, "/sys/fs/cgroup", group, "cpu.max"), time, 2);
  } else {
    read_numbers(open_file(root, "/sys/fs/cgroup/cpu", group, "cpu.cfs_quota_us"), &time[QUOTA], 1);
    read_numbers(open_file(root, "/sys/fs/cgroup/cpu", group, "cpu.cfs_period_us"), &time[PERIOD],
                 1);
  }
  if (time[QUOTA] <= 0 || time[PERIOD] <= 0) return SIZE_MAX;
  return (size_t)((time[QUOTA] - 1) / time[PERIOD] + 1);
}

// For a line of /proc/self/cgroup, such as "0::/a/b" or "4:cpu,cpuacct:/a/b". In a container the
// mount may begin further down than the path does, and then it is the last step that finds a file.
static size_t least_quota(const char* root, char* line) {
  strsep(&line, ":");
  char* controllers = strsep(&line, ":");
  char* group = strsep(&line, "\n");
  if (!group) return SIZE_MAX;
  bool is_version_2 = !*controllers, limits_time = is_version_2;
  while (controllers) limits_time |= strcmp(strsep(&controllers, ","), "cpu") == 0;

  size_t least = SIZE_MAX;
  while (limits_time) {
    least = min_size(least, quota_of(root, group, is_version_2));
    char* last_slash = strrchr(group, '/');
    if (!last_slash) break;
    *last_slash = '\0';
  }
  return least;
}

size_t xrt_usable_processors(const char* root) {
  int saved = errno, cancel_state;
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
  size_t count = count_affinity();
  FILE* groups = open_file(root, "/proc/self", "", "cgroup");
  for (char line[LONGEST_PATH]; groups && fgets(line, sizeof line, groups);) {
    count = min_size(count, least_quota(root, line));
  }
  if (groups) fclose(groups);
  pthread_setcancelstate(cancel_state, &cancel_state);
  errno = saved;
  return count;
}

#endif  // XRT_USE_PROCESSORS_LINUX
