package syntax

import (
	"slices"
	"strconv"
)

const variadicName = "__VA_ARGS__"

type macro struct {
	takesArguments bool
	// parameters end with variadicName if the macro takes any number of arguments.
	parameters []string
	body       []token
}

type macroList struct {
	macro *macro
	next  *macroList
}

func (l *macroList) has(m *macro) bool {
	for ; l != nil; l = l.next {
		if l.macro == m {
			return true
		}
	}
	return false
}

func (p *preprocessor) define(start token, line []token) error {
	if len(line) == 0 || !p.is(line[0], "Ident") {
		return start.errorf("#define needs a name").WithRemedy(commentRemedy)
	}
	m := &macro{body: line[1:]}
	if len(m.body) > 0 && m.body[0].Value == "(" && !m.body[0].spaced {
		end := slices.IndexFunc(m.body, func(t token) bool { return t.Value == ")" })
		if end < 0 {
			return m.body[0].errorf("the parameters of %s have no closing bracket", line[0].Value)
		}
		for i, t := range m.body[1:end] {
			switch isName := i%2 == 0; {
			case isName && t.Value == "...":
				m.parameters = append(m.parameters, variadicName)
			case isName && p.is(t, "Ident"):
				m.parameters = append(m.parameters, t.Value)
			case isName || t.Value != ",":
				return t.errorf("syntax error: unexpected '%.40s' among the parameters of %s", t.Value, line[0].Value)
			}
		}
		m.takesArguments, m.body = true, m.body[end+1:]
	}
	if len(m.body) > 0 && (m.body[0].Value == "##" || m.body[len(m.body)-1].Value == "##") {
		return start.errorf("## needs a token on each side")
	}
	p.macros[line[0].Value] = m
	return nil
}

// pending is the tokens that are still to be expanded, with the next one last.
type pending []token

func (s *pending) push(tokens []token) {
	for _, t := range slices.Backward(tokens) {
		*s = append(*s, t)
	}
}

func (s *pending) pop() token {
	next := (*s)[len(*s)-1]
	*s = (*s)[:len(*s)-1]
	return next
}

// expand replaces the macros in some text. depth counts the arguments of macros that it is inside.
func (p *preprocessor) expand(text []token, depth int) ([]token, error) {
	var output []token
	var rest pending
	for rest.push(text); len(rest) > 0; {
		next := rest.pop()
		if p.tokens++; p.tokens > maxTokens || depth > maxNesting {
			return nil, next.errorf("the program expands to more than %d tokens, or its macros nest more than %d deep", maxTokens, maxNesting)
		}
		m := p.macros[next.Value]
		lacksArguments := m != nil && m.takesArguments && (len(rest) == 0 || rest[len(rest)-1].Value != "(")
		if m == nil || next.hidden.has(m) || lacksArguments {
			output = append(output, p.builtIn(next))
			continue
		}
		arguments, err := m.takeArguments(next, &rest)
		if err != nil {
			return nil, err
		}
		replacement, err := p.substitute(m, next, arguments, depth)
		if err != nil {
			return nil, err
		}
		rest.push(replacement)
	}
	return output, nil
}

func (p *preprocessor) builtIn(t token) token {
	switch t.Value {
	case "__FILE__":
		t.Type, t.Value = p.types["String"], quote(t.Pos.Filename)
	case "__LINE__":
		t.Type, t.Value = p.types["Integer"], strconv.Itoa(t.Pos.Line)
	}
	return t
}

func (m *macro) takeArguments(name token, rest *pending) ([][]token, error) {
	if !m.takesArguments {
		return nil, nil
	}
	isVariadic := slices.Contains(m.parameters, variadicName)
	arguments := [][]token{nil}
	rest.pop()
	for depth := 0; ; {
		if len(*rest) == 0 {
			return nil, name.errorf("the arguments of %s have no closing bracket", name.Value)
		}
		next := rest.pop()
		switch takesTheRest := isVariadic && len(arguments) == len(m.parameters); {
		case next.Value == ")" && depth == 0:
			return m.fit(name, arguments, isVariadic)
		case next.Value == "," && depth == 0 && !takesTheRest:
			arguments = append(arguments, nil)
			continue
		case next.Value == "(":
			depth++
		case next.Value == ")":
			depth--
		}
		arguments[len(arguments)-1] = append(arguments[len(arguments)-1], next)
	}
}

func (m *macro) fit(name token, arguments [][]token, isVariadic bool) ([][]token, error) {
	switch {
	case len(arguments) == len(m.parameters):
		return arguments, nil
	case isVariadic && len(arguments) == len(m.parameters)-1:
		return append(arguments, nil), nil
	case len(m.parameters) == 0 && len(arguments) == 1 && arguments[0] == nil:
		return nil, nil
	default:
		return nil, name.errorf("the macro %s takes %d arguments, not %d", name.Value, len(m.parameters), len(arguments))
	}
}

// substitute returns a macro's body with the arguments in it. Its own tokens get the position of its use.
func (p *preprocessor) substitute(m *macro, name token, arguments [][]token, depth int) (result []token, err error) {
	at := func(i int) string {
		if i < 0 || i >= len(m.body) {
			return ""
		}
		return m.body[i].Value
	}
	// Pasting onto an empty argument must not reach the token before it.
	var pastes, lastWasEmpty bool
	for i := 0; i < len(m.body); i++ {
		own := m.body[i]
		own.Pos = name.Pos
		part, parameter := []token{own}, slices.Index(m.parameters, own.Value)
		switch quoted := slices.Index(m.parameters, at(i+1)); {
		case own.Value == "##":
			pastes = true
			continue
		case own.Value == "#" && quoted >= 0:
			part[0].Type, part[0].Value = p.types["String"], quote(spell(arguments[quoted]))
			i++
		case parameter >= 0 && (pastes || at(i+1) == "##"):
			part = slices.Clone(arguments[parameter])
		case parameter >= 0:
			if part, err = p.expand(arguments[parameter], depth+1); err != nil {
				return nil, err
			}
		}
		if len(part) > 0 {
			part[0].spaced = own.spaced
		}
		if pastes && !lastWasEmpty && len(part) > 0 {
			result, err = p.paste(result, part)
		} else {
			result = append(result, part...)
		}
		if err != nil || len(result) > maxTokens {
			return result, err
		}
		lastWasEmpty, pastes = len(part) == 0 && (lastWasEmpty || !pastes), false
	}
	hidden := &macroList{m, name.hidden}
	for i := range result {
		result[i].hidden, result[i].spaced = hidden, result[i].spaced && i > 0 || i == 0 && name.spaced
	}
	return result, nil
}

// paste joins two lists of tokens, and reads the last of one and the first of the other as one text.
func (p *preprocessor) paste(left, right []token) ([]token, error) {
	last := left[len(left)-1]
	if p.bytes += len(last.Value) + len(right[0].Value); p.bytes > maxTotalBytes {
		return nil, last.errorf("the program expands to more than %d bytes", maxTotalBytes)
	}
	joined, err := p.lex(last.Pos.Filename, last.Value+right[0].Value)
	if err != nil {
		return nil, err
	}
	joined = joined[:len(joined)-1]
	for i := range joined {
		joined[i].Pos, joined[i].spaced = last.Pos, i == 0 && last.spaced
	}
	return slices.Concat(left[:len(left)-1], joined, right[1:]), nil
}
