package configabi

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/weft/weft/fabric"
	"github.com/weft/weft/internal/configabi/layout"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/mapping/witness"
)

// Encode turns a mapping into an image. It decodes the bits again, and fails
// unless they give the mapping's slots and edges. Whether those compute the kernel
// is for the mapping's verifier to say.
func Encode(m *witness.Mapping) (*Image, error) {
	if m.Fabric == nil || m.Kernel == nil || len(m.Configurations) != len(m.Kernel.Graphs) {
		return nil, errors.New("a mapping needs a fabric, a kernel, and one configuration for each graph")
	}
	image, err := newImage(m.Fabric, &m.Kernel.Host)
	if err != nil {
		return nil, err
	}
	if m.Kernel.HasNewActors() {
		image.version = newestVersion
	}
	l := layout.New(m.Fabric)
	for i, graph := range m.Kernel.Graphs {
		encoded, err := encodeConfiguration(l, graph, &m.Configurations[i], image.version)
		if err != nil {
			return nil, fmt.Errorf("cannot encode configuration %d of %s: %w", i, m.Kernel.Host.Name, err)
		}
		image.configurations = append(image.configurations, encoded)
	}
	if err := image.verifyHost(); err != nil {
		return nil, err
	}
	return image, nil
}

func newImage(f *fabric.Fabric, host *ir.Host) (*Image, error) {
	// A fabric that has a description has passed its check.
	description, err := f.MarshalText()
	if err != nil {
		return nil, err
	}
	hostText, err := host.MarshalText()
	if err != nil {
		return nil, err
	}
	return &Image{version: firstVersion, digest: f.Digest(), description: description, hostText: hostText, host: host}, nil
}

// encoder collects the frames of one configuration.
type encoder struct {
	layout   *layout.Layout
	codec    *layout.SlotCodec
	slots    []witness.Slot
	settings []layout.Setting
	counters map[fabric.NodeID]int // how many each PE has given out
}

func encodeConfiguration(l *layout.Layout, graph *ir.Graph, c *witness.Configuration, version uint32) (configuration, error) {
	e := encoder{layout: l, codec: layout.NewSlotCodec(), slots: c.Slots, counters: map[fabric.NodeID]int{}}
	ordered := slices.SortedFunc(slices.Values(c.Slots), func(a, b witness.Slot) int {
		return cmp.Or(cmp.Compare(a.Node, b.Node), cmp.Compare(a.Index, b.Index))
	})
	if err := e.addAll(ordered, c.Links); err != nil {
		return configuration{}, err
	}
	stream, err := l.Pack(e.settings)
	if err != nil {
		return configuration{}, err
	}
	encoded := configuration{signature: graph.Signature(), stream: stream, debug: encodeDebug(graph, ordered, version)}
	netlist, err := encoded.decode(l, version)
	if err != nil {
		return configuration{}, err
	}
	return encoded, e.checkSources(ordered, netlist)
}

func (e *encoder) addAll(slots []witness.Slot, links []witness.LinkUse) error {
	nodes := e.layout.Fabric.Nodes
	for _, slot := range slots {
		if !within(slot.Node, nodes) || slot.Index < 0 || slot.Index >= nodes[slot.Node].Slots {
			return fmt.Errorf("the fabric has no slot %d at node %d", slot.Index, slot.Node)
		}
	}
	for i := range slots {
		frame := slotFrame(slots[i].Node, slots[i].Index)
		if err := e.addSlot(frame, &slots[i]); err != nil {
			return fmt.Errorf("%s: %w", e.layout.Describe(frame), err)
		}
	}
	for _, use := range links {
		if err := e.addLink(use); err != nil {
			return err
		}
	}
	return nil
}

func within[Index ~int | ~int32, Element any](index Index, list []Element) bool {
	return index >= 0 && int(index) < len(list)
}

func slotFrame(node fabric.NodeID, index int) layout.Frame {
	return layout.Frame{Kind: layout.SlotFrame, Node: node, Index: index}
}

