package ir

import (
	"cmp"
	"errors"
	"slices"
	"strings"
)

// The first line of a text file is one of these formats and its version.
const (
	kernelFormat = "weft-graph"
	hostFormat   = "weft-host"
	// firstVersion is written unless a graph holds what only the newest can say.
	firstVersion  = 1
	newestVersion = 2
)

// The limits of the text form.
const (
	maxTextBytes = 64 << 20
	maxItems     = 1 << 21 // statements, and the commas in them
)

// MarshalText returns the text that [ParseKernel] reads back as k, which must verify.
func (k *Kernel) MarshalText() ([]byte, error) {
	if err := k.Verify(); err != nil {
		return nil, err
	}
	version := firstVersion
	if slices.ContainsFunc(k.Graphs, (*Graph).isAnnotated) || k.HasNewActors() {
		version = newestVersion
	}
	p := newPrinter(kernelFormat, version)
	p.host(&k.Host)
	for _, g := range k.Graphs {
		p.graph(g)
	}
	return readable(k.Host.Name, p.text.Bytes(), kernelFormat)
}

// HasNewActors reports whether k has an actor that version 1 of the stored formats lacks.
func (k *Kernel) HasNewActors() bool {
	return slices.ContainsFunc(k.Graphs, func(g *Graph) bool { return slices.ContainsFunc(g.Actors, isNewActor) })
}

func isNewActor(a Actor) bool {
	_, plain := a.Contract.(Plain)
	_, updates := a.Contract.(Update)
	runsAhead := a.Kind == Lead || a.Lag != 0 || a.Speculation != Certain || a.Counts != CountsNothing
	isVector := a.Vector.IsSet() || a.Kind.UsesQueue() || a.Lane != nil && plain
	return runsAhead || updates || isVector || a.MMIO && !plain
}

// isAnnotated reports whether g holds any of the optimiser's notes.
func (g *Graph) isAnnotated() bool {
	annotated := func(l Loop) bool { return l != Loop{Parent: l.Parent, Pos: l.Pos} }
	return g.Version != "" || len(g.Remarks) > 0 || slices.ContainsFunc(g.Loops, annotated)
}

// MarshalText returns the text that [ParseHost] reads back as h.
func (h *Host) MarshalText() ([]byte, error) {
	if err := h.verifyAlone(); err != nil {
		return nil, err
	}
	p := newPrinter(hostFormat, firstVersion)
	p.host(h)
	return readable(h.Name, p.text.Bytes(), hostFormat)
}

// readable returns a printed text, unless it is past the limits of the parser.
func readable(name string, text []byte, format string) ([]byte, error) {
	if err := newParser("the text form of "+name, text, format).err; err != nil {
		return nil, err
	}
	return text, nil
}

// ParseKernel reads and verifies a kernel's text form. Its error is an [*Error]
// with a position in the text.
func ParseKernel(filename string, text []byte) (*Kernel, error) {
	p := newParser(filename, text, kernelFormat)
	host, hostSites := p.host()
	kernel := &Kernel{Host: *host}
	for p.token == "graph" {
		kernel.Graphs = append(kernel.Graphs, p.graph())
	}
	p.check(hostSites, func() error { return host.Verify(kernel.signatures()) })
	if p.err != nil {
		return nil, p.err
	}
	return kernel, nil
}

// ParseHost reads host code alone. It checks everything but the launches, so the
// caller must still call [Host.Verify] with the configurations' signatures.
func ParseHost(filename string, text []byte) (*Host, error) {
	p := newParser(filename, text, hostFormat)
	host, hostSites := p.host()
	if p.token != "" {
		p.expected("only host code")
	}
	p.check(hostSites, host.verifyAlone)
	if p.err != nil {
		return nil, p.err
	}
	return host, nil
}

// parser reads what host code and graphs have in common.
type parser struct {
	*scanner
	sourceFile string // set by the last file statement
}

