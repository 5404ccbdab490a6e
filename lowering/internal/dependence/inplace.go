package dependence

import (
	"fmt"

	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/lowering/internal/symbolic"
	"github.com/weft/weft/lowering/internal/tree"
)

// A kernel with an input and an output is often called with one array for both. If each
// iteration only overwrites what it has read, the same circuit serves that call too.

// compareInPlace answers for two bases that the host finds apart or equal, if being equal does no harm.
func (p pair) compareInPlace(x, y symbolic.Address) (answer, bool) {
	guards := p.context.Guards()
	if len(guards) == 0 || guards[0] != p.Tree.Guard || x.Base.Kind != tree.External || y.Base.Kind != tree.External {
		return answer{}, false
	}
	first, second := x.Base, y.Base
	if first.ID > second.ID {
		first, second = second, first
	}
	key := [2]*tree.Node{first, second}
	if _, known := p.inPlace[key]; !known {
		p.inPlace[key] = p.worksInPlace(first, second)
	}
	if !p.inPlace[key] {
		return answer{}, false
	}
	found := p.compareIfEqual(x, y)
	apart := p.assumeApart(p.Tree.Guard, first, second)
	apartOrEqual := p.Assume(p.Tree.Guard, fmt.Sprint("in place ", first.ID, second.ID), func(b tree.Builder) *tree.Node {
		return b.Op(arith.Or, b.Op(arith.Eq, first, second), p.Test(apart))
	})
	found.needs = found.needs.And(symbolic.Needs{apartOrEqual})
	return found, true
}

// compareIfEqual compares two addresses as if their bases were equal, and assumes nothing more.
func (p pair) compareIfEqual(x, y symbolic.Address) answer {
	difference := p.context.Second(y.Offset).Minus(x.Offset.Poly)
	if !difference.Known() {
		return answer{}
	}
	found := p.refute(difference, p.gapGoals(), p.strides(x.Offset.Poly, y.Offset.Poly), symbolic.Proof)
	found.needs = found.needs.And(x.Offset.Needs).And(y.Offset.Needs)
	return found
}

// worksInPlace reports whether, were two pointers equal, their only conflicts would be of a
// load with a later store in the same iteration.
func (a *Analysis) worksInPlace(x, y *tree.Node) bool {
	throughX, throughY := a.accessesThrough(x), a.accessesThrough(y)
	if !throughX.direct || !throughY.direct {
		return false
	}
	for _, first := range throughX.effects {
		for _, second := range throughY.effects {
			if (!first.IsLoad() || !second.IsLoad()) && !a.onlyOverwrites(first, second) {
				return false
			}
		}
	}
	return true
}

// accesses are those that may go through one pointer. If direct, all are plain and have it as their base.
type accesses struct {
	effects []*tree.Node
	direct  bool
}

func (a *Analysis) accessesThrough(pointer *tree.Node) accesses {
	found, known := a.through[pointer]
	if known {
		return found
	}
	found.direct = true
	for _, effect := range a.Tree.Effects {
		for _, address := range effect.Addresses() {
			base := a.Address(address).Base
			if reaches, _ := comesFrom(base, pointer, false, map[arrival]bool{}); reaches {
				found.effects = append(found.effects, effect)
				found.direct = found.direct && base == pointer && effect.IsPlain()
			}
		}
	}
	a.through[pointer] = found
	return found
}

func (a *Analysis) onlyOverwrites(first, second *tree.Node) bool {
	if first.Action.Index > second.Action.Index {
		first, second = second, first
	}
	apart := func(gaps []Gap) bool {
		p := a.newPair(newQuestion(first, second, gaps))
		return p.compareIfEqual(a.Address(p.first.Args[0]), a.Address(p.second.Args[0])).apart
	}
	nest := CommonNest(first, second)
	for _, loop := range nest {
		if !apart(Prefix(loop, Later())) || !apart(Prefix(loop, Later().reversed())) {
			return false
		}
	}
	return (first.IsLoad() && len(nest) > 0) || apart(make([]Gap, len(nest)))
}
