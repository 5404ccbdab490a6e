package cgra

import (
	"maps"
	"slices"

	"github.com/weft/weft/configabi"
	"github.com/weft/weft/fabric"
	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/sim"
)

// reference is docs/reference/timing.md and fabric/instruction.go, transcribed. It visits
// every edge and slot in every cycle, and shares no code with the engine.
type reference struct {
	fabric *fabric.Fabric
	space  *memory.Space
	params []uint64
	conditions

	slots   []*referenceSlot
	edges   []*referenceEdge
	claimed map[claim]bool
	results map[int]uint64
	cycle   int
	counts  sim.Counts

	recording sim.Recording
}

// conditions are what a launch runs under, besides its fabric and its memory.
type conditions struct {
	maxCycles uint64
	from, to  uint64            // the window to record
	orders    map[sim.Edge]bool // the edges that carry order tokens
	// delay, if set, says how late an access retires.
	delay func(line int32, address uint64) uint64
	// cached, if set, does so for caches.
	cached func(cycle int, s *configabi.Slot, address memory.Address) int
}

type claim struct {
	node  fabric.NodeID
	cycle int
}

type token struct {
	word uint64
	flag bool
}

type referenceEdge struct {
	configabi.Edge
	name            sim.Edge
	filter          fabric.Filter
	queue           []token
	credits         int
	tokensUnderway  map[int]token // by the cycle of arrival
	creditsUnderway map[int]bool
}

type referenceSlot struct {
	configabi.Slot
	inputs  [fabric.OperandCount]*referenceEdge
	outputs []*referenceEdge

	started   bool
	inLoop    bool
	iteration uint64
	held      [fabric.OperandCount]token
	previous  uint64
	fedBackAt int
	retiredAt int

	unit    sim.Unit
	usage   sim.Usage // up to its latest firing
	waiting sim.Usage // since then
}

// ending is how a launch ended.
type ending string

const (
	finished ending = "finished"
	failed   ending = "failed"
	stuck    ending = "stuck"
	overran  ending = "overran"
)

// verdict is all that can be seen of a launch, apart from memory.
type verdict struct {
	ending  ending
	counts  sim.Counts
	results []uint64
	pos     ir.Position // of a failure

	recording sim.Recording
	usage     []sim.Usage // of a finished launch and those before it
}

func launchReference(f *fabric.Fabric, n *configabi.Netlist, space *memory.Space, params []uint64, under conditions) verdict {
	r := &reference{fabric: f, space: space, params: params, conditions: under, claimed: map[claim]bool{}, results: map[int]uint64{}}
	r.recording = sim.Recording{From: r.from, To: r.to}
	r.wire(n)
	for ; ; r.cycle++ {
		underway := r.deliver()
		r.recordInFlight()
		picked := r.pick()
		if len(picked) == 0 && !underway {
			break
		}
		if len(picked) > 0 && uint64(r.cycle) >= r.maxCycles {
			return r.cutShort(overran, ir.Position{})
		}
		granted := r.grant(slices.Clone(picked))
		for _, s := range r.slots {
			r.account(s, slices.Contains(picked, s), slices.Contains(granted, s))
		}
		for _, s := range granted {
			if !r.fire(s) {
				return r.cutShort(failed, s.Debug.Pos)
			}
		}
	}
	if r.counts.Cycles > r.maxCycles {
		return r.cutShort(overran, ir.Position{})
	}
	hasTokens := slices.ContainsFunc(r.edges, func(e *referenceEdge) bool { return len(e.queue) > 0 })
	inLoop := slices.ContainsFunc(r.slots, func(s *referenceSlot) bool { return s.inLoop })
	if hasTokens || inLoop || len(r.results) < n.Results {
		return verdict{ending: stuck, counts: r.counts}
	}
	v := verdict{ending: finished, counts: r.counts, results: make([]uint64, n.Results), recording: r.recording}
	for _, s := range r.slots {
		s.usage.Starved += r.counts.Cycles - s.usage.Total()
		v.usage = append(v.usage, s.usage)
	}
	for i, word := range r.results {
		v.results[i] = word
	}
	return v
}

