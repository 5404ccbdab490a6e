package loops

import (
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/lowering/internal/tree"
)

// counted describes a loop that repeats while op(tested, limit).
type counted struct {
	tree.Induction
	index  int // in Loop.Carried
	op     arith.Op
	tested *tree.Node // the carried value or its Next
	limit  *tree.Node // does not vary in the loop
}

// IsCounted reports whether [FormStreams] will give loop a stream.
func IsCounted(loop *tree.Loop) bool {
	_, counts := findCount(loop)
	return counts
}

func findCount(loop *tree.Loop) (counted, bool) {
	test := loop.Repeat
	if test.Kind != tree.Compute || !test.Operation.Op.ComparesIntegers() || test.Region != loop.Body {
		return counted{}, false
	}
	op, tested, limit := test.Operation.Op, test.Args[0], test.Args[1]
	if loop.Varies(limit) {
		op, tested, limit = tree.Swapped(op), limit, tested
	}
	if loop.Varies(limit) {
		return counted{}, false
	}
	for index, carried := range loop.Carried {
		induction, ok := carried.Induction()
		if ok && carried.Args[0] != nil && (tested == carried || tested == induction.Next) {
			return counted{induction, index, op, tested, limit}, true
		}
	}
	return counted{}, false
}

// stepOf returns all that an induction variable gains in one iteration.
func stepOf(b tree.Builder, induction tree.Induction) *tree.Node {
	return b.Offset(b.Word(induction.Step.Type, 0), induction.Step, induction.Scale)
}
