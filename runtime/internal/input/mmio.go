package input

import (
	"slices"

	"github.com/weft/weft/internal/yamltree"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
)

// pointer is a host register, or a parameter or an actor of one graph.
type pointer struct {
	graph int // inHost for a register
	kind  ir.InputKind
	index uint64
}

const inHost = -1

func registerPointer(r ir.Register) pointer { return pointer{graph: inHost, index: uint64(r)} }

func inputPointer(graph int, in ir.Input) pointer {
	if in.IsToken() {
		return pointer{graph, ir.Token, uint64(in.Actor)}
	}
	return pointer{graph, in.Kind, in.Value}
}

// derivations lists, for each pointer, those that are computed from it.
type derivations map[pointer][]pointer

func (d derivations) add(from, to pointer) { d[from] = append(d[from], to) }

// BindAccesses returns k with each volatile access bound to MMIO whose address is
// computed from an argument or a global that the file makes a device.
func (f *File) BindAccesses(k *ir.Kernel) *ir.Kernel {
	if !f.hasDevices() {
		return k
	}
	d := derivations{}
	d.addHost(k)
	for index, g := range k.Graphs {
		d.addGraph(index, g)
	}
	toDevice := d.closure(f.deviceRegisters(&k.Host))

	bound := &ir.Kernel{Host: k.Host}
	for index, g := range k.Graphs {
		own := *g
		own.Actors = slices.Clone(g.Actors)
		for id := range own.Actors {
			actor := &own.Actors[id]
			atomic, _ := ir.AccessOf(actor.Contract)
			isVolatile := atomic.Volatile || actor.Contract == ir.Plain{Volatile: true}
			if isVolatile && toDevice[inputPointer(index, actor.Inputs[0])] {
				actor.MMIO = true
			}
		}
		bound.Graphs = append(bound.Graphs, &own)
	}
	return bound
}

func (f *File) deviceRegisters(host *ir.Host) []pointer {
	isDevice := map[string]bool{}
	for _, o := range f.objects {
		isDevice[o.name] = o.device != nil
	}
	var registers []pointer
	for r, binding := range host.Registers {
		name := binding.Name
		if binding.Kind == ir.Argument {
			name = objectNamedBy(f.arguments.Get(name))
		}
		if (binding.Kind == ir.Argument || binding.Kind == ir.Symbol) && binding.Type == arith.Ptr && isDevice[name] {
			registers = append(registers, registerPointer(ir.Register(r)))
		}
	}
	return registers
}

func objectNamedBy(argument *yamltree.Value) string {
	if name := argument.Get("object"); name != nil {
		return name.Text
	}
	if argument == nil {
		return ""
	}
	return argument.Text
}

func (d derivations) addHost(k *ir.Kernel) {
	for _, step := range k.Host.Steps {
		for i, arg := range step.Args {
			switch from := registerPointer(arg); {
			case step.Kind == ir.LaunchStep:
				d.add(from, inputPointer(step.Target, ir.FromParam(i)))
			case step.Kind == ir.MoveStep:
				d.add(from, registerPointer(step.Results[i]))
			case step.Kind == ir.ComputeStep && step.Operation.Result() == arith.Ptr:
				d.add(from, registerPointer(step.Results[0]))
			}
		}
		if step.Kind != ir.LaunchStep {
			continue
		}
		for i, result := range k.Graphs[step.Target].Results {
			d.add(inputPointer(step.Target, result.From), registerPointer(step.Results[i]))
		}
	}
}

func (d derivations) addGraph(index int, g *ir.Graph) {
	for id := range g.Actors {
		actor := &g.Actors[id]
		if actor.Type != arith.Ptr || actor.Kind.AccessesMemory() {
			continue
		}
		for i, t := range actor.InputTypes() {
			if t == arith.Ptr {
				d.add(inputPointer(index, actor.Inputs[i]), inputPointer(index, ir.Output(ir.ActorID(id), 0)))
			}
		}
	}
}

// closure returns pending and all that is computed from it.
func (d derivations) closure(pending []pointer) map[pointer]bool {
	reached := map[pointer]bool{}
	for ; len(pending) > 0; pending = pending[1:] {
		if next := pending[0]; !reached[next] {
			reached[next] = true
			pending = append(pending, d[next]...)
		}
	}
	return reached
}
