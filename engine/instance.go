package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/weft/weft/engine/internal/codegen"
	"github.com/weft/weft/engine/internal/facts"
	"github.com/weft/weft/engine/internal/machine"
	"github.com/weft/weft/engine/internal/program"
	"github.com/weft/weft/runtime"
)

const maxWorkers = 512

// Options says where an instance runs. The zero value gives one worker on the
// default fabric.
type Options struct {
	// Workers is from 1 to 512; 0 means 1. Results never depend on it.
	Workers int
	// MemoryLimit, unless 0, bounds the bytes of the program's storage.
	MemoryLimit uint64
	// TupleBudget bounds the new tuples that one rule derives in one round; 0 means 50,000,000.
	TupleBudget uint64

	// Simulation chooses the simulator, the fabric and the memory model. The
	// instance sets its Kernels, Stdin and Stdout. The RTL cannot run it.
	Simulation runtime.Options
	// Native builds the program with clang and runs it on real threads. Of
	// Simulation it uses only CacheDir, which then keeps what clang builds.
	Native bool
	// Clang is the compiler for Native, as in clang.Options.
	Clang string

	// Stdin is what Load reads for IO=stdin, and Stdout where Save writes for IO=stdout.
	Stdin  io.Reader
	Stdout io.Writer

	// Tests set these, so that small inputs reach the code for large ones.
	grain, batchRows, nearBytes uint64
}

// Instance holds the relations of one running program. Calls on one instance
// must not overlap; different instances share nothing.
//
// After an error from Step, only Close and Stats work.
type Instance struct {
	program *Program
	options Options
	queue   *queue
	// machine starts with the first step.
	machine  *machine.Machine
	contents map[*program.Relation]*content
	stats    Stats
	// ended says why the instance can go no further.
	ended error
}

// The errors of a step that passes a limit in [Options]. Test for them with errors.Is.
var (
	ErrMemoryLimit = machine.ErrMemoryLimit
	ErrTupleBudget = machine.ErrTupleBudget
)

var errClosed = errors.New("the Datalog instance is closed")

// NewInstance returns an instance whose input relations are empty. The caller
// must close it.
func (p *Program) NewInstance(options Options) (*Instance, error) {
	options.Workers = cmp.Or(options.Workers, 1)
	if options.Workers < 1 || options.Workers > maxWorkers {
		return nil, fmt.Errorf("cannot run %d workers; choose from 1 to %d", options.Workers, maxWorkers)
	}
	if !options.Native && options.Simulation.On == runtime.RTL {
		return nil, errors.New("a Datalog program has threads, and the RTL runs only one; use --on cgra, which takes the same cycles")
	}
	in := &Instance{program: p, options: options, queue: newQueue(p.checked), contents: map[*program.Relation]*content{}}
	for _, r := range p.checked.Relations {
		if r.IsObserved() {
			in.contents[r] = newContent(r)
		}
	}
	return in, nil
}

// Insert queues a tuple for an input relation. Of several changes to one tuple
// the last counts, and inserting a tuple that is present does nothing.
func (in *Instance) Insert(relation string, tuple ...Value) error {
	return in.Queue(Change{Relation: relation, Tuple: tuple})
}

// Retract queues the removal of a tuple from an input relation. Retracting a
// tuple that is absent does nothing.
func (in *Instance) Retract(relation string, tuple ...Value) error {
	return in.Queue(Change{Relation: relation, Tuple: tuple, Retract: true})
}

// Queue is Insert or Retract, as change says.
func (in *Instance) Queue(change Change) error {
	if in.ended != nil {
		return in.ended
	}
	r := in.program.inputs[change.Relation]
	if r == nil {
		return fmt.Errorf("%q is not an input relation; name it in an .input directive", change.Relation)
	}
	tuple, err := in.program.admit(r, change.Tuple)
	if err != nil {
		return err
	}
	in.queue.add(r, tuple, change.Retract)
	return nil
}

// Load queues the tuples in the file of every input relation, or after an error
// none of them. Relative names start from dir.
func (in *Instance) Load(ctx context.Context, dir string) error {
	if in.ended != nil {
		return in.ended
	}
	before := slices.Clone(in.queue.relations)
	for _, r := range in.program.checked.Relations {
		err := facts.Read(ctx, dir, in.options.Stdin, r, func(tuple program.Tuple) error {
			in.queue.add(r, tuple, false)
			return nil
		})
		if err != nil {
			in.queue.relations = before
			return err
		}
	}
	return nil
}

