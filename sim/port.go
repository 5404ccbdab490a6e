package sim

// Port joins an engine to the thread that launches it. An engine that has one
// sends every access through the strand, in the order of their cycles.
type Port struct {
	Strand Strand
	Kernel string // for the sites of the accesses
	// Start is the thread's cycle in which a launch begins. Set it before each one.
	Start uint64
	// OnFiring, if set, hears of every firing.
	OnFiring func(cycle uint64, site *Site)
}

// Step is a stretch of an engine's work. It may use its strand in the cycle that the
// step before it asked for, but must not reach, spawn or wait.
type Step func() (next uint64, more bool)

// Driver is a strand that can take steps without switching to their thread, which
// costs more than a cycle's firings.
type Driver interface {
	Drive(step Step) error
}

// Drive takes steps until there are no more, and reaches each cycle that they ask for.
func (p *Port) Drive(step Step) error {
	if driver, ok := p.Strand.(Driver); ok {
		return driver.Drive(step)
	}
	for next, more := step(); more; next, more = step() {
		if err := p.Strand.Reach(next); err != nil {
			return err
		}
	}
	return nil
}
