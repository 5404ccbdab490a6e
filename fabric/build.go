package fabric

import (
	"slices"

	"github.com/weft/weft/internal/yamltree"
	"github.com/weft/weft/ir"
)

const maxParallelLinks = 64

type topology uint8

const (
	explicit topology = iota
	mesh
	torus
)

var topologyNames = []string{explicit: "explicit", mesh: "mesh", torus: "torus"}

// builder expands a description into a fabric.
type builder struct {
	reader
	root   *yamltree.Value
	fabric *Fabric
	links  int // parallel links where a connection does not say
}

func build(root *yamltree.Value) (*Fabric, error) {
	if err := checkVersion(root); err != nil {
		return nil, err
	}
	f := &Fabric{
		HopsPerCycle:       1,
		ConfigBitsPerCycle: 64,
		Memory:             Memory{Banks: 1, Interleave: 8, LoadLatency: 1, StoreLatency: 1, AtomicLatency: 1},
	}
	b := builder{root: root, fabric: f, links: 1}
	b.readHeader()
	if f.origin.topology == explicit {
		b.buildExplicit()
	} else {
		b.buildGrid()
	}
	if b.err == nil {
		b.failAt(root.Get("topology").Pos, f.Check())
	}
	if b.err != nil {
		return nil, b.err
	}
	f.origin.text = format(root)
	f.origin.identity = f.identity()
	return f, nil
}

var (
	gridKeys     = []string{"rows", "cols", "ports"}
	explicitKeys = []string{"nodes", "connections"}
)

// readHeader reads what all topologies have in common.
func (b *builder) readHeader() {
	f, root := b.fabric, b.root
	numbers := append(f.settings(), f.tileSettings()...)
	common := keysOf(numbers, "version", "name", "topology", "links", "kinds", "features", "host", "memory", "target", "scopes", "costs",
		"contexts", "preload")
	b.refuseMisplacedMemoryKeys()
	b.allow(root, slices.Concat(common, peKeys(), gridKeys, explicitKeys)...)
	b.require(root, "topology")
	f.Name = b.text(root.Get("name"))
	f.origin.topology = topology(b.choice(root.Get("topology"), "topology", topologyNames...))
	b.numbers(root, numbers...)
	b.numbers(root, parallelLinks(&b.links))
	b.allow(root.Get("memory"), f.memoryKeys()...)
	b.numbers(root.Get("memory"), f.Memory.settings()...)
	b.readHierarchy(root.Get("memory"))
	b.numbers(root.Get("memory"), portWidth(&f.Memory.PortWidth))
	b.readFeatures(root.Get("features"))
	b.readContexts()
	b.readScopes()
	b.readHost(root.Get("host"))
	b.readCosts(root.Get("costs"))
	b.readAtomics(root.Get("memory").Get("atomics"))
	b.readMMIO(root.Get("memory").Get("mmio"))
}

func (f *Fabric) memoryKeys() []string {
	return slices.Concat(keysOf(f.Memory.settings()), []string{"port_width", "atomics", "mmio"}, hierarchyKeys)
}

func (b *builder) refuseMisplacedMemoryKeys() {
	for _, key := range b.fabric.memoryKeys() {
		if value := b.root.Get(key); value != nil {
			b.fail(ir.Errorf(value.Pos, "unknown key %q", key).WithRemedy("did you mean %q?", "memory."+key))
		}
	}
}

// refuse rejects the keys that belong to another topology.
func (b *builder) refuse(v *yamltree.Value, keys ...string) {
	for _, field := range b.fields(v) {
		if slices.Contains(keys, field.Key) {
			b.fail(ir.Errorf(field.Pos, "%q does not apply to the topology %s", field.Key, topologyNames[b.fabric.origin.topology]))
		}
	}
}

func parallelLinks(count *int) setting {
	return setting{key: "links", value: count, min: 1, max: maxParallelLinks}
}

// connect adds count links one way.
func (b *builder) connect(pos ir.Position, from, to NodeID, count int) {
	if b.err != nil {
		return
	}
	if len(b.fabric.Links)+count > maxLinks {
		b.fail(ir.Errorf(pos, "the fabric has more than %d links", maxLinks).WithRemedy("use fewer nodes or links"))
		return
	}
	for range count {
		b.fabric.Links = append(b.fabric.Links, Link{From: from, To: to})
	}
}
