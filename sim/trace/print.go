package trace

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/sim"
)

// String describes an event that a [Reader] has accepted, on one line and without its cycle.
func (e *Event) String() string {
	var text string
	switch e.Kind {
	case MemoryLinearized:
		text = e.action()
	case ObjectInitialized:
		if e.Vector != nil {
			return fmt.Sprintf("the %d-byte atomic object %s starts as %#x", e.Size, e.location(), e.Vector.Written)
		}
		return fmt.Sprintf("the %d-byte atomic object %s starts as %#x", e.Size, e.location(), *e.Written)
	case RangeAccessed:
		text = fmt.Sprintf("%s of %d bytes at %s", e.Operation, e.Size, e.location())
	case MemoryFreed:
		return fmt.Sprintf("%d bytes at %s are freed", e.Size, e.location())
	case ThreadSpawned:
		text = fmt.Sprintf("spawns T%d", *e.Other)
	case ThreadFinished:
		text = "finishes"
	case ThreadJoined:
		text = fmt.Sprintf("joins T%d", *e.Other)
	case ActorFired:
		text = "fires"
	default:
		return "the trace ends"
	}
	if e.File != "" {
		text += " at " + ir.Position{File: e.File, Line: e.Line}.String()
	}
	return e.Occurrence.String() + " " + text
}

func (e *Event) action() string {
	if e.Operation == Fence {
		return e.Contract.String()
	}
	var text strings.Builder
	vector := cmp.Or(e.Vector, &Vector{})
	value := func(first *Word, all []Word) string {
		if all != nil {
			return e.lanes(all)
		}
		return e.value(*first)
	}
	fmt.Fprintf(&text, "%s %s (%s)", e.Operation, e.location(), e.Contract)
	if e.Read != nil {
		text.WriteString(" reads " + value(e.Read, vector.Read))
	}
	if e.ReadsFrom != nil {
		text.WriteString(" from " + e.ReadsFrom.String())
	}
	switch {
	case e.Written != nil:
		text.WriteString(" writes " + value(e.Written, vector.Written))
	case e.Expected != nil:
		text.WriteString(" fails, expecting " + value(e.Expected, vector.Expected))
	}
	if e.ModificationPredecessor != nil && e.ReadsFrom == nil {
		text.WriteString(" after " + e.ModificationPredecessor.String())
	}
	return text.String()
}

func (e *Event) location() sim.Range {
	return sim.Range{Address: uint64(e.Address), Symbol: e.Symbol, Offset: e.Offset}
}

func (e *Event) value(word Word) string {
	switch t := e.Type.Type; {
	case t.IsFloat():
		return strconv.FormatFloat(t.Float(uint64(word)), 'g', -1, t.Bits())
	case t == arith.Ptr || t == arith.I1:
		return fmt.Sprintf("%#x", word)
	default:
		return strconv.FormatInt(t.Signed(uint64(word)), 10)
	}
}
