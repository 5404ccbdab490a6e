package ir

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"

	"github.com/weft/weft/ir/arith"
)

// printer writes the text form of verified host code and graphs.
type printer struct {
	text       bytes.Buffer
	sourceFile string // named by the last file statement
}

func newPrinter(format string, version int) *printer {
	p := &printer{}
	p.linef("%s %d", format, version)
	return p
}

func (p *printer) linef(format string, args ...any) {
	fmt.Fprintf(&p.text, format+"\n", args...)
}

// at returns the clause for pos, having first written a file statement if it needs one.
func (p *printer) at(pos Position) string {
	if pos == (Position{}) {
		return ""
	}
	if pos.File != p.sourceFile {
		p.sourceFile = pos.File
		p.linef("file %q", pos.File)
	}
	if pos.Column == 0 {
		return fmt.Sprintf(" at %d", pos.Line)
	}
	return fmt.Sprintf(" at %d:%d", pos.Line, pos.Column)
}

// labelSet hands out the labels of one section's parameters or registers.
type labelSet map[string]bool

// choose returns the name if that can be a label, and otherwise the index.
// Names that start with a digit are passed over, so the two cannot clash.
func (taken labelSet) choose(name string, index int) string {
	if !isLabel(name) || name[0] <= '9' || taken[name] {
		return strconv.Itoa(index)
	}
	taken[name] = true
	return name
}

// commaList returns the items as they follow another word.
func commaList[T any](items []T, format func(T) string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = format(item)
	}
	return flag(len(items) > 0, strings.Join(texts, ", "))
}

func (p *printer) host(h *Host) {
	p.linef("")
	returns := flag(len(h.Results) > 0, "returns"+commaList(h.Results, arith.Type.String))
	p.linef("host %q%s%s", h.Name, returns, p.at(h.Pos))
	taken := labelSet{}
	registerLabels := make([]string, len(h.Registers))
	for i, binding := range h.Registers {
		registerLabels[i] = taken.choose(binding.Name, i)
		p.binding(registerLabels[i], binding)
	}
	isTarget := make([]bool, len(h.Steps))
	for _, step := range h.Steps {
		if step.Kind.jumps() {
			isTarget[step.Target] = true
		}
	}
	for i, step := range h.Steps {
		if isTarget[i] {
			p.linef("@%d:", i)
		}
		p.step(step, func(r Register) string { return "%" + registerLabels[r] })
	}
}

func (p *printer) binding(label string, b Binding) {
	text := bindingNames[b.Kind] + " " + b.Type.String()
	switch b.Kind {
	case Local:
		text += fmt.Sprintf(" %d", b.Value)
	case Literal:
		text += " " + formatWord(b.Type, b.Value)
	}
	impliedName := ""
	if b.Kind.needsName() {
		impliedName = label
	}
	text += flag(b.Name != impliedName, strconv.Quote(b.Name))
	p.linef("  %%%s = %s%s", label, text, flag(b.Data != "", "data "+strconv.QuoteToASCII(b.Data)))
}

func (p *printer) step(step Step, label func(Register) string) {
	text := stepNames[step.Kind]
	switch step.Kind {
	case ComputeStep:
		text = step.Operation.String()
	case LaunchStep:
		text += fmt.Sprintf(" %d", step.Target)
	case JumpStep, BranchStep:
		text += fmt.Sprintf(" @%d", step.Target)
	}
	results := commaList(step.Results, label) + flag(len(step.Results) > 0, "=")
	p.linef(" %s %s%s", results, text, commaList(step.Args, label))
}

// graphLabels spells the inputs of one graph.
type graphLabels struct {
	graph  *Graph
	params []string
}

func labelGraph(g *Graph) graphLabels {
	l := graphLabels{graph: g}
	taken := labelSet{}
	for i, param := range g.Params {
		l.params = append(l.params, taken.choose(param.Name, i))
	}
	return l
}

func (l graphLabels) actor(id ActorID) string { return "%" + l.graph.Actors[id].name(id) }

// output returns the name of the output that a token comes from, if it needs one.
func (l graphLabels) output(in Input) string {
	actor := &l.graph.Actors[in.Actor]
	if in.Port == 0 && actor.Kind != Demux && actor.Lanes == 0 && !actor.hasLanePorts() {
		return ""
	}
	return actor.outputNames()[in.Port]
}

func (l graphLabels) input(in Input, t arith.Type) string {
	switch {
	case in.Kind == Immediate:
		return formatWord(t, in.Value)
	case in.Kind == Parameter:
		return "$" + l.params[in.Value]
	case l.output(in) == "":
		return l.actor(in.Actor)
	default:
		return l.actor(in.Actor) + "." + l.output(in)
	}
}

func inLoop(id LoopID) string { return flag(id != 0, fmt.Sprintf("in %d", id)) }

func (p *printer) graph(g *Graph) {
	l := labelGraph(g)
	p.linef("\ngraph %q%s", g.Name, flag(g.Version != "", fmt.Sprintf("version %q", g.Version)))
	for i, param := range g.Params {
		name := flag(param.Name != l.params[i], strconv.Quote(param.Name))
		p.linef("  $%s = param %s%s", l.params[i], param.Type, name)
	}
	for i, loop := range g.Loops {
		hints := count("width", loop.Width) + count("trips", loop.Trips) + flag(loop.Cold, "cold")
		p.linef("  loop %d%s%s%s", i+1, inLoop(loop.Parent), hints, p.at(loop.Pos))
	}
	for _, remark := range g.Remarks {
		p.remark(remark)
	}
	for id := range g.Actors {
		p.actor(l, ActorID(id))
	}
	for _, result := range g.Results {
		p.linef("  result %s %s", result.Type, l.input(result.From, result.Type))
	}
}

func count(word string, number int) string { return flag(number != 0, fmt.Sprint(word, " ", number)) }

func (p *printer) remark(r Remark) {
	details := count("by", r.Factor)
	if r.Kind == Serial {
		for _, pos := range r.Accesses {
			details += fmt.Sprintf(" %q %d:%d", pos.File, pos.Line, pos.Column)
		}
	}
	p.linef("  remark %s%s%s", r.Kind, details, p.at(r.Loop))
}

func (p *printer) actor(l graphLabels, id ActorID) {
	actor := &l.graph.Actors[id]
	var inputs []string
	for i, t := range actor.InputTypes() {
		inputs = append(inputs, l.input(actor.Inputs[i], t))
	}
	text := actor.heading() + flag(inputs != nil, strings.Join(inputs, ", ")) + actor.contractClause() + actor.aheadClauses()
	note := flag(actor.Note != "", "note "+strconv.Quote(actor.Note))
	p.linef("  %s = %s%s%s%s", l.actor(id), text, inLoop(actor.Loop), p.at(actor.Pos), note)
}

func (a *Actor) aheadClauses() string {
	return flag(a.Speculation != Certain, a.Speculation.String()) + flag(a.Counts != CountsNothing, "counts "+a.Counts.String()) + count("lag", a.Lag)
}

func (a *Actor) contractClause() string {
	if a.Contract == nil || a.Contract == (Plain{}) && a.Lane == nil {
		return ""
	}
	clause := " [" + a.Contract.String() + "]" + flag(a.MMIO, "mmio")
	if a.Lane != nil {
		clause += fmt.Sprintf(" lane %d of %d", a.Lane.Index, a.Lane.Of) + flag(a.Lane.Whole.IsSet(), "vector "+a.Lane.Whole.String())
	}
	return clause
}
