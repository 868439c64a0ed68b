// Loads the shared library by dlopen, and runs a coroutine on a thread that is older than that.

#define _POSIX_C_SOURCE 200809L

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>

#include "xrt/cosched/cosched.h"

#define CALL(name) (__extension__(__typeof__(name)*) dlsym(library, #name))

static pthread_mutex_t loading = PTHREAD_MUTEX_INITIALIZER;
static void* library;

static void* nap(void* proof) { return CALL(xrtCoSleep)(1) == XWAIT_OK ? proof : NULL; }

static void* run(void* proof) {
  pthread_mutex_lock(&loading);
  xcosched* sched = CALL(xrtCoSchedCreate)();
  xcoro* napper = CALL(xrtCoSpawn)(sched, nap, proof, NULL);
  CALL(xrtCoSchedRun)(sched);
  void* result = CALL(xrtCoResult)(napper);
  return CALL(xrtCoSchedDestroy)(sched) ? result : NULL;
}

int main(int argc, char** argv) {
  pthread_t thread;
  pthread_mutex_lock(&loading);
  if (argc != 2 || pthread_create(&thread, NULL, run, argv) != 0) return 2;
  library = dlopen(argv[1], RTLD_NOW);
  if (!library) {
    fprintf(stderr, "%s\n", dlerror());
    return 1;
  }
  pthread_mutex_unlock(&loading);
  void* result;
  pthread_join(thread, &result);
  return result != argv || dlclose(library) != 0;
}
