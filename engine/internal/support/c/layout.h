/* The data that generated kernels and the runtime share. The Go package codegen knows
 * these layouts and the hash function too. */
#pragma once

#include "../mechanisms/base.h"

#define WORDS(type) (sizeof(type) / sizeof(u64))

static inline u64 least(u64 a, u64 b) { return a < b ? a : b; }
static inline u64 greatest(u64 a, u64 b) { return a > b ? a : b; }

/* A set of rows of one width, which differ in their first words, the key. They lie in the order of
 * their coming and are numbered from one; row zero is blank. An open hash table finds them: a slot
 * holds a row's number under the mask, and above it more bits of its hash. */
typedef struct {
    u32 *slots;
    u64 mask;
    u64 *rows;
    u64 earlier, current; /* how many rows there were when the last round began, and this one */
    u64 *entries;         /* of an arrangement, whose rows are keys with their groups */
    u64 count;
    u64 is_far;                      /* from a real processor: it has outgrown the caches */
    u64 capacity;                    /* of `rows`, in words */
    u64 entry_count, entry_capacity; /* in entries */
} table;

/* The entries of one key lie together, in room for the next power of two of them. */
typedef struct {
    u32 begin, count;
    u32 earlier, epoch; /* if it has grown in this epoch, its count before that */
} group;

/* A relation that may lose tuples ends each row with a state, and each entry of its arrangements
 * with a reference to the row. */
static inline u64 reference_to(u64 part, u64 id) { return part << 32 | id; }

/* A live row's state is its stamp: the round that inserted it. Stamps are even, and the
 * next odd number marks a row whose support is in doubt. A row that was removed and derived
 * again must look old until the step ends, so meanwhile its stamp is lowered by REVIVAL. */
enum { ROW_DEAD, ROW_REMOVED /* by this step */, ROW_LIVE /* or more */ };
enum { STAMP_DOUBTED = 1, STAMP_STEP = 2 };
#define REVIVAL (UINT64_C(1) << 62)
#define FIRST_STAMP (REVIVAL + ROW_LIVE)

/* A range of states. */
typedef struct {
    u64 first, count;
} view;

static inline view states_between(u64 first, u64 end) { return (view){first, end - first}; }
static inline view states_from(u64 first) { return states_between(first, UINT64_MAX); }
static inline bool is_visible(u64 state, view v) { return state - v.first < v.count; }

/* A row in the view `from` keeps some bits of its state and sets others. */
typedef struct {
    view from;
    u64 keeps, sets;
} transition;

typedef struct {
    const void *first;
    u64 count;
} span;

/* A row's place in a sorted arrangement. */
typedef struct {
    u64 key;
    const u64 *row;
} sorted_entry;

#define HASH_FACTOR 0x9e3779b97f4a7c15u

static inline u64 hash_word(u64 hash, u64 word) {
    u64 product = (hash ^ word) * HASH_FACTOR;
    return product ^ (product >> 32);
}

static inline u64 hash_words(const u64 *words, u64 count) {
    u64 hash = 0;
#pragma clang loop unroll(disable)
    for (u64 i = 0; i < count; i++)
        hash = hash_word(hash, words[i]);
    return hash;
}

/* The high half of a hash picks the owner, and the low half a slot. */
static inline u64 owner_of(u64 hash, u64 parts) { return (hash >> 32) * parts >> 32; }

/* What follows a group's key while an aggregate accumulates. */
typedef struct {
    u64 value, found, fault;
} total;

typedef struct {
    u64 *group;
    u64 value, fault;
} contribution;

enum { MAX_ACCESSES = 8 };

/* What a rule kernel needs beyond its rows, and what it reports. */
typedef struct {
    u64 stride; /* of the input */
    const u64 *parameters;
    /* A kernel that expands skips so many entries of the first row. It reports how many rows it has
     * begun, and here how many entries of the last it has visited, or zero if all. */
    u64 skipped, begun;
    u64 produced; /* words */
    struct {
        const void *tables; /* by owner; or spans */
        u64 parts;
        view view; /* of an arrangement, `first` is its relation's epoch */
    } accesses[MAX_ACCESSES];
} frame;

/* Reads at least one row. One that expands visits at most `room` entries, and any other yields at
 * most `count` rows. */
typedef void rule_kernel(const u64 *input, u64 count, u64 *output, u64 room, frame *frame);

/* An item starts with a key and ends with that key's hash. The next two kernels take at least one. */

/* De-duplication: notes the number of each item's row, or zero. If it `creates`, it first adds the
 * keys that are missing. It returns the number of rows, and leaves it to the caller to store that. */
typedef u64 place_kernel(const u64 *items, u64 count, u64 stride, const table *t, u32 *slots, u64 *rows, u64 creates,
                         u32 *ids);

/* The same for a table of marks, which has a row for 64 neighbouring tuples: their columns, with the last one
 * less its low bits, and a bit for each. It needs no hashes. It copies the tuples that it has newly
 * marked, and returns their number. `fresh` needs room for one more. */
typedef u64 mark_kernel(const u64 *items, u64 count, u64 stride, table *marks, u64 *fresh);

enum { MARK_BITS = 6 };

/* Copies the items that no owner has yet, and perhaps a few others, and returns their number. `kept` needs room for all. */
typedef u64 sift_kernel(const u64 *items, u64 count, u64 stride, const table *tables, u64 parts, u64 *kept);

#define SIGN_BIT (UINT64_C(1) << 63)
#define CANONICAL_NAN UINT64_C(0x7ff8000000000000)

enum type { TYPE_NUMBER, TYPE_UNSIGNED, TYPE_FLOAT, TYPE_SYMBOL, TYPE_RECORD };

/* Maps the values of a numeric type to unsigned ones in the same order. */
static inline u64 rank_of(u64 type, u64 bits) {
    if (type == TYPE_UNSIGNED)
        return bits;
    return type == TYPE_FLOAT && (bits & SIGN_BIT) ? ~bits : bits ^ SIGN_BIT;
}

static inline int order_of(u64 a, u64 b) { return (a > b) - (a < b); }

typedef union {
    u64 bits;
    double real;
} float_word;

static inline double real_of(u64 bits) { return (float_word){bits}.real; }

/* There is one zero and one NaN. */
static inline u64 canonical(double real) {
    if (real != real)
        return CANONICAL_NAN;
    return real == 0 ? 0 : (float_word){.real = real}.bits;
}
