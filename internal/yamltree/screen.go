package yamltree

import (
	"github.com/goccy/go-yaml/token"

	"github.com/weft/weft/ir"
)

// MaxBytes is the size of the largest document.
const MaxBytes = 1 << 19

const (
	maxDepth  = 16
	maxKeys   = 4096
	maxTokens = 1 << 18 // the parser takes half a kilobyte for each
)

// level is a map or list that is still open.
type level struct {
	column   int  // of a block's entries
	isFlow   bool // written in brackets or braces
	isMap    bool // written in braces
	keys     int
	hasColon bool // in the current entry
}

// screener follows the nesting of a document's tokens.
type screener struct {
	document
	open []level
}

// screen refuses what would make the YAML parser take quadratic time: deep nesting,
// long maps and missing values.
func (d document) screen(tokens token.Tokens) error {
	if len(tokens) > maxTokens {
		return ir.Errorf(d.position(tokens[maxTokens]), "there are more than %d values and punctuation marks", maxTokens)
	}
	if invalid := tokens.InvalidToken(); invalid != nil {
		return ir.Errorf(d.position(invalid), "invalid YAML: %s", invalid.Error)
	}
	s := screener{document: d}
	for i, at := range tokens {
		previous, next := tokens[max(i-1, 0)], (*token.Token)(nil)
		if i+1 < len(tokens) {
			next = tokens[i+1]
		}
		if err := s.step(previous, at, next); err != nil {
			return err
		}
		if len(s.open) > maxDepth {
			return ir.Errorf(d.position(at), "values are nested more than %d deep", maxDepth)
		}
	}
	return nil
}

func (s *screener) step(previous, at, next *token.Token) error {
	switch at.Type {
	case token.AnchorType, token.AliasType, token.TagType, token.MappingKeyType, token.MergeKeyType:
		return ir.Errorf(s.position(at), "anchors, aliases, tags and complex keys are not supported").
			WithRemedy("write the value out, or quote it if it is text")
	case token.SequenceStartType, token.MappingStartType:
		s.open = append(s.open, level{isFlow: true, isMap: at.Type == token.MappingStartType})
	case token.CollectEntryType, token.SequenceEndType, token.MappingEndType:
		return s.endFlowEntry(previous, at)
	case token.SequenceEntryType:
		s.enterBlock(at.Position.Column)
		if !isRightOf(next, at) {
			return missingValue(s.position(at))
		}
	case token.MappingValueType:
		return s.addKey(previous, at, next)
	default:
	}
	return nil
}

func missingValue(pos ir.Position) error {
	return ir.Errorf(pos, "a value is missing").WithRemedy("give one, or remove the entry")
}

func isRightOf(at, other *token.Token) bool {
	return at != nil && at.Position.Column > other.Position.Column
}

func (s *screener) inFlow() bool { return len(s.open) > 0 && s.top().isFlow }
func (s *screener) top() *level  { return &s.open[len(s.open)-1] }

// enterBlock closes the blocks to the right of column, and opens one there if need be.
func (s *screener) enterBlock(column int) {
	for len(s.open) > 0 && s.top().column > column {
		s.open = s.open[:len(s.open)-1]
	}
	if len(s.open) == 0 || s.top().column < column {
		s.open = append(s.open, level{column: column})
	}
}

func (s *screener) addKey(key, colon, next *token.Token) error {
	if !s.inFlow() {
		s.enterBlock(key.Position.Column)
		// A list may stand directly under its key.
		isList := next != nil && next.Type == token.SequenceEntryType && next.Position.Column == key.Position.Column
		if !isList && !isRightOf(next, key) {
			return missingValue(s.position(colon))
		}
	}
	s.top().hasColon = true
	s.top().keys++
	if s.top().keys > maxKeys {
		return ir.Errorf(s.position(key), "a map has more than %d keys", maxKeys)
	}
	return nil
}

func (s *screener) endFlowEntry(last, separator *token.Token) error {
	if !s.inFlow() {
		return nil
	}
	isEmpty := last.Type == token.MappingStartType || last.Type == token.CollectEntryType
	if last.Type == token.MappingValueType || s.top().isMap && !s.top().hasColon && !isEmpty {
		return missingValue(s.position(last))
	}
	s.top().hasColon = false
	if separator.Type != token.CollectEntryType {
		s.open = s.open[:len(s.open)-1]
	}
	return nil
}
