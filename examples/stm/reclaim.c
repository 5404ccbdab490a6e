#include "reclaim.h"

/* How many batches of safe wrappers a thread keeps for reuse. */
enum { SPARE_BATCHES = 4 };

void stm_release(stm_packet *packet) {
  if (atomic_fetch_sub_explicit(&packet->references, 1, memory_order_acq_rel) != 1)
    return;
  size_t child_count = packet->node->child_count;
  for (size_t i = 0; i < child_count; i++)
    stm_release(packet->children[i]);
  free(packet);
}

static stm_wrapper *blank_wrapper(void) { return stm_allocated(malloc(sizeof(stm_wrapper))); }

void stm_provide_wrappers(stm_thread *thread, size_t count) {
  if (thread->wrappers_ready >= count)
    return;
  thread->wrappers = stm_allocated(realloc(thread->wrappers, count * sizeof *thread->wrappers));
  while (thread->wrappers_ready < count)
    thread->wrappers[thread->wrappers_ready++] = blank_wrapper();
}

void stm_provide_bundle(stm_thread *thread, const stm_node *node) {
  stm_provide_wrappers(thread, BUNDLE_SWAPS_PER_NODE * node->size);
  for (size_t id = node->id; id < node->id + node->size; id++) {
    const stm_node *below = thread->tree->nodes[id];
    if (below->child_count && !thread->notes[id].spare)
      thread->notes[id].spare = stm_blank_packet(below, 0, 0);
  }
}

static void retire(stm_graveyard *graveyard, stm_wrapper *wrapper) {
  wrapper->next_retired = NULL;
  *graveyard->end = wrapper;
  graveyard->end = &wrapper->next_retired;
}

/* Returns the oldest safe wrapper, blank again. */
static stm_wrapper *exhume(stm_graveyard *graveyard) {
  stm_wrapper *wrapper = graveyard->oldest;
  graveyard->oldest = wrapper->next_retired;
  graveyard->safe--;
  if (wrapper->packet)
    stm_release(wrapper->packet);
  return wrapper;
}

/* Goes on through the threads until one is still in the launch in which it was found. */
static bool grace_has_passed(const stm_tree *tree, stm_graveyard *graveyard) {
  for (; graveyard->next_peer < tree->config.threads; graveyard->next_peer++) {
    uint64_t pin = atomic_load_explicit(&tree->threads[graveyard->next_peer]->pin, memory_order_acquire);
    if (pin % 2 && (!graveyard->peer_pin || pin == graveyard->peer_pin)) {
      graveyard->peer_pin = pin;
      return false;
    }
    graveyard->peer_pin = 0;
  }
  return true;
}

static void advance_grace(const stm_tree *tree, stm_graveyard *graveyard) {
  if (!graveyard->waiting) {
    graveyard->waiting = graveyard->recent;
    graveyard->recent = 0;
    graveyard->next_peer = 0;
    atomic_thread_fence(memory_order_seq_cst);
  }
  if (!grace_has_passed(tree, graveyard))
    return;
  while (graveyard->safe > SPARE_BATCHES * (size_t)tree->config.reclaim_batch)
    free(exhume(graveyard));
  graveyard->safe += graveyard->waiting;
  graveyard->waiting = 0;
}

/* One wrapper comes back for each that goes, as a whole batch would show in the latency tail. */
void stm_reclaim(stm_thread *thread) {
  stm_graveyard *graveyard = &thread->graveyard;
  stm_wrapper **wrappers = thread->wrappers;
  size_t used = thread->wrappers_used;
  thread->wrappers_used = 0;
  for (size_t i = 0; i < used; i++) {
    retire(graveyard, wrappers[i]);
    wrappers[i] = graveyard->safe ? exhume(graveyard) : blank_wrapper();
  }
  graveyard->recent += used;
  if (graveyard->recent >= thread->tree->config.reclaim_batch || graveyard->waiting)
    advance_grace(thread->tree, graveyard);
}

void stm_reclaim_all(stm_thread *thread) {
  stm_graveyard *graveyard = &thread->graveyard;
  graveyard->safe += graveyard->waiting + graveyard->recent;
  while (graveyard->safe)
    free(exhume(graveyard));
  for (size_t i = 0; i < thread->wrappers_ready; i++)
    free(thread->wrappers[i]);
  free(thread->wrappers);
  for (size_t id = 0; id < thread->tree->nodes[0]->size; id++)
    free(thread->notes[id].spare);
}
