package rtl

import (
	"fmt"
	"math/bits"
	"regexp"
	"slices"

	"github.com/weft/weft/fabric"
	"github.com/weft/weft/internal/configabi/layout"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
)

// design is what the templates see of a fabric.
type design struct {
	codes
	frameMap
	Fabric    *fabric.Fabric
	Nodes     []*node
	Channels  []channel
	PEPorts   int
	Distances []int // from 1 to the hops in a cycle
	// LatencyTables holds the lines of each distinct table of latencies by operation.
	LatencyTables [][]string

	// Widths fit the largest PE and switch, and are never 0.
	NodeBits, TagBits, CounterBits, DepthBits, SelectBits, IndexBits int
	ContextBits, CreditWires                                         int

	layout *layout.Layout
}

// node is a switch and perhaps a PE.
type node struct {
	*fabric.Node
	ID           fabric.NodeID
	Name         string // an identifier
	Port         int    // among the memory ports
	LatencyTable int
	Longest      int    // latency
	Units        string // a literal with a bit for each arith.Unit
	// Links. A lone PE has one input, which is tied off, as no vector can be empty.
	Inputs, Outputs int
}

// channel is parallel links with consecutive numbers.
type channel struct {
	First         fabric.LinkID
	Links         int
	From, To      string // the nodes' identifiers
	Output, Input int    // the first link's place at each
}

func newDesign(f *fabric.Fabric) *design {
	d := &design{codes: newCodes(), Fabric: f, layout: layout.New(f)}
	for distance := range f.HopsPerCycle {
		d.Distances = append(d.Distances, distance+1)
	}
	for id := range f.Nodes {
		d.addNode(fabric.NodeID(id))
	}
	d.connect()
	d.measure()
	d.mapFrames()
	return d
}

func (d *design) connect() {
	var first fabric.LinkID
	for _, links := range runs(d.Fabric.Links, func(a, b fabric.Link) bool { return a == b }) {
		from, to := d.Nodes[links[0].From], d.Nodes[links[0].To]
		d.Channels = append(d.Channels, channel{
			First: first, Links: len(links), From: from.Name, To: to.Name, Output: from.Outputs, Input: to.Inputs,
		})
		first += fabric.LinkID(len(links))
		from.Outputs += len(links)
		to.Inputs += len(links)
	}
	if len(d.Channels) == 0 {
		d.Nodes[0].Inputs = 1
	}
}

var foreignCharacters = regexp.MustCompile(`\W`)

func (d *design) addNode(id fabric.NodeID) {
	pe := &d.Fabric.Nodes[id]
	name := fmt.Sprintf("n%d_%s", id, foreignCharacters.ReplaceAllString(pe.Name, "_"))
	n := &node{Node: pe, ID: id, Name: name}
	d.Nodes = append(d.Nodes, n)
	if pe.Slots == 0 {
		return
	}
	n.Longest = max(pe.ControlLatency, slices.Max(pe.OpLatency))
	if memory := d.Fabric.Memory; pe.MemoryPort {
		release := max(memory.StoreLatency, memory.AtomicLatency) + d.Fabric.AcknowledgeLatency()
		n.Longest = max(n.Longest, memory.LoadLatency, release)
		n.Port = d.PEPorts
		d.PEPorts++
	}
	units := 0
	for op, latency := range pe.OpLatency {
		if latency != 0 {
			units |= 1 << arith.Op(op).Unit()
		}
	}
	n.Units = fmt.Sprintf("%d'b%0*b", d.UnitCount, d.UnitCount, units)
	n.LatencyTable = intern(&d.LatencyTables, latencyTable(pe), slices.Equal)
}

// intern returns the index of item in list, to which it adds a new one.
func intern[T any](list *[]T, item T, equal func(a, b T) bool) int {
	if index := slices.IndexFunc(*list, func(known T) bool { return equal(known, item) }); index >= 0 {
		return index
	}
	*list = append(*list, item)
	return len(*list) - 1
}

// latencyTable writes a line for each run of operations with one latency, the last first.
func latencyTable(pe *fabric.Node) []string {
	latencies := make([]int, len(arith.Ops()))
	copy(latencies, pe.OpLatency)
	for _, op := range arith.Ops() {
		latencies[op] = latencies[op.Base()]
	}
	var lines []string
	for _, run := range runs(arith.Ops(), func(a, b arith.Op) bool { return latencies[a] == latencies[b] }) {
		first, last, separator := run[0], run[len(run)-1], ","
		if len(lines) == 0 {
			separator = " "
		}
		lines = append(lines, fmt.Sprintf("{%d{6'd%d}}%s  // %s to %s", len(run), latencies[first], separator, first, last))
	}
	slices.Reverse(lines)
	return lines
}

// runs cuts a list wherever two neighbours do not belong together.
func runs[T any](list []T, together func(a, b T) bool) [][]T {
	var found [][]T
	start := 0
	for end := 1; end <= len(list); end++ {
		if end == len(list) || !together(list[end-1], list[end]) {
			found, start = append(found, list[start:end]), end
		}
	}
	return found
}

func (d *design) measure() {
	var slots, depth, inputs, outputs int
	for _, n := range d.Nodes {
		slots, depth, d.CreditWires = max(slots, n.Slots), max(depth, n.QueueDepth), max(d.CreditWires, n.Credits)
		inputs, outputs = max(inputs, n.Inputs), max(outputs, n.Outputs)
	}
	d.NodeBits, d.TagBits, d.CounterBits = indexBits(len(d.Nodes)), indexBits(slots), indexBits(d.CreditWires)
	d.DepthBits, d.SelectBits = indexBits(depth+1), indexBits(layout.FirstInput+inputs)
	d.ContextBits = indexBits(d.Fabric.Contexts.Count())
	d.IndexBits = indexBits(max(slots, d.CreditWires, outputs))
}

func indexBits(count int) int { return max(bits.Len(uint(count-1)), 1) }

// HasFloatAtomics reports whether the ports need floating-point units.
func (d *design) HasFloatAtomics() bool {
	atomics := d.Fabric.Atomics
	kinds := []ir.RMWKind{ir.RMWFAdd, ir.RMWFSub, ir.RMWFMax, ir.RMWFMin, ir.RMWFMaximum, ir.RMWFMinimum}
	return atomics.Operations.Accepts(ir.AtomicRMW) && slices.ContainsFunc(kinds, atomics.Kinds.Accepts)
}

// payloadQueues is the size of the fabric's payload queues.
type payloadQueues struct{ Count, Depth int }

// PayloadQueues returns a count of 0 unless the ports are wide.
func (d *design) PayloadQueues() (queues payloadQueues) {
	queues.Count, queues.Depth = d.Fabric.PayloadQueues()
	return queues
}

// BankBytes returns how many bytes of one access a bank may have to serve.
func (d *design) BankBytes() int {
	memory := &d.Fabric.Memory
	if memory.Width() > memory.Banks*memory.Interleave {
		return memory.Width()
	}
	return min(memory.Width(), memory.Interleave)
}

// HasHierarchy reports whether an access can be late.
func (d *design) HasHierarchy() bool { return !d.Fabric.Hierarchy.IsFlat() }
