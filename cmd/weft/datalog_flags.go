package main

import (
	"fmt"
	"strings"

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

// macroList is the value of -M, which takes several definitions at once, as Souffle's does.
type macroList []string

func (l *macroList) Type() string { return "macros" }

func (l *macroList) String() string { return strings.Join(*l, " ") }

func (l *macroList) Set(text string) error {
	*l = append(*l, strings.Fields(text)...)
	return nil
}
