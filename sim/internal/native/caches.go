package native

import (
	"math/bits"
	"unsafe"

	"github.com/weft/weft/internal/sim/caches"
	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/sim/internal/code"
	"github.com/weft/weft/sim/internal/native/x86"
)

// This file does what a [caches.Site] does for a hit. Anything else ends the run before it has
// changed a thing. The code holds the addresses of Go's objects, which the program keeps alive.

const (
	windowOriginField = int32(unsafe.Offsetof(memory.Window{}.Origin))

	siteOriginField = int32(unsafe.Offsetof(caches.Site{}.Origin))
	tallyField      = int32(unsafe.Offsetof(caches.Site{}.Tally))
	accessesField   = int32(unsafe.Offsetof(caches.Site{}.Accesses))
	askedField      = int32(unsafe.Offsetof(caches.Site{}.Asked))
	nextField       = int32(unsafe.Offsetof(caches.Site{}.Next))

	stallCyclesField  = int32(unsafe.Offsetof(caches.Tally{}.StallCycles))
	stalledUntilField = int32(unsafe.Offsetof(caches.Tally{}.StalledUntil))

	lineSize      = int32(unsafe.Sizeof(caches.Line{}))
	readTagField  = int32(unsafe.Offsetof(caches.Line{}.ReadTag))
	writeTagField = int32(unsafe.Offsetof(caches.Line{}.WriteTag))
	readyField    = int32(unsafe.Offsetof(caches.Line{}.Ready))
	usedField     = int32(unsafe.Offsetof(caches.Line{}.Used))
	homeField     = int32(unsafe.Offsetof(caches.Line{}.Home))
)

// These fail to compile unless a Line's size is a power of two and a Window's is
// 1<<HintSkewBits. A window's offset in its table then serves as the skew of a hint.
var (
	_ = [1]struct{}{}[lineSize&(lineSize-1)]
	_ = [1]struct{}{}[windowSize-1<<caches.HintSkewBits]
)

func addressOf[T any](object *T) uint64 { return uint64(uintptr(unsafe.Pointer(object))) }

// time translates a [code.Time].
func (t *translator) time(in *code.Instr) {
	const now, line, leaves, site = x86.RAX, x86.RCX, x86.RCX, x86.RDX
	s := t.program.Site(in)
	t.address(in)
	t.findWindow()
	t.findLine(s)
	t.countHit(s)
	if s.Kind == caches.Write {
		t.fetch(leaves, x86.At(site, nextField))
	} else {
		t.fetch(leaves, x86.At(line, readyField))
		t.raise(leaves, x86.At(site, nextField))
	}
	t.moveTo(now, in.C)
	t.raise(leaves, x86.In(now))
	t.put(x86.At(site, askedField), now)
	t.put(x86.At(site, nextField), leaves)
	t.withImmediate(x86.Add, 8, x86.At(site, nextField), 1)

	stalls, back := t.NewLabel(), t.NewLabel()
	t.Emit(x86.Sub.From().Wide(), leaves, x86.In(now))
	t.JumpIf(x86.NotEqual, stalls)
	t.Place(back)
	t.write(in.Dst, x86.RCX)
	t.detours = append(t.detours, func() {
		t.Place(stalls)
		t.countStall(s)
		t.Jump(back)
	})
}

// accessIfHit translates a Load or a Store of the host core. s may be nil.
func (t *translator) accessIfHit(in *code.Instr, s *caches.Site) {
	const line, settled, bytes = x86.RCX, x86.RDX, x86.X1
	if s == nil {
		t.leaveToGo()
		return
	}
	limitField := writableField
	if in.Kind == code.Load {
		limitField = readableField
	}
	t.address(in)
	t.simulated(in, limitField)
	t.move(bytes, x86.RAX)
	t.move(x86.RDX, x86.RCX) // the window, which working out an address may overwrite
	t.address(in)
	t.move(x86.RCX, x86.RDX)
	t.findLine(s)
	if in.Kind == code.Load {
		t.Set(settled, addressOf(&s.Front().Settled))
		t.fetch(settled, x86.At(settled, 0))
		t.Emit(x86.Cmp.From().Wide(), settled, x86.At(line, readyField))
		t.stopIf(x86.Below)
	}
	t.countHit(s)
	t.move(x86.RAX, bytes)
	if in.Kind == code.Load {
		t.loadFrom(in, x86.At(x86.RAX, 0))
	} else {
		t.storeTo(in, x86.At(x86.RAX, 0))
	}
}

