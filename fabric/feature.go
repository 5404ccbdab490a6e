package fabric

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/fabric/internal/yamledit"
	"github.com/weft/weft/internal/yamltree"
	"github.com/weft/weft/ir"
)

// Feature is a part of a slot that a fabric can do without. One that is off takes no
// bits in an image.
type Feature uint8

// The features. NoFeature stands for what every slot has.
const (
	NoFeature Feature = iota
	Casts
	HeldOperands
	Feedback
	DropsLast
	Addressing
	Strides
	Speculation
)

// features has a row for each Feature. One that a later release adds must not be usual,
// so that a description means the same hardware in every release.
var features = [...]struct {
	key    string
	usual  bool // on unless the description says otherwise
	usedBy func(*Instruction) bool
}{
	NoFeature:    {usual: true},
	Casts:        {"casts", true, anyOperand(func(o Operand) bool { return o.Cast != Cast{} })},
	HeldOperands: {"held", true, anyOperand(func(o Operand) bool { return o.Mode == Held })},
	Feedback:     {"feedback", true, anyOperand(func(o Operand) bool { return o.Feedback })},
	DropsLast:    {"drops_last", true, func(in *Instruction) bool { return in.DropsLast }},
	Addressing:   {"addressing", true, func(in *Instruction) bool { return in.Scale != 0 || in.Offset != 0 }},
	Strides:      {"strides", true, func(in *Instruction) bool { return in.Strided }},
	Speculation:  {"speculation", false, func(in *Instruction) bool { return in.Kind == Lead || in.Speculation != ir.Certain }},
}

func anyOperand(test func(Operand) bool) func(*Instruction) bool {
	return func(in *Instruction) bool { return slices.ContainsFunc(in.Operands[:], test) }
}

// Features says which features a fabric's slots have. The zero value has the usual ones.
type Features struct {
	unusual [len(features)]bool
}

// Has reports whether a feature is on.
func (s Features) Has(feature Feature) bool { return features[feature].usual != s.unusual[feature] }

// Allow reports the first feature that an instruction uses and that is off.
func (s Features) Allow(in *Instruction) error {
	for id, feature := range features {
		if !s.Has(Feature(id)) && feature.usedBy(in) {
			return fmt.Errorf("the instruction needs features.%s, which is off in this fabric", feature.key)
		}
	}
	return nil
}

func (b *builder) readFeatures(v *yamltree.Value) {
	var keys []string
	for _, feature := range features[NoFeature+1:] {
		keys = append(keys, feature.key)
	}
	b.allow(v, keys...)
	for id := NoFeature + 1; int(id) < len(features); id++ {
		if on := v.Get(features[id].key); on != nil {
			b.fabric.Features.unusual[id] = b.boolean(on) != features[id].usual
		}
	}
}

// describe returns the features that are not as usual.
func (s Features) describe() *yamltree.Value {
	switched := yamledit.NewMap()
	for id, isUnusual := range s.unusual {
		if isUnusual {
			yamledit.Set(switched, features[id].key, yamledit.Text(strconv.FormatBool(s.Has(Feature(id)))))
		}
	}
	return switched
}

// summary is empty if every feature is as usual.
func (s Features) summary() string {
	var switched []string
	for _, field := range s.describe().Fields {
		switched = append(switched, field.Key+": "+field.Value.Text)
	}
	return strings.Join(switched, ", ")
}
