package input

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/weft/weft/internal/sim/bus"
	"github.com/weft/weft/internal/suggest"
	"github.com/weft/weft/internal/yamltree"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/sim/device"
)

// The kinds of device that need no definition in Go.
const (
	consoleKind = "console"
	timerKind   = "timer"
	fifoKind    = "fifo"
)

// Devices is where a file's devices go, and the kinds that the caller adds.
type Devices struct {
	Bus   *bus.Bus
	Kinds map[string]device.Device
}

func parseDevice(o object, v *yamltree.Value) (object, error) {
	o.device = v.Get("device")
	keys := map[string][]string{consoleKind: {"output"}, fifoKind: {"values"}}[o.device.Text]
	if err := checkKeys(v, append(keys, "device")...); err != nil {
		return o, err
	}
	var err error
	o.values, err = itemsOf(v.Get("values"))
	return o, err
}

func (f *File) hasDevices() bool {
	return slices.ContainsFunc(f.objects, func(o object) bool { return o.device != nil })
}

func (b *Bound) attach(o object, devices Devices) error {
	d, err := newDevice(o, devices.Kinds)
	if err != nil {
		return err
	}
	b.devices[o.name] = d
	b.objects[o.name], err = devices.Bus.Attach(o.name, d)
	return err
}

// console keeps its output for the outcome.
type console struct {
	bus.Console
	output strings.Builder
}

func newDevice(o object, kinds map[string]device.Device) (device.Device, error) {
	switch kind := o.device.Text; {
	case kinds[kind] != nil:
		return kinds[kind], nil
	case kind == consoleKind:
		c := &console{}
		c.Out = &c.output
		return c, nil
	case kind == timerKind:
		return bus.Timer{}, nil
	case kind != fifoKind:
		known := append(slices.Sorted(maps.Keys(kinds)), consoleKind, timerKind, fifoKind)
		return nil, ir.Errorf(o.device.Pos, "unknown device %.70q", kind).WithRemedy("%s", suggest.Instead(kind, known))
	}
	fifo := &bus.FIFO{}
	for _, value := range o.values {
		word, err := parseNumber(value, arith.I64)
		if err != nil {
			return nil, err
		}
		fifo.Words = append(fifo.Words, word)
	}
	return fifo, nil
}

// describeDevice returns the keys of a device's object.
func (b *Bound) describeDevice(o object) string {
	text := "device: " + yamltree.Quote(o.device.Text)
	switch d := b.devices[o.name].(type) {
	case *console:
		return text + ", output: " + yamltree.Quote(d.output.String())
	case *bus.FIFO:
		return fmt.Sprintf("%s, values: %s", text, strings.ReplaceAll(fmt.Sprint(d.Words), " ", ", "))
	default:
		return text
	}
}
