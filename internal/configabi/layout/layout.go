// Package layout derives a fabric's configuration memory from its description:
// which frames there are, their addresses, and the fields within them. It is plain
// data, so that the encoder, the decoder and generated hardware cannot disagree.
package layout

import (
	"fmt"
	"math/bits"
	"sort"

	"github.com/weft/weft/fabric"
)

// FrameKind says what a frame configures.
type FrameKind uint8

// The kinds of frame.
const (
	SlotFrame FrameKind = iota
	CounterFrame
	LinkFrame
)

// Frame is an addressable piece of the configuration memory.
type Frame struct {
	Kind  FrameKind
	Node  fabric.NodeID // for a link, the node that drives it
	Index int           // of the slot or counter within its PE, or the link's ID
}

// Layout is the configuration memory of one fabric. Addresses run through each
// node's slots and then its counters, node by node, and then through the links.
type Layout struct {
	Fabric       *fabric.Fabric
	AddressWidth int
	// Inputs lists the links into each node, in the order that selects number them.
	Inputs [][]fabric.LinkID

	nodeBase []int // the first address of each node, and last that of the links
	formats  []*nodeFormats
	widest   shape
}

type nodeFormats [LinkFrame + 1]Format

// New lays out a fabric that has passed its check.
func New(f *fabric.Fabric) *Layout {
	l := &Layout{Fabric: f, Inputs: make([][]fabric.LinkID, len(f.Nodes)), nodeBase: []int{0}}
	for id, link := range f.Links {
		l.Inputs[link.To] = append(l.Inputs[link.To], fabric.LinkID(id))
	}
	var slots, credits, depth int
	for i := range f.Nodes {
		node := &f.Nodes[i]
		slots, credits, depth = max(slots, node.Slots), max(credits, node.Credits), max(depth, node.QueueDepth)
		l.nodeBase = append(l.nodeBase, l.nodeBase[i]+node.Slots+node.Credits)
	}
	l.AddressWidth = widthOf(l.frameCount())

	l.widest = shape{inputs: 1, slots: slots, counters: credits, depth: depth, features: f.Features}
	l.widest.wide = f.Memory.HasWidePorts()
	shared := map[shape]*nodeFormats{}
	for i := range f.Nodes {
		s := l.widest
		s.inputs, s.port = len(l.Inputs[i]), f.Nodes[i].MemoryPort
		l.widest.inputs = max(l.widest.inputs, s.inputs)
		if shared[s] == nil {
			shared[s] = s.formats()
		}
		l.formats = append(l.formats, shared[s])
	}
	return l
}

// widthOf returns the bits that tell count values apart.
func widthOf(count int) int { return bits.Len(uint(count - 1)) }

func (l *Layout) linkBase() int   { return l.nodeBase[len(l.Fabric.Nodes)] }
func (l *Layout) frameCount() int { return l.linkBase() + len(l.Fabric.Links) }

// Link returns the frame of a link.
func (l *Layout) Link(id fabric.LinkID) Frame {
	return Frame{Kind: LinkFrame, Node: l.Fabric.Links[id].From, Index: int(id)}
}

// Address returns the address of a frame that exists.
func (l *Layout) Address(frame Frame) int {
	switch frame.Kind {
	case SlotFrame:
		return l.nodeBase[frame.Node] + frame.Index
	case CounterFrame:
		return l.nodeBase[frame.Node] + l.Fabric.Nodes[frame.Node].Slots + frame.Index
	default:
		return l.linkBase() + frame.Index
	}
}

// frameAt is the inverse of [Layout.Address].
func (l *Layout) frameAt(address int) (Frame, bool) {
	if address < 0 || address >= l.frameCount() {
		return Frame{}, false
	}
	if address >= l.linkBase() {
		return l.Link(fabric.LinkID(address - l.linkBase())), true
	}
	node := sort.SearchInts(l.nodeBase, address+1) - 1
	frame := Frame{Kind: SlotFrame, Node: fabric.NodeID(node), Index: address - l.nodeBase[node]}
	if slots := l.Fabric.Nodes[node].Slots; frame.Index >= slots {
		frame.Kind, frame.Index = CounterFrame, frame.Index-slots
	}
	return frame, true
}

// Format returns the fields of a frame.
func (l *Layout) Format(frame Frame) Format { return l.formats[frame.Node][frame.Kind] }

// Widest returns a format whose members are wide enough for that kind of frame at every
// node. A lone PE counts as having one input.
func (l *Layout) Widest(kind FrameKind) Format { return l.widest.formats()[kind] }

// Describe names a frame for people.
func (l *Layout) Describe(frame Frame) string {
	node := l.Fabric.Nodes[frame.Node].Name
	switch frame.Kind {
	case SlotFrame:
		return fmt.Sprintf("%s slot %d", node, frame.Index)
	case CounterFrame:
		return fmt.Sprintf("%s counter %d", node, frame.Index)
	default:
		return fmt.Sprintf("link %d (%s to %s)", frame.Index, node, l.Fabric.Nodes[l.Fabric.Links[frame.Index].To].Name)
	}
}
