package plan

import (
	"slices"

	"github.com/weft/weft/engine/internal/program"
)

// Weights estimate actors, so that a kernel fits one configuration of the default fabric. The runtime's
// MAX_ACCESSES must be at least maxWeight/accessWeight.
const (
	maxWeight    = 240
	loopWeight   = 80
	accessWeight = 30
	plainWeight  = 6
)

func (op *Op) weight() int {
	switch {
	case slices.Contains([]OpKind{Find, Locate, Narrow, Expand, AnyVisible}, op.Kind), op.Kind == Compute && op.Operator == program.Power:
		return loopWeight
	case op.Access != nil:
		return accessWeight
	default:
		return plainWeight
	}
}

// cutter divides operations into steps. It ends a kernel before what the runtime does, when the
// kernel is full, and before an Expand, which is then the one place where a kernel must resume.
type cutter struct {
	*planner
	steps []*Step
	slots Slot
}

// cut returns the steps that run ops over rows of inputs and yield outputs.
func (pl *planner) cut(inputs []Slot, ops []*Op, outputs []Operand, slots Slot) []*Step {
	c := &cutter{planner: pl, slots: slots}
	c.cut(&Kernel{Inputs: inputs}, ops, outputs)
	for i, step := range c.steps {
		if step.Kind != AggregateStep {
			step.Next = i + 1
		}
		if step.Kind != FoldStep && step.Next < len(c.steps) {
			c.steps[step.Next].Back = i
		}
		if step.Kind == AggregateStep {
			c.steps[i+1].Back = i
		}
	}
	return c.steps
}

// cut continues an open kernel, and closes the one that yields outputs.
func (c *cutter) cut(open *Kernel, ops []*Op, outputs []Operand) {
	lastUse := lastUses(ops, outputs)
	liveAfter := func(at int) []Slot {
		return slices.DeleteFunc(open.defined(), func(s Slot) bool { return s == 0 || lastUse[s] <= at })
	}
	weight := 0
	for at, op := range ops {
		if op.Kind >= Call {
			open, weight = c.handOver(open, op, liveAfter(at+1)), 0
			continue
		}
		if weight+op.weight() > maxWeight || op.Kind == Expand && len(open.Ops) > 0 {
			live := liveAfter(at)
			c.close(open, operandsOf(live))
			open, weight = &Kernel{Inputs: live}, 0
		}
		open.Ops, weight = append(open.Ops, op), weight+op.weight()
	}
	c.close(open, outputs)
}

// handOver ends a kernel with rows for the runtime: an operation's arguments, room for its results,
// the live slots and perhaps a hash. It opens the kernel that reads these rows afterwards.
func (c *cutter) handOver(open *Kernel, op *Op, live []Slot) *Kernel {
	outputs := slices.Concat(op.Args, make([]Operand, len(op.Results)), operandsOf(live))
	step := &Step{Op: op}
	switch op.Kind {
	case Call:
		step.Kind = ServiceStep
	case Range:
		step.Kind = RangeStep
	case Distinct:
		step.Kind, step.Store = DistinctStep, c.distinctStore(len(live))
		outputs = append(outputs, c.hash(open, outputs))
	default:
		step.Kind, step.Memo = AggregateStep, c.Memos
		c.Memos++
		outputs = append(outputs, c.hash(open, op.Args))
	}
	c.close(open, outputs)
	if c.steps = append(c.steps, step); step.Kind == AggregateStep {
		c.cutAggregate(op)
		step.Next = len(c.steps)
	}
	return &Kernel{Inputs: slices.Concat(make([]Slot, len(op.Args)), op.Results, live)}
}

// distinctStore returns the relation for the next DistinctStep. Two steps of one pipeline never share one.
func (c *cutter) distinctStore(arity int) *program.Relation {
	key := storeKey{arity: arity}
	for _, step := range c.steps {
		if step.Kind == DistinctStep {
			key.depth++
		}
	}
	if c.stores[key] == nil {
		c.stores[key] = c.addScratch("#distinct", make([]program.Column, arity))
	}
	return c.stores[key]
}

type storeKey struct{ arity, depth int }

func (c *cutter) newSlot() Slot {
	c.slots++
	return c.slots
}

func (c *cutter) hash(open *Kernel, words []Operand) Operand {
	op := &Op{Kind: Hash, Args: slices.Clone(words), Results: []Slot{c.newSlot()}}
	open.Ops = append(open.Ops, op)
	return Operand{Slot: op.Results[0]}
}

// cutAggregate adds the steps that read the groups that are new, and fold their contributions.
func (c *cutter) cutAggregate(op *Op) {
	inner := &Kernel{Address: c.newSlot()}
	for _, arg := range op.Args {
		inner.Inputs = append(inner.Inputs, arg.Slot)
	}
	c.cut(inner, op.Body, append([]Operand{{Slot: inner.Address}}, op.Contribution...))
	c.steps = append(c.steps, &Step{Kind: FoldStep, Op: op})
}

func (c *cutter) close(open *Kernel, outputs []Operand) {
	open.Outputs = outputs
	c.steps = append(c.steps, &Step{Kind: KernelStep, Kernel: open})
}

func (k *Kernel) defined() []Slot {
	slots := append([]Slot{k.Address}, k.Inputs...)
	for _, op := range k.Ops {
		slots = append(slots, op.Results...)
	}
	slices.Sort(slots)
	return slices.Compact(slots)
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
