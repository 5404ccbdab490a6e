package rtl_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/weft/weft/configabi"
	"github.com/weft/weft/fabric"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/mapping/witness"
	"github.com/weft/weft/tests/testenv"
)

// Only the signature of this kernel matters: an image takes its slots from the mapping.
const frameKernel = `weft-graph 1
file "test.c"
host "test" returns i64 at 1
  %a = argument i64
  %b = argument i64
  %c = argument i64
  %r = temporary i64
  %r = launch 0 %a, %b, %c
  return %r

graph "test"
  $a = param i64
  $b = param i64
  $c = param i64
  %go = start
  %y = constant i64 %go, 1
  %x = add i64 $a, %y
  result i64 %x
`

// builder turns instructions into the bits of an image, by random places and routes.
type builder struct {
	*rand.Rand
	slots []witness.Slot
}

func newBuilder(seed uint64) *builder { return &builder{Rand: rand.New(rand.NewPCG(seed, 0))} }

// add appends an instruction. Its operands that have an edge take the sources in order.
func (b *builder) add(text string, sources ...witness.SlotID) witness.SlotID {
	slot := witness.Slot{Actor: witness.NoActor}
	var err error
	if slot.Instruction, err = fabric.ParseInstruction(text); err != nil {
		panic(fmt.Sprintf("%s: %v", text, err))
	}
	for i, operand := range slot.Instruction.Operands {
		if operand.HasEdge() {
			slot.Sources[i].Slot, sources = sources[0], sources[1:]
		}
	}
	b.slots = append(b.slots, slot)
	return witness.SlotID(len(b.slots) - 1)
}

// netlist gives each slot a line of its own. It skips the test if f is too small.
func (b *builder) netlist(t testing.TB, f *fabric.Fabric) *configabi.Netlist {
	t.Helper()
	const attempts = 50
	for range attempts {
		r := router{builder: b, fabric: f, taken: map[fabric.LinkID]bool{}, trees: map[fabric.NodeID][]arrival{}}
		if !b.place(f) || !r.routeAll() {
			continue
		}
		image := testenv.OrPanic(configabi.Encode(&witness.Mapping{
			Fabric: f, Kernel: testenv.OrPanic(ir.ParseKernel("test.dfg", []byte(frameKernel))),
			Configurations: []witness.Configuration{{Slots: b.slots, Links: r.uses}},
		}))
		n := testenv.OrPanic(image.Decode(f))[0]
		for i := range n.Slots {
			n.Slots[i].Debug.Pos = ir.Position{File: "test.c", Line: int32(i + 1)}
		}
		return n
	}
	t.Skipf("%d slots do not fit %s", len(b.slots), f.Name)
	return nil
}

func (b *builder) place(f *fabric.Fabric) bool {
	type seat struct {
		node  fabric.NodeID
		index int
	}
	var free []seat
	for node := range f.Nodes {
		for index := range f.Nodes[node].Slots {
			free = append(free, seat{fabric.NodeID(node), index})
		}
	}
	b.Shuffle(len(free), func(i, j int) { free[i], free[j] = free[j], free[i] })
	for i := range b.slots {
		slot := &b.slots[i]
		found := slices.IndexFunc(free, func(s seat) bool { return f.Latency(s.node, &slot.Instruction) != 0 })
		if found < 0 {
			return false
		}
		slot.Node, slot.Index = free[found].node, free[found].index
		free = slices.Delete(free, found, found+1)
	}
	return true
}

type router struct {
	*builder
	fabric *fabric.Fabric
	uses   []witness.LinkUse
	taken  map[fabric.LinkID]bool
	trees  map[fabric.NodeID][]arrival // by the PE at the root
}

// arrival is a way in which a PE's results reach a node.
type arrival struct {
	node fabric.NodeID
	via  fabric.LinkID
	hops int // since the last register
}

func (r *router) routeAll() bool {
	edges := map[fabric.NodeID]int{}
	for i := range r.slots {
		slot := &r.slots[i]
		for operand := range slot.Sources {
			if !slot.Instruction.Operands[operand].HasEdge() {
				continue
			}
			root := r.slots[slot.Sources[operand].Slot].Node
			via, found := r.route(root, slot.Node)
			if edges[root]++; !found || edges[root] > r.fabric.Nodes[root].Credits {
				return false
			}
			slot.Sources[operand].Via = via
		}
	}
	return true
}

// route grows a PE's tree until it reaches a node, and now and then by a needless link.
func (r *router) route(root, to fabric.NodeID) (fabric.LinkID, bool) {
	if r.trees[root] == nil {
		r.trees[root] = []arrival{{node: root, via: fabric.NoLink}}
	}
	if r.IntN(12) == 0 {
		r.extend(root, func(fabric.NodeID) bool { return true })
	}
	isNew := func(node fabric.NodeID) bool { return len(r.arrivals(root, node)) == 0 }
	for isNew(to) {
		if !r.extend(root, func(node fabric.NodeID) bool { return node == to }) && !r.extend(root, isNew) {
			return 0, false
		}
	}
	return oneOf(r.Rand, r.arrivals(root, to)...).via, true
}

func (r *router) arrivals(root, node fabric.NodeID) []arrival {
	return slices.DeleteFunc(slices.Clone(r.trees[root]), func(a arrival) bool { return a.node != node })
}

// extend adds a free link to a wanted node, if there is one.
func (r *router) extend(root fabric.NodeID, wanted func(fabric.NodeID) bool) bool {
	for _, index := range r.Perm(len(r.fabric.Links)) {
		id, link := fabric.LinkID(index), r.fabric.Links[index]
		feeds := r.arrivals(root, link.From)
		if r.taken[id] || len(feeds) == 0 || !wanted(link.To) {
			continue
		}
		feed := oneOf(r.Rand, feeds...)
		registered := feed.hops == r.fabric.HopsPerCycle || r.IntN(3) == 0
		if registered {
			feed.hops = 0
		}
		r.taken[id] = true
		r.uses = append(r.uses, witness.LinkUse{Link: id, From: feed.via, Registered: registered})
		r.trees[root] = append(r.trees[root], arrival{link.To, id, feed.hops + 1})
		return true
	}
	return false
}

func oneOf[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }
