package rtl

import (
	"fmt"

	"github.com/weft/weft/configabi"
)

// contexts is what the bench has been told to put where.
type contexts struct {
	resident map[int]*configabi.Netlist
	active   int
	planned  []load // to begin before the next launch
	underWay load   // its netlist is nil if the port is known to be idle
}

type load struct {
	context int
	netlist *configabi.Netlist
}

// Load has the port begin to fill a context before the next launch. Unless that launch needs
// the configuration, the two then go on side by side.
func (s *Simulator) Load(context int, netlist *configabi.Netlist) {
	s.contexts.planned = append(s.contexts.planned, load{context, netlist})
}

// activate begins the planned loads, and makes a configuration the active one.
func (s *Simulator) activate(netlist *configabi.Netlist) error {
	c := &s.contexts
	for _, planned := range c.planned {
		if err := s.beginLoad(planned); err != nil {
			return err
		}
	}
	c.planned = nil
	context, isResident := c.find(netlist)
	if !isResident {
		if err := s.beginLoad(load{context, netlist}); err != nil {
			return err
		}
	}
	if c.underWay.context == context {
		if err := s.finishLoad(); err != nil {
			return err
		}
	}
	if context != c.active {
		c.active = context
		s.bench.send(selectContext, uint64(context))
	}
	return nil
}

// find returns the context that holds a configuration, or else the active one.
func (c *contexts) find(netlist *configabi.Netlist) (context int, isResident bool) {
	for context, held := range c.resident {
		if held == netlist {
			return context, true
		}
	}
	return c.active, false
}

// beginLoad abandons a load into the same context, and waits for any other.
func (s *Simulator) beginLoad(next load) error {
	c := &s.contexts
	if c.underWay.context != next.context {
		if err := s.finishLoad(); err != nil {
			return err
		}
	}
	if c.resident == nil {
		c.resident = map[int]*configabi.Netlist{}
	}
	c.underWay, c.resident[next.context] = next, next.netlist
	s.bench.send(beginLoad, uint64(next.context), uint64(next.netlist.StreamBits))
	s.bench.sendBytes(next.netlist.Stream)
	return nil
}

func (s *Simulator) finishLoad() error {
	b, netlist := s.bench, s.contexts.underWay.netlist
	if netlist == nil {
		return nil
	}
	s.contexts.underWay = load{}
	b.send(finishLoad)
	if message := b.receive(); message != loaded {
		return errUnexpected(message)
	}
	// The launcher goes by LoadCycles, so that figure too must be the hardware's.
	if cycles := b.receive(); cycles != netlist.LoadCycles && b.err == nil {
		return fmt.Errorf("the RTL took %d cycles to load a configuration, but the timing rules give %d", cycles, netlist.LoadCycles)
	}
	return b.err
}
