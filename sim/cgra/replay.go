package cgra

import (
	"encoding/binary"
	"math"

	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/memory"
)

// player runs recorded code.
type player struct {
	file  *registerFile
	code  []op
	links []link
	space *memory.Space
	banks sim.Banks

	// Add a version's own counts to these for the engine's. They change only at links.
	counts
	pause   uint64 // replay ends at the first link that reaches this cycle
	granted uint64
	moved   int // words, since the balance was last charged for them

	firedUntil []uint64 // the ledger's
}

// counts are differences as often as totals, and wrap round.
type counts struct {
	cycles, firings uint64
}

// link joins the end of a trace to a version that was recorded elsewhere.
type link struct {
	counts // to add to the player's
	moves  []move
	entry  address // of the version that it leads to
	to     *version

	// For a profile, as in version:
	from    *version
	tallies packedTallies
	visits  uint64
}

type move struct {
	to, from register
}

// stop is why replay ended.
type stop uint8

const (
	missed  stop = iota // at a guard whose other side is unrecorded
	paused              // at a link, which has been followed
	stalled             // at an op that needs a call
	faulted             // at an op that failed, or that the memory has delayed
	early               // at an op whose cycle the other threads have yet to reach
)

// raised moves a word's sign bit to the top, where it compares as it should.
func (o *op) raised(word uint64) int64 { return int64(word << (o.unused & 63)) }

func (o *op) lowered(raised int64) uint64 { return uint64(raised) >> (o.unused & 63) }

func (o *op) address(r *registerFile) uint64 {
	return r[o.a] + r[o.b]*r[o.c]*uint64(o.scale) + uint64(o.offset)
}

func asFloat32(word uint64) float32 { return math.Float32frombits(uint32(word)) }
func asFloat64(word uint64) float64 { return math.Float64frombits(word) }

// order numbers the four ways in which two floats can compare.
func order[F float32 | float64](x, y F) uint64 { return arith.Bool(x <= y) | arith.Bool(x >= y)<<1 }

