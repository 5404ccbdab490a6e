package export

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/google/btree"

	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/trace"
)

// maxSignals is the most that a value change dump declares.
const maxSignals = 1 << 18

// signalName places a signal in at most three nested scopes.
type signalName struct {
	scopes [3]string
	name   string
}

// change is what an event does to a signal.
type change struct {
	signalName
	bits  int
	value uint64
	pulse bool // it goes back to 0 after a cycle
}

type signal struct {
	change // the first
	code   string
	known  bool
	level  uint64
	cycle  uint64 // of its latest change
}

type vcd struct {
	out     *bufio.Writer
	signals map[signalName]*signal
	high    []*signal // pulses
	now     uint64

	// The graph simulator reports firings ahead of accesses, so changes wait in pending
	// until the latest cycle is past them by more than any event lags.
	pending     *btree.BTreeG[timedChange]
	latest, lag uint64
	received    int
}

type timedChange struct {
	cycle  uint64
	order  int
	signal *signal
	value  uint64
}

func (a timedChange) precedes(b timedChange) bool {
	return a.cycle < b.cycle || a.cycle == b.cycle && a.order < b.order
}

// VCD writes a value change dump. It reads the events twice.
func VCD(out io.Writer, events Events) error {
	v := &vcd{out: bufio.NewWriter(out), signals: map[signalName]*signal{}}
	var signals []*signal
	err := events(func(event *trace.Event) error {
		for _, c := range changesOf(event) {
			v.latest = max(v.latest, event.Cycle)
			v.lag = max(v.lag, v.latest-event.Cycle)
			if v.signals[c.signalName] == nil {
				v.signals[c.signalName] = &signal{change: c, code: identifier(len(signals))}
				signals = append(signals, v.signals[c.signalName])
			}
		}
		if len(signals) > maxSignals {
			return fmt.Errorf("the trace has more than %d signals; choose some with --thread, --symbol or --line", maxSignals)
		}
		return nil
	})
	if err != nil {
		return err
	}
	v.declare(signals)
	const degree = 16
	v.latest, v.pending = 0, btree.NewG(degree, timedChange.precedes)
	if err := events(v.receive); err != nil {
		return err
	}
	v.playUpTo(v.latest)
	v.advance(v.now + 2)
	return v.out.Flush()
}

func changesOf(event *trace.Event) []change {
	t := trackOf(event)
	actor := [3]string{threadScope(event.Thread), plainName(t.owner()), plainName(t.name())}
	var changes []change
	switch event.Kind {
	case trace.ActorFired:
		actor[2] = ""
		changes = append(changes, change{signalName{actor, plainName(t.name()) + "_fires"}, 1, 1, true})
	case trace.MemoryLinearized, trace.RangeAccessed:
		changes = append(changes, change{signalName{actor, "accesses"}, 1, 1, true})
		if event.Operation != trace.Fence {
			changes = append(changes, change{signalName{actor, "address"}, 64, uint64(event.Address), false})
		}
		if event.Read != nil {
			changes = append(changes, change{signalName{actor, "read"}, 64, uint64(*event.Read), false})
		}
		if event.Written != nil {
			changes = append(changes, change{signalName{actor, "written"}, 64, uint64(*event.Written), false})
		}
	case trace.ThreadSpawned:
		changes = append(changes, running(*event.Other, 1))
	case trace.ThreadFinished:
		changes = append(changes, running(event.Thread, 0))
	default:
	}
	if event.Written != nil && (event.Kind == trace.ObjectInitialized || event.ModificationPredecessor != nil) {
		// Allocations may share a name, and accesses of several sizes an address.
		name := fmt.Sprintf("%s_at_%x_%d", plainName(placeOf(event)), uint64(event.Address), event.Size)
		changes = append(changes, change{signalName{[3]string{"atomics"}, name}, 64, uint64(*event.Written), false})
	}
	return changes
}

func threadScope(thread sim.ThreadID) string { return fmt.Sprintf("thread_%d", thread) }

func running(thread sim.ThreadID, level uint64) change {
	return change{signalName{[3]string{threadScope(thread)}, "running"}, 1, level, false}
}

// plainName leaves nothing that the format gives a meaning to.
func plainName(name string) string {
	return cmp.Or(strings.Map(func(r rune) rune {
		if r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9' {
			return r
		}
		return '_'
	}, name), "_")
}

// identifier counts in the printable characters that cannot begin a keyword or a time.
func identifier(number int) string {
	const first, count = '%', '~' - '%' + 1
	code := []byte{byte(first + number%count)}
	for number /= count; number > 0; number /= count {
		code = append(code, byte(first+number%count))
	}
	return string(code)
}

func (v *vcd) declare(signals []*signal) {
	slices.SortStableFunc(signals, func(a, b *signal) int { return slices.Compare(a.scopes[:], b.scopes[:]) })
	v.printf("$version weft $end\n$timescale 1 ns $end\n$scope module weft $end\n")
	var open []string
	for _, s := range signals {
		scopes := slices.DeleteFunc(slices.Clone(s.scopes[:]), func(scope string) bool { return scope == "" })
		for len(open) > len(scopes) || !slices.Equal(open, scopes[:len(open)]) {
			v.printf("$upscope $end\n")
			open = open[:len(open)-1]
		}
		for _, scope := range scopes[len(open):] {
			v.printf("$scope module %s $end\n", scope)
		}
		open = scopes
		v.printf("$var wire %d %s %s $end\n", s.bits, s.code, s.name)
	}
	if len(signals) == 0 {
		v.printf("$var wire 1 ! no_events $end\n") // readers refuse a dump without a signal
	}
	v.printf("%s$enddefinitions $end\n#0\n", strings.Repeat("$upscope $end\n", len(open)+1))
	for _, s := range signals {
		if s.bits == 1 {
			v.set(s, 0)
		}
	}
}

func (v *vcd) receive(event *trace.Event) error {
	for _, c := range changesOf(event) {
		s := v.signals[c.signalName]
		if s == nil {
			return errors.New("the trace changed while it was being read")
		}
		v.received++
		v.pending.ReplaceOrInsert(timedChange{event.Cycle, v.received, s, c.value})
		v.latest = max(v.latest, event.Cycle)
	}
	if v.latest >= v.lag {
		v.playUpTo(v.latest - v.lag)
	}
	return nil
}

func (v *vcd) playUpTo(cycle uint64) {
	for next, ok := v.pending.Min(); ok && next.cycle <= cycle; next, ok = v.pending.Min() {
		v.pending.DeleteMin()
		v.advance(next.cycle)
		s := next.signal
		if s.pulse && s.level == 0 {
			v.high = append(v.high, s)
		}
		s.cycle = v.now
		v.set(s, next.value)
	}
}

// advance ends the cycles before one. Only then is it known which pulses did not go on.
func (v *vcd) advance(cycle uint64) {
	for v.now < cycle {
		v.high = slices.DeleteFunc(v.high, func(s *signal) bool {
			if s.cycle < v.now {
				v.set(s, 0)
			}
			return s.level == 0
		})
		if v.now++; len(v.high) == 0 {
			v.now = cycle
		}
		v.printf("#%d\n", v.now)
	}
}

func (v *vcd) set(s *signal, level uint64) {
	switch {
	case s.known && s.level == level:
	case s.bits == 1:
		v.printf("%d%s\n", level, s.code)
	default:
		v.printf("b%b %s\n", level, s.code)
	}
	s.known, s.level = true, level
}

func (v *vcd) printf(format string, args ...any) {
	_, _ = fmt.Fprintf(v.out, format, args...) // Flush reports a failure
}
