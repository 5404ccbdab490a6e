package configabi

import (
	"errors"
	"fmt"
	"strings"

	"github.com/weft/weft/fabric"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/mapping/witness"
)

func encodeDebug(graph *ir.Graph, slots []witness.Slot, version uint32) []byte {
	var w writer
	for i := range slots {
		debug := debugOf(graph, &slots[i])
		w.number(int(slots[i].Node))
		w.number(slots[i].Index)
		w.blob([]byte(debug.Name))
		w.blob([]byte(debug.Note))
		w.blob([]byte(debug.Pos.File))
		w.number(max(int(debug.Pos.Line), 0))
		w.number(max(int(debug.Pos.Column), 0))
		if version > firstVersion {
			encodeBeat(&w, debug.Beat)
		}
	}
	return w
}

func encodeBeat(w *writer, beat *ir.Beat) {
	if beat == nil {
		w.blob(nil)
		return
	}
	w.blob([]byte(beat.Whole.String()))
	w.number(beat.Offset)
}

func decodeBeat(r *reader) *ir.Beat {
	shape := string(r.blob())
	if shape == "" {
		return nil
	}
	whole, ok := ir.ParseVector(shape)
	beat := &ir.Beat{Whole: whole, Offset: r.number()}
	r.broken = r.broken || !ok || whole.Masked || beat.Offset >= whole.Bytes()
	return beat
}

func debugOf(graph *ir.Graph, slot *witness.Slot) Debug {
	if !within(slot.Actor, graph.Actors) {
		if slot.Instruction.Kind == fabric.Result {
			return Debug{Name: fmt.Sprintf("result %d", slot.Instruction.Result)}
		}
		return Debug{Name: "buffer"}
	}
	actor := &graph.Actors[slot.Actor]
	name := actor.Kind.String()
	if actor.Kind == ir.Compute {
		name = actor.Operation.Op.String()
	}
	number := strings.TrimPrefix(graph.ActorName(slot.Actor), name+"_")
	return Debug{Name: name + " " + number, Note: actor.Note, Pos: actor.Pos, Beat: actor.Beat()}
}

// attachDebug passes over records of empty slots: they have no say in what runs.
func (d *decoder) attachDebug(section []byte, version uint32) error {
	r := reader{rest: section}
	for len(r.rest) > 0 {
		frame := slotFrame(fabric.NodeID(r.number()), r.number())
		debug := Debug{Name: string(r.blob()), Note: string(r.blob())}
		debug.Pos = ir.Position{File: string(r.blob()), Line: int32(r.number()), Column: int32(r.number())}
		if version > firstVersion {
			debug.Beat = decodeBeat(&r)
		}
		if index, used := d.slotAt[frame]; used {
			d.netlist.Slots[index].Debug = debug
		}
	}
	if r.broken {
		return errors.New("its debug section is malformed")
	}
	return nil
}
