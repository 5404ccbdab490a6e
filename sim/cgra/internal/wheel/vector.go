package wheel

import (
	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/internal/memtime"
)

// joinPayloadQueues prepares the slots that make vector accesses or parts of them, once the others have their requesters.
func (w *Wheel) joinPayloadQueues() {
	queues := memtime.Queues{}
	for i := range w.Slots {
		s := &w.Slots[i]
		in := &s.Source.Instruction
		if s.access != nil {
			s.access.Beat = s.Source.Debug.Beat
		}
		if in.Queue == 0 {
			continue
		}
		s.access, s.size = newRequester(in), uint64(in.Bytes())
		if s.access.Site = s.Site; in.Vector.IsSet() {
			s.access.Payload = sim.NewPayload(in.Vector)
		}
		s.gathering, w.HasPayloads = queues.Gathering(&s.access.Action, in.Queue), true
	}
}
