// Package failure words the ways in which a launch can fail, so that every engine says the same.
package failure

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/weft/weft/configabi"
)

// CheckArity refuses a launch with other numbers of parameters and results than its configuration has.
func CheckArity(params, results []uint64, wantParams, wantResults int) error {
	if len(params) == wantParams && len(results) == wantResults {
		return nil
	}
	return fmt.Errorf("the configuration has %d parameters and %d results, but the launch has %d and %d",
		wantParams, wantResults, len(params), len(results))
}

// Trap is the failure of a trap that fires. Its note may be empty.
func Trap(note string) error { return errors.New(cmp.Or(note, "the program trapped")) }

// ResultTwice is the failure of a second write to a result register.
func ResultTwice(index int) error {
	return fmt.Errorf("result %d is written twice in one launch", index)
}

// SlotName names a slot by its place if the image has no debug section.
func SlotName(slot *configabi.Slot) string {
	if slot.Debug.Name != "" {
		return slot.Debug.Name
	}
	return fmt.Sprintf("slot %d of node %d", slot.Index, slot.Node)
}
