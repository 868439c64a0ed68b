// Counts the lines, words and bytes of each PATH, or of the regular files under it. A PATH may be a
// link or a pipe; inside a directory, those are passed over.
//
//   walker --paths--> workers --results, errors--> reporter
//   (thread)          (threads)                    (coroutine)
//
// Ctrl-C cancels one token. The walker and the workers watch it, and each stage then ends as usual:
// when its input is closed and drained. So every job is reported and freed.

#undef _XOPEN_SOURCE
#define _XOPEN_SOURCE 700
#define _DARWIN_C_SOURCE  // For O_NOFOLLOW.
#undef _FILE_OFFSET_BITS
#define _FILE_OFFSET_BITS 64

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <locale.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <wchar.h>
#include <wctype.h>

#include "xrt/channel/cancel.h"
#include "xrt/cosched/select.h"

enum { WORKERS = 4, QUEUE = 256, PROGRESS_MS = 100, OPEN_DIRECTORIES = 64 };

typedef struct {
  unsigned long long lines, words, bytes;
} counts;

// Belongs to the stage that received it last.
typedef struct {
  counts counts;
  int error;
  bool is_argument;
  char path[];
} job;

static xchannel *paths, *results, *errors;
static xcancel* stop;
static atomic_int workers_left = WORKERS;
static counts total;
static bool any_error;

static void require(bool succeeded, const char* what) {
  if (succeeded) return;
  fprintf(stderr, "wc: cannot %s\n", what);
  exit(2);
}

// Returns whether the walk should go on.
static bool submit(const char* path, int error, bool is_argument) {
  size_t size = strlen(path) + 1;
  job* next = calloc(1, sizeof *next + size);
  require(next, "allocate memory");
  memcpy(next->path, path, size);
  next->error = error;
  next->is_argument = is_argument;
  if (xrtChannelSendCancel(error ? errors : paths, next, stop) != XWAIT_OK) free(next);
  return !xrtCancelRequested(stop);  // A channel with room beats the token, so look for ourselves.
}

static int visit(const char* path, const struct stat* status, int kind, struct FTW* position) {
  (void)position;
  if (kind == FTW_DNR || kind == FTW_NS) return !submit(path, errno, false);
  if (kind == FTW_F && S_ISREG(status->st_mode)) return !submit(path, 0, false);
  return xrtCancelRequested(stop);
}

// nftw() follows no link, not even at the root, unless a name comes after it. A slash is not
// enough.
static void walk_directory(const char* root) {
  size_t length = strlen(root);
  while (length > 1 && root[length - 1] == '/') length--;
  char inside[length + sizeof "/."];
  snprintf(inside, sizeof inside, "%.*s", (int)length, root);
  struct stat status;
  if (lstat(inside, &status) == 0 && S_ISLNK(status.st_mode)) {
    memcpy(inside + length, "/.", sizeof "/.");
  }
  if (nftw(inside, visit, OPEN_DIRECTORIES, FTW_PHYS) < 0) submit(root, errno, true);
}

static void* walk(void* roots) {
  for (char** root = roots; *root; root++) {
    struct stat status;
    if (stat(*root, &status) == 0 && S_ISDIR(status.st_mode)) {
      walk_directory(*root);
    } else {
      submit(*root, 0, true);
    }
  }
  xrtChannelClose(paths);
  return NULL;
}

// As read(), but gives 0 once cancelled. A pipe may stay silent, so it is waited for in slices.
static ssize_t read_unless_stopped(int file, void* buffer, size_t size) {
  struct pollfd query = {.fd = file, .events = POLLIN};
  while (!xrtCancelRequested(stop)) {
    int ready = poll(&query, 1, PROGRESS_MS);
    if (ready == 0) continue;
    ssize_t count = ready > 0 ? read(file, buffer, size) : -1;
    if (count >= 0 || errno != EAGAIN) return count;
  }
  return 0;
}

// Returns 0 or an errno value.
static int count_file(job* current) {
  int file = open(current->path, O_RDONLY | O_NONBLOCK | (current->is_argument ? 0 : O_NOFOLLOW));
  if (file < 0) return errno;
  counts* sum = &current->counts;
  unsigned char buffer[1 << 16];
  bool in_word = false;
  ssize_t size;
  while ((size = read_unless_stopped(file, buffer, sizeof buffer)) > 0) {
    sum->bytes += (size_t)size;
    for (ssize_t i = 0; i < size; i++) {
      bool is_word = !isspace(buffer[i]);
      sum->lines += buffer[i] == '\n';
      sum->words += is_word && !in_word;
      in_word = is_word;
    }
  }
  int error = size < 0 ? errno : 0;
  close(file);
  return error;
}

