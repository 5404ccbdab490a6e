package fabric

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/weft/weft/fabric/internal/yamledit"
	"github.com/weft/weft/internal/yamltree"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
)

const (
	maxPortWidth = 64
	// maxPayloadQueues keeps a queue's number within a byte.
	maxPayloadQueues = 255
)

// Width returns the bytes that a port moves in one access.
func (m *Memory) Width() int { return cmp.Or(m.PortWidth, ir.WordBytes) }

// HasWidePorts reports whether an access can be wider than a token, or have a mask.
func (m *Memory) HasWidePorts() bool { return m.Width() > ir.WordBytes }

// PayloadQueues returns how many queues hold the words of wide accesses, which is enough for two
// of the widest at each port, and how many words each of them holds.
func (f *Fabric) PayloadQueues() (count, depth int) {
	if !f.Memory.HasWidePorts() {
		return 0, 0
	}
	// A word's token may cross this many edges between the slots at a queue's two ends.
	const edges = 4
	for i := range f.Nodes {
		depth = max(depth, edges*f.Nodes[i].QueueDepth)
		if f.Nodes[i].MemoryPort {
			count += 2 * f.Memory.Width() / ir.WordBytes
		}
	}
	return min(count, maxPayloadQueues), depth
}

// AcknowledgeLatency returns the cycles that a release waits, after its own latency, to hear that
// it is visible. Unless the description says otherwise, that is the round trip of a load.
func (f *Fabric) AcknowledgeLatency() int {
	if f.Atomics.Release != ByRetirement {
		return 0
	}
	return cmp.Or(f.Atomics.Acknowledge, min(f.Memory.LoadLatency, f.longestAcknowledge()))
}

func (f *Fabric) longestAcknowledge() int {
	return MaxLatency - max(f.Memory.StoreLatency, f.Memory.AtomicLatency)
}

// Groups returns the scopes that hold groups of f's tiles.
func (f *Fabric) Groups() ir.Groups { return f.Scopes.Groups(f.Tiles) }

func portWidth(bytes *int) setting {
	return setting{key: "port_width", value: bytes, min: ir.WordBytes, max: maxPortWidth, powerOfTwo: true}
}

func (f *Fabric) acknowledge() setting {
	return setting{key: "acknowledge_latency", value: &f.Atomics.Acknowledge, min: 1, max: f.longestAcknowledge()}
}

func (f *Fabric) checkPorts() error {
	if err := portWidth(nil).check(f.Memory.Width()); err != nil {
		return err
	}
	switch {
	case f.Atomics.Acknowledge == 0:
		return nil
	case f.Atomics.Release != ByRetirement:
		return errors.New("acknowledge_latency has no effect unless memory.atomics.release is retirement")
	default:
		return f.acknowledge().check(f.Atomics.Acknowledge)
	}
}

func (m *Memory) describePorts(into *yamltree.Value) {
	if m.HasWidePorts() {
		yamledit.Set(into, portWidth(nil).key, yamledit.Number(m.PortWidth))
	}
}

// Bytes returns the size of the memory that in's access spans.
func (in *Instruction) Bytes() int {
	if in.Vector.IsSet() {
		return in.Vector.Bytes()
	}
	return in.Access.Bytes()
}

// Queues returns how many payload queues, from in.Queue on, in takes a word from, and how many
// after those it gives one to.
func (in *Instruction) Queues() (takes, gives int) {
	switch {
	case in.Kind == Put:
		return 0, 1
	case in.Kind == Get:
		return 1, 0
	case in.Vector.IsSet():
		return in.Vector.Queues(in.Kind.Actor())
	default:
		return 0, 0
	}
}

func (in *Instruction) checkQueues() error {
	takes, gives := in.Queues()
	switch {
	case in.Queue < 0 || in.Queue > maxPayloadQueues, takes+gives > 0 && in.Queue == 0:
		return fmt.Errorf("there is no payload queue %d", in.Queue)
	case takes+gives == 0 && (in.Queue != 0 || in.Vector.IsSet()):
		return errors.New("only put, get and an access with several words or a mask can have a queue or lanes")
	case takes+gives > 0 && in.Access != arith.I64:
		return fmt.Errorf("a payload queue holds words of i64, not %s", in.Access)
	}
	return nil
}

// CheckWidth reports an instruction that needs wider ports, or more payload queues, than f has.
func (f *Fabric) CheckWidth(in *Instruction) error {
	if in.Queue == 0 {
		return nil
	}
	if in.Bytes() > f.Memory.Width() {
		return fmt.Errorf("it accesses %d bytes, but a port takes %d", in.Bytes(), f.Memory.Width())
	}
	takes, gives := in.Queues()
	if count, _ := f.PayloadQueues(); in.Queue+takes+gives-1 > count {
		return fmt.Errorf("it uses payload queue %d, but the fabric has %d", in.Queue+takes+gives-1, count)
	}
	return nil
}

// TakesEveryToken reports whether in fires exactly once for each result of the slot behind an operand.
func (in *Instruction) TakesEveryToken(operand int) bool {
	o := &in.Operands[operand]
	return (in.Kind == Compute || in.Kind.AccessesMemory()) && o.Mode == Queue && o.Filter == Always
}
