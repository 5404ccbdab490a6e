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
//   - A plain one that a port cannot take becomes such an access for each of its words. If it has a
//     mask, it becomes one for each lane, as in [Graph.ExpandLanes].
//   - Any other stays one access. It carries its first word as a scalar access would. The other
//     words and the mask pass through payload queues, which Put actors fill and Get actors empty.
//
// So a volatile or atomic access is never split, even if it is too wide.
func (g *Graph) ExpandVectors(portWidth int) *Graph {
	nextQueue := g.PayloadQueues() + 1
	return g.expand((*Actor).hasLanePorts, func(e *expander) []Input {
		v := e.vector.Vector
		mustSplit := e.vector.Contract == Plain{} && (v.Bytes() > portWidth || portWidth == WordBytes)
		switch {
		case v.Masked && mustSplit:
			return e.splitIntoLanes()
		case mustSplit, v.Words() == 1 && !v.Masked:
			return e.splitIntoWords()
		default:
			first := nextQueue
			takes, gives := v.Queues(e.vector.Kind)
			nextQueue += takes + gives
			return e.packed(first)
		}
	})
}

// ExpandForIdealPorts returns g as the graph simulator runs it, on ports that take any vector.
func (g *Graph) ExpandForIdealPorts() *Graph { return g.ExpandLanes().ExpandVectors(MaxVectorBytes) }

// PayloadQueues returns the highest number of a payload queue that g uses, or 0.
func (g *Graph) PayloadQueues() (highest int) {
	for i := range g.Actors {
		highest = max(highest, g.Actors[i].Queue)
	}
	return highest
}

// splitIntoLanes treats a masked access as a per-lane one.
func (e *expander) splitIntoLanes() []Input {
	whole, v := e.vector, e.vector.Vector
	e.issued = e.sync(whole.Inputs)
	perLane := *whole
	perLane.Vector, perLane.Lanes, perLane.Inputs = Vector{}, v.Lanes, nil
	for lane := range v.Lanes {
		perLane.Inputs = append(perLane.Inputs, e.addressAt(lane*v.Lane.Bytes()))
	}
	perLane.Inputs = append(perLane.Inputs, whole.Inputs[1:]...)
	e.vector = &perLane
	return e.lanes()
}

// splitIntoWords gives each word of a load or a store an access. No output comes before all have finished.
func (e *expander) splitIntoWords() []Input {
	whole, v := e.vector, e.vector.Vector
	e.issued = whole.Inputs[slices.IndexFunc(whole.Inputs, Input.IsToken)]
	beats := make([]Actor, v.Words())
	for i := range beats {
		beats[i] = e.actor(whole.Kind, v.wordType(i), e.addressAt(i*WordBytes))
		beats[i].Contract, beats[i].Note, beats[i].Lane = whole.Contract, whole.Note, &Lane{Of: e.id, Index: i, Whole: v}
		if whole.Kind == Store {
			beats[i].Inputs = append(beats[i].Inputs, e.pack(e.lanesOfWord(i), v.Lane, beats[i].Type))
		}
	}
	ctrl := e.ctrlOfBeats(beats)
	words := make([]Input, len(beats))
	for i, beat := range beats {
		if beat.Inputs = append(beat.Inputs, ctrl); i == 0 {
			e.graph.Actors[e.id], words[0] = beat, e.own(0)
		} else {
			words[i] = e.add(beat)
		}
	}
	if whole.Kind == Store {
		return []Input{e.sync(words)}
	}
	if len(words) == 1 {
		return append(e.unpack(words), e.own(1))
	}
	retired := e.sync(words)
	for i, word := range words {
		words[i] = e.add(e.actor(After, beats[i].Type, retired, word))
	}
	return append(e.unpack(words), retired)
}

// lanesOfWord returns the inputs of a store that lie in one of its words.
func (e *expander) lanesOfWord(index int) []Input {
	v := e.vector.Vector
	perWord := WordBytes / v.Lane.Bytes()
	return e.vector.Inputs[1:][index*perWord : min((index+1)*perWord, v.Lanes)]
}

// ctrlOfBeats returns a ctrl that makes each beat wait for the operands of all. The order of two
// accesses may rest on any one operand of the second.
func (e *expander) ctrlOfBeats(beats []Actor) Input {
	ctrl := e.vector.Inputs[len(e.vector.Inputs)-1]
	if e.vector.Kind == Load || len(beats) == 1 {
		return ctrl
	}
	awaited := []Input{ctrl}
	for i := range beats {
		awaited = append(awaited, beats[i].Inputs[1])
	}
	return e.sync(awaited)
}

// addressAt returns the address of the vector's byte at an offset.
func (e *expander) addressAt(offset int) Input {
	if offset == 0 {
		return e.vector.Inputs[0]
	}
	return e.compute(arith.Operation{Op: arith.Index, Type: arith.Ptr}, e.vector.Inputs[0], Word(uint64(offset)), Word(1))
}

// packed makes one access, whose words after the first pass through the payload queues from queue on.
func (e *expander) packed(queue int) []Input {
	whole, v := e.vector, e.vector.Vector
	e.issued = whole.Inputs[slices.IndexFunc(whole.Inputs, Input.IsToken)]
	access := e.actor(whole.Kind, arith.I64, whole.Inputs[0])
	access.Contract, access.Note, access.Vector, access.Queue = whole.Contract, whole.Note, v, queue
	firsts, queued := e.packOperands()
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
	outputs := append(e.unpack(words), others...)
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
func (e *expander) packOperands() (firsts, queued []Input) {
	v, inputs := e.vector.Vector, e.vector.Inputs
	rows := slices.Collect(slices.Chunk(inputs[1:len(inputs)-1], v.Lanes))
	var mask []Input
	if v.Masked {
		mask, rows = []Input{e.pack(rows[len(rows)-1], arith.I1, arith.I64)}, rows[:len(rows)-1]
	}
	for _, row := range rows {
		var words []Input
		for lanes := range slices.Chunk(row, WordBytes/v.Lane.Bytes()) {
			words = append(words, e.pack(lanes, v.Lane, arith.I64))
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
func (e *expander) unpack(words []Input) (lanes []Input) {
	v := e.vector.Vector
	integer := arith.Int(v.Lane.Bits())
	for lane := range v.Lanes {
		offset := lane * v.Lane.Bytes()
		wordType := arith.I64
		if e.graph.Actors[e.id].Queue == 0 {
			wordType = v.wordType(offset / WordBytes)
		}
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

// paceFor returns the ctrl for an actor whose only other input is in. It is a token only if in is static.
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
	if !slices.ContainsFunc(inputs, isEdge) {
		inputs[0] = e.add(e.actor(Constant, operation.Operand(0), e.issued, inputs[0]))
	}
	actor := e.actor(Compute, operation.Result(), inputs...)
	actor.Operation = operation
	return e.add(actor)
}
