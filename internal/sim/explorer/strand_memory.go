package explorer

import (
	"fmt"
	"slices"

	"github.com/weft/weft/internal/sim/alignment"
	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/explore"
)

func (s *strand) Perform(action *sim.Action) (sim.Outcome, error) {
	if action.Payload != nil {
		return s.performVector(action)
	}
	if _, plain := action.Contract.(ir.Plain); plain && s.all.x.words == nil {
		return s.performPlainly(action)
	}
	reply, err := s.Operate(&Operation{Action: *action})
	return sim.Outcome{Value: reply.Value, Success: reply.Success && action.Kind == ir.CmpXchg}, err
}

func (s *strand) performPlainly(action *sim.Action) (outcome sim.Outcome, err error) {
	space, size := s.all.space, action.Type.Bytes()
	if err := s.Touch(action.Address, uint64(size), action.Kind == ir.Store, action.Site); err != nil {
		return outcome, err
	}
	if action.Kind == ir.Store {
		err = space.Store(action.Address, size, action.Operand)
	} else {
		outcome.Value, err = space.Load(action.Address, size)
		outcome.Value &= action.Type.Mask()
	}
	if err != nil {
		return outcome, &ir.Error{Pos: action.Site.Pos, Cause: err}
	}
	return outcome, nil
}

func (s *strand) Operate(o *Operation) (reply Reply, err error) {
	if err := s.stopIfSpinning(o.Site); err != nil {
		return reply, err
	}
	if err := s.checkAddress(o); err != nil {
		return reply, &ir.Error{Pos: o.Site.Pos, Cause: err}
	}
	next, shared := s.intentOf(o), isShared(o.Contract)
	// While there is no other thread, only a wait or a spurious failure needs the search.
	direct := s.all.x.words == nil && (!shared || (s.all.alone && !next.weak && !o.waitsOn(s.valueAt(o))))
	if direct {
		reply, err = s.operateDirectly(o)
	} else if shared || o.Kind != ir.Fence {
		err = s.take(&next)
		reply = s.reply
	}
	s.watcher.noteOperation(&next, reply)
	return reply, err
}

func (s *strand) intentOf(o *Operation) intent {
	next := intent{kind: actionStep, Operation: *o, blind: s.ignoresValue}
	if s.ignoresValue = false; o.Parties > 0 {
		next.anyOrder, next.blind = next.blind, false
	}
	if !isShared(o.Contract) {
		return next
	}
	access, _ := ir.AccessOf(o.Contract)
	next.ordering, next.failure = access.Ordering, ir.Monotonic
	if groups := &s.all.x.options.Groups; groups.Exist() {
		next.reach = new(groups.Reach(int(s.id), access.Scope))
	}
	if exchange, ok := o.Contract.(ir.CompareExchange); ok {
		next.failure, next.weak = exchange.Failure, exchange.Weak && s.watcher.allowsSpurious()
	}
	return next
}

// checkAddress blames the address first if it is outside any allocation, as a run does.
func (s *strand) checkAddress(o *Operation) error {
	if o.Kind == ir.Fence {
		return nil
	}
	atomic, _ := ir.AccessOf(o.Contract)
	space, size := s.all.space, o.size()
	s.all.enter(o.Address, size, manner{write: o.Kind != ir.Load, atomic: true}, o.Site)
	if err := space.Check(o.Address, size, false); err != nil && o.Kind != ir.Store {
		return err
	}
	if err := space.Check(o.Address, size, o.Kind != ir.Load); err != nil {
		return err
	}
	if !alignment.Holds(o.Address, size, atomic.Alignment) {
		return alignment.Explain(space, o.Address, size, atomic.Alignment)
	}
	return nil
}

// valueAt reads the object of an operation whose address has been checked.
func (s *strand) valueAt(o *Operation) (value datum) {
	value.low, _ = s.all.space.Load(o.Address, o.Type.Bytes())
	if value.low &= o.Type.Mask(); o.Wide {
		value.high, _ = s.all.space.Load(o.Address+wordBytes, wordBytes)
	}
	return value
}

