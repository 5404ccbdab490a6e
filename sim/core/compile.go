package core

import (
	"github.com/weft/weft/internal/sim/caches"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/ir/ssa"
	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/internal/code"
	"github.com/weft/weft/sim/internal/native"
)

// body is a function as register code.
type body struct {
	native.Function
	threadLocals []threadLocal
	paramMasks   []uint64
	landed       [ssa.LandingResults]code.Register // see [layout.receiveLanding]
}

// threadLocal is a cell that holds the address of the running thread's copy of a global.
type threadLocal struct {
	cell   code.Register
	global int
}

// task is what the core must do when an instruction ends a run.
type task uint8

const (
	runInstr   task = iota
	makeAccess      // a load, a store, an atomic update or a fence
	makeCall
	freeLocals
	leaveFunction
	trap
	// pauseForCheck is for the guards that stop a run once a check is due.
	pauseForCheck
)

// site is what the core knows of an instruction that may end a run. The instructions before
// it that never do, or that are only its shortcut, have the same site.
type site struct {
	task task
	at   code.PC
	in   code.Instr
	// args and results are the registers that an Exit or a Return exchanges.
	args, results []code.Register
	resultMasks   []uint64  // of a call
	callee        *function // of a direct call
	function      *function
	pos           ir.Position
	instr         *ssa.Instr // nil at the start or the end of a block
	exit          *ssa.Exit  // nil but at the end of a block
	// unpaid is the cycles of the instructions before it in its straight run.
	unpaid uint64
	// patience is the half cycles from a load to the instruction that waits for it.
	patience uint64
	original *site     // nil unless it is in a copy of its block
	shared   *sim.Site // as strands know it; nil until needed
	// access is what each execution of a load, a store or an atomic has in common; nil until needed.
	access *sim.Action
	plain  *sim.PlainPlace // nil unless it is an access that the core does not wait for
	place  *sim.PlainPlace // plain, if the access may be made early
	timers
}

// describePlain sets plain, and unless the access is volatile also place, for a plain
// access to RAM. In a program without races, making such an access early changes no value.
func (s *site) describePlain() {
	if s.task != makeAccess || !overlaps(s.instr) {
		return
	}
	access := s.action()
	s.plain = &sim.PlainPlace{
		Site: access.Site, Size: uint64(access.Type.Bytes()), Write: access.Kind == ir.Store, Delay: s.unpaid, Patience: s.patience,
	}
	if !s.instr.Contract.(ir.Plain).Volatile {
		s.place = s.plain
	}
}

func (m *Machine) compile(f *function) *body {
	s := newSelector(f.Func, !m.mode.Compiles())
	d := s.selectInstructions()
	d.removeUnused()
	d.coalesce()
	d.time(newScheduler(s, &m.costs))
	b, sites := m.layOut(f, d)
	m.sites[f.id] = sites
	params := make([]arith.Type, len(f.Params))
	for i, param := range f.Params {
		params[i] = f.Values[param.Value].Type
		b.paramMasks = append(b.paramMasks, params[i].Mask())
	}
	b.Mode, b.ID, b.Address, b.Signature = m.mode, int32(f.id), f.address, m.signatureOf(params, f.Results)
	b.Cost = native.Room{Calls: 1, Bytes: int32(min(8*d.registers, maxStackBytes+1))}
	b.PlaceOf = func(pc code.PC) *sim.PlainPlace { return sites[pc].place }
	if m.hierarchy != nil {
		b.CacheSiteOf = func(pc code.PC) *caches.Site { return m.quickSite(sites[pc]) }
	}
	return b
}

func (m *Machine) signatureOf(args, results []arith.Type) code.Signature {
	var key []byte
	for _, types := range [][]arith.Type{args, {arith.None}, results} {
		for _, t := range types {
			key = append(key, byte(t))
		}
	}
	if m.signatures[string(key)] == 0 {
		m.signatures[string(key)] = code.Signature(len(m.signatures) + 1)
	}
	return m.signatures[string(key)]
}
