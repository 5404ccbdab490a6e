package tree

import (
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
)

// IsOrdinary reports whether n is an access that is neither atomic nor volatile.
func (n *Node) IsOrdinary() bool { return n.Kind == Effect && ir.IsOrdinary(n.Action.Contract) }

// UpdatesCommute reports whether two writes leave the same bytes in either order, if they are
// updates of these kinds. They must be integers that cannot overlap in part.
func UpdatesCommute(x, y *Node, kindOfX, kindOfY ir.RMWKind) bool {
	sums := func(kind ir.RMWKind) bool { return kind == ir.RMWAdd || kind == ir.RMWSub }
	alike := kindOfX == kindOfY || (sums(kindOfX) && sums(kindOfY))
	if x.Type != y.Type || !x.Type.IsInt() || !alike {
		return false
	}
	array := arrayOf(x.Args[0], x.Type.Bytes())
	return array == arrayOf(y.Args[0], y.Type.Bytes()) && array.Region.Innermost() == nil
}

// arrayOf returns a pointer from which address lies a whole number of elements away.
func arrayOf(address *Node, size int) *Node {
	for address.Is(arith.Index) {
		multiple := uint64(1)
		for _, factor := range address.Args[1:] {
			if factor.Kind == Constant {
				multiple *= factor.Bits
			}
		}
		if multiple%uint64(size) != 0 {
			break
		}
		address = address.Args[0]
	}
	return address
}
