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
	inlinedAt    int32
	name         int32 // of a file, which indexes Module.files
}

type sourceFile struct {
	name      string
	isLibrary bool // it belongs to the standard library of C++ or Rust
}

// maxInlining bounds the search for a caller, since malformed text can have a cycle.
const maxInlining = 64

// SourcePosition returns the position that debug information gives a place. Code that
// is inlined from a standard library goes by the user's call of it.
func (m *Module) SourcePosition(place Place) (ir.Position, bool) {
	if place.debug == 0 {
		return ir.Position{}, false
	}
	node := m.debug.at(place.debug)
	file := m.fileOf(node)
	for depth := 0; file.isLibrary && node.inlinedAt != 0 && depth < maxInlining; depth++ {
		node = m.debug.at(node.inlinedAt)
		file = m.fileOf(node)
	}
	position := ir.Position{File: file.name, Line: node.line, Column: node.column}
	return position, position.File != "" && position.Line != 0
}

// IsFromLibrary reports whether debug information puts a place in a standard library, wherever that was inlined.
func (m *Module) IsFromLibrary(place Place) bool {
	return place.debug != 0 && m.fileOf(m.debug.at(place.debug)).isLibrary
}

func (m *Module) fileOf(node debugNode) sourceFile {
	if node.file == 0 {
		return m.files[m.debug.at(m.debug.at(node.scope).file).name]
	}
	return m.files[m.debug.at(node.file).name]
}

// ScopePosition returns where the block or function that holds a place begins.
func (m *Module) ScopePosition(place Place) (ir.Position, bool) {
	return m.SourcePosition(Place{debug: m.debug.at(place.debug).scope})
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
	if number, ok := smallNumber(p.text); ok {
		return int32(number) + 1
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
			p.module.debug.set(reference, node)
		}
	case "":
		p.take(metadataToken, "metadata")
		if p.kind != '{' {
			p.skipItem()
		} else if items := p.parseTuple(); reference != 0 {
			p.module.tuples[Node(reference)] = items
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
		case "inlinedAt":
			node.inlinedAt = p.nodeReference()
		case "filename":
			name := strings.Clone(p.take(stringToken, "a file name"))
			isLibrary := strings.Contains(name, "/include/c++/") || strings.Contains(name, "library/core/src/")
			node.name = int32(len(p.module.files))
			p.module.files = append(p.module.files, sourceFile{name, isLibrary})
		}
		p.skipListItem()
	}
	return node
}
