package mapping

import (
	"errors"
	"fmt"
	"strings"

	"github.com/weft/weft/fabric"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/mapping/internal/netlist"
)

// Resource is something that a fabric can run out of.
type Resource uint8

// The resources.
const (
	Slots          = Resource(netlist.Slots)
	MemorySlots    = Resource(netlist.MemorySlots)    // of the PEs with a memory port
	OperationSlots = Resource(netlist.OperationSlots) // of the PEs with one operation
	Credits        = Resource(netlist.Credits)        // of the whole fabric, or of its fullest PE
	Links          = Resource(netlist.Links)          // from one node to its neighbour, at the worst place
	PayloadQueues  = Resource(netlist.PayloadQueues)  // for the words of wide accesses
)

// CapacityError says that a graph does not fit a fabric.
type CapacityError struct {
	Configuration int    // indexes Kernel.Graphs
	Graph, Fabric string // their names
	Resource      Resource
	Op            arith.Op // for OperationSlots
	// Need is a count for slots. For credits and links it may be only what the
	// last placement needed.
	Need, Supply int
	// Overrides, each KEY=VALUE, give a fabric on which the whole kernel mapped with
	// the same options. They are empty if a short search found none.
	Overrides []string
}

func (e *CapacityError) Error() string {
	message := fmt.Sprintf("configuration %d (%s) does not fit fabric %s: it needs %d %s, and the fabric has %d",
		e.Configuration, e.Graph, e.Fabric, e.Need, e.unit(), e.Supply)
	if len(e.Overrides) == 0 {
		return message + "; use a larger fabric or a smaller kernel"
	}
	return message + "; it fits with --set " + strings.Join(e.Overrides, " --set ")
}

func (e *CapacityError) unit() string {
	slots := "slots"
	if e.Need == 1 {
		slots = "slot"
	}
	switch e.Resource {
	case MemorySlots:
		return slots + " with a memory port"
	case OperationSlots:
		return slots + " that can compute " + e.Op.String()
	case Credits:
		return "credit counters"
	case PayloadQueues:
		return "payload queues"
	case Links:
		return "parallel links"
	default:
		return slots
	}
}

// blame turns a stage's shortage into a CapacityError, and leaves other errors alone.
func blame(err error, g *ir.Graph, configuration int, f *fabric.Fabric) error {
	shortage, ok := errors.AsType[*netlist.Shortage](err)
	if !ok {
		return err
	}
	return &CapacityError{
		Configuration: configuration,
		Graph:         g.Name,
		Fabric:        f.Name,
		Resource:      Resource(shortage.Resource),
		Op:            shortage.Op,
		Need:          shortage.Need,
		Supply:        shortage.Supply,
	}
}
