package configabi

import "fmt"

// checkPayloadQueues checks that one slot fills each payload queue and one empties it, and that
// the second waits for the first. Credits then keep the queue from overflowing.
func (d *decoder) checkPayloadQueues() error {
	count, depth := d.layout.Fabric.PayloadQueues()
	givers, takers := make([][]int, count+1), make([][]int, count+1)
	for id := range d.netlist.Slots {
		in := &d.netlist.Slots[id].Instruction
		takes, gives := in.Queues()
		for i := range takes + gives {
			if queue := in.Queue + i; i < takes {
				takers[queue] = append(takers[queue], id)
			} else {
				givers[queue] = append(givers[queue], id)
			}
		}
	}
	for queue := range givers {
		switch giving, taking := givers[queue], takers[queue]; {
		case len(giving)+len(taking) == 0:
		case len(giving) != 1 || len(taking) != 1:
			return fmt.Errorf("%d slots fill payload queue %d and %d empty it, instead of one each", len(giving), queue, len(taking))
		case !d.keepsPace(taking[0], giving[0], depth):
			return fmt.Errorf("payload queue %d may run empty, or past its %d words", queue, depth)
		}
	}
	return nil
}

// keepsPace reports whether each firing of a slot waits for one of an earlier slot, along edges
// that have at most so many credits in all.
func (d *decoder) keepsPace(slot, earlier, credits int) bool {
	type state struct{ slot, credits int }
	seen := map[state]bool{}
	for pending := []state{{slot, credits}}; len(pending) > 0; pending = pending[1:] {
		at := pending[0]
		consumer := &d.netlist.Slots[at.slot]
		for i, edge := range consumer.Edges {
			next := state{edge.From, at.credits - edge.Credits}
			if !consumer.Instruction.TakesEveryToken(i) || next.credits < 0 || seen[next] {
				continue
			}
			if edge.From == earlier {
				return true
			}
			seen[next], pending = true, append(pending, next)
		}
	}
	return false
}
