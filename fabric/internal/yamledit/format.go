package yamledit

import (
	"strings"

	"github.com/weft/weft/internal/yamltree"
)

// lineWidth is the length past which a top-level value gets a line per entry.
const lineWidth = 72

// Format returns a map as YAML that [yamltree.Parse] reads back, if its texts are printable.
func Format(v *yamltree.Value) string {
	var out strings.Builder
	for _, field := range v.Fields {
		line := inlineField(field)
		if len(line) <= lineWidth || field.Value.Shape == yamltree.Scalar {
			out.WriteString(line + "\n")
			continue
		}
		out.WriteString(yamltree.Quote(field.Key) + ":\n")
		for _, item := range field.Value.Items {
			out.WriteString("  - " + inline(item) + "\n")
		}
		for _, inner := range field.Value.Fields {
			out.WriteString("  " + inlineField(inner) + "\n")
		}
	}
	return out.String()
}

func inlineField(f yamltree.Field) string { return yamltree.Quote(f.Key) + ": " + inline(f.Value) }

func inline(v *yamltree.Value) string {
	var parts []string
	switch v.Shape {
	case yamltree.List:
		for _, item := range v.Items {
			parts = append(parts, inline(item))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case yamltree.Map:
		for _, field := range v.Fields {
			parts = append(parts, inlineField(field))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	default:
		return yamltree.Quote(v.Text)
	}
}
