package syntax

import (
	"errors"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"

	"github.com/weft/weft/ir"
)

// refuse explains a token that belongs to no statement of the language.
func (s *scanner) refuse(token lexer.Token) error {
	pos := position(token.Pos)
	switch token.Value {
	case ".functor", ".lattice", "@":
		return ir.Errorf(pos, "user-defined functions are not supported").WithRemedy("give the results as an .input relation")
	case "/*":
		return ir.Errorf(pos, "this comment never ends")
	case `"`:
		return ir.Errorf(pos, "this string does not end on its line")
	case "'", "“", "”", "‘", "’":
		return ir.Errorf(pos, "unexpected character %q", token.Value).WithRemedy("write a symbol between straight double quotes")
	}
	if token.Type == s.types["Stray"] {
		return ir.Errorf(pos, "unexpected character %q", token.Value)
	}
	return nil
}

// badStart looks at the start of a statement, the only place where a dot
// cannot be the end of a rule.
func badStart(ahead lexer.PeekingLexer) error {
	first, next := ahead.Next(), ahead.Next()
	pos := position(first.Pos)
	switch {
	case first.Value == "." && touches(*first, *next):
		return ir.Errorf(pos, "unknown directive .%.40s", next.Value).
			WithRemedy("the directives are .decl, .type, .input, .output, .printsize, .limitsize, .plan, .comp, .init and .override")
	case first.Value == ".":
		return ir.Errorf(pos, "syntax error: unexpected '.'").WithRemedy("only facts and rules end in a dot")
	case first.Value == "%":
		return ir.Errorf(pos, "syntax error: unexpected '%%'").WithRemedy("start a comment with //")
	case first.Value == "?" && next.Value == "-":
		return ir.Errorf(pos, "queries are not supported").WithRemedy("name the relation in an .output directive")
	}
	return nil
}

func touches(first, next lexer.Token) bool {
	return !next.EOF() && next.Pos.Offset == first.Pos.Offset+len(first.Value)
}

// syntaxError words a parser's error without the names of grammar rules.
func syntaxError(err error, tokens []lexer.Token) error {
	unexpected, ok := errors.AsType[*participle.UnexpectedTokenError](err)
	if !ok {
		if other, ok := errors.AsType[participle.Error](err); ok {
			return ir.Errorf(position(other.Position()), "syntax error: %s", other.Message())
		}
		return err
	}
	fault := ir.Errorf(position(unexpected.Position()), "syntax error: unexpected '%.40s'", unexpected.Unexpected.Value)
	if unexpected.Unexpected.EOF() {
		fault = ir.Errorf(fault.Pos, "syntax error: unexpected end of file")
	} else if at := slices.Index(tokens, unexpected.Unexpected); at > 0 {
		fault.Remedy = otherDialect(tokens[at-1], tokens[at], tokens[at+1])
	}
	if _, rest, ok := strings.Cut(unexpected.Message(), `(expected "`); ok && fault.Remedy == "" {
		expected, _, _ := strings.Cut(rest, `"`)
		return fault.WithRemedy("expected '%s'", expected)
	}
	return fault
}

// otherDialect returns a remedy if the parser has stopped at a spelling of some other Datalog.
func otherDialect(previous, found, next lexer.Token) string {
	switch {
	case previous.Value == "not":
		return "negate with !"
	case previous.Value+found.Value == "==" || previous.Value+found.Value == "<>":
		return "the comparisons are = != < <= > >="
	case found.Value+next.Value == "<-":
		return "put :- between the head and the body"
	case found.Value == "." && isName(previous) && isName(next) && touches(previous, found) && touches(found, next):
		return "a name can hold a dot only after the name of an instance, and no .init declares this one"
	default:
		return ""
	}
}

func isName(token lexer.Token) bool {
	first, _ := utf8.DecodeRuneInString(token.Value)
	return unicode.IsLetter(first) || first == '_'
}
