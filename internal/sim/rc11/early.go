package rc11

import "github.com/weft/weft/sim"

// AllowsLateReports reports whether threads may make plain accesses to the space themselves, and tell
// [Engine.Accessed] afterwards. They may not with an observer or a provider, nor after a race.
func (e *Engine) AllowsLateReports() bool {
	return e.options.Observer == nil && e.options.Provider == nil && len(e.races) == 0
}

// Accessed looks for races with the accesses that a thread has made since its last other action.
// Which accesses race does not depend on the order in which different threads tell of them.
func (e *Engine) Accessed(id sim.ThreadID, accesses []sim.EarlyAccess) {
	t := e.threads[id]
	for i := range accesses {
		address, place, kind := accesses[i].Address, accesses[i].Place, plainRead
		if place.Write {
			kind = plainWrite
		}
		if address%wordSize+place.Size <= wordSize {
			e.accessWord(t, address, t.stamp.withAccess(kind, place.Size)|byteSet(address, place.Size), place.Site)
		} else {
			e.access(t, address, place.Size, kind, place.Site)
		}
	}
}
