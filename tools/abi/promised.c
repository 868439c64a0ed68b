// Everything that programs may rely on. It must keep compiling, and libxrt.so must export exactly
// these functions. Lines may be added; none is ever changed or removed.

#include "xrt/xrt.h"

xcancel* xrtCancelCreate(void);
xcancel* xrtCancelChild(xcancel* parent);
xcancel* xrtCancelRef(xcancel* token);
void xrtCancelDestroy(xcancel* token);
bool xrtCancelRequest(xcancel* token);
bool xrtCancelRequested(const xcancel* token);
xcancelwatch* xrtCancelWatch(xcancel* token, xcancelproc proc, void* data);
bool xrtCancelTriggered(const xcancelwatch* watch);
void xrtCancelUnwatch(xcancelwatch* watch);
xwaitresult xrtChannelSendMany(xchannel* channel, const void* items, size_t count, size_t* done,
                               xdeadline deadline, xcancel* token);
xwaitresult xrtChannelRecvMany(xchannel* channel, void* out, size_t max, size_t* done,
                               xdeadline deadline, xcancel* token);
xwaitresult xrtChannelSendCancel(xchannel* channel, void* item, xcancel* token);
xwaitresult xrtChannelSendForCancel(xchannel* channel, void* item, int64_t milliseconds,
                                    xcancel* token);
xwaitresult xrtChannelSendUntilCancel(xchannel* channel, void* item, xdeadline deadline,
                                      xcancel* token);
xwaitresult xrtChannelRecvCancel(xchannel* channel, void** out, xcancel* token);
xwaitresult xrtChannelRecvForCancel(xchannel* channel, void** out, int64_t milliseconds,
                                    xcancel* token);
xwaitresult xrtChannelRecvUntilCancel(xchannel* channel, void** out, xdeadline deadline,
                                      xcancel* token);
bool xrtChannelInit(xchannel* channel, size_t capacity);
bool xrtChannelInitBuffer(xchannel* channel, void** ring, size_t capacity);
bool xrtChannelUnit(xchannel* channel);
xchannel* xrtChannelCreate(size_t capacity);
xchannel* xrtChannelRef(xchannel* channel);
bool xrtChannelDestroy(xchannel* channel);
bool xrtChannelSetDrop(xchannel* channel, xchanneldrainfn drop, void* context);
bool xrtChannelSetName(xchannel* channel, const char* name);
const char* xrtChannelName(xchannel* channel);
xchannelresult xrtChannelTrySend(xchannel* channel, void* item);
xchannelresult xrtChannelTryRecv(xchannel* channel, void** out);
xwaitresult xrtChannelSend(xchannel* channel, void* item);
xwaitresult xrtChannelSendFor(xchannel* channel, void* item, int64_t milliseconds);
xwaitresult xrtChannelSendUntil(xchannel* channel, void* item, xdeadline deadline);
xwaitresult xrtChannelRecv(xchannel* channel, void** out);
xwaitresult xrtChannelRecvFor(xchannel* channel, void** out, int64_t milliseconds);
xwaitresult xrtChannelRecvUntil(xchannel* channel, void** out, xdeadline deadline);
void xrtChannelClose(xchannel* channel);
size_t xrtChannelDrain(xchannel* channel, xchanneldrainfn take, void* context);
bool xrtChannelReset(xchannel* channel);
size_t xrtChannelCount(xchannel* channel);
size_t xrtChannelCapacity(xchannel* channel);
bool xrtChannelIsClosed(xchannel* channel);
bool xrtChannelIsDrained(xchannel* channel);
bool xrtChannelInitSized(xchannel* channel, size_t item_size, size_t capacity);
xchannel* xrtChannelCreateSized(size_t item_size, size_t capacity);
size_t xrtChannelItemSize(xchannel* channel);
xwaitresult xrtChannelSendValue(xchannel* channel, const void* value, xdeadline deadline,
                                xcancel* token);
xwaitresult xrtChannelRecvValue(xchannel* channel, void* out, xdeadline deadline, xcancel* token);
xwaitresult xrtChannelSendManyAwait(xchannel* channel, const void* items, size_t count,
                                    size_t* done, xdeadline deadline);
xwaitresult xrtChannelRecvManyAwait(xchannel* channel, void* out, size_t max, size_t* done,
                                    xdeadline deadline);
