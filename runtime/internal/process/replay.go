package process

// Reset comes before each run of a process that runs many times, and undoes what the last did
// to memory, to the caches and to the C library. All of that one's threads must have ended or unwound.
func (p *Process) Reset() {
	for _, undo := range p.undo {
		undo()
	}
	p.options.Hierarchy.Reset()
	p.undo = append(p.undo[:0], p.library.Checkpoint(), p.Space.Checkpoint())
}

// Vary follows Reset, and makes the starts of the next run's threads depend on a seed.
func (p *Process) Vary(seed uint64) { p.library.Vary(seed) }