// cutShort is the verdict on a launch that has no cycle count.
func (r *reference) cutShort(how ending, pos ir.Position) verdict {
	return verdict{ending: how, counts: sim.Counts{Firings: r.counts.Firings}, pos: pos}
}

func (r *reference) wire(n *configabi.Netlist) {
	for i, s := range n.Slots {
		r.slots = append(r.slots, &referenceSlot{Slot: s, unit: sim.Unit(i)})
	}
	for _, s := range r.slots {
		for i, operand := range s.Instruction.Operands {
			if !operand.HasEdge() {
				continue
			}
			e := &referenceEdge{
				Edge: s.Edges[i], filter: operand.Filter, credits: s.Edges[i].Credits,
				name: sim.Edge{To: s.unit, Input: int32(i)}, tokensUnderway: map[int]token{}, creditsUnderway: map[int]bool{},
			}
			s.inputs[i] = e
			r.slots[e.From].outputs = append(r.slots[e.From].outputs, e)
			r.edges = append(r.edges, e)
		}
	}
}

// account puts this cycle of s under its heading.
func (r *reference) account(s *referenceSlot, picked, granted bool) {
	var lacksOperand, lacksOrder bool
	for i, e := range s.inputs {
		if e != nil && len(e.queue) == 0 && r.takes(s, i) {
			lacksOrder = lacksOrder || r.orders[e.name]
			lacksOperand = lacksOperand || !r.orders[e.name]
		}
	}
	s.waiting.InLoop += arith.Bool(s.inLoop)
	switch {
	case granted:
		kind := s.Instruction.Kind
		controlsLoop := kind == fabric.Stream || kind == fabric.Carry || kind == fabric.Invariant || kind == fabric.Lead || absorbsLoop(&s.Instruction)
		s.waiting.Firing, s.waiting.Loops = 1, arith.Bool(controlsLoop && !s.inLoop)
		s.usage.Add(s.waiting)
		s.waiting = sim.Usage{}
	case picked:
		s.waiting.BankConflict++
	case lacksOperand || r.cycle < s.fedBackAt:
		s.waiting.Starved++
	case lacksOrder:
		s.waiting.OrderingWait++
	case slices.ContainsFunc(s.outputs, func(e *referenceEdge) bool { return e.credits == 0 }):
		s.waiting.BackPressured++
	default:
		s.waiting.PEConflict++
	}
}

func (r *reference) recordInFlight() {
	if uint64(r.cycle) != r.from {
		return
	}
	for _, e := range r.edges {
		for range e.queue {
			r.recording.InFlight = append(r.recording.InFlight, sim.Token{Edge: e.name, Arrives: r.from})
		}
		for _, arrives := range slices.Sorted(maps.Keys(e.tokensUnderway)) {
			r.recording.InFlight = append(r.recording.InFlight, sim.Token{Edge: e.name, Arrives: uint64(arrives)})
		}
	}
}

// deliver lands what arrives in this cycle, and reports whether more is to come.
func (r *reference) deliver() bool {
	underway := uint64(r.cycle) < r.counts.Cycles // a slot may be waiting for a claim to pass
	for _, e := range r.edges {
		if t, ok := e.tokensUnderway[r.cycle]; ok {
			e.queue = append(e.queue, t)
			delete(e.tokensUnderway, r.cycle)
		}
		if e.creditsUnderway[r.cycle] {
			e.credits++
			delete(e.creditsUnderway, r.cycle)
		}
		underway = underway || len(e.tokensUnderway)+len(e.creditsUnderway) > 0
	}
	return underway
}

func (r *reference) pick() []*referenceSlot {
	var picked []*referenceSlot
	for _, s := range r.slots {
		if (len(picked) == 0 || picked[len(picked)-1].Node != s.Node) && r.ready(s) {
			picked = append(picked, s)
		}
	}
	return picked
}

func (r *reference) resultCycle(s *referenceSlot) int {
	return r.cycle + r.fabric.Latency(s.Node, &s.Instruction)
}

