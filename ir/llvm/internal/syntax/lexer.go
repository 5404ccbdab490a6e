package syntax

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/weft/weft/ir"
)

// tokenKind is one of the constants below, or a punctuation mark standing for itself.
type tokenKind byte

const (
	endOfFile     tokenKind = iota
	wordToken               // a keyword or a number
	labelToken              // name:
	localToken              // %name
	globalToken             // @name
	comdatToken             // $name
	metadataToken           // !name; the text is empty before { and "
	hashToken               // #0 or #dbg_value
	stringToken             // "text"
)

var sigils = [...]string{localToken: "%", globalToken: "@", comdatToken: "$", metadataToken: "!", hashToken: "#"}

var isNameByte = func() (table [256]bool) {
	for _, c := range []byte("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-+$._\\") {
		table[c] = true
	}
	return table
}()

// lexer holds the current token of a text.
type lexer struct {
	file      string
	source    string
	offset    int // just past the token
	start     int // of the token
	lineStart int
	line      int32
	kind      tokenKind
	text      string // without sigil, escapes and, but for [quotedName], quotes
}

// failure carries an error from deep in the parser to [Parse].
type failure struct{ err *ir.Error }

func (l *lexer) position() ir.Position {
	return ir.Position{File: l.file, Line: l.line, Column: int32(max(l.start-l.lineStart+1, 0))}
}

func (l *lexer) fail(format string, args ...any) {
	panic(failure{ir.Errorf(l.position(), format, args...)})
}

func (l *lexer) failAt(line int32, format string, args ...any) {
	panic(failure{ir.Errorf(ir.Position{File: l.file, Line: line}, format, args...)})
}

func (l *lexer) refuse(cause, remedy string) {
	panic(failure{ir.Errorf(l.position(), "%s", cause).WithRemedy("%s", remedy)})
}

func (l *lexer) failExpecting(what string) {
	if l.kind == endOfFile {
		l.fail("expected %s, found the end of the file", what)
	}
	cause := fmt.Sprintf("expected %s, found %.40q", what, l.source[l.start:l.offset])
	if l.kind == wordToken && unicode.IsLetter(rune(l.text[0])) {
		l.refuseWord(cause)
	}
	l.fail("%s", cause)
}

// byteKinds gives the kind of token that a byte begins, for the kinds that [lexer.next] reads itself.
var byteKinds = func() (table [256]tokenKind) {
	for c, isName := range isNameByte {
		if isName && c != '$' {
			table[c] = wordToken
		}
	}
	for _, c := range []byte(",()=[]{}<>*|^:") {
		table[c] = tokenKind(c)
	}
	return table
}()

// next moves to the following token. Most are a word or a mark after at most one space.
func (l *lexer) next() {
	source, start := l.source, l.offset
	if start < len(source) && source[start] == ' ' {
		start++
	}
	if start >= len(source) || byteKinds[source[start]] == endOfFile {
		l.offset = start
		l.nextOther()
		return
	}
	kind, end := byteKinds[source[start]], start+1
	if kind != wordToken {
		l.kind, l.text, l.start, l.offset = kind, "", start, end
		return
	}
	for end < len(source) && isNameByte[source[end]] {
		end++
	}
	l.kind, l.text, l.start, l.offset = wordToken, source[start:end], start, end
	l.scanColon()
}

// nextOther reads what is left: longer gaps, strings, and names with a sigil.
func (l *lexer) nextOther() {
	l.skipSpace()
	l.start = l.offset
	if l.offset == len(l.source) {
		l.kind, l.text = endOfFile, ""
		return
	}
	switch c := l.source[l.offset]; c {
	case '%':
		l.scanName(localToken)
	case '@':
		l.scanName(globalToken)
	case '$':
		l.scanName(comdatToken)
		if l.scanColon() {
			l.text = "$" + l.text
		}
	case '#':
		l.scanName(hashToken)
	case '!':
		l.offset++
		l.kind, l.text = metadataToken, l.scanWord()
	case '"':
		l.kind, l.text = stringToken, l.scanString()
		if l.scanColon() {
			l.text = quotedName(l.text)
		}
	default:
		if byteKinds[c] == endOfFile {
			l.fail("unexpected character %q in LLVM text", c)
		}
		l.next()
	}
}

func (l *lexer) skipSpace() {
	source, i := l.source, l.offset
	for ; i < len(source); i++ {
		switch source[i] {
		case ' ', '\t', '\r':
		case '\n':
			l.line++
			l.lineStart = i + 1
		case ';':
			length := strings.IndexByte(source[i:], '\n')
			if length < 0 {
				length = len(source) - i
			}
			i += length - 1
		case '/':
			i = l.skipBlockComment(i) - 1
		default:
			l.offset = i
			return
		}
	}
	l.offset = i
}

