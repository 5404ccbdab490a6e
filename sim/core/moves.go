package core

type move struct{ to, from register }

// sequence orders the moves of a simultaneous assignment of from to to, so that
// none overwrites a register that a later one reads.
func sequence(to, from []register) []move {
	sources := map[register]register{} // of the moves still to make, by destination
	readers := map[register]int{}
	for i := range to {
		if to[i] != from[i] {
			sources[to[i]] = from[i]
			readers[from[i]]++
		}
	}
	var moves []move
	for _, destination := range to {
		// Each move may free its source to be overwritten in turn.
		for {
			source, pending := sources[destination]
			if !pending || readers[destination] > 0 {
				break
			}
			moves = append(moves, move{destination, source})
			delete(sources, destination)
			readers[source]--
			destination = source
		}
	}
	for _, destination := range to {
		if _, pending := sources[destination]; pending {
			moves = appendCycle(moves, sources, destination)
		}
	}
	return moves
}

// appendCycle takes the cycle of moves through start out of sources.
func appendCycle(moves []move, sources map[register]register, start register) []move {
	moves = append(moves, move{scratchRegister, start})
	for destination := start; ; {
		source := sources[destination]
		delete(sources, destination)
		if source == start {
			return append(moves, move{destination, scratchRegister})
		}
		moves = append(moves, move{destination, source})
		destination = source
	}
}