// runInline is the hot loop. It is one long switch and makes no calls, so that
// its variables stay in machine registers.
//
// A float that comes out as NaN stalls, because which NaN it is depends on the
// order of the operands, and only Eval may decide that. So does an access that
// may span two banks or fail, before it has changed anything.
func (p *player) runInline(from address) (address, stop) {
	r, code, next := p.file, p.code, int(from)
	_ = r[zero] // one nil check instead of one per op
	// Carrying o round the loop keeps it in a register, where each field is one instruction away.
	for o := &code[next]; ; o = &code[next] {
		next++
		switch o.code {
		case opEval, opClaim, opPerform:
			return address(next) - 1, stalled
		case opMask:
			r[o.result] = r[o.a] & o.mask
		case opCast:
			above := -o.scale & 63
			r[o.result] = uint64(int64(r[o.a]<<above)>>above) & o.mask
		case opSelect:
			chosen, other := r[o.b], r[o.c]
			if r[o.a] == 0 {
				chosen = other
			}
			r[o.result] = chosen & o.mask
		case opAdd:
			r[o.result] = (r[o.a] + r[o.b]) & o.mask
		case opSub:
			r[o.result] = (r[o.a] - r[o.b]) & o.mask
		case opAnd:
			r[o.result] = r[o.a] & r[o.b] & o.mask
		case opOr:
			r[o.result] = (r[o.a] | r[o.b]) & o.mask
		case opXor:
			r[o.result] = (r[o.a] ^ r[o.b]) & o.mask
		case opShl:
			r[o.result] = r[o.a] << r[o.b] & o.mask
		case opLShr:
			r[o.result] = r[o.a] >> r[o.b] & o.mask
		case opAShr:
			r[o.result] = o.lowered(o.raised(r[o.a]) >> r[o.b])
		case opSMin:
			r[o.result] = o.lowered(min(o.raised(r[o.a]), o.raised(r[o.b])))
		case opSMax:
			r[o.result] = o.lowered(max(o.raised(r[o.a]), o.raised(r[o.b])))
		case opAbs:
			raised := o.raised(r[o.a])
			r[o.result] = o.lowered(max(raised, -raised))
		case opIndex:
			r[o.result] = r[o.a] + r[o.b]*r[o.c]
		case opMul:
			r[o.result] = r[o.a] * r[o.b] & o.mask
		case opMulAdd:
			r[o.result] = (r[o.a]*r[o.b] + r[o.c]) & o.mask
		case opEq:
			r[o.result] = arith.Bool((r[o.a] == r[o.b]) == o.truth)
		case opULt:
			r[o.result] = arith.Bool((r[o.a] < r[o.b]) == o.truth)
		case opSLt:
			r[o.result] = arith.Bool((o.raised(r[o.a]) < o.raised(r[o.b])) == o.truth)
		case opFCompare32:
			r[o.result] = uint64(o.scale) >> order(asFloat32(r[o.a]), asFloat32(r[o.b])) & 1
		case opFCompare64:
			r[o.result] = uint64(o.scale) >> order(asFloat64(r[o.a]), asFloat64(r[o.b])) & 1
		case opFAdd32:
			if !r.setFloat32(o.result, asFloat32(r[o.a])+asFloat32(r[o.b])) {
				return address(next) - 1, stalled
			}
		case opFAdd64:
			if !r.setFloat64(o.result, asFloat64(r[o.a])+asFloat64(r[o.b])) {
				return address(next) - 1, stalled
			}
		case opFSub32:
			if !r.setFloat32(o.result, asFloat32(r[o.a])-asFloat32(r[o.b])) {
				return address(next) - 1, stalled
			}
		case opFSub64:
			if !r.setFloat64(o.result, asFloat64(r[o.a])-asFloat64(r[o.b])) {
				return address(next) - 1, stalled
			}
		case opFMul32:
			if !r.setFloat32(o.result, asFloat32(r[o.a])*asFloat32(r[o.b])) {
				return address(next) - 1, stalled
			}
		case opFMul64:
			if !r.setFloat64(o.result, asFloat64(r[o.a])*asFloat64(r[o.b])) {
				return address(next) - 1, stalled
			}
		case opFMulAdd32:
			product := float32(asFloat32(r[o.a]) * asFloat32(r[o.b])) // the conversion forbids fusing
			if !r.setFloat32(o.result, product+asFloat32(r[o.c])) {
				return address(next) - 1, stalled
			}
		case opFMulAdd64:
			product := float64(asFloat64(r[o.a]) * asFloat64(r[o.b]))
			if !r.setFloat64(o.result, product+asFloat64(r[o.c])) {
				return address(next) - 1, stalled
			}
		case opTest:
			if (r[o.a] != 0) != o.truth {
				goto leave
			}
		case opStreamEq:
			if !o.count(r, r[o.a] == r[o.b]) {
				goto leave
			}
		case opStreamULt:
			if !o.count(r, r[o.a] < r[o.b]) {
				goto leave
			}
		case opStreamUGt:
			if !o.count(r, r[o.a] > r[o.b]) {
				goto leave
			}
		case opStreamSLt:
			if !o.count(r, o.raised(r[o.a]) < o.raised(r[o.b])) {
				goto leave
			}
		case opStreamSGt:
			if !o.count(r, o.raised(r[o.a]) > o.raised(r[o.b])) {
				goto leave
			}
		case opLoad:
			at := o.address(r)
			bytes, offset := p.space.ReadableWindow(at)
			if o.spansWords(offset) || offset+uint64(o.size) > uint64(len(bytes)) {
				return address(next) - 1, stalled
			}
			if !p.claimOne(o, at) {
				goto leave
			}
			r[o.next] = r[o.c] + 1
			if offset+8 > uint64(len(bytes)) {
				r[o.result] = lastBytes(bytes[offset:]) & o.mask
				continue
			}
			r[o.result] = binary.LittleEndian.Uint64(piece(bytes, offset, 8)) & o.mask
		case opStore:
			at := o.address(r)
			bytes, offset := p.space.WritableWindow(at)
			if o.spansWords(offset) || offset+uint64(o.size) > uint64(len(bytes)) {
				return address(next) - 1, stalled
			}
			if !p.claimOne(o, at) {
				goto leave
			}
			r[o.next] = r[o.c] + 1
			putLittleEndian(piece(bytes, offset, uint64(o.size)), r[o.result])
		// The commonest widths are spelt out, as a constant size makes their loops a tenth faster.
		case opLoad32:
			at := o.address(r)
			bytes, offset := p.space.ReadableWindow(at)
			if offset%4 != 0 || offset+4 > uint64(len(bytes)) {
				return address(next) - 1, stalled
			}
			if !p.claimOne(o, at) {
				goto leave
			}
			r[o.next] = r[o.c] + 1
			r[o.result] = uint64(binary.LittleEndian.Uint32(piece(bytes, offset, 4)))
		case opLoad64:
			at := o.address(r)
			bytes, offset := p.space.ReadableWindow(at)
			if offset%8 != 0 || offset+8 > uint64(len(bytes)) {
				return address(next) - 1, stalled
			}
			if !p.claimOne(o, at) {
				goto leave
			}
			r[o.next] = r[o.c] + 1
			r[o.result] = binary.LittleEndian.Uint64(piece(bytes, offset, 8))
		case opStore32:
			at := o.address(r)
			bytes, offset := p.space.WritableWindow(at)
			if offset%4 != 0 || offset+4 > uint64(len(bytes)) {
				return address(next) - 1, stalled
			}
			if !p.claimOne(o, at) {
				goto leave
			}
			r[o.next] = r[o.c] + 1
			binary.LittleEndian.PutUint32(piece(bytes, offset, 4), uint32(r[o.result]))
		case opStore64:
			at := o.address(r)
			bytes, offset := p.space.WritableWindow(at)
			if offset%8 != 0 || offset+8 > uint64(len(bytes)) {
				return address(next) - 1, stalled
			}
			if !p.claimOne(o, at) {
				goto leave
			}
			r[o.next] = r[o.c] + 1
			binary.LittleEndian.PutUint64(piece(bytes, offset, 8), r[o.result])
		case opRefused:
			if p.granted&p.banks.Touched(o.address(r), uint64(o.size)) == 0 {
				goto leave
			}
		case opLeave:
			goto leave
		case opStamp:
			p.firedUntil[o.scale] = p.cycles + uint64(o.offset)
		case opLink:
			l := &p.links[o.exit]
			l.visits++
			for _, m := range l.moves {
				r[m.to] = r[m.from]
			}
			p.cycles += l.cycles
			p.firings += l.firings
			p.moved += len(l.moves)
			if p.cycles+l.to.cycles >= p.pause {
				return address(next) - 1, paused
			}
			next = int(l.entry)
		}
		continue
	leave:
		if o.exit == unrecorded {
			return address(next) - 1, missed
		}
		next = int(o.exit)
	}
}

