package fabric

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/weft/weft/fabric/internal/yamledit"
	"github.com/weft/weft/internal/bytesize"
	"github.com/weft/weft/internal/yamltree"
	"github.com/weft/weft/ir"
)

// hierarchyKeys are those of memory that describe a [Hierarchy].
var hierarchyKeys = []string{"l1", "l2", "l3", "dram", "scratchpad", "cold"}

func (b *builder) readHierarchy(memory *yamltree.Value) {
	h := &b.fabric.Hierarchy
	for level := range h.Caches {
		b.readCache(memory.Get(CacheName(level)), level)
	}
	b.readScratchpad(memory.Get("scratchpad"))
	if dram := memory.Get("dram"); dram != nil || *h != (Hierarchy{}) {
		h.DRAM = DRAM{Latency: 100, BytesPerCycle: 16, Banks: 8, Row: 2048}
		b.allow(dram, keysOf(h.DRAM.settings())...)
		b.numbers(dram, h.DRAM.settings()...)
	}
	if h.Cold = b.boolean(memory.Get("cold")); h.Cold && h.IsFlat() {
		b.fail(ir.Errorf(memory.Get("cold").Pos, "the fabric has no cache that could be cold").
			WithRemedy("add memory.l1, or use the preset cached8x8"))
	}
}

func (b *builder) readCache(v *yamltree.Value, level int) {
	if v == nil {
		return
	}
	h := &b.fabric.Hierarchy
	c := Cache{Ways: 8, Line: usualLineBytes, Misses: 16}
	if level > 0 {
		c.Line, c.Latency, c.BytesPerCycle = max(h.Caches[level-1].Line, c.Line), 12, 32
	}
	b.allow(v, keysOf(c.settings(level), "replacement", "write")...)
	b.require(v, "size")
	b.numbers(v, c.settings(level)...)
	c.Replacement = Replacement(b.choice(v.Get("replacement"), "policy of replacement", replacementNames...))
	c.Write = WritePolicy(b.choice(v.Get("write"), "write policy", writePolicyNames...))
	if b.err == nil && c.Size > 0 {
		h.Caches[level] = c
		b.failAt(v.Get("size").Pos, h.checkCache(level))
	}
}

func (b *builder) readScratchpad(v *yamltree.Value) {
	if v == nil {
		return
	}
	s := Scratchpad{DMALatency: 20, DMABytesPerCycle: 32}
	b.allow(v, keysOf(s.settings(), "automatic")...)
	b.require(v, "size")
	b.numbers(v, s.settings()...)
	s.Automatic = b.boolean(v.Get("automatic"))
	if b.err == nil && s.Size > 0 {
		b.fabric.Hierarchy.Scratchpad = s
		b.failAt(v.Get("size").Pos, b.fabric.Hierarchy.checkScratchpad())
	}
}

func (h *Hierarchy) describe(memory *yamltree.Value) {
	if h.IsFlat() {
		return
	}
	add := func(key string, settings []setting) *yamltree.Value {
		part := yamledit.NewMap()
		describeSettings(part, settings)
		yamledit.Set(memory, key, part)
		return part
	}
	for level, c := range h.Levels() {
		part := add(CacheName(level), c.settings(level))
		yamledit.Set(part, "replacement", yamledit.Text(replacementNames[c.Replacement]))
		yamledit.Set(part, "write", yamledit.Text(writePolicyNames[c.Write]))
	}
	add("dram", h.DRAM.settings())
	if s := &h.Scratchpad; s.Size > 0 {
		yamledit.Set(add("scratchpad", s.settings()), "automatic", yamledit.Text(strconv.FormatBool(s.Automatic)))
	}
	yamledit.Set(memory, "cold", yamledit.Text(strconv.FormatBool(h.Cold)))
}

func (h *Hierarchy) summarize(out *strings.Builder) {
	if h.IsFlat() {
		return
	}
	for level, c := range h.Levels() {
		facts := fmt.Sprintf("%s, ways %d, line %d, %s, write-%s, misses %d, prefetch %d", bytesize.Format(c.Size),
			c.Ways, c.Line, replacementNames[c.Replacement], writePolicyNames[c.Write], c.Misses, c.Prefetch)
		if level > 0 {
			facts += fmt.Sprintf("; latency %d, bytes per cycle %d", c.Latency, c.BytesPerCycle)
		}
		fmt.Fprintf(out, "  %-13s %s\n", CacheName(level), facts)
	}
	d := &h.DRAM
	fmt.Fprintf(out, "  dram          latency %d, row miss %d, bytes per cycle %d, banks %d, row %s\n",
		d.Latency, d.RowMiss, d.BytesPerCycle, d.Banks, bytesize.Format(d.Row))
	if s := &h.Scratchpad; s.Size > 0 {
		fmt.Fprintf(out, "  scratchpad    %s, automatic %t; DMA: latency %d, bytes per cycle %d\n",
			bytesize.Format(s.Size), s.Automatic, s.DMALatency, s.DMABytesPerCycle)
	}
}
