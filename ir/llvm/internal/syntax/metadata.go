package syntax

import (
	"strconv"
	"strings"

	"github.com/weft/weft/ir"
)

// debugNode holds the fields of a debug location, scope or file that lead to a
// source position. References are node numbers plus one.
type debugNode struct {
	line, column int32
	scope, file  int32
	filename     string
}

// SourcePosition returns the position that debug information gives a place.
func (m *Module) SourcePosition(place Place) (ir.Position, bool) {
	if place.debug == 0 {
		return ir.Position{}, false
	}
	node := m.debug[place.debug]
	file := node.file
	if file == 0 {
		file = m.debug[node.scope].file
	}
	position := ir.Position{File: m.debug[file].filename, Line: node.line, Column: node.column}
	return position, position.File != "" && position.Line != 0
}

// ScopePosition returns where the block or function that holds a place begins.
func (m *Module) ScopePosition(place Place) (ir.Position, bool) {
	return m.SourcePosition(Place{debug: m.debug[place.debug].scope})
}

// Position returns the source position of a place, or else its line in the LLVM text.
func (m *Module) Position(place Place) ir.Position {
	if position, ok := m.SourcePosition(place); ok {
		return position
	}
	return ir.Position{File: m.Name, Line: place.Line}
}

// nodeReference returns the current token's node number plus one, or zero if it
// is not a numbered node.
func (p *parser) nodeReference() int32 {
	if p.kind != metadataToken || p.text == "" || !isDigit(p.text[0]) {
		return 0
	}
	number, err := strconv.ParseUint(p.text, 10, 30)
	if err != nil {
		p.failExpecting("a metadata number")
	}
	return int32(number) + 1
}

// parseAttachment reads "!kind !node".
func (p *parser) parseAttachment(place *Place) {
	if p.take(metadataToken, "metadata") == "dbg" {
		place.debug = p.nodeReference()
	}
	p.skipMetadata()
}

func (p *parser) skipMetadata() {
	p.acceptWord("distinct")
	numbered := p.nodeReference() != 0
	p.take(metadataToken, "metadata")
	if !numbered {
		p.skipItem()
	}
}

func (p *parser) parseMetadataDefinition() {
	reference := p.nodeReference()
	p.next()
	p.expect('=')
	p.acceptWord("distinct")
	switch p.text {
	case "DILocation", "DISubprogram", "DILexicalBlock", "DILexicalBlockFile", "DIFile":
		p.take(metadataToken, "metadata")
		if node := p.parseDebugNode(); reference != 0 {
			p.module.debug[reference] = node
		}
	default:
		p.skipMetadata()
	}
}

func (p *parser) parseDebugNode() debugNode {
	var node debugNode
	p.expect('(')
	for count := 0; p.more(count, ')'); count++ {
		switch p.take(labelToken, "a field name") {
		case "line":
			node.line = int32(p.unsigned())
		case "column":
			node.column = int32(p.unsigned())
		case "scope":
			node.scope = p.nodeReference()
		case "file":
			node.file = p.nodeReference()
		case "filename":
			node.filename = strings.Clone(p.take(stringToken, "a file name"))
		}
		p.skipListItem()
	}
	return node
}