xwaitresult xrtChannelSendAwait(xchannel* channel, void* item);
xwaitresult xrtChannelSendAwaitFor(xchannel* channel, void* item, int64_t milliseconds);
xwaitresult xrtChannelSendAwaitUntil(xchannel* channel, void* item, xdeadline deadline);
xwaitresult xrtChannelRecvAwait(xchannel* channel, void** out);
xwaitresult xrtChannelRecvAwaitFor(xchannel* channel, void** out, int64_t milliseconds);
xwaitresult xrtChannelRecvAwaitUntil(xchannel* channel, void** out, xdeadline deadline);
xcosched* xrtCoSchedCreate(void);
bool xrtCoSchedDestroy(xcosched* sched);
xcosched* xrtCoSchedCurrent(void);
size_t xrtCoSchedAlive(const xcosched* sched);
bool xrtCoSchedRun(xcosched* sched);
bool xrtCoSchedServe(xcosched* sched);
xwaitresult xrtCoSchedStep(xcosched* sched);
xwaitresult xrtCoSchedPollFor(xcosched* sched, int64_t milliseconds);
xwaitresult xrtCoSchedPollUntil(xcosched* sched, xdeadline deadline);
bool xrtCoSchedPost(xcosched* sched, xcoschedpostproc proc, void* data);
bool xrtCoSchedClose(xcosched* sched);
xcoro* xrtCoSpawn(xcosched* sched, xcoroproc proc, void* data, const xcoroargs* args);
bool xrtCoGo(xcosched* sched, xcoroproc proc, void* data, const xcoroargs* args);
bool xrtCoDestroy(xcoro* coroutine);
void* xrtCoResult(const xcoro* coroutine);
xcoro* xrtCoCurrent(void);
bool xrtCoStopping(void);
bool xrtCoCancel(xcoro* coroutine);
bool xrtCoWake(xcoro* coroutine);
xcancel* xrtCoCancelToken(const xcoro* coroutine);
bool xrtCoShield(bool on);
xwaitresult xrtCoYield(void);
xwaitresult xrtCoSleep(int64_t milliseconds);
xwaitresult xrtCoSleepUntil(xdeadline deadline);
xwaitresult xrtCoPark(void);
xwaitresult xrtCoParkFor(int64_t milliseconds);
xwaitresult xrtCoParkUntil(xdeadline deadline);
xwaitresult xrtCoJoin(xcoro* coroutine);
xwaitresult xrtCoJoinFor(xcoro* coroutine, int64_t milliseconds);
xwaitresult xrtCoJoinUntil(xcoro* coroutine, xdeadline deadline);
bool xrtCoSchedDump(xcosched* sched, FILE* out);
int xrtCoSchedFd(xcosched* sched);
xwaitresult xrtCoFdWaitReadable(int fd, xdeadline deadline);
xwaitresult xrtCoFdWaitWritable(int fd, xdeadline deadline);
xwaitresult xrtCoFdRead(int fd, void* buffer, size_t size, size_t* done, xdeadline deadline);
xwaitresult xrtCoFdWrite(int fd, const void* buffer, size_t size, size_t* done, xdeadline deadline);
xwaitresult xrtCoFdAccept(int listener, int* connection, xdeadline deadline);
xwaitresult xrtCoFdConnect(int fd, const struct sockaddr* address, socklen_t size,
                           xdeadline deadline);
bool xrtCoFdClose(int fd);
xchannelselectresult xrtChannelSelectPriorityAwait(const xchannelcase* cases, size_t count,
                                                   xdeadline deadline);
xchannelselectresult xrtChannelSelectAwait(const xchannelcase* cases, size_t count);
xchannelselectresult xrtChannelSelectAwaitFor(const xchannelcase* cases, size_t count,
                                              int64_t milliseconds);
xchannelselectresult xrtChannelSelectAwaitUntil(const xchannelcase* cases, size_t count,
                                                xdeadline deadline);
xcosched* xrtCoSchedCreateSim(uint64_t seed);
xwaitresult xrtChannelSendValueAwait(xchannel* channel, const void* value, xdeadline deadline);
xwaitresult xrtChannelRecvValueAwait(xchannel* channel, void* out, xdeadline deadline);
bool xrtEventInit(xevent* event, bool manual_reset, bool signaled);
bool xrtEventUnit(xevent* event);
xevent* xrtEventCreate(bool manual_reset, bool signaled);
bool xrtEventDestroy(xevent* event);
bool xrtEventSet(xevent* event);
bool xrtEventReset(xevent* event);
xwaitresult xrtEventTryWait(xevent* event);
xwaitresult xrtEventWait(xevent* event);
xwaitresult xrtEventWaitFor(xevent* event, int64_t milliseconds);
xwaitresult xrtEventWaitUntil(xevent* event, xdeadline deadline);
xchannelselectresult xrtChannelSelectCancel(const xchannelcase* cases, size_t count,
                                            xcancel* token);