// raise makes a register at least as large as an operand, without sign.
func (t *translator) raise(r x86.Register, least x86.Operand) {
	t.Emit(x86.Cmp.From().Wide(), r, least)
	t.Emit(x86.MoveIf(x86.Below).Wide(), r, least)
}

// findLine puts the line that holds the address in RAX into RCX, where its window was, or ends the run.
func (t *translator) findLine(s *caches.Site) {
	const tag, window, hint, line, other = x86.RAX, x86.RCX, x86.RCX, x86.RCX, x86.RDX
	front := s.Front()
	t.Set(other, addressOf(s))
	t.Emit(x86.Load, other, x86.At(other, siteOriginField))
	t.Emit(x86.Cmp.From(), other, x86.At(window, windowOriginField))
	t.stopIf(x86.NotEqual)
	t.Emit(x86.Sub.From().Wide(), window, x86.At(x86.RSP, windowsSlot))

	if s.Bytes > 1 {
		t.Emit(x86.Lea, other, x86.At(x86.RAX, int32(s.Bytes-1)))
		t.Emit(x86.Xor.From(), other, x86.In(x86.RAX))
		t.withImmediate(x86.Cmp, 4, x86.In(other), int32(front.LineBytes()))
		t.stopIf(x86.AboveOrEqual) // it ends in another line
	}
	t.EmitOne(x86.ShrBy, x86.In(tag), int32(front.LineShift))
	t.Emit(x86.Add.From(), hint, x86.In(tag))
	t.withImmediate(x86.And, 4, x86.In(hint), int32(len(front.Hints)-1))
	t.Set(other, addressOf(&front.Hints[0]))
	t.Emit(x86.Load, line, x86.Indexed(other, hint, 4, 0))
	t.shift(x86.ShlBy, line, bits.TrailingZeros(uint(lineSize)))
	t.Emit(x86.Add.From().Wide(), line, t.pooled(addressOf(&front.Lines[0])))
	tagField := writeTagField
	if s.Kind == caches.Read {
		tagField = readTagField
	}
	t.Emit(x86.Cmp.From(), tag, x86.At(line, tagField))
	t.stopIf(x86.NotEqual)
}

// countHit is for the line in RCX, which it keeps. It leaves the site in RDX.
func (t *translator) countHit(s *caches.Site) {
	const word, line, base = x86.RAX, x86.RCX, x86.RDX
	if front := s.Front(); front.HitsRefresh {
		t.Set(base, addressOf(&front.Uses))
		t.fetch(word, x86.At(base, 0))
		t.withImmediate(x86.Add, 8, x86.In(word), 1)
		t.put(x86.At(base, 0), word)
		t.put(x86.At(line, usedField), word)
	}
	t.Emit(x86.ZeroExtend8, word, x86.At(line, homeField))
	t.Set(base, addressOf(s))
	t.withImmediate(x86.Add, 8, x86.Indexed(base, word, 8, accessesField), 1)
}

// countStall is for an access in the cycle in RAX that is late by RCX, which it keeps. The site is in RDX.
func (t *translator) countStall(s *caches.Site) {
	const from, late, until, tally = x86.RAX, x86.RCX, x86.RCX, x86.RDX
	t.fetch(tally, x86.At(x86.RDX, tallyField))
	t.Emit(x86.Add.From().Wide(), until, x86.In(from))
	t.raise(from, x86.At(tally, stalledUntilField))
	t.raise(until, x86.In(from))
	t.put(x86.At(tally, stalledUntilField), until)
	t.Emit(x86.Sub.From().Wide(), until, x86.In(from))
	t.Emit(x86.Add.Into().Wide(), until, x86.At(tally, stallCyclesField))

	t.Set(x86.RDX, addressOf(s))
	t.fetch(late, x86.At(x86.RDX, nextField))
	t.Emit(x86.Sub.From().Wide(), late, x86.At(x86.RDX, askedField))
	t.withImmediate(x86.Sub, 8, x86.In(late), 1)
}
