package audit

import (
	"errors"
	"fmt"
	"slices"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/consistency"
	"github.com/weft/weft/sim/trace"
)

type objectKey struct{ address, size uint64 }

// object is one life of an atomic object, from an initial version to the next.
type object struct {
	initial, last *event   // the ends of the modification order
	accesses      []*event // in the order of their lines
}

// seqCstOrder identifies one seq_cst order: a scope, its group of tiles and, if it is local, its thread.
type seqCstOrder struct {
	scope  ir.Scope
	group  ir.Group
	thread sim.ThreadID
}

func (x *Execution) initialize(e *event, value value) {
	o := &object{initial: e, last: e}
	e.ordered = &ordered{object: o, value: value}
	x.objects = append(x.objects, o)
	x.current[objectKey{e.address, e.size}] = o
}

func (x *Execution) addAction(t *thread, e *event, line *trace.Event) error {
	ordering, scope, err := effectiveContract(line)
	if err != nil {
		return err
	}
	if err := checkFields(line, ordering); err != nil {
		return err
	}
	e.reads, e.writes = line.Read != nil, line.Written != nil
	if ordering == plain {
		return nil
	}
	local := scope.Kind == ir.SingleThreadScope ||
		scope.Kind == ir.TargetScope && slices.Contains(x.header.LocalScopes, scope.Key)
	e.ordered = &ordered{ordering: ordering, local: local, reach: x.header.Groups.Reach(int(e.thread), scope)}
	if ordering == ir.SeqCst {
		if err := x.addSeqCst(e, scope, line.SeqCstPredecessor); err != nil {
			return err
		}
	}
	if line.Operation == trace.Fence {
		x.addFence(t, e)
		return nil
	}
	return x.addAtomic(t, e, line)
}

func (x *Execution) addSeqCst(e *event, scope ir.Scope, predecessor *trace.Reference) error {
	order := seqCstOrder{scope: scope, group: e.reach.Group}
	if !slices.Contains(x.groups, order.group) {
		x.groups = append(x.groups, order.group)
	}
	if e.local {
		order.thread = e.thread
	}
	tail := x.seqCstTails[order]
	x.seqCstTails[order] = e
	switch {
	case tail == nil && predecessor != nil:
		return errors.New("fields: the first seq_cst action of its scope has a sequentially_consistent_predecessor")
	case tail != nil && (predecessor == nil || predecessor.String() != tail.name):
		return fmt.Errorf("fields: sequentially_consistent_predecessor must be %s", tail)
	default:
		return nil
	}
}

func (x *Execution) addFence(t *thread, e *event) {
	if e.local {
		return
	}
	if e.ordering.Acquires() {
		pending := t.pending
		t.pending = nil
		t.receive(e, pending)
	}
	if e.ordering.Releases() {
		t.releaseFences = withRelease(t.releaseFences, e)
	}
	if e.ordering == ir.SeqCst {
		c := x.chains[e.chain]
		c.fences[e.reach.Group] = append(c.fences[e.reach.Group], e)
	}
}

func (e *event) synchronizes() bool { return !e.local && e.ordering != ir.Unordered }

func (x *Execution) addAtomic(t *thread, e *event, line *trace.Event) error {
	e.object = x.current[objectKey{e.address, e.size}]
	if e.object == nil {
		return fmt.Errorf("fields: the %d-byte object at %#x has no initial value", e.size, e.address)
	}
	e.object.accesses = append(e.object.accesses, e)
	if e.reads {
		if err := x.addRead(t, e, line); err != nil {
			return err
		}
	}
	if e.writes {
		return x.addWrite(t, e, line)
	}
	return nil
}

func (x *Execution) addRead(t *thread, e *event, line *trace.Event) (err error) {
	if e.source, err = x.version(e.object, line.ReadsFrom); err != nil {
		return fmt.Errorf("reads_from: %w", err)
	}
	if err := checkValues(line, e.source); err != nil {
		return err
	}
	if e.synchronizes() {
		t.receive(e, e.source.releases)
	}
	return nil
}

// receive synchronizes e with each of the releases that it acquires, and keeps the others for a later fence.
func (t *thread) receive(e *event, releases []*event) {
	var acquired []*event
	for _, release := range releases {
		if e.ordering.Acquires() && e.reach.Meets(release.reach) {
			acquired = append(acquired, release)
		} else {
			t.pending = withRelease(t.pending, release)
		}
	}
	t.synchronize(e, acquired...)
}

func (x *Execution) addWrite(t *thread, e *event, line *trace.Event) error {
	previous, err := x.version(e.object, line.ModificationPredecessor)
	if err != nil {
		return fmt.Errorf("modification_predecessor: %w", err)
	}
	if e.reads && previous != e.source {
		return fmt.Errorf("atomicity: it reads %s but follows %s", e.source, previous)
	}
	if previous.next != nil && previous.next.reads {
		return fmt.Errorf("atomicity: it comes between %s and %s, which updated that", previous, previous.next)
	}
	e.value, e.next, previous.next = valuesOf(line).written, previous.next, e
	if e.buried = e.next != nil; !e.buried {
		e.object.last = e
	}

	if e.reads {
		e.releases = previous.releases
	}
	if !e.synchronizes() {
		return nil
	}
	for _, fence := range t.releaseFences {
		e.releases = withRelease(e.releases, fence)
	}
	if e.ordering.Releases() {
		e.releases = withRelease(e.releases, e)
	}
	return nil
}

// version returns the write to o that a relation field names.
func (x *Execution) version(o *object, reference *trace.Reference) (*event, error) {
	write := o.initial
	if !reference.Initial {
		write = x.named[reference.String()]
	}
	switch {
	case write == nil:
		return nil, fmt.Errorf("no earlier action is named %s", reference)
	case write != o.initial && (!write.writes || write.ordered == nil || write.object != o):
		return nil, fmt.Errorf("%s is not an atomic write of the same object", write)
	case x.header.Memory == consistency.Strong && write != o.last:
		return nil, fmt.Errorf("under strong memory it must be the newest write, %s", o.last)
	default:
		return write, nil
	}
}