xchannelselectresult xrtChannelSelectForCancel(const xchannelcase* cases, size_t count,
                                               int64_t milliseconds, xcancel* token);
xchannelselectresult xrtChannelSelectUntilCancel(const xchannelcase* cases, size_t count,
                                                 xdeadline deadline, xcancel* token);
xchannelcase xrtChannelCaseSend(xchannel* channel, void* item);
xchannelcase xrtChannelCaseRecv(xchannel* channel, void** out);
xchannelcase xrtChannelCaseNone(void);
xchannelselectresult xrtChannelSelectPriority(const xchannelcase* cases, size_t count,
                                              xdeadline deadline, xcancel* token);
xchannelselectresult xrtChannelSelectTry(const xchannelcase* cases, size_t count);
xchannelselectresult xrtChannelSelect(const xchannelcase* cases, size_t count);
xchannelselectresult xrtChannelSelectFor(const xchannelcase* cases, size_t count,
                                         int64_t milliseconds);
xchannelselectresult xrtChannelSelectUntil(const xchannelcase* cases, size_t count,
                                           xdeadline deadline);
xchannelcase xrtChannelCaseSendValue(xchannel* channel, const void* value);
xchannelcase xrtChannelCaseRecvValue(xchannel* channel, void* out);
xdeadline xrtMonotonicNow(void);
xdeadline xrtDeadlineAfter(int64_t milliseconds);
const xerror* xrtGetError(void);
xerrkind xrtErrorKind(const xerror* error);
const char* xrtErrorMessage(const xerror* error);
int xrtErrorCode(const xerror* error);
void xrtClearError(void);
bool xrtSetAllocator(const xallocator* allocator);
xchannelcase xrtChannelCaseDeadline(xdeadline deadline);
xchannelcase xrtChannelCaseCancel(xcancel* token);
xchannelcase xrtChannelCaseEvent(xevent* event);
xchannelcase xrtChannelCaseReadable(int fd);
xchannelcase xrtChannelCaseWritable(int fd);
xchannelcase xrtSemaphoreCaseAcquire(xsemaphore* semaphore, size_t count);
bool xrtMutexLock(xmutex* mutex);
xwaitresult xrtMutexLockUntil(xmutex* mutex, xdeadline deadline, xcancel* token);
bool xrtMutexUnlock(xmutex* mutex);
bool xrtRwLockRead(xrwlock* lock);
xwaitresult xrtRwLockReadUntil(xrwlock* lock, xdeadline deadline, xcancel* token);
bool xrtRwLockWrite(xrwlock* lock);
xwaitresult xrtRwLockWriteUntil(xrwlock* lock, xdeadline deadline, xcancel* token);
bool xrtRwLockUnlockRead(xrwlock* lock);
bool xrtRwLockUnlockWrite(xrwlock* lock);
xwaitresult xrtCondWait(xcond* cond, xmutex* mutex, xdeadline deadline, xcancel* token);
bool xrtCondSignal(xcond* cond);
bool xrtCondBroadcast(xcond* cond);
xwaitresult xrtSemaphoreAcquire(xsemaphore* semaphore, size_t count, xdeadline deadline,
                                xcancel* token);
bool xrtSemaphoreRelease(xsemaphore* semaphore, size_t count);
bool xrtWaitGroupAdd(xwaitgroup* group, size_t count);
bool xrtWaitGroupDone(xwaitgroup* group);
bool xrtWaitGroupWait(xwaitgroup* group);
xwaitresult xrtWaitGroupWaitUntil(xwaitgroup* group, xdeadline deadline, xcancel* token);
xchannelresult xrtChannelSendEvict(xchannel* channel, const void* value, void* evicted,
                                   bool* did_evict);
