package check

import (
	"fmt"
	"strings"

	"github.com/weft/weft/engine/internal/program"
)

// project replaces an atom by one without wildcards or structures. It returns a
// helper relation that holds the remaining parts of each matching tuple, and the
// terms that the atom has in those places.
func (c *checker) project(g goal) (*program.Relation, []*node) {
	p := projection{lowering: c.newLowering(g.pos)}
	p.key.WriteString(g.relation.Name)
	args := p.parts(g.args)
	helper := c.projections[p.key.String()]
	if helper == nil {
		helper = c.helper(g.relation.Relation, "projection", p.columnsFor(p.kept))
		c.projections[p.key.String()] = helper
		p.require(&program.Atom{Pos: g.pos, Relation: g.relation.Relation, Args: args})
		p.emit(helper, p.kept)
	}
	return helper, p.leaves
}

// projection builds the rule for such a helper relation.
type projection struct {
	*lowering
	key    strings.Builder // equal for atoms that can share the helper
	leaves []*node
	kept   []program.Expr // a variable for each leaf
}

func (p *projection) parts(nodes []*node) []program.Expr {
	args := make([]program.Expr, len(nodes))
	for i, n := range nodes {
		switch n = n.withoutCasts(); n.kind {
		case wildcardNode:
			p.key.WriteString(" _")
			args[i] = program.Any
		case structureNode:
			fmt.Fprintf(&p.key, " %d", n.shape.ID)
			whole := p.fresh("", program.Record)
			p.require(&program.Match{Record: whole, Shape: n.shape.Shape, Fields: p.parts(n.args)})
			args[i] = whole
		default:
			p.key.WriteString(" x")
			args[i] = p.fresh("", n.class.settled())
			p.leaves, p.kept = append(p.leaves, n), append(p.kept, args[i])
		}
	}
	return args
}
