package tree

// Uses says which nodes of a tree are needed, and by what.
type Uses struct {
	counts  []int     // by node
	readers [][]*Node // by node
	// inRegion lists the needed nodes, except for those in products; see [Uses.Products].
	inRegion map[*Region][]*Node
	products map[Step][]*Node
	tests    bool // whether the guards' tests count
}

// FindUses looks at t as it is now.
func FindUses(t *Tree) *Uses { return findUses(t, true) }

// FindProgramUses is [FindUses] without the guards' tests.
func FindProgramUses(t *Tree) *Uses { return findUses(t, false) }

func findUses(t *Tree, tests bool) *Uses {
	u := &Uses{
		tests:    tests,
		counts:   make([]int, len(t.Nodes)),
		readers:  make([][]*Node, len(t.Nodes)),
		inRegion: map[*Region][]*Node{},
		products: map[Step][]*Node{},
	}
	u.useAll(t.Results)
	if tests {
		u.useAll(t.Guard.operands())
	}
	u.useSteps(t.Top)
	for _, n := range t.Nodes {
		if u.counts[n.ID] == 0 || n.Kind == Effect {
			continue
		}
		if step, ok := n.Producer(); ok {
			u.products[step] = append(u.products[step], n)
		} else {
			u.inRegion[n.Region] = append(u.inRegion[n.Region], n)
		}
	}
	return u
}

// Count returns how often n is used. A node that is newer than u has no uses.
func (u *Uses) Count(n *Node) int {
	if n.ID >= len(u.counts) {
		return 0
	}
	return u.counts[n.ID]
}

// Readers returns the needed nodes that have n as an operand. Results and the
// conditions of branches and loops are uses without a reader.
func (u *Uses) Readers(n *Node) []*Node { return u.readers[n.ID] }

// In returns the needed nodes of region that are neither effects nor products.
func (u *Uses) In(region *Region) []*Node { return u.inRegion[region] }

// Products returns the needed merges of a branch, exits of a loop or outputs of an effect.
func (u *Uses) Products(step Step) []*Node { return u.products[step] }

// Carried returns the needed values that loop passes from one iteration to the next.
func (u *Uses) Carried(loop *Loop) []*Node {
	var carried []*Node
	for _, n := range u.inRegion[loop.Body] {
		if n.Kind == Carried {
			carried = append(carried, n)
		}
	}
	return carried
}

func (u *Uses) useSteps(region *Region) {
	u.useAll(region.Checks())
	for _, step := range region.Steps {
		if u.tests || step.Branch == nil || step.Branch.Guard == nil {
			for _, n := range step.Operands() {
				u.use(n, step.Effect)
			}
		}
		for _, inner := range step.Regions() {
			u.useSteps(inner)
		}
	}
}

func (u *Uses) useAll(nodes []*Node) {
	for _, n := range nodes {
		u.use(n, nil)
	}
}

func (u *Uses) use(n, reader *Node) {
	if n == nil {
		return
	}
	u.counts[n.ID]++
	if reader != nil {
		u.readers[n.ID] = append(u.readers[n.ID], reader)
	}
	if u.counts[n.ID] > 1 || n.Kind == Effect {
		return
	}
	for _, arg := range n.Args {
		u.use(arg, n)
	}
}

// Operands returns the nodes that s itself needs, apart from its regions and products.
func (s Step) Operands() []*Node {
	switch {
	case s.Effect != nil:
		return s.Effect.Args
	case s.Branch != nil:
		return append(s.Branch.Guard.operands(), s.Branch.Condition)
	case s.Loop.Ahead != nil:
		return []*Node{s.Loop.Repeat, s.Loop.Ahead.Real}
	default:
		return append([]*Node{s.Loop.Repeat}, s.Loop.Watched...)
	}
}

func (g *Guard) operands() []*Node {
	if g == nil {
		return nil
	}
	operands := append([]*Node(nil), g.Tests...)
	for _, table := range g.Tables {
		operands = append(operands, table.operands()...)
	}
	return operands
}

// Each calls visit for each use that step, its products and all inside it make.
func (u *Uses) Each(step Step, visit func(*Node)) {
	visitAll := func(nodes []*Node) {
		for _, n := range nodes {
			if n != nil {
				visit(n)
			}
		}
	}
	visitAll(step.Operands())
	for _, product := range u.products[step] {
		visitAll(product.Args)
	}
	for _, region := range step.Regions() {
		for _, n := range u.inRegion[region] {
			visitAll(n.Args)
		}
		for _, inner := range region.Steps {
			u.Each(inner, visit)
		}
	}
}