// skipBlockComment returns the offset just past the comment that begins at start.
func (l *lexer) skipBlockComment(start int) int {
	rest, opened := strings.CutPrefix(l.source[start:], "/*")
	comment, after, closed := strings.Cut(rest, "*/")
	if !opened || !closed {
		l.failAt(l.line, "expected a comment from /* to */")
	}
	end := len(l.source) - len(after)
	if lines := strings.Count(comment, "\n"); lines > 0 {
		l.line += int32(lines)
		l.lineStart = strings.LastIndexByte(l.source[:end], '\n') + 1
	}
	return end
}

// scanColon makes the token a label if a colon follows it.
func (l *lexer) scanColon() bool {
	if l.offset == len(l.source) || l.source[l.offset] != ':' {
		return false
	}
	l.kind = labelToken
	l.offset++
	return true
}

// quotedName keeps the quotes of a name such as %"0", which is not the unnamed %0.
func quotedName(name string) string {
	if isNumber(name) {
		return `"` + name + `"`
	}
	return name
}

func (l *lexer) scanName(kind tokenKind) {
	l.kind = kind
	l.offset++
	if l.offset < len(l.source) && l.source[l.offset] == '"' {
		l.text = quotedName(l.scanString())
	} else {
		l.text = l.scanWord()
	}
	if l.text == "" {
		l.fail("expected a name after %q", sigils[kind])
	}
}

func (l *lexer) scanWord() string {
	source, start, end := l.source, l.offset, l.offset
	for end < len(source) && isNameByte[source[end]] {
		end++
	}
	l.offset = end
	return source[start:end]
}

func (l *lexer) scanString() string {
	rest := l.source[l.offset+1:]
	length := strings.IndexByte(rest, '"')
	if length < 0 || strings.IndexByte(rest[:length], '\n') >= 0 {
		l.refuse("this string does not end on its line", `close it, or write a line break as \0A`)
	}
	l.offset += length + 2
	return unescape(rest[:length])
}

// unescape replaces the \\ and \XX of a quoted LLVM string.
func unescape(text string) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	plain := make([]byte, 0, len(text))
	for i := 0; i < len(text); i++ {
		c := text[i]
		switch {
		case c != '\\':
		case strings.HasPrefix(text[i+1:], `\`):
			i++
		case i+2 < len(text):
			if code, err := strconv.ParseUint(text[i+1:i+3], 16, 8); err == nil {
				c = byte(code)
				i += 2
			}
		}
		plain = append(plain, c)
	}
	return string(plain)
}

func (l *lexer) accept(kind tokenKind) bool {
	if l.kind != kind {
		return false
	}
	l.next()
	return true
}

func (l *lexer) expect(mark tokenKind) {
	if !l.accept(mark) {
		l.failExpecting(strconv.Quote(string(rune(mark))))
	}
}

// take returns the text of a token that must be of the given kind.
func (l *lexer) take(kind tokenKind, what string) string {
	if l.kind != kind {
		l.failExpecting(what)
	}
	text := l.text
	l.next()
	return text
}

func (l *lexer) atWord(word string) bool { return l.kind == wordToken && l.text == word }

func (l *lexer) acceptWord(word string) bool {
	return l.atWord(word) && l.accept(wordToken)
}

func (l *lexer) expectWord(word string) {
	if !l.acceptWord(word) {
		l.failExpecting(strconv.Quote(word))
	}
}

func (l *lexer) unsigned() uint64 {
	if number, ok := smallNumber(l.text); ok && l.accept(wordToken) {
		return uint64(number)
	}
	number, err := strconv.ParseUint(l.text, 10, 64)
	if l.kind != wordToken || err != nil {
		l.failExpecting("a number")
	}
	l.next()
	return number
}

// more reports whether a comma-separated list that has count items so far goes
// on, and takes the comma or the closing mark.
func (l *lexer) more(count int, closing tokenKind) bool {
	if l.accept(closing) {
		return false
	}
	if count > 0 {
		l.expect(',')
	}
	return true
}

// skipItem passes one token, or a whole bracketed group.
func (l *lexer) skipItem() {
	for depth := 0; ; {
		switch l.kind {
		case '(', '[', '{', '<':
			depth++
		case ')', ']', '}', '>':
			depth--
		}
		if l.kind == endOfFile || depth < 0 {
			l.failExpecting("balanced brackets")
		}
		l.next()
		if depth == 0 {
			return
		}
	}
}

// skipArguments passes a parenthesised group, if there is one.
func (l *lexer) skipArguments() {
	if l.kind == '(' {
		l.skipItem()
	}
}

// skipListItem moves to the next comma or closing parenthesis of this list.
func (l *lexer) skipListItem() {
	for l.kind != ',' && l.kind != ')' {
		l.skipItem()
	}
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

func isNumber(text string) bool { return text != "" && strings.TrimLeft(text, "0123456789") == "" }
