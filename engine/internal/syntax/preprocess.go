package syntax

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/alecthomas/participle/v2/lexer"

	"github.com/weft/weft/ir"
)

// Limits on what the preprocessor reads and makes.
const (
	maxIncludeDepth = 64
	maxTotalBytes   = 16 << 20
	maxTokens       = 1 << 21
)

// Options is what the preprocessor is told from outside the program.
type Options struct {
	// Includes are the folders in which #include looks after that of the including file.
	Includes []string
	// Macros are definitions, as NAME or NAME=VALUE.
	Macros []string
}

// token is a token as the preprocessor sees it.
type token struct {
	lexer.Token
	// spaced says that white space comes before it, and leads that it is the first of its line.
	spaced, leads bool
	// hidden lists the macros whose expansion made it. They do not expand again.
	hidden *macroList
}

func (t token) errorf(format string, args ...any) *ir.Error {
	return ir.Errorf(position(t.Pos), format, args...)
}

// preprocessor follows C's, but works on the tokens of Datalog, so that each keeps its position.
type preprocessor struct {
	ctx        context.Context
	definition lexer.Definition
	types      map[string]lexer.TokenType
	includes   []string
	macros     map[string]*macro
	// once holds the files that have asked to be read only once.
	once []fs.FileInfo

	output   []token
	warnings []*ir.Error
	// What has been used of the limits.
	depth, bytes, tokens int
}

func preprocess(ctx context.Context, definition lexer.Definition, filename string, text []byte, options Options) (*preprocessor, error) {
	p := &preprocessor{ctx: ctx, definition: definition, types: definition.Symbols(), includes: options.Includes, macros: map[string]*macro{}}
	for _, given := range append([]string{"__SOUFFLE__", "RAM_DOMAIN_SIZE=64"}, options.Macros...) {
		name, value, hasValue := strings.Cut(given, "=")
		if !hasValue {
			value = "1"
		}
		if err := p.file("-M "+given, []byte("#define "+name+" "+value)); err != nil {
			return nil, err
		}
	}
	return p, p.file(filename, text)
}

func (p *preprocessor) is(t token, kind string) bool { return t.Type == p.types[kind] }

// lex returns the tokens that matter. The last is the end of the text.
func (p *preprocessor) lex(filename, text string) ([]token, error) {
	source, err := p.definition.Lex(filename, strings.NewReader(text))
	if err != nil {
		return nil, err
	}
	var tokens []token
	for next := (token{spaced: true, leads: true}); ; {
		if next.Token, err = source.Next(); err != nil {
			return nil, err
		}
		switch {
		case next.EOF():
			return append(tokens, next), nil
		case p.is(next, "Space") || p.is(next, "Comment") || p.is(next, "HashComment"):
			next.spaced = true
		case p.is(next, "Break"):
			next.spaced, next.leads = true, true
		default:
			tokens = append(tokens, next)
			endsLine := p.is(next, "End")
			next = token{spaced: endsLine, leads: endsLine}
		}
	}
}

func (p *preprocessor) file(filename string, text []byte) error {
	if p.bytes += len(text); len(text) > maxSourceBytes || p.bytes > maxTotalBytes {
		return ir.Errorf(ir.Position{File: filename}, "the program is longer than %d bytes in one file, or %d in all", maxSourceBytes, maxTotalBytes).
			WithRemedy("move its facts to .input files")
	}
	tidy := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimPrefix(string(text), "\uFEFF"))
	tokens, err := p.lex(filename, tidy)
	if err != nil {
		return err
	}
	var open conditionals
	for !tokens[0].EOF() {
		if err := p.ctx.Err(); err != nil {
			return err
		}
		if tokens, err = p.advance(tokens, &open); err != nil {
			return err
		}
	}
	if len(open) > 0 {
		return open[len(open)-1].start.errorf("this conditional has no #endif").WithRemedy(commentRemedy)
	}
	if p.depth == 0 {
		p.output = append(slices.DeleteFunc(p.output, func(t token) bool { return t.EOF() }), tokens[0])
	}
	return nil
}

