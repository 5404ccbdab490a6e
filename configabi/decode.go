package configabi

import (
	"errors"
	"fmt"
	"slices"

	"github.com/weft/weft/fabric"
	"github.com/weft/weft/internal/configabi/layout"
)

// Decode returns what each configuration's bits make of f, which must be the
// hardware that the image was made for. It takes nothing on trust: whatever it
// returns can run, although it may still deadlock or compute nonsense.
func (im *Image) Decode(f *fabric.Fabric) ([]*Netlist, error) {
	if err := f.Check(); err != nil {
		return nil, fmt.Errorf("fabric %s: %w", f.Name, err)
	}
	if digest := f.Digest(); digest != im.digest {
		return nil, im.errorf("the image was made for the fabric with digest %.12s, but %s has %.12s", im.digest, f.Name, digest).
			WithRemedy("use the fabric that the image holds, or map the kernel again for this one")
	}
	l := layout.New(f)
	netlists := make([]*Netlist, len(im.configurations))
	for i := range im.configurations {
		var err error
		if netlists[i], err = im.configurations[i].decode(l, im.version); err != nil {
			return nil, im.invalid(i, err)
		}
	}
	return netlists, nil
}

// decoder builds the netlist of one configuration.
type decoder struct {
	layout  *layout.Layout
	codec   *layout.SlotCodec
	netlist *Netlist
	slots   []layout.Slot // like netlist.Slots
	// frames holds the values of every frame that is not empty.
	frames  map[layout.Frame][]uint64
	slotAt  map[layout.Frame]int // indexes netlist.Slots
	routes  map[fabric.LinkID]route
	claimed map[layout.Frame]bool // the counters that have an edge
}

func (c *configuration) decode(l *layout.Layout, version uint32) (*Netlist, error) {
	settings, err := l.Unpack(c.stream)
	if err != nil {
		return nil, err
	}
	d := decoder{
		layout: l,
		codec:  layout.NewSlotCodec(),
		netlist: &Netlist{
			Params:     len(c.signature.Params),
			Results:    len(c.signature.Results),
			Stream:     c.stream.Bytes,
			StreamBits: c.stream.Length,
			LoadCycles: l.LoadCycles(settings),
		},
		frames:  make(map[layout.Frame][]uint64, len(settings)),
		slotAt:  map[layout.Frame]int{},
		routes:  map[fabric.LinkID]route{},
		claimed: map[layout.Frame]bool{},
	}
	for _, setting := range settings {
		d.frames[setting.Frame] = setting.Values
	}
	if err := d.runPasses(settings); err != nil {
		return nil, err
	}
	if err := d.checkInterface(); err != nil {
		return nil, err
	}
	if err := d.checkPayloadQueues(); err != nil {
		return nil, err
	}
	if err := d.attachDebug(c.debug, version); err != nil {
		return nil, err
	}
	return d.netlist, nil
}

func (d *decoder) runPasses(settings []layout.Setting) error {
	// Each pass relies on those before it.
	passes := []struct {
		kind  layout.FrameKind
		visit func(layout.Frame) error
	}{
		{layout.SlotFrame, d.addSlot},
		{layout.LinkFrame, d.traceLink},
		{layout.SlotFrame, d.connectSlot},
		{layout.CounterFrame, d.checkClaimed},
	}
	for _, pass := range passes {
		for _, setting := range settings {
			if setting.Frame.Kind != pass.kind {
				continue
			}
			if err := pass.visit(setting.Frame); err != nil {
				return fmt.Errorf("%s: %w", d.layout.Describe(setting.Frame), err)
			}
		}
	}
	return nil
}

func (d *decoder) addSlot(frame layout.Frame) error {
	content := d.codec.Slot(d.frames[frame])
	content.Contract = contractOf(d.layout.Fabric, &content)
	in := content.Instruction
	if err := checkRuns(d.layout.Fabric, frame.Node, &in); err != nil {
		return err
	}
	if err := d.checkUnusedFields(frame, &content); err != nil {
		return err
	}
	for i, operand := range in.Operands {
		if operand.Mode == fabric.Parameter && operand.Value >= uint64(d.netlist.Params) {
			return fmt.Errorf("operand %s reads parameter %d, but the host passes %d",
				fabric.OperandName(i), operand.Value, d.netlist.Params)
		}
	}
	d.slotAt[frame], d.slots = len(d.slots), append(d.slots, content)
	d.netlist.Slots = append(d.netlist.Slots, Slot{Node: frame.Node, Index: frame.Index, Instruction: in})
	return nil
}

