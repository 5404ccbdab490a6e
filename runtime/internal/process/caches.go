package process

import (
	"github.com/weft/weft/internal/sim/caches"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/sim/core"
)

// hostCaches is a [core.Hierarchy].
type hostCaches struct{ *caches.Hierarchy }

func (h hostCaches) NewTimer(pos ir.Position, kind caches.Kind, bytes int) core.Timer {
	return h.Host().NewSite(pos, kind, bytes)
}

func (p *Process) hostHierarchy() core.Hierarchy {
	if p.options.Hierarchy == nil {
		return nil
	}
	return hostCaches{p.options.Hierarchy}
}

// TryOnScratch runs call on a spare host core with its own clock, within memory.Space.Trial. That core runs every
// kernel itself and marks no regions. The caches are restored afterwards; undone is the cost of that, in bytes.
func (t *Thread) TryOnScratch(call func(scratch *core.Thread)) (undone uint64) {
	scratch, hierarchy := t.Core.Scratch(), t.process.options.Hierarchy
	scratch.SetCycleLimit(t.process.options.MaxCycles)
	return hierarchy.Trial(t.Core.Cycles(), func() {
		hierarchy.BeginKernel()
		call(scratch)
	})
}

// beginKernel comes before a call to a kernel that runs on the host core.
func (t *Thread) beginKernel() error {
	hierarchy := t.process.options.Hierarchy
	if hierarchy == nil {
		return nil
	}
	err := t.Core.Synchronize()
	hierarchy.BeginKernel()
	return err
}