// advance handles one line for the preprocessor, or the text up to the next, and returns the rest.
func (p *preprocessor) advance(tokens []token, open *conditionals) (rest []token, err error) {
	first := tokens[0]
	switch {
	case p.is(first, "Control"):
		end := slices.IndexFunc(tokens, func(t token) bool { return t.EOF() || p.is(t, "End") })
		if rest = tokens[end:]; !rest[0].EOF() {
			rest = rest[1:]
		}
		if !first.leads {
			return rest, nil // a comment
		}
		return rest, p.control(first, tokens[1:end], open)
	case first.Value == ".once" && open.areTaken():
		p.readOnlyOnce(first)
		return tokens[1:], nil
	case first.Value == ".include" && open.areTaken():
		if !p.is(tokens[1], "String") {
			return nil, first.errorf(".include needs the name of a file in double quotes")
		}
		return tokens[2:], p.include(first, tokens[1:2])
	}
	end := 1 + slices.IndexFunc(tokens[1:], func(t token) bool {
		return t.EOF() || p.is(t, "Control") || t.Value == ".once" || t.Value == ".include"
	})
	if open.areTaken() {
		var expanded []token
		expanded, err = p.expand(tokens[:end], 0)
		p.output = append(p.output, expanded...)
	}
	return tokens[end:], err
}

// commentRemedy is for a line that may have been meant as one of wirelog's comments.
const commentRemedy = "if this is a comment, start it with //"

func (p *preprocessor) control(start token, line []token, open *conditionals) error {
	switch word := strings.TrimLeft(start.Value, "# \t"); {
	case slices.Contains([]string{"if", "ifdef", "ifndef", "elif", "else", "endif"}, word):
		return p.conditional(word, start, line, open)
	case !open.areTaken():
	case word == "define":
		return p.define(start, line)
	case word == "undef":
		if len(line) != 1 {
			return start.errorf("#undef needs one name").WithRemedy(commentRemedy)
		}
		delete(p.macros, line[0].Value)
	case word == "include":
		return p.include(start, line)
	case word == "error":
		return start.errorf("#error %s", spell(line))
	case word == "warning":
		p.warnings = append(p.warnings, start.errorf("#warning %s", spell(line)))
	case word == "pragma" && spell(line) == "once":
		p.readOnlyOnce(start)
	}
	return nil
}

// spell returns the text of some tokens, with one space where the source has any.
func spell(tokens []token) string {
	var text strings.Builder
	for i, t := range tokens {
		if i > 0 && t.spaced {
			text.WriteByte(' ')
		}
		text.WriteString(t.Value)
	}
	return text.String()
}

func (p *preprocessor) readOnlyOnce(at token) {
	// Stat fails for a program that is not in a file, but nothing can include that again.
	if file, err := os.Stat(at.Pos.Filename); err == nil {
		p.once = append(p.once, file)
	}
}

func (p *preprocessor) include(start token, line []token) (err error) {
	if len(line) > 0 && p.is(line[0], "Ident") {
		if line, err = p.expand(line, 0); err != nil {
			return err
		}
	}
	name := spell(line)
	if len(name) <= 2 || !slices.Contains([]string{`""`, "<>"}, name[:1]+name[len(name)-1:]) {
		if start.Value != "#include" && !strings.ContainsAny(name, `"<`) {
			return nil // a comment that starts with the word
		}
		return start.errorf("#include needs the name of a file in double quotes").WithRemedy(commentRemedy)
	}
	if p.depth == maxIncludeDepth {
		return start.errorf("includes nest more than %d deep", maxIncludeDepth).WithRemedy("start each included file with #pragma once")
	}
	name = name[1 : len(name)-1]
	for _, folder := range append([]string{filepath.Dir(start.Pos.Filename)}, p.includes...) {
		path := name
		if !filepath.IsAbs(name) {
			path = filepath.Join(folder, name)
		}
		text, err := p.read(path)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return start.errorf("cannot include %s: %w", name, err)
		}
		p.depth++
		defer func() { p.depth-- }()
		return p.file(path, text)
	}
	return start.errorf("cannot find %s", name).WithRemedy("name its folder with -I")
}

// read returns nothing for a file that must not be read again.
func (p *preprocessor) read(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }() // it was only read
	this, err := file.Stat()
	if err != nil || slices.ContainsFunc(p.once, func(other fs.FileInfo) bool { return os.SameFile(this, other) }) {
		return nil, err
	}
	return io.ReadAll(io.LimitReader(file, maxSourceBytes+1))
}
