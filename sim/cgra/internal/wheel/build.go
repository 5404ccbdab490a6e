package wheel

import (
	"github.com/weft/weft/configabi"
	"github.com/weft/weft/fabric"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/sim"
)

// build lays the netlist out as slots and edges.
func (w *Wheel) build(f *fabric.Fabric, n *configabi.Netlist) error {
	w.Slots = make([]Slot, len(n.Slots))
	w.active, w.involved = newSlotSet(len(n.Slots)), newSlotSet(len(n.Slots))
	w.due = calendar{sets: make([]uint64, Reach*len(w.active)), groups: uint64(len(w.active))}
	for i := range w.Slots {
		s := &w.Slots[i]
		s.configure(f, &n.Slots[i])
		if s.Latency == 0 {
			return ir.Errorf(s.Source.Debug.Pos, "%s is on a PE of fabric %s that cannot run it", s.Name(), f.Name).
				WithRemedy("use the fabric that the image was made for")
		}
		s.Unit, s.group, s.bit = sim.Unit(i), uint32(i/64), 1<<(i%64)
		if i > 0 && n.Slots[i-1].Node == n.Slots[i].Node {
			w.sharePE(&w.Slots[i-1], s)
		}
	}
	cells := w.reserveEdges()
	for i := range w.Slots {
		s := &w.Slots[i]
		cells = w.connect(s, cells)
		s.planIntakes()
		if s.Kind == fabric.Start || s.First.Operands == 0 {
			w.sources = append(w.sources, s)
		}
	}
	w.setConstants()
	w.analyseDataflow()
	return nil
}

// setConstants fills in the immediates, and zero for every parameter.
func (w *Wheel) setConstants() {
	for i := range w.Constants {
		c := &w.Constants[i]
		operand := &c.Slot.Source.Instruction.Operands[c.Operand]
		if operand.Mode == fabric.Immediate {
			c.set(operand.Value)
		} else {
			w.params[operand.Value].readers = append(w.params[operand.Value].readers, c)
		}
	}
}

func (s *Slot) configure(f *fabric.Fabric, source *configabi.Slot) {
	in := &source.Instruction
	*s = Slot{
		Source:      source,
		Kind:        in.Kind,
		Latency:     uint64(f.Latency(source.Node, in)),
		Operation:   in.Operation,
		mask:        in.Operation.Type.Mask(),
		UsesBanks:   in.Kind.HasAddress(),
		Loops:       in.Strided || in.Kind == fabric.Stream || in.Kind == fabric.Carry || in.Kind == fabric.Invariant || in.Kind == fabric.Lead,
		Speculation: in.Speculation,
		Feedback:    NoFeedback,
	}
	for i, operand := range in.Operands {
		if operand.Feedback {
			s.Feedback = i
		}
		s.Loops = s.Loops || operand.Feedback || operand.Mode == fabric.Held
	}
	if !s.UsesBanks {
		return
	}
	s.mask, s.size = in.Access.Mask(), uint64(in.Access.Bytes())
	s.offset = uint64(in.Offset)
	if in.Kind == fabric.AtomicRMW || in.Kind == fabric.CmpXchg {
		s.access = newRequester(in)
	}
	if in.Kind != fabric.CmpXchg {
		s.scale = uint64(in.Scale)
	}
	if !in.Strided {
		s.Latches[Counter] = 1
	}
}

func (w *Wheel) sharePE(previous, s *Slot) {
	if previous.pe == nil {
		previous.pe = &pe{pickedAt: Never, leastLatency: previous.Latency, first: previous.Unit}
		w.pes = append(w.pes, previous.pe)
	}
	s.pe = previous.pe
	s.pe.leastLatency, s.pe.last = min(s.pe.leastLatency, s.Latency), s.Unit
}

var filters = [...]Outcome{
	fabric.Always:  GivesFalse | GivesTrue,
	fabric.IfFalse: GivesFalse,
	fabric.IfTrue:  GivesTrue,
}

