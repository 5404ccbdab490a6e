/* The calls that programs written for GenMC, and for other verifiers, make. */
#ifndef WEFT_GENMC_H
#define WEFT_GENMC_H

#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Gives up an execution in which the condition is false. */
void __VERIFIER_assume(int condition);
#define __VERIFIER_assume(condition) __VERIFIER_assume(!!(condition))

/* Fails, as a false assertion does. */
void __VERIFIER_error(void);

/* Each value is tried. */
bool __VERIFIER_nondet_bool(void);
char __VERIFIER_nondet_char(void);
unsigned char __VERIFIER_nondet_uchar(void);

/* Only a few values are tried, so a check cannot be complete. */
short __VERIFIER_nondet_short(void);
unsigned short __VERIFIER_nondet_ushort(void);
int __VERIFIER_nondet_int(void);
unsigned __VERIFIER_nondet_uint(void);
long __VERIFIER_nondet_long(void);
unsigned long __VERIFIER_nondet_ulong(void);

/* Only one thread at a time is between these two. */
void __VERIFIER_atomic_begin(void);
void __VERIFIER_atomic_end(void);

typedef pthread_t __VERIFIER_thread_t;

static inline __VERIFIER_thread_t __VERIFIER_spawn(void *(*function)(void *), void *argument) {
  pthread_t thread;
  pthread_create(&thread, NULL, function, argument);
  return thread;
}

static inline void *__VERIFIER_join(__VERIFIER_thread_t thread) {
  void *result;
  pthread_join(thread, &result);
  return result;
}

/* weft finds identical threads and spin loops by itself, so these are only what they do to the program. */
#define __VERIFIER_spawn_symmetric(function, argument, twin) ((void)(twin), __VERIFIER_spawn(function, argument))
#define __VERIFIER_join_symmetric(thread) ((void)pthread_join(thread, NULL))
#define __VERIFIER_loop_begin() ((void)0)
#define __VERIFIER_spin_start() ((void)0)
#define __VERIFIER_spin_end(condition) __VERIFIER_assume(condition)
#define __VERIFIER_local_write(statement) do { statement; } while (0)
#define __VERIFIER_final_write(statement) do { statement; } while (0)
#define __VERIFIER_helped_CAS(statement) do { statement; } while (0)
#define __VERIFIER_helping_CAS(statement) do { statement; } while (0)
#define __VERIFIER_optional(statement) do { if (__VERIFIER_nondet_bool()) { statement; } } while (0)
#define __VERIFIER_malloc(size) malloc(size)
#define __VERIFIER_free(block) free(block)

#ifdef __cplusplus
}
#endif

#endif
