package emit

import (
	"maps"
	"slices"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/lowering/internal/tree"
)

// joinedWith returns the first of some steps, which is an effect, and the lanes that are joined to it.
func joinedWith(steps []tree.Step) []*tree.Node {
	lanes := []*tree.Node{steps[0].Effect}
	for _, step := range steps[1:] {
		if step.Effect == nil || !step.Effect.Action.Joined {
			break
		}
		lanes = append(lanes, step.Effect)
	}
	return lanes
}

// operandsOf returns the inputs, but for ctrl, of the one actor that performs some lanes.
func operandsOf(lanes []*tree.Node) []*tree.Node {
	operands := slices.Clone(lanes[0].Args)
	for _, lane := range lanes[1:] {
		operands = append(operands, lane.Args[1:]...)
	}
	return operands
}

func shapeOf(lanes []*tree.Node) ir.Vector {
	if len(lanes) == 1 {
		return lanes[0].Action.Vector
	}
	return ir.Vector{Lanes: len(lanes), Lane: lanes[0].Type}
}

// awaitedByAll is [emitter.awaitedBy] for the lanes of one actor.
func (e *emitter) awaitedByAll(lanes []*tree.Node) (frontier, map[*mark]string) {
	awaited, reasons := e.awaitedBy(lanes[0].Action.Index)
	for _, lane := range lanes[1:] {
		more, moreReasons := e.awaitedBy(lane.Action.Index)
		awaited = append(awaited, more...)
		maps.Copy(reasons, moreReasons)
	}
	return awaited, reasons
}
