package scratchpad

import (
	"fmt"
	"math"
	"math/bits"

	"github.com/weft/weft/internal/sim/caches"
	"github.com/weft/weft/internal/sim/memory"
)

// start costs a cycle for each argument, which the core writes to the engine.
func (c call) start(args []uint64) (ticket uint64, err error) {
	t := caches.Transfer{To: args[0], ToStride: args[1], From: args[2], FromStride: args[3], RowBytes: args[4], Rows: args[5]}
	if err := c.requireScratchpad(); err != nil {
		return 0, err
	}
	if t.RowBytes == 0 || t.Rows == 0 {
		return 0, nil
	}
	if err := c.checkBounds(t); err != nil {
		return 0, err
	}
	if err := c.copyRows(t); err != nil {
		return 0, err
	}
	if c.hierarchy == nil {
		c.SpendOnCopy(t.RowBytes * t.Rows)
		return 0, nil
	}
	ticket = uint64(c.hierarchy.Start(c.Cycles(), t))
	c.Spend(uint64(len(args)))
	return ticket, nil
}

// checkBounds takes all the rows of a side together, so that no stride can lead into another allocation.
func (c call) checkBounds(t caches.Transfer) error {
	if err := c.Space().Check(t.From, extent(t, t.FromStride), false); err != nil {
		return fmt.Errorf("the source of a DMA transfer: %w", err)
	}
	if err := c.Space().Check(t.To, extent(t, t.ToStride), true); err != nil {
		return fmt.Errorf("the destination of a DMA transfer: %w", err)
	}
	if t.Rows > 1 && t.ToStride < t.RowBytes {
		return fmt.Errorf("the rows of a DMA transfer have %d bytes, but lie only %d apart at the destination", t.RowBytes, t.ToStride)
	}
	return nil
}

// extent returns the bytes from the start of the first row to the end of the last, or the largest number.
func extent(t caches.Transfer, stride uint64) uint64 {
	overflow, toLastRow := bits.Mul64(t.Rows-1, stride)
	bytes, carry := bits.Add64(toLastRow, t.RowBytes, 0)
	if overflow != 0 || carry != 0 {
		return math.MaxUint64
	}
	return bytes
}

func (c call) copyRows(t caches.Transfer) error {
	for row := range t.Rows {
		if err := c.copyRow(t.To+row*t.ToStride, t.From+row*t.FromStride, t.RowBytes); err != nil {
			return err
		}
	}
	return nil
}

func (c call) copyRow(to, from memory.Address, bytes uint64) error {
	const actor = "weft_dma_start"
	if err := c.Announce(from, bytes, false, actor); err != nil {
		return err
	}
	if err := c.Announce(to, bytes, true, actor); err != nil {
		return err
	}
	return c.Space().Move(to, from, bytes)
}
