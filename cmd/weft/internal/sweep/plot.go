package sweep

import (
	"bytes"
	_ "embed"
	"fmt"
	"html/template"
	"image"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/weft/weft/cmd/weft/internal/batch"
)

//go:embed plot.svg.tmpl
var plotTemplate string

// Sizes in the image.
const (
	leastWidth              = 1020
	frameWidth, frameHeight = 400, 320
	keyTop, keyLeft         = 460, 20
	lineHeight, letterWidth = 16, 7
	dotRadius               = 4
)

type plot struct {
	Width, Height, FrameWidth, FrameHeight int

	Heading string
	Panels  []panel
	Key     []text
}

// text is a cell of the key, or a line below it.
type text struct {
	At    image.Point
	Text  string
	Class string
}

type panel struct {
	Left           int
	XTitle, YTitle string
	XTicks, YTicks []tick
	Dots           []dot
	Front          string // a polyline
}

type dot struct {
	At      image.Point
	Class   string
	Title   string
	Label   string
	LabelAt image.Point
}

// Plot returns an SVG image of cycles against area and against energy, each with its Pareto front.
// The points of [Table.Front] are numbered in its order, from 1, and a key gives their settings.
func (t *Table) Plot() ([]byte, error) {
	page, err := template.New("plot").Parse(plotTemplate)
	if err != nil {
		return nil, err
	}
	means := t.means()
	labelled := t.labelled(means)
	p := plot{
		FrameWidth: frameWidth, FrameHeight: frameHeight, Heading: t.heading(),
		Panels: []panel{
			t.panel(80, "estimated area (mm²)", area, means, labelled),
			t.panel(580, "estimated energy (nJ)", energy, means, labelled),
		},
	}
	p.addKey(t.keyRows(means, labelled), t.CostSource)
	var out bytes.Buffer
	err = page.Execute(&out, p)
	return out.Bytes(), err
}

// labelled returns the points on any front. Those that only tie with one on [Table.Front] come last.
func (t *Table) labelled(means []batch.Result) []int {
	points := t.Front()
	byArea, byEnergy := front(means, area), front(means, energy)
	for _, point := range points {
		byArea[point], byEnergy[point] = false, false
	}
	for point := range means {
		if byArea[point] || byEnergy[point] {
			points = append(points, point)
		}
	}
	return points
}

func (t *Table) heading() string {
	heading := fmt.Sprintf("%d points, of which %d failed.", len(t.Points), len(t.Failures()))
	if t.Omitted != "" {
		heading = fmt.Sprintf("%d points. %s.", len(t.Points), t.Omitted)
	}
	if len(t.Programs) > 1 {
		heading += fmt.Sprintf(" Cycles and energy are geometric means over %d programs.", len(t.Programs))
	}
	return heading
}

func (t *Table) panel(left int, name string, costOf cost, means []batch.Result, labelled []int) panel {
	p := panel{Left: left, XTitle: name, YTitle: "cycles"}
	points, optimal := measured(means, costOf), front(means, costOf)
	if len(points) == 0 {
		return p
	}
	var costs, cycles []float64
	for _, point := range points {
		costs, cycles = append(costs, costOf(&means[point])), append(cycles, float64(means[point].Cycles))
	}
	across, up := newScale(costs, 0, frameWidth), newScale(cycles, frameHeight, 0)
	p.XTicks, p.YTicks, p.XTitle, p.YTitle = across.ticks(), up.ticks(), across.title(p.XTitle), up.title(p.YTitle)
	labels := map[int]string{}
	for i, point := range labelled {
		labels[point] = strconv.Itoa(i + 1)
	}
	var marked []dot
	var corners []image.Point
	for i, point := range points {
		d := dot{At: image.Pt(across.place(costs[i]), up.place(cycles[i])), Label: labels[point], Title: t.describe(point, &means[point])}
		switch {
		case optimal[point]:
			d.Class, corners = "optimal", append(corners, d.At)
		case d.Label != "":
			d.Class = "elsewhere"
		default:
			p.Dots = append(p.Dots, d)
			continue
		}
		marked = append(marked, d)
	}
	placeLabels(marked)
	p.Dots, p.Front = append(p.Dots, marked...), staircase(corners)
	return p
}

