package sweep

import (
	"bytes"
	_ "embed"
	"fmt"
	"html/template"
	"math"
	"slices"
	"strconv"
	"strings"
)

//go:embed plot.svg.tmpl
var plotTemplate string

// The size of each panel's frame, and the room that labels need in it.
const (
	frameWidth, frameHeight = 400, 320
	labelHeight             = 14
	maxLabels               = 12
)

type panel struct {
	Left           int
	Cost           string
	XTicks, YTicks []tick
	Points         []point
	Front          string // a polyline
}

type tick struct {
	At   int
	Text string
}

type point struct {
	X, Y       int
	Optimal    bool
	Title      string
	Label      string
	LabelsLeft bool
}

// Plot returns an SVG image of cycles against area and against energy, each with its Pareto front.
func (t *Table) Plot() ([]byte, error) {
	page, err := template.New("plot").Parse(plotTemplate)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	err = page.Execute(&out, struct {
		Width, Height int
		Keys          string
		Source        []string
		Panels        []panel
	}{
		frameWidth, frameHeight, strings.Join(t.Keys, ", "), wrap(t.CostSource),
		[]panel{t.panel(80, "estimated area (mm²)", area), t.panel(580, "estimated energy (nJ)", energy)},
	})
	return out.Bytes(), err
}

func wrap(text string) []string {
	const wordsPerLine = 22
	var lines []string
	for words := range slices.Chunk(strings.Fields(text), wordsPerLine) {
		lines = append(lines, strings.Join(words, " "))
	}
	return lines
}

func (t *Table) panel(left int, name string, costOf cost) panel {
	p := panel{Left: left, Cost: name}
	rows, front := t.measured(costOf), t.front(costOf)
	if len(rows) == 0 {
		return p
	}
	cycles := func(r *Row) float64 { return float64(r.Cycles) }
	across, up := newScale(rows, costOf, 0, frameWidth), newScale(rows, cycles, frameHeight, 0)
	p.XTicks, p.YTicks = across.ticks(), up.ticks()
	labels, lastLabel := 0, -labelHeight
	var corners []string
	var optimal []point
	for _, row := range rows {
		dot := point{X: across.place(costOf(row)), Y: up.place(cycles(row)), Optimal: front[row], Title: t.describe(row)}
		if !dot.Optimal {
			p.Points = append(p.Points, dot)
			continue
		}
		if len(optimal) > 0 {
			corners = append(corners, fmt.Sprintf("%d,%d", dot.X, optimal[len(optimal)-1].Y))
		}
		corners = append(corners, fmt.Sprintf("%d,%d", dot.X, dot.Y))
		if labels < maxLabels && dot.Y >= lastLabel+labelHeight {
			dot.Label, dot.LabelsLeft = strings.Join(row.Values, ", "), dot.X > frameWidth*3/4
			labels, lastLabel = labels+1, dot.Y
		}
		optimal = append(optimal, dot)
	}
	p.Points, p.Front = append(p.Points, optimal...), strings.Join(corners, " ")
	return p
}

func (t *Table) describe(row *Row) string {
	var text strings.Builder
	for i, key := range t.Keys {
		fmt.Fprintf(&text, "%s=%s\n", key, row.Values[i])
	}
	fmt.Fprintf(&text, "%d cycles, %.4g mm², %.4g nJ", row.Cycles, row.SquareMillimetres, row.Nanojoules)
	return text.String()
}

// scale places values from low to high, both multiples of step, between two coordinates.
type scale struct {
	low, high, step float64
	from, to        int
}

func newScale(rows []*Row, valueOf cost, from, to int) scale {
	const intervals, margin = 5, 0.04
	low, high := math.Inf(1), math.Inf(-1)
	for _, row := range rows {
		low, high = min(low, valueOf(row)), max(high, valueOf(row))
	}
	span := max(high-low, high*margin)
	step := math.Pow10(int(math.Floor(math.Log10(span / intervals))))
	for _, factor := range []float64{2, 2.5, 2} {
		if step*intervals < span {
			step *= factor
		}
	}
	low, high = math.Floor(max(0, low-span*margin)/step)*step, math.Ceil((high+span*margin)/step)*step
	return scale{low, high, step, from, to}
}

func (s scale) place(value float64) int {
	return s.from + int(math.Round((value-s.low)/(s.high-s.low)*float64(s.to-s.from)))
}

func (s scale) ticks() []tick {
	var ticks []tick
	for value := s.low; value < s.high+s.step/2; value += s.step {
		ticks = append(ticks, tick{s.place(value), strconv.FormatFloat(value, 'g', 7, 64)})
	}
	return ticks
}
