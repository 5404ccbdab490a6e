package emit

import (
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/lowering/internal/tree"
)

// Size counts the actors of a graph, and among them those that only some PEs can hold.
// As a limit, a count of 0 means none.
type Size struct {
	Actors, Accesses int
	Units            [arith.Elementary + 1]int
}

// Limits say how to cut a kernel into graphs.
type Limits struct {
	Size
	// Survey, unless nil, says that the graphs will take turns on a fabric, what one costs there, and
	// whether it fits. The cuts are then chosen to save loading.
	Survey func(*ir.Graph) (Cost, bool)
	// Contexts is how many graphs that fabric keeps resident.
	Contexts int
}

// Cost is the cycles of one launch of a graph, and of loading it once.
type Cost struct{ Launch, Load float64 }

// SizeOf counts g's actors.
func SizeOf(g *ir.Graph) (size Size) {
	for i := range g.Actors {
		size = size.plus(sizeOfActor(g.Actors[i].Kind, g.Actors[i].Operation.Op))
	}
	return size
}

func sizeOfActor(kind ir.Kind, op arith.Op) Size {
	size := Size{Actors: 1}
	if kind.AccessesMemory() {
		size.Accesses = 1
	} else if kind == ir.Compute {
		size.Units[op.Unit()] = 1
	}
	return size
}

func sizeOfOperation(n *tree.Node) Size { return sizeOfActor(ir.Compute, n.Operation.Op) }

func (s Size) plus(other Size) Size {
	s.Actors, s.Accesses = s.Actors+other.Actors, s.Accesses+other.Accesses
	for unit := range s.Units {
		s.Units[unit] += other.Units[unit]
	}
	return s
}

func (s Size) exceeds(limit Size) bool {
	over := func(count, most int) bool { return most > 0 && count > most }
	for unit := range s.Units {
		if over(s.Units[unit], limit.Units[unit]) {
			return true
		}
	}
	return over(s.Actors, limit.Actors) || over(s.Accesses, limit.Accesses)
}
