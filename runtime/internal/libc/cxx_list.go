package libc

import "github.com/weft/weft/internal/sim/memory"

// A node of std::list starts with these links. The list's own node closes the ring.
const (
	nextField     = 0
	previousField = wordSize
)

func listFunctions() functions {
	const node = "_ZNSt8__detail15_List_node_base"
	return functions{
		node + "7_M_hookEPS0_":         procedure(func(c *call) { c.insertNodes(c.arg(1), c.arg(0), c.arg(0)) }),
		node + "9_M_unhookEv":          procedure(func(c *call) { c.linkNodes(c.previousNode(c.arg(0)), c.nextNode(c.arg(0))) }),
		node + "11_M_transferEPS0_S1_": procedure(func(c *call) { c.transferNodes(c.arg(0), c.arg(1), c.arg(2)) }),
		node + "10_M_reverseEv":        procedure((*call).reverseList),
		node + "4swapERS0_S1_":         procedure((*call).swapLists),
	}
}

func (c *call) nextNode(node memory.Address) memory.Address { return c.load(node+nextField, wordSize) }

func (c *call) previousNode(node memory.Address) memory.Address {
	return c.load(node+previousField, wordSize)
}

func (c *call) linkNodes(first, second memory.Address) {
	c.store(first+nextField, wordSize, second)
	c.store(second+previousField, wordSize, first)
}

// insertNodes puts a chain before position.
func (c *call) insertNodes(position, first, last memory.Address) {
	c.linkNodes(c.previousNode(position), first)
	c.linkNodes(last, position)
}

// transferNodes moves the nodes from first until end to before position.
func (c *call) transferNodes(position, first, end memory.Address) {
	if position == end || first == end {
		return
	}
	last := c.previousNode(end)
	c.linkNodes(c.previousNode(first), end)
	c.insertNodes(position, first, last)
}

func (c *call) reverseList() {
	for node := c.arg(0); !c.failed(); {
		next := c.nextNode(node)
		if next != c.arg(0) && c.previousNode(next) != node {
			c.failf("the links of a std::list disagree")
		}
		c.write(node, words(c.previousNode(node), next))
		if node = next; node == c.arg(0) {
			return
		}
	}
}

func (c *call) swapLists() {
	left, right := c.arg(0), c.arg(1)
	if left == right {
		return
	}
	// The left list first gains the right one's nodes, and then hands over its own.
	first, boundary := c.nextNode(left), c.nextNode(right)
	c.transferNodes(left, boundary, right)
	if boundary == right {
		boundary = left
	}
	if first != left {
		c.transferNodes(right, first, boundary)
	}
}
