package randnest

import "fmt"

func (g *generator) expression(depth int) string {
	if depth == 0 {
		return g.operand()
	}
	x, y := g.expression(depth-1), g.expression(g.IntN(depth))
	if g.float {
		// These shrink their operands, so that few values grow to infinity.
		return fmt.Sprintf(pick(g.dice, "(%s * (T)0.375 + %s / 4)", "((%s - %s) * (T)0.3)", "((%s + %s) * (T)0.4)"), x, y)
	}
	return fmt.Sprintf(pick(g.dice, "(T)(%s + %s)", "(T)(%s - %s)", "(T)(%s ^ %s)", "(T)(1u * %s * %s + 1)", "(T)(%s * 3u + %s / 2)"), x, y)
}

func (g *generator) operand() string {
	switch choice := g.IntN(12); {
	case choice == 0:
		return "(T)" + g.anyIndex().name
	case choice <= 2 && len(g.locals) > 0:
		return pick(g.dice, g.locals...)
	case choice == 3 && !g.float && g.oneIn(3):
		return fmt.Sprintf("(T)‹((unsigned char *)%s)[%s]›", pick(g.dice, "a", "b", "b"), g.shifted(g.anyIndex()))
	default:
		return g.load()
	}
}

func (g *generator) condition() string {
	switch g.IntN(6) {
	case 0:
		return fmt.Sprintf("%s %s %s", g.innerIndex(0).name, pick(g.dice, "!=", "!=", "==", "<"), g.innerIndex(1).name)
	case 1:
		return pick(g.dice, "w & 1", "n > 25", "m < 3")
	case 2:
		return fmt.Sprintf("idx[%s] %s", g.anyIndex().name, pick(g.dice, "& 1", "> 38", "> 40"))
	default:
		return fmt.Sprintf("%s < %s", g.load(), g.load())
	}
}

func (g *generator) anyIndex() index { return g.innerIndex(g.IntN(max(len(g.indices), 1))) }

func (g *generator) shifted(i index) string {
	if by := pick(g.dice, 0, 0, 1, 1, 2, 3); by > 0 {
		return fmt.Sprintf("%s + %d", i.name, by)
	}
	return i.name
}

// target returns an element to write.
func (g *generator) target() string {
	switch {
	case g.habit == wild:
		return g.anyElement(pick(g.dice, "a", "a", "b", "c"))
	case g.habit == loose && len(g.indices) > 1 && g.oneIn(3):
		// One loop leaves it in place, as in a product of matrices.
		return g.elementAt("a", "", g.indices[g.IntN(2)].name)
	case g.habit == loose:
		return g.orderlyElement("a", g.shifted)
	case g.habit == columns, len(g.indices) < 2:
		return g.elementAt("c", "", g.innerIndex(0).name)
	default:
		return g.orderlyElement("a", func(i index) string { return i.name + " + 1" })
	}
}

func (g *generator) load() string {
	array := pick(g.dice, "a", "b", "b", "b", "c", "c")
	switch {
	case g.habit == wavefront && len(g.indices) > 1 && g.oneIn(2):
		return "‹" + g.orderlyElement("a", g.shifted) + "›"
	case g.habit <= wavefront:
		array = "b"
	}
	if g.oneIn(3) && (array != "a" || g.habit == wild) {
		return "‹" + g.anyElement(array) + "›"
	}
	return "‹" + g.orderlyElement(array, g.shifted) + "›"
}

// orderlyElement has the indices of the outer two loops in its subscripts.
func (g *generator) orderlyElement(array string, subscript func(index) string) string {
	if len(g.indices) < 2 {
		return g.elementAt(array, "", subscript(g.innerIndex(0)))
	}
	row, column := g.indices[0], g.indices[1]
	if g.transposed {
		row, column = column, row
	}
	return g.elementAt(array, subscript(row), subscript(column))
}

func (g *generator) anyElement(array string) string {
	row, column := g.anyIndex(), g.anyIndex()
	subscripts := []string{g.shifted(column), g.shifted(column), "2", "idx[" + column.name + "]", column.top + " - " + column.name}
	if !column.long {
		subscripts = append(subscripts, "2 * "+g.shifted(column), column.name+" + "+row.name)
	}
	if row.long || g.oneIn(3) {
		return g.elementAt(array, "", pick(g.dice, subscripts...))
	}
	return g.elementAt(array, pick(g.dice, g.shifted(row), g.shifted(row), "idx["+row.name+"]"), pick(g.dice, subscripts...))
}

// elementAt takes "" for the first row.
func (g *generator) elementAt(array, row, column string) string {
	switch {
	case g.style == byRows && row == "":
		return fmt.Sprintf("r%s[0][%s]", array, column)
	case g.style == byRows:
		return fmt.Sprintf("r%s[%s][%s]", array, row, column)
	case g.style == inStruct:
		array = "s->" + array
	case array != "a" && g.oneIn(8):
		array = fmt.Sprintf("(grid + %d)", middle)
	}
	switch {
	case row == "":
		return fmt.Sprintf("%s[%s]", array, column)
	case g.style == byOffset:
		return fmt.Sprintf("(%s + (long)(%s) * w)[%s]", array, row, column)
	default:
		return fmt.Sprintf("%s[(%s) * %s + %s]", array, row, g.size("w"), column)
	}
}