bool xrtChannelSetDropValue(xchannel* channel, xchanneldrainfn drop, void* context);
xtopic* xrtTopicCreate(size_t item_size, bool replay_last);
bool xrtTopicDestroy(xtopic* topic);
xchannel* xrtTopicSubscribe(xtopic* topic, size_t capacity, xtopicpolicy policy);
size_t xrtTopicMissed(xchannel* subscription);
bool xrtTopicPublish(xtopic* topic, const void* value);
bool xrtTopicClose(xtopic* topic);
bool xrtCoSchedSetCooperative(xcosched* sched, bool on);
xcancel* xrtCancelChildUntil(xcancel* parent, xdeadline deadline);
xdeadline xrtCancelDeadline(const xcancel* token);
xcancel* xrtCancelOnSignal(xcancel* parent, const int* numbers, size_t count);
int xrtCancelSignal(const xcancel* token);
bool xrtCancelRequestCause(xcancel* token, void* cause);
void* xrtCancelCause(const xcancel* token);
xpool* xrtPoolCreate(size_t threads);
bool xrtPoolGo(xpool* pool, xcoroproc proc, void* data, const xcoroargs* args);
xpool* xrtPoolCurrent(void);
size_t xrtPoolThreads(const xpool* pool);
bool xrtPoolClose(xpool* pool);
bool xrtPoolDestroy(xpool* pool);
bool xrtPoolDump(xpool* pool, FILE* out);
xgroup* xrtGroupCreate(const xgroupargs* args);
bool xrtGroupGo(xgroup* group, xcoroproc proc, void* data, const xcoroargs* args);
xcancel* xrtGroupToken(xgroup* group);
xwaitresult xrtGroupWait(xgroup* group, void** error);
bool xrtGroupDestroy(xgroup* group);
xchannelcase xrtGroupCaseDone(xgroup* group);
xwaitresult xrtOffload(xcoroproc proc, void* data, void** result, xabandonproc abandon,
                       xdeadline deadline, xcancel* token);
bool xrtNetCheckAddress(const char* address);
xsocket* xrtNetListen(const char* address);
xwaitresult xrtNetAccept(xsocket* listener, xsocket** out, xdeadline deadline, xcancel* token);
xwaitresult xrtNetDial(const char* address, xsocket** out, xdeadline deadline, xcancel* token);
xwaitresult xrtNetRead(xsocket* socket, void* buffer, size_t size, size_t* done, xdeadline deadline,
                       xcancel* token);
xwaitresult xrtNetWrite(xsocket* socket, const void* buffer, size_t size, size_t* done,
                        xdeadline deadline, xcancel* token);
xwaitresult xrtNetWriteBuffers(xsocket* socket, const xnetbuffer* buffers, size_t count,
                               size_t* done, xdeadline deadline, xcancel* token);
bool xrtNetShutdown(xsocket* connection);
xsocket* xrtNetListenUdp(const char* address);
xwaitresult xrtNetDialUdp(const char* address, xsocket** out, xdeadline deadline, xcancel* token);
xwaitresult xrtNetRecvFrom(xsocket* socket, void* buffer, size_t size, xnetdatagram* datagram,
                           xdeadline deadline, xcancel* token);
xwaitresult xrtNetSendTo(xsocket* socket, const void* buffer, size_t size, const char* address,
                         xdeadline deadline, xcancel* token);
int xrtNetPort(const xsocket* socket);
const char* xrtNetLocalAddress(const xsocket* socket);
const char* xrtNetPeerAddress(const xsocket* socket);
bool xrtNetClose(xsocket* socket);
bool xrtNetAbort(xsocket* socket);
xsocket* xrtNetRef(xsocket* socket);
bool xrtNetDestroy(xsocket* socket);
xsocket* xrtNetAdopt(xnethandle handle);
bool xrtNetLend(xsocket* socket, xnethandle* out);
xwaitresult xrtNetWaitReadable(xsocket* socket, xdeadline deadline, xcancel* token);
xwaitresult xrtNetWaitWritable(xsocket* socket, xdeadline deadline, xcancel* token);
xchannelcase xrtNetCaseReadable(xsocket* socket);
xchannelcase xrtNetCaseWritable(xsocket* socket);

typedef int64_t xdeadline;
typedef void (*xchanneldrainfn)(void*, void*);
typedef void (*xcancelproc)(void*);
typedef void* (*xcoroproc)(void*);
typedef void (*xcoschedpostproc)(xcosched*, void*);
typedef void (*xabandonproc)(void*, void*, bool);

