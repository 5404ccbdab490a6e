package trace

import (
	"errors"
	"fmt"
	"strings"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/sim"
)

// Vector holds every lane of the values of an event. It has a list for each value that the event has.
type Vector struct {
	Shape Shape `json:"shape"`
	Mask  Word  `json:"mask,omitzero"` // a bit for each active lane, if the shape is masked

	Operand  []Word `json:"operand,omitzero"`
	Expected []Word `json:"expected,omitzero"`
	Read     []Word `json:"read,omitzero"`
	Written  []Word `json:"written,omitzero"`
}

// Shape is stored as in a graph's text.
type Shape struct{ ir.Vector }

// MarshalText returns text such as "4 x i32 masked".
func (s Shape) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText is the inverse of [Shape.MarshalText].
func (s *Shape) UnmarshalText(text []byte) error {
	parsed, ok := ir.ParseVector(string(text))
	if !ok {
		return fmt.Errorf("%.80q is not the shape of a vector, such as 4 x i32", text)
	}
	s.Vector = parsed
	return nil
}

func (e *Event) setLanes(l *sim.Linearization) {
	payload := l.Action.Payload
	v := &Vector{Shape: Shape{payload.Vector}}
	e.Type, e.Vector = Type{payload.Lane}, v
	if payload.Masked {
		v.Mask = Word(payload.Mask)
	}
	if e.Operation != Store {
		e.Read, v.Read = activeLanes(payload, payload.Read)
	}
	switch {
	case e.Operation == Store, l.Outcome.Success:
		e.Written, v.Written = activeLanes(payload, payload.Operand)
	case e.Operation == AtomicRMW:
		written, _ := l.Action.WrittenPair(payload.Read.Pair())
		e.Written, v.Written = activeLanes(payload, sim.PairOf(written))
	}
	if e.Operation == AtomicRMW || e.Operation == CmpXchg {
		e.Operand, v.Operand = activeLanes(payload, payload.Operand)
	}
	if e.Operation == CmpXchg {
		e.Expected, v.Expected = activeLanes(payload, payload.Expected)
	}
}

// activeLanes gives zero for the others.
func activeLanes(payload *sim.Payload, values sim.Lanes) (first *Word, all []Word) {
	all = make([]Word, payload.Lanes)
	for lane := range all {
		if payload.Mask>>lane&1 != 0 {
			all[lane] = Word(values.Lane(lane, payload.Lane.Bytes()))
		}
	}
	return &all[0], all
}

// checkVector checks that the lanes agree with the rest of the event.
func (e *Event) checkVector() error {
	v := e.Vector
	if v == nil {
		return nil
	}
	if !v.Shape.IsSet() || e.Size != uint64(v.Shape.Bytes()) {
		return errors.New("its size is not that of its vector's shape")
	}
	if v.Shape.Masked != (v.Mask != 0) || v.Mask>>v.Shape.Lanes != 0 {
		return errors.New("its vector's mask does not suit the shape")
	}
	firsts := []*Word{e.Operand, e.Expected, e.Read, e.Written}
	for i, lanes := range [][]Word{v.Operand, v.Expected, v.Read, v.Written} {
		if first := firsts[i]; (first != nil || lanes != nil) && (first == nil || len(lanes) != v.Shape.Lanes || lanes[0] != *first) {
			return errors.New("its vector does not have the lanes of each of its values, and of no other")
		}
	}
	return nil
}

// lanes lists some of e's vector's values, with _ for an inactive lane.
func (e *Event) lanes(values []Word) string {
	texts := make([]string, len(values))
	for lane, word := range values {
		if texts[lane] = "_"; !e.Vector.Shape.Masked || e.Vector.Mask>>lane&1 != 0 {
			texts[lane] = e.value(word)
		}
	}
	return "<" + strings.Join(texts, ", ") + ">"
}
