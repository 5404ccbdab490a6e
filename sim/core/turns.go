package core

// Turns lets a thread share tiles with others.
type Turns interface {
	// SliceEnd returns the cycle from which the thread should offer its tile.
	SliceEnd() uint64
	// Rest gives up the tile in one cycle and asks for one in another. It returns the
	// cycle in which the thread has one again.
	Rest(from, until uint64) (uint64, error)
}

// TakeTurns makes the thread wait for a tile, and give it up whenever it sleeps or its
// slice has ended.
func (t *Thread) TakeTurns(turns Turns) error {
	t.turns = turns
	return t.Sleep(0)
}

// Sleep lets at least so many cycles pass, in which another thread may have the tile.
func (t *Thread) Sleep(cycles uint64) error {
	t.drain(0)
	if t.turns == nil || t.strand == nil {
		t.Wait(cycles)
		return nil
	}
	awake, err := t.turns.Rest(t.cycles, t.cycles+cycles)
	if err == nil {
		t.Wait(awake - t.cycles)
	}
	return err
}

// OfferTile gives up the tile if the thread's slice has ended.
func (t *Thread) OfferTile() error {
	if t.turns == nil || t.strand == nil {
		return nil
	}
	if t.cycles >= t.turns.SliceEnd() {
		if err := t.Sleep(0); err != nil {
			return err
		}
	}
	t.nextCheck = min(t.nextCheck, t.turns.SliceEnd())
	return nil
}
