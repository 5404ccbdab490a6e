// Package libc is the C library of simulated programs. It follows glibc on
// x86-64 in the "C" locale, and keeps every result independent of the machine
// and of the time of day.
//
// Each family of functions has one file, which opens with its table of names.
// The functions are methods of [call], which does all access to simulated memory.
package libc

import (
	"cmp"
	"errors"
	"io"
	"maps"
	"math/rand/v2"
	"strings"

	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/ir/ssa"
	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/core"
)

// Config is the world that a program sees.
type Config struct {
	Stdin          io.Reader // nil is empty
	Stdout, Stderr io.Writer // nil discards
	Args           []string  // argv, with argv[0]
	Env            []string  // NAME=VALUE
	Dir            string    // the working directory; empty means the process's
	AllowedDirs    []string  // where else files may be; relative to Dir
	Shadowed       bool      // the program works on copies of files, which go when it ends
	VaList         ssa.VaListForm
	ClockHz        uint64 // cycles per simulated second; 0 means 1 GHz
	TeamSize       int    // OpenMP's threads, and the processors that there seem to be; 0 means OMP_NUM_THREADS, or 4
	// OnUnsetVariable, if set, hears of each variable that the program asks for in vain.
	OnUnsetVariable func(name string)
	// Explored says that each thread's strand is an explorer.Strand, and that the standard streams lead nowhere.
	Explored bool
	Seed     uint64 // of the values that a verifier would choose
	// Supervise runs each thread that the program creates, by calling its body.
	Supervise func(t *core.Thread, body func() error) error
}

// Library is the state of one program's C library. It is not safe for concurrent use.
type Library struct {
	space      *memory.Space
	config     Config
	functions  functions
	statics    map[string]memory.Address
	spareCalls []*call

	threads       map[sim.ThreadID]*threadState
	lastThread    sim.ThreadID
	lastState     *threadState // of lastThread, or nil
	keys          map[key]*keyUse
	countsLeavers bool // see leftField
	// These are allocated as the program loads, if it needs them.
	alarms, futexes, globalLocks, lateHandlers memory.Address
	futexAt                                    map[memory.Address]memory.Address // by queue
	stagger                                    *rand.Rand                        // nil unless threads start at random times
	anyValues                                  *rand.PCG

	reach          map[string]reach // nil unless the program is explored
	changesStreams bool             // it can open or close one

	sandbox               sandbox
	descriptors           []*descriptor // by number; nil if closed
	streams               map[memory.Address]*stream
	stdin, stdout, stderr *stream
	readBuffer            []byte // kept, since a loop may offer read a huge buffer for each small piece
	failedWrite           error  // the first
	namesTried            int    // by mkstemp

	exitHandlers                 []exitHandler
	exitedAtOnce                 bool
	terminateHandler, newHandler memory.Address
	signalActions                [lastSignal + 1]signalAction
	ownEnvironment               memory.Address // the list that the library last made
	optionScan                   optionScan
	tokenRest                    memory.Address // where strtok goes on
	additive                     additiveGenerator
	congruential                 uint64 // drand48's state
}

// A function returns its first result, if it has any.
type (
	function  func(*call) uint64
	functions map[string]function
)

// New returns a library that keeps its data in space. The caller must close it.
func New(space *memory.Space, config Config) (*Library, error) {
	config.ClockHz = cmp.Or(config.ClockHz, defaultClockHz)
	if err := config.readEnvironment(); err != nil {
		return nil, err
	}
	l := &Library{
		space:     space,
		config:    config,
		functions: allFunctions(config.Explored),
		futexAt:   map[memory.Address]memory.Address{},
		anyValues: rand.NewPCG(config.Seed, 0),
		statics:   map[string]memory.Address{},
		threads:   map[sim.ThreadID]*threadState{},
		keys:      map[key]*keyUse{},
		streams:   map[memory.Address]*stream{},
	}
	l.additive.seed(1)
	if config.Shadowed {
		l.sandbox.shadow = &shadow{copied: map[string]bool{}}
	}
	if err := l.openStandardStreams(); err != nil {
		return nil, err
	}
	if err := l.sandbox.open(config.Dir, config.AllowedDirs); err != nil {
		return nil, errors.Join(err, l.sandbox.close())
	}
	return l, nil
}

