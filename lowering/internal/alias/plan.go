// Package alias decides which of a kernel's memory effects must keep their order.
//
// Every rule is a channel with a write frontier and a read frontier. An alias
// partition is one channel; the rules for atomics and volatiles are four more.
package alias

import (
	"fmt"
	"slices"

	"github.com/bits-and-blooms/bitset"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/lowering/internal/tree"
)

// ChannelID indexes Plan.Channels.
type ChannelID int

// Channel is one reason for effects to keep their order.
type Channel struct {
	Reason string
	// byAddress lets accesses to provably distinct bytes pass each other.
	byAddress bool
	// overtakes says that a member's firings do not keep their order by themselves.
	overtakes bool
	members   []member // in program order
}

type member struct {
	effect int
	role   Role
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
}

// Plan is the order that a kernel's effects need.
type Plan struct {
	Channels []Channel
	Uses     [][]Use     // by effect
	Loops    [][]LoopUse // by loop

	ranges []byteRange // by effect
}

// Analyze plans the order of t's effects. Later rewrites of t's arithmetic leave
// the plan valid.
func Analyze(t *tree.Tree) *Plan {
	p := &Plan{Uses: make([][]Use, len(t.Effects))}
	p.addPartitions(t)
	p.addStrandRules(t)
	p.addLanes(t)
	p.findRanges(t)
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
		p.Uses[m.effect] = append(p.Uses[m.effect], Use{ChannelID(len(p.Channels)), m.role})
	}
	p.Channels = append(p.Channels, channel)
}

// addLanes keeps one lane of a per-lane access from running ahead of the others into
// the next iteration. The other channels may then take it for any other actor.
func (p *Plan) addLanes(t *tree.Tree) {
	channel := Channel{Reason: "a per-lane access retires before the next", overtakes: true}
	for index, effect := range t.Effects {
		if effect.Action.Lanes > 0 {
			channel.members = append(channel.members, member{index, Write})
		}
	}
	p.add(channel)
}

func (m member) writes() bool { return m.role == Write }

func (p *Plan) addPartitions(t *tree.Tree) {
	r := findRoots(t)
	accesses := make([]bitset.BitSet, r.unknown+1)
	reached := make([][]uint, len(t.Effects))
	for index, effect := range t.Effects {
		for _, address := range effect.Addresses() {
			for partition := range r.partitions(address).EachSet() {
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
		channel := Channel{Reason: "may touch the same memory", byAddress: true}
		if partition < len(t.Inputs) && t.Inputs[partition].Binding.Name != "" {
			channel.Reason = fmt.Sprintf("may touch the same bytes of %s", t.Inputs[partition].Binding.Name)
		}
		for index := range accesses[partition].EachSet() {
			role := Write
			if t.Effects[index].Action.Kind == ir.Load {
				role = Read
			}
			channel.members = append(channel.members, member{int(index), role})
		}
		p.add(channel)
	}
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
