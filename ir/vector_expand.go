package ir

import (
	"slices"

	"github.com/weft/weft/ir/arith"
)

// ExpandVectors returns k with each of its graphs expanded. k must be verified.
func (k *Kernel) ExpandVectors(portWidth int) *Kernel {
	expanded := &Kernel{Host: k.Host}
	for _, g := range k.Graphs {
		expanded.Graphs = append(expanded.Graphs, g.ExpandVectors(portWidth))
	}
	return expanded
}

// ExpandVectors returns a graph that means what g does, for memory ports of so many bytes, and in
// which each access has at most a word on each edge: g itself if it has no other. g must be verified.
//
//   - A vector that fits a word and has no mask becomes one access of an integer.
//   - A plain one that a port cannot take becomes an access for each lane, as in [Graph.ExpandLanes].
//   - Any other stays one access. It carries its first word as a scalar access would. The other
//     words and the mask pass through payload queues, which Put actors fill and Get actors empty.
//
// So a volatile or atomic access is never split, even if it is too wide.
func (g *Graph) ExpandVectors(portWidth int) *Graph {
	nextQueue := g.PayloadQueues() + 1
	return g.expand((*Actor).hasLanePorts, func(e *expander) []Input {
		switch v := e.vector.Vector; {
		case v.Words() == 1 && !v.Masked:
			return e.packed(0)
		case e.vector.Contract == Plain{} && (v.Bytes() > portWidth || portWidth == WordBytes):
			return e.split()
		default:
			first := nextQueue
			takes, gives := v.Queues(e.vector.Kind)
			nextQueue += takes + gives
			return e.packed(first)
		}
	})
}

// PayloadQueues returns the highest number of a payload queue that g uses, or 0.
func (g *Graph) PayloadQueues() (highest int) {
	for i := range g.Actors {
		highest = max(highest, g.Actors[i].Queue)
	}
	return highest
}

// split treats a vector access as a per-lane one.
func (e *expander) split() []Input {
	whole, v := e.vector, e.vector.Vector
	e.issued = e.sync(whole.Inputs)
	perLane := *whole
	perLane.Vector, perLane.Lanes, perLane.Inputs = Vector{}, v.Lanes, []Input{whole.Inputs[0]}
	for lane := 1; lane < v.Lanes; lane++ {
		address := e.compute(arith.Operation{Op: arith.Index, Type: arith.Ptr}, whole.Inputs[0], Word(uint64(lane)), Word(uint64(v.Lane.Bytes())))
		perLane.Inputs = append(perLane.Inputs, address)
	}
	last := len(whole.Inputs) - 1
	perLane.Inputs = append(perLane.Inputs, whole.Inputs[1:last]...)
	if !v.Masked {
		perLane.Inputs = append(perLane.Inputs, slices.Repeat([]Input{Word(1)}, v.Lanes)...)
	}
	e.vector = &perLane
	return e.lanes()
}

// packed makes one access to the lanes, packed into words. It needs no queue if there is only one word.
func (e *expander) packed(queue int) []Input {
	whole, v := e.vector, e.vector.Vector
	e.issued = whole.Inputs[slices.IndexFunc(whole.Inputs, Input.IsToken)]
	access := e.actor(whole.Kind, arith.Int(8*min(v.Bytes(), WordBytes)), whole.Inputs[0])
	access.Contract, access.Note = whole.Contract, whole.Note
	if queue != 0 {
		access.Type, access.Vector, access.Queue = arith.I64, v, queue
	}
	firsts, queued := e.packOperands(access.Type)
	before := []Input{whole.Inputs[len(whole.Inputs)-1]}
	for i, word := range queued {
		before = append(before, e.useQueue(Put, queue+i, word, e.paceFor(word)))
	}
	access.Inputs = append(append(access.Inputs, firsts...), e.sync(before))
	e.graph.Actors[e.id] = access
	if whole.Kind == Store {
		return []Input{e.own(0)}
	}

	words, others := []Input{e.own(0)}, []Input{e.own(1)}
	if whole.Kind == CmpXchg {
		others = append(others, e.own(2))
	}
	for i := range v.Words() - 1 {
		words = append(words, e.useQueue(Get, queue+len(queued)+i, e.own(0)))
	}
	outputs := append(e.unpack(words, access.Type), others...)
	if _, atomic := AccessOf(whole.Contract); atomic {
		// The results and done are published together.
		retired := words[len(words)-1]
		for port, t := range whole.Outputs() {
			outputs[port] = e.add(e.actor(After, t, retired, outputs[port]))
		}
	}
	return outputs
}