func allFunctions(explored bool) functions {
	all := functions{}
	for _, family := range []functions{
		basenameFunctions(), calendarFunctions(), clockFunctions(),
		ctypeFunctions(), descriptorFunctions(), environmentFunctions(),
		errnoFunctions(), warningFunctions(), heapFunctions(), integerFunctions(), mappingFunctions(), mathFunctions(),
		longDoubleFunctions(), memoryFunctions(), numberFunctions(), openFunctions(), optionFunctions(), pathFunctions(),
		printFunctions(), processFunctions(), randomFunctions(), scanFunctions(), signalFunctions(),
		sortFunctions(), streamFunctions(), stringFunctions(), systemFunctions(), transferFunctions(),
		threadFunctions(), attributeFunctions(), specificFunctions(), lockFunctions(), waitFunctions(),
		openMPFunctions(), loopFunctions(), futexFunctions(), wideFunctions(), verifierFunctions(), jumpFunctions(),
		cxxFunctions(), exceptionFunctions(), handlerFunctions(), randomDeviceFunctions(), castFunctions(), treeFunctions(), listFunctions(), hashFunctions(),
		iosFunctions(), iosFormatFunctions(), insertionFunctions(), extractionFunctions(),
	} {
		maps.Copy(all, family)
	}
	if explored {
		maps.Copy(all, exploredFunctions())
	}
	maps.Copy(all, c11Functions(all))
	all.addLargeFileNames()
	return all
}

// Builtin finds a function by its symbol.
func (l *Library) Builtin(symbol string) (core.Builtin, bool) {
	run, ok := l.lookUp(symbol)
	if !ok {
		return nil, false
	}
	l.countsLeavers = l.countsLeavers || destroysWaitedObject(symbol)
	if err := l.allocateFor(symbol); err != nil {
		run = procedure(func(c *call) { c.check(err) })
	}
	if l.config.Explored {
		run = l.explored(symbol, run)
	}
	return func(t *core.Thread, args, results []uint64) error {
		// Output and the library's own state change in the order of the threads' clocks.
		if err := t.Synchronize(); err != nil {
			return err
		}
		c := l.takeCall()
		*c = call{Library: l, name: symbol, thread: t, args: args}
		first := run(c)
		copy(results, []uint64{first, c.secondResult})
		t.Spend(callCycles + (c.bytesMoved+bytesPerCycle-1)/bytesPerCycle)
		l.spareCalls = append(l.spareCalls, c)
		return c.err
	}, true
}

// allocateFor makes what a function needs, such as the words on which it waits, before any thread could race to do so.
func (l *Library) allocateFor(symbol string) (err error) {
	switch {
	case l.config.Explored && (symbol == "atexit" || symbol == "__cxa_atexit"):
		l.lateHandlers, err = l.static("exit handlers", words(0))
	case characterTables[symbol].entry != nil && l.statics[symbol] == null:
		err = l.allocateCharacterTable(symbol)
	case symbol == "syscall":
		l.futexes, err = l.static("futex queues", make([]byte, futexQueues*wordSize))
	case strings.HasPrefix(symbol, "__atomic_"), strings.HasPrefix(symbol, "__VERIFIER_atomic_"):
		l.globalLocks, err = l.static("atomic sections", make([]byte, 2*wordSize))
	}
	if l.config.Explored && l.alarms == null && err == nil {
		l.alarms, err = l.static("wake-ups", make([]byte, maxSleepers*wordSize))
	}
	return err
}

