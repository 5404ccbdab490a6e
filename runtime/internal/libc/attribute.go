package libc

const (
	defaultStackSize = 8 << 20
	leastStackSize   = 16 << 10
)

// The fields of a pthread_attr_t.
const (
	detachedField  = 0
	stackSizeField = 8
	attributeBytes = 16
)

// attributeFunctions prepare the options of threads and of what they wait on.
func attributeFunctions() functions {
	table := functions{
		"pthread_attr_init":           (*call).initAttributes,
		"pthread_attr_setdetachstate": accepting(0, 1, setter(detachedField, intSize)),
		"pthread_attr_getdetachstate": getter(detachedField, intSize),
		"pthread_attr_setstacksize":   accepting(leastStackSize, noLimit, setter(stackSizeField, wordSize)),
		"pthread_attr_getstacksize":   getter(stackSizeField, wordSize),
		"pthread_attr_setscope":       accepting(0, 1, (*call).setScope),

		"pthread_mutexattr_init":    clearing(intSize),
		"pthread_mutexattr_settype": accepting(0, uint64(adaptiveMutex), setter(0, intSize)),
		"pthread_mutexattr_gettype": getter(0, intSize),

		// All clocks are one, and no thread has a say in where it runs, so these have nothing to change.
		"pthread_condattr_setclock":   accepting(realTimeClock, monotonicClock, returning(0)),
		"pthread_attr_setguardsize":   returning(0),
		"pthread_attr_setaffinity_np": returning(0),
		"pthread_setaffinity_np":      returning(0),
		"sched_setaffinity":           returning(0),
		"pthread_setconcurrency":      returning(0),
		"pthread_setname_np":          returning(0),

		"pthread_attr_destroy":     returning(0),
		"pthread_condattr_init":    returning(0),
		"pthread_rwlockattr_init":  returning(0),
		"pthread_barrierattr_init": returning(0),
	}
	for _, kind := range []string{"mutex", "cond", "rwlock", "barrier"} {
		table["pthread_"+kind+"attr_setpshared"] = accepting(0, 1, returning(0))
		table["pthread_"+kind+"attr_destroy"] = returning(0)
	}
	return table
}

func (c *call) initAttributes() uint64 {
	c.fill(c.arg(0), 0, attributeBytes)
	c.store(c.arg(0)+stackSizeField, wordSize, defaultStackSize)
	return 0
}

func (c *call) setScope() uint64 {
	const processScope = 1
	if c.arg(1) == processScope {
		return uint64(eNotSupported)
	}
	return 0
}

// accepting makes a function return EINVAL unless its second argument is in a range.
func accepting(least, most uint64, run function) function {
	return func(c *call) uint64 {
		if value := c.arg(1); value < least || value > most {
			return uint64(eInvalid)
		}
		return run(c)
	}
}

// setter and getter return the functions for one field of an attributes object.
func setter(offset uint64, size int) function {
	return procedure(func(c *call) { c.store(c.arg(0)+offset, size, c.arg(1)) })
}

func getter(offset uint64, size int) function {
	return procedure(func(c *call) { c.store(c.arg(1), size, c.load(c.arg(0)+offset, size)) })
}
