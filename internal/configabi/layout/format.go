package layout

import "github.com/weft/weft/fabric"

// Field is a run of bits in a frame, least significant first.
type Field struct {
	Name   string
	Offset int
	Width  int // 0 where the hardware lacks the field, which then reads as zero
	// Member is the field's path in the RTL's bundle for its frame, or empty if the RTL
	// does without it. MemberWidth is its width even where the hardware lacks it.
	Member      string
	MemberWidth int
}

// FieldID indexes a [Format], and the values of a frame.
type FieldID int

// Format lists the fields of one kind of frame at one node, in the order of their bits.
type Format []Field

// The fields of a counter frame.
const (
	CounterSlot FieldID = iota
	CounterFilter
	CounterCredits
)

// The fields of a link frame.
const (
	LinkSource FieldID = iota // a select, like an operand's Input
	LinkRegistered
)

// The values of a select. Zero selects nothing.
const (
	LocalInput = 1
	FirstInput = 2
)

// shape is all that a node's formats depend on. Slots, counters and depth are the
// fabric's greatest, since the other end of an edge can be any PE.
type shape struct {
	inputs                 int
	port                   bool
	slots, counters, depth int
	features               fabric.Features
	wide                   bool // the fabric has wide ports
}

func (sh shape) selectWidth() int { return widthOf(FirstInput + sh.inputs) }

func (sh shape) formats() *nodeFormats {
	field := func(name string, width int) Field {
		return Field{Name: name, Width: width, Member: name, MemberWidth: width}
	}
	return &nodeFormats{
		SlotFrame: sh.slotFormat(),
		CounterFrame: Format{
			CounterSlot:    field("slot", widthOf(sh.slots)),
			CounterFilter:  field("filter", filterWidth),
			CounterCredits: field("credits", widthOf(sh.depth+1)),
		}.packed(),
		LinkFrame: Format{
			LinkSource:     field("source", sh.selectWidth()),
			LinkRegistered: field("registered", 1),
		}.packed(),
	}
}

func (f Format) packed() Format {
	for i := 1; i < len(f); i++ {
		f[i].Offset = f[:i].Width()
	}
	return f
}

// Width returns the bits in a frame.
func (f Format) Width() int {
	last := f[len(f)-1]
	return last.Offset + last.Width
}