// The layouts are those of 64-bit platforms.
#define SIZE(type, size, alignment) \
  _Static_assert(sizeof(type) == (size) && _Alignof(type) == (alignment), #type)
#define FIELD(type, name, offset, size) \
  _Static_assert(                       \
      offsetof(type, name) == (offset) && sizeof(__typeof__(((type*)0)->name)) == (size), #name)
#define VALUE(name, value) _Static_assert((name) == (value), #name)

SIZE(xallocator, 32, 8);
FIELD(xallocator, Context, 0, 8);
FIELD(xallocator, Alloc, 8, 8);
FIELD(xallocator, Realloc, 16, 8);
FIELD(xallocator, Free, 24, 8);
SIZE(xchannel, 384, 8);
SIZE(xevent, 128, 8);
SIZE(xchannelcase, 32, 8);
FIELD(xchannelcase, Channel, 0, 8);
FIELD(xchannelcase, Operation, 8, 4);
FIELD(xchannelcase, Value, 16, 8);
FIELD(xchannelcase, Output, 24, 8);
SIZE(xchannelselectresult, 24, 8);
FIELD(xchannelselectresult, Wait, 0, 4);
FIELD(xchannelselectresult, Index, 8, 8);
FIELD(xchannelselectresult, Result, 16, 4);
SIZE(xcoroargs, 48, 8);
FIELD(xcoroargs, StackSize, 0, 8);
FIELD(xcoroargs, Cancel, 8, 8);
FIELD(xcoroargs, Name, 16, 8);
FIELD(xcoroargs, Reserved, 24, 24);
SIZE(xgroupargs, 64, 8);
FIELD(xgroupargs, Cancel, 0, 8);
FIELD(xgroupargs, Pool, 8, 8);
FIELD(xgroupargs, Limit, 16, 8);
FIELD(xgroupargs, Drop, 24, 8);
FIELD(xgroupargs, Context, 32, 8);
FIELD(xgroupargs, Reserved, 40, 24);
SIZE(xnetbuffer, 16, 8);
FIELD(xnetbuffer, Data, 0, 8);
FIELD(xnetbuffer, Size, 8, 8);
SIZE(xnetdatagram, 144, 8);
FIELD(xnetdatagram, Size, 0, 8);
FIELD(xnetdatagram, Truncated, 8, 1);
FIELD(xnetdatagram, From, 9, 128);
SIZE(xnethandle, 4, 4);
SIZE(xmutex, 48, 8);
SIZE(xrwlock, 64, 8);
SIZE(xcond, 48, 8);
SIZE(xsemaphore, 64, 8);
SIZE(xwaitgroup, 48, 8);

SIZE(xwaitresult, 4, 4);
VALUE(XWAIT_ERROR, -1);
VALUE(XWAIT_OK, 0);
VALUE(XWAIT_TIMEOUT, 1);
VALUE(XWAIT_CANCELLED, 2);
VALUE(XWAIT_CLOSED, 3);
SIZE(xerrkind, 4, 4);
VALUE(XERR_NONE, 0);
VALUE(XERR_ARGUMENT, 1);
VALUE(XERR_RANGE, 2);
VALUE(XERR_STATE, 3);
VALUE(XERR_MEMORY, 4);
VALUE(XERR_AGAIN, 5);
VALUE(XERR_CLOSED, 6);
VALUE(XERR_IO, 7);
SIZE(xchannelresult, 4, 4);
VALUE(XCHANNEL_ERROR, -1);
VALUE(XCHANNEL_OK, 0);
VALUE(XCHANNEL_EMPTY, 1);
VALUE(XCHANNEL_FULL, 2);
VALUE(XCHANNEL_CLOSED, 3);
SIZE(xchannelop, 4, 4);
VALUE(XCHANNEL_OP_RECV, 0);
VALUE(XCHANNEL_OP_SEND, 1);
VALUE(XCHANNEL_OP_NONE, 2);
VALUE(XCHANNEL_OP_RECV_VALUE, 3);
VALUE(XCHANNEL_OP_SEND_VALUE, 4);
SIZE(xtopicpolicy, 4, 4);
VALUE(XTOPIC_EVICT, 0);
VALUE(XTOPIC_DISCONNECT, 1);

VALUE(XRT_WAIT_FOREVER, -1);
VALUE(XRT_DEADLINE_NEVER, INT64_MAX);
VALUE(XCHANNEL_SELECT_NONE, SIZE_MAX);
VALUE(XRT_CHANNEL_STORAGE_SIZE, 384);
VALUE(XRT_EVENT_STORAGE_SIZE, 128);
VALUE(XRT_CHANNEL_MAX_ITEM_SIZE, 65536);
VALUE(XRT_FEATURE_CANCEL, 1);
VALUE(XRT_FEATURE_CHANNEL_BATCH, 1);
VALUE(XRT_FEATURE_CHANNEL_CANCEL, 1);
VALUE(XRT_FEATURE_CHANNEL, 1);
VALUE(XRT_FEATURE_CHANNEL_TYPED, 1);
VALUE(XRT_FEATURE_CHANNEL_VALUE, 1);
VALUE(XRT_FEATURE_CHANNEL_BATCH_COROUTINE, 1);
VALUE(XRT_FEATURE_CHANNEL_COROUTINE, 1);
VALUE(XRT_FEATURE_COROUTINE_SCHEDULER, 1);
VALUE(XRT_FEATURE_COROUTINE_DUMP, 1);
VALUE(XRT_FEATURE_COROUTINE_EMBED, 1);
VALUE(XRT_FEATURE_COROUTINE_IO, 1);
VALUE(XRT_FEATURE_CHANNEL_SELECT_PRIORITY_COROUTINE, 1);
VALUE(XRT_FEATURE_COROUTINE_SIM, 1);
VALUE(XRT_FEATURE_CHANNEL_VALUE_COROUTINE, 1);
VALUE(XRT_FEATURE_EVENT, 1);
VALUE(XRT_FEATURE_CHANNEL_SELECT_CANCEL, 1);
VALUE(XRT_FEATURE_CHANNEL_SELECT_PRIORITY, 1);
VALUE(XRT_FEATURE_CHANNEL_SELECT, 1);
VALUE(XRT_FEATURE_CHANNEL_SELECT_VALUE, 1);
VALUE(XRT_FEATURE_WAIT, 1);
VALUE(XRT_FEATURE_CANCEL_CASE, 1);
VALUE(XRT_FEATURE_COROUTINE_IO_CASE, 1);
VALUE(XRT_FEATURE_SYNC, 1);
VALUE(XRT_FEATURE_SYNC_CASE, 1);
VALUE(XRT_FEATURE_TOPIC, 1);
VALUE(XRT_FEATURE_CANCEL_CAUSE, 1);
VALUE(XRT_FEATURE_COROUTINE_COOPERATIVE, 1);
VALUE(XRT_FEATURE_TASK, 1);
VALUE(XRT_FEATURE_TASK_POOL, 1);
VALUE(XRT_FEATURE_TASK_GROUP, 1);
VALUE(XRT_FEATURE_TASK_OFFLOAD, 1);
VALUE(XRT_FEATURE_TASK_CASE, 1);
VALUE(XRT_FEATURE_TASK_DUMP, 1);
VALUE(XRT_FEATURE_NET, 1);
VALUE(XRT_FEATURE_NET_CASE, 1);
VALUE(XRT_NET_ADDRESS_SIZE, 128);
VALUE(XRT_MUTEX_STORAGE_SIZE, 48);
VALUE(XRT_RWLOCK_STORAGE_SIZE, 64);
VALUE(XRT_COND_STORAGE_SIZE, 48);
VALUE(XRT_SEMAPHORE_STORAGE_SIZE, 64);
VALUE(XRT_WAITGROUP_STORAGE_SIZE, 48);

// The macros of typed channels, by use.
XRT_CHANNEL_TYPE(numbers, int);

XRT_NODISCARD int has_a_result_to_check(void);

int main(void) {
  numbers ends = numbers_create(2);
  numbers_sender to = ends.Sender;
  numbers_receiver from = ends.Receiver;
  int number = 7, sum = 0;
  xchannelcase cases[] = {XRT_CHANNEL_CASE_RECV(from, &number), XRT_CHANNEL_CASE_SEND(to, &number)};
  bool good = xrtChannelSelectTry(cases, 2).Index == 1 &&
              XRT_CHANNEL_SEND(to, &number, 0, NULL) == XWAIT_OK &&
              XRT_CHANNEL_SEND_AWAIT(to, &number, 0) == XWAIT_ERROR;
  good = good && (intptr_t)XRT_CAUSE_DEADLINE == -0x2001 && (intptr_t)XRT_CAUSE_SIGNAL == -0x2002 &&
         (intptr_t)XRT_CAUSE_FAILURE == -0x2003;
  XRT_CHANNEL_CLOSE(to);
  XRT_CHANNEL_FOR_AWAIT(int, each, from) good = false;
  XRT_CHANNEL_FOR(int, each, from) sum += each;
  return !(xrtChannelDestroy(ends.Channel) && good && sum == 14);
}
