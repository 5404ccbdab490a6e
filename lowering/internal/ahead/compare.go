package ahead

import (
	"math/bits"
	"slices"

	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/lowering/internal/alias"
	"github.com/weft/weft/lowering/internal/tree"
)

// Addresses are compared by their tags. Two accesses that overlap have equal tags, and others seldom do.
//
// A word holds four tags of 16 bits. A source's window is a shift register of such words: the lowest
// field of each repeats the newest of the word before, and the other three are those of earlier
// iterations. XOR with a sink's tag leaves 0 in a field that matches, and subtracting 1 then sets its top bit.
const (
	tagBits, tagsPerWord = 16, 3
	tagMask              = 0x3fff
	// idleTag marks an iteration without the access. No real tag has this bit.
	idleTag = 0x4000
	// anyTag matches every real tag. It stands for an address that is not aligned.
	anyTag = 0xc000

	everyField  = 0x0001_0001_0001_0001
	olderFields = 0x0001_0001_0001_0000
	emptyWindow = (idleTag | tagMask) * everyField
)

// Operations lists those that comparing addresses may take.
func Operations() []arith.Op {
	return []arith.Op{
		arith.And, arith.Or, arith.Xor, arith.Sub, arith.Mul, arith.FShl, arith.FShr,
		arith.UMin, arith.Eq, arith.Ne, arith.UGe, arith.Select, arith.Bitcast,
	}
}

// comparer builds a design's comparisons in its loop.
type comparer struct {
	*design
	b tree.Builder
	// granule is the bytes that share a tag, or 0 if all accesses are to whole elements of one array.
	granule int
	tags    map[tagKey]*tree.Node // in every field of a word
	windows map[*tree.Node][]*tree.Node
}

type tagKey struct {
	address *tree.Node
	bytes   int
}

func (d *design) build() *alias.Watch {
	b := tree.Builder{Tree: d.Tree, Region: d.loop.Body, Pos: d.loop.Pos}
	c := comparer{design: d, b: b, granule: d.findGranule(), tags: map[tagKey]*tree.Node{}, windows: map[*tree.Node][]*tree.Node{}}
	var sinks, matches []*tree.Node
	for _, edge := range d.edges {
		if !slices.Contains(sinks, edge.Sink) {
			sinks = append(sinks, edge.Sink)
			matches = append(matches, c.matchesOf(edge.Sink))
		}
	}
	topBits := b.Op(arith.And, c.union(matches), b.Word(arith.I64, olderFields<<(tagBits-1)))
	bounds, _ := d.loop.Range()
	watch := &alias.Watch{
		Edges: d.edges, Window: tagsPerWord * d.words, Hit: b.Op(arith.Ne, topBits, b.Int(0)),
		Elapsed: b.Op(arith.Sub, bounds.Index, bounds.First), Remaining: b.Op(arith.Sub, bounds.Last, bounds.Index),
		IsLater: b.Op(arith.Ne, bounds.Index, bounds.First),
	}
	if c.granule > 1 {
		// An anyTag matches even the empty window of the first iteration, which must not hit.
		watch.Hit = b.Op(arith.And, watch.Hit, watch.IsLater)
	}
	return watch
}

func (d *design) findGranule() (granule int) {
	model, whole := d.edges[0].Source.Args[0], true
	for _, edge := range d.edges {
		for _, access := range []*tree.Node{edge.Source, edge.Sink} {
			granule = max(granule, sizeOf(access))
			whole = whole && d.isElement(access) && access.Args[0].Args[0] == model.Args[0] && access.Args[0].Args[2] == model.Args[2]
		}
	}
	if whole {
		return 0
	}
	return granule
}

// sizeOf rounds an access's bytes up to a power of two.
func sizeOf(access *tree.Node) int { return 1 << bits.Len(uint(access.Type.Bytes()-1)) }

