package check

// subtype is a primitive type, or a type declared with <:.
type subtype struct {
	parent *subtype
	depth  int
}

// domain is a union of subtypes.
type domain map[*subtype]bool

func (d domain) contains(s *subtype) bool {
	for ; s != nil; s = s.parent {
		if d[s] {
			return true
		}
	}
	return false
}

func (d domain) covers(other domain) bool {
	for s := range other {
		if !d.contains(s) {
			return false
		}
	}
	return true
}

func (d domain) intersect(other domain) domain {
	common := domain{}
	for _, pair := range [][2]domain{{d, other}, {other, d}} {
		for s := range pair[0] {
			if pair[1].contains(s) {
				common[s] = true
			}
		}
	}
	return common
}

// use is an argument of a positive atom or of the head.
type use struct {
	node   *node
	column *namedType
	scope  *scope
}

// eachVariable visits the variables that u puts directly in a column, or in a
// field of a record there.
func (u use) eachVariable(visit func(*node, *namedType)) {
	switch {
	case u.node.kind == variableNode && len(u.column.members) > 0:
		visit(u.node, u.column)
	case u.node.kind == structureNode && u.node.shape != nil && len(u.node.shape.fields) == len(u.node.args):
		for i, field := range u.node.args {
			use{node: field, column: u.node.shape.fields[i]}.eachVariable(visit)
		}
	}
}

// checkSubtypes gives each variable the values common to the columns that bind
// it, and requires the head's columns to hold them all. Constants and computed
// values suit every subtype.
func (c *checker) checkSubtypes(body, head []use) {
	narrowest := map[*variable]*namedType{}
	for _, u := range body {
		u.eachVariable(func(n *node, column *namedType) {
			if v := n.variable.root(); v.scope == u.scope {
				narrowest[v] = c.narrow(n, narrowest[v], column)
			}
		})
	}
	for _, u := range head {
		u.eachVariable(func(n *node, column *namedType) {
			if t := narrowest[n.variable.root()]; t != nil && !column.members.covers(t.members) {
				c.fail(n.pos, "type error: %s has type %s, which is not a subtype of %s", n.text, t.name, column.name)
			}
		})
	}
}

func (c *checker) narrow(n *node, known, column *namedType) *namedType {
	switch {
	case known == nil || known.members.covers(column.members):
		return column
	case column.members.covers(known.members):
		return known
	}
	common := known.members.intersect(column.members)
	if len(common) == 0 {
		c.fail(n.pos, "type error: %s cannot have both type %s and type %s", n.text, known.name, column.name)
	}
	return &namedType{name: known.name + " and " + column.name, members: common}
}
