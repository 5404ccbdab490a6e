// Package randvector writes random programs whose kernel copies overlapping vectors about in one
// buffer, and works out what each must print.
package randvector

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
)

const (
	bufferBytes = 384
	iterations  = 11
	pairBytes   = 16
)

// manner is how a copy reads or writes its lanes.
type manner uint8

const (
	plain manner = iota
	scalars
	masked
	volatile
)

// place is the address of an access in each iteration.
type place struct{ start, stride int }

func (p place) at(i int) int { return p.start + i*p.stride }

// generator writes the body of the kernel's loop, and collects what each part does to the buffer.
type generator struct {
	*rand.Rand
	portWidth int
	body      strings.Builder
	names     int
	declared  map[string]bool
	effects   []func(buffer []byte, i int)
}

// Program returns LLVM text and its output. It has no access that ports of so many bytes must refuse.
func Program(seed uint64, portWidth int) (text, output string) {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0)), portWidth: portWidth, declared: map[string]bool{}}
	for range 1 + g.IntN(2) {
		if portWidth >= pairBytes && g.IntN(4) == 0 {
			g.updatePair()
		} else {
			g.copyLanes()
		}
	}
	buffer, initial := make([]byte, bufferBytes), ""
	for i := range buffer {
		buffer[i] = byte(g.Uint32())
		initial += fmt.Sprintf(`\%02X`, buffer[i])
	}
	for i := range iterations {
		for _, effect := range g.effects {
			effect(buffer, i)
		}
	}
	var declarations []string
	for declaration := range g.declared {
		declarations = append(declarations, declaration)
	}
	slices.Sort(declarations)
	return fmt.Sprintf(frame, bufferBytes, initial, g.body.String(), iterations, strings.Join(declarations, "\n")), fmt.Sprintf("%x", buffer)
}

const frame = `@buffer = global [%[1]d x i8] c"%[2]s", align 16
@format = constant [5 x i8] c"%%02x\00"
define void @kernel(ptr %%buffer, i64 %%count) {
entry:
  br label %%loop
loop:
  %%i = phi i64 [0, %%entry], [%%next, %%loop]
%[3]s  %%next = add nsw i64 %%i, 1
  %%more = icmp slt i64 %%next, %%count
  br i1 %%more, label %%loop, label %%done
done:
  ret void
}
define i32 @main() {
entry:
  call void @kernel(ptr @buffer, i64 %[4]d)
  br label %%loop
loop:
  %%i = phi i64 [0, %%entry], [%%next, %%loop]
  %%at = getelementptr i8, ptr @buffer, i64 %%i
  %%byte = load i8, ptr %%at
  %%int = zext i8 %%byte to i32
  call i32 (ptr, ...) @printf(ptr @format, i32 %%int)
  %%next = add i64 %%i, 1
  %%more = icmp slt i64 %%next, %[1]d
  br i1 %%more, label %%loop, label %%done
done:
  ret i32 0
}
declare i32 @printf(ptr, ...)
%[5]s
`

func (g *generator) do(format string, args ...any) { fmt.Fprintf(&g.body, "  "+format+"\n", args...) }

func (g *generator) value(format string, args ...any) string {
	g.names++
	g.do("%%v%d = %s", g.names, fmt.Sprintf(format, args...))
	return fmt.Sprintf("%%v%d", g.names)
}

func (g *generator) address(p place) string {
	row := g.value("getelementptr inbounds i8, ptr %%buffer, i64 %s", g.value("mul nsw i64 %%i, %d", p.stride))
	return g.past(row, p.start)
}

func (g *generator) past(address string, bytes int) string {
	return g.value("getelementptr inbounds i8, ptr %s, i64 %d", address, bytes)
}

// shape is lanes of so many bytes.
type shape struct{ lanes, size int }

func (s shape) lane() string   { return fmt.Sprint("i", 8*s.size) }
func (s shape) String() string { return fmt.Sprintf("<%d x %s>", s.lanes, s.lane()) }

// access is a load or a store of a copy.
type access struct {
	shape
	place
	manner
	pattern int // of its mask
}

func (g *generator) newAccess(s shape) access {
	span := s.lanes * s.size
	strides := []int{0, s.size, 8, min(span, 24), 3}
	a := access{s, place{g.IntN(48), strides[g.IntN(len(strides))]}, manner(g.IntN(4)), g.IntN(1 << s.lanes)}
	if a.manner == volatile && span > g.portWidth {
		a.manner = plain
	}
	return a
}

func (a access) isActive(i, lane int) bool { return a.manner != masked || (i*a.pattern)>>lane&1 != 0 }

func (g *generator) mask(a access) string {
	bits := g.value("trunc i64 %s to i%d", g.value("mul i64 %%i, %d", a.pattern), a.lanes)
	return fmt.Sprintf("<%d x i1> %s", a.lanes, g.value("bitcast i%d %s to <%[1]d x i1>", a.lanes, bits))
}

