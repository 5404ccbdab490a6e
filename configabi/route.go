package configabi

import (
	"errors"
	"fmt"
	"slices"

	"github.com/weft/weft/fabric"
	"github.com/weft/weft/internal/configabi/layout"
)

// route is the way from a PE to the end of a link.
type route struct {
	root      fabric.NodeID
	registers int
	hops      int // since the last register
}

// selected returns the driven link that a select at node picks, or NoLink for the
// node's own PE.
func (d *decoder) selected(node fabric.NodeID, selector uint64) (fabric.LinkID, error) {
	inputs, at := d.layout.Inputs[node], &d.layout.Fabric.Nodes[node]
	switch {
	case selector == layout.LocalInput && at.Slots == 0:
		return 0, fmt.Errorf("it selects the PE of %s, which is only a switch", at.Name)
	case selector == layout.LocalInput:
		return fabric.NoLink, nil
	case selector < layout.FirstInput || selector-layout.FirstInput >= uint64(len(inputs)):
		return 0, fmt.Errorf("the select %d picks no input of %s", selector, at.Name)
	}
	link := inputs[selector-layout.FirstInput]
	if frame := d.layout.Link(link); d.frames[frame] == nil {
		return 0, fmt.Errorf("it selects %s, which nothing drives", d.layout.Describe(frame))
	}
	return link, nil
}

// traceLink follows the switches back to a PE or a link that is already traced,
// and records the route to each link on the way.
func (d *decoder) traceLink(frame layout.Frame) error {
	var untraced []layout.Frame
	path, known := d.routes[fabric.LinkID(frame.Index)]
	for !known {
		if untraced = append(untraced, frame); len(untraced) > len(d.frames) {
			return errors.New("the switches that feed it form a loop")
		}
		link, err := d.selected(frame.Node, d.frames[frame][layout.LinkSource])
		if err != nil && len(untraced) > 1 {
			return fmt.Errorf("it is fed by %s: %w", d.layout.Describe(frame), err)
		}
		if err != nil {
			return err
		}
		if link == fabric.NoLink {
			path = route{root: frame.Node}
			break
		}
		frame = d.layout.Link(link)
		path, known = d.routes[link]
	}
	for _, frame := range slices.Backward(untraced) {
		if d.frames[frame][layout.LinkRegistered] == 1 {
			path.registers++
			path.hops = 0
		}
		path.hops++
		if limit := d.layout.Fabric.HopsPerCycle; path.hops > limit {
			return fmt.Errorf("its route crosses more than %d links between registers", limit)
		}
		d.routes[fabric.LinkID(frame.Index)] = path
	}
	return nil
}
