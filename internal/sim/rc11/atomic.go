package rc11

import (
	"fmt"
	"slices"

	"github.com/weft/weft/internal/sim/alignment"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/consistency"
)

// request is the contract of any atomic access in one shape.
type request struct {
	kind      ir.Kind
	ordering  ir.Ordering
	failure   ir.Ordering // the ordering when it does not write
	update    ir.RMWKind
	weak      bool
	local     bool // its scope holds no other thread
	alignment uint64
	reach     *ir.Reach // nil unless the target has scopes that hold groups
}

// ordered performs an action that is not plain.
func (e *Engine) ordered(t *thread, cycle uint64, action *sim.Action) (sim.Outcome, error) {
	r := request{kind: action.Kind}
	switch c := action.Contract.(type) {
	case ir.Atomic:
		r.ordering, r.failure = c.Ordering, c.Ordering
		r.local, r.alignment = e.isLocal(&c.Scope), c.Alignment
	case ir.RMW:
		r.ordering, r.failure, r.update = c.Access.Ordering, c.Access.Ordering, c.Kind
		r.local, r.alignment = e.isLocal(&c.Access.Scope), c.Access.Alignment
	case ir.CompareExchange:
		r.ordering, r.failure, r.weak = c.Success, c.Failure, c.Weak
		r.local, r.alignment = e.isLocal(&c.Scope), c.Alignment
	case ir.FenceContract:
		if e.options.Provider != nil {
			return e.providedFence(t, cycle, action, &c)
		}
		e.fence(t, cycle, action, &c)
		return sim.Outcome{}, nil
	default:
		return sim.Outcome{}, faultAt(action.Site, fmt.Errorf("a %s has no memory contract", action.Kind))
	}
	if e.options.Groups.Exist() {
		r.reach = e.reachOf(t, action.Contract)
	}
	switch {
	case action.MMIO:
		return e.atomicAtDevice(t, cycle, action, &r)
	case action.Payload != nil:
		return e.atomicPair(t, cycle, action, &r)
	case e.options.Provider != nil:
		return e.providedAtomic(t, cycle, action, &r)
	}
	o, err := e.objectFor(t, cycle, action, &r)
	if err != nil {
		return sim.Outcome{}, faultAt(action.Site, err)
	}
	return e.linearize(t, cycle, action, &r, o, e.decide(t, o, action, &r))
}

func (e *Engine) isLocal(scope *ir.Scope) bool {
	return scope.Kind == ir.SingleThreadScope ||
		scope.Kind == ir.TargetScope && slices.Contains(e.options.LocalScopes, scope.Key)
}

// decision is what becomes of an atomic access.
type decision struct {
	position int // of the version that it reads, or writes directly after
	ordering ir.Ordering
	writes   bool
	spurious bool
}

// synchronizes reports whether an access can carry a summary between threads.
func (r *request) synchronizes() bool { return !r.local && r.ordering != ir.Unordered }

// linearize carries out a decision.
func (e *Engine) linearize(t *thread, cycle uint64, action *sim.Action, r *request, o *object, d decision) (sim.Outcome, error) {
	source := o.versions[d.position]
	sourceWriter := source.writer

	var outcome sim.Outcome
	if r.kind != ir.Store {
		outcome = sim.Outcome{Value: source.value, Success: r.kind == ir.CmpXchg && d.writes}
		e.read(t, o, r, d)
	}
	// The access itself is after its acquire and before its release.
	access := record{t.stamp.withAccess(atomicKind(d.writes, r.local), o.size) | byteSet(o.address, o.size), action.Site}
	switch {
	case action.MMIO: // takes no part in races
	case r.reach != nil || action.Payload != nil:
		e.accessUnusualObject(t, o, r, access)
	default:
		e.accessObject(t, o, access)
	}
	written := source
	if d.writes {
		var err error
		if written, err = e.write(t, o, r, d.position, action); err != nil {
			return sim.Outcome{}, faultAt(action.Site, err)
		}
	}

	if e.options.Observer != nil {
		event := sim.Linearization{Outcome: outcome, Written: written.value, Source: sourceWriter}
		name := e.observeOrdered(t, cycle, action, d.ordering, event)
		if d.writes {
			written.writer = name
		}
	}
	return outcome, nil
}

// objectFor checks an atomic access and returns its object, which has a version.
func (e *Engine) objectFor(t *thread, cycle uint64, action *sim.Action, r *request) (*object, error) {
	address, size := action.Address, uint64(action.Type.Bytes())
	value, err := e.load(address, int(size))
	if err != nil && r.kind == ir.Store {
		// The store fails too, and its fault says that it was a write.
		err = e.space.Store(address, int(size), action.Operand)
	}
	if err != nil {
		return nil, err
	}
	if !alignment.Holds(address, size, r.alignment) {
		return nil, alignment.Explain(e.space, address, size, r.alignment)
	}
	o := e.shadow.object(t, address, size)
	if !o.holds(value) {
		e.initialize(t, cycle, o, value, 0)
	}
	return o, nil
}

