package system

import (
	"fmt"

	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/internal/sim/rc11"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/sim"
)

// maxRefusals is how often one action may be told to wait. A simulator that never admits it has stalled.
const maxRefusals = 100_000

// provider sends actions to the simulator.
type provider struct {
	link    *link
	space   *memory.Space
	devices map[memory.Address]bool // by first address
	refused map[sim.ThreadID]refusals
	seating seating
	tileOf  func(sim.ThreadID) int
	lastID  uint64
	now     uint64 // the cycle of the last request
}

// refusals is the history of the one action that a thread is waiting to have admitted.
type refusals struct {
	id    uint64
	count int
}

// notAdmitted is the error by which an action goes back to its strand, to be offered again.
type notAdmitted struct {
	until uint64
}

func (n notAdmitted) Error() string {
	return fmt.Sprintf("the system simulator does not admit the action before cycle %d", n.until)
}

func (p *provider) HasDevice(address memory.Address) bool {
	_, base, live := p.space.Find(address)
	return live && p.devices[base]
}

func (p *provider) Perform(thread sim.ThreadID, cycle uint64, action *sim.Action) (rc11.Answer, error) {
	pending, again := p.refused[thread]
	if !again {
		pending.id = p.newID()
	}
	delete(p.refused, thread)
	r := p.newRequest(pending.id, cycle, thread)
	given, err := p.exchange(r.describeAction(action), r, shapeOf(action))
	switch {
	case err != nil:
		return rc11.Answer{}, err
	case given.waits && pending.count == maxRefusals:
		return rc11.Answer{}, p.link.reject(fmt.Errorf("it has stalled, having refused the action %d times before", maxRefusals))
	case given.waits:
		p.refused[thread] = refusals{id: pending.id, count: pending.count + 1}
		return rc11.Answer{}, notAdmitted{until: given.cycle}
	}
	delay := max(given.cycle, action.Retires) - action.Retires
	outcome := sim.Outcome{Value: given.value, Success: given.success, Delay: delay}
	return rc11.Answer{Outcome: outcome, ID: r.id, Source: given.source}, nil
}

// move returns the cycle in which a range of bytes has gone through the memory system.
func (p *provider) move(thread sim.ThreadID, cycle uint64, address memory.Address, size uint64, write bool) (uint64, error) {
	r := p.newRequest(p.newID(), cycle, thread)
	given, err := p.exchange(r.describeRange(address, size, write), r, shape{})
	return given.cycle, err
}

func (p *provider) exchange(question string, r request, expected shape) (answer, error) {
	words, err := p.link.ask(question)
	if err != nil {
		return answer{}, err
	}
	given, err := parseAnswer(words, r, expected)
	if err != nil {
		return answer{}, p.link.reject(err)
	}
	return given, nil
}

func (p *provider) newID() uint64 {
	p.lastID++
	return p.lastID
}

func (p *provider) newRequest(id, cycle uint64, thread sim.ThreadID) request {
	p.now = max(p.now, cycle) // the cycles of requests never decrease
	return request{id: id, cycle: p.now, thread: thread, tile: p.tileOf(thread)}
}

func shapeOf(action *sim.Action) shape {
	s := shape{mayWait: true, hasVerdict: action.Kind == ir.CmpXchg}
	if action.Kind == ir.Fence {
		return s
	}
	_, plain := action.Contract.(ir.Plain)
	s.mayNameSource = !plain
	if action.Kind != ir.Store {
		s.valueBytes = action.Type.Bytes()
	}
	return s
}
