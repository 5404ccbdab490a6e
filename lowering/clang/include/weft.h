/* Declarations for programs that weft runs. Other compilers accept them too. */
#ifndef WEFT_H
#define WEFT_H

#include <stddef.h>
#ifndef __WEFT__
#include <stdlib.h>
#include <string.h>
#include <time.h>
#endif

/* Marks a function as a kernel, which weft runs on the fabric:
 *
 *     WEFT_KERNEL void scale(float *restrict x, float factor, int n) { ... }
 */
#ifdef __clang__
#define WEFT_KERNEL __attribute__((noinline, annotate("weft.kernel")))
#else
#define WEFT_KERNEL __attribute__((noinline))
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* Qualifies a device's register, as volatile does. Every access through such a type
 * is bound to devices, and every other access to RAM. An extern variable is the
 * device of its name.
 */
#ifdef __clang__
#define WEFT_MMIO volatile __attribute__((address_space(77)))
#else
#define WEFT_MMIO volatile
#endif

/* A write sends a byte to the standard output. */
extern WEFT_MMIO unsigned char weft_console;
/* A read gives the thread's cycle. */
extern WEFT_MMIO unsigned long long weft_timer;
/* Writing data adds a word to a queue, and reading it takes the oldest. */
extern WEFT_MMIO struct weft_fifo_registers { unsigned long long data, count; } weft_fifo;
/* Registers that all threads share. They accept atomic accesses, such as __atomic_fetch_add. */
extern WEFT_MMIO unsigned long long weft_registers[64];

/* weft_cycles returns the thread's cycle, on the host or in a kernel. A cycle is a
 * nanosecond, and outside weft the monotonic clock stands in.
 *
 * A region lasts from weft_region_begin to the thread's next weft_region_end of the same
 * name, and weft reports the percentiles of its length. Both take no cycles, and are for
 * host code only. Outside weft they do nothing.
 */
#ifdef __WEFT__
static inline unsigned long long weft_cycles(void) { return weft_timer; }
__attribute__((nothrow)) void weft_region_begin(const char *name);
__attribute__((nothrow)) void weft_region_end(const char *name);
#else
static inline unsigned long long weft_cycles(void) {
  struct timespec now;
#ifdef CLOCK_MONOTONIC
  clock_gettime(CLOCK_MONOTONIC, &now);
#else
  timespec_get(&now, TIME_UTC); /* all that strict ISO C has */
#endif
  return now.tv_sec * 1000000000ULL + now.tv_nsec;
}
static inline void weft_region_begin(const char *name) { (void)name; }
static inline void weft_region_end(const char *name) { (void)name; }
#endif

/* Buffers in the scratchpad, and DMA. These are for host code; in a kernel, the host core
 * takes over for them.
 *
 * weft_scratchpad_alloc ends the program if the buffer does not fit, and
 * weft_scratchpad_room returns the bytes that are left. If the fabric has no caches, and
 * outside weft, buffers come from ordinary memory.
 *
 * weft_dma_start_rows copies rows of row_bytes, each of which begins a stride of bytes
 * after the one before. It reads its source at once. The time of the transfer passes in the
 * background, and weft_dma_wait waits for the transfer whose ticket it is given.
 */
typedef unsigned long long weft_dma_ticket;
#ifdef __WEFT__
__attribute__((nothrow, malloc)) void *weft_scratchpad_alloc(size_t bytes);
__attribute__((nothrow)) void weft_scratchpad_free(void *buffer);
__attribute__((nothrow)) size_t weft_scratchpad_room(void);
__attribute__((nothrow)) weft_dma_ticket weft_dma_start_rows(void *to, size_t to_stride, const void *from,
                                                             size_t from_stride, size_t row_bytes, size_t rows);
__attribute__((nothrow)) void weft_dma_wait(weft_dma_ticket ticket);
#else
static inline void *weft_scratchpad_alloc(size_t bytes) {
  void *buffer = malloc(bytes ? bytes : 1);
  if (!buffer) abort();
  return buffer;
}
static inline void weft_scratchpad_free(void *buffer) { free(buffer); }
static inline size_t weft_scratchpad_room(void) { return (size_t)-1; }
static inline weft_dma_ticket weft_dma_start_rows(void *to, size_t to_stride, const void *from, size_t from_stride,
                                                  size_t row_bytes, size_t rows) {
  size_t row;
  for (row = 0; row < rows && row_bytes > 0; row++)
    memmove((char *)to + row * to_stride, (const char *)from + row * from_stride, row_bytes);
  return 0;
}
static inline void weft_dma_wait(weft_dma_ticket ticket) { (void)ticket; }
#endif
#define weft_dma_start(to, from, bytes) weft_dma_start_rows(to, 0, from, 0, bytes, 1)

