package memtime

import (
	"errors"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/sim"
)

func (p *Private) performVector(action *sim.Action) (sim.Outcome, error) {
	payload := action.Payload
	if action.Kind == ir.Store {
		return sim.Outcome{}, payload.Store(p.Space, action.Address)
	}
	err := payload.Load(p.Space, action.Address)
	outcome := sim.Outcome{Value: payload.Read.Word(0)}
	if err != nil || action.Kind == ir.Load {
		return outcome, err
	}
	if written, writes := action.WrittenPair(payload.Read.Pair()); writes {
		outcome.Success, err = action.Kind == ir.CmpXchg, p.Space.Write(action.Address, sim.PairOf(written))
	}
	return outcome, err
}

// Queues holds the payload queues of one configuration, by number.
type Queues map[int]*payloadQueue

type payloadQueue struct {
	words []uint64
	taken int // of words
}

func (q *payloadQueue) put(word uint64) {
	if q.taken > len(q.words)/2 {
		q.words, q.taken = append(q.words[:0], q.words[q.taken:]...), 0
	}
	q.words = append(q.words, word)
}

func (q *payloadQueue) isEmpty() bool { return q.taken == len(q.words) }

func (q *payloadQueue) take() uint64 {
	q.taken++
	return q.words[q.taken-1]
}

// Gathering is the [Memory] of one instruction that uses payload queues. It performs a put or a get
// itself. For a vector access it fills the payload from the queues, and the queues from what is read.
type Gathering struct {
	Memory
	takes, gives []*payloadQueue
}

// Gathering returns the memory for an action whose queues count from first. The caller must set its Memory.
func (all Queues) Gathering(action *sim.Action, first int) *Gathering {
	takes, gives := 1, 0
	switch {
	case action.Kind == ir.Put:
		takes, gives = 0, 1
	case action.Payload != nil:
		takes, gives = action.Payload.Queues(action.Kind)
	}
	var queues []*payloadQueue
	for number := first; number < first+takes+gives; number++ {
		if all[number] == nil {
			all[number] = new(payloadQueue)
		}
		queues = append(queues, all[number])
	}
	return &Gathering{takes: queues[:takes], gives: queues[takes:]}
}

// Perform implements [Memory].
func (g *Gathering) Perform(action *sim.Action) (sim.Outcome, error) {
	for _, queue := range g.takes {
		if queue.isEmpty() {
			return sim.Outcome{}, errors.New("a payload queue is empty: the actor that takes from it does not wait for the one that fills it")
		}
	}
	switch action.Kind {
	case ir.Put:
		g.gives[0].put(action.Operand)
		return sim.Outcome{}, nil
	case ir.Get:
		return sim.Outcome{Value: g.takes[0].take()}, nil
	}
	g.fill(action)
	outcome, err := g.Memory.Perform(action)
	for i, queue := range g.gives {
		queue.put(action.Payload.Read.Word(1 + i))
	}
	return outcome, err
}

// fill takes the words in the order of [ir.Vector.Queues].
func (g *Gathering) fill(action *sim.Action) {
	payload, queues := action.Payload, g.takes
	gather := func(into sim.Lanes, first uint64) {
		into.SetWord(0, first)
		for i := 1; i < payload.Words(); i++ {
			into.SetWord(i, queues[0].take())
			queues = queues[1:]
		}
	}
	if action.Kind != ir.Load {
		gather(payload.Operand, action.Operand)
	}
	if action.Kind == ir.CmpXchg {
		gather(payload.Expected, action.Expected)
	}
	if payload.Masked {
		payload.SetMask(queues[0].take())
	}
}
