package emit

import (
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/lowering/internal/tree"
)

// hostBuilder writes the host code of a kernel.
type hostBuilder struct {
	ir.Host
	// registers holds the nodes whose values the steps so far are sure to have
	// computed, in the order of held.
	registers map[*tree.Node]ir.Register
	held      []*tree.Node
	literals  map[ir.Binding]ir.Register
}

func newHostBuilder() *hostBuilder {
	return &hostBuilder{registers: map[*tree.Node]ir.Register{}, literals: map[ir.Binding]ir.Register{}}
}

func (h *hostBuilder) declare(binding ir.Binding) ir.Register {
	h.Registers = append(h.Registers, binding)
	return ir.Register(len(h.Registers) - 1)
}

func (h *hostBuilder) temporary(t arith.Type) ir.Register {
	return h.declare(ir.Binding{Kind: ir.Temporary, Type: t})
}

func (h *hostBuilder) literal(t arith.Type, word uint64) ir.Register {
	binding := ir.Binding{Kind: ir.Literal, Type: t, Value: word}
	if _, ok := h.literals[binding]; !ok {
		h.literals[binding] = h.declare(binding)
	}
	return h.literals[binding]
}

func (h *hostBuilder) holds(n *tree.Node) bool {
	_, ok := h.registers[n]
	return ok
}

func (h *hostBuilder) hold(n *tree.Node, register ir.Register) {
	h.registers[n] = register
	h.held = append(h.held, n)
}

// reserve gives each node a register, which the caller must fill.
func (h *hostBuilder) reserve(nodes ...*tree.Node) []ir.Register {
	var registers []ir.Register
	for _, n := range nodes {
		h.hold(n, h.temporary(n.Type))
		registers = append(registers, h.registers[n])
	}
	return registers
}

// scoped runs write, whose steps may be skipped at run time, and then forgets what
// they computed.
func (h *hostBuilder) scoped(write func()) {
	mark := len(h.held)
	write()
	for _, n := range h.held[mark:] {
		delete(h.registers, n)
	}
	h.held = h.held[:mark]
}

// registerOf returns the register that holds n, after any steps that compute it.
func (h *hostBuilder) registerOf(n *tree.Node) ir.Register {
	switch {
	case n.Kind == tree.Constant:
		return h.literal(n.Type, n.Bits)
	case !h.holds(n):
		args := h.registersOf(n.Args)
		h.compute(h.reserve(n)[0], n.Operation, args...)
	}
	return h.registers[n]
}

func (h *hostBuilder) registersOf(nodes []*tree.Node) []ir.Register {
	var registers []ir.Register
	for _, n := range nodes {
		registers = append(registers, h.registerOf(n))
	}
	return registers
}

// add appends a step and returns its number.
func (h *hostBuilder) add(step ir.Step) int {
	h.Steps = append(h.Steps, step)
	return len(h.Steps) - 1
}

func (h *hostBuilder) compute(result ir.Register, operation arith.Operation, args ...ir.Register) {
	h.add(ir.Step{Kind: ir.ComputeStep, Operation: operation, Args: args, Results: []ir.Register{result}})
}

// move copies nodes to registers, all at once. It skips nil nodes.
func (h *hostBuilder) move(to []ir.Register, from []*tree.Node) {
	step := ir.Step{Kind: ir.MoveStep}
	for i, n := range from {
		if n != nil {
			step.Args, step.Results = append(step.Args, h.registerOf(n)), append(step.Results, to[i])
		}
	}
	if len(step.Args) > 0 {
		h.add(step)
	}
}

func (h *hostBuilder) copy(to, from ir.Register) {
	h.add(ir.Step{Kind: ir.MoveStep, Args: []ir.Register{from}, Results: []ir.Register{to}})
}

func (h *hostBuilder) branch(condition ir.Register, target int) int {
	return h.add(ir.Step{Kind: ir.BranchStep, Args: []ir.Register{condition}, Target: target})
}

// land makes an earlier jump or branch lead to the next step.
func (h *hostBuilder) land(step int) { h.Steps[step].Target = len(h.Steps) }

// require writes steps that go on if test holds, and returns the branches that they take
// otherwise. They compute no more of it than decides the matter.
func (h *hostBuilder) require(test *tree.Node) (failures []int) {
	switch {
	case test.Is(arith.And):
		return append(h.require(test.Args[0]), h.require(test.Args[1])...)
	case test.Is(arith.Or):
		suffices := h.branch(h.registerOf(test.Args[0]), 0)
		h.scoped(func() { failures = h.require(test.Args[1]) })
		h.land(suffices)
		return failures
	}
	failed := h.temporary(arith.I1)
	if test.Kind == tree.Compute && test.Operation.Op.ComparesIntegers() {
		opposite := arith.Operation{Op: tree.Negated(test.Operation.Op), Type: test.Operation.Type}
		h.compute(failed, opposite, h.registersOf(test.Args)...)
	} else {
		h.compute(failed, arith.Operation{Op: arith.Xor, Type: arith.I1}, h.registerOf(test), h.literal(arith.I1, 1))
	}
	return []int{h.branch(failed, 0)}
}
