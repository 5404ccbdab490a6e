package export

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/goccy/go-json"

	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/trace"
)

// keptWrites is more versions of an atomic object than a read can choose from.
const keptWrites = 64

// record is an event of Chrome's trace format, whose times are microseconds.
type record struct {
	Phase    string     `json:"ph"`
	Name     string     `json:"name"`
	Category string     `json:"cat,omitempty"`
	Process  int        `json:"pid"`
	Track    int        `json:"tid"`
	Time     float64    `json:"ts"`
	Duration float64    `json:"dur,omitempty"`
	Flow     int        `json:"id,omitempty"`
	Binding  string     `json:"bp,omitempty"`
	Details  *arguments `json:"args,omitempty"`
}

type arguments struct {
	Name string `json:"name,omitempty"`
	*trace.Event
}

type write struct {
	name  string
	slice record
}

type perfetto struct {
	out     *bufio.Writer
	err     error
	records int
	latest  uint64

	tracks  map[track]int
	running map[sim.ThreadID]bool // every thread that has been seen
	writes  map[trace.Word][]write
}

// Perfetto writes Chrome's JSON trace format, which Perfetto opens. Each thread is a process
// with a track for each actor, and an arrow leads to each read from another thread's write.
func Perfetto(out io.Writer, events Events) error {
	p := &perfetto{
		out: bufio.NewWriter(out), tracks: map[track]int{},
		running: map[sim.ThreadID]bool{}, writes: map[trace.Word][]write{},
	}
	p.print([]byte(`{"displayTimeUnit":"ns","traceEvents":[`))
	if err := events(p.add); err != nil {
		return err
	}
	for _, thread := range slices.Sorted(maps.Keys(p.running)) {
		p.end(thread, p.latest+1)
	}
	p.print([]byte("\n]}\n"))
	return cmp.Or(p.err, p.out.Flush())
}

func (p *perfetto) add(event *trace.Event) error {
	p.latest = max(p.latest, event.Cycle)
	switch event.Kind {
	case trace.MemoryLinearized:
		p.addAction(event)
	case trace.RangeAccessed:
		p.addSlice(event, placeOf(event))
	case trace.ActorFired:
		p.addSlice(event, event.Actor)
	case trace.ThreadSpawned:
		p.addSlice(event, fmt.Sprintf("start thread %d", *event.Other))
		p.begin(*event.Other, event.Cycle)
	case trace.ThreadJoined:
		p.addSlice(event, fmt.Sprintf("join thread %d", *event.Other))
	case trace.ThreadFinished:
		p.end(event.Thread, event.Cycle)
	default:
	}
	return p.err
}

func (p *perfetto) addAction(event *trace.Event) {
	name := event.Operation.String()
	if event.Operation != trace.Fence {
		name += " " + placeOf(event)
	}
	slice := p.addSlice(event, name)
	earlier := p.writes[event.Address]
	if source := event.ReadsFrom; source != nil && !source.Initial && source.Occurrence.Thread != event.Thread {
		name := source.Occurrence.String()
		// A filter may have left the write out.
		if i := slices.IndexFunc(earlier, func(w write) bool { return w.name == name }); i >= 0 {
			p.addArrow(earlier[i].slice, slice)
		}
	}
	if event.ModificationPredecessor != nil {
		p.writes[event.Address] = append(earlier[max(0, len(earlier)-keptWrites):], write{event.Occurrence.String(), slice})
	}
}

func (p *perfetto) addArrow(from, to record) {
	from.Phase, to.Phase, to.Binding = "s", "f", "e"
	flow := p.records
	for _, end := range []record{from, to} {
		end.Name, end.Category, end.Flow, end.Duration = "reads from", "memory", flow, 0
		p.emit(end)
	}
}

// addSlice shows an event in its one cycle, since slices of a track must not overlap.
func (p *perfetto) addSlice(event *trace.Event, name string) record {
	p.begin(event.Thread, event.Cycle)
	slice := record{
		Phase: "X", Name: name, Process: processOf(event.Thread), Track: p.number(trackOf(event)),
		Time: microseconds(event.Cycle), Duration: microseconds(1),
	}
	detailed := slice
	if event.Kind != trace.ActorFired {
		detailed.Details = &arguments{Event: event}
	}
	p.emit(detailed)
	return slice
}

func (p *perfetto) begin(thread sim.ThreadID, cycle uint64) {
	if _, seen := p.running[thread]; seen {
		return
	}
	p.running[thread] = true
	process, name := processOf(thread), fmt.Sprintf("thread %d", thread)
	p.emit(record{Phase: "M", Name: "process_name", Process: process, Details: &arguments{Name: name}})
	p.emit(record{Phase: "B", Name: name, Process: process, Track: p.number(track{thread: thread}), Time: microseconds(cycle)})
}

func (p *perfetto) end(thread sim.ThreadID, cycle uint64) {
	if p.running[thread] {
		p.running[thread] = false
		p.emit(record{Phase: "E", Process: processOf(thread), Track: p.number(track{thread: thread}), Time: microseconds(cycle)})
	}
}

func (p *perfetto) number(t track) int {
	if number, ok := p.tracks[t]; ok {
		return number
	}
	number := len(p.tracks) + 1
	p.tracks[t] = number
	name := t.owner() + "/" + t.name()
	switch {
	case t == track{thread: t.thread}:
		name = "lifetime"
	case t.firings:
		name += " firings"
	}
	p.emit(record{Phase: "M", Name: "thread_name", Process: processOf(t.thread), Track: number, Details: &arguments{Name: name}})
	return number
}

// processOf avoids 0, which Perfetto takes for an idle processor.
func processOf(thread sim.ThreadID) int { return int(thread) + 1 }

func microseconds(cycles uint64) float64 { return float64(cycles) / 1000 }

func (p *perfetto) emit(r record) {
	text, err := json.Marshal(r)
	p.err = cmp.Or(p.err, err)
	if p.records++; p.records > 1 {
		p.print([]byte(","))
	}
	p.print(append([]byte("\n"), text...))
}

func (p *perfetto) print(text []byte) {
	_, err := p.out.Write(text)
	p.err = cmp.Or(p.err, err)
}
