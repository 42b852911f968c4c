// A cloud database's delays, for LD_PRELOAD on Linux. `delays.py` builds it and sets its variables.
// It sleeps in the process itself, since a proxy would take processor time from what is measured.

#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

enum Delay { ROUND_TRIP, SYNC, DELAYS };
enum { MAX_SOCKETS = 4096 };

static long delay_us[DELAYS];
// How often each delay was made, shared with every process that names the same file.
static _Atomic uint64_t *counts;
// Whether a socket has sent since it last received. Further sends are part of the same round trip.
static _Atomic char awaits_reply[MAX_SOCKETS];

static ssize_t (*real_send)(int, const void *, size_t, int);
static ssize_t (*real_recv)(int, void *, size_t, int);
static int (*real_fdatasync)(int);

static long setting(const char *name) {
  const char *text = getenv(name);
  return text ? atol(text) : 0;
}

__attribute__((constructor)) static void start(void) {
  real_send = dlsym(RTLD_NEXT, "send");
  real_recv = dlsym(RTLD_NEXT, "recv");
  real_fdatasync = dlsym(RTLD_NEXT, "fdatasync");
  delay_us[ROUND_TRIP] = setting("DELAY_ROUND_TRIP_US");
  delay_us[SYNC] = setting("DELAY_SYNC_US");
  // Otherwise each sleep may take 50 microseconds longer.
  prctl(PR_SET_TIMERSLACK, 1);

  const char *path = getenv("DELAY_COUNTS");
  if (!path) return;
  int file = open(path, O_RDWR);
  counts = mmap(NULL, DELAYS * sizeof *counts, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  if (counts == MAP_FAILED) abort();
  close(file);
}

static void delay(enum Delay which) {
  if (delay_us[which] == 0) return;
  struct timespec left = {.tv_nsec = 1000 * delay_us[which]};
  while (clock_nanosleep(CLOCK_MONOTONIC, 0, &left, &left) == EINTR) {}
  if (counts) counts[which]++;
}

ssize_t send(int socket, const void *bytes, size_t length, int flags) {
  if (!atomic_exchange(&awaits_reply[(unsigned)socket % MAX_SOCKETS], 1)) delay(ROUND_TRIP);
  return real_send(socket, bytes, length, flags);
}

ssize_t recv(int socket, void *bytes, size_t length, int flags) {
  ssize_t received = real_recv(socket, bytes, length, flags);
  if (received > 0) awaits_reply[(unsigned)socket % MAX_SOCKETS] = 0;
  return received;
}

int fdatasync(int file) {
  delay(SYNC);
  return real_fdatasync(file);
}
