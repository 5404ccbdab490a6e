package libc

import (
	"cmp"
	"fmt"
	"math/bits"
)

const pageSize = 4096

// systemFunctions describe the machine that the program seems to run on.
func systemFunctions() functions {
	return functions{
		"sysconf":                (*call).sysconf,
		"get_nprocs":             (*call).processors,
		"get_nprocs_conf":        (*call).processors,
		"getpagesize":            returning(pageSize),
		"sched_getaffinity":      procedure((*call).writeProcessorSet),
		"pthread_getaffinity_np": procedure((*call).writeProcessorSet),
		"__sched_cpucount":       (*call).countProcessors,
		"gethostname":            (*call).gethostname,
		"getpid":                 returning(1),
		"setlocale":              (*call).setlocale,
	}
}

func (c *call) processors() uint64 { return uint64(cmp.Or(c.config.TeamSize, defaultTeamSize)) }

// writeProcessorSet says that a thread may run on any processor.
func (c *call) writeProcessorSet() {
	size, set := c.arg(1), c.arg(2)
	count := min(c.processors(), product(size, 8))
	c.fill(set, 0, size)
	c.fill(set, 0xff, count/8)
	if count%8 != 0 {
		c.store(set+count/8, 1, 1<<(count%8)-1)
	}
}

func (c *call) countProcessors() (count uint64) {
	for _, eight := range c.read(c.arg(1), c.arg(0)) {
		count += uint64(bits.OnesCount8(eight))
	}
	return count
}

func (c *call) gethostname() uint64 {
	const name = "weft"
	if c.arg(1) <= uint64(len(name)) {
		return c.orMinusOne(0, eNameTooLong)
	}
	c.writeString(c.arg(0), []byte(name))
	return 0
}

// The names that sysconf knows.
const (
	scClockTicks           = 2
	scOpenMax              = 4
	scPageSize             = 30
	scThreadStackMin       = 75
	scProcessorsConfigured = 83
	scProcessorsOnline     = 84
	scCacheLineSize        = 190
)

// sysconf refuses other names, as few programs would notice a result of -1.
func (c *call) sysconf() uint64 {
	switch name := c.intArg(0); name {
	case scClockTicks:
		return clockTicks
	case scOpenMax:
		return maxDescriptors
	case scPageSize:
		return pageSize
	case scThreadStackMin:
		return leastStackSize
	case scProcessorsConfigured, scProcessorsOnline:
		return c.processors()
	case scCacheLineSize:
		return 64
	default:
		c.refuse(fmt.Sprintf("the name %d is not supported", name), "keep to those that docs/reference/libc.md lists")
		return minusOne
	}
}

// setlocale behaves as on a machine that has no other locale than "C".
func (c *call) setlocale() uint64 {
	if c.arg(1) != null {
		if name := string(c.stringArg(1)); name != "" && name != "C" && name != "POSIX" {
			return null
		}
	}
	return c.constantString("C")
}
