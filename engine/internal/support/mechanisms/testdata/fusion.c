/* Branches that run side by side derive what they derive one after another. */
#include "fusion.h"

#include "harness.h"

enum { BRANCHES = 4, WORKERS = 2 };

/* Sets of small numbers, as bits. Each is one chunk. */
static const u64 deltas[BRANCHES] = {0x1, 0x6, 0x30, 0x100};
static u64 derived[BRANCHES];
static ticket_queue tickets;

static u64 evaluate(u64 branch) { return deltas[branch] << (8 * branch); }

static void work(void) {
  for (u64 branch; ticket_take(&tickets, &branch);)
    derived[branch] += evaluate(branch);
}

int main(void) {
  assert(fusion_choose(9, 1) == FUSION_SERIAL && fusion_choose(1, 9) == FUSION_SERIAL);
  assert(fusion_choose(2, 2) == FUSION_ADAPTIVE && fusion_choose(3, 9) == FUSION_ADAPTIVE);
  assert(fusion_choose(BRANCHES, WORKERS) == FUSION_PARALLEL);
  tickets_issue(&tickets, BRANCHES);
  together(work, work, NULL);
  assert(!tickets_remain(&tickets));
  for (u32 branch = 0; branch < BRANCHES; branch++)
    assert(derived[branch] == evaluate(branch));
}
