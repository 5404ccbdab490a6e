// Package scratchpad holds the functions of weft.h for the scratchpad and its DMA engine.
//
// A transfer copies its bytes when it starts, so a program gives the same results as it does
// natively. Only its time is spent in the background.
package scratchpad

import (
	"errors"
	"fmt"
	"math"

	"github.com/weft/weft/internal/sim/caches"
	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/sim/core"
)

// call is one call to a function.
type call struct {
	*core.Thread
	name string
	// hierarchy is nil if memory is flat. All of it is then as quick as a scratchpad.
	hierarchy *caches.Hierarchy
}

type function struct {
	params int
	run    func(c call, args []uint64) (result uint64, err error)
}

func functionNamed(symbol string) (f function, found bool) {
	switch symbol {
	case "weft_scratchpad_alloc":
		return function{1, call.allocate}, true
	case "weft_scratchpad_free":
		return function{1, call.free}, true
	case "weft_scratchpad_room":
		return function{0, call.room}, true
	case "weft_dma_start_rows":
		return function{6, call.start}, true
	case "weft_dma_wait":
		return function{1, call.wait}, true
	default:
		return function{}, false
	}
}

// Builtin finds one of the functions. h may be nil.
func Builtin(symbol string, h *caches.Hierarchy) (core.Builtin, bool) {
	f, found := functionNamed(symbol)
	if !found {
		return nil, false
	}
	return func(thread *core.Thread, args, results []uint64) error {
		if len(args) < f.params {
			return fmt.Errorf("%s is called with %d of its %d arguments; include weft.h", symbol, len(args), f.params)
		}
		// All threads share the scratchpad, so they must use it in the order of time.
		if err := thread.Synchronize(); err != nil {
			return err
		}
		result, err := f.run(call{thread, symbol, h}, args)
		if len(results) > 0 {
			results[0] = result
		}
		return err
	}, true
}

func (c call) requireScratchpad() error {
	if c.hierarchy != nil && c.hierarchy.ScratchpadBytes() == 0 {
		return ir.Errorf(ir.Position{}, "the fabric has no scratchpad").WithRemedy("add one with --set memory.scratchpad.size=64K")
	}
	return nil
}

func (c call) room([]uint64) (uint64, error) {
	if c.hierarchy == nil {
		return math.MaxUint64, nil
	}
	return c.hierarchy.Room(), nil
}

func (c call) allocate(args []uint64) (uint64, error) {
	buffer := memory.Allocation{Kind: memory.Scratchpad, Pos: c.Pos(), Size: args[0], Align: memory.HeapAlignment}
	h := c.hierarchy
	if h == nil {
		return c.Allocate(buffer)
	}
	if err := c.requireScratchpad(); err != nil {
		return 0, err
	}
	if room := h.Room(); max(buffer.Size, 1) > room {
		return 0, ir.Errorf(ir.Position{}, "a buffer of %d bytes does not fit the scratchpad, which has %d of its %d bytes left",
			buffer.Size, room, h.ScratchpadBytes()).WithRemedy("use smaller buffers, free some, or raise memory.scratchpad.size")
	}
	buffer.Align = max(buffer.Align, uint64(h.LineBytes()))
	base, err := c.Allocate(buffer)
	if err == nil {
		h.AddBuffer(c.Cycles(), base, buffer.Size)
	}
	return base, err
}

func (c call) free(args []uint64) (uint64, error) {
	base := args[0]
	if base == 0 {
		return 0, nil
	}
	if found, _, isLive := c.Space().Find(base); isLive && found.Kind != memory.Scratchpad {
		return 0, fmt.Errorf("weft_scratchpad_free of %s, which weft_scratchpad_alloc did not return", found)
	}
	err := c.Free(base, memory.Scratchpad, c.name)
	if err == nil && c.hierarchy != nil {
		c.hierarchy.RemoveBuffer(base)
	}
	return 0, err
}

func (c call) wait(args []uint64) (uint64, error) {
	if c.hierarchy == nil {
		return 0, nil
	}
	cycles, isKnown := c.hierarchy.Wait(c.Cycles(), caches.Ticket(args[0]))
	if !isKnown {
		return 0, errors.New("weft_dma_wait is given a value that no transfer has returned")
	}
	c.WaitForMemory(cycles)
	return 0, nil
}