// Step applies the queued changes and brings every relation up to date. The
// first step also maps or builds the program, and reports every output tuple.
func (in *Instance) Step(ctx context.Context) (*Changes, error) {
	if in.ended != nil {
		return nil, in.ended
	}
	if in.program.singleStep && in.machine != nil {
		return nil, errors.New("the program was compiled for a single step")
	}
	changes, err := in.step(ctx)
	in.ended = err
	return changes, err
}

func (in *Instance) step(ctx context.Context) (changes *Changes, err error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if in.machine == nil {
		if err := in.start(ctx); err != nil {
			return nil, err
		}
	}
	inputs, err := in.queue.deltas(ctx, in.program.checked, in.machine)
	if err != nil {
		return nil, err
	}
	in.queue = newQueue(in.program.checked)
	outputs, err := in.machine.Step(ctx, inputs)
	if err != nil {
		return nil, err
	}
	for _, delta := range outputs {
		in.contents[in.program.checked.Relations[delta.Relation.ID]].apply(delta)
	}
	return decodeChanges(ctx, in.machine, outputs)
}

func (in *Instance) start(ctx context.Context) error {
	target := codegen.Simulated
	if in.options.Native {
		target = codegen.Native
	}
	compiled, err := machine.Compile(ctx, in.program.plan, target)
	if err != nil {
		return err
	}
	launch := compiled.Simulate(in.options.Simulation, in.options.Workers, func(stats *runtime.Stats) { in.stats.Stats = stats })
	if in.options.Native {
		launch = compiled.Native(in.options.Clang, in.options.Simulation.CacheDir)
	}
	in.machine, err = compiled.Start(ctx, launch, machine.Config{
		Workers: in.options.Workers, MemoryLimit: in.options.MemoryLimit, TupleBudget: in.options.TupleBudget,
		RealThreads: in.options.Native, Grain: in.options.grain, BatchRows: in.options.batchRows, NearBytes: in.options.nearBytes,
	})
	return err
}

// Size is the number of tuples in a relation.
type Size struct {
	Relation string
	Tuples   int
}

// Sizes returns the size of each .printsize relation after the last step, in
// the order of their declarations.
func (in *Instance) Sizes() []Size {
	var sizes []Size
	for _, r := range in.program.checked.Relations {
		if r.PrintSize {
			sizes = append(sizes, Size{r.Name, in.contents[r].size()})
		}
	}
	return sizes
}

// Save writes the file of every output relation as the last step left it.
// Relative names start from dir, which is made if need be; "-" sends all to
// [Options.Stdout]. No file appears until all are complete.
func (in *Instance) Save(ctx context.Context, dir string) error {
	if in.ended != nil {
		return in.ended
	}
	if in.machine == nil {
		return errors.New("there is nothing to save before the first step")
	}
	var outputs []facts.Output
	for _, r := range in.program.checked.Relations {
		if len(r.Outputs) == 0 {
			continue
		}
		decoded, err := decode(ctx, in.machine, r, in.contents[r].rows())
		if err != nil {
			return err
		}
		encoded := facts.Encoded{Rows: decoded.rows, Decode: decoded.value}
		outputs = append(outputs, facts.Output{Relation: r, Tuples: decoded.tuples, Encoded: encoded})
	}
	return facts.Write(ctx, facts.Destination{Dir: dir, Stdout: in.options.Stdout}, outputs)
}

// Close stops the workers and waits for them. Calling it again does nothing.
func (in *Instance) Close() error {
	m, healthy := in.machine, in.ended == nil
	in.machine, in.ended = nil, errClosed
	if m == nil {
		return nil
	}
	if !healthy {
		return m.Close()
	}
	counters, err := m.Stats(context.Background())
	in.stats.Datalog = newCounters(in.options.Workers, counters)
	return cmp.Or(err, m.Close())
}

// Stats describes all the steps of an instance, once it is closed.
func (in *Instance) Stats() Stats { return in.stats }
