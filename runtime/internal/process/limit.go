package process

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/runtime/internal/threads"
	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/core"
)

// explainLimit adds to the error of a run that took too long what each thread was doing.
func (p *Process) explainLimit(err error, statuses []threads.Status) error {
	const shown = 32
	if !errors.Is(err, sim.ErrCycleLimit) || len(statuses) < 2 {
		return err
	}
	var text strings.Builder
	for _, status := range statuses[:min(len(statuses), shown)] {
		fmt.Fprintf(&text, "\n  thread %d %s", status.Thread, p.describeStatus(status))
	}
	if len(statuses) > shown {
		fmt.Fprintf(&text, "\n  and %d more", len(statuses)-shown)
	}
	return fmt.Errorf("%w%s", err, &text)
}

func (p *Process) describeStatus(status threads.Status) string {
	t := p.threadOf(status.Thread)
	switch {
	case status.Waits != "":
		return status.Waits
	case status.Failed:
		return "has reached the limit" + describeLastAccess(status)
	case t == nil:
		return "has not begun"
	}
	if _, engine := t.Tile.Running(); engine != nil {
		return "is in a kernel" + cmp.Or(describeSpins(engine), describeLastAccess(status))
	}
	return "is on its host core" + describePlace(t.Core) + describeLastAccess(status)
}

func describeLastAccess(status threads.Status) string {
	if status.LastAccess == "" {
		return ""
	}
	return "; its last access was to " + status.LastAccess
}

func describeSpins(engine sim.Engine) string {
	profiler, ok := engine.(sim.Profiler)
	if !ok {
		return ""
	}
	var text strings.Builder
	for _, spin := range profiler.Spins() {
		fmt.Fprintf(&text, "; %s", spin)
	}
	return text.String()
}

func describePlace(thread *core.Thread) string {
	if pos := thread.Pos(); pos != (ir.Position{}) {
		return fmt.Sprintf(" at %s", pos)
	}
	return ""
}
