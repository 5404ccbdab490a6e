package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/weft/weft/runtime/internal/contrast"
)

// comparisonView is the tables that set two runs side by side.
type comparisonView struct {
	Before contrast.Totals `json:"before"`
	After  contrast.Totals `json:"after"`
	Parts  []contrast.Row  `json:"parts"`
	Loops  []contrast.Row  `json:"loops"`
}

// WriteComparison writes the page for two runs.
func WriteComparison(out io.Writer, c *contrast.Comparison) error {
	p := newPage(c.Before.File + " → " + c.After.File)
	if p.Setting = "on " + c.After.Fabric; c.Before.Fabric != c.After.Fabric {
		p.Setting = fmt.Sprintf("on %s, and then on %s", c.Before.Fabric, c.After.Fabric)
	}
	p.Comparison = &comparisonView{c.Before, c.After, c.PartRows(), c.LoopRows()}
	advice := append([]string{c.LargestChange()}, c.Notes...)
	p.Findings = []finding{{Cause: comparison, Text: c.Headline(), Advice: strings.TrimSpace(strings.Join(advice, " "))}}
	return p.write(out)
}