func (r *reference) ready(s *referenceSlot) bool {
	for i, e := range s.inputs {
		if e != nil && len(e.queue) == 0 && r.takes(s, i) {
			return false
		}
	}
	if r.cycle < s.fedBackAt {
		return false
	}
	lacksCredit := slices.ContainsFunc(s.outputs, func(e *referenceEdge) bool { return e.credits == 0 })
	return !s.started && !lacksCredit && !r.claimed[claim{s.Node, r.resultCycle(s)}]
}

// takes reports whether the next firing takes a token for operand i.
func (r *reference) takes(s *referenceSlot, i int) bool {
	in := &s.Instruction
	if s.inputs[i] == nil {
		return false
	}
	shows := func(selector int, truth bool) bool {
		return len(s.inputs[selector].queue) > 0 && (r.operand(s, selector) != 0) == truth
	}
	switch in.Kind {
	case fabric.Stream:
		return !s.inLoop
	case fabric.Carry, fabric.Invariant:
		if !s.inLoop {
			return i == fabric.A
		}
		return i == fabric.Gate || i == fabric.B && (in.DropsLast || shows(fabric.Gate, true))
	case fabric.Lead:
		return s.inLoop == (i == fabric.B)
	case fabric.Mux:
		return i == fabric.A || shows(fabric.A, i == fabric.C)
	default:
		return in.Operands[i].Mode == fabric.Queue || !s.inLoop
	}
}

func (r *reference) operand(s *referenceSlot, i int) uint64 {
	operand := s.Instruction.Operands[i]
	word := operand.Value
	switch {
	case operand.Feedback && s.inLoop:
		word = s.previous
	case operand.Mode == fabric.Parameter:
		word = r.params[operand.Value]
	case operand.HasEdge():
		t := s.held[i]
		if r.takes(s, i) {
			t = s.inputs[i].queue[0]
		}
		if word = t.word; operand.ReadsFlag {
			word = arith.Bool(t.flag)
		}
	}
	return operand.Cast.Apply(word)
}

func (r *reference) address(s *referenceSlot) uint64 {
	in := &s.Instruction
	index := r.operand(s, fabric.B) * uint64(in.Scale)
	if in.Strided {
		index *= s.iteration
	}
	return r.operand(s, fabric.A) + index + uint64(in.Offset)
}

func (r *reference) grant(picked []*referenceSlot) []*referenceSlot {
	var taken []uint64
	return slices.DeleteFunc(picked, func(s *referenceSlot) bool {
		if s.Instruction.Speculation == ir.Confirm {
			return false
		}
		var wanted []uint64
		for i := range uint64(s.Instruction.Access.Bytes()) {
			bank := (r.address(s) + i) / uint64(r.fabric.Memory.Interleave) % uint64(r.fabric.Memory.Banks)
			if slices.Contains(taken, bank) {
				return true
			}
			wanted = append(wanted, bank)
		}
		taken = append(taken, wanted...)
		return false
	})
}

// fire reports false on a fault.
func (r *reference) fire(s *referenceSlot) bool {
	var takes [fabric.OperandCount]bool
	for i := range takes {
		takes[i] = r.takes(s, i)
	}
	done := r.resultCycle(s)
	retires := done
	if r.delay != nil && s.Instruction.Kind.AccessesMemory() && s.Instruction.Speculation != ir.Guess {
		delay := int(r.delay(s.Debug.Pos.Line, r.address(s)))
		if _, updates := s.Instruction.Contract.(ir.Update); updates {
			delay *= 2 // memory sees a load and a store
		}
		retires = max(done+delay, s.retiredAt+1)
	}
	if r.cached != nil && s.Instruction.UsesBanks() {
		retires = max(done+r.cached(r.cycle, &s.Slot, r.address(s)), s.retiredAt+1)
	}
	s.retiredAt = retires
	result, gives, ok := r.execute(s)
	if !ok {
		return false
	}
	firing := sim.Firing{Cycle: uint64(r.cycle), Unit: s.unit, Word: result.word}
	if !gives {
		firing.Word = 0
	}
	for i, e := range s.inputs {
		if takes[i] {
			firing.Took = append(firing.Took, e.name)
			s.held[i], e.queue = e.queue[0], e.queue[1:]
			e.creditsUnderway[r.cycle+1+e.Registers] = true
		}
	}
	for _, e := range s.outputs {
		if gives && (e.filter == fabric.Always || result.flag == (e.filter == fabric.IfTrue)) {
			e.credits--
			e.tokensUnderway[retires+e.Registers] = result
			firing.Sent = append(firing.Sent, sim.Token{Edge: e.name, Arrives: uint64(retires + e.Registers)})
		}
	}
	if firing.Cycle >= r.from && firing.Cycle < r.to {
		r.recording.Firings = append(r.recording.Firings, firing)
	}
	if s.inLoop && slices.ContainsFunc(s.Instruction.Operands[:], func(o fabric.Operand) bool { return o.Feedback }) {
		s.fedBackAt = done
	}
	r.claimed[claim{s.Node, done}] = true
	r.counts = sim.Counts{Cycles: max(r.counts.Cycles, uint64(retires)), Firings: r.counts.Firings + 1}
	return true
}

