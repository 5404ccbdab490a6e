// Package script runs a graph as a sequential program, which it writes as it goes.
//
// Actors never compete, so any order of firings gives the same values and cycles. In the order of
// the source, an output holds at most one token. Tokens are then registers, an actor that only
// passes one on needs no code for its value, and all that is left of scheduling is a branch on
// each predicate. Where two paths leave the same tokens unread, they meet.
package script

import (
	"encoding/binary"
	"slices"

	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/internal/code"
	"github.com/weft/weft/sim/internal/native"
)

// Options adjust a [Script].
type Options struct {
	Mode native.Mode
	// Ordered marks the actors whose ordering waits are counted. It may be nil.
	Ordered []bool
	// Update makes a read-modify-write or a compare-exchange.
	Update func(source *ir.Actor, operands [4]uint64) (old uint64, success bool, err error)
	// Grant is how many firings may be written down before running has paid for more.
	Grant int
}

// Script is the code of one graph, as far as its launches have gone.
type Script struct {
	writer
	options Options
	space   *memory.Space
	routine *native.Routine
	frame   []uint64

	firings, pause code.Register
	junctions      map[string]*junction
	stops          map[code.PC]*junction
	actorAt        map[code.PC]*actor // for what may fail
	blocks         []written
	firingsWritten int
	firingsBefore  uint64 // of earlier launches

	launch, at *junction
}

// junction is a place between two blocks.
type junction struct {
	control
	// steering decides which block follows. It is nil if the script goes no further.
	steering *input
	// entry is its guard, or until it has one a jump that is open.
	entry    code.PC
	finishes bool // a launch has ended as it must
}

// written is what a profile needs of a block.
type written struct {
	runs  code.Register
	fired []*actor
}

const (
	// Every runsPerWritten firings that run allow code for one more to be written, up to maxWritten.
	runsPerWritten, maxWritten = 200, 1 << 18
	// firingsPerRun is how many firings run between two returns to Go.
	firingsPerRun = 1 << 18
)

// New returns a script for a graph whose lanes are expanded.
func New(g *ir.Graph, space *memory.Space, options Options) *Script {
	p := code.NewProgram()
	s := &Script{
		options: options, space: space, routine: native.NewRoutine(p, options.Mode), firings: p.Global(), pause: p.Cell(),
		junctions: map[string]*junction{}, stops: map[code.PC]*junction{}, actorAt: map[code.PC]*actor{},
	}
	s.graph, s.program = newGraph(g, p), p
	const timesPerActor = 3 // its clock and its tokens
	s.times, s.answer = p.NewRegisters(code.Cell, timesPerActor*len(g.Actors)), p.NewRegisters(code.Cell, 2)
	for id, ordered := range options.Ordered {
		if ordered && g.Actors[id].Kind.AccessesMemory() {
			s.actors[id].waits = p.Cell()
		}
	}
	s.launch = &junction{control: control{active: []ir.ActorID{s.start.id}}}
	s.begin(&s.launch.control)
	s.writeBlock()
	return s
}

// Start begins a launch.
func (s *Script) Start(params []uint64) {
	copy(s.frame[s.params:], params)
	clear(s.frame[s.times:][:s.timesUsed])
	s.firingsBefore += s.frame[s.firings]
	s.frame[s.firings], s.at = 0, s.launch
}

// Status says how far a launch has come.
type Status uint8

// The statuses.
const (
	// Running: it has paused.
	Running Status = iota
	// Finished: it has ended as it must.
	Finished
	// Stuck: another scheduler must go on from [Script.State].
	Stuck
)

// Run goes on with a launch for about a millisecond.
func (s *Script) Run() (Status, error) {
	s.frame[s.pause] = s.frame[s.firings] + firingsPerRun
	for from := s.at.entry; ; {
		pc := s.routine.Run(s.frame, s.space, from)
		in := &s.program.Instrs()[pc]
		if !in.Branches() && in.Kind != code.Return {
			if err := s.complete(in, s.actorAt[pc]); err != nil {
				return Stuck, err
			}
			from = pc + 1
			continue
		}
		switch s.at = s.stops[pc]; {
		case s.at.finishes:
			return Finished, nil
		case in.Kind == code.Return:
			return Running, nil
		case s.at.steering == nil || s.allowance() <= 0:
			return Stuck, nil
		}
		from = s.extend(pc)
	}
}

