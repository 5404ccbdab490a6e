package check

import (
	"context"
	"fmt"
	"slices"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/lowering"
	"github.com/weft/weft/lowering/litmus"
	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/explore"
	"github.com/weft/weft/sim/serial"
)

// Litmus returns a test in the form that the explorer takes.
func Litmus(ctx context.Context, test *litmus.Test, maxSteps uint64) (explore.Isolated, error) {
	program := explore.Isolated{Threads: len(test.Threads)}
	for index, location := range test.Locations {
		word := explore.Word{Name: location.Name, Address: uint64(index), Initial: uint64(uint32(location.Initial))}
		program.Words = append(program.Words, word)
	}
	threads := make([]litmusThread, len(test.Threads))
	for index, thread := range test.Threads {
		kernel, err := lowering.Lower(ctx, test.Program, thread.Func, lowering.Options{})
		if err != nil {
			return program, err
		}
		if threads[index], err = newLitmusThread(kernel, program.Words); err != nil {
			return program, err
		}
	}
	program.Run = func(strand sim.Strand) ([]uint64, error) {
		return threads[strand.Thread()].run(ctx, strand, maxSteps)
	}

	return program, nil
}

// litmusThread is a kernel that takes no arguments and calls nothing, so that its
// host code only launches one graph and returns.
type litmusThread struct {
	schedule       *serial.Schedule
	registers      []uint64 // as a call finds them
	launch, finish ir.Step
}

func newLitmusThread(kernel *ir.Kernel, words []explore.Word) (thread litmusThread, err error) {
	host := &kernel.Host
	if len(host.Steps) != 2 || host.Steps[0].Kind != ir.LaunchStep {
		return thread, fmt.Errorf("internal error: thread %s of a litmus test needs the host core", host.Name)
	}
	thread.launch, thread.finish = host.Steps[0], host.Steps[1]
	for _, binding := range host.Registers {
		if binding.Kind == ir.Symbol {
			binding.Value = words[slices.IndexFunc(words, func(w explore.Word) bool { return w.Name == binding.Name })].Address
		}
		thread.registers = append(thread.registers, binding.Value)
	}
	thread.schedule, err = serial.NewSchedule(kernel.Graphs[0])
	return thread, err
}

func (t *litmusThread) run(ctx context.Context, strand sim.Strand, maxFirings uint64) ([]uint64, error) {
	registers, results := slices.Clone(t.registers), make([]uint64, len(t.launch.Results))
	argsOf := func(step ir.Step) (args []uint64) {
		for _, register := range step.Args {
			args = append(args, registers[register])
		}
		return args
	}
	_, err := t.schedule.NewEngine(strand, nil, maxFirings).Launch(ctx, argsOf(t.launch), results)
	for i, register := range t.launch.Results {
		registers[register] = results[i]
	}
	return argsOf(t.finish), classify(err)
}
