package netlist

// Components gives each node of a graph the number of its strongly connected component.
type Components []int

// Joined reports whether a and b are one node or reach each other.
func (c Components) Joined(a, b int) bool { return c[a] == c[b] }

// FindCycles finds the cycles of cells that the given edges form.
func (n *Netlist) FindCycles(edges []Edge) Components {
	successors := make([][]int, len(n.Cells))
	for _, e := range edges {
		successors[e.From] = append(successors[e.From], int(e.To))
	}
	return FindComponents(successors)
}

// FindComponents finds the cycles of a graph, by Tarjan's algorithm. It runs for every
// loop of every candidate, where a library's maps of nodes took most of the time.
func FindComponents(successors [][]int) Components {
	components := make(Components, len(successors))
	reached := make([]int, len(successors)) // the least depth on the stack that each leads to, from 1
	done := len(successors) + 1
	var stack []int
	var visit func(node int)
	visit = func(node int) {
		stack = append(stack, node)
		depth := len(stack)
		reached[node] = depth
		for _, next := range successors[node] {
			if reached[next] == 0 {
				visit(next)
			}
			reached[node] = min(reached[node], reached[next])
		}
		if reached[node] == depth {
			for _, member := range stack[depth-1:] {
				components[member], reached[member] = node, done
			}
			stack = stack[:depth-1]
		}
	}
	for node := range successors {
		if reached[node] == 0 {
			visit(node)
		}
	}
	return components
}
