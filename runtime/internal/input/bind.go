package input

import (
	"maps"
	"slices"
	"strconv"

	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/internal/suggest"
	"github.com/weft/weft/internal/yamltree"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/sim/device"
)

// Bound is a file whose objects are in memory, with the arguments for one kernel.
type Bound struct {
	Args []uint64

	file    *File
	host    *ir.Host
	space   *memory.Space
	objects map[string]memory.Address
	devices map[string]device.Device
}

// Bind puts the objects in space and reads the arguments that host takes. An
// object also stands for the global of its name.
func (f *File) Bind(host *ir.Host, space *memory.Space, devices Devices) (*Bound, error) {
	b := &Bound{file: f, host: host, space: space, objects: map[string]memory.Address{}, devices: map[string]device.Device{}}
	for _, o := range f.objects {
		if err := b.place(o, devices); err != nil {
			return nil, err
		}
	}
	for _, o := range f.objects {
		if err := b.fill(o); err != nil {
			return nil, err
		}
	}
	if err := b.bindSymbols(); err != nil {
		return nil, err
	}
	return b, b.bindArguments()
}

// Object returns the address of the named object.
func (b *Bound) Object(name string) (memory.Address, bool) {
	address, ok := b.objects[name]
	return address, ok
}

func (b *Bound) place(o object, devices Devices) error {
	if o.device != nil {
		return b.attach(o, devices)
	}
	return b.allocate(o.name, o.pos, o.count*uint64(o.element.typ.Bytes()))
}

func (b *Bound) allocate(name string, pos ir.Position, size uint64) error {
	address, err := b.space.Allocate(memory.Allocation{Kind: memory.Global, Name: name, Pos: pos, Size: size})
	if err != nil {
		return &ir.Error{Pos: pos, Cause: err}
	}
	b.objects[name] = address
	return nil
}

func (b *Bound) fill(o object) error {
	if o.device != nil {
		return nil
	}
	size := o.element.typ.Bytes()
	for i, value := range o.values {
		word, err := b.parseWord(value, o.element.typ)
		if err != nil {
			return err
		}
		if err := b.space.Store(b.objects[o.name]+uint64(i*size), size, word); err != nil {
			return err
		}
	}
	return nil
}

func (b *Bound) bindSymbols() error {
	for _, binding := range b.host.Registers {
		if _, given := b.objects[binding.Name]; binding.Kind != ir.Symbol || given {
			continue
		}
		if binding.Data == "" {
			return ir.Errorf(b.file.pos, "%s uses the global %q", b.host.Name, binding.Name).
				WithRemedy("add an object of that name under memory")
		}
		if err := b.allocate(binding.Name, ir.Position{}, uint64(len(binding.Data))); err != nil {
			return err
		}
		if err := b.space.Write(b.objects[binding.Name], []byte(binding.Data)); err != nil {
			return err
		}
	}
	return nil
}

func (b *Bound) bindArguments() error {
	arguments := slices.DeleteFunc(slices.Clone(b.host.Registers), func(r ir.Binding) bool { return r.Kind != ir.Argument })
	var names []string
	for _, argument := range arguments {
		names = append(names, argument.Name)
	}
	if err := checkKeys(b.file.arguments, names...); err != nil {
		return err
	}
	for _, argument := range arguments {
		value := b.file.arguments.Get(argument.Name)
		if value == nil {
			return ir.Errorf(b.file.pos, "the argument %q (%s) has no value", argument.Name, argument.Type).
				WithRemedy("give it one under arguments")
		}
		word, err := b.parseWord(value, argument.Type)
		if err != nil {
			return err
		}
		b.Args = append(b.Args, word)
	}
	return nil
}

// parseWord reads a number or, for a pointer, 0, NAME or {object: NAME, offset: BYTES}.
func (b *Bound) parseWord(v *yamltree.Value, t arith.Type) (uint64, error) {
	switch {
	case t != arith.Ptr:
		return parseNumber(v, t)
	case v.Text == "0":
		return 0, nil
	case v.Shape == yamltree.Scalar:
		return b.addressOf(v)
	}
	if err := checkKeys(v, "object", "offset"); err != nil {
		return 0, err
	}
	name, offset := v.Get("object"), v.Get("offset")
	if name == nil || offset == nil {
		return 0, ir.Errorf(v.Pos, "a pointer into an object needs both object and offset")
	}
	bytes, err := strconv.ParseInt(offset.Text, 10, 32)
	if err != nil {
		return 0, ir.Errorf(offset.Pos, "the offset %.70q is not a number of bytes", offset.Text)
	}
	address, err := b.addressOf(name)
	return address + uint64(bytes), err
}

func (b *Bound) addressOf(name *yamltree.Value) (memory.Address, error) {
	address, ok := b.objects[name.Text]
	if !ok {
		return 0, ir.Errorf(name.Pos, "no memory object is called %.70q", name.Text).
			WithRemedy("%s", suggest.Instead(name.Text, slices.Sorted(maps.Keys(b.objects))))
	}
	return address, nil
}
