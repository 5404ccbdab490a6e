package memtime

// Retirement keeps the results of one instruction in order, and at most one in a cycle,
// however long memory delays each access.
type Retirement struct {
	next uint64 // the earliest cycle for its next result
}

// Retire is for an access whose result would leave in cycle due, and which memory has
// delayed. It returns how much later the result leaves.
func (r *Retirement) Retire(due, delay uint64) (late uint64) {
	leaves := max(r.next, due+delay)
	r.next = leaves + 1
	return leaves - due
}
