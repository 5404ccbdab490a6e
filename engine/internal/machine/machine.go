package machine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/weft/weft/engine/internal/program"
	"github.com/weft/weft/ir"
)

const (
	defaultTupleBudget = 50_000_000
	// A real thread takes far longer to wake than a tile does.
	simulatedGrain = 512
	threadedGrain  = 8192
	cacheBytes     = 512 << 10
	// Batches shrink under a memory limit, so that each worker's buffers stay a small part of it.
	mostBatchRows         = 2048
	fewestBatchRows       = 32
	limitBytesPerBatchRow = 4096
)

// The errors of a run that passes a limit.
var (
	ErrMemoryLimit = errors.New("the program needs more memory than it may have")
	ErrTupleBudget = errors.New("a join passed the tuple budget")
)

// Config is what a machine is told when it starts. A limit of zero has its default.
type Config struct {
	Workers int // at least one
	// MemoryLimit bounds the bytes of all storage. By default there is no limit.
	MemoryLimit uint64
	// TupleBudget bounds the new tuples that one rule derives in one round.
	TupleBudget uint64
	// RealThreads says that the launcher is not a simulator.
	RealThreads bool
	// Grain is the least work, in rows through one step, that is worth another worker.
	// BatchRows is how many rows a step handles at once.
	// NearBytes is the size up to which a table stays in the caches of real threads.
	Grain, BatchRows, NearBytes uint64
}

// Machine is a running program. Its methods must not be called at the same time, and
// after an error only Close works.
type Machine struct {
	*Compiled
	config     Config
	connection *connection
	stepped    bool
	failed     error

	symbols map[string]uint64
	texts   map[uint64]string
}

// Start launches the program. It runs until Close, or until a call's context ends.
func (c *Compiled) Start(ctx context.Context, launch Launcher, config Config) (*Machine, error) {
	config.MemoryLimit = cmp.Or(config.MemoryLimit, math.MaxInt64)
	config.TupleBudget = cmp.Or(config.TupleBudget, defaultTupleBudget)
	connected, err := connect(ctx, launch)
	if err != nil {
		return nil, err
	}
	m := &Machine{
		Compiled: c, config: config, connection: connected,
		symbols: map[string]uint64{}, texts: map[uint64]string{},
	}
	realThreads, grain, nearBytes := uint64(0), uint64(simulatedGrain), uint64(math.MaxUint64)
	if config.RealThreads {
		realThreads, grain, nearBytes = 1, threadedGrain, cmp.Or(config.NearBytes, cacheBytes)
	}
	batchRows := min(max(config.MemoryLimit/uint64(config.Workers)/limitBytesPerBatchRow, fewestBatchRows), mostBatchRows)
	request := message{}.with(requestStart, uint64(config.Workers), config.MemoryLimit, config.TupleBudget, realThreads,
		cmp.Or(config.Grain, grain), cmp.Or(config.BatchRows, batchRows), nearBytes)
	if err := m.ask(ctx, request, nil); err != nil {
		return nil, err
	}
	// Being first, the constants get the numbers that the kernels know them by.
	if err := m.intern(ctx, c.plan.Symbols); err != nil {
		return nil, err
	}
	return m, nil
}

// Close stops the workers and waits for the program to end.
func (m *Machine) Close() error {
	if m.failed != nil {
		return nil
	}
	m.failed = errEnded
	return m.connection.close()
}

func (m *Machine) ask(ctx context.Context, request message, receive func(message)) error {
	if m.failed == nil {
		m.failed = m.connection.ask(ctx, request, receive)
	}
	if reported, ok := errors.AsType[*failure](m.failed); ok {
		m.failed = m.describe(reported)
	}
	return m.failed
}

// The kinds of failure, as the runtime's engine.h numbers them.
const (
	failedMemory = iota + 1
	failedBudget
	failedCall
	failedThread
)

func (m *Machine) describe(f *failure) error {
	switch f.kind {
	case failedMemory:
		return ErrMemoryLimit
	case failedBudget:
		return &ir.Error{Pos: m.plan.Rules[f.detail].Pos, Cause: fmt.Errorf("%w of %d rows", ErrTupleBudget, m.config.TupleBudget)}
	case failedCall:
		return describeFault(m.plan.Faults[f.detail-1])
	case failedThread:
		return fmt.Errorf("cannot start %d worker threads; use fewer", m.config.Workers)
	default:
		return fmt.Errorf("internal error: the Datalog runtime broke its own protocol at line %d", f.detail)
	}
}

func describeFault(call *program.Call) error {
	switch call.Op {
	case program.Parse:
		return ir.Errorf(call.Pos, "to_%s is given a symbol that is not a number", call.Type).WithRemedy("reject such symbols in the rule's body")
	case program.Matches:
		return ir.Errorf(call.Pos, "match is given a pattern that it cannot use").WithRemedy("check its brackets, and write it without back-references and look-around")
	default:
		return ir.Errorf(call.Pos, "division by zero").WithRemedy("reject a zero divisor in the rule's body")
	}
}

// Stats is the runtime's own counters, over all steps.
type Stats struct {
	Rules []RuleStats
	// RingPeak is the most announcements that one delta ring has held.
	RingPeak, RingCapacity uint64
	PeakMemory             uint64 // in bytes
}

// RuleStats is the cost and the yield of one rule.
type RuleStats struct {
	Rule *program.Rule
	// Cycles pass on the coordinator's clock. In a native run they are nanoseconds.
	Cycles uint64
	// Tuples counts those that the rule has inserted.
	Tuples  uint64
	Kernels []string
}

// Stats returns the counters so far.
func (m *Machine) Stats(ctx context.Context) (Stats, error) {
	var words []uint64
	if err := m.ask(ctx, message{}.with(requestStats), func(frame message) { words = frame.appendWords(words) }); err != nil {
		return Stats{}, err
	}
	stats, perRule := Stats{RingPeak: words[0], RingCapacity: words[1], PeakMemory: words[2]}, words[3:]
	kernels := m.kernelsByRule()
	for i, rule := range m.plan.Rules {
		stats.Rules = append(stats.Rules, RuleStats{rule, perRule[2*i], perRule[2*i+1], kernels[i]})
	}
	return stats, nil
}
