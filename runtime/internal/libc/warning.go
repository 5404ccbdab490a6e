package libc

import (
	"path"
	"strings"
)

// warningFunctions are those of err.h.
func warningFunctions() functions {
	table := functions{}
	for suffix, withErrno := range map[string]bool{"": true, "x": false} {
		warn := procedure(func(c *call) { c.printWarning(0, withErrno) })
		fail := func(c *call) uint64 {
			c.printWarning(1, withErrno)
			return c.exit()
		}
		table["warn"+suffix], table["vwarn"+suffix] = warn, warn
		table["err"+suffix], table["verr"+suffix] = fail, fail
	}
	return table
}

// printWarning expands argument i, which is a format or null.
func (c *call) printWarning(i int, withErrno bool) {
	var program string
	if len(c.config.Args) > 0 {
		program = path.Base(c.config.Args[0])
	}
	var parts []string
	if c.arg(i) != null {
		text, _ := c.format(i) // glibc too prints what it has
		parts = append(parts, string(text))
	}
	if withErrno {
		parts = append(parts, c.errno().Error())
	}
	c.put(c.stderr, []byte(program+": "+strings.Join(parts, ": ")+"\n"))
}