// copyLanes loads a vector, inverts its bits and stores it.
func (g *generator) copyLanes() {
	s := shape{2 + g.IntN(4), 1 << g.IntN(4)}
	from, to := g.newAccess(s), g.newAccess(s)
	ones := strings.Join(slices.Repeat([]string{s.lane() + " -1"}, s.lanes), ", ")
	g.store(to, g.value("xor %s %s, <%s>", s, g.load(from), ones))
	g.effects = append(g.effects, func(buffer []byte, i int) {
		value := bytes.Repeat([]byte{0xff}, s.lanes*s.size)
		for b := range value {
			if from.isActive(i, b/s.size) {
				value[b] = ^buffer[from.at(i)+b]
			}
		}
		for b := range value {
			if to.isActive(i, b/s.size) {
				buffer[to.at(i)+b] = value[b]
			}
		}
	})
}

func (g *generator) load(a access) string {
	address := g.address(a.place)
	switch a.manner {
	case volatile:
		return g.value("load volatile %s, ptr %s, align 1", a.shape, address)
	case masked:
		name := fmt.Sprintf("@llvm.masked.load.v%d%s.p0", a.lanes, a.lane())
		g.declared[fmt.Sprintf("declare %[1]s %[2]s(ptr, i32, <%[3]d x i1>, %[1]s)", a.shape, name, a.lanes)] = true
		return g.value("call %[1]s %[2]s(ptr %[3]s, i32 1, %[4]s, %[1]s zeroinitializer)", a.shape, name, address, g.mask(a))
	case scalars:
		vector := "poison"
		for _, lane := range g.Perm(a.lanes) {
			loaded := g.value("load %s, ptr %s, align 1", a.lane(), g.past(address, lane*a.size))
			vector = g.value("insertelement %s %s, %s %s, i32 %d", a.shape, vector, a.lane(), loaded, lane)
		}
		return vector
	default:
		return g.value("load %s, ptr %s, align 1", a.shape, address)
	}
}

func (g *generator) store(a access, vector string) {
	address := g.address(a.place)
	switch a.manner {
	case volatile:
		g.do("store volatile %s %s, ptr %s, align 1", a.shape, vector, address)
	case masked:
		name := fmt.Sprintf("@llvm.masked.store.v%d%s.p0", a.lanes, a.lane())
		g.declared[fmt.Sprintf("declare void %s(%s, ptr, i32, <%d x i1>)", name, a.shape, a.lanes)] = true
		g.do("call void %s(%s %s, ptr %s, i32 1, %s)", name, a.shape, vector, address, g.mask(a))
	case scalars:
		for _, lane := range g.Perm(a.lanes) {
			value := g.value("extractelement %s %s, i32 %d", a.shape, vector, lane)
			g.do("store %s %s, ptr %s, align 1", a.lane(), value, g.past(address, lane*a.size))
		}
	default:
		g.do("store %s %s, ptr %s, align 1", a.shape, vector, address)
	}
}

var updates = []struct {
	name  string
	apply func(result, old, operand *big.Int) *big.Int
}{
	{"add", (*big.Int).Add}, {"sub", (*big.Int).Sub}, {"and", (*big.Int).And}, {"or", (*big.Int).Or}, {"xor", (*big.Int).Xor},
	{"nand", func(result, old, operand *big.Int) *big.Int { return result.Not(result.And(old, operand)) }},
	{"xchg", func(result, _, operand *big.Int) *big.Int { return result.Set(operand) }},
}

// updatePair changes one atomic object of 16 bytes by the value of another, and stores the old value in a third.
func (g *generator) updatePair() {
	newPlace := func() place { return place{pairBytes * g.IntN(2), pairBytes * g.IntN(2)} }
	source, target, sink := newPlace(), newPlace(), newPlace()
	update, compares := updates[g.IntN(len(updates))], g.IntN(3) == 0
	operand := g.value("load atomic i128, ptr %s acquire, align 16", g.address(source))
	var old string
	if compares {
		pair := g.value("cmpxchg ptr %s, i128 %s, i128 %s acq_rel monotonic, align 16", g.address(target), operand, g.value("xor i128 %s, -1", operand))
		old = g.value("select i1 %s, i128 1, i128 %s", g.value("extractvalue {i128, i1} %s, 1", pair), g.value("extractvalue {i128, i1} %s, 0", pair))
		sink.start += 2 * pairBytes
	} else {
		old = g.value("atomicrmw %s ptr %s, i128 %s seq_cst, align 16", update.name, g.address(target), operand)
	}
	g.do("store atomic i128 %s, ptr %s release, align 16", old, g.address(sink))
	g.effects = append(g.effects, func(buffer []byte, i int) {
		operand, old := readPair(buffer[source.at(i):]), readPair(buffer[target.at(i):])
		switch {
		case !compares:
			writePair(buffer[target.at(i):], update.apply(new(big.Int), old, operand))
		case old.Cmp(operand) == 0:
			writePair(buffer[target.at(i):], operand.Not(operand))
			old.SetInt64(1)
		}
		writePair(buffer[sink.at(i):], old)
	})
}

func readPair(from []byte) *big.Int {
	high := new(big.Int).SetUint64(binary.LittleEndian.Uint64(from[8:]))
	return high.Or(high.Lsh(high, 64), new(big.Int).SetUint64(binary.LittleEndian.Uint64(from)))
}

func writePair(to []byte, value *big.Int) {
	new(big.Int).Mod(value, new(big.Int).Lsh(big.NewInt(1), 8*pairBytes)).FillBytes(to[:pairBytes])
	slices.Reverse(to[:pairBytes])
}