// count steps a stream, and reports whether its relation came out as recorded.
func (o *op) count(r *registerFile, related bool) bool {
	r[o.result] = (r[o.a] + r[o.c]) & o.mask
	return related == o.truth
}

// claim takes the banks of an access, and reports whether they were free.
func (p *player) claim(o *op, wanted uint64) bool {
	if !o.fresh {
		if p.granted&wanted != 0 {
			return false
		}
		wanted |= p.granted
	}
	p.granted = wanted
	return true
}

// claimOne is claim for an access that lies in one bank.
func (p *player) claimOne(o *op, at uint64) bool {
	wanted, taken := p.banks.Of(at), p.granted
	if o.fresh {
		taken = 0
	}
	p.granted = taken | wanted // which a refusal leaves as it was
	return taken&wanted == 0
}

func (r *registerFile) setFloat32(to register, x float32) (isNumber bool) {
	r[to] = uint64(math.Float32bits(x))
	return !math.IsNaN(float64(x))
}

func (r *registerFile) setFloat64(to register, x float64) (isNumber bool) {
	r[to] = math.Float64bits(x)
	return !math.IsNaN(x)
}

// spansWords reports whether an access crosses a multiple of eight, as it must to touch two banks.
func (o *op) spansWords(offset uint64) bool { return offset%8+uint64(o.size) > 8 }

// piece is in the form for which Go checks the fewest bounds.
func piece(bytes []byte, offset, size uint64) []byte {
	return bytes[offset : offset+size : offset+size]
}

// lastBytes reads the end of an allocation, where there is less than a word.
func lastBytes(bytes []byte) (word uint64) {
	for i, b := range bytes {
		word |= uint64(b) << (8 * i & 63)
	}
	return word
}

func putLittleEndian(bytes []byte, word uint64) {
	for i := range bytes {
		bytes[i] = byte(word >> (8 * i & 63))
	}
}
