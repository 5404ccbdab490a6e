package tests

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
)

type laneType struct {
	name string
	bits int
}

func integersOf(widths ...int) []laneType {
	var lanes []laneType
	for _, bits := range widths {
		lanes = append(lanes, laneType{"i" + strconv.Itoa(bits), bits})
	}
	return lanes
}

func (l laneType) isFloat() bool { return l.name[0] != 'i' }

// shapedType is a vector, or with no lanes a scalar.
type shapedType struct {
	lane  laneType
	lanes int
}

func (s shapedType) String() string {
	if s.lanes == 0 {
		return s.lane.name
	}
	return fmt.Sprintf("<%d x %s>", s.lanes, s.lane.name)
}

func (s shapedType) integers(bits int) shapedType { return shapedType{integersOf(bits)[0], s.lanes} }

// constant takes each lane from next.
func (s shapedType) constant(next func() string) string {
	if s.lanes == 0 {
		return next()
	}
	lanes := make([]string, s.lanes)
	for i := range lanes {
		lanes[i] = s.lane.name + " " + next()
	}
	return "<" + strings.Join(lanes, ", ") + ">"
}

func parseShapedType(text string) shapedType {
	var s shapedType
	if vector, ok := strings.CutPrefix(text, "<"); ok {
		count, lane, _ := strings.Cut(strings.TrimSuffix(vector, ">"), " x ")
		s.lanes, _ = strconv.Atoi(count)
		text = lane
	}
	if i := slices.IndexFunc(floatLanes, func(l laneType) bool { return l.name == text }); i >= 0 {
		return shapedType{floatLanes[i], s.lanes}
	}
	bits, _ := strconv.Atoi(text[1:])
	return s.integers(bits)
}

// edgeSource draws the values at which operations tend to go wrong.
type edgeSource struct{ *rand.Rand }

func draw[T any](source edgeSource, choices ...T) T { return choices[source.IntN(len(choices))] }

func twoTo(power int) *big.Int { return new(big.Int).Lsh(big.NewInt(1), uint(power)) }

func (r edgeSource) integer(bits int) *big.Int {
	x := new(big.Int)
	switch power := r.IntN(bits); r.IntN(6) {
	case 0:
	case 1:
		x = twoTo(bits - 1)
	case 2:
		x = twoTo(power)
	case 3: // halfway between two floats
		x.Add(twoTo(power), twoTo(max(0, power-draw(r, 11, 24, 53))))
	default:
		for range bits/64 + 1 {
			x.Lsh(x, 64).Or(x, new(big.Int).SetUint64(draw(r, r.Uint64(), r.Uint64(), math.MaxUint64, 0)))
		}
		x.Mod(x, twoTo(draw(r, bits, power)))
	}
	x.Add(x, big.NewInt(draw[int64](r, -1, 0, 0, 1)))
	x.Mul(x, big.NewInt(draw[int64](r, -1, 1)))
	return x.Mod(x, twoTo(bits))
}

func (r edgeSource) floatBits(bits int) uint64 {
	fractionBits := map[int]int{16: 10, 32: 23, 64: 52}[bits]
	bias := 1<<(bits-fractionBits-2) - 1
	landmark := draw(r, -25, -24, -15, -14, 7, 10, 15, 16, 23, 31, 32, 52, 63, 64, 127, 128, 255, -126, -150)
	near := bias - 2 + r.IntN(6)
	exponent := min(max(draw(r, 0, 0, 1, 2*bias, 2*bias+1, near, near, near, bias+landmark, bias+landmark, r.IntN(2*bias)), 0), 2*bias+1)
	// A tie in a narrower format, with or without a last bit to break it.
	tie := r.Uint64()<<(64-draw(r, 1, 10, 23)) | 1<<(63-draw(r, 10, 23))
	fraction := draw(r, 0, 0, 0, 1<<63, math.MaxUint64, tie, r.Uint64(), r.Uint64())>>(64-fractionBits) | draw[uint64](r, 0, 0, 0, 1)
	return r.Uint64N(2)<<(bits-1) | uint64(exponent)<<fractionBits | fraction
}

func (r edgeSource) literal(l laneType) string {
	if l.isFloat() {
		return fmt.Sprintf("bitcast (i%d %d to %s)", l.bits, r.floatBits(l.bits), l.name)
	}
	return r.integer(l.bits).String()
}
