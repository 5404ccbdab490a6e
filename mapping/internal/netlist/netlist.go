// Package netlist is the form that the stages of mapping share: instructions
// joined by edges, not yet placed.
package netlist

import (
	"iter"
	"slices"

	"github.com/weft/weft/fabric"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/mapping/witness"
)

// CellID indexes Netlist.Cells.
type CellID int32

// Netlist is one configuration's instructions.
type Netlist struct {
	Cells []Cell
	Loops []ir.Loop // the graph's
}

// Cell is an instruction that needs a slot.
type Cell struct {
	fabric.Instruction
	Sources [fabric.OperandCount]CellID // zero for an operand without an edge
	Actor   ir.ActorID                  // as in witness.Slot
	Loop    ir.LoopID
	Lag     int // as in ir.Actor
	// SeldomTrue says that a Mux seldom waits for its C.
	SeldomTrue bool
}

// NoteLags sets each cell's Lag and SeldomTrue from its actor.
func (n *Netlist) NoteLags(g *ir.Graph) {
	rare := g.RareSelectors()
	for _, cell := range n.All() {
		if cell.Actor != witness.NoActor {
			actor := &g.Actors[cell.Actor]
			cell.Lag, cell.SeldomTrue = actor.Lag, actor.Kind == ir.Mux && rare[actor.Inputs[0]]
		}
	}
}

// Input is an operand together with the cell that feeds it, if any.
type Input struct {
	fabric.Operand
	Source CellID
}

// Signal is what an edge carries. Edges with equal signals carry equal tokens.
type Signal struct {
	Source    CellID
	Filter    fabric.Filter
	ReadsFlag bool
}

// Edge joins the result of From to an operand of To.
type Edge struct {
	From, To CellID
	Operand  int
}

// Signal returns what the edge behind in carries.
func (in Input) Signal() Signal {
	return Signal{Source: in.Source, Filter: in.Filter, ReadsFlag: in.ReadsFlag}
}

// Reading returns in with its edge replaced by one that carries s.
func (in Input) Reading(s Signal) Input {
	in.Source, in.Filter, in.ReadsFlag = s.Source, s.Filter, s.ReadsFlag
	return in
}

// Queued returns the input that takes one token of s per firing.
func Queued(s Signal) Input {
	return Input{Operand: fabric.Operand{Mode: fabric.Queue}}.Reading(s)
}

// NewCopy returns a Copy with no operands yet and no actor.
func NewCopy(loop ir.LoopID) Cell {
	return Cell{
		Instruction: fabric.Instruction{
			Kind:      fabric.Compute,
			Operation: arith.Operation{Op: arith.Copy, Type: arith.I64},
		},
		Actor: witness.NoActor,
		Loop:  loop,
	}
}

// Input returns one of c's operands.
func (c *Cell) Input(operand int) Input {
	return Input{Operand: c.Operands[operand], Source: c.Sources[operand]}
}

// SetInput replaces one of c's operands.
func (c *Cell) SetInput(operand int, in Input) {
	c.Operands[operand], c.Sources[operand] = in.Operand, in.Source
}

// Uses reports whether c has the operand at all.
func (c *Cell) Uses(operand int) bool { return c.Operands[operand].Mode != fabric.Unused }

// Computes reports whether c is a Compute of op.
func (c *Cell) Computes(op arith.Op) bool { return c.Kind == fabric.Compute && c.Operation.Op == op }

// UsesBank reports whether each firing of c asks for a bank.
func (c *Cell) UsesBank() bool { return c.UsesBanks() }

// Repeats reports whether c is a Carry or an Invariant.
func (c *Cell) Repeats() bool { return c.Kind == fabric.Carry || c.Kind == fabric.Invariant }

// Accumulates reports whether c waits for its own previous result.
func (c *Cell) Accumulates() bool {
	return slices.ContainsFunc(c.Operands[:], func(o fabric.Operand) bool { return o.Feedback })
}

