package launch

import "github.com/weft/weft/internal/sim/caches"

// UseCaches sends the accesses of a kernel that runs on a fabric through h, which may be nil.
func (k *Kernel) UseCaches(h *caches.Hierarchy) {
	k.hierarchy = h
	for _, c := range k.Configurations {
		c.Caches = h.NewClient()
	}
}

// announce tells the caches and the scratchpad of a launch that is about to begin.
func (in *instance) announce(from Caller, c *Configuration, params []uint64) error {
	if c.Caches == nil {
		return nil
	}
	// All threads share them, so they must hear of things in the order of time.
	if strand := from.Strand(); strand != nil {
		if err := strand.Reach(from.Cycles()); err != nil {
			return err
		}
	}
	if in.launches == 1 {
		in.hierarchy.BeginKernel()
	}
	c.Caches.BeginLaunch(from.Cycles(), params)
	return nil
}
