package mapping

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"github.com/weft/weft/fabric"
	"github.com/weft/weft/internal/lines"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/mapping/verify"
	"github.com/weft/weft/mapping/witness"
)

// The limits of a file, and of the sections that it quotes.
const (
	maxFileBytes   = 128 << 20
	maxKernelBytes = 64 << 20
	maxFabricBytes = 1 << 20
)

// A number has at most nine digits, so that it fits every kind of ID.
var (
	headerLine = regexp.MustCompile(`^` + formatName + ` +(\d{1,9})$`)
	slotLine   = regexp.MustCompile(`^slot +(\d{1,9}) +at +(\S+) +index +(\d{1,9})(?: +actor +(\d{1,9}))? *:(.*)$`)
	sourceLine = regexp.MustCompile(`^(\w+) +from +(\d{1,9})(?: +via +(\d{1,9}))? *(?:#.*)?$`)
	proofLine  = regexp.MustCompile(`^served by (atomics|mmio) +align +(\d{1,9})(?: +release +(linearization|retirement))?$`)
	linkLine   = regexp.MustCompile(`^link +(\d{1,9})(?: +after +(\d{1,9}))?( +registered)? *(?:#.*)?$`)
)

// Parse reads a mapping file and verifies the mapping. Its errors are of type
// *ir.Error.
func Parse(filename string, text []byte) (*witness.Mapping, error) {
	whole := ir.Position{File: filename}
	if len(text) > maxFileBytes {
		return nil, ir.Errorf(whole, "a mapping file has at most %d bytes", maxFileBytes)
	}
	p := &parser{cursor: cursor{lines: lines.NewScanner(text), pos: whole}}
	p.advance()
	if err := p.parseFile(); err != nil {
		if located, ok := errors.AsType[*ir.Error](err); ok {
			return nil, located
		}
		return nil, &ir.Error{Pos: p.pos, Cause: err}
	}
	if err := verify.Mapping(&p.mapping); err != nil {
		return nil, &ir.Error{Pos: whole, Cause: err, Remedy: "make the file again with weft map"}
	}
	return &p.mapping, nil
}

type parser struct {
	cursor
	mapping witness.Mapping
	nodes   map[string]fabric.NodeID
	slots   int // of all PEs
}

// number reads what a pattern matched, or returns -1 for an optional part that is absent.
func number(digits string) int {
	value, err := strconv.Atoi(digits)
	if err != nil {
		return -1
	}
	return value
}

func (p *parser) parseFile() error {
	for _, parse := range []func() error{p.parseHeader, p.parseFabric, p.parseKernel, p.parseConfigurations} {
		if err := parse(); err != nil {
			return err
		}
	}
	if len(p.line) > 0 {
		return p.unexpected("the end of the file")
	}
	return nil
}

func (p *parser) parseHeader() error {
	match := p.match(headerLine)
	if match == nil || number(match[1]) < 1 {
		return ir.Errorf(p.pos, "this is not a mapping file, which begins with \"%s %d\"", formatName, firstVersion).
			WithRemedy("make one with weft map")
	}
	if version := number(match[1]); version > newestVersion {
		return ir.Errorf(p.pos, "the file has version %d, but this weft reads mappings up to version %d", version, newestVersion).
			WithRemedy("use a newer weft")
	}
	p.advance()
	return nil
}

// parseEmbedded hands a section's quoted lines to parse, and moves the position
// of its error into the mapping file.
func (p *parser) parseEmbedded(section string, limit int, parse func(text []byte) error) error {
	if err := p.expect(section); err != nil {
		return err
	}
	at := p.cursor
	text, err := p.unquote(limit)
	if err != nil {
		return err
	}
	err = parse(text)
	if located, ok := errors.AsType[*ir.Error](err); ok && located.Pos.File == p.pos.File {
		for line := located.Pos.Line; line != 1 && at.startsWith(quoteMark); line-- {
			at.advance()
		}
		located.Pos = at.pos
	}
	return err
}