func (s *Script) complete(in *code.Instr, a *actor) (err error) {
	if frame := s.frame; in.Kind == code.Exit {
		var success bool
		frame[s.answer], success, err = s.options.Update(a.source, [4]uint64{frame[in.A], frame[in.B], frame[in.C]})
		frame[s.answer+1] = arith.Bool(success)
	} else {
		err = in.Complete(frame, s.space)
	}
	if err != nil {
		return &ir.Error{Pos: a.source.Pos, Cause: err}
	}
	return nil
}

// allowance returns how many more firings may be written down.
func (s *Script) allowance() int {
	earned := s.firingsBefore
	if s.frame != nil {
		earned += s.frame[s.firings]
	}
	return s.options.Grant + int(min(earned/runsPerWritten, maxWritten)) - s.firingsWritten
}

// extend writes the block for the way that a run has taken at a junction, and returns its start.
func (s *Script) extend(open code.PC) code.PC {
	p, start := s.program, s.program.Next()
	s.begin(&s.at.control)
	predicate := s.at.steering.value()
	truth := s.frame[predicate] != 0
	if p.Link(open, start); p.Instrs()[open].Kind == code.Jump {
		s.at.entry = p.Append(code.Instr{Kind: code.Branch, Operation: code.Word(arith.Ne), A: predicate, Negated: truth, Target: code.Open})
		s.stops[s.at.entry] = s.at
	}
	s.truths[predicate] = truth
	s.writeBlock()
	return start
}

func (s *Script) writeBlock() {
	p := s.program
	steering := s.run(s.allowance())
	next := &junction{control: s.end(), steering: steering}
	for _, step := range s.finish() {
		if pc := p.Append(step.Instr); step.by != nil {
			s.actorAt[pc] = step.by
		}
	}
	s.firingsWritten += len(s.fired) + 1
	if len(s.fired) > 0 {
		p.Increase(s.firings, int64(len(s.fired)))
	}
	if len(s.fired) > 0 && s.options.Ordered != nil {
		s.blocks = append(s.blocks, written{runs: p.Cell(), fired: s.fired})
		p.Increase(s.blocks[len(s.blocks)-1].runs, 1)
	}
	s.join(next)
	s.frame = p.Extend(s.frame)
}

// join ends a block. Every loop of the code has a branch to an older junction, where a run can pause.
func (s *Script) join(j *junction) {
	p, key := s.program, j.key()
	if older := s.junctions[key]; older != nil {
		p.Append(code.Instr{Kind: code.Branch, Operation: code.Word(arith.ULt), A: s.firings, B: s.pause, Target: older.entry})
		s.stops[p.Return()] = older
		return
	}
	isNoResult := func(t unreadToken) bool { return s.inputs[t.input].owner != nil }
	j.finishes = len(j.active) == 0 && len(j.unread) == len(s.results) && !slices.ContainsFunc(j.unread, isNoResult)
	j.entry = p.Append(code.Instr{Kind: code.Jump, Target: code.Open})
	s.junctions[key], s.stops[j.entry] = j, j
}

func (c *control) key() string {
	key := binary.AppendUvarint(nil, uint64(len(c.unread)))
	for _, token := range c.unread {
		key = binary.AppendUvarint(key, uint64(token.input)<<2|arith.Bool(token.known)<<1|arith.Bool(token.truth))
	}
	for _, id := range c.active {
		key = binary.AppendUvarint(key, uint64(id))
	}
	return string(key)
}

// Counts returns those of this launch, up to the latest junction.
func (s *Script) Counts() sim.Counts {
	counts := sim.Counts{Firings: s.frame[s.firings]}
	for _, time := range s.frame[s.times:][:s.timesUsed] {
		counts.Cycles = max(counts.Cycles, time)
	}
	return counts
}

// Result returns a result of a launch that has finished.
func (s *Script) Result(i int) uint64 {
	if in := &s.results[i]; in.hasValue {
		return s.frame[in.from.valueHome]
	}
	return 0
}

// AddUsage adds the firings and the ordering waits of all launches.
func (s *Script) AddUsage(usage []sim.Usage) {
	for _, block := range s.blocks {
		for _, a := range block.fired {
			usage[a.id].Firing += s.frame[block.runs]
		}
	}
	for i := range usage {
		usage[i].OrderingWait += s.frame[s.actors[i].waits]
	}
}
