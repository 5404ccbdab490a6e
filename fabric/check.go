package fabric

import (
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/weft/weft/ir/arith"
)

const (
	maxQueueDepth = 64
	maxBanks      = 64
	maxLinks      = 1 << 18
	maxHops       = 16
	maxInterleave = 1 << 20
	maxConfigBits = 1 << 16
	maxTiles      = 1000
	maxTimeSlice  = 1_000_000_000
	maxNameBytes  = 64
	maxTextBytes  = 255
	// maxDegree bounds the links into a node, and so the width of its switch.
	maxDegree = 1024
)

// setting is a number of the description: its key, where it lives and its range.
type setting struct {
	key        string
	value      *int
	min, max   int
	powerOfTwo bool
	inBytes    bool // it may be written with a unit
}

func (f *Fabric) settings() []setting {
	return []setting{
		{key: "hops_per_cycle", value: &f.HopsPerCycle, min: 1, max: maxHops},
		{key: "config_bits_per_cycle", value: &f.ConfigBitsPerCycle, min: 1, max: maxConfigBits},
	}
}

func (f *Fabric) tileSettings() []setting {
	return []setting{
		{key: "tiles", value: &f.Tiles, max: maxTiles},
		{key: "time_slice", value: &f.TimeSlice, max: maxTimeSlice},
	}
}

func (n *Node) settings() []setting {
	return []setting{
		{key: "slots", value: &n.Slots, min: 1, max: MaxSlots},
		{key: "queue_depth", value: &n.QueueDepth, min: 1, max: maxQueueDepth},
		{key: "credits", value: &n.Credits, min: 1, max: MaxCredits},
		{key: "control_latency", value: &n.ControlLatency, min: 1, max: MaxLatency},
	}
}

func (m *Memory) settings() []setting {
	return []setting{
		{key: "banks", value: &m.Banks, min: 1, max: maxBanks, powerOfTwo: true},
		{key: "interleave", value: &m.Interleave, min: 8, max: maxInterleave, powerOfTwo: true},
		{key: "load_latency", value: &m.LoadLatency, min: 1, max: MaxLatency},
		{key: "store_latency", value: &m.StoreLatency, min: 1, max: MaxLatency},
		{key: "atomic_latency", value: &m.AtomicLatency, min: 1, max: MaxLatency},
	}
}

func (s setting) check(value int) error {
	inRange := value >= s.min && value <= s.max
	if s.powerOfTwo && (!inRange || bits.OnesCount(uint(value)) != 1) {
		return fmt.Errorf("%s is %d, but must be a power of two from %d to %d", s.key, value, s.min, s.max)
	}
	if !inRange {
		return fmt.Errorf("%s is %d, but must be from %d to %d", s.key, value, s.min, s.max)
	}
	return nil
}

func checkSettings(settings []setting) error {
	for _, s := range settings {
		if err := s.check(*s.value); err != nil {
			return err
		}
	}
	return nil
}

// Check reports the first way in which f breaks a limit or is not one connected
// machine. [Open] and [Parse] return only fabrics that pass.
func (f *Fabric) Check() error {
	if err := checkText(f.Name); err != nil {
		return err
	}
	if err := checkSettings(slices.Concat(f.settings(), f.tileSettings(), f.Memory.settings())); err != nil {
		return err
	}
	if err := f.Contexts.check(); err != nil {
		return err
	}
	if err := f.Hierarchy.check(); err != nil {
		return err
	}
	if err := f.Costs.check(); err != nil {
		return err
	}
	if err := f.Host.check(); err != nil {
		return err
	}
	if err := f.checkCapabilities(); err != nil {
		return err
	}
	if err := f.checkNodes(); err != nil {
		return err
	}
	if err := f.checkLinks(); err != nil {
		return err
	}
	return f.checkConnected()
}

func checkText(text string) error {
	unprintable := func(r rune) bool { return !strconv.IsPrint(r) }
	if len(text) > maxTextBytes || !utf8.ValidString(text) || strings.ContainsFunc(text, unprintable) {
		return fmt.Errorf("%.40q must be one printable line of at most %d bytes", text, maxTextBytes)
	}
	return nil
}