func staircase(corners []image.Point) string {
	var steps []string
	for i, corner := range corners {
		steps = append(steps, fmt.Sprintf("%d,%d %[1]d,%[3]d", corner.X, corners[max(i-1, 0)].Y, corner.Y))
	}
	return strings.Join(steps, " ")
}

// placeLabels gives each label the nearest free place, and tries first the side of the front that has no dots.
func placeLabels(dots []dot) {
	const (
		directions, rings = 12, 16
		ringWidth         = 12
	)
	boxAround := func(centre image.Point, width, height int) image.Rectangle {
		half := image.Pt(width/2+1, height/2+1)
		return image.Rectangle{Min: centre.Sub(half), Max: centre.Add(half)}
	}
	var taken []image.Rectangle
	for _, d := range dots {
		taken = append(taken, boxAround(d.At, 2*dotRadius, 2*dotRadius))
	}
	frame := image.Rect(0, 0, frameWidth, frameHeight)
	for i := range dots {
		d := &dots[i]
		for try := range directions * rings {
			distance := float64(dotRadius + ringWidth*(1+try/directions))
			angle := 2 * math.Pi * (3.0/8 + float64(try%directions)/directions)
			d.LabelAt = d.At.Add(image.Pt(int(distance*math.Cos(angle)), int(distance*math.Sin(angle))))
			box := boxAround(d.LabelAt, letterWidth*len(d.Label), lineHeight*2/3)
			if box.In(frame) && !slices.ContainsFunc(taken, box.Overlaps) {
				taken = append(taken, box)
				break
			}
		}
	}
}

func (t *Table) describe(point int, mean *batch.Result) string {
	var text strings.Builder
	for i, key := range t.Keys {
		fmt.Fprintf(&text, "%s=%s\n", key, t.Points[point].Values[i])
	}
	fmt.Fprintf(&text, "%d cycles, %.4g mm², %.5g nJ", mean.Cycles, mean.SquareMillimetres, mean.Nanojoules)
	return text.String()
}

func (t *Table) keyRows(means []batch.Result, labelled []int) [][]string {
	rows := [][]string{slices.Concat([]string{"", "cycles", "mm²", "nJ"}, t.Keys)}
	for i, point := range labelled {
		mean := means[point]
		rows = append(rows, slices.Concat([]string{
			strconv.Itoa(i + 1), strconv.FormatUint(mean.Cycles, 10),
			fmt.Sprintf("%.4g", mean.SquareMillimetres), fmt.Sprintf("%.5g", mean.Nanojoules),
		}, t.Points[point].Values))
	}
	return rows
}

// addKey sets rows as a table with the source of the costs below it, and makes room for both.
func (p *plot) addKey(rows [][]string, source string) {
	const gap, wordsPerLine = 14, 22
	left := keyLeft
	for column := range rows[0] {
		widest := 0
		for line, row := range rows {
			cell := text{At: image.Pt(left, keyTop+line*lineHeight), Text: row[column]}
			if line == 0 || column == 0 {
				cell.Class = "strong"
			}
			p.Key, widest = append(p.Key, cell), max(widest, utf8.RuneCountInString(cell.Text))
		}
		left += widest*letterWidth + gap
	}
	p.Width, p.Height = max(leastWidth, left), keyTop+(len(rows)+1)*lineHeight
	for words := range slices.Chunk(strings.Fields(source), wordsPerLine) {
		p.Key = append(p.Key, text{At: image.Pt(keyLeft, p.Height), Text: strings.Join(words, " "), Class: "small"})
		p.Height += lineHeight
	}
}
