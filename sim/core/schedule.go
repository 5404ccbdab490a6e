package core

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/weft/weft/ir/ssa"
)

// inFlight is a result that is not ready when a block begins.
type inFlight struct {
	value  ssa.ValueID
	cycles uint64 // until it is
}

// scoreboard is all that the timing of a block depends on. It is sorted by value.
type scoreboard []inFlight

func (s scoreboard) appendTo(key []byte) []byte {
	key = binary.AppendUvarint(key, uint64(len(s)))
	for _, result := range s {
		key = binary.AppendUvarint(binary.AppendUvarint(key, uint64(result.value)), result.cycles)
	}
	return key
}

// longest returns the cycles until nothing is in flight.
func (s scoreboard) longest() (cycles uint64) {
	for _, result := range s {
		cycles = max(cycles, result.cycles)
	}
	return cycles
}

// schedule is the timing of a block while memory is on time.
//
// It counts from the block's first instruction that is not a computation, and is 0 for those before.
// So scoreboards that only delay that instruction give equal schedules.
type schedule struct {
	issues []uint64     // by instruction, and last for the exit
	after  []scoreboard // by edge
}

func (s *schedule) appendTo(key []byte) []byte {
	for _, cycle := range s.issues {
		key = binary.AppendUvarint(key, cycle)
	}
	for _, board := range s.after {
		key = board.appendTo(key)
	}
	return key
}

// halfCycles returns the distance from a load to a later instruction, as [lateLoad] counts it.
func (s *schedule) halfCycles(block *ssa.Block, load, later int) uint64 {
	distance := 2 * (s.issues[later] - s.issues[load])
	for i := later - 1; i >= load; i-- {
		switch instr := &block.Instrs[i]; {
		case keepsWord(instr):
		case s.issues[i] != s.issues[later]:
			return distance
		case isAccess(instr.Kind):
			return distance + 1
		}
	}
	return distance
}

// scheduler runs the blocks of a function through a pipeline.
type scheduler struct {
	*selector
	pipeline Pipeline
	// ready, born and travels are indexed by value. Values with the same bits share the first one's entry.
	ready   []uint64 // zero but for those in pending
	pending []ssa.ValueID
	born    []ssa.BlockID
	travels []bool // another block than its own reads it
}

func newScheduler(s *selector, costs *Costs) *scheduler {
	count := len(s.f.Values)
	sc := &scheduler{
		selector: s, pipeline: Pipeline{Costs: costs},
		ready: make([]uint64, count), born: make([]ssa.BlockID, count), travels: make([]bool, count),
	}
	for id, block := range s.f.Blocks {
		for _, param := range block.Params {
			sc.born[param] = ssa.BlockID(id)
		}
		for i := range block.Instrs {
			for _, result := range block.Instrs[i].Results {
				sc.born[result] = ssa.BlockID(id)
			}
		}
	}
	for id, block := range s.f.Blocks {
		for i := range block.Instrs {
			sc.noteReads(ssa.BlockID(id), block.Instrs[i].Args)
		}
		sc.noteReads(ssa.BlockID(id), block.Exit.Args)
		for _, edge := range block.Exit.Edges {
			sc.noteReads(ssa.BlockID(id), edge.Args)
		}
	}
	return sc
}

func (s *scheduler) noteReads(in ssa.BlockID, values []ssa.ValueID) {
	for _, value := range values {
		if value = s.source(value); s.born[value] != in {
			s.travels[value] = true
		}
	}
}

func (s *scheduler) readyOf(values ...ssa.ValueID) (cycle uint64) {
	for _, value := range values {
		cycle = max(cycle, s.ready[s.source(value)])
	}
	return cycle
}

func (s *scheduler) expect(value ssa.ValueID, cycle uint64) {
	s.ready[value], s.pending = cycle, append(s.pending, value)
}

func (s *scheduler) clearScoreboard() {
	for _, value := range s.pending {
		s.ready[value] = 0
	}
	s.pending = s.pending[:0]
}