func checkName(name string) error {
	foreign := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' && r != '-' }
	if name == "" || len(name) > maxNameBytes || strings.ContainsFunc(name, foreign) {
		return fmt.Errorf("the name %.70q must be 1 to %d bytes of letters, digits, _ and -", name, maxNameBytes)
	}
	return nil
}

func (f *Fabric) checkNodes() error {
	if len(f.Nodes) > MaxNodes {
		return fmt.Errorf("the fabric has %d nodes, but the limit is %d", len(f.Nodes), MaxNodes)
	}
	if !slices.ContainsFunc(f.Nodes, func(n Node) bool { return n.Slots != 0 }) {
		return errors.New("the fabric has no PE")
	}
	named := make(map[string]bool, len(f.Nodes))
	for i := range f.Nodes {
		node := &f.Nodes[i]
		if err := checkName(node.Name); err != nil {
			return fmt.Errorf("node %d: %w", i, err)
		}
		if named[node.Name] {
			return fmt.Errorf("two nodes are called %s", node.Name)
		}
		named[node.Name] = true
		if err := node.check(); err != nil {
			return fmt.Errorf("node %s: %w", node.Name, err)
		}
	}
	return nil
}

func (n *Node) check() error {
	if n.Slots == 0 {
		computes := slices.ContainsFunc(n.OpLatency, func(latency int) bool { return latency != 0 })
		if computes || n.MemoryPort || n.QueueDepth != 0 || n.Credits != 0 || n.ControlLatency != 0 {
			return errors.New("a node without slots is a switch, and has no queues, credits, latencies or port")
		}
		return nil
	}
	if err := checkSettings(n.settings()); err != nil {
		return err
	}
	if known := len(arith.BaseOps()); len(n.OpLatency) > known {
		return fmt.Errorf("it has latencies for %d operations, but there are only %d", len(n.OpLatency), known)
	}
	for op, latency := range n.OpLatency {
		if latency < 0 || latency > MaxLatency {
			return fmt.Errorf("the latency of %s is %d, but must be from 0 to %d", arith.Op(op), latency, MaxLatency)
		}
	}
	if n.opLatency(arith.Copy) == 0 {
		return errors.New("every PE needs the operation copy")
	}
	return nil
}

func (f *Fabric) checkLinks() error {
	if len(f.Links) > maxLinks {
		return fmt.Errorf("the fabric has %d links, but the limit is %d", len(f.Links), maxLinks)
	}
	incoming := make([]int, len(f.Nodes))
	for id, link := range f.Links {
		if min(link.From, link.To) < 0 || int(max(link.From, link.To)) >= len(f.Nodes) {
			return fmt.Errorf("link %d joins nodes %d and %d, but there are only %d", id, link.From, link.To, len(f.Nodes))
		}
		if link.From == link.To {
			return fmt.Errorf("link %d joins %s to itself", id, f.Nodes[link.From].Name)
		}
		incoming[link.To]++
		if incoming[link.To] > maxDegree {
			return fmt.Errorf("more than %d links enter %s", maxDegree, f.Nodes[link.To].Name)
		}
	}
	return nil
}

// checkConnected shows that every node reaches every other, by way of the first.
func (f *Fabric) checkConnected() error {
	successors := make([][]NodeID, len(f.Nodes))
	predecessors := make([][]NodeID, len(f.Nodes))
	for _, link := range slices.Compact(slices.Clone(f.Links)) {
		successors[link.From] = append(successors[link.From], link.To)
		predecessors[link.To] = append(predecessors[link.To], link.From)
	}
	const format = "no route leads from %s to %s; every node must reach every other"
	if lost := firstUnreached(successors); lost >= 0 {
		return fmt.Errorf(format, f.Nodes[0].Name, f.Nodes[lost].Name)
	}
	if lost := firstUnreached(predecessors); lost >= 0 {
		return fmt.Errorf(format, f.Nodes[lost].Name, f.Nodes[0].Name)
	}
	return nil
}

// firstUnreached returns a node that node 0 does not reach, or -1.
func firstUnreached(neighbours [][]NodeID) int {
	reached := make([]bool, len(neighbours))
	reached[0] = true
	for queue := []NodeID{0}; len(queue) > 0; queue = queue[1:] {
		for _, next := range neighbours[queue[0]] {
			if !reached[next] {
				reached[next] = true
				queue = append(queue, next)
			}
		}
	}
	return slices.Index(reached, false)
}
