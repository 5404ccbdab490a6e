package process

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/mapping/witness"
	"github.com/weft/weft/runtime/internal/launch"
	"github.com/weft/weft/runtime/internal/spin"
	"github.com/weft/weft/runtime/internal/threads"
	"github.com/weft/weft/sim"
)

// suspiciousCycles is how long kernels may poll before a warning, if they may yet end.
const suspiciousCycles = 1 << 23

// standstillJudge tells whether the kernels that hold every tile will ever give one up.
type standstillJudge struct {
	*Process
	since  uint64
	before map[sim.ThreadID][]sim.Usage // at the last report of this standstill
	warned bool
}

func (j *standstillJudge) judge(s *threads.Standstill) error {
	before := j.before
	if j.since != s.Since {
		before = nil
	}
	j.since, j.before = s.Since, map[sim.ThreadID][]sim.Usage{}
	verdict := spin.Endless
	for _, holder := range s.Holders {
		launched, engine := j.threadOf(holder.Thread).Tile.Running()
		profiler, ok := engine.(sim.Profiler)
		if !ok {
			return nil
		}
		j.before[holder.Thread] = slices.Clone(profiler.Usage())
		busy := busyActors(launched, before[holder.Thread], j.before[holder.Thread])
		verdict = min(verdict, spin.Judge(launched.Graph, busy))
	}
	switch {
	case verdict == spin.Endless:
		return describeStandstill(s, "can never be relieved")
	case verdict == spin.Polls && s.Until-s.Since >= suspiciousCycles && !j.warned:
		j.warned = true
		// The run does not depend on the warning.
		_, _ = fmt.Fprintf(j.options.Stderr, "weft: warning: %v\n", describeStandstill(s, "may never be relieved"))
	}
	return nil
}

// busyActors returns those that fired between two counts.
func busyActors(c *launch.Configuration, before, after []sim.Usage) []ir.ActorID {
	var busy []ir.ActorID
	for unit := range before {
		if actor := c.ActorOf(sim.Unit(unit)); actor != witness.NoActor && after[unit].Firing > before[unit].Firing {
			busy = append(busy, actor)
		}
	}
	return busy
}

func describeStandstill(s *threads.Standstill, outlook string) error {
	var text strings.Builder
	fmt.Fprintf(&text, "a spinning kernel %s: since cycle %d every tile runs one, and a launch keeps its tile until it ends",
		outlook, s.Since)
	for _, holder := range s.Holders {
		fmt.Fprintf(&text, "\n  thread %d spins on %s", holder.Thread, holder.LastAccess)
	}
	fmt.Fprintf(&text, "\n  thread %d waits for a tile", s.Queued[0])
	if len(s.Queued) > 1 {
		fmt.Fprintf(&text, ", and so do %d more", len(s.Queued)-1)
	}
	text.WriteString("\nraise tiles, or let the kernel return to the host while it waits")
	return ir.Errorf(s.Pos, "%s", &text)
}
