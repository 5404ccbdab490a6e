// Package alias decides which of a kernel's memory effects must keep their order.
//
// Each reason for order is a channel. It has a write frontier and a read frontier: the latest writes
// and reads, which later effects wait for. Within an alias partition, each group of conflicting
// accesses is one channel; the rules for atomics and volatiles are four more.
package alias

import (
	"fmt"
	"slices"

	"github.com/bits-and-blooms/bitset"

	"github.com/weft/weft/lowering/internal/dependence"
	"github.com/weft/weft/lowering/internal/tree"
)

// ChannelID indexes Plan.Channels.
type ChannelID int

// Channel is one reason for effects to keep their order.
type Channel struct {
	Reason string
	// paired says that the members were compared in pairs, so each lists its waiters.
	paired bool
	// overtakes says that a member's firings do not keep their order by themselves.
	overtakes bool
	members   []member // in program order
}

type member struct {
	effect  int
	role    Role
	waiters *bitset.BitSet
}

// Role says how an effect uses a channel.
type Role uint8

// The roles.
const (
	Read    Role = iota // waits for the write frontier and joins the read frontier
	Write               // waits for both frontiers and becomes the write frontier
	Follow              // only waits for the write frontier
	Precede             // only joins the read frontier
)

// WaitsForWrites reports whether r waits for the write frontier.
func (r Role) WaitsForWrites() bool { return r != Precede }

// JoinsReads reports whether r joins the read frontier.
func (r Role) JoinsReads() bool { return r == Read || r == Precede }

// Use is an effect's role in one channel.
type Use struct {
	Channel ChannelID
	Role    Role
	// Waiters, unless nil, narrows down who waits for the effect: later effects by their
	// index, and rings by their ID.
	Waiters *bitset.BitSet
}

// Plan is the order that a kernel's effects need.
type Plan struct {
	Channels []Channel
	Uses     [][]Use     // by effect
	Loops    [][]LoopUse // by loop
	// Waiters counts the effects and the rings.
	Waiters uint

	// Carried lists, for each loop, the accesses that wait for others of its earlier iterations.
	// It is incomplete if Coarse.
	Carried map[*tree.Loop][]Edge
	// Coarse says that there were too many accesses to compare in pairs.
	Coarse bool

	rings   map[ringsKey]Rings
	watches map[*tree.Loop]*Watch
	uses    *tree.Uses
}

// Analyze plans the order of a tree's effects. Later rewrites of its arithmetic leave
// the plan valid. Watches may be nil.
func Analyze(analysis *dependence.Analysis, watches map[*tree.Loop]*Watch) *Plan {
	t := analysis.Tree
	p := &Plan{
		Uses: make([][]Use, len(t.Effects)), Waiters: uint(len(t.Effects)),
		Carried: map[*tree.Loop][]Edge{}, rings: map[ringsKey]Rings{}, watches: watches,
	}
	p.addPartitions(analysis)
	p.addStrandRules(t)
	p.addLanes(t)
	p.addMaskedStores(analysis)
	for _, loop := range t.Loops {
		p.Loops = append(p.Loops, p.planLoop(loop))
	}
	return p
}

// add keeps a channel if it orders anything.
func (p *Plan) add(channel Channel) {
	if (len(channel.members) < 2 && !channel.overtakes) || !slices.ContainsFunc(channel.members, member.writes) {
		return
	}
	for _, m := range channel.members {
		p.Uses[m.effect] = append(p.Uses[m.effect], Use{ChannelID(len(p.Channels)), m.role, m.waiters})
	}
	p.Channels = append(p.Channels, channel)
}

// addLanes keeps one lane of a per-lane access from running ahead of the others into
// the next iteration. The other channels may then take it for any other actor.
func (p *Plan) addLanes(t *tree.Tree) {
	channel := Channel{Reason: "a per-lane access retires before the next", overtakes: true}
	for index, effect := range t.Effects {
		if effect.Action.Lanes > 0 {
			channel.members = append(channel.members, member{effect: index, role: Write})
		}
	}
	p.add(channel)
}

func (m member) writes() bool { return m.role == Write }

func (p *Plan) addPartitions(analysis *dependence.Analysis) {
	t := analysis.Tree
	accesses := make([]bitset.BitSet, len(t.Inputs)+1)
	reached := make([][]uint, len(t.Effects))
	for index, effect := range t.Effects {
		for _, address := range effect.Addresses() {
			for partition := range analysis.Partitions(address).EachSet() {
				accesses[partition].Set(uint(index))
				reached[index] = append(reached[index], partition)
			}
		}
	}
	for partition := range accesses {
		// A partition that implies this one holds any of its accesses.
		first, used := accesses[partition].NextSet(0)
		if !used || isImplied(accesses, uint(partition), reached[first]) {
			continue
		}
		channel := Channel{Reason: "may touch the same memory"}
		if partition < len(t.Inputs) && t.Inputs[partition].Binding.Name != "" {
			channel.Reason = fmt.Sprintf("may touch the same bytes of %s", t.Inputs[partition].Binding.Name)
		}
		var effects []*tree.Node
		for index := range accesses[partition].EachSet() {
			effects = append(effects, t.Effects[index])
			channel.members = append(channel.members, member{effect: int(index), role: roleOf(t.Effects[index])})
		}
		if len(effects) <= maxPaired {
			p.addPaired(analysis, channel.Reason, effects)
		} else {
			p.Coarse = true
			p.add(channel)
		}
	}
}

func roleOf(access *tree.Node) Role {
	if access.IsLoad() {
		return Read
	}
	return Write
}

// isImplied reports whether one of the other partitions orders all that this one does.
// Of equal partitions the last stays.
func isImplied(accesses []bitset.BitSet, partition uint, others []uint) bool {
	own := &accesses[partition]
	for _, other := range others {
		if other != partition && accesses[other].IsSuperSet(own) && (other > partition || !own.IsSuperSet(&accesses[other])) {
			return true
		}
	}
	return false
}
