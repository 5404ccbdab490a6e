package rc11

import (
	"slices"

	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/sim"
)

// object is an atomic object: an address and an exact size.
type object struct {
	address memory.Address
	size    uint64
	// versions is the end of the modification order. It is empty once the object is freed.
	// Its spare capacity holds versions to use again.
	versions []*version
	next     *object // in the same word
	window   *window // of its allocation
	// uses holds the last read and the last write of each of the first slots. They cannot race with
	// each other, so an atomic access need not look at them, as it would if they were in the page.
	uses []record
	// scopedUses holds likewise each slot's last accesses in each scope, if the target has groups.
	scopedUses []scopedUse
}

// version is one write to an object, or its initial value.
type version struct {
	value   uint64
	date    uint64 // unique
	seqCst  bool
	update  bool // nothing may come between it and the version that it read
	summary view // what an acquire of it imports
	// witnesses holds when each slot first wrote or read it. Only the weak model asks.
	witnesses  []stamp
	writer     sim.Occurrence // only for the observer
	providerID uint64         // only under a provider; 0 for the initial value
	high       uint64         // the second word of an object that has two
	releases   releases       // stands in for summary if the target has groups
}

func (v *version) pair() [2]uint64 { return [2]uint64{v.value, v.high} }

func (v *version) isExpectedBy(exchange *sim.Action) bool {
	if exchange.Payload != nil {
		return v.pair() == exchange.Payload.Expected.Pair()
	}
	return v.value == exchange.Expected&exchange.Type.Mask()
}

func (o *object) newest() *version { return o.versions[len(o.versions)-1] }

// holds reports whether memory's value is still that of the newest version. If a plain or
// differently sized write left the value as it was, the versions can stay: whoever is
// ordered after that write sees only the newest, and anybody else races.
func (o *object) holds(value uint64) bool {
	return len(o.versions) > 0 && o.newest().value == value
}

// insert makes room for a version at position, dropping the oldest if there are then more
// than kept. The version's fields are left over from an earlier use.
func (o *object) insert(position, kept int) *version {
	if len(o.versions) == kept {
		oldest := o.versions[0]
		for i := 1; i < position; i++ {
			o.versions[i-1] = o.versions[i]
		}
		o.versions[position-1] = oldest
		return oldest
	}
	count := len(o.versions)
	spare := slices.Grow(o.versions, 1)[:count+1][count]
	if spare == nil {
		spare = new(version)
	}
	o.versions = slices.Insert(o.versions, position, spare)
	return spare
}

// sealed reports whether no write may directly follow the version at position.
func (o *object) sealed(position int) bool {
	return position+1 < len(o.versions) && o.versions[position+1].update
}

func (v *version) witness(t *thread) {
	for _, witness := range v.witnesses {
		if witness.slot() == t.slot {
			return
		}
	}
	v.witnesses = append(v.witnesses, t.stamp)
}

func (v *version) seenIn(view *view) bool {
	for _, witness := range v.witnesses {
		if witness.epoch() <= view.of(witness.slot()).seen {
			return true
		}
	}
	return false
}

// floor returns the position of the oldest version that t may read, or write after.
//
// Coherence rules out versions older than one that an action before t's has witnessed. For
// the seq_cst order to be the order of linearization, an action that is seq_cst, or follows
// a seq_cst fence, must also not go behind an earlier seq_cst write or behind anything
// witnessed before an earlier seq_cst fence.
func (e *Engine) floor(t *thread, o *object, seqCst bool) int {
	for position := len(o.versions) - 1; position > 0; position-- {
		v := o.versions[position]
		if v.seqCst && (seqCst || v.date < t.view.fence) {
			return position
		}
		if v.seenIn(&t.view) || seqCst && v.seenIn(&e.fenced) {
			return position
		}
	}
	return 0
}
