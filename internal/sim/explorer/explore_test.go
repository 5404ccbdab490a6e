package explorer

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/explore"
)

// body is a thread that knows the address of the program's data.
type body func(strand Strand, data memory.Address) error

func check(t *testing.T, main body, limits explore.Limits) *explore.Result {
	t.Helper()
	result, err := Check(t.Context(), func() (Program, error) { return programOf(main) }, Options{Limits: limits})
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func sequence(bodies ...body) body {
	return func(strand Strand, data memory.Address) error {
		for _, run := range bodies {
			if err := run(strand, data); err != nil {
				return err
			}
		}
		return nil
	}
}

func parallel(bodies ...body) body {
	return func(parent Strand, data memory.Address) error {
		return inParallel(parent, len(bodies), func(thread int) func(Strand) error {
			return func(strand Strand) error { return bodies[thread](strand, data) }
		})
	}
}

func detached(run body) body {
	return func(parent Strand, data memory.Address) error {
		_, err := spawn(parent, func(strand Strand) error { return run(strand, data) })
		return err
	}
}

func returning(err error) body { return func(Strand, memory.Address) error { return err } }

func code(instructions ...instruction) body {
	return func(strand Strand, data memory.Address) error { return interpret(instructions, strand, data) }
}

func touching(offset, size uint64, write bool) body {
	return func(strand Strand, data memory.Address) error {
		return strand.Touch(data+offset, size, write, testSite)
	}
}

func storing(contract ir.Contract, t arith.Type, offset, value uint64) body {
	return func(strand Strand, data memory.Address) error {
		_, err := strand.Perform(&sim.Action{Kind: ir.Store, Contract: contract, Type: t, Address: data + offset, Operand: value, Site: testSite})
		return err
	}
}

// expecting fails unless a load reads one of the values.
func expecting(contract ir.Contract, t arith.Type, offset uint64, values ...uint64) body {
	return func(strand Strand, data memory.Address) error {
		outcome, err := strand.Perform(&sim.Action{Kind: ir.Load, Contract: contract, Type: t, Address: data + offset, Site: testSite})
		if err == nil && !slices.Contains(values, outcome.Value) {
			return fmt.Errorf("read %#x", outcome.Value)
		}
		return err
	}
}

var (
	relaxed   = ir.Atomic{Ordering: ir.Monotonic}
	ownThread = ir.Atomic{Ordering: ir.SeqCst, Scope: ir.Scope{Kind: ir.SingleThreadScope}}
	increment = code(instruction{Kind: ir.AtomicRMW, Ordering: ir.Monotonic, Update: ir.RMWAdd, Operand: 1})
	awaitFlag = code(instruction{Kind: ir.Load, Ordering: ir.Acquire, Awaits: true})
	raiseFlag = code(instruction{Kind: ir.Store, Ordering: ir.Release, Operand: 1})
)

func TestVerdicts(t *testing.T) {
	for name, c := range map[string]struct {
		main       body
		verdict    explore.Verdict
		executions uint64
	}{
		"neighbouring bytes":         {parallel(touching(8, 3, true), touching(11, 2, true)), explore.OK, 1},
		"one shared byte":            {parallel(touching(8, 4, true), touching(11, 2, false)), explore.Race, 1},
		"reads":                      {parallel(touching(0, 2000, false), touching(600, 1, false)), explore.OK, 1},
		"range, then a byte":         {parallel(touching(1, 2000, true), touching(600, 1, false)), explore.Race, 1},
		"byte, then a range":         {parallel(touching(600, 1, false), touching(1, 2000, true)), explore.Race, 1},
		"two ranges":                 {parallel(touching(0, 1024, false), touching(512, 1024, true)), explore.Race, 1},
		"read does not hide write":   {parallel(sequence(touching(0, 4, true), touching(0, 8, false)), touching(0, 1, false)), explore.Race, 1},
		"published range":            {parallel(sequence(touching(8, 900, true), raiseFlag), sequence(awaitFlag, touching(8, 900, true))), explore.OK, 1},
		"write after the release":    {parallel(sequence(raiseFlag, touching(8, 1, true)), sequence(awaitFlag, touching(8, 1, false))), explore.Race, 1},
		"write after the spawn":      {sequence(detached(touching(8, 1, false)), touching(8, 1, true)), explore.Race, 1},
		"plain and atomic":           {parallel(touching(0, 4, false), increment), explore.Race, 1},
		"out of scope":               {parallel(storing(ownThread, arith.I32, 0, 1), increment), explore.Race, 1},
		"mixed sizes, only reads":    {parallel(expecting(relaxed, arith.I64, 0, 0), expecting(relaxed, arith.I8, 1, 0)), explore.OK, 1},
		"mixed sizes, unordered":     {parallel(expecting(relaxed, arith.I64, 0, 0), storing(relaxed, arith.I8, 1, 0)), explore.Race, 1},
		"read hides no other size":   {parallel(sequence(storing(relaxed, arith.I64, 0, 0), expecting(relaxed, arith.I8, 1, 0)), expecting(relaxed, arith.I8, 1, 0)), explore.Race, 1},
		"mixed sizes, ordered":       {sequence(parallel(increment, increment), storing(relaxed, arith.I8, 1, 3), expecting(relaxed, arith.I32, 0, 0x302)), explore.OK, 2},
		"plain reset":                {sequence(parallel(increment, increment), storing(ir.Plain{}, arith.I32, 0, 7), parallel(increment, increment), expecting(ir.Plain{}, arith.I32, 0, 9)), explore.OK, 4},
		"plain read of the newest":   {sequence(parallel(storing(relaxed, arith.I32, 0, 1), storing(relaxed, arith.I32, 0, 2)), expecting(ir.Plain{}, arith.I32, 0, 2)), explore.Assert, 2},
		"nested threads":             {parallel(parallel(increment, increment), sequence(increment, parallel(increment))), explore.OK, 12},
		"wait for ever":              {parallel(awaitFlag), explore.Deadlock, 1},
		"exit while another waits":   {sequence(detached(awaitFlag), returning(Exit{})), explore.OK, 1},
		"failure before the exit":    {sequence(detached(returning(errors.New("no"))), returning(Exit{})), explore.Assert, 1},
		"atomic access out of range": {storing(relaxed, arith.I32, 1<<20, 1), explore.Assert, 1},
	} {
		if result := check(t, c.main, explore.Limits{}); result.Verdict() != c.verdict || result.Executions != c.executions {
			t.Errorf("%s: %s after %d executions, want %s after %d", name, result.Verdict(), result.Executions, c.verdict, c.executions)
		} else if result.Complete != (c.verdict == explore.OK) {
			t.Errorf("%s: complete is %t", name, result.Complete)
		}
	}
}

func TestMisalignedAtomicsFail(t *testing.T) {
	promisesEight := ir.Atomic{Ordering: ir.Monotonic, Alignment: 8}
	for want, main := range map[string]body{
		"misaligned 4-byte atomic access at offset 2":   storing(relaxed, arith.I32, 2, 1),
		"misaligned 2-byte atomic access at offset 1":   storing(ownThread, arith.I16, 1, 1),
		"misaligned 8-byte atomic access at offset 508": storing(relaxed, arith.I64, 508, 1),
		"it needs an alignment of 8":                    expecting(promisesEight, arith.I32, 4, 0),
		"out-of-bounds 4-byte write":                    storing(relaxed, arith.I32, dataBytes-2, 1),
	} {
		if result := check(t, main, explore.Limits{}); result.Verdict() != explore.Assert || !strings.Contains(result.Fault.Summary(), want) {
			t.Errorf("got %v, want %s", result.Fault, want)
		}
	}
}

func TestPlainWriteBetweenSeqCstWritesRaces(t *testing.T) {
	store, load := instruction{Kind: ir.Store, Word: 1, Ordering: ir.SeqCst}, instruction{Kind: ir.Load, Word: 1, Ordering: ir.SeqCst}
	writer := sequence(code(store), raiseFlag, touching(4, 4, true), code(store))
	if result := check(t, parallel(writer, sequence(awaitFlag, code(load))), explore.Limits{}); result.Verdict() != explore.Race {
		t.Errorf("got %+v", result)
	}
}

func TestFaultShowsItsExecution(t *testing.T) {
	result := check(t, parallel(increment, expecting(relaxed, arith.I32, 0, 0)), explore.Limits{})
	const want = `thread 2 fails: read 0x1
thread 0:
  0.1  test.c:1  start thread 1
  0.2  test.c:1  start thread 2
  0.3  test.c:1  join thread 1
thread 1:
  1.1  test.c:1  add monotonic data: reads 0 from the initial value, writes 1
  1.2            end
thread 2:
  2.1  test.c:1  load monotonic data: reads 1 from 1.1
`
	if got := result.Fault.String(); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func increments(threads int) body { return parallel(slices.Repeat([]body{increment}, threads)...) }

func TestLimits(t *testing.T) {
	var forever body
	forever = func(strand Strand, data memory.Address) error { return sequence(increment, forever)(strand, data) }
	for bound, result := range map[explore.Bound]*explore.Result{
		0:                      check(t, increments(4), explore.Limits{Executions: 1000}),
		explore.EventBound:     check(t, parallel(forever), explore.Limits{Events: 50}),
		explore.ExecutionBound: check(t, increments(7), explore.Limits{Executions: 1000}),
		explore.ThreadBound:    check(t, parallel(slices.Repeat([]body{returning(nil)}, MaxThreads)...), explore.Limits{}),
		explore.TimeBound:      check(t, increments(12), explore.Limits{Time: time.Millisecond}),
		explore.WorkBound:      check(t, returning(ErrTooLong), explore.Limits{}),
	} {
		if result.Bounds != bound || result.Complete != (bound == 0) || (result.Verdict() == explore.Incomplete) != (bound != 0) || result.Fault != nil {
			t.Errorf("want bound %d, got %+v", bound, result)
		}
		if bound == explore.ExecutionBound && result.Executions != 1000 {
			t.Errorf("%d executions, want 1000", result.Executions)
		}
	}
}

func TestResultsDoNotDependOnTheCores(t *testing.T) {
	// Few of the orders of seven stores leave a 1, and they come late.
	var stores []body
	for value := range uint64(7) {
		stores = append(stores, storing(relaxed, arith.I32, 0, value+1))
	}
	faulty := sequence(parallel(stores...), expecting(relaxed, arith.I32, 0, 2, 3, 4, 5, 6, 7))
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	var first *explore.Result
	for _, cores := range []int{1, 2, 7} {
		runtime.GOMAXPROCS(cores)
		if result := check(t, increments(7), explore.Limits{}); result.Executions != 5040 {
			t.Errorf("%d executions on %d cores, want 7!", result.Executions, cores)
		}
		result := check(t, faulty, explore.Limits{})
		if first == nil {
			first = result
		}
		if result.Verdict() != explore.Assert || result.Executions <= executionsPerTurn || result.Executions != first.Executions || result.Fault.String() != first.Fault.String() {
			t.Errorf("on %d cores %+v, on one %+v", cores, result, first)
		}
	}
}

// counting makes each thread's history depend on all that it has read, and counts how often main begins.
func counting(starts *atomic.Int64) Loader {
	draws := code(slices.Repeat([]instruction{{Kind: ir.AtomicRMW, Ordering: ir.Monotonic, Update: ir.RMWAdd, Operand: 1}}, 2)...)
	return func() (Program, error) {
		return programOf(func(strand Strand, data memory.Address) error {
			starts.Add(1)
			return parallel(draws, draws, draws, draws)(strand, data)
		})
	}
}

func TestTheProgramRunsOnlyForNewHistories(t *testing.T) {
	const executions = 2520 // 8! / 2^4
	for budget, fits := range map[int64]bool{cacheBytes: true, 20_000: false} {
		var starts atomic.Int64
		x := &exploration{load: counting(&starts), threads: 1, cacheBudget: budget}
		if err := x.run(t.Context()); err != nil || x.total.Executions != executions || (starts.Load() < executions/10) != fits {
			t.Errorf("with %d bytes: %v, %d executions and %d starts", budget, err, x.total.Executions, starts.Load())
		}
	}
}

func TestErrorsThatAreNoVerdict(t *testing.T) {
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Check(cancelled, func() (Program, error) { return programOf(increment) }, Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled check gives %v", err)
	}
	var runs uint64
	unrepeatable := func(strand Strand, data memory.Address) error {
		runs++
		return parallel(storing(relaxed, arith.I32, 4, runs), increments(2))(strand, data)
	}
	_, err := Check(t.Context(), func() (Program, error) { return programOf(unrepeatable) }, Options{})
	if err == nil || !strings.Contains(err.Error(), "test.c:1: cannot check") {
		t.Errorf("a program that cannot be repeated gives %v", err)
	}
}

func BenchmarkPlainAccesses(b *testing.B) {
	const accesses = 100_000
	action := &sim.Action{Kind: ir.Store, Contract: ir.Plain{}, Type: arith.I32, Site: testSite}
	sweep := func(strand Strand, data memory.Address) (err error) {
		for i := uint64(0); i < accesses && err == nil; i++ {
			action.Address = data + 4*i%dataBytes
			_, err = strand.Perform(action)
		}
		return err
	}
	for b.Loop() {
		if _, err := Check(b.Context(), func() (Program, error) { return programOf(parallel(sweep)) }, Options{}); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(float64(b.N*accesses)/b.Elapsed().Seconds(), "accesses/s")
}

func BenchmarkEnumerate(b *testing.B) {
	store, load := instruction{Kind: ir.Store, Ordering: ir.SeqCst, Operand: 1}, instruction{Kind: ir.Load, Ordering: ir.SeqCst}
	program := testProgram{{store, store}, {store, store}, {load, load, load}, {load, load, load}}
	var executions uint64
	for b.Loop() {
		result, _, err := Enumerate(b.Context(), program.isolated, len(program), nil, Options{})
		if err != nil {
			b.Fatal(err)
		}
		executions += result.Executions
	}
	b.ReportMetric(float64(executions)/b.Elapsed().Seconds(), "executions/s")
}
