package randnest

import (
	"fmt"
	"strings"
)

// style is how a kernel reaches its arrays.
type style int

const (
	flat     style = iota // a[i*w + j]
	byOffset              // (a + i*w)[j], as with an array of variable length
	inStruct              // s->a[i*s->w + j]
	byRows                // ra[i][j]
)

// habit is which elements a kernel reads and writes. Left to chance, few loops could be widened.
type habit int

const (
	independent habit = iota // each iteration of the outer loop has elements of its own to write
	columns                  // a nest of two loops adds each column up
	wavefront                // a nest of two loops writes a's elements and reads their neighbours
	loose                    // it writes only a, and mostly in order
	wild                     // anything
)

// index is the variable of a loop. It lies from 0 to top.
type index struct {
	name, top string
	long      bool // top is len, and not one of the sizes up to 48
}

type generator struct {
	dice
	float bool
	style style
	habit habit
	// transposed makes the outer index the column.
	transposed bool
	// hasUnsigned says that an index is an unsigned int, which must not meet a negative stride.
	hasUnsigned bool

	text    strings.Builder
	depth   int
	indices []index
	locals  []string // of type T, in scope
	names   int
}

func newGenerator(d dice, element string) *generator {
	return &generator{
		dice: d, float: element == "float" || element == "double",
		style: pick(d, flat, flat, flat, byOffset, inStruct, byRows), depth: 1,
		habit: pick(d, independent, independent, independent, columns, wavefront, wavefront, loose, loose, wild), transposed: d.oneIn(4),
	}
}

func (g *generator) line(format string, args ...any) {
	fmt.Fprintf(&g.text, "%s%s\n", strings.Repeat("    ", g.depth), fmt.Sprintf(format, args...))
}

// block writes a statement with a body, whose variables end with it.
func (g *generator) block(head string, body func()) {
	g.line("%s {", head)
	indices, locals := g.indices, g.locals
	g.depth++
	body()
	g.depth--
	g.indices, g.locals = indices, locals
	g.line("}")
}

func (g *generator) fresh(prefix string) string {
	g.names++
	return fmt.Sprint(prefix, g.names)
}

func (g *generator) size(name string) string {
	if g.style == inStruct {
		return "s->" + name
	}
	return name
}

func (g *generator) kernel() string {
	nests := func() {
		if g.habit == wavefront || g.habit == columns {
			g.nest(2)
			return
		}
		for range pick(g.dice, 1, 1, 1, 2) {
			g.nest(pick(g.dice, 1, 1, 2, 2, 2, 3, 3))
		}
	}
	if g.oneIn(6) {
		g.block("for (int step = 0; step < 2 + n % 2; step++)", func() {
			nests()
			g.line("%s", g.exchange())
		})
	} else {
		nests()
	}
	return g.text.String()
}

// exchange swaps or rotates the arrays.
func (g *generator) exchange() string {
	switch g.style {
	case inStruct:
		return "T *old = s->a; s->a = s->b; s->b = old;"
	case byRows:
		return "T **old = ra; ra = rb; rb = old;"
	default:
		return pick(g.dice, "T *old = a; a = b; b = old;", "T *old = a; a = b; b = c; c = old;", "if (idx[step] & 1) b = a;", "a++;")
	}
}

// nest writes a loop with so many levels, and what comes before and after it.
func (g *generator) nest(levels int) {
	var carry recurrence
	if g.oneIn(2) && (levels == 1 && g.habit != wavefront || g.oneIn(4)) && !g.wantsPerfectNest() {
		carry = g.recurrence()
	}
	head, own := g.loopHead(levels)
	g.block(head, func() {
		g.indices = append(g.indices, own)
		if levels == 1 {
			g.innermost(carry.update == nil)
		} else {
			g.outerBody(levels)
		}
		if carry.update != nil {
			carry.update()
		}
		if g.oneIn(40) {
			g.line("if (idx[%s + 3] == 0) break;", own.name)
		}
	})
	if carry.update != nil {
		g.keep(carry.name)
	}
}

