// Package plan decides how a Datalog program is evaluated: which variants of each
// rule run when, in what order they join, and where they are cut into kernels.
//
// Recursion is semi-naive. Updates delete and rederive (Gupta, Mumick and
// Subrahmanian, SIGMOD 1993), with two departures. Negations and aggregates are treated
// alike: a change to what they read selects the bindings of the rule that are evaluated
// again. And a recursive tuple that loses a derivation stays if it has another from tuples
// older than itself, so that a deletion does not run round every cycle that it touches.
//
// The runtime's plan.h numbers the kinds and the other enumerations as they are here.
package plan

import "github.com/weft/weft/engine/internal/program"

// Plan is all that code generation needs.
type Plan struct {
	// Relations holds the program's relations and then the planner's own, by ID.
	Relations []*program.Relation
	// Changing says, by ID, which relations may lose tuples. Only their rows have states.
	Changing []bool
	// Scratch says, by ID, which relations only carry tuples from one task to another.
	Scratch      []bool
	Shapes       []*program.Shape
	Arrangements []*Arrangement
	Statistics   []*Statistic
	Strata       []*Stratum
	// Rules are the program's, in the order of Task.Rule.
	Rules []*program.Rule
	// Symbols are the constants by their number. The first is empty, so that a zero
	// is a valid value of every type.
	Symbols []string
	// Faults are the calls that can fail. A fault word holds an index here plus one, or zero.
	Faults      []*program.Call
	Incremental bool
	// Memos counts the steps that compute aggregates.
	Memos int
	// Services holds those that some pipeline uses.
	Services map[Service]bool
}

// Arrangement is a way to find a relation's rows by some of its columns.
type Arrangement struct {
	ID       int
	Relation *program.Relation
	Key      []int
	Form     Form
	// An entry holds the columns Stored and then, if the relation has states, a reference to its row.
	Stored     []int
	EntryWords int
}

// Form says how an arrangement keeps its entries.
type Form uint8

// The forms.
const (
	HashedForm  Form = iota // those of each key lie together
	OrderedForm             // and ascend by their first word
	// SortedForm serves leapfrog joins. An entry is the one key column and a row's address, and all ascend.
	SortedForm
)

// Stratum lists the tasks of each phase of a stratum's evaluation.
type Stratum struct {
	Relations []*program.Relation
	// Reads are the relations of earlier strata whose changes matter here.
	Reads []*program.Relation
	// Scratch relations are emptied when the stratum is done.
	Scratch []*program.Relation
	// Counts says that the stratum takes numbers from the counter.
	Counts bool

	// The first step runs Initial once, then Pruning and Rounds until nothing is new.
	Initial, Pruning, Rounds []*Task
	// A later step runs Removal once and RemovalRounds until nothing more goes, each followed
	// by Support. It then continues like the first, with Insertion in place of Initial.
	Removal, Support, RemovalRounds, Insertion []*Task
}

// Task derives tuples and merges them into Head.
type Task struct {
	Rule   int // whose counters it adds to
	Head   *program.Relation
	Effect Effect
	// Branches holds one branch, or one for each set of changes that may drive the rule.
	Branches []*Branch
	Domains  []Domain // of a selection
}

// Domain is some columns in which no two tuples may agree, and a relation that holds the values taken.
type Domain struct {
	Taken   *program.Relation
	Columns []int
}

// Branch runs when Trigger has rows of the kind Rows, in whichever of Orders has the least estimated cost.
type Branch struct {
	Trigger *program.Relation
	Rows    Rows
	Orders  []*Pipeline
}

// Effect is what a task does with the tuples that it derives.
type Effect uint8

// The effects.
const (
	Insert  Effect = iota
	Remove         // they stay visible to Old until the step ends
	Replace        // the relation is emptied first
	Doubt          // they are removed after Support, unless it acquits them
	Acquit
	Prune  // like Remove, but some may be new in this step
	Append // like Insert, for a scratch relation
	Select // like Insert, of the trigger's rows and as a [program.Selection] says
)

// Pipeline evaluates one variant of a rule, a batch of driving rows at a time. The
// rows of its last step are candidates: the head's columns, a fault word if it can fail, and a hash.
type Pipeline struct {
	Driver *program.Relation
	Rows   Rows
	// Leapfrog, if not empty, replaces the driver. It yields rows that hold a key which all
	// these arrangements share, and the span of its entries in each.
	Leapfrog  []*Arrangement
	Steps     []*Step
	CanFail   bool
	Estimates []Estimate
}

// Rows selects the rows of a relation that drive a pipeline.
type Rows uint8

// The selections.
const (
	AllRows   Rows = iota
	AddedRows      // by this step
	RemovedRows
	JustAddedRows // by the last round
	JustRemovedRows
	DoubtedRows
	CurrentRows // those stored when this round began
	EarlierRows // and when the last one did
)

// View selects the rows of a relation by when they were present.
type View uint8

// The views.
const (
	Current   View = iota // when this round began
	Earlier               // when the last round began
	Old                   // when this step began
	Ever                  // at any time in this step
	Kept                  // both when this step began and now
	JustAdded             // by the last round
)

// Step is one pass over a batch of rows. It hands what it yields to the step Next, and when it
// has used up its input the step Back goes on. So a join holds one batch for each step.
type Step struct {
	Kind       StepKind
	Next, Back int

	Kernel *Kernel
	// Op is what any other kind of step does.
	Op *Op
	// Memo numbers the steps for aggregates.
	Memo int
	// Store holds the distinct rows of a DistinctStep.
	Store *program.Relation
}

// StepKind says what a step does with each row.
type StepKind uint8

// The kinds of step. But for kernels and folds, they find their arguments at the start of a row
// and write their results after them.
const (
	KernelStep StepKind = iota
	ServiceStep
	RangeStep
	// An AggregateStep remembers each group with its result. It first hands the groups that are
	// new to the step that follows it, and goes on to Next when that comes back.
	AggregateStep
	// A FoldStep reads rows that hold the address of such a group, a value and a fault word. It yields nothing.
	FoldStep
	// A DistinctStep may collect its rows, less their hashes, in a relation that then drives the rest of the pipeline.
	DistinctStep
)

// Kernel runs Ops for each input row, and writes Outputs for each binding that passes them.
// Only its first operation may be an Expand.
type Kernel struct {
	// Inputs names the words of an input row. Those that nothing reads may be zero.
	Inputs []Slot
	// Address, unless zero, receives the address of the input row.
	Address Slot
	Ops     []*Op
	Outputs []Operand
}

// Expands reports whether the kernel may yield more rows than it reads.
func (k *Kernel) Expands() bool { return len(k.Ops) > 0 && k.Ops[0].Kind == Expand }

// Accesses returns those of the kernel's operations, in order.
func (k *Kernel) Accesses() []*Access {
	var accesses []*Access
	for _, op := range k.Ops {
		if op.Access != nil {
			accesses = append(accesses, op.Access)
		}
	}
	return accesses
}

// Accesses returns those of all the pipeline's kernels.
func (p *Pipeline) Accesses() []*Access {
	var accesses []*Access
	for _, step := range p.Steps {
		if step.Kind == KernelStep {
			accesses = append(accesses, step.Kernel.Accesses()...)
		}
	}
	return accesses
}
