package runtime

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/ssa"
	"github.com/weft/weft/sim/core"
	"github.com/weft/weft/sim/memory"
)

// effects is what a call did: its results, and the allocations that it wrote.
type effects struct {
	results []uint64
	written map[memory.Address][]byte
	err     error
}

// callVerified runs a call on the host core and on its simulator from the same memory,
// and keeps the simulator's effects if they are the same.
func (p *process) callVerified(thread *core.Thread, id ssa.FuncID, k *kernel, args, results []uint64) error {
	if err := p.checkVerifiable(k); err != nil {
		return &ir.Error{Pos: k.host.Pos, Cause: ir.Unsupported(err), Remedy: "run without --verify"}
	}
	p.inTrial = true
	want := p.tryCall(len(results), func(results []uint64) error { return p.scratchOf(thread).Call(id, args, results) })
	p.inTrial = false
	got := p.tryCall(len(results), func(results []uint64) error { return p.tiles[thread].call(k, thread, args, results) })
	if got.err != nil {
		return got.err
	}
	k.stats.VerifiedCalls++
	if difference := p.firstDifference(got, want); difference != nil {
		cause := fmt.Errorf("call %d of %s differs between %s and the host core: %w",
			k.stats.VerifiedCalls, k.host.Name, k.stats.On, difference)
		remedy := "look for a false restrict or other undefined behaviour; if there is none, this is a fault in weft"
		return &ir.Error{Pos: k.host.Pos, Cause: cause, Remedy: remedy}
	}
	copy(results, got.results)
	for base, content := range got.written {
		if err := p.space.Write(base, content); err != nil {
			return err
		}
	}
	return nil
}

func (p *process) checkVerifiable(k *kernel) error {
	switch {
	case p.space.IsSplit():
		return fmt.Errorf("%s cannot be verified once the program has started a thread", k.host.Name)
	case k.usesDevices:
		return fmt.Errorf("%s accesses a device, so it cannot be run twice", k.host.Name)
	case len(p.options.System) > 0:
		return errors.New("an outside simulator's memory cannot be put back, so no kernel can be run twice")
	default:
		return nil
	}
}

// tryCall makes a call and undoes it.
func (p *process) tryCall(results int, call func(results []uint64) error) effects {
	done := effects{results: make([]uint64, results), written: map[memory.Address][]byte{}}
	p.space.Trial(func() {
		done.err = call(done.results)
		for _, base := range p.space.Written() {
			done.written[base] = slices.Clone(p.space.Bytes(base))
		}
	})
	return done
}

func (p *process) firstDifference(got, want effects) error {
	if want.err != nil {
		return fmt.Errorf("only the host core fails: %w", want.err)
	}
	bases := slices.AppendSeq(slices.Collect(maps.Keys(got.written)), maps.Keys(want.written))
	slices.Sort(bases)
	for _, base := range slices.Compact(bases) {
		if gotBytes, wantBytes := p.contentAfter(got, base), p.contentAfter(want, base); !bytes.Equal(gotBytes, wantBytes) {
			return p.describeDifference(base, gotBytes, wantBytes)
		}
	}
	for i := range got.results {
		if got.results[i] != want.results[i] {
			return fmt.Errorf("it returns %#x, and the host core %#x", got.results[i], want.results[i])
		}
	}
	return nil
}

func (p *process) contentAfter(call effects, base memory.Address) []byte {
	if content, ok := call.written[base]; ok {
		return content
	}
	return p.space.Bytes(base)
}

func (p *process) describeDifference(base memory.Address, got, want []byte) error {
	const shownBytes = 8
	offset := 0
	for got[offset] == want[offset] {
		offset++
	}
	end := min(offset+shownBytes, len(got))
	allocation, _, _ := p.space.Find(base)
	return fmt.Errorf("offset %d of %s holds % x, and on the host core % x", offset, allocation, got[offset:end], want[offset:end])
}
