package sweep

import (
	"math"
	"slices"
	"strconv"
)

// scale places values from low to high between two coordinates.
type scale struct {
	low, high   float64
	marks       []float64
	logarithmic bool
	from, to    int
}

type tick struct {
	At   int
	Text string
}

func newScale(values []float64, from, to int) scale {
	// Past this ratio, a linear scale would crowd the front into a corner.
	const widestLinear = 5
	s := scale{low: slices.Min(values), high: slices.Max(values), from: from, to: to}
	if s.logarithmic = s.low > 0 && s.high > widestLinear*s.low; s.logarithmic {
		s.markDecades()
	} else {
		s.markSteps()
	}
	return s
}

// margin is the share of a scale that stays free at its ends, for labels.
const margin = 0.07

func (s *scale) markDecades() {
	const widestDetailed = 1000
	factors := []float64{1, 2, 5}
	if s.high > widestDetailed*s.low {
		factors = factors[:1]
	}
	room := math.Pow(s.high/s.low, margin)
	s.low, s.high = s.low/room, s.high*room
	for decade := math.Pow10(int(math.Floor(math.Log10(s.low)))); decade < s.high; decade *= 10 {
		for _, factor := range factors {
			if mark := factor * decade; mark >= s.low && mark <= s.high {
				s.marks = append(s.marks, mark)
			}
		}
	}
}

func (s *scale) markSteps() {
	const intervals = 5
	span := max(s.high-s.low, s.high*margin, math.SmallestNonzeroFloat32)
	step := math.Pow10(int(math.Floor(math.Log10(span / intervals))))
	for _, factor := range []float64{2, 2.5, 2} {
		if step*intervals < span {
			step *= factor
		}
	}
	s.low, s.high = max(0, s.low-span*margin), s.high+span*margin
	for mark := math.Ceil(s.low/step) * step; mark <= s.high; mark += step {
		s.marks = append(s.marks, mark)
	}
}

func (s scale) place(value float64) int {
	share := (value - s.low) / (s.high - s.low)
	if s.logarithmic {
		share = math.Log(value/s.low) / math.Log(s.high/s.low)
	}
	return s.from + int(math.Round(share*float64(s.to-s.from)))
}

func (s scale) ticks() []tick {
	var ticks []tick
	for _, mark := range s.marks {
		ticks = append(ticks, tick{s.place(mark), strconv.FormatFloat(mark, 'g', 7, 64)})
	}
	return ticks
}

// title adds to the name of a quantity what the ticks alone might hide.
func (s scale) title(name string) string {
	if s.logarithmic {
		return name + ", on a logarithmic scale"
	}
	return name
}
