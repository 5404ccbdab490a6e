package libc

func printFunctions() functions {
	table := functions{}
	for _, printer := range []struct {
		name    string
		format  int // which argument it is
		deliver func(c *call, text []byte) bool
	}{
		{"printf", 0, func(c *call, text []byte) bool { return c.put(c.stdout, text) }},
		{"fprintf", 1, func(c *call, text []byte) bool { return c.put(c.streamArg(0), text) }},
		{"dprintf", 1, func(c *call, text []byte) bool { return c.writeNumbered(c.intArg(0), text) != minusOne }},
		{"sprintf", 1, (*call).deliverToBuffer},
		{"snprintf", 2, (*call).deliverToBoundedBuffer},
		{"asprintf", 1, (*call).deliverToHeap},
	} {
		run := func(c *call) uint64 {
			text, complete := c.format(printer.format)
			if delivered := printer.deliver(c, text); !delivered || !complete {
				return minusOne
			}
			return uint64(len(text))
		}
		table[printer.name], table["v"+printer.name] = run, run
	}
	return table
}

func (c *call) deliverToBuffer(text []byte) bool {
	c.writeString(c.arg(0), text)
	return true
}

func (c *call) deliverToBoundedBuffer(text []byte) bool {
	c.writeBounded(c.arg(0), text, c.arg(1))
	return true
}

func (c *call) deliverToHeap(text []byte) bool {
	address := c.allocateString(text)
	c.store(c.arg(0), wordSize, address)
	return address != null
}
