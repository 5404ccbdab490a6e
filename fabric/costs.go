package fabric

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/weft/weft/fabric/internal/yamledit"
	"github.com/weft/weft/internal/yamltree"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
)

// Costs is what estimates of energy and area rest on. It has no effect on timing.
// An event or a part that is missing costs nothing.
type Costs struct {
	// Source says where the figures come from. It is empty if there are none.
	Source     string
	Picojoules map[Event]float64
	// SquareMicrometres is the area of one of each part.
	SquareMicrometres map[Part]float64
}

// Event is something that takes energy. Besides the constants, the name of each unit
// stands for one of its operations.
type Event string

// The events other than operations.
const (
	ControlEvent         Event = "control"           // a firing that neither computes nor accesses memory
	MemoryEvent          Event = "memory"            // an access to a bank
	TokenEvent           Event = "token"             // passing through an operand's queue
	RouteRegisterEvent   Event = "route_register"    // a token's cycle on its route
	ConfigurationEvent   Event = "configuration_bit" // loading one
	ContextSwitchEvent   Event = "context_switch"    // a slot of a configuration whose context becomes active
	HostInstructionEvent Event = "host_instruction"  // with its accesses
	LeakageEvent         Event = "leakage"           // a square millimetre for a cycle
	ScratchpadEvent      Event = "scratchpad"        // an access, or a line that DMA moves
	DRAMByteEvent        Event = "dram_byte"
	DRAMRowEvent         Event = "dram_row" // opening one
)

// CacheEvent is an access to a level of cache, which counts from 0, or a line that enters or leaves it.
func CacheEvent(level int) Event { return Event(CacheName(level)) }

var hierarchyEvents = []Event{CacheEvent(0), CacheEvent(1), CacheEvent(2), ScratchpadEvent, DRAMByteEvent, DRAMRowEvent}

// Part is something that takes area: a key of square_micrometres in docs/reference/fabrics.md.
type Part string

// The parts other than units.
const (
	slotPart       Part = "slot"
	queueEntryPart Part = "queue_entry"
	creditPart     Part = "credit"
	linkPart       Part = "link"
	portPart       Part = "port"
	bankPart       Part = "bank" // without its cells, whose number does not depend on the fabric
	scratchpadPart Part = "scratchpad_kib"

	contextSlotPart Part = "context_slot" // a slot's settings in a spare context, with its share of counters and links

	// Selectors grow with the product of two sizes.

	slotInputPart        Part = "slot_input"        // a slot and a link into its node
	creditWirePart       Part = "credit_wire"       // a link and a credit counter
	crosspointPart       Part = "crosspoint"        // a link into a node, a link out of it and a hop of a cycle
	creditCrosspointPart Part = "credit_crosspoint" // a crosspoint and a credit counter
	portBankPart         Part = "port_bank"         // a port and a bank
)

func cachePart(level int) Part { return Part(CacheName(level) + "_kib") }

var hierarchyParts = []Part{cachePart(0), cachePart(1), cachePart(2), scratchpadPart}

const maxCost = 1e12

func allEvents() []Event {
	events := append(unitsAs[Event](), ControlEvent, MemoryEvent, TokenEvent, RouteRegisterEvent,
		ConfigurationEvent, ContextSwitchEvent, HostInstructionEvent, LeakageEvent)
	return append(events, hierarchyEvents...)
}

func allParts() []Part {
	parts := append(unitsAs[Part](), slotPart, queueEntryPart, creditPart, linkPart, portPart, bankPart, contextSlotPart,
		slotInputPart, creditWirePart, crosspointPart, creditCrosspointPart, portBankPart)
	return append(parts, hierarchyParts...)
}

func unitsAs[Key ~string]() []Key {
	var keys []Key
	for _, name := range unitNames {
		keys = append(keys, Key(name))
	}
	return keys
}

// Event returns what a firing of in takes its energy as.
func (in *Instruction) Event() Event {
	switch {
	case in.Kind == Compute:
		return Event(unitNames[in.Operation.Op.Unit()])
	case in.UsesBanks():
		return MemoryEvent
	default:
		return ControlEvent
	}
}

// CountParts counts the parts of one tile's fabric, with the banks that all tiles share.
func (f *Fabric) CountParts() map[Part]int {
	parts := map[Part]int{linkPart: len(f.Links), bankPart: f.Memory.Banks}
	kibibytes := func(bytes int) int { return (bytes + 1023) / 1024 }
	parts[scratchpadPart] = kibibytes(f.Hierarchy.Scratchpad.Size)
	for level, cache := range f.Hierarchy.Levels() {
		parts[cachePart(level)] = kibibytes(cache.Size)
	}
	for i := range f.Nodes {
		node := &f.Nodes[i]
		parts[slotPart] += node.Slots
		parts[queueEntryPart] += node.Slots * int(OperandCount) * node.QueueDepth
		parts[creditPart] += node.Credits
		if node.MemoryPort {
			parts[portPart]++
		}
		for unit, name := range unitNames {
			if node.hasUnit(arith.Unit(unit)) {
				parts[Part(name)]++
			}
		}
	}
	parts[contextSlotPart] = parts[slotPart] * f.Contexts.Spare
	f.countSelectors(parts)
	return parts
}