// operateDirectly performs an operation as plain accesses.
func (s *strand) operateDirectly(o *Operation) (reply Reply, err error) {
	if o.Kind == ir.Fence {
		return reply, nil
	}
	var old datum
	if o.Kind != ir.Store {
		if err := s.Touch(o.Address, o.size(), false, o.Site); err != nil {
			return reply, err
		}
		b := s.all.blockAt(o.Address)
		if unwritten, _ := b.isUndefined(o.Address, o.size()); unwritten {
			return reply, b.explainUnwritten(o.Address, o.size(), o.Site)
		}
		old = s.valueAt(o)
		reply = Reply{Value: old.low, High: old.high, Success: o.Kind != ir.Load && o.succeeds(old)}
		reply.changed = reply.Success && o.written(old) != old
	}
	if o.Kind == ir.Store || reply.Success {
		if err = s.touch(access{site: o.Site, address: o.Address, size: o.size(), write: true}); err == nil {
			s.all.storeAtomic(o, o.written(old))
		}
	}
	return reply, err
}

// Touch leaves bytes outside any allocation to the caller, whose own access fails.
func (s *strand) Touch(address memory.Address, size uint64, write bool, site *sim.Site) error {
	if write && s.all.alone {
		s.NoteEffect()
	}
	return s.touch(access{site: site, address: address, size: size, write: write})
}

func (s *strand) touch(a access) error {
	if s.unwinding {
		return nil
	}
	r := s.all
	if b := r.enter(a.address, a.size, manner{write: a.write}, a.site); b != nil {
		s.watcher.noteAccess(r.touch(b, a))
	}
	if r.touched > maxWords {
		return s.take(&intent{kind: boundStep, Operation: at(a.site), bound: explore.MemoryBound})
	}
	return nil
}

func (s *strand) StoreHandle(address memory.Address, handle uint64, site *sim.Site) error {
	if err := s.touch(access{site: site, address: address, size: wordBytes, write: true, early: true}); err != nil {
		return err
	}
	return s.all.space.Store(address, wordBytes, handle)
}

func (s *strand) Allocated(base memory.Address, allocation memory.Allocation) {
	if s.unwinding {
		return
	}
	b := s.all.allocate(base, allocation)
	b.owner, b.bornAt = &s.watcher, s.watcher.changeCount()
	s.watcher.noteChange(b)
	if allocation.Kind == memory.Stack {
		b.blank()
		s.locals = append(s.locals, base)
	}
}

func (s *strand) Freeing(base memory.Address, site *sim.Site) {
	if s.unwinding {
		return
	}
	b := s.all.enter(base, 0, manner{write: true}, site)
	if b == nil || b.base != base {
		return
	}
	s.all.changeLife(b, site)
	b.live = false
	s.watcher.noteChange(b)
	if place := slices.Index(s.locals, base); place >= 0 {
		s.locals = slices.Delete(s.locals, place, place+1)
	}
}

func (*strand) Forget(memory.Address, uint64) {}

func (s *strand) Blank(base memory.Address) {
	if b := s.all.blockAt(base); b != nil && !s.unwinding {
		b.blank()
	}
}

// holder returns the live block that has all of some bytes, or nil.
func (s *strand) holder(address memory.Address, size uint64) *block {
	if b := s.all.blockAt(address); b != nil && b.holds(address, size) {
		return b
	}
	return nil
}

func (s *strand) Spoil(address memory.Address, size uint64, site *sim.Site) error {
	err := s.Touch(address, size, true, site)
	if b := s.holder(address, size); b != nil {
		b.define(address, size, false)
	}
	return err
}

func (s *strand) Copied(to, from memory.Address, size uint64) {
	target, source := s.holder(to, size), s.holder(from, size)
	if target == nil || source == nil {
		return
	}
	// Where the two overlap, the copy has already given the source a value.
	switch wholly, partly := source.isUndefined(from, size); {
	case wholly:
		target.define(to, size, false)
	case partly && target != source:
		for offset := range size {
			if lacks, _ := source.isUndefined(from+offset, 1); lacks {
				target.define(to+offset, 1, false)
			}
		}
	}
}

func (s *strand) Use(address memory.Address, size uint64, site *sim.Site) error {
	b := s.holder(address, size)
	if b == nil {
		return nil
	}
	if unwritten, _ := b.isUndefined(address, size); !unwritten {
		return nil
	}
	if err := s.Touch(address, size, false, site); err != nil {
		return err
	}
	return b.explainUnwritten(address, size, site)
}

func (b *block) explainUnwritten(address memory.Address, size uint64, site *sim.Site) error {
	return &ir.Error{Pos: site.Pos, Cause: fmt.Errorf(
		"%d-byte read at offset %d of %s, which is uninitialised or has been destroyed", size, address-b.base, b.Allocation)}
}
