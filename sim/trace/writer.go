package trace

import (
	"bufio"
	"io"

	"github.com/goccy/go-json"

	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/sim"
)

const bufferSize = 64 << 10

// Writer streams a trace. It is the [sim.Observer] to give to the consistency engine.
// Its memory grows with the actors of the running threads, not with the run.
type Writer struct {
	level   Level
	buffer  *bufio.Writer
	encoder *json.Encoder
	err     error // the first; nothing is written after it
	counts  map[sim.ThreadID]map[counter]uint64
	beats   beats
}

// counter is by name, not by site, because the sites of a host function share a name.
type counter struct {
	kernel, actor string
	lane          uint32 // from 1
	firings       bool
}

// NewWriter starts a trace. The caller must call [Writer.Close], however the run ends.
func NewWriter(out io.Writer, header Header) *Writer {
	buffer := bufio.NewWriterSize(out, bufferSize)
	w := &Writer{
		level: header.Level, buffer: buffer, encoder: json.NewEncoder(buffer),
		counts: map[sim.ThreadID]map[counter]uint64{}, beats: beats{},
	}
	w.err = w.encoder.Encode(headerLine{Format: formatName, Version: header.version(), Header: header})
	return w
}

// Close ends the trace and flushes it, but leaves the underlying writer open.
func (w *Writer) Close() error {
	w.write(&Event{Kind: TraceEnded})
	if w.err == nil {
		w.err = w.buffer.Flush()
	}
	return w.err
}

// WantsPlain reports whether the level includes plain accesses.
func (w *Writer) WantsPlain() bool { return w.level >= Accesses }

// WantsFirings reports whether it is worth calling [Writer.Firing].
func (w *Writer) WantsFirings() bool { return w.level >= Firings }

// Firing records that an actor fired, if the level includes that.
func (w *Writer) Firing(thread sim.ThreadID, cycle uint64, site *sim.Site) {
	if w.WantsFirings() {
		event := newEvent(ActorFired, thread, cycle, site)
		w.number(event)
		w.write(event)
	}
}

var operations = map[ir.Kind]Operation{
	ir.Load: Load, ir.Store: Store, ir.AtomicRMW: AtomicRMW, ir.CmpXchg: CmpXchg, ir.Fence: Fence,
}

// Linearized records a memory action.
func (w *Writer) Linearized(l *sim.Linearization) sim.Occurrence {
	if l.Action.Beat != nil {
		if l = w.beats.gather(l); l == nil {
			return sim.Occurrence{}
		}
	}
	action := l.Action
	event := newEvent(MemoryLinearized, l.Thread, l.Cycle, action.Site)
	w.number(event)
	event.Operation, event.Contract = operations[action.Kind], Contract{action.Contract}
	if action.Kind != ir.Fence {
		event.setRange(l.Bytes)
		event.setValues(l)
		event.setSources(l.Source)
	}
	if l.SeqCstPredecessor.Number != 0 {
		event.SeqCstPredecessor = reference(l.SeqCstPredecessor)
	}
	if w.level >= Accesses {
		event.Issued, event.Retires = &action.Issued, &action.Retires
	}
	w.write(event)
	return sim.Occurrence{Thread: l.Thread, Site: action.Site, Number: event.Number}
}

func (e *Event) setValues(l *sim.Linearization) {
	if l.Action.Payload != nil {
		e.setLanes(l)
		return
	}
	e.Type = Type{l.Action.Type}
	word := func(value uint64) *Word { return new(Word(value & e.Type.Mask())) }
	if e.Operation != Store {
		e.Read = word(l.Outcome.Value)
	}
	if e.Operation == Store || e.Operation == AtomicRMW || l.Outcome.Success {
		e.Written = word(l.Written)
	}
	if e.Operation == AtomicRMW || e.Operation == CmpXchg {
		e.Operand = word(l.Action.Operand)
	}
	if e.Operation == CmpXchg {
		e.Expected = word(l.Action.Expected)
	}
}