func (e *Engine) initialize(t *thread, cycle uint64, o *object, value, high uint64) {
	o.versions = o.versions[:0]
	initial := e.newVersion(o, 0, value)
	initial.summary.clear()
	initial.high, initial.releases, initial.providerID = high, nil, 0
	if e.options.Observer != nil {
		e.options.Observer.Initialized(t.Thread, cycle, e.rangeAt(o.address, o.size), [2]uint64{value, high})
	}
}

func (e *Engine) newVersion(o *object, position int, value uint64) *version {
	e.now++
	v := o.insert(position, e.keptVersions)
	v.value, v.date = value, e.now
	v.seqCst, v.update = false, false
	v.witnesses, v.writer = v.witnesses[:0], sim.Occurrence{}
	return v
}

func (e *Engine) decide(t *thread, o *object, action *sim.Action, r *request) decision {
	newest := len(o.versions) - 1
	woken := t.last.woken == o
	position := newest
	if newest > 0 && !woken {
		position = e.draw(e.floor(t, o, r.failure == ir.SeqCst && !r.local), newest)
	}
	switch r.kind {
	case ir.Load:
		return decision{position: position, ordering: r.ordering}
	case ir.CmpXchg:
		if position < newest && o.versions[position].isExpectedBy(action) && !e.mayFollow(t, o, r, position) {
			position = newest
		}
		matches := o.versions[position].isExpectedBy(action)
		if !matches || r.weak && !woken && e.failsSpuriously() {
			return decision{position: position, ordering: r.failure, spurious: matches}
		}
	default:
		if o.sealed(position) {
			position = newest
		}
	}
	return decision{position: position, ordering: r.ordering, writes: true}
}

// mayFollow reports whether a compare-exchange may succeed on a version that it may read.
func (e *Engine) mayFollow(t *thread, o *object, r *request, position int) bool {
	return !o.sealed(position) && position >= e.floor(t, o, r.ordering == ir.SeqCst && !r.local)
}

func (e *Engine) read(t *thread, o *object, r *request, d decision) {
	source := o.versions[d.position]
	if e.options.Model == consistency.Weak {
		source.witness(t)
	}
	switch {
	case !r.synchronizes():
	case r.reach != nil:
		t.receive(source.releases, *r.reach, d.ordering.Acquires())
	case d.ordering.Acquires():
		t.view.join(&source.summary)
	default:
		t.acquirable.join(&source.summary)
	}
	t.last.object, t.last.version, t.last.spurious = o, source.date, d.spurious
	if t.last.woken == o {
		t.last.woken = nil
	}
}

// write puts an action's value directly after the version at position.
func (e *Engine) write(t *thread, o *object, r *request, position int, action *sim.Action) (_ *version, err error) {
	previous, value, high := o.versions[position], action.Operand&action.Type.Mask(), uint64(0)
	if action.Payload != nil {
		pair, _ := action.WrittenPair(previous.pair())
		value, high = pair[0], pair[1]
	} else if r.kind == ir.AtomicRMW {
		value = r.update.Apply(action.Type, previous.value, action.Operand) & action.Type.Mask()
	}
	switch {
	case position < len(o.versions)-1 || action.MMIO:
	case action.Payload != nil:
		err = e.space.Write(o.address, sim.PairOf([2]uint64{value, high}))
	case e.options.Provider == nil:
		err = e.store(o.address, int(o.size), value)
	}
	if err != nil {
		return nil, err
	}
	v := e.newVersion(o, position+1, value) // may take the place of previous
	v.high = high
	isUpdate := r.kind != ir.Store
	switch {
	case !isUpdate:
		v.summary.clear()
	case v != previous:
		// Only an update continues the release sequences of the version before it.
		v.summary.set(&previous.summary)
	}
	v.update, v.seqCst = isUpdate, r.ordering == ir.SeqCst && !r.local
	if e.options.Model == consistency.Weak {
		v.witness(t)
	}
	if isUpdate {
		t.last.version = v.date
	}
	switch {
	case r.reach != nil:
		v.releases = t.send(previous.releases, r)
	case !r.synchronizes():
	case r.ordering.Releases():
		v.summary.join(&t.view)
		t.tick()
	default:
		v.summary.join(&t.released)
	}
	return v, nil
}

func (e *Engine) fence(t *thread, cycle uint64, action *sim.Action, c *ir.FenceContract) {
	switch {
	case e.isLocal(&c.Scope):
	case e.options.Groups.Exist():
		e.synchronizeWithin(t, c.Ordering, *e.reachOf(t, *c))
	default:
		e.synchronize(t, c.Ordering)
	}
	if e.options.Observer != nil {
		e.observeOrdered(t, cycle, action, c.Ordering, sim.Linearization{})
	}
}

func (e *Engine) synchronize(t *thread, ordering ir.Ordering) {
	if ordering.Acquires() {
		t.view.join(&t.acquirable)
		t.acquirable.clear()
	}
	if ordering == ir.SeqCst {
		e.joinSeqCstOrder(t)
	}
	if ordering.Releases() {
		t.released.set(&t.view)
		t.tick()
	}
}

// joinSeqCstOrder is for a fence.
func (e *Engine) joinSeqCstOrder(t *thread) {
	e.now++
	t.view.fence = e.now
	e.fenced.join(&t.view)
	t.view.see(&e.fenced)
}
