package check

import (
	"math/rand/v2"

	"github.com/weft/weft/lowering/litmus"
	"github.com/weft/weft/runtime/internal/process"
	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/core"
)

// RunLitmus is the main function of one timed run of a test. It starts the threads, waits
// for them and returns the values of their registers and of the locations.
func RunLitmus(p *process.Process, parent *core.Thread, test *litmus.Test, seed uint64) (values []uint64, err error) {
	// Close starts interleave the accesses, and distant ones run a thread at a time.
	const spreads = 10
	random := rand.New(rand.NewPCG(seed, spreads))
	spread := uint64(2) << random.IntN(spreads)

	site := parent.Site("litmus")
	results := make([][]uint64, len(test.Threads))
	children := make([]sim.ThreadID, len(test.Threads))
	for i, thread := range test.Threads {
		results[i] = make([]uint64, len(thread.Registers))
		address, _ := parent.Symbol(test.Program.Funcs[thread.Func].Name)
		delay := random.Uint64N(spread)
		children[i], err = parent.Spawn(site, func(child *core.Thread) error {
			child.Wait(delay)
			return p.Supervise(child, func() error { return child.CallAddress(address, nil, results[i]) })
		})
		if err != nil {
			return nil, err
		}
	}
	for i, child := range children {
		if err := parent.Join(child, site); err != nil {
			return nil, err
		}
		values = append(values, results[i]...)
	}
	for _, location := range test.Locations {
		const wordBytes = 4
		address, _ := parent.Symbol(location.Name)
		value, err := p.Space.Load(address, wordBytes)
		if err != nil {
			return nil, err
		}
		values = append(values, value)
	}
	return values, nil
}