// LagOf returns how many iterations after the one that gives a token the operand takes it.
func (c *Cell) LagOf(operand int) int {
	switch {
	case c.Repeats() && operand != fabric.A:
		return 1
	case c.Kind == fabric.Mux && operand == fabric.C, c.Kind == fabric.Lead && operand == fabric.B:
		return c.Lag
	default:
		return 0
	}
}

// LoopsBack reports whether the operand's token of one iteration serves a later one.
func (c *Cell) LoopsBack(operand int) bool { return c.LagOf(operand) > 0 }

// EntersLoop reports whether the operand takes one token each time that c's loop runs.
func (c *Cell) EntersLoop(operand int) bool {
	return c.Kind == fabric.Stream || c.Operands[operand].Mode == fabric.Held || c.Repeats() && operand == fabric.A
}

// Clone returns a copy of n that can change on its own.
func (n *Netlist) Clone() *Netlist { return &Netlist{Cells: slices.Clone(n.Cells), Loops: n.Loops} }

// Add appends a cell. Pointers to cells do not survive it.
func (n *Netlist) Add(c Cell) CellID {
	n.Cells = append(n.Cells, c)
	return CellID(len(n.Cells) - 1)
}

// All yields every cell.
func (n *Netlist) All() iter.Seq2[CellID, *Cell] {
	return func(yield func(CellID, *Cell) bool) {
		for id := range n.Cells {
			if !yield(CellID(id), &n.Cells[id]) {
				return
			}
		}
	}
}

// Input returns the operand that e feeds.
func (n *Netlist) Input(e Edge) Input { return n.Cells[e.To].Input(e.Operand) }

// LoopsBack reports whether e joins one iteration to a later one.
func (n *Netlist) LoopsBack(e Edge) bool { return n.Cells[e.To].LoopsBack(e.Operand) }

// PacesQueue reports whether e lies between the two ends of a payload queue. Its credits then
// bound what that queue must hold.
func (n *Netlist) PacesQueue(e Edge) bool {
	return n.Cells[e.To].Kind == fabric.Get || n.followsPut(e.From)
}

// followsPut reports whether a cell is a Put, or a Copy that joins the tokens of some.
func (n *Netlist) followsPut(id CellID) bool {
	cell := &n.Cells[id]
	if !cell.Computes(arith.Copy) || !cell.Uses(fabric.B) {
		return cell.Kind == fabric.Put
	}
	for operand, source := range cell.Sources {
		if cell.Operands[operand].HasEdge() && n.followsPut(source) {
			return true
		}
	}
	return false
}

// CommonLoop returns the innermost loop that holds both a and b.
func (n *Netlist) CommonLoop(a, b ir.LoopID) ir.LoopID {
	for a != b {
		a, b = min(a, b), n.Loops[max(a, b)-1].Parent // loops come after their parents
	}
	return a
}

// Edges lists every edge, by consumer.
func (n *Netlist) Edges() []Edge {
	edges := make([]Edge, 0, 2*len(n.Cells))
	for id, cell := range n.All() {
		for operand := range cell.Operands {
			if cell.Operands[operand].HasEdge() {
				edges = append(edges, Edge{From: cell.Sources[operand], To: id, Operand: operand})
			}
		}
	}
	return edges
}

// Fanouts lists the edges that leave each cell.
func (n *Netlist) Fanouts() [][]Edge {
	fanouts := make([][]Edge, len(n.Cells))
	for _, e := range n.Edges() {
		fanouts[e.From] = append(fanouts[e.From], e)
	}
	return fanouts
}

// Order lists the cells so that only edges that loop back point to an earlier one.
func (n *Netlist) Order() []CellID {
	order := make([]CellID, 0, len(n.Cells))
	seen := make([]bool, len(n.Cells))
	var visit func(CellID)
	visit = func(id CellID) {
		if seen[id] {
			return
		}
		seen[id] = true
		cell := &n.Cells[id]
		for operand := range cell.Operands {
			if cell.Operands[operand].HasEdge() && !cell.LoopsBack(operand) {
				visit(cell.Sources[operand])
			}
		}
		order = append(order, id)
	}
	for id := range n.All() {
		visit(id)
	}
	return order
}
