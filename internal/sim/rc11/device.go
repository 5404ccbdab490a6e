package rc11

import (
	"errors"

	"github.com/weft/weft/internal/sim/alignment"
	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/sim"
)

// register is an atomic object of a device.
type register struct {
	address memory.Address
	size    uint64
}

// atomicAtDevice lets the device decide what an atomic access reads. The engine keeps the register's
// newest write, so that an acquire can synchronize with it.
func (e *Engine) atomicAtDevice(t *thread, cycle uint64, action *sim.Action, r *request) (sim.Outcome, error) {
	at := register{action.Address, action.Size()}
	if e.options.Provider != nil && e.options.Provider.HasDevice(at.address) {
		return sim.Outcome{}, faultAt(action.Site, errors.New("the devices of a system simulator accept no atomic access")).
			WithRemedy("use a volatile one that is not atomic")
	}
	if _, _, live := e.space.Find(at.address); live && !alignment.Holds(at.address, at.size, r.alignment) {
		return sim.Outcome{}, faultAt(action.Site, alignment.Explain(e.space, at.address, at.size, r.alignment))
	}
	outcome, err := e.options.Devices.Perform(t.Thread, cycle, action)
	if err != nil {
		return sim.Outcome{}, faultAt(action.Site, err)
	}
	o := e.registers[at]
	if o == nil {
		o = &object{address: at.address, size: at.size}
		e.registers[at] = o
		e.initialize(t, cycle, o, outcome.Value, 0)
	} else if r.kind != ir.Store && !o.holds(outcome.Value) {
		e.followDevice(t, cycle, o, outcome.Value)
	}
	d := decision{position: len(o.versions) - 1, ordering: r.ordering, writes: r.kind != ir.Load}
	if r.kind == ir.CmpXchg && !outcome.Success {
		d.ordering, d.writes = r.failure, false
	}
	return e.linearize(t, cycle, action, r, o, d)
}

// followDevice is for a register whose value the device has changed. Like an update, that keeps what was released.
func (e *Engine) followDevice(t *thread, cycle uint64, o *object, value uint64) {
	var summary view
	summary.set(&o.newest().summary)
	released := o.newest().releases
	e.initialize(t, cycle, o, value, 0)
	o.newest().summary, o.newest().releases = summary, released
}
