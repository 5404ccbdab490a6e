package libc

import "github.com/weft/weft/internal/sim/memory"

// treeFunctions are behind std::map and std::set, which are red-black trees. A tree's header is a
// red node: its parent is the root, whose parent it also is, and its children are the two ends.
func treeFunctions() functions {
	next := func(c *call) uint64 { return (&tree{call: c}).neighbour(c.arg(0), rightChild) }
	previous := func(c *call) uint64 { return (&tree{call: c}).predecessor(c.arg(0)) }
	return functions{
		"_ZSt18_Rb_tree_incrementPSt18_Rb_tree_node_base":  next,
		"_ZSt18_Rb_tree_incrementPKSt18_Rb_tree_node_base": next,
		"_ZSt18_Rb_tree_decrementPSt18_Rb_tree_node_base":  previous,
		"_ZSt18_Rb_tree_decrementPKSt18_Rb_tree_node_base": previous,

		"_ZSt29_Rb_tree_insert_and_rebalancebPSt18_Rb_tree_node_baseS0_RS_": (*call).insertTreeNode,
		"_ZSt28_Rb_tree_rebalance_for_erasePSt18_Rb_tree_node_baseRS_":      (*call).eraseTreeNode,
	}
}

// link is the offset of a pointer in a node, which starts with its colour.
type link uint64

const (
	parentLink link = 8
	leftChild  link = 16
	rightChild link = 24
)

func (side link) opposite() link { return leftChild + rightChild - side }

type colour uint64

const (
	red colour = iota
	black
)

// maxTreeSteps is far more links than one operation follows in any tree that fits in memory.
const maxTreeSteps = 4096

// tree is one operation on a tree. After a fault every link reads as null.
type tree struct {
	call   *call
	header memory.Address // null for an iterator, which does not know it
	steps  int
}

func (t *tree) follow(node memory.Address, l link) memory.Address {
	if t.steps++; t.steps == maxTreeSteps {
		t.call.failf("the links of a std::map or std::set form a cycle")
	}
	return t.call.load(node+uint64(l), wordSize)
}

func (t *tree) set(node memory.Address, l link, to memory.Address) {
	t.call.store(node+uint64(l), wordSize, to)
}

func (t *tree) parent(node memory.Address) memory.Address { return t.follow(node, parentLink) }

func (t *tree) colour(node memory.Address) colour {
	if node == null || t.call.failed() {
		return black
	}
	return colour(t.call.load(node, intSize))
}

func (t *tree) paint(node memory.Address, to colour) { t.call.store(node, intSize, uint64(to)) }

// sideOf returns the link that leads from parent to child.
func (t *tree) sideOf(parent, child memory.Address) link {
	switch {
	case parent == t.header:
		return parentLink
	case t.follow(parent, leftChild) == child:
		return leftChild
	default:
		return rightChild
	}
}

func (t *tree) attach(parent memory.Address, side link, child memory.Address) {
	t.set(parent, side, child)
	if child != null {
		t.set(child, parentLink, parent)
	}
}

// replace hangs successor where node hangs.
func (t *tree) replace(node, successor memory.Address) {
	parent := t.parent(node)
	t.attach(parent, t.sideOf(parent, node), successor)
}

// rotate moves node down to one side, and its other child up.
func (t *tree) rotate(node memory.Address, down link) {
	rising := t.follow(node, down.opposite())
	t.attach(node, down.opposite(), t.follow(rising, down))
	t.replace(node, rising)
	t.attach(rising, down, node)
}

func (t *tree) outermost(node memory.Address, side link) memory.Address {
	for child := t.follow(node, side); child != null; child = t.follow(node, side) {
		node = child
	}
	return node
}

// isHeader tells the header from the root, which is black.
func (t *tree) isHeader(node memory.Address) bool {
	return t.colour(node) == red && t.parent(t.parent(node)) == node
}

// neighbour returns the next node in order towards one side, or the header after the last.
func (t *tree) neighbour(node memory.Address, side link) memory.Address {
	if child := t.follow(node, side); child != null {
		return t.outermost(child, side.opposite())
	}
	for !t.call.failed() {
		parent := t.parent(node)
		if t.follow(parent, side) != node || t.parent(parent) == node {
			return parent
		}
		node = parent
	}
	return null
}

