package process

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/runtime/internal/scratchpad"
	"github.com/weft/weft/runtime/internal/stats"
	"github.com/weft/weft/sim/core"
)

const (
	maxRegionName  = 255
	maxOpenRegions = 1 << 16 // in one thread
)

type openRegion struct {
	*stats.Region
	began uint64
}

// builtin finds the functions of weft.h, and those of the C library.
func (p *Process) builtin(symbol string) (core.Builtin, bool) {
	switch symbol {
	case "weft_region_begin":
		return p.marker((*Thread).beginRegion), true
	case "weft_region_end":
		return p.marker((*Thread).endRegion), true
	}
	if builtin, found := scratchpad.Builtin(symbol, p.options.Hierarchy); found {
		return builtin, true
	}
	return p.libraryFunction(symbol)
}

func (p *Process) marker(mark func(t *Thread, r *stats.Region, cycle uint64) error) core.Builtin {
	return func(thread *core.Thread, args, _ []uint64) error {
		thread.RefundCall()
		t := p.running[thread]
		if t == nil || p.options.Regions == nil {
			return nil
		}
		if len(args) == 0 {
			return errors.New("a region marker needs a name")
		}
		text, err := p.peek(args[0], maxRegionName+1)
		if err != nil {
			return err
		}
		r, err := p.regionNamed(text)
		if err != nil {
			return err
		}
		return mark(t, r, thread.Cycles())
	}
}

func (p *Process) regionNamed(text []byte) (*stats.Region, error) {
	name, _, terminated := bytes.Cut(text[:min(len(text), maxRegionName+1)], []byte{0})
	if !terminated {
		return nil, fmt.Errorf("a region's name must be a string of at most %d bytes", maxRegionName)
	}
	return p.options.Regions.Named(name)
}

func (t *Thread) beginRegion(r *stats.Region, cycle uint64) error {
	if len(t.openRegions) == maxOpenRegions {
		return ir.Errorf(ir.Position{}, "more than %d regions would be open", maxOpenRegions).
			WithRemedy("call weft_region_end(%q) for each weft_region_begin", r.Name)
	}
	t.openRegions = append(t.openRegions, openRegion{r, cycle})
	return nil
}

func (t *Thread) endRegion(r *stats.Region, cycle uint64) error {
	for i, open := range slices.Backward(t.openRegions) {
		if open.Region == r {
			r.Add(cycle - open.began)
			t.openRegions = slices.Delete(t.openRegions, i, i+1)
			return nil
		}
	}
	return fmt.Errorf("the region %q ends, but this thread has not begun it", r.Name)
}
