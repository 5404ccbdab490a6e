package plan

import (
	"fmt"
	"strings"

	"github.com/weft/weft/engine/internal/program"
)

// Explain describes the strata and the joins for a person to read.
func (p *Plan) Explain() string {
	var text strings.Builder
	for i, s := range p.Strata {
		fmt.Fprintf(&text, "stratum %d: %s", i+1, relationNames(s.Relations))
		if len(s.Rounds) > 0 {
			text.WriteString(" (recursive)")
		}
		text.WriteString("\n")
		p.explainPhase(&text, "once", s.Initial)
		p.explainPhase(&text, "each round", s.Rounds)
		p.explainPhase(&text, "after each round, keep the best", s.Pruning)
		p.explainPhase(&text, "on an update, remove", s.Removal)
		p.explainPhase(&text, "on an update, remove each round", s.RemovalRounds)
		p.explainPhase(&text, "on an update, keep what older tuples support", s.Support)
		p.explainPhase(&text, "on an update, insert", s.Insertion)
	}
	return text.String()
}

func (p *Plan) explainPhase(text *strings.Builder, phase string, tasks []*Task) {
	if len(tasks) > 0 {
		fmt.Fprintf(text, "  %s:\n", phase)
	}
	for i, task := range tasks {
		if rule := p.Rules[task.Rule]; i == 0 || tasks[i-1].Rule != task.Rule {
			fmt.Fprintf(text, "    line %d: %s\n", rule.Pos.Line, rule)
		}
		if len(task.Branches) > 1 {
			fmt.Fprintf(text, "      K-fusion of %d branches:\n", len(task.Branches))
		}
		for _, branch := range task.Branches {
			fmt.Fprintf(text, "      %s → %s\n", branch.explain(), task.Head.Name)
		}
	}
}

var rowsNames = [...]string{
	AllRows: "scan ", AddedRows: "added to ", RemovedRows: "removed from ",
	JustAddedRows: "delta of ", JustRemovedRows: "delta of ", DoubtedRows: "doubted in ",
}

func (p *Pipeline) explain() string {
	var parts []string
	if len(p.Leapfrog) > 0 {
		var ways []string
		for _, a := range p.Leapfrog {
			ways = append(ways, keyName(a.Relation, a.Key))
		}
		parts = append(parts, "leapfrog "+strings.Join(ways, " "))
	} else {
		parts = append(parts, rowsNames[p.Rows]+p.Driver.Name)
	}
	for _, step := range p.Steps {
		parts = append(parts, step.explain()...)
	}
	return strings.Join(parts, " → ")
}

var serviceNames = [...]string{
	Pack: "pack", Unpack: "unpack", Order: "order symbols", Concat: "cat", Length: "strlen", Substring: "substr",
	NumberText: "to_string", UnsignedText: "to_string", FloatText: "to_string", ToNumber: "to_number",
}

func (s *Step) explain() []string {
	switch s.Kind {
	case FoldStep:
		return []string{s.Op.Fold.String()}
	case ServiceStep:
		return []string{serviceNames[s.Op.Service]}
	}
	var parts []string
	for i, op := range s.Kernel.Ops {
		switch {
		case op.Kind == Probe:
			parts = append(parts, "join "+keyName(op.Relation, op.Key))
		case op.Kind == Exists:
			parts = append(parts, "look up "+keyName(op.Relation, op.Key))
		case op.Kind == Scan:
			parts = append(parts, "range of "+op.Relation.Name)
		case op.Kind == Test && (i == 0 || s.Kernel.Ops[i-1].Kind != Test):
			parts = append(parts, "filter")
		}
	}
	return parts
}

func keyName(r *program.Relation, key []int) string {
	var columns []string
	for _, column := range key {
		columns = append(columns, r.Columns[column].Name)
	}
	return r.Name + "[" + strings.Join(columns, ", ") + "]"
}

func relationNames(relations []*program.Relation) string {
	var names []string
	for _, r := range relations {
		names = append(names, r.Name)
	}
	return strings.Join(names, ", ")
}
