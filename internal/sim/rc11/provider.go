package rc11

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/weft/weft/internal/sim/alignment"
	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/consistency"
)

// Provider performs actions in the engine's place, on memory that it holds itself. The
// engine then chooses nothing and supplies no value. It remembers the last writes of atomic
// objects only to check the answers, to find races and to tell the observer.
type Provider interface {
	// Perform linearizes an action that does not fault, unless it returns an error.
	Perform(thread sim.ThreadID, cycle uint64, action *sim.Action) (Answer, error)
	// HasDevice reports whether an address is one of the provider's own devices'.
	HasDevice(address memory.Address) bool
}

// Answer is what a [Provider] has made of an action.
type Answer struct {
	sim.Outcome
	// ID is the provider's name for the action. It is not 0.
	ID uint64
	// Source is the ID of the write that an atomic access read or directly follows, or 0
	// for the object's initial value. Nil means the newest write.
	Source *uint64
}

// providedVersions is how many versions of an object a provider may choose from under the weak model.
const providedVersions = 64

// ask returns the provider's answer, and the action as it then retires.
func (e *Engine) ask(t *thread, cycle uint64, action *sim.Action) (Answer, *sim.Action, error) {
	answer, err := e.options.Provider.Perform(t.Thread, cycle, action)
	answer.Value &= action.Type.Mask()
	delayed := *action
	delayed.Retires += answer.Delay
	return answer, &delayed, err
}

func (e *Engine) providedPlain(t *thread, cycle uint64, action *sim.Action, volatile bool) (sim.Outcome, error) {
	size, writes := uint64(action.Type.Bytes()), action.Kind == ir.Store
	if action.MMIO && !e.options.Provider.HasDevice(action.Address) {
		return e.accessDevice(t, cycle, action)
	}
	if err := e.space.Check(action.Address, size, writes); err != nil && !action.MMIO {
		return sim.Outcome{}, faultAt(action.Site, err)
	}
	answer, action, err := e.ask(t, cycle, action)
	switch {
	case err != nil:
		return sim.Outcome{}, faultAt(action.Site, err)
	case action.MMIO: // takes no part in races
	case writes:
		e.access(t, action.Address, size, plainWrite, action.Site)
		e.shadow.overwrite(action.Address, size, nil)
	default:
		e.access(t, action.Address, size, plainRead, action.Site)
	}
	if e.observesPlain || (volatile || action.MMIO) && e.options.Observer != nil {
		e.observePlain(t, cycle, action, answer.Value)
	}
	return answer.Outcome, nil
}

func (e *Engine) providedFence(t *thread, cycle uint64, action *sim.Action, c *ir.FenceContract) (sim.Outcome, error) {
	answer, action, err := e.ask(t, cycle, action)
	if err != nil {
		return sim.Outcome{}, faultAt(action.Site, err)
	}
	e.fence(t, cycle, action, c)
	return answer.Outcome, nil
}

func (e *Engine) providedAtomic(t *thread, cycle uint64, action *sim.Action, r *request) (sim.Outcome, error) {
	o, err := e.providedObject(t, cycle, action, r)
	if err != nil {
		return sim.Outcome{}, faultAt(action.Site, err)
	}
	answer, action, err := e.ask(t, cycle, action)
	if err != nil {
		return sim.Outcome{}, faultAt(action.Site, err)
	}
	d, err := e.judge(t, o, action, r, answer)
	if err != nil {
		return sim.Outcome{}, faultAt(action.Site, fmt.Errorf(
			"the system simulator's answer to action %d (%s) breaks the memory model: %w", answer.ID, action.Contract, err))
	}
	if _, err := e.linearize(t, cycle, action, r, o, d); err != nil {
		return sim.Outcome{}, err
	}
	if !d.writes {
		return answer.Outcome, nil
	}
	written := o.versions[slices.IndexFunc(o.versions, func(v *version) bool { return v.date == e.now })]
	written.providerID = answer.ID
	e.shadow.overwrite(o.address, o.size, o)
	if written == o.newest() && r.kind == ir.AtomicRMW && isNaN(action.Type, written.value) {
		// LLVM leaves the bits of a NaN open, but a trace must agree with memory.
		err = e.space.Store(o.address, int(o.size), written.value)
	}
	return answer.Outcome, err
}

func isNaN(t arith.Type, word uint64) bool { return t.IsFloat() && math.IsNaN(t.Float(word)) }

// providedObject is objectFor, but reads memory only to start a modification order. A
// provider that loses a write is therefore caught.
func (e *Engine) providedObject(t *thread, cycle uint64, action *sim.Action, r *request) (*object, error) {
	address, size := action.Address, uint64(action.Type.Bytes())
	if err := e.space.Check(address, size, r.kind != ir.Load); err != nil {
		return nil, err
	}
	if !alignment.Holds(address, size, r.alignment) {
		return nil, alignment.Explain(e.space, address, size, r.alignment)
	}
	o := e.shadow.object(t, address, size)
	if len(o.versions) > 0 {
		return o, nil
	}
	value, err := e.space.Load(address, int(size))
	if err == nil {
		e.initialize(t, cycle, o, value, 0)
	}
	return o, err
}

// judge turns an answer into a decision, if it is one that the engine could have made.
func (e *Engine) judge(t *thread, o *object, action *sim.Action, r *request, answer Answer) (decision, error) {
	d := decision{position: len(o.versions) - 1, ordering: r.ordering, writes: r.kind != ir.Load}
	if answer.Source != nil {
		d.position = slices.IndexFunc(o.versions, func(v *version) bool { return v.providerID == *answer.Source })
	}
	switch {
	case d.position >= 0:
	case e.options.Model == consistency.Strong:
		return d, fmt.Errorf("its source is %d and not the newest write, which only weak memory allows", *answer.Source)
	default:
		return d, fmt.Errorf("its source, %d, is not among the object's last %d writes", *answer.Source, providedVersions)
	}

	source := o.versions[d.position]
	if r.kind != ir.Store && answer.Value != source.value {
		return d, fmt.Errorf("it reads %#x, but %s is %#x", answer.Value, source.describe(), source.value)
	}
	if r.kind == ir.CmpXchg {
		matches := source.value == action.Expected&action.Type.Mask()
		switch {
		case answer.Success && !matches:
			return d, fmt.Errorf("it succeeds on %#x, which it does not expect", source.value)
		case !answer.Success && matches && !r.weak:
			return d, fmt.Errorf("it fails on the %#x that it expects", source.value)
		case !answer.Success:
			d.ordering, d.writes, d.spurious = r.failure, false, matches
		}
	}

	if d.position < e.floor(t, o, d.ordering == ir.SeqCst && !r.local) {
		return d, fmt.Errorf("%s is older than a write that the thread must see", source.describe())
	}
	if d.writes && o.sealed(d.position) {
		return d, errors.New("it comes between an update and the write that the update read")
	}
	return d, nil
}

func (v *version) describe() string {
	if v.providerID == 0 {
		return "the initial value"
	}
	return fmt.Sprintf("the value of action %d", v.providerID)
}
