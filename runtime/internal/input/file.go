// Package input reads the file that gives a lone kernel its memory and arguments.
package input

import (
	"errors"
	"slices"
	"strconv"

	"github.com/weft/weft/internal/suggest"
	"github.com/weft/weft/internal/yamltree"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
)

const (
	version = "1"
	// maxElements is of all objects together, since the outcome prints each.
	maxElements = 1 << 24
)

// File is a parsed input file.
type File struct {
	pos       ir.Position
	objects   []object
	arguments *yamltree.Value // nil without any; their types come from the kernel
}

// object is an array in memory.
type object struct {
	name    string
	pos     ir.Position
	element element
	count   uint64
	values  []*yamltree.Value // of the first elements; the rest are zero
	device  *yamltree.Value   // its kind, if it is a device instead
}

// Parse reads an input file.
func Parse(filename string, text []byte) (*File, error) {
	root, err := yamltree.Parse(filename, text)
	if err != nil {
		return nil, err
	}
	// Results are ignored, so that one call's outcome can be the next one's input.
	if err := checkKeys(root, "version", "memory", "arguments", "results"); err != nil {
		return nil, err
	}
	if stated := root.Get("version"); stated != nil && stated.Text != version {
		return nil, ir.Errorf(stated.Pos, "this weft reads version %s of input files, not %q", version, stated.Text)
	}
	file := &File{pos: root.Pos, arguments: root.Get("arguments")}
	memory := root.Get("memory")
	if err := errors.Join(checkMap(memory), checkMap(file.arguments)); err != nil {
		return nil, err
	}
	var elements uint64
	for _, name := range memory.Keys() {
		parsed, err := parseObject(name, memory.Get(name))
		if err != nil {
			return nil, err
		}
		if elements += parsed.count; elements > maxElements {
			return nil, ir.Errorf(parsed.pos, "the objects have more than %d elements", maxElements).
				WithRemedy("call the kernel from a program, with weft run")
		}
		file.objects = append(file.objects, parsed)
	}
	return file, nil
}

func parseObject(name string, v *yamltree.Value) (object, error) {
	o := object{name: name, pos: v.Pos}
	if v.Get("device") != nil {
		return parseDevice(o, v)
	}
	if err := checkKeys(v, "type", "count", "values", "device"); err != nil {
		return o, err
	}
	typeName, count, values := v.Get("type"), v.Get("count"), v.Get("values")
	if typeName == nil || (count == nil && values == nil) {
		return o, ir.Errorf(v.Pos, "object %q needs a type, and values or a count", name)
	}
	var err error
	if o.element, err = parseElement(typeName); err != nil {
		return o, err
	}
	if o.values, err = itemsOf(values); err != nil {
		return o, err
	}
	if count == nil {
		o.count = uint64(len(o.values))
		return o, nil
	}
	if o.count, err = strconv.ParseUint(count.Text, 10, arith.I32.Bits()); err != nil || o.count < uint64(len(o.values)) {
		return o, ir.Errorf(count.Pos, "the count must be a whole number below 2^32, and at least the %d values given", len(o.values))
	}
	return o, nil
}

// itemsOf returns nothing for a list that is left out.
func itemsOf(list *yamltree.Value) ([]*yamltree.Value, error) {
	switch {
	case list == nil:
		return nil, nil
	case list.Shape != yamltree.List:
		return nil, ir.Errorf(list.Pos, "expected a list of values")
	default:
		return list.Items, nil
	}
}

func checkMap(v *yamltree.Value) error {
	if v != nil && v.Shape != yamltree.Map {
		return ir.Errorf(v.Pos, "expected a map of keys and values")
	}
	return nil
}

func checkKeys(v *yamltree.Value, keys ...string) error {
	if err := checkMap(v); err != nil || v == nil {
		return err
	}
	for _, field := range v.Fields {
		if !slices.Contains(keys, field.Key) {
			return ir.Errorf(field.Pos, "unknown key %.70q", field.Key).WithRemedy("%s", suggest.Instead(field.Key, keys))
		}
	}
	return nil
}
