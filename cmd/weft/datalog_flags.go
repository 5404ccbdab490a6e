package main

import (
	"fmt"

	"github.com/weft/weft/runtime"
)

// datalogTarget is the value of --on: a simulator, or real threads.
type datalogTarget struct {
	native    *bool
	simulator *runtime.Target
}

const nativeTarget = "native"

func (t datalogTarget) Type() string { return "target" }

func (t datalogTarget) String() string {
	if *t.native {
		return nativeTarget
	}
	return t.simulator.String()
}

func (t datalogTarget) Set(text string) error {
	*t.native = text == nativeTarget
	if *t.native {
		return nil
	}
	if err := t.simulator.UnmarshalText([]byte(text)); err != nil {
		return fmt.Errorf("%w, %s", err, nativeTarget)
	}
	return nil
}
