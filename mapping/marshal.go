package mapping

import (
	"bytes"
	"fmt"

	"github.com/weft/weft/fabric"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/mapping/verify"
	"github.com/weft/weft/mapping/witness"
)

const (
	formatName = "weft-mapping"
	// firstVersion is written unless the kernel has actors that only a later version knows.
	firstVersion  = 1
	newestVersion = 2
	// quoteMark begins each line of an embedded file.
	quoteMark = "|"
)

// Marshal returns the text of a mapping file, which embeds m's fabric and kernel.
func Marshal(m *witness.Mapping) ([]byte, error) {
	if err := verify.Mapping(m); err != nil {
		return nil, err
	}
	fabricText, err := m.Fabric.MarshalText()
	if err != nil {
		return nil, err
	}
	kernelText, err := m.Kernel.MarshalText()
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	version := firstVersion
	if m.Kernel.HasNewActors() {
		version = newestVersion
	}
	fmt.Fprintf(&out, "%s %d\n", formatName, version)
	writeEmbedded(&out, "fabric", fabricText)
	kernelAt := out.Len()
	writeEmbedded(&out, "kernel", kernelText)
	if size := out.Len() - kernelAt; size > maxKernelBytes {
		return nil, fmt.Errorf("the kernel takes %d bytes of the mapping file, past the limit of %d", size, maxKernelBytes)
	}
	for i, configuration := range m.Configurations {
		fmt.Fprintf(&out, "\nconfiguration %d\n", i)
		for id := range configuration.Slots {
			writeSlot(&out, m.Fabric, m.Kernel.Graphs[i], id, &configuration.Slots[id])
		}
		for _, use := range configuration.Links {
			writeLink(&out, m.Fabric, use)
		}
	}
	out.WriteString("\nend\n")
	if out.Len() > maxFileBytes {
		return nil, fmt.Errorf("the mapping file would have %d bytes, past the limit of %d", out.Len(), maxFileBytes)
	}
	return out.Bytes(), nil
}

func writeEmbedded(out *bytes.Buffer, section string, text []byte) {
	fmt.Fprintf(out, "\n%s\n", section)
	for line := range bytes.Lines(text) {
		out.WriteString(quoteMark)
		if line = bytes.TrimRight(line, "\r\n"); len(line) > 0 {
			fmt.Fprintf(out, " %s", line)
		}
		out.WriteByte('\n')
	}
}

func writeSlot(out *bytes.Buffer, f *fabric.Fabric, g *ir.Graph, id int, slot *witness.Slot) {
	if slot.Actor != witness.NoActor && g.Actors[slot.Actor].Pos.Line > 0 {
		fmt.Fprintf(out, "  # %q\n", g.Actors[slot.Actor].Pos)
	}
	fmt.Fprintf(out, "  slot %d at %s index %d", id, f.Nodes[slot.Node].Name, slot.Index)
	if slot.Actor != witness.NoActor {
		fmt.Fprintf(out, " actor %d", slot.Actor)
	}
	fmt.Fprintf(out, ": %s\n", &slot.Instruction)
	if slot.Proof != (witness.Proof{}) {
		writeProof(out, slot.Proof)
	}
	for operand, source := range slot.Sources {
		if !slot.Instruction.Operands[operand].HasEdge() {
			continue
		}
		fmt.Fprintf(out, "    %s from %d", fabric.OperandName(operand), source.Slot)
		if source.Via != fabric.NoLink {
			fmt.Fprintf(out, " via %d", source.Via)
		}
		out.WriteByte('\n')
	}
}

var serviceNames = []string{witness.Atomics: "atomics", witness.MMIO: "mmio"}

func writeProof(out *bytes.Buffer, proof witness.Proof) {
	fmt.Fprintf(out, "    served by %s align %d", serviceNames[proof.Service], proof.Alignment)
	if proof.Releases {
		fmt.Fprintf(out, " release %s", proof.Visible)
	}
	out.WriteByte('\n')
}

func writeLink(out *bytes.Buffer, f *fabric.Fabric, use witness.LinkUse) {
	fmt.Fprintf(out, "  link %d", use.Link)
	if use.From != fabric.NoLink {
		fmt.Fprintf(out, " after %d", use.From)
	}
	if use.Registered {
		out.WriteString(" registered")
	}
	link := f.Links[use.Link]
	fmt.Fprintf(out, " # %s to %s\n", f.Nodes[link.From].Name, f.Nodes[link.To].Name)
}
