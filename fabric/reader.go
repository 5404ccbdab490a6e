package fabric

import (
	"slices"
	"strconv"

	"github.com/weft/weft/internal/bytesize"
	"github.com/weft/weft/internal/suggest"
	"github.com/weft/weft/internal/yamltree"
	"github.com/weft/weft/ir"
)

// reader gives types to the values of a description. It keeps the first error and
// answers with harmless values afterwards. A nil value is an absent one.
type reader struct {
	err *ir.Error
}

func (r *reader) fail(err *ir.Error) {
	if r.err == nil {
		r.err = err
	}
}

func (r *reader) failAt(pos ir.Position, cause error) {
	if cause != nil {
		r.fail(&ir.Error{Pos: pos, Cause: cause})
	}
}

// is reports whether v is present and has the shape that wanted describes.
func (r *reader) is(v *yamltree.Value, shape yamltree.Shape, wanted string) bool {
	if v != nil && v.Shape != shape {
		r.fail(ir.Errorf(v.Pos, "expected %s", wanted))
	}
	return v != nil && r.err == nil
}

func (r *reader) fields(v *yamltree.Value) []yamltree.Field {
	if !r.is(v, yamltree.Map, "a map of keys and values") {
		return nil
	}
	return v.Fields
}

// items reads a list. A lone scalar is a list of one.
func (r *reader) items(v *yamltree.Value) []*yamltree.Value {
	if v != nil && v.Shape == yamltree.Scalar {
		return []*yamltree.Value{v}
	}
	if !r.is(v, yamltree.List, "a list") {
		return nil
	}
	return v.Items
}

// allow refuses a value that is not a map of the given keys.
func (r *reader) allow(v *yamltree.Value, keys ...string) {
	for _, field := range r.fields(v) {
		if r.err == nil && !slices.Contains(keys, field.Key) {
			r.fail(ir.Errorf(field.Pos, "unknown key %.70q", field.Key).WithRemedy("%s", suggest.Instead(field.Key, keys)))
		}
	}
}

func (r *reader) require(v *yamltree.Value, keys ...string) {
	for _, key := range keys {
		if v.Get(key) == nil {
			r.fail(ir.Errorf(v.Pos, "the key %q is missing", key))
		}
	}
}

func (r *reader) text(v *yamltree.Value) string {
	if !r.is(v, yamltree.Scalar, "a line of text") {
		return ""
	}
	r.failAt(v.Pos, checkText(v.Text))
	return v.Text
}

// choice returns the index of v among choices, or 0.
func (r *reader) choice(v *yamltree.Value, what string, choices ...string) int {
	if !r.is(v, yamltree.Scalar, "the name of one "+what) {
		return 0
	}
	index := slices.Index(choices, v.Text)
	if index < 0 {
		r.fail(ir.Errorf(v.Pos, "unknown %s %.70q", what, v.Text).WithRemedy("%s", suggest.Instead(v.Text, choices)))
	}
	return max(index, 0)
}

func (r *reader) boolean(v *yamltree.Value) bool {
	return r.choice(v, "truth value", "false", "true") == 1
}

// number stores v in s, if it is present and in range.
func (r *reader) number(v *yamltree.Value, s setting) {
	if !r.is(v, yamltree.Scalar, "a whole number for "+s.key) {
		return
	}
	text := v.Text
	if s.inBytes {
		if bytes, err := bytesize.Parse(text); err == nil {
			text = strconv.FormatUint(bytes, 10)
		}
	}
	n, err := strconv.Atoi(text)
	if err != nil {
		r.fail(ir.Errorf(v.Pos, "%s is %.70q, but must be a whole number from %d to %d", s.key, v.Text, s.min, s.max))
		return
	}
	r.failAt(v.Pos, s.check(n))
	if r.err == nil {
		*s.value = n
	}
}

func (r *reader) numbers(v *yamltree.Value, settings ...setting) {
	for _, s := range settings {
		r.number(v.Get(s.key), s)
	}
}

func keysOf(settings []setting, others ...string) []string {
	keys := slices.Clone(others)
	for _, s := range settings {
		keys = append(keys, s.key)
	}
	return keys
}
