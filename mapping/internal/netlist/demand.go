package netlist

import (
	"fmt"
	"slices"

	"github.com/weft/weft/fabric"
	"github.com/weft/weft/ir/arith"
)

// Class groups the instructions that the same PEs run with the same latencies.
type Class struct {
	Kind fabric.Kind
	Op   arith.Op // for Compute
}

// Class returns c's class.
func (c *Cell) Class() Class {
	if c.Kind == fabric.Compute {
		return Class{Kind: c.Kind, Op: c.Operation.Op}
	}
	return Class{Kind: c.Kind}
}

// AnyPool returns the class that every PE runs.
func AnyPool() Class { return Class{Kind: fabric.Compute, Op: arith.Copy} }

// Pool is Class, but one for all memory instructions, which compete for the same ports.
func (c *Cell) Pool() Class {
	if c.Kind.AccessesMemory() {
		return Class{Kind: fabric.Load}
	}
	return c.Class()
}

// Support is what a fabric offers to one class.
type Support struct {
	Nodes   []fabric.NodeID // that can run it
	Slots   int             // of those nodes
	Latency int             // the least among them; 1 if there are none
	// MedianCredits is how many edges can leave a typical one of them.
	MedianCredits int
}

// Catalog answers which of a fabric's PEs run what.
type Catalog struct {
	Fabric  *fabric.Fabric
	support map[Class]*Support
}

// NewCatalog returns the catalog of f.
func NewCatalog(f *fabric.Fabric) *Catalog {
	return &Catalog{Fabric: f, support: map[Class]*Support{}}
}

// Support returns what the fabric offers to a class.
func (c *Catalog) Support(class Class) *Support {
	if known := c.support[class]; known != nil {
		return known
	}
	sample := fabric.Instruction{Kind: class.Kind, Operation: arith.Operation{Op: class.Op}}
	support := &Support{Latency: 1}
	var credits []int
	for node := range fabric.NodeID(len(c.Fabric.Nodes)) {
		latency := c.Fabric.Latency(node, &sample)
		if latency == 0 {
			continue
		}
		if len(support.Nodes) == 0 || latency < support.Latency {
			support.Latency = latency
		}
		support.Nodes = append(support.Nodes, node)
		support.Slots += c.Fabric.Nodes[node].Slots
		credits = append(credits, c.Fabric.Nodes[node].Credits)
	}
	if len(credits) > 0 {
		slices.Sort(credits)
		support.MedianCredits = credits[len(credits)/2]
	}
	c.support[class] = support
	return support
}

// Computing returns what the fabric offers to a Compute of op.
func (c *Catalog) Computing(op arith.Op) *Support {
	return c.Support(Class{Kind: fabric.Compute, Op: op})
}

// PEs returns the nodes that have slots.
func (c *Catalog) PEs() *Support { return c.Computing(arith.Copy) }

// Latency returns the least latency of a cell.
func (c *Catalog) Latency(cell *Cell) int { return c.Support(cell.Class()).Latency }

// Resource is something that a fabric can run out of.
type Resource uint8

// The resources.
const (
	Slots Resource = iota
	MemorySlots
	OperationSlots
	Credits
	Links
	PayloadQueues
)

// Shortage is the error of a stage that runs out of a resource.
type Shortage struct {
	Resource     Resource
	Op           arith.Op // for OperationSlots
	Need, Supply int
}

func (s *Shortage) Error() string {
	return fmt.Sprintf("needs %d of resource %d, but there are %d", s.Need, s.Resource, s.Supply)
}

// ShortOf returns the shortage of slots that can run a class.
func ShortOf(class Class, need, supply int) *Shortage {
	switch {
	case class.Kind.AccessesMemory():
		return &Shortage{Resource: MemorySlots, Need: need, Supply: supply}
	case class.Op != arith.Copy:
		return &Shortage{Resource: OperationSlots, Op: class.Op, Need: need, Supply: supply}
	default:
		return &Shortage{Resource: Slots, Need: need, Supply: supply}
	}
}

// CheckTotals returns a [*Shortage] if counting alone shows that n cannot fit.
func (c *Catalog) CheckTotals(n *Netlist) error {
	need, queues := map[Class]int{}, 0
	for _, cell := range n.All() {
		need[cell.Pool()]++
		queues = max(queues, cell.Queue)
	}
	// A fabric without wide ports has no queues. The check of the contracts explains that better.
	if supply, _ := c.Fabric.PayloadQueues(); queues > supply && supply > 0 {
		return &Shortage{Resource: PayloadQueues, Need: queues, Supply: supply}
	}
	for _, cell := range n.All() {
		class := cell.Pool()
		support := c.Support(class)
		if need[class] > support.Slots && support.Slots < c.PEs().Slots {
			return ShortOf(class, need[class], support.Slots)
		}
	}
	if len(n.Cells) > c.PEs().Slots {
		return &Shortage{Resource: Slots, Need: len(n.Cells), Supply: c.PEs().Slots}
	}
	if edges := len(n.Edges()); edges > c.TotalCredits() {
		return &Shortage{Resource: Credits, Need: edges, Supply: c.TotalCredits()}
	}
	return nil
}

// TotalCredits returns how many edges the fabric can hold.
func (c *Catalog) TotalCredits() int {
	total := 0
	for _, node := range c.PEs().Nodes {
		total += c.Fabric.Nodes[node].Credits
	}
	return total
}
