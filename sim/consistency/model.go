// Package consistency names the memory models and describes a data race. docs/reference/memory-model.md explains both.
package consistency

import (
	"fmt"
	"slices"
)

// Model says how the engine chooses among the executions that RC11 allows.
type Model uint8

// The models.
const (
	// Strong reads the newest write and puts each write last.
	Strong Model = iota
	// Weak draws stale reads, spurious failures and the places of writes from the seed.
	Weak
)

var modelNames = []string{Strong: "strong", Weak: "weak"}

func (m Model) String() string {
	if int(m) >= len(modelNames) {
		return "invalid"
	}
	return modelNames[m]
}

// MarshalText returns "strong" or "weak".
func (m Model) MarshalText() ([]byte, error) { return []byte(m.String()), nil }

// UnmarshalText is the inverse of [Model.MarshalText].
func (m *Model) UnmarshalText(text []byte) error {
	index := slices.Index(modelNames, string(text))
	if index < 0 {
		return fmt.Errorf("there is no memory model %q; choose strong or weak", text)
	}
	*m = Model(index)
	return nil
}
