package alias

import (
	"github.com/weft/weft/ir"
	"github.com/weft/weft/lowering/internal/tree"
)

// traits are what the strand rules ask of a contract.
type traits struct {
	atomic, volatile, acquires, releases bool
}

func traitsOf(contract ir.Contract) traits {
	access, atomic := ir.AccessOf(contract)
	t := traits{atomic: atomic, volatile: access.Volatile, acquires: access.Ordering.Acquires(), releases: access.Ordering.Releases()}
	switch c := contract.(type) {
	case ir.Plain:
		t.volatile = c.Volatile
	case ir.CompareExchange:
		t.acquires, t.releases = t.acquires || c.Failure.Acquires(), t.releases || c.Failure.Releases()
	}
	return t
}

// strandRule orders the effects that it selects among themselves, whatever memory
// they touch, and may give all other effects a role too.
type strandRule struct {
	reason  string
	selects func(traits) bool
	others  []Role // at most one
}

var strandRules = []strandRule{
	{"atomics and fences keep their order", func(t traits) bool { return t.atomic }, nil},
	{"volatile accesses keep their order", func(t traits) bool { return t.volatile }, nil},
	{"a release waits for earlier effects", func(t traits) bool { return t.releases }, []Role{Precede}},
	{"effects wait for an earlier acquire", func(t traits) bool { return t.acquires }, []Role{Follow}},
}

func (p *Plan) addStrandRules(t *tree.Tree) {
	for _, rule := range strandRules {
		channel := Channel{Reason: rule.reason}
		for index, effect := range t.Effects {
			switch {
			case !effect.Action.Kind.AccessesMemory():
			case rule.selects(traitsOf(effect.Action.Contract)):
				channel.members = append(channel.members, member{effect: index, role: Write})
			case rule.others != nil:
				channel.members = append(channel.members, member{effect: index, role: rule.others[0]})
			}
		}
		p.add(channel)
	}
}