func (p *parser) parseFabric() error {
	return p.parseEmbedded("fabric", maxFabricBytes, func(text []byte) (err error) {
		if p.mapping.Fabric, err = fabric.Parse(p.pos.File, text, nil); err != nil {
			return err
		}
		p.nodes = map[string]fabric.NodeID{}
		for id, node := range p.mapping.Fabric.Nodes {
			p.nodes[node.Name] = fabric.NodeID(id)
			p.slots += node.Slots
		}
		return nil
	})
}

func (p *parser) parseKernel() error {
	return p.parseEmbedded("kernel", maxKernelBytes, func(text []byte) (err error) {
		p.mapping.Kernel, err = ir.ParseKernel(p.pos.File, text)
		return err
	})
}

func (p *parser) parseConfigurations() error {
	p.mapping.Configurations = make([]witness.Configuration, len(p.mapping.Kernel.Graphs))
	for i := range p.mapping.Configurations {
		if err := p.expect(fmt.Sprintf("configuration %d", i)); err != nil {
			return err
		}
		if err := p.parseConfiguration(&p.mapping.Configurations[i]); err != nil {
			return err
		}
	}
	return p.expect("end")
}

func (p *parser) parseConfiguration(c *witness.Configuration) error {
	for p.startsWith("slot") {
		if len(c.Slots) == p.slots {
			return fmt.Errorf("the fabric has only %d slots", p.slots)
		}
		slot, err := p.parseSlot(len(c.Slots))
		if err != nil {
			return err
		}
		c.Slots = append(c.Slots, slot)
	}
	for ; p.startsWith("link"); p.advance() {
		match := p.match(linkLine)
		if match == nil {
			return p.unexpected(`"link N [after N] [registered]"`)
		}
		if links := len(p.mapping.Fabric.Links); len(c.Links) == links {
			return fmt.Errorf("the fabric has only %d links", links)
		}
		c.Links = append(c.Links, witness.LinkUse{
			Link:       fabric.LinkID(number(match[1])),
			From:       fabric.LinkID(number(match[2])),
			Registered: match[3] != "",
		})
	}
	return nil
}

func (p *parser) parseSlot(id int) (witness.Slot, error) {
	match := p.match(slotLine)
	if match == nil || number(match[1]) != id {
		return witness.Slot{}, p.unexpected(fmt.Sprintf(`"slot %d at NODE index N [actor N]: INSTRUCTION"`, id))
	}
	node, exists := p.nodes[match[2]]
	if !exists {
		return witness.Slot{}, fmt.Errorf("the fabric has no node %.70q", match[2])
	}
	instruction, err := fabric.ParseInstruction(match[5])
	if err != nil {
		return witness.Slot{}, ir.Errorf(p.pos, "%w", err)
	}
	slot := witness.Slot{Node: node, Index: number(match[3]), Instruction: instruction, Actor: ir.ActorID(number(match[4]))}
	p.advance()
	if err := p.parseProof(&slot.Proof); err != nil {
		return witness.Slot{}, err
	}
	err = p.parseSources(&slot)
	return slot, err
}

func (p *parser) parseProof(proof *witness.Proof) error {
	if !p.startsWith("served by ") {
		return nil
	}
	match := p.match(proofLine)
	if match == nil {
		return p.unexpected(`"served by atomics|mmio align N [release linearization|retirement]"`)
	}
	proof.Service = witness.Service(slices.Index(serviceNames, match[1]))
	proof.Alignment, proof.Releases = number(match[2]), match[3] != ""
	if match[3] == fabric.ByRetirement.String() {
		proof.Visible = fabric.ByRetirement
	}
	p.advance()
	return nil
}

func (p *parser) parseSources(slot *witness.Slot) error {
	for operand, in := range slot.Instruction.Operands {
		if !in.HasEdge() {
			continue
		}
		match := p.match(sourceLine)
		if name := fabric.OperandName(operand); match == nil || match[1] != name {
			return p.unexpected(fmt.Sprintf(`"%s from SLOT [via LINK]"`, name))
		}
		slot.Sources[operand] = witness.Source{Slot: witness.SlotID(number(match[2])), Via: fabric.LinkID(number(match[3]))}
		p.advance()
	}
	return nil
}