// schedule also returns the cycles from the start of the block to the schedule's cycle 0.
func (s *scheduler) schedule(id ssa.BlockID, before scoreboard) (timing schedule, lead uint64) {
	block := s.f.Blocks[id]
	s.clearScoreboard()
	s.pipeline.Restart()
	for _, result := range before {
		s.expect(result.value, result.cycles)
	}
	for i := range block.Instrs {
		timing.issues = append(timing.issues, s.issue(&block.Instrs[i]))
	}
	timing.issues = append(timing.issues, s.pipeline.Branch(s.readyOf(block.Exit.Args...), false))
	end := s.pipeline.EndCycle()
	s.pending = slices.DeleteFunc(s.pending, func(value ssa.ValueID) bool { return s.forgetUnlessAfter(value, end) })
	for _, edge := range block.Exit.Edges {
		timing.after = append(timing.after, s.along(edge, end+s.bubbleOn(id, edge)))
	}

	first := slices.IndexFunc(block.Instrs, func(instr ssa.Instr) bool { return instr.Kind != ssa.Compute })
	if first < 0 {
		first = len(block.Instrs)
	}
	lead = timing.issues[first]
	for i, cycle := range timing.issues {
		timing.issues[i] = cycle - min(cycle, lead)
	}
	return timing, lead
}

func (s *scheduler) forgetUnlessAfter(value ssa.ValueID, cycle uint64) (forgotten bool) {
	if forgotten = s.ready[value] <= cycle; forgotten {
		s.ready[value] = 0
	}
	return forgotten
}

func (s *scheduler) issue(instr *ssa.Instr) (cycle uint64) {
	p, ready := &s.pipeline, s.readyOf(instr.Args...)
	switch {
	case keepsWord(instr):
	case instr.Kind == ssa.Compute:
		s.expect(instr.Results[0], p.Compute(instr.Operation.Op, ready))
		cycle = p.cycle
	case instr.Kind == ssa.Call:
		cycle = p.Branch(ready, true)
		s.clearScoreboard()
	case isBulk(instr.Kind):
		cycle = p.Access(ready)
		p.EndCycle()
	case !isAccess(instr.Kind):
		cycle = p.Issue(ready)
		for _, result := range instr.Results {
			s.expect(result, cycle+1)
		}
	case !overlaps(instr):
		cycle = p.Access(ready)
		p.resume(cycle + max(p.Costs.latency(instr.ActorKind(), instr.Contract), 1))
	default:
		if cycle = p.Access(ready); instr.Kind == ssa.Load {
			s.expect(instr.Results[0], cycle+p.Costs.Load)
		}
	}
	return cycle
}

// bubbleOn returns the cycles that an edge loses. Only the block that follows in the program is reached without any.
func (s *scheduler) bubbleOn(from ssa.BlockID, edge ssa.Edge) uint64 {
	if edge.To == from+1 && s.f.Blocks[from].Exit.Kind != ssa.Switch {
		return 0
	}
	return s.pipeline.Costs.Bubble
}

// along returns the scoreboard of the block that an edge reaches in a cycle.
func (s *scheduler) along(edge ssa.Edge, cycle uint64) (board scoreboard) {
	for _, value := range s.pending {
		if s.ready[value] > cycle && s.travels[value] && s.born[value] != edge.To {
			board = append(board, inFlight{value, s.ready[value] - cycle})
		}
	}
	for i, arg := range edge.Args {
		if ready := s.readyOf(arg); ready > cycle {
			board = append(board, inFlight{s.f.Blocks[edge.To].Params[i], ready - cycle})
		}
	}
	slices.SortFunc(board, func(a, b inFlight) int { return cmp.Compare(a.value, b.value) })
	return board
}

// waiters returns, for each load of a block, the index of the instruction that waits if the load is late.
func (s *scheduler) waiters(block *ssa.Block) []int {
	waiters, firstReaders := make([]int, len(block.Instrs)), map[ssa.ValueID]int{}
	barrier := len(block.Instrs)
	for i := len(block.Instrs) - 1; i >= 0; i-- {
		instr := &block.Instrs[i]
		switch {
		case keepsWord(instr):
			continue
		case instr.Kind == ssa.Call || isBulk(instr.Kind):
			barrier = i
		case instr.Kind == ssa.Load:
			waiters[i] = min(cmp.Or(firstReaders[instr.Results[0]], barrier), barrier)
		}
		for _, arg := range instr.Args {
			firstReaders[s.source(arg)] = i
		}
	}
	return waiters
}
