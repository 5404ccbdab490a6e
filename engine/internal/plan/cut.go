package plan

import (
	"slices"

	"github.com/weft/weft/engine/internal/program"
)

// Weights estimate actors, so that a kernel fits one configuration of the default fabric. The runtime's
// MAX_ACCESSES must hold a driver and maxWeight/loopWeight look-ups.
const (
	maxWeight   = 300
	loopWeight  = 80
	plainWeight = 6
)

func (op *Op) weight() int {
	looksUp := op.Kind == Probe || op.Kind == Exists || op.Kind == Scan
	if looksUp || (op.Kind == Compute && op.Operator == program.Power) {
		return loopWeight
	}
	return plainWeight
}

// cutter divides operations into steps. It ends a kernel before each service and each
// aggregate, and when the kernel is full.
type cutter struct {
	steps []*Step
	slots Slot
}

// cut returns the steps that run ops over rows of inputs and yield outputs.
func cut(inputs []Slot, ops []*Op, outputs []Operand, slots Slot) []*Step {
	c := &cutter{slots: slots}
	c.cut(&Step{Input: FromDriver, Kernel: &Kernel{Inputs: inputs}}, ops, outputs)
	return c.steps
}

// cut continues an open kernel, and returns the number of the step that yields outputs.
func (c *cutter) cut(open *Step, ops []*Op, outputs []Operand) int {
	lastUse := lastUses(ops, outputs)
	weight := 0
	for at, op := range ops {
		standsAlone := op.Kind == Call || op.Kind == Aggregate
		if !standsAlone && weight+op.weight() > maxWeight {
			open, weight = c.pause(open, nil, nil, func(s Slot) bool { return lastUse[s] > at }), 0
		}
		switch op.Kind {
		case Call:
			open = c.pause(open, op.Args, op.Results, func(s Slot) bool { return lastUse[s] > at+1 })
			c.steps = append(c.steps, &Step{Kind: ServiceStep, Input: open.Input, Op: op})
		case Aggregate:
			open = c.pause(open, nil, op.Results, func(s Slot) bool { return lastUse[s] > at })
			c.cutAggregate(open, op)
		default:
			open.Kernel.Ops = append(open.Kernel.Ops, op)
		}
		if weight += op.weight(); standsAlone {
			weight = 0
		}
	}
	return c.close(open, outputs)
}

func (c *cutter) cutAggregate(outer *Step, op *Op) {
	c.slots++
	inner := &Step{Input: outer.Input, Kernel: &Kernel{Inputs: outer.Kernel.Inputs, Address: c.slots}}
	contributions := c.cut(inner, op.Body, append([]Operand{{Slot: c.slots}}, op.Contribution...))
	c.steps = append(c.steps, &Step{Kind: FoldStep, Input: contributions, Op: op})
}

// pause ends a kernel with rows that hold args, zeros for results, and the live slots.
// It opens a kernel that reads these rows.
func (c *cutter) pause(open *Step, args []Operand, results []Slot, isLive func(Slot) bool) *Step {
	live := slices.DeleteFunc(open.Kernel.defined(), func(s Slot) bool { return s == 0 || !isLive(s) })
	outputs := slices.Concat(args, make([]Operand, len(results)), operandsOf(live))
	inputs := slices.Concat(make([]Slot, len(args)), results, live)
	return &Step{Input: c.close(open, outputs), Kernel: &Kernel{Inputs: inputs}}
}

func (c *cutter) close(open *Step, outputs []Operand) int {
	open.Kernel.Outputs = outputs
	c.steps = append(c.steps, open)
	return len(c.steps) - 1
}

func (k *Kernel) defined() []Slot {
	slots := append([]Slot{k.Address}, k.Inputs...)
	for _, op := range k.Ops {
		slots = append(append(slots, op.Stamp), op.Results...)
	}
	return slots
}

// lastUses returns the position of the last operation that reads each slot, counting from one.
func lastUses(ops []*Op, outputs []Operand) map[Slot]int {
	last := map[Slot]int{}
	for at, op := range ops {
		for _, arg := range op.Args {
			last[arg.Slot] = at + 1
		}
	}
	for _, output := range outputs {
		last[output.Slot] = len(ops) + 1
	}
	return last
}