func (d *design) isElement(access *tree.Node) bool {
	address := access.Args[0]
	if !address.Is(arith.Index) || d.loop.Varies(address.Args[0]) || address.Args[2].Kind != tree.Constant {
		return false
	}
	scale := address.Args[2].Bits
	return bits.OnesCount64(scale) == 1 && scale >= uint64(access.Type.Bytes()) && scale <= 1<<32
}

// matchesOf returns a word with a top bit in one of the older fields if sink runs and may meet a recent source.
func (c *comparer) matchesOf(sink *tree.Node) *tree.Node {
	var words []*tree.Node
	for _, edge := range c.edges {
		if edge.Sink != sink {
			continue
		}
		for _, word := range c.windowOf(c.tagOf(edge.Source)) {
			words = append(words, c.b.Op(arith.Sub, c.b.Op(arith.Xor, word, c.tagOf(sink)), c.b.Int(olderFields)))
		}
	}
	matches := c.union(words)
	for arm := sink.Region; arm != c.loop.Body; arm = arm.Parent {
		if condition := arm.Branch.Condition; condition.Region.Contains(c.loop.Body) && c.isEarly(condition) {
			lanes := [2]*tree.Node{c.b.Int(0), c.b.Int(0)}
			lanes[arm.Side()] = matches
			matches = c.b.Select(condition, lanes[1], lanes[0])
		}
	}
	return matches
}

// union returns the OR of some words, by a balanced tree.
func (c *comparer) union(words []*tree.Node) *tree.Node {
	var pending []*tree.Node
	for _, word := range words {
		if !slices.Contains(pending, word) {
			pending = append(pending, word)
		}
	}
	for len(pending) > 1 {
		pending = append(pending[2:], c.b.Op(arith.Or, pending[0], pending[1]))
	}
	return pending[0]
}

func (c *comparer) windowOf(tag *tree.Node) []*tree.Node {
	if c.windows[tag] == nil {
		newer := tag
		for range c.words {
			before := c.b.Carry(c.loop, arith.I64, c.b.Int(emptyWindow))
			newer = c.b.Op(arith.FShl, before, newer, c.b.Int(tagBits))
			before.Args[1], c.windows[tag] = newer, append(c.windows[tag], newer)
		}
	}
	return c.windows[tag]
}

func (c *comparer) tagOf(access *tree.Node) *tree.Node {
	key := tagKey{access.Args[0], sizeOf(access)}
	if c.tags[key] != nil {
		return c.tags[key]
	}
	home := c.homeOf(key.address)
	tag := c.computeTag(c.b.In(home), key)
	for arm := home; arm != c.loop.Body; arm = arm.Parent {
		// The index keeps the idle iterations from matching each other, and the short mask from matching an empty window.
		idle := c.b.Op(arith.Or, c.b.Op(arith.And, c.loop.Counter, c.b.Int(tagMask>>1)), c.b.Int(idleTag))
		lanes := [2]*tree.Node{idle, idle}
		lanes[arm.Side()] = tag
		tag = c.b.In(arm.Parent).Merge(arm.Branch, lanes[0], lanes[1])
	}
	c.tags[key] = c.b.Op(arith.Mul, tag, c.b.Int(everyField))
	return c.tags[key]
}

func (c *comparer) computeTag(b tree.Builder, key tagKey) *tree.Node {
	if c.granule == 0 {
		return b.Op(arith.And, b.Lift(key.address.Args[1], nil), b.Int(tagMask))
	}
	// An aligned access lies within one granule. The rotation takes the low bits of any other to the top.
	shift := int64(bits.TrailingZeros(uint(c.granule)))
	address := b.Convert(arith.Bitcast, b.Lift(key.address, nil), arith.I64)
	tag := b.Op(arith.And, address, b.Int(tagMask<<shift|int64(key.bytes-1)))
	if shift > 0 {
		tag = b.Op(arith.FShr, tag, tag, b.Int(shift))
	}
	if key.bytes > 1 {
		tag = b.Op(arith.UMin, tag, b.Int(anyTag))
	}
	return tag
}
