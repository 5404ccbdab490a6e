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
		p.explainPhase(&text, "after each round, drop what is beaten", s.Pruning)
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
			if task.Effect == Select {
				fmt.Fprintf(text, "      %s%s → sort → select → %s\n", rowsNames[branch.Rows], branch.Trigger.Name, task.Head.Name)
			}
			for i, order := range branch.Orders {
				fmt.Fprintf(text, "      %s%s → %s\n", strings.Repeat("  or ", min(i, 1)), order.explain(), task.Head.Name)
			}
		}
	}
}

var rowsNames = [...]string{
	AllRows: "scan ", AddedRows: "added to ", RemovedRows: "removed from ",
	JustAddedRows: "delta of ", JustRemovedRows: "delta of ", DoubtedRows: "doubted in ",
	CurrentRows: "scan ", EarlierRows: "scan ",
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
	Print: "to_string", Parse: "read a number", Ordinal: "ord", Contains: "contains", Matches: "match", Math: "mathematics",
}

func (s *Step) explain() []string {
	switch s.Kind {
	case FoldStep:
		return []string{s.Op.Fold.String()}
	case ServiceStep:
		return []string{serviceNames[s.Op.Service]}
	case RangeStep:
		return []string{"range"}
	case AggregateStep:
		return []string{"new groups"}
	case DistinctStep:
		return []string{"distinct if it pays"}
	}
	var parts []string
	for i, op := range s.Kernel.Ops {
		switch {
		case op.Note != "":
			parts = append(parts, op.Note)
		case op.Kind == Test && op.Args[1] != zero && (i == 0 || s.Kernel.Ops[i-1].Kind != Test):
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
