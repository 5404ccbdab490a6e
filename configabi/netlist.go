// Package configabi owns the bits: the layout that follows from a fabric, and
// the configuration images that obey it.
package configabi

import (
	"slices"

	"github.com/weft/weft/fabric"
	"github.com/weft/weft/ir"
)

// Netlist is what one configuration's bits make of a fabric. Decoding derives it
// from the bits alone, by following the switch settings, and has checked that
// every instruction is well formed and that its PE can run it.
type Netlist struct {
	Slots   []Slot // the used ones, by node and then by index
	Params  int    // launch parameters
	Results int    // result registers
	// Stream is what the configuration port receives: StreamBits bits, from the least
	// significant of each byte. It must not be changed.
	Stream     []byte
	StreamBits int
	// LoadCycles is how long the configuration port takes to load these bits.
	LoadCycles uint64
}

// AccessesDevices reports whether a slot is bound to MMIO.
func (n *Netlist) AccessesDevices() bool {
	return slices.ContainsFunc(n.Slots, func(s Slot) bool { return s.Instruction.MMIO })
}

// Slot is a configured slot.
type Slot struct {
	Node        fabric.NodeID
	Index       int
	Instruction fabric.Instruction
	Edges       [fabric.OperandCount]Edge // for the operands that have one
	Debug       Debug
}

// Edge is the path of tokens into an operand, and of credits back.
type Edge struct {
	From      int // indexes Netlist.Slots
	Registers int // on the route, each way
	Credits   int // at the start of a launch; 1 to the queue's depth
}

// Debug comes from an image's debug section. It serves messages and reports, and
// cannot affect execution.
type Debug struct {
	Name string // of the actor, such as "load 12"
	Note string // for a Trap, the reason
	Pos  ir.Position
	Beat *ir.Beat // for traces; nil unless the slot makes a part of a vector access
}