func (f *Fabric) countSelectors(parts map[Part]int) {
	inputs, outputs := make([]int, len(f.Nodes)), make([]int, len(f.Nodes))
	for _, link := range f.Links {
		inputs[link.To]++
		outputs[link.From]++
	}
	creditWires := 0 // every link has one for each counter of the largest PE
	for i := range f.Nodes {
		creditWires = max(creditWires, f.Nodes[i].Credits)
		parts[slotInputPart] += f.Nodes[i].Slots * inputs[i]
		parts[crosspointPart] += inputs[i] * outputs[i] * f.HopsPerCycle
	}
	parts[creditWirePart] = len(f.Links) * creditWires
	parts[creditCrosspointPart] = parts[crosspointPart] * creditWires
	parts[portBankPart] = parts[portPart] * f.Memory.Banks
}

func (n *Node) hasUnit(unit arith.Unit) bool {
	for op, latency := range n.OpLatency {
		if latency > 0 && arith.Op(op).Unit() == unit {
			return true
		}
	}
	return false
}

// SquareMillimetres estimates from the costs the area of one tile's fabric and the banks.
func (f *Fabric) SquareMillimetres() float64 {
	const perSquareMillimetre = 1e6
	parts, area := f.CountParts(), 0.0
	for _, part := range allParts() {
		// The conversion keeps the product from fusing with the sum on some machines.
		area += float64(float64(parts[part]) * f.Costs.SquareMicrometres[part])
	}
	return area / perSquareMillimetre
}

func (c *Costs) check() error {
	if c.Source == "" && len(c.Picojoules)+len(c.SquareMicrometres) > 0 {
		return errors.New("the costs have no source")
	}
	return cmp.Or(checkText(c.Source), checkCosts(c.Picojoules, allEvents()), checkCosts(c.SquareMicrometres, allParts()))
}

func checkCosts[Key ~string](costs map[Key]float64, keys []Key) error {
	known := 0
	for _, key := range keys {
		cost, present := costs[key]
		if !isCost(cost) {
			return fmt.Errorf("the cost of %s is %g, but must be from 0 to %g", key, cost, maxCost)
		}
		if present {
			known++
		}
	}
	if known < len(costs) {
		return fmt.Errorf("a cost is for none of %v", keys)
	}
	return nil
}

func isCost(cost float64) bool { return cost >= 0 && cost <= maxCost }

func (b *builder) readCosts(v *yamltree.Value) {
	if v == nil {
		return
	}
	b.allow(v, "source", "picojoules", "square_micrometres")
	b.require(v, "source")
	b.fabric.Costs = Costs{
		Source:            b.text(v.Get("source")),
		Picojoules:        readCostMap(&b.reader, v.Get("picojoules"), allEvents()),
		SquareMicrometres: readCostMap(&b.reader, v.Get("square_micrometres"), allParts()),
	}
}

func readCostMap[Key ~string](r *reader, v *yamltree.Value, keys []Key) map[Key]float64 {
	names := make([]string, len(keys))
	for i, key := range keys {
		names[i] = string(key)
	}
	r.allow(v, names...)
	costs := map[Key]float64{}
	for _, field := range r.fields(v) {
		text := r.text(field.Value)
		cost, err := strconv.ParseFloat(text, 64)
		if err != nil || !isCost(cost) {
			r.fail(ir.Errorf(field.Value.Pos, "%s is %.70q, but must be a number from 0 to %g", field.Key, text, maxCost))
		}
		costs[Key(field.Key)] = cost
	}
	return costs
}

func (c *Costs) describe() *yamltree.Value {
	costs := yamledit.NewMap()
	yamledit.Set(costs, "source", yamledit.Text(c.Source))
	yamledit.Set(costs, "picojoules", describeCostMap(c.Picojoules, allEvents()))
	yamledit.Set(costs, "square_micrometres", describeCostMap(c.SquareMicrometres, allParts()))
	return costs
}

func describeCostMap[Key ~string](costs map[Key]float64, keys []Key) *yamltree.Value {
	described := yamledit.NewMap()
	for _, key := range slices.DeleteFunc(keys, func(key Key) bool { return costs[key] == 0 }) {
		yamledit.Set(described, string(key), yamledit.Text(strconv.FormatFloat(costs[key], 'f', -1, 64)))
	}
	return described
}
