package compare

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/internal/symbol"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/ssa"
	"github.com/weft/weft/runtime/internal/launch"
	"github.com/weft/weft/runtime/internal/process"
	"github.com/weft/weft/sim/core"
)

// effects is what a call did: its results, and the allocations that it wrote.
type effects struct {
	results []uint64
	written map[memory.Address][]byte
	err     error
}

// Verifier holds a kernel's calls against the host core's.
type Verifier struct {
	Function ssa.FuncID
	Kernel   *launch.Kernel
	Target   string // where the kernel runs, for messages
	Calls    uint64 // so far
}

// Call runs a call on the host core and on its simulator from the same memory,
// and keeps the simulator's effects if they are the same.
func (v *Verifier) Call(t *process.Thread, args, results []uint64) error {
	k, space := v.Kernel, t.Core.Space()
	if err := checkVerifiable(space, k); err != nil {
		return &ir.Error{Pos: k.Host.Pos, Cause: ir.Unsupported(err), Remedy: "run without --verify"}
	}
	want := tryCall(space, len(results), func(results []uint64) (err error) {
		t.TryOnScratch(func(scratch *core.Thread) { err = scratch.Call(v.Function, args, results) })
		return err
	})
	got := tryCall(space, len(results), func(results []uint64) error { return process.OnTile(k)(t, args, results) })
	if got.err != nil {
		return got.err
	}
	v.Calls++
	if difference := firstDifference(space, got, want); difference != nil {
		cause := fmt.Errorf("call %d of %s differs between %s and the host core: %w",
			v.Calls, symbol.Readable(k.Host.Name), v.Target, difference)
		remedy := "look for a false assume_safety or omp simd, or other undefined behaviour; if there is none, this is a fault in weft"
		return &ir.Error{Pos: k.Host.Pos, Cause: cause, Remedy: remedy}
	}
	copy(results, got.results)
	for base, content := range got.written {
		if err := space.Write(base, content); err != nil {
			return err
		}
	}
	return nil
}

func checkVerifiable(space *memory.Space, k *launch.Kernel) error {
	switch {
	case space.IsSplit():
		return fmt.Errorf("%s cannot be verified once the program has started a thread", symbol.Readable(k.Host.Name))
	case k.UsesDevices:
		return fmt.Errorf("%s accesses a device, so it cannot be run twice", symbol.Readable(k.Host.Name))
	case space.IsDelegated():
		return errors.New("an outside simulator's memory cannot be put back, so no kernel can be run twice")
	default:
		return nil
	}
}

// tryCall makes a call and undoes it.
func tryCall(space *memory.Space, results int, call func(results []uint64) error) effects {
	done := effects{results: make([]uint64, results), written: map[memory.Address][]byte{}}
	space.Trial(func() {
		done.err = call(done.results)
		for _, base := range space.Written() {
			done.written[base] = slices.Clone(space.Bytes(base))
		}
	})
	return done
}

func firstDifference(space *memory.Space, got, want effects) error {
	if want.err != nil {
		return fmt.Errorf("only the host core fails: %w", want.err)
	}
	bases := slices.AppendSeq(slices.Collect(maps.Keys(got.written)), maps.Keys(want.written))
	slices.Sort(bases)
	for _, base := range slices.Compact(bases) {
		if gotBytes, wantBytes := contentAfter(space, got, base), contentAfter(space, want, base); !bytes.Equal(gotBytes, wantBytes) {
			return describeDifference(space, base, gotBytes, wantBytes)
		}
	}
	for i := range got.results {
		if got.results[i] != want.results[i] {
			return fmt.Errorf("it returns %#x, and the host core %#x", got.results[i], want.results[i])
		}
	}
	return nil
}

func contentAfter(space *memory.Space, call effects, base memory.Address) []byte {
	if content, ok := call.written[base]; ok {
		return content
	}
	return space.Bytes(base)
}

func describeDifference(space *memory.Space, base memory.Address, got, want []byte) error {
	const shownBytes = 8
	offset := 0
	for got[offset] == want[offset] {
		offset++
	}
	end := min(offset+shownBytes, len(got))
	allocation, _, _ := space.Find(base)
	return fmt.Errorf("offset %d of %s holds % x, and on the host core % x", offset, allocation, got[offset:end], want[offset:end])
}
