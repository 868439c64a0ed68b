// A C program whose coroutines get a C++ runtime only when they open a library.
//
//   late_host WHEN PLUGIN [OTHER]
//
// WHEN is first, created, post or coroutine. OTHER is a C library to open before anything else.

#undef _POSIX_C_SOURCE
#define _POSIX_C_SOURCE 200809L

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "xrt/cosched/cosched.h"

enum { COROUTINES = 3 };

typedef bool (*check)(int own, void (*suspend)(void));

static const char *when, *plugin;
static check keeps_its_exception;
static int started, kept;

static void* open_library(const char* name) {
  void* library = dlopen(name, RTLD_NOW | RTLD_LOCAL);
  if (library) return library;
  fprintf(stderr, "%s\n", dlerror());
  exit(2);
}

static void open_plugin_if(const char* now) {
  if (keeps_its_exception || strcmp(when, now) != 0) return;
  keeps_its_exception = __extension__(check) dlsym(open_library(plugin), "keeps_its_exception");
}

static void suspend(void) { xrtCoYield(); }

static void* throw_and_suspend(void* unused) {
  for (int i = 0; i < 20; i++) suspend();  // Into the middle of a run of direct switches.
  open_plugin_if("coroutine");
  bool is_kept = keeps_its_exception(++started, suspend);
  kept += is_kept;
  return unused;
}

static void start(xcosched* sched, void* unused) {
  open_plugin_if("post");
  for (int i = 0; i < COROUTINES; i++) xrtCoGo(sched, throw_and_suspend, unused, NULL);
}

int main(int argc, char** argv) {
  if (argc < 3) return 2;
  when = argv[1];
  plugin = argv[2];
  if (argc > 3) open_library(argv[3]);
  open_plugin_if("first");
  xcosched* sched = xrtCoSchedCreate();
  open_plugin_if("created");
  xrtCoSchedPost(sched, start, NULL);
  return !(xrtCoSchedRun(sched) && xrtCoSchedDestroy(sched) && kept == COROUTINES);
}
