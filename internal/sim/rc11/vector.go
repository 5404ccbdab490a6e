package rc11

import (
	"github.com/weft/weft/internal/sim/alignment"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/sim"
)

// A provider takes one word at a time. So the engine performs every vector access itself, on the space.

const (
	// pairSize is the size of an atomic object of two words.
	pairSize = 2 * wordSize
	// stampedPairSize stands for pairSize in a stamp, whose sizes go up to a word. No
	// real object has this size.
	stampedPairSize = wordSize - 1
)

// plainVector performs a vector access that is not atomic. One without an active lane is no action.
func (e *Engine) plainVector(t *thread, cycle uint64, action *sim.Action, volatile bool) (outcome sim.Outcome, err error) {
	payload, kind := action.Payload, plainRead
	if action.Kind == ir.Store {
		kind, err = plainWrite, payload.Store(e.space, action.Address)
	} else {
		err = payload.Load(e.space, action.Address)
		outcome.Value = payload.Read.Word(0)
	}
	if err != nil {
		return outcome, faultAt(action.Site, err)
	}
	for from, to := range payload.Runs() {
		e.access(t, action.Address+from, to-from, kind, action.Site)
		if kind == plainWrite && e.options.Provider != nil {
			e.shadow.overwrite(action.Address+from, to-from, nil)
		}
	}
	if payload.Mask != 0 && (e.observesPlain || volatile && e.options.Observer != nil) {
		e.observePlain(t, cycle, action, outcome.Value)
	}
	return outcome, nil
}

// atomicPair performs an atomic access to an object of two words.
func (e *Engine) atomicPair(t *thread, cycle uint64, action *sim.Action, r *request) (sim.Outcome, error) {
	address, read := action.Address, action.Payload.Read
	err := e.space.Check(address, pairSize, r.kind == ir.Store)
	if err == nil && !alignment.Holds(address, pairSize, r.alignment) {
		err = alignment.Explain(e.space, address, pairSize, r.alignment)
	}
	if err == nil {
		err = e.space.Read(address, read)
	}
	if err != nil {
		return sim.Outcome{}, faultAt(action.Site, err)
	}
	o := e.shadow.object(t, address, pairSize)
	if len(o.versions) == 0 || o.newest().pair() != read.Pair() {
		e.initialize(t, cycle, o, read.Word(0), read.Word(1))
	}
	d := e.decide(t, o, action, r)
	read.SetWord(0, o.versions[d.position].value)
	read.SetWord(1, o.versions[d.position].high)
	if d.writes && e.options.Provider != nil {
		e.shadow.overwrite(address, pairSize, o)
	}
	return e.linearize(t, cycle, action, r, o, d)
}

// accessUnusualObject is accessObject for an object of two words, and for any if the target has groups.
func (e *Engine) accessUnusualObject(t *thread, o *object, r *request, access record) {
	if r.reach != nil && !r.local {
		e.compareScopes(t, o, *r.reach, access)
	}
	if o.size != pairSize {
		e.accessObject(t, o, access)
		return
	}
	half := t.stamp.withAccess(access.stamp.kind(), stampedPairSize) | bytesMask
	e.accessWord(t, o.address, half, access.site)
	e.accessWord(t, o.address+wordSize, half, access.site)
}
