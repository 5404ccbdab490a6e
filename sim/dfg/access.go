package dfg

import (
	"encoding/binary"

	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/internal/memtime"
)

func (a *actor) fireLoad() (result outcome) {
	in, out := a.in[:2], &a.out[0]
	for in[0].ready() && in[1].ready() {
		if out.full() {
			return result | outOfRoom
		}
		address, ctrl := in[0].take(), in[1].take()
		time := a.tick(a.awaitCtrl(address.time, ctrl.time))
		a.address = address.value
		result = gaveFirst
		if bytes := a.space.Readable(address.value); len(bytes) >= 8 {
			out.put(binary.LittleEndian.Uint64(bytes)&a.mask, time)
			continue
		}
		if a.source.Speculation == ir.Guess {
			out.put(memtime.Guess(a.space, address.value, a.size)&a.mask, time)
			continue
		}
		value, err := a.space.Load(address.value, a.size)
		if err != nil {
			return a.fail(err)
		}
		out.put(value&a.mask, time)
	}
	return result
}

func (a *actor) fireStore() (result outcome) {
	in, out, size := a.in[:3], &a.out[0], a.size
	for in[0].ready() && in[1].ready() && in[2].ready() {
		if out.full() {
			return result | outOfRoom
		}
		address, stored, ctrl := in[0].take(), in[1].take(), in[2].take()
		out.put(0, a.tick(a.awaitCtrl(max(address.time, stored.time), ctrl.time)))
		result = gaveFirst
		switch bytes := a.space.Writable(address.value); {
		case size == 4 && len(bytes) >= 4:
			binary.LittleEndian.PutUint32(bytes, uint32(stored.value))
		case size == 8 && len(bytes) >= 8:
			binary.LittleEndian.PutUint64(bytes, stored.value)
		case size == 1 && len(bytes) >= 1:
			bytes[0] = byte(stored.value)
		default:
			if err := a.space.Store(address.value, size, stored.value); err != nil {
				return a.fail(err)
			}
		}
	}
	return result
}

// access is how an actor reaches memory, unless it is a plain load or store of one word and has no port.
type access struct {
	sim.Action
	memory    memtime.Memory
	gathering *memtime.Gathering // nil unless it uses payload queues
	// acknowledgement is the cycles that it waits to hear that it is visible.
	acknowledgement uint64
}

// prepareAccesses sends every access to the memory of a thread that is alone.
func (e *Engine) prepareAccesses(options Options) {
	queues, alone := memtime.Queues{}, &memtime.Private{Space: e.space}
	for i := range e.actors {
		source := e.actors[i].source
		if !source.Kind.AccessesMemory() {
			continue
		}
		a := &access{Action: sim.Action{Kind: source.Kind, Contract: source.Contract, Type: source.Type, MMIO: source.MMIO, Beat: source.Beat()}}
		a.acknowledgement = arith.Bool(options.Acknowledges && ir.Publishes(source.Kind, source.Contract))
		if source.Vector.IsSet() {
			a.Payload = sim.NewPayload(source.Vector)
		}
		if source.Queue != 0 {
			a.gathering = queues.Gathering(&a.Action, source.Queue)
		}
		a.sendTo(alone)
		e.actors[i].access = a
	}
}

func (a *access) sendTo(memory memtime.Memory) {
	if a.memory = memory; a.gathering != nil {
		a.gathering.Memory, a.memory = memory, a.gathering
	}
}

// perform makes an access whose results would appear at some time, and gives them.
func (a *actor) perform(time uint64) error {
	setOperands(&a.access.Action, a.takeOperands())
	given, err := memtime.Perform(a.access.memory, &a.access.Action)
	if err != nil {
		return err
	}
	time += a.retirement.Retire(time, given.Delay+a.access.acknowledgement)
	a.out[0].put(given.Value, time)
	a.out[1].put(arith.Bool(given.Success), time)
	return nil
}

// fireAlone fires any memory actor that has no port.
func (a *actor) fireAlone() (result outcome) {
	for a.allReady() {
		if a.out[0].full() || a.out[1].full() {
			return result | outOfRoom
		}
		if err := a.perform(a.tick(a.awaitCtrl(a.arrivals()))); err != nil {
			return a.fail(err)
		}
		result = gaveBoth
	}
	return result
}

func (a *actor) takeOperands() (operands [4]uint64) {
	for i := range a.in {
		operands[i] = a.in[i].take().value
	}
	a.address = operands[0]
	return operands
}

// linearize gives an atomic access or a fence its effect, in a program with one thread.
func linearize(space *memory.Space, source *ir.Actor, operands [4]uint64) (old uint64, success bool, err error) {
	action := sim.Action{Kind: source.Kind, Contract: source.Contract, Type: source.Type}
	setOperands(&action, operands)
	outcome, err := memtime.Perform(&memtime.Private{Space: space}, &action)
	return outcome.Value, outcome.Success, err
}