func (t *tree) predecessor(node memory.Address) memory.Address {
	if t.isHeader(node) {
		return t.follow(node, rightChild)
	}
	return t.neighbour(node, leftChild)
}

func (c *call) insertTreeNode() uint64 {
	t, node, parent, side := &tree{call: c, header: c.arg(3)}, c.arg(1), c.arg(2), rightChild
	if c.arg(0) != 0 {
		side = leftChild
	}
	c.write(node, words(uint64(red), parent, null, null))
	if parent == t.header {
		c.write(t.header+uint64(parentLink), words(node, node, node))
	} else {
		t.set(parent, side, node)
		if t.follow(t.header, side) == parent {
			t.set(t.header, side, node)
		}
	}
	t.separateReds(node)
	return 0
}

// separateReds restores the rule that a red node has no red parent.
func (t *tree) separateReds(node memory.Address) {
	for parent := t.parent(node); parent != t.header && t.colour(parent) == red; parent = t.parent(node) {
		grandparent := t.parent(parent)
		side := t.sideOf(grandparent, parent)
		t.paint(grandparent, red)
		if uncle := t.follow(grandparent, side.opposite()); t.colour(uncle) == red {
			t.paint(parent, black)
			t.paint(uncle, black)
			node = grandparent
			continue
		}
		if t.sideOf(parent, node) != side {
			t.rotate(parent, side)
			parent = node
		}
		t.paint(parent, black)
		t.rotate(grandparent, side.opposite())
		return
	}
	if t.parent(node) == t.header {
		t.paint(node, black)
	}
}

// eraseTreeNode unlinks a node and returns it.
func (c *call) eraseTreeNode() uint64 {
	t, node := &tree{call: c, header: c.arg(1)}, c.arg(0)
	for _, end := range []link{leftChild, rightChild} {
		if t.follow(t.header, end) == node {
			t.set(t.header, end, t.neighbour(node, end.opposite()))
		}
	}
	// A node with two children gives its place and colour to the next one, which has at most one.
	spliced := node
	if t.follow(node, leftChild) != null && t.follow(node, rightChild) != null {
		spliced = t.neighbour(node, rightChild)
	}
	parent, lost := t.parent(spliced), t.colour(spliced)
	side := t.sideOf(parent, spliced)
	t.attach(parent, side, max(t.follow(spliced, leftChild), t.follow(spliced, rightChild)))
	if spliced != node {
		t.replace(node, spliced)
		t.attach(spliced, leftChild, t.follow(node, leftChild))
		t.attach(spliced, rightChild, t.follow(node, rightChild))
		t.paint(spliced, t.colour(node))
		if parent == node {
			parent = spliced
		}
	}
	if lost == black {
		t.restoreBlackHeight(parent, side)
	}
	return node
}

// restoreBlackHeight makes up for a black node that the paths through one link of parent have lost.
func (t *tree) restoreBlackHeight(parent memory.Address, side link) {
	for parent != t.header && t.colour(t.follow(parent, side)) == black && !t.call.failed() {
		other := side.opposite()
		sibling := t.follow(parent, other)
		near, far := t.follow(sibling, side), t.follow(sibling, other)
		switch {
		case t.colour(sibling) == red:
			t.paint(sibling, black)
			t.paint(parent, red)
			t.rotate(parent, side)
		case t.colour(far) == red:
			t.paint(sibling, t.colour(parent))
			t.paint(parent, black)
			t.paint(far, black)
			t.rotate(parent, side)
			return
		case t.colour(near) == red:
			t.paint(near, black)
			t.paint(sibling, red)
			t.rotate(sibling, other)
		default:
			t.paint(sibling, red)
			grandparent := t.parent(parent)
			parent, side = grandparent, t.sideOf(grandparent, parent)
		}
	}
	if node := t.follow(parent, side); node != null {
		t.paint(node, black)
	}
}
