package input

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/yamltree"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
)

// element is a type with the way to print it.
type element struct {
	typ      arith.Type
	unsigned bool
}

var elementNames = []string{"i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64", "f32", "f64", "ptr"}

func parseElement(v *yamltree.Value) (element, error) {
	if !slices.Contains(elementNames, v.Text) {
		return element{}, ir.Errorf(v.Pos, "unknown type %.70q", v.Text).
			WithRemedy("the types are %s", strings.Join(elementNames, ", "))
	}
	t, _ := arith.ParseType(strings.Replace(v.Text, "u", "i", 1))
	return element{typ: t, unsigned: v.Text[0] == 'u'}, nil
}

func (e element) String() string {
	if e.unsigned {
		return "u" + strconv.Itoa(e.typ.Bits())
	}
	return e.typ.String()
}

var (
	// zeroPadded is octal in C and YAML 1.1, and decimal in YAML 1.2.
	zeroPadded = regexp.MustCompile(`^[-+]?0[0-9_]`)
	// yamlSpecial is YAML's spelling of an infinity or a NaN.
	yamlSpecial = regexp.MustCompile(`(?i)^([-+]?)\.(inf|nan)$`)
)

// parseNumber accepts an integer in either its signed or its unsigned range.
func parseNumber(v *yamltree.Value, t arith.Type) (uint64, error) {
	switch {
	case t.IsFloat():
		if x, err := strconv.ParseFloat(yamlSpecial.ReplaceAllString(v.Text, "$1$2"), t.Bits()); err == nil {
			return t.FromFloat(x), nil
		}
	case zeroPadded.MatchString(v.Text):
		return 0, ir.Errorf(v.Pos, "%.70q may be decimal or octal", v.Text).
			WithRemedy("leave out the leading zeros, or begin an octal number with 0o")
	default:
		if n, err := strconv.ParseUint(v.Text, 0, t.Bits()); err == nil {
			return n, nil
		}
		if n, err := strconv.ParseInt(v.Text, 0, t.Bits()); err == nil {
			return uint64(n) & t.Mask(), nil
		}
	}
	return 0, ir.Errorf(v.Pos, "%.70q is not a value of type %s", v.Text, t)
}

func (e element) formatNumber(word uint64) string {
	switch {
	case e.typ.IsFloat():
		return strconv.FormatFloat(e.typ.Float(word), 'g', -1, e.typ.Bits())
	case e.unsigned, e.typ == arith.I1:
		return strconv.FormatUint(word, 10)
	default:
		return strconv.FormatInt(e.typ.Signed(word), 10)
	}
}
