package dfg

import "math"

const (
	// maxBatch bounds how often an actor fires before the scheduler has control again.
	maxBatch = 256
	// maxGrowth bounds the tokens that all queues together may grow by.
	maxGrowth = 1 << 22
	// maxEagerGrowth is the part of maxGrowth that may go to producers that merely run ahead.
	maxEagerGrowth = maxGrowth / 4
	// endless is the tail of a static input's queue.
	endless = math.MaxUint64
)

// token is a value and the first cycle in which it can be used.
type token struct {
	value uint64
	time  uint64
}

// queue is the ring of tokens that one output has given. All its readers share
// it. Positions count tokens since New and never wrap.
type queue struct {
	tokens  []token // a power of two of them
	tail    uint64  // the position of the next token
	limit   uint64  // tail may reach this without a look at the readers
	free    uint64  // the limit as reclaim found it, which allowOne may have lowered
	readers []*reader
}

// reader is one input's place in a queue.
type reader struct {
	queue  *queue
	cursor uint64
	owner  *actor // nil for a result
	input  int32  // among its owner's
}

// staticQueue returns a queue that gives one value for ever.
func staticQueue(value uint64) queue {
	return queue{tokens: []token{{value: value}}, tail: endless}
}

func (q *queue) at(position uint64) *token { return &q.tokens[position&uint64(len(q.tokens)-1)] }

func (q *queue) full() bool { return q.tail == q.limit }

func (q *queue) put(value, time uint64) {
	*q.at(q.tail) = token{value: value, time: time}
	q.tail++
}

// oldest returns the position of the first token that some reader has not taken.
func (q *queue) oldest() uint64 {
	oldest := q.tail
	for _, r := range q.readers {
		oldest = min(oldest, r.cursor)
	}
	return oldest
}

// reclaim frees the tokens that every reader has taken.
func (q *queue) reclaim() {
	q.limit = q.tail + maxBatch
	if len(q.readers) > 0 {
		q.limit = min(q.limit, q.oldest()+uint64(len(q.tokens)))
	}
	q.free = q.limit
}

// hasRoom may be wrong in saying no.
func (q *queue) hasRoom() bool { return q.tail != q.free }

// allowOne leaves room for one token, if there is any.
func (q *queue) allowOne() {
	if !q.hasRoom() {
		q.reclaim()
	}
	q.limit = min(q.free, q.tail+1)
}

func (q *queue) grow() {
	before := *q
	q.tokens = make([]token, 2*len(q.tokens))
	for position := q.oldest(); position < q.tail; position++ {
		*q.at(position) = *before.at(position)
	}
}

func (r *reader) ready() bool { return r.cursor != r.queue.tail }

// unread returns how many tokens wait for r. A static input has none to leave behind.
func (r *reader) unread() uint64 {
	if r.queue.tail == endless {
		return 0
	}
	return r.queue.tail - r.cursor
}

func (r *reader) peek() token { return *r.queue.at(r.cursor) }

func (r *reader) take() token {
	next := r.peek()
	r.cursor++
	return next
}
