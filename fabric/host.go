package fabric

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/fabric/internal/yamledit"
	"github.com/weft/weft/internal/yamltree"
	"github.com/weft/weft/ir/arith"
)

const (
	maxIssueWidth  = 8
	maxStoreBuffer = 64
)

// Host describes the core beside each tile. A field that is zero has its default.
type Host struct {
	IssueWidth int // instructions in a cycle
	// TakenBranchCycles is from a taken branch to the instruction at its target.
	TakenBranchCycles int
	StoreBuffer       int // entries
}

// WithDefaults fills in the fields that are zero.
func (h Host) WithDefaults() Host {
	return Host{IssueWidth: cmp.Or(h.IssueWidth, 1), TakenBranchCycles: cmp.Or(h.TakenBranchCycles, 2), StoreBuffer: cmp.Or(h.StoreBuffer, 8)}
}

func (h *Host) settings() []setting {
	return []setting{
		{key: "issue_width", value: &h.IssueWidth, min: 1, max: maxIssueWidth},
		{key: "taken_branch_cycles", value: &h.TakenBranchCycles, min: 1, max: MaxLatency},
		{key: "store_buffer", value: &h.StoreBuffer, min: 1, max: maxStoreBuffer},
	}
}

func (h Host) check() error {
	h = h.WithDefaults()
	return checkSettings(h.settings())
}

func (b *builder) readHost(host *yamltree.Value) {
	settings := b.fabric.Host.settings()
	b.allow(host, keysOf(settings)...)
	b.numbers(host, settings...)
}

// describe leaves out a core that has only defaults, so that version 1 can hold the description.
func (h Host) describe(root *yamltree.Value) {
	if h == (Host{}) {
		return
	}
	host := yamledit.NewMap()
	describeSettings(host, slices.DeleteFunc(h.settings(), func(s setting) bool { return *s.value == 0 }))
	yamledit.Set(root, "host", host)
}

func (h Host) summarize(out *strings.Builder) {
	if h == (Host{}) {
		return
	}
	h = h.WithDefaults()
	fmt.Fprintf(out, "  host core     issue width %d, taken branch %d, store buffer %d\n", h.IssueWidth, h.TakenBranchCycles, h.StoreBuffer)
}

// LeastLatency returns that of an operation on the quickest PE, or 0 if no PE has it.
func (f *Fabric) LeastLatency(op arith.Op) (least int) {
	for i := range f.Nodes {
		if latency := f.Nodes[i].opLatency(op); latency > 0 && (least == 0 || latency < least) {
			least = latency
		}
	}
	return least
}
