package libc

import (
	"slices"
	"strings"
)

// addLargeFileNames adds the names that _FILE_OFFSET_BITS chooses. They are listed,
// since most names that end in 64, such as that of sinf64, mean another function.
func (f functions) addLargeFileNames() {
	for _, name := range []string{
		"fopen", "freopen", "fseeko", "ftello", "fgetpos", "fsetpos", "tmpfile", "mkstemp",
		"open", "creat", "lseek", "pread", "pwrite", "ftruncate", "stat", "fstat", "lstat", "mmap",
	} {
		f[name+"64"] = f[name]
	}
}

// lookUp finds the function behind a symbol, which glibc's headers may have
// decorated.
func (l *Library) lookUp(symbol string) (function, bool) {
	if run, ok := l.functions[symbol]; ok {
		return run, true
	}
	for _, decoration := range []struct{ prefix, suffix string }{
		{"__isoc99_", ""}, {"__isoc23_", ""}, {"_IO_", ""},
		{"", "_unlocked"}, {"__", "_finite"}, {"__", "_chk"},
	} {
		rest, hasPrefix := strings.CutPrefix(symbol, decoration.prefix)
		name, hasSuffix := strings.CutSuffix(rest, decoration.suffix)
		run, ok := l.functions[name]
		if !hasPrefix || !hasSuffix || !ok {
			continue
		}
		if decoration.suffix == "_chk" {
			run = withoutChecks(name, run)
		}
		return run, true
	}
	if run, ok := l.lookUpLongDouble(symbol); ok {
		return run, true
	}
	return l.unsupported(symbol)
}

// withoutChecks drops the arguments that _FORTIFY_SOURCE adds. Simulated memory
// checks the bounds of every access anyway.
func withoutChecks(name string, run function) function {
	var from, to int
	switch strings.TrimPrefix(name, "v") {
	case "printf":
		from, to = 0, 1
	case "fprintf", "dprintf", "asprintf", "fgets", "fread":
		from, to = 1, 2
	case "sprintf":
		from, to = 1, 3
	case "snprintf":
		from, to = 2, 4
	default: // they come last, where they do no harm
		return run
	}
	return func(c *call) uint64 {
		if len(c.args) >= to {
			c.args = slices.Concat(c.args[:from], c.args[to:])
		}
		return run(c)
	}
}

// unsupported returns a function that explains why symbol cannot work. A program
// may mention such a function as long as it does not call it.
func (l *Library) unsupported(symbol string) (function, bool) {
	startsWith := func(prefixes ...string) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(symbol, prefix) })
	}
	switch {
	case symbol == "__mulxc3", symbol == "__divxc3":
		return refusal("quotients and infinite products of complex long doubles", "use double"), true
	case startsWith("pthread_cancel", "pthread_kill", "pthread_sigmask"):
		return refusal("cancellation and signals", "tell the thread through an atomic flag"), true
	case slices.Contains([]string{"raise", "kill", "alarm", "setitimer", "pause"}, symbol):
		return refusal("signals", "read a clock or a flag instead"), true
	case startsWith("__kmpc_omp_task", "__kmpc_task"):
		return refusal("OpenMP tasks", "use a parallel loop or sections"), true
	case startsWith("__kmpc_", "omp_"):
		return refusal("some parts of OpenMP", "keep to those that docs/guides/threads.md lists"), true
	case startsWith("__cxa_allocate_exception", "__cxa_throw", "__cxa_rethrow", "_Unwind_"):
		return refusal("C++ exceptions", "return an error code instead"), true
	case startsWith("_ZSt", "_ZNSt", "_ZNKSt", "_ZNSo", "_ZNSi"):
		return refusal("most compiled parts of the C++ standard library", "keep to those that docs/reference/libc.md lists"), true
	case slices.Contains([]string{"fork", "vfork", "system", "popen", "execv", "execve", "execvp", "execl", "execlp"}, symbol):
		return refusal("child processes", "run the other program separately"), true
	default:
		return nil, false
	}
}

func refusal(feature, remedy string) function {
	return func(c *call) uint64 {
		c.refuse(feature+" are not supported", remedy)
		return 0
	}
}
