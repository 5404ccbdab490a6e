package rc11

import (
	"slices"

	"github.com/weft/weft/ir"
)

// This file is for a target whose scopes hold groups of tiles. A release and an acquire then
// synchronize only if each lies in the scope of the other, so one summary cannot stand for all
// releases. The seq_cst actions of all groups still share one order, which is more than they ask for.

// release is the summary of all releases with one reach.
type release struct {
	ir.Reach
	summary view
}

// releases is shared, and never changed.
type releases []*release

// with returns the list with one more release.
func (list releases) with(added *release) releases {
	place := slices.IndexFunc(list, func(known *release) bool { return known.Reach == added.Reach })
	if place < 0 {
		return append(slices.Clip(list), added)
	}
	if list[place] == added {
		return list
	}
	both := &release{Reach: added.Reach}
	both.summary.set(&list[place].summary)
	both.summary.join(&added.summary)
	return slices.Replace(slices.Clone(list), place, place+1, both)
}

func (e *Engine) reachOf(t *thread, contract ir.Contract) *ir.Reach {
	access, _ := ir.AccessOf(contract)
	return new(e.options.Groups.Reach(int(t.Thread), access.Scope))
}

// release returns a summary of all that t has done, and starts a new epoch.
func (t *thread) release(reach ir.Reach) *release {
	made := &release{Reach: reach}
	made.summary.set(&t.view)
	t.tick()
	return made
}

// send returns the releases in whose sequences a write is, given those of the version before it.
func (t *thread) send(previous releases, r *request) (sent releases) {
	if r.kind != ir.Store {
		sent = previous
	}
	if !r.synchronizes() {
		return sent
	}
	for _, fence := range t.scopedReleased {
		sent = sent.with(fence)
	}
	if r.ordering.Releases() {
		sent = sent.with(t.release(*r.reach))
	}
	return sent
}

// receive acquires those of some releases that it may, and keeps the others for a later fence.
func (t *thread) receive(sent releases, reach ir.Reach, acquires bool) {
	for _, release := range sent {
		if acquires && reach.Meets(release.Reach) {
			t.view.join(&release.summary)
		} else {
			t.scopedAcquirable = t.scopedAcquirable.with(release)
		}
	}
}

// synchronizeWithin is synchronize for a fence of some reach.
func (e *Engine) synchronizeWithin(t *thread, ordering ir.Ordering, reach ir.Reach) {
	if ordering.Acquires() {
		pending := t.scopedAcquirable
		t.scopedAcquirable = nil
		t.receive(pending, reach, true)
	}
	if ordering == ir.SeqCst {
		e.joinSeqCstOrder(t)
	}
	if ordering.Releases() {
		t.scopedReleased = t.scopedReleased.with(t.release(reach))
	}
}

// scopedUse is the last of one slot's reads or writes of an object with one reach.
type scopedUse struct {
	ir.Reach
	record
}

// compareScopes reports the races of an atomic access with those whose scopes do not meet its own.
func (e *Engine) compareScopes(t *thread, o *object, reach ir.Reach, access record) {
	for _, use := range o.scopedUses {
		if (use.stamp.writes() || access.stamp.writes()) && !reach.Meets(use.Reach) && !t.follows(use.stamp) {
			e.report(t, o.address, access, use.record)
		}
	}
	o.scopedUses = slices.DeleteFunc(o.scopedUses, func(use scopedUse) bool {
		return use.Reach == reach && use.stamp.slot() == t.slot && use.stamp.writes() == access.stamp.writes()
	})
	o.scopedUses = append(o.scopedUses, scopedUse{reach, access})
}
