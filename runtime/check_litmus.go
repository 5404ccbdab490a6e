package runtime

import (
	"context"
	"errors"
	"strings"

	"github.com/weft/weft/lowering/litmus"
	"github.com/weft/weft/runtime/internal/check"
	"github.com/weft/weft/sim/explore"
)

// LitmusCheck is what checking a litmus test has found.
type LitmusCheck struct {
	*explore.Result
	*Histogram
}

// CheckLitmus finds every final state of a test. Of the options it uses the limits and Report.
// A thread that fails, as by dividing by zero, is an error.
func CheckLitmus(ctx context.Context, test *litmus.Test, options CheckOptions) (*LitmusCheck, error) {
	program, err := check.Litmus(ctx, test, options.maxSteps())
	if err != nil {
		return nil, err
	}
	result, outcomes, err := explore.Enumerate(ctx, program, options.Limits)
	if err != nil {
		return nil, err
	}
	if result.Verdict() == explore.Assert {
		return nil, errors.New(strings.TrimSpace(result.Fault.String()))
	}
	histogram := &Histogram{Test: test, Race: result.Verdict() == explore.Race}
	for _, outcome := range outcomes {
		histogram.add(outcome.Values, outcome.Executions)
	}
	return &LitmusCheck{result, histogram}, options.writeReport(test.Name, result)
}
