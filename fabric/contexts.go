package fabric

import (
	"fmt"

	"github.com/weft/weft/fabric/internal/yamledit"
	"github.com/weft/weft/internal/yamltree"
)

// MaxContexts is the most that a fabric can have.
const MaxContexts = 64

// SwitchCycles is how long it takes to make another context the active one.
const SwitchCycles = 1

// Contexts describes the copies of the configuration memory. Each holds one configuration, and
// the PEs obey one of them at a time. The zero value is a single copy.
type Contexts struct {
	Spare int // the copies besides the first
	// Preload lets the port fill a spare copy during a launch.
	Preload bool
}

// Count returns how many configurations can be resident.
func (c Contexts) Count() int { return c.Spare + 1 }

func contextsSetting(count *int) setting {
	return setting{key: "contexts", value: count, min: 1, max: MaxContexts}
}

func (c Contexts) check() error { return checkSettings([]setting{contextsSetting(new(c.Count()))}) }

func (b *builder) readContexts() {
	count := 1
	b.numbers(b.root, contextsSetting(&count))
	b.fabric.Contexts.Spare = count - 1
	if preload := b.root.Get("preload"); preload != nil {
		b.fabric.Contexts.Preload = b.boolean(preload)
	}
}

func (c Contexts) describe(root *yamltree.Value) {
	if c.Spare > 0 {
		yamledit.Set(root, "contexts", yamledit.Number(c.Count()))
	}
	if c.Preload {
		yamledit.Set(root, "preload", yamledit.Text("true"))
	}
}

func (r *records) addContexts(c Contexts) {
	r.add("spare_contexts", c.Spare)
	if c.Preload {
		r.add("preload", 1)
	}
}

func (c Contexts) summary() string {
	if c.Preload {
		return fmt.Sprintf("%d, loaded during launches", c.Count())
	}
	return fmt.Sprint(c.Count())
}
