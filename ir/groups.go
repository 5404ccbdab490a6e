package ir

import (
	"math"
	"slices"
)

// Groups gives a meaning to the scopes that hold groups of tiles. The zero value has none.
type Groups struct {
	// Tiles is how many there are, or 0 if each thread has its own. Thread n belongs to tile n mod Tiles.
	Tiles  int          `json:"tiles,omitzero"`
	Scopes []GroupScope `json:"scopes"`
}

// GroupScope is a scope that divides the tiles into groups of Tiles neighbours.
type GroupScope struct {
	ScopeKey
	Tiles int
}

// Groups returns the scopes of t that hold groups, on so many tiles or, for 0, on one for each thread.
func (t ScopeTable) Groups(tiles int) Groups {
	var groups Groups
	for _, scope := range t.Scopes {
		if scope.Tiles != 0 {
			groups.Tiles, groups.Scopes = tiles, append(groups.Scopes, GroupScope{ScopeKey{t.Target, scope.Name}, scope.Tiles})
		}
	}
	return groups
}

// Exist reports whether any scope holds groups.
func (g *Groups) Exist() bool { return len(g.Scopes) > 0 }

// TileOf returns the tile that a thread belongs to.
func (g *Groups) TileOf(thread int) int {
	if g.Tiles <= 0 {
		return thread
	}
	return thread % g.Tiles
}

// Together reports whether no scope parts two tiles.
func (g *Groups) Together(tile, other int) bool {
	return !slices.ContainsFunc(g.Scopes, func(s GroupScope) bool { return tile/s.Tiles != other/s.Tiles })
}

// Group is the tiles from First up to, but without, End.
type Group struct {
	First, End int
}

// AllTiles is the group of every scope that does not part the tiles.
func AllTiles() Group { return Group{End: math.MaxInt} }

// Has reports whether a tile is in g.
func (g Group) Has(tile int) bool { return g.First <= tile && tile < g.End }

// Reach is where an atomic action is made, and the tiles that its scope holds.
type Reach struct {
	Tile int
	Group
}

// Meets reports whether each of two actions lies in the scope of the other. Only then are they atomic
// with each other, and only then can a release and an acquire synchronize.
func (r Reach) Meets(other Reach) bool { return r.Has(other.Tile) && other.Has(r.Tile) }

// Reach returns that of an action by a thread, whose scope holds more than that thread.
func (g *Groups) Reach(thread int, scope Scope) Reach {
	if !g.Exist() {
		return Reach{Group: AllTiles()}
	}
	tile := g.TileOf(thread)
	for _, s := range g.Scopes {
		if s.ScopeKey == scope.Key && s.Tiles > 0 {
			first := tile - tile%s.Tiles
			return Reach{tile, Group{first, first + s.Tiles}}
		}
	}
	return Reach{tile, AllTiles()}
}