func counterFrame(node fabric.NodeID, number int) layout.Frame {
	return layout.Frame{Kind: layout.CounterFrame, Node: node, Index: number}
}

func (e *encoder) add(frame layout.Frame) []uint64 {
	setting := e.layout.Blank(frame)
	e.settings = append(e.settings, setting)
	return setting.Values
}

func (e *encoder) addSlot(frame layout.Frame, slot *witness.Slot) error {
	in := &slot.Instruction
	if err := checkRuns(e.layout.Fabric, slot.Node, in); err != nil {
		return err
	}
	content := slotOf(e.layout.Fabric, in)
	for operand := range in.Operands {
		if !in.Operands[operand].HasEdge() {
			continue
		}
		if err := e.addEdge(&content.Edges[operand], slot, operand); err != nil {
			return fmt.Errorf("operand %s: %w", fabric.OperandName(operand), err)
		}
	}
	e.settings = append(e.settings, layout.Setting{Frame: frame, Values: e.codec.Values(&content)})
	return nil
}

// addEdge points an operand at its producer, and gives the edge a counter there.
func (e *encoder) addEdge(edge *layout.Edge, slot *witness.Slot, operand int) error {
	source := slot.Sources[operand]
	if !within(source.Slot, e.slots) {
		return fmt.Errorf("its source, slot %d, does not exist", source.Slot)
	}
	input, err := e.selectOf(slot.Node, source.Via)
	if err != nil {
		return err
	}
	nodes := e.layout.Fabric.Nodes
	producer := &e.slots[source.Slot]
	number := e.counters[producer.Node]
	if pe := &nodes[producer.Node]; number == pe.Credits {
		return fmt.Errorf("more edges leave %s than its %d credit counters", pe.Name, pe.Credits)
	}
	e.counters[producer.Node]++

	*edge = layout.Edge{Input: input, Tag: producer.Index, Counter: number}
	counter := e.add(counterFrame(producer.Node, number))
	counter[layout.CounterSlot] = uint64(producer.Index)
	counter[layout.CounterFilter] = uint64(slot.Instruction.Operands[operand].Filter)
	counter[layout.CounterCredits] = uint64(nodes[slot.Node].QueueDepth)
	return nil
}

func (e *encoder) addLink(use witness.LinkUse) error {
	if !within(use.Link, e.layout.Fabric.Links) {
		return fmt.Errorf("the fabric has no link %d", use.Link)
	}
	frame := e.layout.Link(use.Link)
	source, err := e.selectOf(frame.Node, use.From)
	if err != nil {
		return fmt.Errorf("%s: %w", e.layout.Describe(frame), err)
	}
	values := e.add(frame)
	values[layout.LinkSource] = source
	values[layout.LinkRegistered] = arith.Bool(use.Registered)
	return nil
}

// selectOf returns the select that picks a link into node, or the node's own PE.
func (e *encoder) selectOf(node fabric.NodeID, link fabric.LinkID) (uint64, error) {
	if link == fabric.NoLink {
		return layout.LocalInput, nil
	}
	index, found := slices.BinarySearch(e.layout.Inputs[node], link)
	if !found {
		return 0, fmt.Errorf("link %d does not enter %s", link, e.layout.Fabric.Nodes[node].Name)
	}
	return layout.FirstInput + uint64(index), nil
}

// checkSources catches a route that begins at another PE than its edge does.
func (e *encoder) checkSources(ordered []witness.Slot, netlist *Netlist) error {
	for i := range ordered {
		slot := &ordered[i]
		for operand, source := range slot.Sources {
			if !slot.Instruction.Operands[operand].HasEdge() {
				continue
			}
			if got := netlist.Slots[netlist.Slots[i].Edges[operand].From].Node; got != e.slots[source.Slot].Node {
				return fmt.Errorf("%s: operand %s: the route begins at %s, where its source is not",
					e.layout.Describe(slotFrame(slot.Node, slot.Index)), fabric.OperandName(operand), e.layout.Fabric.Nodes[got].Name)
			}
		}
	}
	return nil
}
