package ir

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/ir/arith"
)

// MaxLanes bounds Actor.Lanes and Vector.Lanes.
const MaxLanes = 64

// Lane says which lane of which per-lane or vector actor a scalar access performs.
type Lane struct {
	Of    ActorID
	Index int // from 0
	// Whole, if set, is the shape of a vector access that has been cut into words. Index counts those.
	Whole Vector
}

// Beat returns the part of a vector access that a performs, or nil.
func (a *Actor) Beat() *Beat {
	if a.Lane == nil || !a.Lane.Whole.IsSet() {
		return nil
	}
	return &Beat{Whole: a.Lane.Whole, Offset: a.Lane.Index * WordBytes}
}

// ActorName returns the name by which traces and race reports know an actor:
// "load_7", or "load_7[2]" for a lane of it.
func (g *Graph) ActorName(id ActorID) string {
	actor := &g.Actors[id]
	if actor.Lane != nil && actor.Lane.Whole.Words() != 1 {
		return fmt.Sprintf("%s[%d]", actor.name(actor.Lane.Of), actor.Lane.Index)
	}
	return actor.name(id)
}

func (a *Actor) name(id ActorID) string {
	if a.Kind == Compute {
		return fmt.Sprintf("%s_%d", a.Operation.Op, id)
	}
	return fmt.Sprintf("%s_%d", a.Kind, id)
}

// CutLane splits the [Graph.ActorName] of a lane into that of its actor and its index.
func CutLane(name string) (actor string, index int, isLane bool) {
	rest, isLane := strings.CutSuffix(name, "]")
	if !isLane {
		return name, 0, false
	}
	actor, digits, _ := strings.Cut(rest, "[")
	index, err := strconv.Atoi(digits)
	return actor, index, err == nil
}

// acrossLanes repeats each of a scalar access's ports once per lane, except the
// last, which is ctrl or done.
func acrossLanes[T any](scalar []T, lanes int, inLane func(port T, lane int) T) []T {
	if lanes <= 0 || lanes > MaxLanes || len(scalar) == 0 {
		return scalar
	}
	last := len(scalar) - 1
	var ports []T
	for _, port := range scalar[:last] {
		for lane := range lanes {
			ports = append(ports, inLane(port, lane))
		}
	}
	return append(ports, scalar[last])
}

func sameType(t arith.Type, _ int) arith.Type { return t }
func numbered(name string, lane int) string   { return name + strconv.Itoa(lane) }

// withMask puts the mask before a per-lane access's ctrl.
func withMask[T any](a *Actor, inputs []T, mask T) []T {
	if a.Lanes == 0 || len(inputs) == 0 {
		return inputs
	}
	return slices.Insert(slices.Clone(inputs), len(inputs)-1, mask)
}

// inputName is [Kind.InputName] for an actor that may have lanes.
func (a *Actor) inputName(i int) string {
	if a.hasLanePorts() {
		return vectorInputs(a.Vector, kindTable[a.Kind].inputs, "mask", numbered)[i]
	}
	if a.Lanes == 0 {
		return a.Kind.InputName(i)
	}
	return acrossLanes(withMask(a, kindTable[a.Kind].inputs, "mask"), a.Lanes, numbered)[i]
}

func (a *Actor) outputNames() []string {
	if a.hasLanePorts() {
		return vectorOutputs(a.Vector, kindTable[a.Kind].outputs, numbered)
	}
	return acrossLanes(kindTable[a.Kind].outputs, a.Lanes, numbered)
}

func (a *Actor) verifyLanes() error {
	access, _ := AccessOf(a.Contract)
	perLane := access.Granularity == PerLane
	switch {
	case a.Lanes < 0 || a.Lanes > MaxLanes:
		return fmt.Errorf("an access has from 1 to %d lanes, not %d", MaxLanes, a.Lanes)
	case a.Lanes > 0 && a.Lane != nil:
		return errors.New("one lane cannot have lanes of its own")
	case a.Lane != nil && (a.Lane.Of < 0 || a.Lane.Index < 0 || a.Lane.Index >= MaxLanes):
		return fmt.Errorf("there is no lane %d of actor %d", a.Lane.Index, a.Lane.Of)
	case a.Beat() != nil:
		return a.verifyBeat()
	case perLane && a.Lanes == 0 && a.Lane == nil:
		return errors.New("per_lane needs lanes, but the actor accesses one word")
	case !perLane && (a.Lanes > 0 || a.Lane != nil && a.Contract != Plain{}):
		return errors.New("only an atomic access that is per_lane can have lanes")
	}
	return nil
}
