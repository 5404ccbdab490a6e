package yamltree

import (
	"strings"

	"github.com/weft/weft/ir"
)

// maxRepeats bounds the characters for each of which the YAML lexer reads on.
const maxRepeats = 256

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// screenLines returns text without its blank lines, and refuses what else would make
// the YAML lexer take quadratic time.
func (d *document) screenLines(text string) (string, error) {
	longRuns := []string{strings.Repeat("<", maxRepeats+1), strings.Repeat("0", maxRepeats+1)}
	pos := ir.Position{File: d.filename, Column: 1}
	var kept strings.Builder
	for line := range strings.Lines(lineEnds.Replace(text)) {
		pos.Line++
		if strings.Trim(line, " \t\n") == "" {
			continue
		}
		if strings.Count(line, "\t") > maxRepeats {
			return "", ir.Errorf(pos, "the line has more than %d tabs", maxRepeats)
		}
		for _, run := range longRuns {
			if strings.Contains(line, run) {
				return "", ir.Errorf(pos, "the line has more than %d of %q in a row", maxRepeats, run[0])
			}
		}
		kept.WriteString(line)
		d.lines = append(d.lines, pos.Line)
	}
	return kept.String(), nil
}
