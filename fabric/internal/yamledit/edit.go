// Package yamledit builds, changes and prints the values that yamltree reads.
package yamledit

import (
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/yamltree"
	"github.com/weft/weft/ir"
)

const maxKeyParts = 16

// Text returns a scalar.
func Text(text string) *yamltree.Value { return &yamltree.Value{Text: text} }

// Number returns a scalar that holds n.
func Number(n int) *yamltree.Value { return Text(strconv.Itoa(n)) }

// NewMap returns an empty map.
func NewMap() *yamltree.Value { return &yamltree.Value{Shape: yamltree.Map} }

// Set puts value under a key of v, in the place of any earlier one.
func Set(v *yamltree.Value, key string, value *yamltree.Value) {
	field := yamltree.Field{Key: key, Pos: value.Pos, Value: value}
	if index := slices.IndexFunc(v.Fields, func(old yamltree.Field) bool { return old.Key == key }); index >= 0 {
		v.Fields[index] = field
		return
	}
	v.Fields = append(v.Fields, field)
}

// Override applies a setting of the form KEY=VALUE to v. Dots in KEY lead into maps,
// and VALUE is YAML.
func Override(v *yamltree.Value, setting string) error {
	pos := ir.Position{File: "--set " + setting}
	path, text, _ := strings.Cut(setting, "=")
	if strings.TrimSpace(path) == "" || strings.TrimSpace(text) == "" {
		return ir.Errorf(pos, "a setting has the form KEY=VALUE").WithRemedy("write, for example, memory.banks=16")
	}
	value, err := yamltree.Parse(pos.File, []byte(text))
	if err != nil {
		return err
	}
	moveTo(value, pos)
	keys := strings.Split(strings.TrimSpace(path), ".")
	if len(keys) > maxKeyParts {
		return ir.Errorf(pos, "the key has more than %d parts", maxKeyParts)
	}
	for _, key := range keys[:len(keys)-1] {
		if inner := v.Get(key); inner == nil || inner.Shape != yamltree.Map {
			Set(v, key, &yamltree.Value{Shape: yamltree.Map, Pos: pos})
		}
		v = v.Get(key)
	}
	Set(v, keys[len(keys)-1], value)
	return nil
}

func moveTo(v *yamltree.Value, pos ir.Position) {
	v.Pos = pos
	for _, item := range v.Items {
		moveTo(item, pos)
	}
	for i := range v.Fields {
		v.Fields[i].Pos = pos
		moveTo(v.Fields[i].Value, pos)
	}
}