// sites records where in the text each part of a graph or of host code is.
type sites map[site]Position

// newParser reads the first line and stops at the start of the next.
func newParser(filename string, text []byte, format string) *parser {
	if len(text) > maxTextBytes {
		p := &parser{scanner: newScanner(filename, nil)}
		p.failAt(p.pos, "the text has %d bytes, past the limit of %d", len(text), maxTextBytes)
		return p
	}
	p := &parser{scanner: newScanner(filename, text)}
	p.nextLine()
	if !p.accept(format) {
		p.failAt(p.pos, "this is not a %s file, whose first line is \"%s %d\"", format, format, firstVersion)
	}
	pos := p.pos
	switch version := p.number(); {
	case version > newestVersion:
		p.fail(Errorf(pos, "%s version %d is newer than version %d, which this weft reads", format, version, newestVersion).
			WithRemedy("use a newer weft, or compile the kernel again"))
	case version < firstVersion:
		p.failAt(pos, "%s has no version %d", format, version)
	}
	p.checkItems()
	p.nextStatement()
	return p
}

// nextStatement moves to the next statement of the present section, and reports
// whether there is one.
func (p *parser) nextStatement() bool {
	for p.nextLine() && p.accept("file") {
		p.sourceFile = p.quoted()
	}
	return p.token != "" && p.token != "graph"
}

// checkItems counts ahead, so that too long a text is refused before any of it is built.
func (p *parser) checkItems() {
	ahead := p.lines
	for items := 0; p.err == nil && ahead.Next(); {
		if items += countItems(ahead.Line); items > maxItems {
			p.failAt(Position{File: p.pos.File, Line: ahead.Number, Column: 1}, "the text is past the limit of %d statements and operands", maxItems)
		}
	}
}

// countItems counts a line's statement, and each operand that follows a comma.
func countItems(line []byte) int {
	items := 1
	for i := 0; i < len(line) && line[i] != '#'; i++ {
		switch line[i] {
		case ',':
			items++
		case '"':
			i += cmp.Or(stringLength(line[i:]), len(line)) - 1
		}
	}
	return items
}

// check runs a verifier and moves its error to the statement that it blames.
func (p *parser) check(where sites, verify func() error) {
	if p.err != nil {
		return
	}
	var found *flaw
	if errors.As(verify(), &found) {
		p.fail(&Error{Pos: where[found.site], Cause: found})
	}
}

// sourcePosition reads an optional "at LINE:COLUMN".
func (p *parser) sourcePosition() Position {
	if !p.accept("at") {
		return Position{}
	}
	pos := Position{File: p.sourceFile, Line: p.number()}
	if p.accept(":") {
		pos.Column = p.number()
	}
	return pos
}

// reference is one mention of a label.
type reference struct {
	label string // with its sigil
	pos   Position
}

func (p *parser) reference(sigil string) reference {
	pos := p.pos
	label := named(p.scanner, "a label, such as "+sigil+"name", func(token string) (string, bool) {
		name, found := strings.CutPrefix(token, sigil)
		return token, found && isLabel(name)
	})
	return reference{label: label, pos: pos}
}

// name reads an optional quoted name, which is otherwise the label without its sigil.
func (p *parser) name(ref reference) string {
	if p.startsWith('"') {
		return p.quoted()
	}
	return strings.TrimLeft(ref.label, "%$")
}

// labels maps the labels of one section to indices. Sigils keep their kinds apart.
type labels map[string]int

func (p *parser) define(defined labels, ref reference, index int) {
	if _, taken := defined[ref.label]; taken {
		p.failAt(ref.pos, "%s is defined twice", ref.label)
	}
	defined[ref.label] = index
}

func (p *parser) resolve(defined labels, ref reference) int {
	index, found := defined[ref.label]
	if !found {
		p.failAt(ref.pos, "%s is not defined", ref.label)
	}
	return index
}
