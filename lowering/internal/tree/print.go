package tree

import (
	"fmt"
	"strings"

	"github.com/weft/weft/ir"
)

// String returns a listing for people to read. Each operation stands in its own region,
// ahead of the first step that needs it.
func (t *Tree) String() string {
	p := &printer{uses: FindUses(t), printed: map[*Node]bool{}}
	p.linef(0, "kernel %s", t.Name)
	for _, input := range t.Inputs {
		if p.uses.Count(input.Node) > 0 {
			p.linef(1, "%s = input %s %s", nameOf(input.Node), input.Node.Type, input.Binding.Name)
		}
	}
	if tests := t.Guard.operands(); len(tests) > 0 {
		p.define(t.Top, tests...)
		p.linef(1, "host tests %s", namesOf(tests))
	}
	p.region(t.Top)
	p.linef(1, "return %s", namesOf(t.Results))
	return p.text.String()
}

type printer struct {
	text    strings.Builder
	uses    *Uses
	printed map[*Node]bool
}

func (p *printer) linef(depth int, format string, args ...any) {
	line := strings.Join(strings.Fields(fmt.Sprintf(format, args...)), " ")
	fmt.Fprintf(&p.text, "%s%s\n", strings.Repeat("  ", depth), line)
}

func nameOf(n *Node) string {
	switch {
	case n == nil:
		return "_"
	case n.Kind != Constant:
		return fmt.Sprintf("%%%d", n.ID)
	case n.Type.IsFloat():
		return fmt.Sprintf("%#x", n.Bits)
	case n.Type.Bits() == 1:
		return fmt.Sprint(n.Bits == 1)
	default:
		return fmt.Sprint(n.Type.Signed(n.Bits))
	}
}

func namesOf(nodes []*Node) string {
	names := make([]string, len(nodes))
	for i, n := range nodes {
		names[i] = nameOf(n)
	}
	return strings.Join(names, ", ")
}

func at(pos ir.Position) string {
	if pos.Line == 0 {
		return ""
	}
	return fmt.Sprintf("at %d:%d", pos.Line, pos.Column)
}

// define prints those of nodes that are region's operations, each after its operands.
func (p *printer) define(region *Region, nodes ...*Node) {
	for _, n := range nodes {
		if n == nil || n.Kind != Compute || n.Region != region || p.printed[n] {
			continue
		}
		p.printed[n] = true
		p.define(region, n.Args...)
		p.linef(region.depth+1, "%s = %s %s %s", nameOf(n), n.Operation, n.Flags, namesOf(n.Args))
	}
}

func (f Flags) String() string {
	var words []string
	for word, set := range []bool{f.NoSigned, f.NoUnsigned, f.Reassociate} {
		if set {
			words = append(words, []string{"nsw", "nuw", "reassoc"}[word])
		}
	}
	return strings.Join(words, " ")
}

func (p *printer) region(r *Region) {
	for _, step := range r.Steps {
		p.uses.Each(step, func(n *Node) { p.define(r, n) })
		switch {
		case step.Effect != nil:
			p.effect(step.Effect)
		case step.Branch != nil:
			p.branch(step.Branch, r.depth+1)
		default:
			p.loop(step.Loop, r.depth+1)
		}
		for _, n := range p.uses.Products(step) {
			word := map[Kind]string{Merge: "merge", Exit: "exit", Output: fmt.Sprint("output ", n.Bits, " of")}[n.Kind]
			p.linef(r.depth+1, "%s = %s %s", nameOf(n), word, namesOf(n.Args))
		}
	}
	p.define(r, p.uses.In(r)...)
}

func (p *printer) effect(n *Node) {
	what := fmt.Sprint(n.Action.Kind, " ", n.Type)
	switch {
	case n.IsCall():
		what = "call " + n.Action.Callee.Name
	case n.Action.Stack == Allocate:
		what = "allocate"
	case n.Action.Stack == Release:
		what = "release"
	case n.Action.Contract != nil && !n.IsPlain():
		what += fmt.Sprintf(" [%s]", n.Action.Contract)
	case n.Action.Speculation != ir.Certain:
		what += " " + n.Action.Speculation.String()
	}
	if n.Action.Vector.IsSet() {
		what += fmt.Sprint(" vector ", n.Action.Vector)
	}
	if n.Action.Joined {
		what += " joined"
	}
	p.linef(n.Region.depth+1, "%s = %s %s %s", nameOf(n), what, namesOf(n.Args), at(n.Pos))
}

func (p *printer) branch(b *Branch, depth int) {
	if b.Guard != nil {
		p.linef(depth, "guard %s", namesOf(b.Guard.operands()))
	} else {
		p.linef(depth, "if %s", nameOf(b.Condition))
	}
	p.region(b.Arms[1])
	if len(b.Arms[0].Steps)+len(p.uses.In(b.Arms[0])) > 0 {
		p.linef(depth, "else")
		p.region(b.Arms[0])
	}
}

func (p *printer) loop(l *Loop, depth int) {
	p.linef(depth, "loop %s", at(l.Pos))
	if c := l.Counter; c != nil {
		p.linef(depth+1, "%s = stream %s %s", nameOf(c), c.Operation, namesOf(c.Args))
	}
	for _, n := range p.uses.Carried(l) {
		p.linef(depth+1, "%s = carried %s %s", nameOf(n), n.Type, namesOf(n.Args))
	}
	p.region(l.Body)
	if l.Counter == nil {
		p.linef(depth+1, "repeat if %s", nameOf(l.Repeat))
	}
	if l.Ahead != nil {
		p.linef(depth+1, "lead by %d, real if %s", l.Ahead.Lead, nameOf(l.Ahead.Real))
	}
	if l.Watched != nil {
		p.linef(depth+1, "watch %s", namesOf(l.Watched))
	}
}
