package launch

import (
	"errors"
	"slices"

	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/ir"
)

// dynamicStack holds what a kernel's host code has allocated, oldest first.
type dynamicStack []memory.Address

func (s *dynamicStack) allocate(from Caller, host *ir.Host, size uint64) (memory.Address, error) {
	address, err := from.Allocate(memory.Allocation{Kind: memory.Stack, Size: size})
	if err != nil {
		return 0, &ir.Error{Pos: host.Pos, Cause: err}
	}
	*s = append(*s, address)
	return address, nil
}

// release frees oldest and all that was allocated after it.
func (s *dynamicStack) release(from Caller, host *ir.Host, oldest memory.Address) error {
	kept := slices.Index(*s, oldest)
	if kept < 0 {
		return &ir.Error{Pos: host.Pos, Cause: errors.New("the host code releases memory that it has not allocated")}
	}
	for _, address := range slices.Backward((*s)[kept:]) {
		if err := from.Free(address, memory.Stack, host.Name); err != nil {
			return err
		}
	}
	*s = (*s)[:kept]
	return nil
}
