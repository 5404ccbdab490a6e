package consistency

import "github.com/weft/weft/sim"

// TakesLateNews reports whether threads may make plain accesses to the space themselves, and tell
// [Engine.Accessed] afterwards. They may not if anything follows each access, nor after a race.
func (e *Engine) TakesLateNews() bool {
	return e.options.Observer == nil && e.options.Provider == nil && len(e.races) == 0
}

// Accessed looks for races with the accesses that a thread has made since its last other action.
// Which accesses race does not depend on the order in which different threads tell of them.
func (e *Engine) Accessed(id sim.ThreadID, accesses []sim.EarlyAccess) {
	t := e.threads[id]
	for i := range accesses {
		a, kind := &accesses[i], plainRead
		if a.Write {
			kind = plainWrite
		}
		e.accessPlain(t, a.Address, uint64(a.Size), kind, a.Site)
	}
}