// takeCall reuses a call that has returned, so that millions of them leave no garbage.
func (l *Library) takeCall() *call {
	last := len(l.spareCalls) - 1
	if last < 0 {
		return new(call)
	}
	c := l.spareCalls[last]
	l.spareCalls = l.spareCalls[:last]
	return c
}

// Global finds a variable by its symbol.
func (l *Library) Global(symbol string) (memory.Address, bool, error) {
	var initial []byte
	var err error
	switch symbol {
	case "stdin":
		initial = words(l.stdin.address)
	case "stdout":
		initial = words(l.stdout.address)
	case "stderr":
		initial = words(l.stderr.address)
	case environ, "__environ":
		var list memory.Address
		list, err = l.firstEnvironment()
		symbol, initial = environ, words(list)
	case "optind", "opterr":
		initial = words(1)
	case "optopt":
		initial = words('?')
	case "optarg", "__dso_handle", "__libc_single_threaded":
		initial = words(0)
	case cin, cout, cerr, clog:
		initial, err = l.newIOStream(symbol)
	case "_ZSt7nothrow":
		initial = []byte{0}
	default:
		return l.builtInTypeInfo(symbol)
	}
	if err != nil {
		return 0, false, err
	}
	address, err := l.static(symbol, initial)
	return address, err == nil, err
}

// MainArgs returns argc, argv and envp.
func (l *Library) MainArgs() ([]uint64, error) {
	argv, err := l.newStringList("argv", "argument", l.config.Args)
	if err != nil {
		return nil, err
	}
	envp, err := l.firstEnvironment()
	return []uint64{uint64(len(l.config.Args)), argv, envp}, err
}

// newStringList makes a list of pointers to strings, which ends with null.
func (l *Library) newStringList(listName, itemName string, items []string) (memory.Address, error) {
	var pointers []uint64
	for _, item := range items {
		address, err := l.newGlobal(itemName, terminated([]byte(item)))
		if err != nil {
			return null, err
		}
		pointers = append(pointers, address)
	}
	return l.newGlobal(listName, words(append(pointers, null)...))
}

// static returns the variable called name, and on first use fills it with initial.
func (l *Library) static(name string, initial []byte) (memory.Address, error) {
	if address, ok := l.statics[name]; ok {
		return address, nil
	}
	address, err := l.newGlobal(name, initial)
	if err == nil {
		l.statics[name] = address
	}
	return address, err
}

func (l *Library) newGlobal(name string, data []byte) (memory.Address, error) {
	address, err := l.space.Allocate(memory.Allocation{Kind: memory.Global, Name: name, Size: uint64(len(data)), Align: wordSize})
	if err != nil {
		return null, err
	}
	return address, l.space.Write(address, data)
}

// Checkpoint comes before the program starts, together with one of the space. Its
// result puts the library back as it was.
func (l *Library) Checkpoint() (undo func()) {
	before, stdin, stdout, stderr := *l, *l.stdin, *l.stdout, *l.stderr
	l.statics, l.streams = maps.Clone(l.statics), maps.Clone(l.streams)
	l.futexAt = map[memory.Address]memory.Address{}
	l.threads, l.lastState, l.keys = map[sim.ThreadID]*threadState{}, nil, map[key]*keyUse{}
	l.descriptors, l.spareCalls = l.standardDescriptors(), nil
	return func() {
		l.closeFiles()
		*l = before
		*l.stdin, *l.stdout, *l.stderr = stdin, stdout, stderr
	}
}

// Close flushes and closes every file. It reports the first write that failed
// at any time, since few programs check.
func (l *Library) Close() error {
	l.closeFiles()
	return errors.Join(l.failedWrite, l.sandbox.close())
}

func (l *Library) closeFiles() {
	_ = l.flushAll() // kept in failedWrite
	for number := range l.descriptors {
		_ = l.closeDescriptor(number) // likewise
	}
}
