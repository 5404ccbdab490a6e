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

// fireAtomic fires any memory actor whose contract is not plain.
func (a *actor) fireAtomic() (result outcome) {
	for a.allReady() {
		if a.out[0].full() || a.out[1].full() {
			return result | outOfRoom
		}
		time := a.tick(a.awaitCtrl(a.arrivals()))
		old, success, err := linearize(a.space, a.source, a.takeOperands())
		if err != nil {
			return a.fail(err)
		}
		a.out[0].put(old, time)
		a.out[1].put(arith.Bool(success), time)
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
