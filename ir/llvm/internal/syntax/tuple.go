package syntax

import (
	"strconv"
	"strings"

	"github.com/weft/weft/ir"
)

// Node refers to a numbered metadata node. Zero refers to none.
type Node int32

// Attachments are the nodes of an instruction that guide an optimiser.
type Attachments struct {
	Loop    Node // !llvm.loop
	Groups  Node // !llvm.access.group
	TypeTag Node // !tbaa
	Scopes  Node // !alias.scope
	NoAlias Node // !noalias
}

// Item is a member of a metadata tuple: a node, a string or an integer. Any other is the zero Item.
type Item struct {
	Node   Node
	Text   string
	Number uint64
}

// Tuple returns the members of a node of the form !{...}, and nothing for any other.
func (m *Module) Tuple(node Node) []Item { return m.tuples[node] }

// NodePosition returns the source position of a node that is a debug location.
func (m *Module) NodePosition(node Node) (ir.Position, bool) {
	return m.SourcePosition(Place{debug: int32(node)})
}

// Node returns the node that a metadata argument names.
func (o *Operand) Node() Node {
	if o.Kind != Zero {
		return 0
	}
	return Node(o.Bits)
}

// parseInstrAttachment reads "!kind !node" after an instruction.
func (p *parser) parseInstrAttachment(instr *Instr) {
	var attached Attachments
	if instr.Attachments != nil {
		attached = *instr.Attachments
	}
	node := attached.field(p.text)
	if node == nil {
		p.parseAttachment(&instr.Place)
		return
	}
	p.take(metadataToken, "metadata")
	*node = Node(p.nodeReference())
	p.skipMetadata()
	instr.Attachments = &p.slabs.attachments.Of(attached)[0]
}

func (a *Attachments) field(kind string) *Node {
	switch kind {
	case "llvm.loop":
		return &a.Loop
	case "llvm.access.group":
		return &a.Groups
	case "tbaa":
		return &a.TypeTag
	case "alias.scope":
		return &a.Scopes
	case "noalias":
		return &a.NoAlias
	}
	return nil
}

// parseTuple reads "{item, ...}".
func (p *parser) parseTuple() []Item {
	var items []Item
	p.expect('{')
	for p.more(len(items), '}') {
		items = p.slabs.items.Extend(items)
		items[len(items)-1] = p.parseItem()
		for p.kind != ',' && p.kind != '}' {
			p.skipItem()
		}
	}
	return items
}

// parseItem reads as much of an item as tells its value.
func (p *parser) parseItem() Item {
	if node := p.nodeReference(); node != 0 {
		return Item{Node: Node(node)}
	}
	if p.accept(metadataToken) && p.kind == stringToken {
		return Item{Text: strings.Clone(p.text)}
	}
	if !p.accept(wordToken) {
		return Item{}
	}
	if p.atWord("true") {
		return Item{Number: 1}
	}
	if p.text == "" || !isDigit(p.text[0]) {
		return Item{}
	}
	if number, err := strconv.ParseUint(p.text, 10, 64); err == nil {
		return Item{Number: number}
	}
	return Item{}
}
