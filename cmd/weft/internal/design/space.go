package design

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/cmd/weft/internal/sweep"
	"github.com/weft/weft/fabric"
)

// creditsPerSlot is an axis, and no key of a fabric. It keeps a PE's credits in step with its slots.
const creditsPerSlot = "credits_per_slot"

// axis has values whose neighbours make similar fabrics.
type axis struct {
	sweep.Axis
	start int // the value from which the first fabrics are derived
}

// space is the fabrics to choose from.
type space struct {
	base        *fabric.Fabric
	description []byte // of the base
	axes        []axis
}

// point has the index of a value for each axis.
type point []int

func newAxis(key, start string, values ...string) axis {
	return axis{sweep.Axis{Key: key, Values: values}, slices.Index(values, start)}
}

// numberAxis starts at the value that is nearest to the base fabric's.
func numberAxis(key string, inBase int, numbers ...int) axis {
	a := axis{Axis: sweep.Axis{Key: key}}
	distance := func(number int) int { return max(number-inBase, inBase-number) }
	for i, number := range numbers {
		a.Values = append(a.Values, strconv.Itoa(number))
		if distance(number) < distance(numbers[a.start]) {
			a.start = i
		}
	}
	return a
}

// usualAxes start at the base's sizes, and at mesh8x8's ports and units. events is what the programs did on the base.
func usualAxes(base *fabric.Fabric, events []fabric.Event) ([]axis, error) {
	rows, cols, isGrid := base.Grid()
	if !isGrid {
		return nil, errors.New("the usual axes need a mesh or a torus to start from; give your own with --set and --only-set")
	}
	links := 0 // between the first two PEs
	for _, link := range base.Links {
		if link.From == 0 && link.To == 1 {
			links++
		}
	}
	pe, sides := &base.Nodes[0], []int{2, 3, 4, 5, 6, 8, 10, 12, 16}
	return append([]axis{
		numberAxis("rows", rows, sides...),
		numberAxis("cols", cols, sides...),
		numberAxis("slots", pe.Slots, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64),
		numberAxis("queue_depth", pe.QueueDepth, 2, 4, 6, 8, 12, 16, 24, 32, 64),
		numberAxis(creditsPerSlot, pe.Credits/pe.Slots, 2, 3, 4, 6),
		numberAxis("links", links, 1, 2, 3, 4, 5, 6, 8, 12),
		newAxis("ports", "{edges: [left, right]}", "{edges: [left]}", "{edges: [left, right]}", "edges", "all"),
		numberAxis("memory.banks", base.Memory.Banks, 1, 2, 4, 8, 16, 32, 64),
	}, mixAxes(base, events)...), nil
}

func (s *Search) newSpace(events []fabric.Event) (sp *space, err error) {
	sp = &space{base: s.Base}
	if sp.description, err = s.Base.MarshalText(); err != nil {
		return nil, err
	}
	if !s.OnlyAxes {
		if sp.axes, err = usualAxes(s.Base, events); err != nil {
			return nil, err
		}
	}
	for _, given := range s.Axes {
		own := axis{inOrder(given), len(given.Values) / 2}
		if at := slices.IndexFunc(sp.axes, func(usual axis) bool { return usual.Key == given.Key }); at >= 0 {
			sp.axes[at] = own
			continue
		}
		sp.axes = append(slices.DeleteFunc(sp.axes, func(usual axis) bool { return replaces(given.Key, usual.Key) }), own)
	}
	return sp, nil
}

// replaces reports whether a usual axis would undo what the user sets with another key.
func replaces(given, usual string) bool {
	top, _, _ := strings.Cut(given, ".")
	return given == "credits" && usual == creditsPerSlot || (top == "ops" || top == "kinds") && strings.HasPrefix(usual, mixPrefix)
}

// inOrder sorts an axis of numbers.
func inOrder(a sweep.Axis) sweep.Axis {
	numbers := map[string]int{}
	for _, value := range a.Values {
		number, err := strconv.Atoi(value)
		if err != nil {
			return a
		}
		numbers[value] = number
	}
	a.Values = slices.SortedStableFunc(slices.Values(a.Values), func(x, y string) int { return numbers[x] - numbers[y] })
	return a
}

func (sp *space) plainAxes() []sweep.Axis {
	var axes []sweep.Axis
	for _, a := range sp.axes {
		axes = append(axes, a.Axis)
	}
	return axes
}

func (sp *space) start() point {
	var p point
	for _, a := range sp.axes {
		p = append(p, a.start)
	}
	return p
}

func (sp *space) values(p point) []string {
	var values []string
	for i, a := range sp.axes {
		values = append(values, a.Values[p[i]])
	}
	return values
}

// overrides returns what turns the base into the fabric at a point.
func (sp *space) overrides(p point) ([]string, error) {
	var overrides []string
	mix := map[string]string{}
	slots, perSlot := sp.base.Nodes[0].Slots, ""
	for i, value := range sp.values(p) {
		key := sp.axes[i].Key
		unit, isMix := strings.CutPrefix(key, mixPrefix)
		switch {
		case isMix:
			mix[unit] = value
		case key == creditsPerSlot:
			perSlot = value
		default:
			overrides = append(overrides, key+"="+value)
		}
		if number, err := strconv.Atoi(value); err == nil && key == "slots" {
			slots = number
		}
	}
	if perSlot != "" {
		factor, err := strconv.Atoi(perSlot)
		if err != nil {
			return nil, fmt.Errorf("%s is %q, but must be a whole number", creditsPerSlot, perSlot)
		}
		overrides = append(overrides, fmt.Sprint("credits=", factor*slots))
	}
	mixed, err := mixOverrides(sp.base, mix)
	return append(mixed, overrides...), err
}

// features describes a fabric to the models: its place on each axis, and some totals that no single axis shows.
func (sp *space) features(p point, f *fabric.Fabric) []float64 {
	// Scale the logarithms so that a factor of e³, about 20, counts as much as the whole range of an axis.
	const logSpan = 3
	var features []float64
	for i, a := range sp.axes {
		if len(a.Values) > 1 {
			features = append(features, float64(p[i])/float64(len(a.Values)-1))
		}
	}
	parts := f.CountParts()
	for _, total := range []float64{f.SquareMillimetres(), float64(parts["slot"]), float64(len(f.Nodes))} {
		features = append(features, math.Log(total)/logSpan)
	}
	return features
}
