package trace

import (
	"slices"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/sim"
)

// beats holds the vector accesses of which only some parts have been heard, oldest first.
//
// Such an access takes effect, as far as a trace goes, with its last part. Whatever is ordered after
// it waits for that, so only an access that races with it could tell.
type beats map[beatsOwner][]*partial

type beatsOwner struct {
	thread        sim.ThreadID
	kernel, actor string
}

type partial struct {
	sim.Linearization
	offsets []int // of the parts so far
	bytes   int   // in those
}

// gather takes a part of an access, and returns the whole if that completes it.
func (b beats) gather(part *sim.Linearization) *sim.Linearization {
	action, site := part.Action, *part.Action.Site
	if site.Kernel != "" {
		site.Actor, _, _ = ir.CutLane(site.Actor)
	}
	owner := beatsOwner{part.Thread, site.Kernel, site.Actor}
	place := slices.IndexFunc(b[owner], func(p *partial) bool {
		return p.Action.Payload.Vector == action.Beat.Whole && !slices.Contains(p.offsets, action.Beat.Offset)
	})
	if place < 0 {
		place, b[owner] = len(b[owner]), append(b[owner], newPartial(part, &site))
	}
	whole := b[owner][place]
	if whole.add(part); whole.bytes < action.Beat.Whole.Bytes() {
		return nil
	}
	if b[owner] = slices.Delete(b[owner], place, place+1); len(b[owner]) == 0 {
		delete(b, owner)
	}
	return &whole.Linearization
}

func newPartial(part *sim.Linearization, site *sim.Site) *partial {
	action, bytes, offset := *part.Action, part.Bytes, uint64(part.Action.Beat.Offset)
	action.Site, action.Payload, action.Beat = site, sim.NewPayload(action.Beat.Whole), nil
	bytes.Address, bytes.Offset, bytes.Size = bytes.Address-offset, bytes.Offset-offset, action.Size()
	return &partial{Linearization: sim.Linearization{Thread: part.Thread, Action: &action, Bytes: bytes}}
}

func (p *partial) add(part *sim.Linearization) {
	action, whole := part.Action, p.Action
	offset, size := action.Beat.Offset, min(action.Type.Bytes(), whole.Payload.Bytes()-action.Beat.Offset)
	whole.Payload.Read[offset:].SetLane(0, size, part.Outcome.Value)
	whole.Payload.Operand[offset:].SetLane(0, size, part.Written)
	whole.Issued, whole.Retires = min(whole.Issued, action.Issued), max(whole.Retires, action.Retires)
	p.Cycle, p.offsets, p.bytes = part.Cycle, append(p.offsets, offset), p.bytes+size
}
