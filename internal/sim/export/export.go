// Package export turns a trace into the formats of other tools. In both, a cycle is a nanosecond.
package export

import (
	"fmt"

	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/trace"
)

// Events calls visit with the events to export, in order, until visit fails.
type Events func(visit func(*trace.Event) error) error

// track is what one actor, or one function on the host core, does on one thread.
type track struct {
	thread        sim.ThreadID
	kernel, actor string
	lane          int64 // -1 unless the actor has lanes
	firings       bool  // and not its memory actions
}

func trackOf(event *trace.Event) track {
	t := track{thread: event.Thread, kernel: event.Kernel, actor: event.Actor, lane: -1, firings: event.Kind == trace.ActorFired}
	if event.Lane != nil {
		t.lane = int64(*event.Lane)
	}
	return t
}

func (t track) owner() string {
	if t.kernel == "" {
		return "host"
	}
	return t.kernel
}

func (t track) name() string {
	if t.lane < 0 {
		return t.actor
	}
	return fmt.Sprintf("%s.%d", t.actor, t.lane)
}

func placeOf(event *trace.Event) string {
	return sim.Range{Address: uint64(event.Address), Symbol: event.Symbol, Offset: event.Offset}.String()
}
