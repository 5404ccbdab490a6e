package rtl

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/fabric"
	"github.com/weft/weft/internal/configabi/layout"
)

// frameMap is the layout, as the configuration port decodes it.
type frameMap struct {
	AddressHigh int // bit
	FrameBits   int // of the longest frame, with its address
	Ranges      []frameRange
	Formats     []frameFormat
	Bundles     []bundle // each after those that it holds

	widest []layout.Format // by layout.FrameKind
}

// frameRange is a run of addresses with one node and one format.
type frameRange struct {
	First, Base int // Base is First less the first frame's index within its node
	Node        fabric.NodeID
	Format      int
	Comment     string
}

type frameFormat struct {
	Kind   string
	Length int // with the address
	Fields []assignment
}

type assignment struct {
	Target, Bits string
}

// bundle is a packed structure that holds the fields of a frame, or some of them.
type bundle struct {
	Name    string
	Members []member
	Bits    int
}

type member struct {
	Type, Name string
}

// bundleNames are by layout.FrameKind.
var bundleNames = []string{layout.SlotFrame: "instruction", layout.CounterFrame: "counter", layout.LinkFrame: "link"}

func (d *design) mapFrames() {
	d.AddressHigh = d.layout.AddressWidth - 1
	for kind, name := range bundleNames {
		d.widest = append(d.widest, d.layout.Widest(layout.FrameKind(kind)))
		d.addBundle(name, d.widest[kind])
	}
	for _, n := range d.Nodes {
		if n.Slots > 0 {
			d.addRange(layout.Frame{Kind: layout.SlotFrame, Node: n.ID}, 0)
			d.addRange(layout.Frame{Kind: layout.CounterFrame, Node: n.ID}, 0)
		}
	}
	for _, run := range runs(d.Channels, func(a, b channel) bool { return a.From == b.From }) {
		d.addRange(d.layout.Link(run[0].First), run[0].Output)
	}
}

func (d *design) addRange(first layout.Frame, index int) {
	format, address := d.formatOf(first), d.layout.Address(first)
	d.FrameBits = max(d.FrameBits, format.Length)
	same := func(a, b frameFormat) bool { return a.Length == b.Length && slices.Equal(a.Fields, b.Fields) }
	d.Ranges = append(d.Ranges, frameRange{
		First: address, Base: address - index, Node: first.Node, Format: intern(&d.Formats, format, same),
		Comment: fmt.Sprintf("%ss of %s", frameNames[first.Kind], d.Nodes[first.Node].Name),
	})
}

func (d *design) formatOf(frame layout.Frame) frameFormat {
	fields, start := d.layout.Format(frame), d.layout.AddressWidth
	format := frameFormat{Kind: constant("frame", frameNames[frame.Kind]), Length: start + fields.Width()}
	for id, field := range fields {
		if field.Width == 0 || field.Member == "" {
			continue
		}
		bits := fmt.Sprintf("bits[%d+:%d]", start+field.Offset, field.Width)
		if width := d.widest[frame.Kind][id].MemberWidth; width > field.Width {
			bits = fmt.Sprintf("%d'(%s)", width, bits)
		}
		format.Fields = append(format.Fields, assignment{bundleNames[frame.Kind] + "." + field.Member, bits})
	}
	return format
}

// addBundle declares the structure that holds some fields, unless it is known, and returns its bits.
// Members whose paths begin alike form an inner structure, and all operands share one type.
func (d *design) addBundle(name string, fields layout.Format) int {
	var heads []string
	under := map[string]layout.Format{}
	for _, field := range fields {
		var head string
		if head, field.Member, _ = strings.Cut(field.Member, "."); head == "" {
			continue
		}
		if under[head] == nil {
			heads = append(heads, head)
		}
		under[head] = append(under[head], field)
	}
	b := bundle{Name: name}
	for _, head := range heads {
		m, bits := d.memberOf(head, under[head])
		b.Members, b.Bits = append(b.Members, m), b.Bits+bits
	}
	intern(&d.Bundles, b, func(x, y bundle) bool { return x.Name == y.Name })
	return b.Bits
}

func (d *design) memberOf(name string, fields layout.Format) (m member, bits int) {
	if fields[0].Member == "" {
		if bits = fields[0].MemberWidth; bits > 1 {
			return member{fmt.Sprintf("logic [%d:0]", bits-1), name}, bits
		}
		return member{"logic", name}, 1
	}
	inner := name
	for operand := range fabric.OperandCount {
		if name == fabric.OperandName(operand) {
			inner = "operand"
		}
	}
	return member{inner + "_t", name}, d.addBundle(inner, fields)
}
