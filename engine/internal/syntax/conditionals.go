package syntax

import (
	"slices"
	"strconv"
	"strings"
)

// conditional is an #if that has not ended yet.
type conditional struct {
	start token
	// isTaken describes the current branch. isSettled says that no later one can be taken.
	isTaken, isSettled, hasElse bool
}

type conditionals []conditional

func (c conditionals) areTaken() bool { return len(c) == 0 || c[len(c)-1].isTaken }

func (p *preprocessor) conditional(word string, start token, line []token, open *conditionals) (err error) {
	if strings.HasPrefix(word, "if") {
		*open = append(*open, conditional{start: start, isSettled: !open.areTaken()})
	} else if len(*open) == 0 {
		return start.errorf("#%s has no #if", word).WithRemedy(commentRemedy)
	}
	current := &(*open)[len(*open)-1]
	switch {
	case word == "endif":
		*open = (*open)[:len(*open)-1]
		return nil
	case current.hasElse:
		return start.errorf("#%s comes after #else", word)
	case current.isSettled:
		current.isTaken = false
	case word == "else":
		current.isTaken = true
	case word == "if" || word == "elif":
		current.isTaken, err = p.holds(start, line)
	case len(line) == 0:
		return start.errorf("#%s needs a name", word)
	default:
		current.isTaken = (p.macros[line[0].Value] != nil) == (word == "ifdef")
	}
	current.isSettled, current.hasElse = current.isSettled || current.isTaken, word == "else"
	return err
}

// holds evaluates the condition of an #if.
func (p *preprocessor) holds(start token, line []token) (bool, error) {
	var resolved []token
	for ; len(line) > 0; line = line[1:] {
		next := line[0]
		switch {
		case next.Value != "defined":
		case len(line) > 3 && line[1].Value == "(" && line[3].Value == ")":
			next.Value, line = strconv.FormatInt(truth(p.macros[line[2].Value] != nil), 10), line[3:]
		case len(line) > 1:
			next.Value, line = strconv.FormatInt(truth(p.macros[line[1].Value] != nil), 10), line[1:]
		}
		resolved = append(resolved, next)
	}
	expanded, err := p.expand(resolved, 0)
	if err != nil {
		return false, err
	}
	c := condition{rest: expanded, isFaulty: len(expanded) > maxStatementTokens}
	value := c.choice(true)
	if c.isFaulty || len(c.rest) > 0 {
		return false, start.errorf("cannot evaluate the condition %.60q", spell(expanded)).WithRemedy(commentRemedy)
	}
	return value != 0, nil
}

func truth(holds bool) int64 {
	if holds {
		return 1
	}
	return 0
}

// condition evaluates an integer expression of C. Where a method's value does not matter, as
// after a false &&, it may divide by zero.
type condition struct {
	rest     []token
	isFaulty bool
}

func (c *condition) accept(choices ...string) (found string) {
	if len(c.rest) > 0 && !c.isFaulty && slices.Contains(choices, c.rest[0].Value) {
		found, c.rest = c.rest[0].Value, c.rest[1:]
	}
	return found
}

func (c *condition) expect(text string) { c.isFaulty = c.accept(text) == "" }

func (c *condition) choice(matters bool) int64 {
	loosestFirst := [][]string{
		{"||"}, {"&&"}, {"|"}, {"^"}, {"&"}, {"==", "!="}, {"<", "<=", ">", ">="}, {"<<", ">>"}, {"+", "-"}, {"*", "/", "%"},
	}
	test := c.binary(loosestFirst, matters)
	if c.accept("?") == "" {
		return test
	}
	whenTrue := c.choice(matters && test != 0)
	c.expect(":")
	if whenFalse := c.choice(matters && test == 0); test == 0 {
		return whenFalse
	}
	return whenTrue
}

func (c *condition) binary(levels [][]string, matters bool) int64 {
	if len(levels) == 0 {
		return c.operand(matters)
	}
	left := c.binary(levels[1:], matters)
	for operator := c.accept(levels[0]...); operator != ""; operator = c.accept(levels[0]...) {
		isDecided := operator == "&&" && left == 0 || operator == "||" && left != 0
		right := c.binary(levels[1:], matters && !isDecided)
		if right == 0 && (operator == "/" || operator == "%") {
			c.isFaulty, right = c.isFaulty || matters, 1
		}
		left = operate(operator, left, right)
	}
	return left
}

func operate(operator string, a, b int64) int64 {
	switch operator {
	case "/":
		return a / b
	case "%":
		return a % b
	}
	return map[string]int64{
		"||": truth(a != 0 || b != 0), "&&": truth(a != 0 && b != 0), "|": a | b, "^": a ^ b, "&": a & b,
		"==": truth(a == b), "!=": truth(a != b), "<": truth(a < b), "<=": truth(a <= b), ">": truth(a > b), ">=": truth(a >= b),
		"<<": a << uint64(b), ">>": a >> uint64(b), "+": a + b, "-": a - b, "*": a * b,
	}[operator]
}

func (c *condition) operand(matters bool) int64 {
	switch c.accept("!", "-", "+", "~", "(") {
	case "!":
		return truth(c.operand(matters) == 0)
	case "-":
		return -c.operand(matters)
	case "+":
		return c.operand(matters)
	case "~":
		return ^c.operand(matters)
	case "(":
		defer c.expect(")")
		return c.choice(matters)
	}
	if len(c.rest) == 0 || c.isFaulty {
		c.isFaulty = true
		return 0
	}
	next := c.rest[0]
	c.rest = c.rest[1:]
	if isName(next.Token) {
		return 0 // no macro has this name
	}
	value, err := strconv.ParseInt(strings.TrimSuffix(next.Value, "u"), 0, 64)
	c.isFaulty = err != nil
	return value
}
