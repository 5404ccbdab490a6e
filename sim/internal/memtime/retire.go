package memtime

// Retirement keeps the results of one instruction in order, and at most one in a cycle,
// however long memory delays each access.
type Retirement struct {
	last uint64
}

// Retire is for an access whose result would leave in cycle due, and which memory has
// delayed. It returns how much later the result leaves.
func (r *Retirement) Retire(due, delay uint64) (late uint64) {
	r.last = max(r.last+1, due+delay)
	return r.last - due
}

// Last returns the cycle in which the latest result leaves, or 0.
func (r *Retirement) Last() uint64 { return r.last }