// reserveEdges gives each slot room for its outputs in one array, and returns the cells
// for all of them.
func (w *Wheel) reserveEdges() []Cell {
	fanOut, edges, cells := make([]int, len(w.Slots)), 0, 0
	for i := range w.Slots {
		source := w.Slots[i].Source
		for operand, route := range source.Edges {
			if source.Instruction.Operands[operand].HasEdge() {
				fanOut[route.From]++
				edges, cells = edges+1, cells+route.Credits
			}
		}
	}
	room := make([]Edge, edges)
	for i, count := range fanOut {
		w.Slots[i].Outputs, room = room[:0:count], room[count:]
	}
	return make([]Cell, cells)
}

// connect makes the edges into s and notes its constants. It returns the cells that are left.
func (w *Wheel) connect(s *Slot, cells []Cell) []Cell {
	for i, operand := range s.Source.Instruction.Operands {
		if operand.Mode == fabric.Immediate || operand.Mode == fabric.Parameter {
			w.Constants = append(w.Constants, Constant{Slot: s, Operand: i})
		}
		if !operand.HasEdge() {
			continue
		}
		route := s.Source.Edges[i]
		producer := &w.Slots[route.From]
		tokenDelay, creditDelay := producer.Latency+uint64(route.Registers), 1+uint64(route.Registers)
		w.mostCredits, w.CreditDelay = max(w.mostCredits, uint64(route.Credits)), max(w.CreditDelay, creditDelay)
		producer.Outputs = append(producer.Outputs, newEdge(s, i, cells[:route.Credits]))
		ed := &producer.Outputs[len(producer.Outputs)-1]
		ed.Producer, ed.TokenDelay, ed.CreditDelay = producer, uint32(tokenDelay), uint32(creditDelay)
		ed.Carries, ed.ReadsFlag = filters[operand.Filter], operand.ReadsFlag
		ed.aboveFrom, ed.aboveTo = -operand.Cast.From&63, -operand.Cast.To&63
		ed.converts = operand.ReadsFlag || operand.Cast != fabric.Cast{}
		s.Inputs[i], w.edges, cells = ed, append(w.edges, ed), cells[route.Credits:]
	}
	if s.Kind == fabric.Start {
		s.Inputs[fabric.Trigger] = new(newEdge(s, fabric.Trigger, make([]Cell, 1)))
		w.starts = append(w.starts, s.Inputs[fabric.Trigger])
	}
	return cells
}

// planIntakes says which edges s takes from in each state.
func (s *Slot) planIntakes() {
	const a, b, c, trigger, gate = fabric.A, fabric.B, fabric.C, fabric.Trigger, fabric.Gate
	switch s.Kind {
	case fabric.Stream:
		s.First.Operands = s.connected(a, b, c, trigger)
	case fabric.Invariant:
		s.First.Operands, s.Later.Operands = s.connected(a), s.connected(gate)
	case fabric.Carry:
		s.First.Operands = s.connected(a)
		if s.Source.Instruction.DropsLast {
			s.Later.Operands = s.connected(gate, b)
		} else {
			s.Later = Intake{Operands: s.connected(gate), Selector: s.connected(gate), Selected: s.connected(gate, b)}
			s.Selects, s.Inputs[gate].Selects = true, true
		}
	case fabric.Lead:
		s.First.Operands, s.Later.Operands = s.connected(a), s.connected(b)
	case fabric.Mux:
		s.First = Intake{Operands: s.connected(a, b), Selector: s.connected(a), Selected: s.connected(a, c)}
		s.Selects, s.Inputs[a].Selects = true, true
	default:
		s.First.Operands = s.connected(a, b, c, trigger, gate)
		for i, operand := range s.Source.Instruction.Operands {
			if operand.Mode != fabric.Held {
				s.Later.Operands |= s.connected(i)
			}
		}
	}
}

// connected returns those of some operands that have an edge.
func (s *Slot) connected(operands ...int) (set OperandSet) {
	for _, i := range operands {
		if s.Inputs[i] != nil {
			set |= 1 << i
		}
	}
	return set
}
