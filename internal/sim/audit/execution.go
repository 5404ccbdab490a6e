// Package audit rebuilds an execution from a trace. It derives synchronizes-with and
// happens-before, explains what loads read, and checks the axioms of RC11 (Lahav et al.,
// PLDI 2017) with C++20 release sequences.
//
// It shares no logic with the consistency engine and works another way: the engine keeps
// frontiers so as to choose well, whereas this package ranks the final modification orders
// and looks for an edge that points backwards.
//
// Sequenced-before is the order of a thread's lines. Every reference must be to an earlier
// line, so sequenced-before and reads-from have no cycle, and happens-before follows the lines.
package audit

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/trace"
)

// Line is a line of the trace file, and so identifies an event.
type Line int32

// Execution is a whole trace without its firings.
type Execution struct {
	filename string
	header   trace.Header
	ended    bool

	events  []*event // in the order of their lines
	named   map[string]*event
	threads map[sim.ThreadID]*thread
	chains  []*chain

	objects     []*object
	current     map[objectKey]*object
	seqCstTails map[seqCstOrder]*event
	groups      []ir.Group // that have seq_cst actions
}

// event is what the axioms need of a line.
type event struct {
	line   Line
	kind   trace.EventKind
	name   string
	thread sim.ThreadID
	pos    ir.Position

	// index is the event's place in its chain, from 1. clock counts, for every other chain, the
	// events that happen before this one. Events share clocks, so a clock is never changed.
	chain, index int32
	clock        []int32
	// synchronizers are the events that it synchronizes with, less those that already happen before it.
	synchronizers []*event

	address, size uint64
	lanes         *trace.Vector // nil unless it has a mask
	reads, writes bool
	buried        bool // an atomic write that did not go last, and so never reached memory

	*ordered // nil unless it is atomic, a fence or an initial version
}

// ordered is the part of an event that plain accesses lack.
type ordered struct {
	ordering ir.Ordering
	local    bool // its scope holds no other thread
	reach    ir.Reach

	object *object
	source *event // the write that it read
	value  value  // that it wrote
	next   *event // in the modification order
	// releases holds the heads of the release sequences that a write is in, less any
	// that happens before another of them.
	releases []*event
	rank     int
}

// Load reads a trace. It checks each event against those before it: which fields it has,
// what they name and the values. Its errors name the line.
func Load(ctx context.Context, filename string, in io.Reader) (*Execution, error) {
	reader, err := trace.NewReader(filename, in)
	if err != nil {
		return nil, err
	}
	x := &Execution{
		filename: filename, header: reader.Header,
		named:       map[string]*event{},
		threads:     map[sim.ThreadID]*thread{},
		current:     map[objectKey]*object{},
		seqCstTails: map[seqCstOrder]*event{},
	}
	x.threads[0] = &thread{chain: x.chainAfter(nil)}
	err = reader.Each(ctx, func(line *trace.Event, place ir.Position) error {
		if err := x.add(line, Line(place.Line)); err != nil {
			return &ir.Error{Pos: place, Cause: err}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return x, nil
}

func (x *Execution) add(line *trace.Event, number Line) error {
	if x.ended {
		return errors.New("an event follows the end of the trace")
	}
	if line.Kind != trace.MemoryLinearized && hasRelations(line) {
		return fmt.Errorf("fields: a %s event has a relation field", line.Kind)
	}
	e := &event{
		line: number, kind: line.Kind, name: line.Occurrence.String(), thread: line.Thread,
		address: uint64(line.Address), size: line.Size, pos: ir.Position{File: line.File, Line: line.Line},
	}
	if line.Vector != nil && line.Vector.Shape.Masked {
		e.lanes = line.Vector
	}
	switch line.Kind {
	case trace.ActorFired:
		return nil
	case trace.TraceEnded:
		x.ended = true
		return nil
	case trace.ObjectInitialized:
		x.initialize(e, valuesOf(line).written)
		fallthrough
	case trace.MemoryFreed:
		x.events = append(x.events, e)
		return nil
	default:
		return x.addToThread(e, line)
	}
}

func (x *Execution) addToThread(e *event, line *trace.Event) error {
	t := x.threads[e.thread]
	if t == nil || t.end != nil {
		return fmt.Errorf("threads: T%d is not running", e.thread)
	}
	x.appendTo(t, e)
	if line.Number != 0 {
		if earlier := x.named[e.name]; earlier != nil {
			return fmt.Errorf("fields: line %d is %s too", earlier.line, e.name)
		}
		// Only now, so that an event cannot refer to itself.
		defer func() { x.named[e.name] = e }()
	}
	switch line.Kind {
	case trace.ThreadSpawned:
		return x.spawn(e, *line.Other)
	case trace.ThreadJoined:
		return x.join(t, e, *line.Other)
	case trace.ThreadFinished:
		t.end, x.chains[t.chain].vacant = e, true
		return nil
	case trace.RangeAccessed:
		e.reads, e.writes = line.Operation == trace.Load, line.Operation == trace.Store
		return nil
	default:
		return x.addAction(t, e, line)
	}
}

func (e *event) String() string {
	if e.kind == trace.ObjectInitialized {
		return fmt.Sprintf("the initial value (line %d)", e.line)
	}
	return fmt.Sprintf("%s (line %d)", e.name, e.line)
}
