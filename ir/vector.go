package ir

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/weft/weft/ir/arith"
)

// WordBytes is the size of the widest token.
const WordBytes = 8

// MaxVectorBytes is the size of the largest [Vector].
const MaxVectorBytes = MaxLanes * WordBytes

// maxQueue bounds Actor.Queue.
const maxQueue = 1 << 20

// Vector is the shape of an access to several lanes that lie side by side in memory. The zero
// value is that of a scalar access.
type Vector struct {
	Lanes int
	Lane  arith.Type // of 1, 2, 4 or 8 bytes
	// Masked says that a mask chooses the lanes. An inactive one accesses nothing, and loads as zero.
	Masked bool
}

// Beat is one of the scalar accesses that together make a vector access which has no mask and is not
// atomic. A trace shows them as that one access.
type Beat struct {
	Whole  Vector
	Offset int // in bytes
}

// AtomicPair is the shape of every atomic access that is wider than a word. An update takes it
// for one integer.
func AtomicPair() Vector { return Vector{Lanes: 2, Lane: arith.I64} }

// CanBeLane reports whether a vector may have lanes of type t.
func CanBeLane(t arith.Type) bool {
	return t.Bits() == 8 || t.Bits() == 16 || t.Bits() == 32 || t.Bits() == 64
}

// IsSet is false for a scalar access.
func (v Vector) IsSet() bool { return v != Vector{} }

// Bytes returns the size of all lanes.
func (v Vector) Bytes() int { return v.Lanes * v.Lane.Bytes() }

// Words returns how many words the lanes fill.
func (v Vector) Words() int { return (v.Bytes() + WordBytes - 1) / WordBytes }

// String returns text such as "4 x i32 masked".
func (v Vector) String() string {
	return fmt.Sprintf("%d x %s%s", v.Lanes, v.Lane, flag(v.Masked, "masked"))
}

// ParseVector is the inverse of [Vector.String].
func ParseVector(text string) (v Vector, ok bool) {
	text, v.Masked = strings.CutSuffix(text, " masked")
	lanes, lane, _ := strings.Cut(text, " x ")
	v.Lanes, _ = strconv.Atoi(lanes) // 0 if it is no number
	v.Lane, ok = arith.ParseType(lane)
	return v, ok && v.Check(Load, Plain{}) == nil
}

// wordType returns the type of the integer that holds the lanes in one of v's words.
func (v Vector) wordType(index int) arith.Type {
	return arith.Int(8 * min(v.Bytes()-index*WordBytes, WordBytes))
}

// Queues returns how many payload queues an access of this shape takes a word from, and how
// many it gives one to. They are numbered in this order: the operand's words after the first,
// those of a compare-exchange's expected value, the mask, and those of the result.
func (v Vector) Queues(kind Kind) (takes, gives int) {
	rest := v.Words() - 1
	if kind != Load {
		takes += rest
	}
	if kind == CmpXchg {
		takes += rest
	}
	if v.Masked {
		takes++
	}
	if kind != Store {
		gives = rest
	}
	return takes, gives
}

// AccessBytes returns the size of the memory that a's access spans.
func (a *Actor) AccessBytes() int {
	if a.Vector.IsSet() {
		return a.Vector.Bytes()
	}
	return a.Type.Bytes()
}

// hasLanePorts reports whether a is a vector access with an input or an output for each lane.
func (a *Actor) hasLanePorts() bool {
	return a.Queue == 0 && a.Vector.Lanes > 0 && a.Vector.Lanes <= MaxLanes && a.Kind.HasAddress()
}

// vectorInputs repeats a scalar access's operands for each lane, and adds the masks.
func vectorInputs[T any](v Vector, scalar []T, mask T, inLane func(port T, lane int) T) []T {
	address, rest := scalar[0], scalar[1:]
	if v.Masked {
		last := len(rest) - 1
		rest = append(rest[:last:last], mask, rest[last])
	}
	return append([]T{address}, acrossLanes(rest, v.Lanes, inLane)...)
}

// vectorOutputs repeats a scalar access's value for each lane.
func vectorOutputs[T any](v Vector, scalar []T, inLane func(port T, lane int) T) []T {
	if len(scalar) < 2 {
		return scalar
	}
	return append(acrossLanes(scalar[:2], v.Lanes, inLane), scalar[2:]...)
}

// Check reports whether an access of some kind and contract cannot have the shape v.
func (v Vector) Check(kind Kind, contract Contract) error {
	_, atomic := AccessOf(contract)
	update, _ := contract.(RMW)
	switch {
	case !kind.HasAddress():
		return errors.New("only an access to memory can be a vector")
	case v.Lanes < 1 || v.Lanes > MaxLanes:
		return fmt.Errorf("an access has from 1 to %d lanes, not %d", MaxLanes, v.Lanes)
	case !v.Lane.Valid() || !CanBeLane(v.Lane):
		return fmt.Errorf("a lane is 8, 16, 32 or 64 bits wide, so it cannot be %s", v.Lane)
	case atomic && v != AtomicPair():
		return fmt.Errorf("an atomic vector is %s, not %s", AtomicPair(), v)
	case update.Kind > RMWXor:
		return fmt.Errorf("%s is not defined on 128 bits", update.Kind)
	case !atomic && kind != Load && kind != Store:
		return errors.New("a plain update cannot be a vector")
	}
	return nil
}

func (a *Actor) verifyVector() error {
	usesQueue := a.Kind.UsesQueue()
	switch {
	case a.Queue < 0 || a.Queue > maxQueue, usesQueue && a.Queue == 0:
		return fmt.Errorf("there is no payload queue %d", a.Queue)
	case a.Queue != 0 && a.Type != arith.I64:
		return fmt.Errorf("a payload queue holds words of i64, not %s", a.Type)
	case !a.Vector.IsSet() && a.Queue != 0 && !usesQueue:
		return errors.New("only put, get and a vector access can have a queue")
	case !a.Vector.IsSet():
		return nil
	case a.Lanes != 0 || a.Lane != nil:
		return errors.New("a vector access cannot be per_lane")
	case a.MMIO:
		return errors.New("a device takes one word at a time, and no vector")
	case a.Queue == 0 && a.Type != a.Vector.Lane:
		return fmt.Errorf("has type %s, but lanes of %s", a.Type, a.Vector.Lane)
	}
	return a.Vector.Check(a.Kind, a.Contract)
}

func (a *Actor) verifyBeat() error {
	whole := a.Lane.Whole
	contract, plain := a.Contract.(Plain)
	if err := whole.Check(a.Kind, a.Contract); err != nil {
		return err
	}
	switch {
	case !plain || whole.Masked || a.Lanes != 0 || contract.Volatile && whole.Words() > 1:
		return errors.New("only a plain vector access without a mask can be cut into words")
	case a.Lane.Index >= whole.Words() || a.Type != whole.wordType(a.Lane.Index):
		return fmt.Errorf("%s is not word %d of %s", a.Type, a.Lane.Index, whole)
	}
	return nil
}