func (e *Event) setSources(source sim.Occurrence) {
	if _, plain := e.Contract.Contract.(ir.Plain); plain {
		return
	}
	if e.Read != nil {
		e.ReadsFrom = reference(source)
	}
	if e.Written != nil {
		e.ModificationPredecessor = reference(source)
	}
}

// Initialized records the start of an atomic object's modification order.
func (w *Writer) Initialized(thread sim.ThreadID, cycle uint64, object sim.Range, value [2]uint64) {
	event := newEvent(ObjectInitialized, thread, cycle, nil)
	event.setRange(object)
	if event.Written = new(Word(value[0])); object.Size > ir.WordBytes {
		event.Vector = &Vector{Shape: Shape{ir.AtomicPair()}, Written: []Word{Word(value[0]), Word(value[1])}}
	}
	w.write(event)
}

// Touched records a plain access to a range.
func (w *Writer) Touched(thread sim.ThreadID, cycle uint64, bytes sim.Range, write bool, site *sim.Site) {
	event := newEvent(RangeAccessed, thread, cycle, site)
	w.number(event)
	event.setRange(bytes)
	event.Operation = Load
	if write {
		event.Operation = Store
	}
	w.write(event)
}

// Forgot records that memory was freed.
func (w *Writer) Forgot(address memory.Address, size uint64) {
	if size > 0 {
		w.write(&Event{Kind: MemoryFreed, Address: Word(address), Size: size})
	}
}

// Spawned records the start of a thread.
func (w *Writer) Spawned(parent, child sim.ThreadID, cycle uint64, site *sim.Site) {
	event := newEvent(ThreadSpawned, parent, cycle, site)
	event.Other = &child
	w.write(event)
}

// Finished records the end of a thread.
func (w *Writer) Finished(thread sim.ThreadID, cycle uint64) {
	delete(w.counts, thread)
	w.write(newEvent(ThreadFinished, thread, cycle, nil))
}

// Joined records that a thread has waited for another's end.
func (w *Writer) Joined(thread, joined sim.ThreadID, cycle uint64, site *sim.Site) {
	event := newEvent(ThreadJoined, thread, cycle, site)
	event.Other = &joined
	w.write(event)
}

func (w *Writer) number(event *Event) {
	counts := w.counts[event.Thread]
	if counts == nil {
		counts = map[counter]uint64{}
		w.counts[event.Thread] = counts
	}
	name := counter{kernel: event.Kernel, actor: event.Actor, firings: event.Kind == ActorFired}
	if event.Lane != nil {
		name.lane = 1 + *event.Lane
	}
	event.Number = counts[name] + 1
	counts[name] = event.Number
}

func (w *Writer) write(event *Event) {
	if w.err == nil {
		w.err = w.encoder.Encode(event)
	}
}

func newEvent(kind EventKind, thread sim.ThreadID, cycle uint64, site *sim.Site) *Event {
	event := &Event{Kind: kind, Cycle: cycle, Occurrence: occurrenceAt(thread, site)}
	if site != nil {
		event.File, event.Line, event.Column = site.Pos.File, site.Pos.Line, site.Pos.Column
	}
	return event
}

func (e *Event) setRange(bytes sim.Range) {
	e.Address, e.Size, e.Symbol, e.Offset = Word(bytes.Address), bytes.Size, bytes.Symbol, bytes.Offset
}

func occurrenceAt(thread sim.ThreadID, site *sim.Site) Occurrence {
	if site == nil {
		return Occurrence{Thread: thread}
	}
	occurrence := Occurrence{Thread: thread, Kernel: site.Kernel, Actor: site.Actor}
	if actor, lane, ok := ir.CutLane(site.Actor); ok && site.Kernel != "" {
		occurrence.Actor, occurrence.Lane = actor, new(uint32(lane))
	}
	return occurrence
}

func reference(to sim.Occurrence) *Reference {
	if to.Number == 0 {
		return &Reference{Initial: true}
	}
	occurrence := occurrenceAt(to.Thread, to.Site)
	occurrence.Number = to.Number
	return &Reference{Occurrence: occurrence}
}
