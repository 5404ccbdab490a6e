package fabric

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
)

// Digest identifies a fabric's hardware.
type Digest [sha256.Size]byte

func (d Digest) String() string { return hex.EncodeToString(d[:]) }

// Digest hashes what the hardware is. Names, comments and the form of the
// description do not count; the order of nodes and links does.
//
// The hash is over keyed records, and leaves out every record whose value is zero.
// An operation or a field that a later release adds therefore changes no digest of
// a fabric that lacks it.
func (f *Fabric) Digest() Digest {
	var r records
	r.addSettings(f.settings())
	r.addSettings(f.Memory.settings())
	r.addCapabilities(f)
	r.addContexts(f.Contexts)
	for _, switched := range f.Features.describe().Fields {
		r.add("features."+switched.Key, 1)
	}
	for i := range f.Nodes {
		node := &f.Nodes[i]
		r.add("node", i+1)
		r.addSettings(node.settings())
		if node.MemoryPort {
			r.add("port", 1)
		}
		for op, latency := range node.OpLatency {
			r.add("op", latency, op)
		}
	}
	for _, link := range f.Links {
		r.add("link", 1, int(link.From), int(link.To))
	}
	return sha256.Sum256(r)
}

type records []byte

func (r *records) add(key string, value int, details ...int) {
	if value == 0 {
		return
	}
	out := append(*r, byte(len(key)))
	out = append(out, key...)
	out = binary.AppendUvarint(out, uint64(value))
	for _, detail := range details {
		out = binary.AppendUvarint(out, uint64(detail))
	}
	*r = out
}

func (r *records) addSettings(settings []setting) {
	for _, s := range settings {
		r.add(s.key, *s.value)
	}
}

// identity covers all of a fabric's exported fields.
type identity struct {
	hardware, rest Digest
}

func (f *Fabric) identity() identity {
	var rest records
	rest.add(f.Name, 1)
	rest.addSettings(f.Host.settings())
	for i := range f.Nodes {
		rest.add(f.Nodes[i].Name, 1)
	}
	rest.addSettings(f.tileSettings())
	rest = fmt.Append(rest, f.Hierarchy, f.Costs)
	return identity{hardware: f.Digest(), rest: sha256.Sum256(rest)}
}