// wantsPerfectNest reports whether the loops would gain by changing places.
func (g *generator) wantsPerfectNest() bool {
	return g.habit == columns || (g.habit == independent && g.transposed)
}

func (g *generator) outerBody(levels int) {
	if g.wantsPerfectNest() || (g.habit <= wavefront && !g.oneIn(3)) {
		g.nest(levels - 1)
		return
	}
	if g.oneIn(5) {
		g.statement()
	}
	if g.oneIn(5) {
		g.declare(g.load())
	}
	if g.oneIn(10) {
		g.block("if ("+g.condition()+")", func() { g.nest(levels - 1) })
	} else {
		g.nest(levels - 1)
	}
	if g.oneIn(8) {
		g.nest(1)
	}
	if g.oneIn(6) {
		g.statement()
	}
}

func (g *generator) innermost(needsStatement bool) {
	if g.habit == wavefront {
		g.relax()
	}
	if g.habit == columns {
		g.line("«%s› += %s;", g.target(), g.expression(1))
	}
	count := pick(g.dice, 0, 0, 0, 0, 1, 2)
	if g.habit == wavefront || g.habit == columns {
		count /= 2
	} else if needsStatement {
		count = max(count, 1)
	}
	for range count {
		g.statement()
	}
}

// loopHead returns the head of a loop that holds levels-1 more.
func (g *generator) loopHead(levels int) (string, index) {
	own := index{name: g.fresh("i"), top: g.size("m")}
	switch outer := len(g.indices); {
	case outer == 0 && levels == 1:
		own.top, own.long = g.size("len"), true
	case outer == 0:
		own.top = g.size("n")
	case outer == 2 && !g.oneIn(3), g.oneIn(12):
		own.top = fmt.Sprint(g.between(2, 5))
	case outer == 2:
		own.top = g.size("n") + " / 4"
	case g.oneIn(10):
		own.top = fmt.Sprint(g.between(17, 40))
	}
	kind := pick(g.dice, "int", "int", "int", "int", "long", "size_t", "unsigned")
	forms := []string{"TYPE I = 0; I < TOP; I++"}
	if g.oneIn(3) && (g.habit != wavefront || g.oneIn(2)) {
		forms = []string{
			"TYPE I = 1; I < TOP; I++", "TYPE I = 0; I != TOP; I++", "TYPE I = 0; I <= TOP; I++", "TYPE I = TOP; I-- > 0;",
			"TYPE I = 0; I < TOP; I += 2", "TYPE I = 1; I <= TOP; I += 3", "int I = TOP; I >= 0; I -= 2", "int I = TOP - 1; I >= 0; I--",
			"TYPE I = 0; I < TOP; I += 1 + (w & 3)", "short I = 0; I < TOP; I++",
		}
	}
	switch {
	case len(g.indices) > 0 && (g.oneIn(9) || g.habit == independent && g.oneIn(5)):
		own.top = "48"
		forms = []string{
			"TYPE I = 0; I < OUTER; I++", "TYPE I = OUTER + 1; I < m; I++", "TYPE I = 0; I <= OUTER; I++",
			"TYPE I = idx[OUTER] / 4; I < idx[OUTER + 1]; I++",
		}
	case !own.long && g.oneIn(16):
		// Every 23rd of idx is 0.
		own.top, forms = "22", []string{"TYPE I = 0; idx[I]; I++"}
	}
	g.hasUnsigned = g.hasUnsigned || kind == "unsigned"
	fill := strings.NewReplacer("TYPE", kind, "TOP", own.top, "OUTER", g.innerIndex(0).name, "I", own.name)
	return "for (" + fill.Replace(pick(g.dice, forms...)) + ")", own
}

// innerIndex returns the index of the loop so many levels out from the innermost, or else a constant.
func (g *generator) innerIndex(out int) index {
	if out >= len(g.indices) {
		return index{name: "0", top: "0"}
	}
	return g.indices[len(g.indices)-1-out]
}