/* Per-lane atomics. Each is one access of 1 to 64 lanes, in no order among them.
 * Lane i is active if bit i of mask is set, and then accesses base[index[i]]; lanes
 * may repeat an element. An inactive lane accesses nothing and gives zeros.
 *
 * base points to integers. index (int), succeeded (unsigned char) and the arrays of
 * base's type have an element for every lane, active or not. lanes and the orders,
 * which are __ATOMIC_RELAXED and so on, are constants.
 */
#define weft_lanes_load(lanes, base, index, mask, results, order) \
  WEFT_LANES_(0, 0, lanes, base, index, mask, 0, 0, results, 0, order, 0, \
              weft_old_ = __atomic_load_n(weft_at_, order))

#define weft_lanes_store(lanes, base, index, mask, values, order) \
  WEFT_LANES_(1, 0, lanes, base, index, mask, 0, values, 0, 0, order, 0, \
              __atomic_store_n(weft_at_, weft_operands_[weft_i_], order))

/* These take (lanes, base, index, mask, operands, old, order). */
#define weft_lanes_exchange(...) WEFT_LANES_UPDATE_(0, __atomic_exchange_n, __VA_ARGS__)
#define weft_lanes_add(...) WEFT_LANES_UPDATE_(1, __atomic_fetch_add, __VA_ARGS__)
#define weft_lanes_sub(...) WEFT_LANES_UPDATE_(2, __atomic_fetch_sub, __VA_ARGS__)
#define weft_lanes_and(...) WEFT_LANES_UPDATE_(3, __atomic_fetch_and, __VA_ARGS__)
#define weft_lanes_or(...) WEFT_LANES_UPDATE_(5, __atomic_fetch_or, __VA_ARGS__)
#define weft_lanes_xor(...) WEFT_LANES_UPDATE_(6, __atomic_fetch_xor, __VA_ARGS__)

/* A strong compare-and-exchange. */
#define weft_lanes_cmpxchg(lanes, base, index, mask, expected, desired, old, succeeded, order, failure) \
  WEFT_LANES_(3, 0, lanes, base, index, mask, expected, desired, old, succeeded, order, failure, \
              (weft_old_ = weft_expected_[weft_i_], \
               weft_success_ = __atomic_compare_exchange_n(weft_at_, &weft_old_, weft_operands_[weft_i_], 0, order, failure)))

/* The rest is not for use by programs. */

#define WEFT_LANES_UPDATE_(update, builtin, lanes, base, index, mask, operands, old, order) \
  WEFT_LANES_(2, update, lanes, base, index, mask, 0, operands, old, 0, order, 0, \
              weft_old_ = builtin(weft_at_, weft_operands_[weft_i_], order))

#define WEFT_LANES_(kind, update, lanes, base, index, mask, expected, operands, results, successes, order, failure, step) \
  do { \
    typedef __typeof__((__typeof__(*(base)))0) weft_type_; \
    __typeof__(&*(base)) weft_base_ = (base); \
    const int *weft_index_ = (index); \
    unsigned long long weft_mask_ = (mask); \
    const weft_type_ *weft_expected_ = (expected); \
    const weft_type_ *weft_operands_ = (operands); \
    weft_type_ *weft_results_ = (results); \
    unsigned char *weft_successes_ = (successes); \
    (void)sizeof(*weft_base_ % 2); /* only integers compile */ \
    (void)weft_expected_, (void)weft_operands_; \
    WEFT_LANES_RUN_(kind, update, lanes, order, failure, step); \
  } while (0)

#ifdef __WEFT__
/* Merging two calls would turn their constants into variables. */
__attribute__((nomerge, nothrow)) void __weft_lanes(int, int, int, int, int, int, const volatile void *, const int *,
                                                    unsigned long long, const void *, const void *, void *, void *);
#define WEFT_LANES_RUN_(kind, update, lanes, order, failure, step) \
  __weft_lanes(kind, update, sizeof(weft_type_), lanes, order, failure, weft_base_, weft_index_, weft_mask_, \
               weft_expected_, weft_operands_, weft_results_, weft_successes_)
#else
#define WEFT_LANES_RUN_(kind, update, lanes, order, failure, step) \
  for (int weft_i_ = 0; weft_i_ < (lanes); weft_i_++) { \
    weft_type_ weft_old_ = 0; \
    unsigned char weft_success_ = 0; \
    if (weft_mask_ >> weft_i_ & 1) { \
      __typeof__(weft_base_) weft_at_ = weft_base_ + weft_index_[weft_i_]; \
      step; \
    } \
    if (weft_results_) weft_results_[weft_i_] = weft_old_; \
    if (weft_successes_) weft_successes_[weft_i_] = weft_success_; \
  }
#endif

#ifdef __cplusplus
}
#endif

#endif
