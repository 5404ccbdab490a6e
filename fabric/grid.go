package fabric

import (
	"fmt"
	"slices"

	"github.com/weft/weft/internal/suggest"
	"github.com/weft/weft/internal/yamltree"
	"github.com/weft/weft/ir"
)

// cell is a place in a grid.
type cell struct{ row, col int }

// region is a set of cells.
type region func(cell) bool

func everywhere(cell) bool { return true }

func (b *builder) buildGrid() {
	grid := &b.fabric.origin
	b.refuse(b.root, explicitKeys...)
	b.require(b.root, "rows", "cols")
	b.numbers(b.root,
		setting{key: "rows", value: &grid.rows, min: 1, max: MaxNodes},
		setting{key: "cols", value: &grid.cols, min: 1, max: MaxNodes})
	if b.err != nil {
		return
	}
	if grid.rows*grid.cols > MaxNodes {
		b.fail(ir.Errorf(b.root.Get("rows").Pos, "a grid of %d×%d has more than %d nodes", grid.rows, grid.cols, MaxNodes))
		return
	}
	b.placePEs()
	b.linkNeighbours()
}

func (b *builder) cellOf(node int) cell {
	cols := b.fabric.origin.cols
	return cell{row: node / cols, col: node % cols}
}

// placePEs gives each cell the last kind that claims it, or else the base PE.
func (b *builder) placePEs() {
	f := b.fabric
	base := b.basePE()
	f.Nodes = slices.Repeat([]Node{base}, f.origin.rows*f.origin.cols)
	for _, k := range b.kinds(base) {
		if k.keys.Get("at") == nil {
			b.fail(ir.Errorf(k.keys.Pos, "the kind %q is placed nowhere", k.name).WithRemedy("%s", b.placementRemedy(k)))
			return
		}
		claims := b.region(k.keys.Get("at"))
		for i := range f.Nodes {
			if claims(b.cellOf(i)) {
				f.Nodes[i] = k.pe
			}
		}
	}
	hasPort := everywhere
	if ports := b.root.Get("ports"); ports != nil {
		hasPort = b.region(ports)
	}
	for i := range f.Nodes {
		at := b.cellOf(i)
		f.Nodes[i] = finish(f.Nodes[i], fmt.Sprintf("r%dc%d", at.row, at.col))
		f.Nodes[i].MemoryPort = hasPort(at)
	}
}

// placementRemedy allows for a kind that a misspelt override has just created.
func (b *builder) placementRemedy(k kind) string {
	others := slices.DeleteFunc(b.root.Get("kinds").Keys(), func(name string) bool { return name == k.name })
	if len(others) == 0 || k.keys.Pos.Line != 0 {
		return `give it an "at" key`
	}
	return suggest.Instead(k.name, others)
}

// linkNeighbours adds each node's links to the east, south, west and north.
func (b *builder) linkNeighbours() {
	grid := &b.fabric.origin
	pos := b.root.Get("rows").Pos
	for node := range b.fabric.Nodes {
		from := b.cellOf(node)
		for _, step := range []cell{{0, 1}, {1, 0}, {0, -1}, {-1, 0}} {
			row, hasRow := grid.wrap(from.row+step.row, grid.rows)
			col, hasCol := grid.wrap(from.col+step.col, grid.cols)
			if hasRow && hasCol {
				b.connect(pos, NodeID(node), NodeID(row*grid.cols+col), b.links)
			}
		}
	}
}

// wrap maps an index into a dimension. The ends of a dimension below three are
// neighbours already.
func (o *origin) wrap(index, size int) (int, bool) {
	if o.topology == torus && size > 2 {
		return (index + size) % size, true
	}
	return index, index >= 0 && index < size
}

// region reads a placement: a word, or a map of conditions that must all hold.
func (b *builder) region(v *yamltree.Value) region {
	if v.Shape == yamltree.Scalar {
		regions := []region{everywhere, b.onEdges(sideNames), checkerboard(0), func(cell) bool { return false }}
		return regions[b.choice(v, "placement", "all", "edges", "checkerboard", "none")]
	}
	b.allow(v, "rows", "cols", "edges", "checkerboard", "positions")
	var conditions []region
	for _, field := range b.fields(v) {
		conditions = append(conditions, b.condition(field))
	}
	return func(at cell) bool {
		return !slices.ContainsFunc(conditions, func(holds region) bool { return !holds(at) })
	}
}

func (b *builder) condition(field yamltree.Field) region {
	grid := &b.fabric.origin
	switch field.Key {
	case "rows":
		rows := b.lines(field.Value, "row", grid.rows)
		return func(at cell) bool { return rows[at.row] }
	case "cols":
		cols := b.lines(field.Value, "column", grid.cols)
		return func(at cell) bool { return cols[at.col] }
	case "edges":
		var sides []string
		for _, item := range b.items(field.Value) {
			sides = append(sides, sideNames[b.choice(item, "edge", sideNames...)])
		}
		return b.onEdges(slices.Compact(slices.Sorted(slices.Values(sides))))
	case "checkerboard":
		return checkerboard(b.choice(field.Value, "parity", parityNames...))
	default:
		return b.positions(field.Value)
	}
}

var (
	sideNames   = []string{"left", "right", "top", "bottom"}
	parityNames = []string{"even", "odd"}
)

func checkerboard(parity int) region {
	return func(at cell) bool { return (at.row+at.col)%2 == parity }
}

func (b *builder) onEdges(sides []string) region {
	grid := &b.fabric.origin
	return func(at cell) bool {
		return at.col == 0 && slices.Contains(sides, "left") ||
			at.col == grid.cols-1 && slices.Contains(sides, "right") ||
			at.row == 0 && slices.Contains(sides, "top") ||
			at.row == grid.rows-1 && slices.Contains(sides, "bottom")
	}
}

// lines reads a set of rows or columns: a parity, or a list of indices.
func (b *builder) lines(v *yamltree.Value, what string, size int) []bool {
	chosen := make([]bool, size)
	if parity := slices.Index(parityNames, v.Text); parity >= 0 {
		for i := parity; i < size; i += 2 {
			chosen[i] = true
		}
		return chosen
	}
	for _, item := range b.items(v) {
		chosen[b.index(item, what, size)] = true
	}
	return chosen
}

// index reads a row or column. Negative ones count from the end.
func (b *builder) index(v *yamltree.Value, what string, size int) int {
	index := 0
	b.number(v, setting{key: "the " + what, value: &index, min: -size, max: size - 1})
	return (index + size) % size
}

func (b *builder) positions(v *yamltree.Value) region {
	grid := &b.fabric.origin
	chosen := map[cell]bool{}
	for _, item := range b.items(v) {
		if len(item.Items) != 2 {
			b.fail(ir.Errorf(item.Pos, "expected a position, [row, column]"))
			break
		}
		row := b.index(item.Items[0], "row", grid.rows)
		col := b.index(item.Items[1], "column", grid.cols)
		chosen[cell{row, col}] = true
	}
	return func(at cell) bool { return chosen[at] }
}
