package threads

import (
	"slices"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/sim"
)

// TileID numbers the tiles from 0.
type TileID int

const noTile TileID = -1

// Tiles is a fixed number of tiles for which threads queue, first come first served.
// A thread gives up its tile when it blocks, sleeps or ends, and when it chooses to.
type Tiles struct {
	// Groups restricts a thread to the tiles that are in the same scopes as its home tile.
	Groups ir.Groups

	scheduler *scheduler
	slice     uint64
	holders   []*strand // by tile; nil if it is free
	queue     []*strand
	watch     spinWatch
}

// NewTiles returns the tiles for one run. Now and then, while threads queue and every
// holder has outstayed its slice without changing memory, stuck may end that run.
func NewTiles(count int, slice uint64, stuck func(*Standstill) error) *Tiles {
	return &Tiles{slice: slice, holders: make([]*strand, count), watch: spinWatch{stuck: stuck}}
}

// Turn is one thread's claim on the tiles.
type Turn struct {
	strand *strand
}

// Of returns the turn of a running thread.
func (p *Tiles) Of(thread sim.ThreadID) Turn { return Turn{p.scheduler.strands[thread]} }

// Tile returns the tile that the thread holds.
func (t Turn) Tile() TileID { return t.strand.tile }

// SliceEnd returns the cycle from which the thread should offer its tile.
func (t Turn) SliceEnd() uint64 { return t.strand.sliceEnd }

// Queued returns the cycles in which the thread could have run, had there been a tile.
func (t Turn) Queued() uint64 { return t.strand.queued }

// Rest gives up the tile in one cycle and asks for one in another. It returns the cycle
// in which the thread has one again.
func (t Turn) Rest(from, until uint64) (uint64, error) {
	s := t.strand
	if err := s.Reach(from); err != nil {
		return 0, err
	}
	s.vacate()
	if err := s.Reach(until); err != nil {
		return 0, err
	}
	err := s.occupy()
	return max(s.now, until), err
}

// occupy returns once t holds a tile. It prefers its last, which may still hold its configuration.
func (t *strand) occupy() error {
	p := t.tiles
	if p == nil {
		return nil
	}
	tile := t.tile
	if tile == noTile || p.holders[tile] != nil {
		tile = p.freeTileFor(t)
	}
	if tile != noTile {
		p.grant(tile, t, t.now)
		return nil
	}
	p.queue = append(p.queue, t)
	t.remove(t)
	since := t.now
	err := t.pause()
	t.queued += t.now - since
	return err
}

// vacate hands t's tile, if it has one, to the thread that has queued longest.
func (t *strand) vacate() {
	p := t.tiles
	if p == nil || t.tile == noTile || p.holders[t.tile] != t {
		return
	}
	p.holders[t.tile] = nil
	p.watch.reset()
	place := slices.IndexFunc(p.queue, func(queued *strand) bool { return p.suits(t.tile, queued) })
	if place < 0 {
		return
	}
	next := p.queue[place]
	copy(p.queue[1:], p.queue[:place])
	p.queue = p.queue[1:]
	p.grant(t.tile, next, t.now+1)
	t.add(next, t.now+1)
}

func (p *Tiles) grant(tile TileID, t *strand, cycle uint64) {
	p.holders[tile] = t
	t.tile, t.sliceEnd = tile, cycle+p.slice
}

func (p *Tiles) suits(tile TileID, t *strand) bool {
	return p.Groups.Together(int(tile), p.Groups.TileOf(int(t.id)))
}

func (p *Tiles) freeTileFor(t *strand) TileID {
	for tile, holder := range p.holders {
		if holder == nil && p.suits(TileID(tile), t) {
			return TileID(tile)
		}
	}
	return noTile
}