// checkUnusedFields finds the bits that neither the instruction nor its edges explain.
func (d *decoder) checkUnusedFields(frame layout.Frame, content *layout.Slot) error {
	used := slotOf(d.layout.Fabric, &content.Instruction)
	for i := range content.Operands {
		if content.Operands[i].HasEdge() {
			used.Edges[i] = content.Edges[i]
		}
	}
	stored, explained := d.frames[frame], d.codec.Values(&used)
	for id, field := range d.layout.Format(frame) {
		if stored[id] != explained[id] {
			return fmt.Errorf("the unused field %s is not zero", field.Name)
		}
	}
	return nil
}

func (d *decoder) connectSlot(frame layout.Frame) error {
	slot := &d.netlist.Slots[d.slotAt[frame]]
	for operand := range slot.Edges {
		if !slot.Instruction.Operands[operand].HasEdge() {
			continue
		}
		var err error
		if slot.Edges[operand], err = d.edge(frame, operand); err != nil {
			return fmt.Errorf("operand %s: %w", fabric.OperandName(operand), err)
		}
	}
	return nil
}

func (d *decoder) edge(consumer layout.Frame, operand int) (Edge, error) {
	stored := d.slots[d.slotAt[consumer]].Edges[operand]
	link, err := d.selected(consumer.Node, stored.Input)
	if err != nil {
		return Edge{}, err
	}
	path := route{root: consumer.Node}
	if link != fabric.NoLink {
		path = d.routes[link]
	}
	producer := slotFrame(path.root, stored.Tag)
	from, used := d.slotAt[producer]
	if !used {
		return Edge{}, fmt.Errorf("its tag names %s, which is empty", d.layout.Describe(producer))
	}
	if kind := d.netlist.Slots[from].Instruction.Kind; kind == fabric.Trap || kind == fabric.Result {
		return Edge{}, fmt.Errorf("its tag names %s, but a %s gives nothing", d.layout.Describe(producer), kind)
	}
	counter := counterFrame(path.root, stored.Counter)
	credits, err := d.claim(counter, consumer, operand)
	if err != nil {
		return Edge{}, fmt.Errorf("%s %w", d.layout.Describe(counter), err)
	}
	return Edge{From: from, Registers: path.registers, Credits: credits}, nil
}

// claim pairs a counter with an operand, and returns its initial credits.
func (d *decoder) claim(frame, consumer layout.Frame, operand int) (int, error) {
	counter, slot := d.frames[frame], &d.slots[d.slotAt[consumer]]
	if counter == nil {
		return 0, errors.New("is not in use")
	}
	credits, depth := int(counter[layout.CounterCredits]), d.layout.Fabric.Nodes[consumer.Node].QueueDepth
	switch tag, filter := uint64(slot.Edges[operand].Tag), slot.Operands[operand].Filter; {
	case d.claimed[frame]:
		return 0, errors.New("already serves another edge")
	case counter[layout.CounterSlot] != tag:
		return 0, fmt.Errorf("belongs to slot %d, not %d", counter[layout.CounterSlot], tag)
	case counter[layout.CounterFilter] != uint64(filter):
		return 0, fmt.Errorf("has the filter %s, not %s", fabric.Filter(counter[layout.CounterFilter]), filter)
	case credits < 1 || credits > depth:
		return 0, fmt.Errorf("starts with %d credits, but the queue needs from 1 to %d", credits, depth)
	}
	d.claimed[frame] = true
	return credits, nil
}

func (d *decoder) checkClaimed(counter layout.Frame) error {
	if !d.claimed[counter] {
		return errors.New("no operand returns its credits")
	}
	return nil
}

// checkInterface checks the slots through which the host starts a launch and reads
// its results.
func (d *decoder) checkInterface() error {
	starts := 0
	written := make([]bool, d.netlist.Results)
	for i := range d.netlist.Slots {
		switch in := &d.netlist.Slots[i].Instruction; {
		case in.Kind == fabric.Start:
			starts++
		case in.Kind != fabric.Result:
		case in.Result >= len(written):
			return fmt.Errorf("a slot writes result %d, but the host reads %d", in.Result, len(written))
		case written[in.Result]:
			return fmt.Errorf("two slots write result %d", in.Result)
		default:
			written[in.Result] = true
		}
	}
	if missing := slices.Index(written, false); missing >= 0 {
		return fmt.Errorf("no slot writes result %d", missing)
	}
	if starts != 1 {
		return fmt.Errorf("there are %d start slots instead of one", starts)
	}
	return nil
}
