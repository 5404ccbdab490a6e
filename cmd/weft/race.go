package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"

	"github.com/weft/weft/internal/symbol"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/sim/consistency"
)

const raceStatus programStatus = 66

const speculationHint = "weft: hint: the optimiser that made this LLVM IR may have moved the racing read out of " +
	"its condition; give weft the C source, which it compiles without such moves\n"

// raceReporter prints data races as they are found. A standard error that cannot be
// written has nowhere to say so, and the exit status still tells.
type raceReporter struct {
	out     io.Writer
	foreign bool // some of the program was optimised elsewhere
	found   bool
}

func isCompiled(path string) bool { return filepath.Ext(path) == ".ll" || filepath.Ext(path) == ".bc" }

func isPlainRead(access consistency.Access) bool { return !access.Write && !access.Atomic }

func (r *raceReporter) report(race consistency.Race) {
	r.found = true
	text := symbol.InText(race.String())
	if r.foreign && (isPlainRead(race.Current) || isPlainRead(race.Previous)) {
		text += speculationHint
		r.foreign = false // once is enough
	}
	_, _ = io.WriteString(r.out, text)
}

// explain gives a program's fault the status of the race before it, its likely cause.
func (r *raceReporter) explain(err error) error {
	if _, isFault := errors.AsType[*ir.Error](err); !isFault || !r.found || errors.Is(err, context.Canceled) {
		return err
	}
	_, _ = fmt.Fprintln(r.out, "weft:", err)
	return raceStatus
}