static void* work(void* unused) {
  for (void* item; xrtChannelRecv(paths, &item) == XWAIT_OK;) {
    job* current = item;
    current->error = count_file(current);
    xrtChannelSend(current->error ? errors : results, current);
  }
  if (--workers_left == 0) {
    xrtChannelClose(results);
    xrtChannelClose(errors);
  }
  return unused;
}

// A name may have any bytes. Those that would steer the terminal, or turn the line's writing
// direction, are shown as \xNN, and so a backslash is doubled.
static void print_name(const char* name) {
  for (size_t left = strlen(name); left > 0;) {
    wchar_t code;
    size_t length = mbrtowc(&code, name, left, &(mbstate_t){0});
    if (length <= left && !iswcntrl((wint_t)code) && !(code >= 0x202a && code <= 0x202e) &&
        !(code >= 0x2066 && code <= 0x2069)) {
      if (code == L'\\') fputc('\\', stderr);
      fwrite(name, 1, length, stderr);
    } else {
      length = 1;
      fprintf(stderr, "\\x%02x", (unsigned char)*name);
    }
    name += length;
    left -= length;
  }
}

static void* report(void* unused) {
  bool on_terminal = isatty(STDERR_FILENO);
  const char* erase = on_terminal ? "\r\033[K" : "";
  xdeadline progress_due = on_terminal ? xrtDeadlineAfter(PROGRESS_MS) : XRT_DEADLINE_NEVER;
  bool open[] = {true, true};
  for (size_t files = 0; open[0] || open[1];) {
    void* item;
    xchannelcase cases[] = {open[0] ? xrtChannelCaseRecv(results, &item) : xrtChannelCaseNone(),
                            open[1] ? xrtChannelCaseRecv(errors, &item) : xrtChannelCaseNone()};
    xchannelselectresult chosen = xrtChannelSelectAwaitUntil(cases, 2, progress_due);
    if (chosen.Result == XCHANNEL_CLOSED) {
      open[chosen.Index] = false;
    } else if (chosen.Result == XCHANNEL_OK) {
      job* done = item;
      if (done->error) {
        fprintf(stderr, "%swc: ", erase);
        print_name(done->path);
        fprintf(stderr, ": %s\n", strerror(done->error));
      }
      any_error |= done->error != 0;
      total.lines += done->counts.lines;
      total.words += done->counts.words;
      total.bytes += done->counts.bytes;
      files++;
      free(done);
    }
    if (xrtMonotonicNow() >= progress_due) {  // Not chosen.Wait: a ready case beats the deadline.
      fprintf(stderr, "%s%zu files, %llu bytes", erase, files, total.bytes);
      progress_due = xrtDeadlineAfter(PROGRESS_MS);
    }
  }
  fputs(erase, stderr);
  return unused;
}

// No xrt call may be made from a signal handler, so a thread waits for the signal.
static void* await_interrupt(void* signals) {
  int number;
  sigwait(signals, &number);
  xrtCancelRequest(stop);
  return NULL;
}

static pthread_t start(void* (*proc)(void*), void* data) {
  pthread_t thread;
  require(pthread_create(&thread, NULL, proc, data) == 0, "start a thread");
  return thread;
}

int main(int argc, char** argv) {
  if (argc < 2) {
    fputs("usage: wc PATH...\n", stderr);
    return 2;
  }
  setlocale(LC_CTYPE, "C.UTF-8");                              // For the names.
  const char* invoked_in = getenv("BUILD_WORKING_DIRECTORY");  // Set by `bazel run`.
  require(!invoked_in || chdir(invoked_in) == 0, "enter the working directory");
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  pthread_sigmask(SIG_BLOCK, &signals, NULL);

  paths = xrtChannelCreate(QUEUE);
  results = xrtChannelCreate(QUEUE);
  errors = xrtChannelCreate(QUEUE);
  stop = xrtCancelCreate();
  xcosched* sched = xrtCoSchedCreate();
  require(paths && results && errors && stop && sched && xrtCoGo(sched, report, NULL, NULL),
          "allocate memory");
  pthread_t listener = start(await_interrupt, &signals);
  pthread_t threads[1 + WORKERS] = {start(walk, argv + 1)};
  for (int i = 1; i <= WORKERS; i++) threads[i] = start(work, NULL);

  xrtCoSchedRun(sched);

  for (int i = 0; i <= WORKERS; i++) pthread_join(threads[i], NULL);
  bool interrupted = xrtCancelRequested(stop);
  pthread_kill(listener, SIGINT);
  pthread_join(listener, NULL);
  xrtCoSchedDestroy(sched);
  xrtCancelDestroy(stop);
  xrtChannelDestroy(errors);
  xrtChannelDestroy(results);
  xrtChannelDestroy(paths);

  if (interrupted) fputs("wc: interrupted; the totals are partial\n", stderr);
  printf("%llu %llu %llu total\n", total.lines, total.words, total.bytes);
  require(fflush(stdout) == 0, "write the totals");
  return interrupted ? 128 + SIGINT : any_error;
}
