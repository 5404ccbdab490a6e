package libc

// The results of the functions of threads.h.
const (
	thrdSuccess  = 0
	thrdBusy     = 1
	thrdError    = 2
	thrdTimedOut = 4
)

// c11Functions builds threads.h on the POSIX functions, whose objects it shares.
func c11Functions(posix functions) functions {
	table := functions{
		"thrd_create": (*call).thrdCreate,
		"thrd_join":   withC11Status(func(c *call) uint64 { return uint64(c.join(c.arg(0), c.arg(1), intSize)) }),
		"thrd_sleep":  (*call).thrdSleep,
		"mtx_init":    (*call).mtxInit,
	}
	for name, twin := range c11Twins() {
		table[name] = withC11Status(posix[twin])
	}
	for _, name := range []string{"thrd_current", "thrd_equal", "thrd_exit", "thrd_yield", "tss_get", "call_once"} {
		table[name] = posix[c11Twins()[name]] // these return no status
	}
	return table
}

// c11Twins gives the POSIX function that does the work of each.
func c11Twins() map[string]string {
	return map[string]string{
		"thrd_current": "pthread_self", "thrd_equal": "pthread_equal", "thrd_exit": "pthread_exit",
		"thrd_yield": "sched_yield", "tss_get": "pthread_getspecific", "call_once": "pthread_once",
		"thrd_detach": "pthread_detach",
		"mtx_lock":    "pthread_mutex_lock", "mtx_trylock": "pthread_mutex_trylock", "mtx_timedlock": "pthread_mutex_timedlock",
		"mtx_unlock": "pthread_mutex_unlock", "mtx_destroy": "pthread_mutex_destroy",
		"cnd_init": "pthread_cond_init", "cnd_wait": "pthread_cond_wait", "cnd_timedwait": "pthread_cond_timedwait",
		"cnd_signal": "pthread_cond_signal", "cnd_broadcast": "pthread_cond_broadcast", "cnd_destroy": "pthread_cond_destroy",
		"tss_create": "pthread_key_create", "tss_set": "pthread_setspecific", "tss_delete": "pthread_key_delete",
	}
}

func withC11Status(run function) function {
	return func(c *call) uint64 {
		switch errno(run(c)) {
		case 0:
			return thrdSuccess
		case eBusy:
			return thrdBusy
		case eTimedOut:
			return thrdTimedOut
		default:
			return thrdError
		}
	}
}

func (c *call) thrdCreate() uint64 {
	c.create(c.arg(0), c.arg(1), c.arg(2))
	return thrdSuccess
}

func (c *call) thrdSleep() uint64 {
	const failure = minusOne - 1 // -1 would mean a signal
	if c.sleepFor(c.arg(0)) != 0 {
		return failure
	}
	return 0
}

func (c *call) mtxInit() uint64 {
	const recursiveFlag = 1
	kind := normalMutex
	if c.arg(1)&recursiveFlag != 0 {
		kind = recursiveMutex
	}
	c.initMutex(c.arg(0), kind)
	return thrdSuccess
}