// packOperands returns the first word of each operand, and the words for the payload queues.
func (e *expander) packOperands(wordType arith.Type) (firsts, queued []Input) {
	v, inputs := e.vector.Vector, e.vector.Inputs
	rows := slices.Collect(slices.Chunk(inputs[1:len(inputs)-1], v.Lanes))
	var mask []Input
	if v.Masked {
		mask, rows = []Input{e.pack(rows[len(rows)-1], arith.I1, arith.I64)}, rows[:len(rows)-1]
	}
	for _, row := range rows {
		var words []Input
		for lanes := range slices.Chunk(row, WordBytes/v.Lane.Bytes()) {
			words = append(words, e.pack(lanes, v.Lane, wordType))
		}
		// The desired value comes after the expected one, but its queues come first.
		firsts, queued = append(firsts, words[0]), append(words[1:], queued...)
	}
	return firsts, append(queued, mask...)
}

// pack lays lanes side by side in a word, the first lowest.
func (e *expander) pack(lanes []Input, laneType, wordType arith.Type) Input {
	integer := arith.Int(laneType.Bits())
	var parts []Input
	for i, lane := range lanes {
		part := e.convert(arith.ZExt, e.convert(arith.Bitcast, lane, laneType, integer), integer, wordType)
		parts = append(parts, e.shift(arith.Shl, wordType, part, i*laneType.Bits()))
	}
	for len(parts) > 1 {
		parts = append(parts[2:], e.compute(arith.Operation{Op: arith.Or, Type: wordType}, parts[0], parts[1]))
	}
	return parts[0]
}

// unpack returns the lanes in some words.
func (e *expander) unpack(words []Input, wordType arith.Type) (lanes []Input) {
	v := e.vector.Vector
	integer := arith.Int(v.Lane.Bits())
	for lane := range v.Lanes {
		offset := lane * v.Lane.Bytes()
		shifted := e.shift(arith.LShr, wordType, words[offset/WordBytes], 8*(offset%WordBytes))
		lanes = append(lanes, e.convert(arith.Bitcast, e.convert(arith.Trunc, shifted, wordType, integer), integer, v.Lane))
	}
	return lanes
}

func (e *expander) useQueue(kind Kind, queue int, inputs ...Input) Input {
	actor := e.actor(kind, arith.I64, inputs...)
	actor.Queue = queue
	return e.add(actor)
}

// paceFor returns the ctrl of an actor whose only other input is this one.
func (e *expander) paceFor(in Input) Input {
	if in.IsToken() {
		return Word(0)
	}
	return e.issued
}

func (e *expander) shift(op arith.Op, t arith.Type, value Input, bits int) Input {
	if bits == 0 {
		return value
	}
	return e.compute(arith.Operation{Op: op, Type: t}, value, Word(uint64(bits)))
}

func (e *expander) convert(op arith.Op, value Input, from, to arith.Type) Input {
	if from == to {
		return value
	}
	return e.compute(arith.Operation{Op: op, Type: from, To: to}, value)
}

// compute applies an operation that cannot fail, also to static inputs.
func (e *expander) compute(operation arith.Operation, inputs ...Input) Input {
	if !slices.ContainsFunc(inputs, func(in Input) bool { return in.Kind != Immediate }) {
		var words [3]uint64
		for i, in := range inputs {
			words[i] = in.Value
		}
		word, _ := operation.Eval(words[0], words[1], words[2])
		return Word(word)
	}
	if !slices.ContainsFunc(inputs, func(in Input) bool { return in.IsToken() || in.Kind == replacement }) {
		inputs[0] = e.add(e.actor(Constant, operation.Operand(0), e.issued, inputs[0]))
	}
	actor := e.actor(Compute, operation.Result(), inputs...)
	actor.Operation = operation
	return e.add(actor)
}
