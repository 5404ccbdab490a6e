package code

import (
	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/sim/internal/memtime"
)

// Finish carries out an instruction that the interpreter's loop or compiled code has found too
// rare to do itself. It returns false, having done nothing, if the run ends there.
func (p *Program) Finish(frame []uint64, at PC) bool {
	switch in := &p.instrs[at]; in.Kind {
	case Compute:
		word, err := in.Eval(frame)
		if err != nil {
			return false
		}
		frame[in.Dst] = word
	case Aim:
		frame[in.Dst] = uint64(in.Target)
	case Get:
		frame[in.Dst] = in.element(frame).get()
	case Put:
		in.element(frame).put(frame[in.C])
	case Update:
		element := in.element(frame)
		word, _ := in.Operation.Eval(element.get(), frame[in.C], 0) // neither operation can fail
		element.put(word)
	case Drain, Probe:
		frame[in.Dst] = in.drain(frame, p.Spread)
	case Time:
		frame[in.Dst] = p.Site(in).Access(frame[in.C], in.Address(frame))
	default:
		return false
	}
	return true
}

// Complete does the work of a [Load], a [Store] or a division that has ended a run, or says why it fails.
func (in *Instr) Complete(frame []uint64, space *memory.Space) error {
	switch in.Kind {
	case Load:
		if in.Guesses {
			frame[in.Dst] = memtime.Guess(space, in.Address(frame), int(in.size)) & in.mask
			return nil
		}
		word, err := space.Load(in.Address(frame), int(in.size))
		frame[in.Dst] = word & in.mask
		return err
	case Store:
		return space.Store(in.Address(frame), int(in.size), frame[in.C])
	default:
		_, err := in.Eval(frame)
		return err
	}
}

// Eval returns the result of a [Compute], or why a division has ended a run.
func (in *Instr) Eval(frame []uint64) (uint64, error) {
	return in.Operation.Eval(frame[in.A], frame[in.B], frame[in.C])
}

// field is some of the bits of a cell. Elements are little-endian, and aligned to their size.
type field struct {
	cell        *uint64
	shift, mask uint64
}

func fieldAt(frame []uint64, offset uint64, t arith.Type) field {
	return field{cell: &frame[offset/8], shift: offset % 8 * 8, mask: t.Mask()}
}

func (f field) get() uint64 { return *f.cell >> f.shift & f.mask }

func (f field) put(word uint64) { *f.cell = *f.cell&^(f.mask<<f.shift) | word&f.mask<<f.shift }

func (in *Instr) element(frame []uint64) field {
	return fieldAt(frame, in.address(0, frame[in.B]), in.Operation.Type)
}

func (in *Instr) drain(frame []uint64, spread Spread) (bits uint64) {
	block, arrivals := frame[in.A]+uint64(in.Offset), frame[in.B]+uint64(in.Scale)
	for bit := range Lanes {
		place := uint64(PlaceOfLane(bit))
		laneOf := func(nth uint64) field { return fieldAt(frame, block+nth*BlockBytes+4*place, arith.I32) }
		lane, arrival := laneOf(0), fieldAt(frame, arrivals+place, arith.I8)
		lane.put(lane.get() + arrival.get()*uint64(spread.Factor)&uint64(spread.Mask))
		arrival.put(0)
		lacks := laneOf(1).get() &^ lane.get()
		bits |= arith.Bool(lacks == 0) << bit
		bits |= arith.Bool(in.Kind == Probe && lacks&laneOf(2).get() == 0) << (Lanes + bit)
	}
	return bits
}

// Read returns an element that has no index.
func (e Element) Read(frame []uint64) uint64 { return e.field(frame).get() }

// Write sets an element that has no index.
func (e Element) Write(frame []uint64, word uint64) { e.field(frame).put(word) }

func (e Element) field(frame []uint64) field {
	return fieldAt(frame, 8*uint64(e.Array)+uint64(e.Offset), e.Type)
}
