package check

import (
	"context"
	"errors"

	"github.com/weft/weft/internal/sim/explorer"
	"github.com/weft/weft/lowering/litmus"
	"github.com/weft/weft/sim/core"
	"github.com/weft/weft/sim/explore"
)

// Litmus returns the final states of a test.
func Litmus(ctx context.Context, test *litmus.Test, options Options) (*explore.Result, []explorer.Outcome, error) {
	all := Prepare(test.Program, options).newCopies(ctx, func(_ *instance, t *core.Thread) error {
		thread := test.Threads[t.ID()]
		results := make([]uint64, len(thread.Registers))
		err := t.Call(thread.Func, nil, results)
		t.Strand().(explorer.Strand).Return(results...)
		return err
	})
	// Each instance has the same addresses.
	sample, err := all.loadInstance()
	if err != nil {
		return nil, nil, errors.Join(err, all.close())
	}
	var words []explorer.Word
	symbols := sample.machine.NewThread(ctx)
	for _, location := range test.Locations {
		address, _ := symbols.Symbol(location.Name)
		words = append(words, explorer.Word{Address: address, Initial: uint64(uint32(location.Initial))})
	}
	result, outcomes, err := explorer.Enumerate(ctx, all.load, len(test.Threads), words, options.Options)
	return result, outcomes, errors.Join(err, all.close())
}
