package randnest

import "fmt"

func (g *generator) declare(value string) string {
	name := g.fresh("x")
	g.line("T %s = %s;", name, value)
	g.locals = append(g.locals, name)
	return name
}

func (g *generator) statement() {
	switch g.IntN(10) {
	case 0:
		g.block("if ("+g.condition()+")", g.assignment)
	case 1:
		g.block("if ("+g.condition()+")", g.assignment)
		g.block("else", g.assignment)
	case 2:
		// The second access may find what the first one left, or overwrite it.
		target := g.target()
		g.line("«%s› = %s;", target, g.expression(1))
		g.assignment()
		g.line("«%s› %s %s;", target, pick(g.dice, "=", "+="), g.expression(1))
	default:
		g.assignment()
	}
}

func (g *generator) assignment() {
	g.line("«%s› %s %s;", g.target(), pick(g.dice, "=", "=", "+=", "+=", "-="), g.expression(g.between(1, 2)))
}

// relax sets an element from the one before it, and from a neighbour in another row.
func (g *generator) relax() {
	neighbour := func(down, right int) string {
		shifts := map[index]int{g.indices[0]: down, g.indices[1]: right}
		return "‹" + g.orderlyElement("a", func(i index) string { return fmt.Sprintf("%s + %d", i.name, shifts[i]) }) + "›"
	}
	other := pick(g.dice, neighbour(0, 1), neighbour(0, 2), neighbour(0, 2), neighbour(0, 3), neighbour(0, 4), neighbour(2, 0))
	g.line("«%s› = %s / 3 + %s / 2 + %s;", g.target(), neighbour(1, 0), other, g.operand())
}

// keep makes a value show in the output.
func (g *generator) keep(value string) {
	if len(g.indices) > 0 && !g.oneIn(3) {
		g.line("«%s› = %s;", g.target(), value)
	} else {
		g.line("total += %s;", value)
	}
}

// recurrence is a variable that a loop passes from one iteration to the next.
type recurrence struct {
	name   string
	update func()
}

// recurrence declares a variable ahead of a loop.
func (g *generator) recurrence() recurrence {
	if g.oneIn(6) {
		return g.alignment()
	}
	if g.habit >= loose && g.oneIn(4) {
		return g.cursor()
	}
	name, visible := g.fresh("r"), g.oneIn(4)
	g.line("T %s = %s;", name, pick(g.dice, "0", "3", g.load()))
	if visible {
		g.locals = append(g.locals, name)
	}
	updates := []string{"%[1]s += %[2]s;", "%[1]s += %[2]s;", "%[1]s -= %[2]s;", "%[1]s = %[2]s;", "%[1]s = %[2]s - %[1]s;"}
	if !g.float {
		updates = append(updates,
			"%[1]s ^= %[2]s;", "%[1]s = %[1]s * 31u + %[2]s;", "%[1]s = (%[1]s + %[2]s) * 5u - 1;", "%[1]s *= %[2]s | 1u;",
			"{ T v = %[2]s; if (v > %[1]s) %[1]s = v; }", "{ T v = %[2]s; if (v < %[1]s) %[1]s = v; }")
	}
	return recurrence{name, func() {
		update := pick(g.dice, updates...)
		for range pick(g.dice, 1, 1, 2) {
			step := func() { g.line(update, name, g.expression(1)) }
			if g.oneIn(4) {
				g.block("if ("+g.condition()+")", step)
			} else {
				step()
			}
		}
		if visible {
			g.line("«%s› = %s;", g.target(), name)
		}
	}}
}

// alignment is the recurrence of an edit distance. Its signed sums stay small.
func (g *generator) alignment() recurrence {
	name := g.fresh("r")
	g.line("int %s = n;", name)
	return recurrence{"(T)(" + name + " & 127)", func() {
		at, other := g.innerIndex(0).name, g.fresh("v")
		g.line("int %s = idx[%s] + (%s) * 9;", other, at, g.condition())
		g.line("%s += %s;", name, pick(g.dice, "1", "-2", "idx["+at+" + 1] - 20"))
		g.line("if (%[1]s %[3]s %[2]s) %[2]s = %[1]s;", other, name, pick(g.dice, "<", ">"))
		g.line("«%s› = %s & 127;", g.target(), name)
	}}
}

// cursor is a pointer that moves on in some iterations or in all.
func (g *generator) cursor() recurrence {
	name := g.fresh("p")
	g.line("T *%s = %s, *%[1]s_start = %[1]s;", name, pick(g.dice, "a", "c"))
	return recurrence{fmt.Sprintf("(T)(%s - %[1]s_start)", name), func() {
		step := func() { g.line("«%s[0]› = %s; %[1]s++;", name, g.expression(1)) }
		if g.oneIn(2) {
			g.block("if ("+g.condition()+")", step)
		} else {
			step()
		}
	}}
}