func (r *reference) execute(s *referenceSlot) (result token, gives, ok bool) {
	in := &s.Instruction
	a, b, c := r.operand(s, fabric.A), r.operand(s, fabric.B), r.operand(s, fabric.C)
	gate := r.operand(s, fabric.Gate) != 0
	switch in.Kind {
	case fabric.Start:
		s.started = true
		return token{}, true, true
	case fabric.Stream:
		index := a
		if s.inLoop {
			index = (s.previous + c) & in.Operation.Type.Mask()
		}
		more, _ := in.Operation.Eval(index, b, 0)
		s.inLoop, s.previous = more == 1, index
		return token{index, s.inLoop}, true, true
	case fabric.Carry, fabric.Invariant:
		if s.inLoop && in.Kind == fabric.Carry {
			a = b
		}
		s.inLoop = !s.inLoop || gate
		return token{word: a}, s.inLoop, true
	case fabric.Lead:
		phase := !s.inLoop || b != 0
		s.inLoop = s.inLoop && b != 0 || !s.inLoop && a == 0
		return token{word: arith.Bool(phase)}, true, true
	case fabric.Mux:
		if a != 0 {
			b = c
		}
		return token{word: b}, true, true
	case fabric.Trap:
		return token{}, false, false
	case fabric.Result:
		_, written := r.results[in.Result]
		r.results[in.Result] = a
		return token{}, false, !written
	}
	result, err := r.work(s, a, b, c, gate)
	s.inLoop, s.previous, s.iteration = absorbsLoop(in) && gate, result.word, s.iteration+1
	if !s.inLoop {
		s.iteration = 0
	}
	return result, true, err == nil
}

func absorbsLoop(in *fabric.Instruction) bool {
	return in.Strided || slices.ContainsFunc(in.Operands[:], func(o fabric.Operand) bool {
		return o.Mode == fabric.Held || o.Feedback
	})
}

// work is the effect of an instruction that computes or accesses memory.
func (r *reference) work(s *referenceSlot, a, b, c uint64, gate bool) (token, error) {
	in := &s.Instruction
	at, size := r.address(s), in.Access.Bytes()
	switch in.Kind {
	case fabric.Compute:
		word, err := in.Operation.Eval(a, b, c)
		return token{word, gate}, err
	case fabric.Fence:
		return token{flag: gate}, nil
	case fabric.Store:
		return token{flag: gate}, r.space.Store(at, size, c)
	}
	old, err := r.space.Load(at, size)
	if err != nil && in.Speculation == ir.Guess {
		old, err = 0, nil
		for i := range uint64(size) {
			if b, err := r.space.Load(at+i, 1); err == nil {
				old |= b << (8 * i)
			}
		}
	}
	old &= in.Access.Mask()
	update, updates := in.Contract.(ir.Update)
	switch {
	case err != nil, in.Kind == fabric.Load:
		return token{old, gate}, err
	case updates:
		return token{old, gate}, r.space.Store(at, size, update.Kind.Apply(in.Access, old, c))
	case in.Kind == fabric.AtomicRMW:
		return token{old, gate}, r.space.Store(at, size, in.Contract.(ir.RMW).Kind.Apply(in.Access, old, c))
	case old == b:
		return token{old, true}, r.space.Store(at, size, c)
	default:
		return token{word: old}, nil
	}
}
