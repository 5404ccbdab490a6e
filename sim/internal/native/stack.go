package native

import (
	"unsafe"

	"github.com/weft/weft/internal/sim/caches"
	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/internal/code"
)

// Function is a program from [code.NewFunction], which any number of stacks may run in turn.
type Function struct {
	Program *code.Program
	Mode    Mode
	// ID is the caller's name for it.
	ID int32
	// Address is its simulated address, whose upper half no other function shares.
	Address   memory.Address
	Signature code.Signature
	// Cost is what a call takes from its caller's [Frame.Room].
	Cost Room
	// PlaceOf describes a load or a store for the log, and must keep what it returns alive. It returns
	// nil for one that a stack that logs may not make, which then ends the run.
	PlaceOf func(code.PC) *sim.PlainPlace
	// CacheSiteOf is nil if memory is flat. Otherwise a load or a store ends the run unless it has a
	// site, and hits a line that has arrived. Such a function cannot run on a stack that logs.
	CacheSiteOf func(code.PC) *caches.Site

	plain, logging *Routine // nil until needed
}

// Room is what is left of a stack's limits. A call may make neither negative.
type Room struct {
	Calls, Bytes int32
}

// Frame is one call of a function. It lies in the first words of the call's registers.
//
// The collector takes those words for numbers. So whatever a frame points to must be kept alive
// from elsewhere, and compiled code may change the pointers without telling it.
type Frame struct {
	_     uint64 // code.Zero
	Clock uint64
	Room  Room
	// At is the instruction that is to run next, that has ended the run, or that waits for a call.
	At       code.PC
	words    int32
	Below    *Frame // the caller, or the next idle frame
	Function *Function
	stack    *Stack
	resume   uintptr // where the caller's machine code goes on, or 0 if returning ends the run
}

var _ [code.HeaderBytes - int(unsafe.Sizeof(Frame{}))]struct{}

// Registers returns the frame's words.
func (f *Frame) Registers() []uint64 { return unsafe.Slice((*uint64)(unsafe.Pointer(f)), f.words) }

// Stack is the calls of one thread. The zero value is empty. It must not be copied once it is used.
type Stack struct {
	Top *Frame
	// Log gains an entry for each access, once the stack logs. One that finds it full ends the run.
	// In place of its cycle an entry has the clock, and it has no banks yet.
	Log []sim.EarlyAccess

	links  []link // by the upper half of a function's address
	logs   bool
	frames []*Frame // all that are in use or idle
	// frameBytes is the size of those, of which the idle ones are dropped when it reaches sweepAt.
	frameBytes, sweepAt int
	nothing             memory.Space
}

// link is what a stack knows of a function. Its idle frames still hold their constants.
type link struct {
	address   memory.Address
	signature code.Signature // 0 unless compiled code may call it
	entry     *byte
	cost      Room
	idle      *Frame
	_         [3]uint64
}

// minSweepBytes is the memory that a stack may always keep for later calls.
const minSweepBytes = 16 << 20

func (s *Stack) linkOf(f *Function) *link {
	index := int(f.Address >> 32)
	if missing := index + 1 - len(s.links); missing > 0 {
		s.links = append(s.links, make([]link, missing)...)
	}
	return &s.links[index]
}

// Push starts a call, whose arguments, clock and room the caller must set. Only a new frame has
// zeros in its cells; any other has what the last call of the function left there.
func (s *Stack) Push(function *Function) (f *Frame, isNew bool) {
	l := s.linkOf(function)
	if f = l.idle; f != nil {
		l.idle = f.Below
	} else {
		f, isNew = s.newFrame(function), true
	}
	f.Below, f.At, f.resume = s.Top, 0, 0
	s.Top = f
	return f, isNew
}

func (s *Stack) newFrame(function *Function) *Frame {
	if s.frameBytes >= max(s.sweepAt, minSweepBytes) {
		s.dropIdleFrames()
	}
	words := function.Program.NewFrame()
	f := (*Frame)(unsafe.Pointer(&words[0]))
	f.words, f.Function, f.stack = int32(len(words)), function, s
	s.frames, s.frameBytes = append(s.frames, f), s.frameBytes+8*len(words)
	return f
}

func (s *Stack) dropIdleFrames() {
	for i := range s.links {
		s.links[i].idle = nil
	}
	var kept []*Frame
	s.frameBytes = 0
	for f := s.Top; f != nil; f = f.Below {
		kept, s.frameBytes = append(kept, f), s.frameBytes+8*int(f.words)
	}
	s.frames, s.sweepAt = kept, 2*s.frameBytes
}

// Pop ends the top frame's call.
func (s *Stack) Pop() {
	f := s.Top
	l := &s.links[f.Function.Address>>32]
	s.Top, f.Below, l.idle = f.Below, l.idle, f
}

// Link lets compiled code call a function without ending the run, if the function is compiled too.
func (s *Stack) Link(f *Function) {
	if compiled := s.routineOf(f).compiled; compiled != nil {
		l := s.linkOf(f)
		l.address, l.signature, l.cost, l.entry = f.Address, f.Signature, f.Cost, &compiled.pages[compiled.entries[0]]
	}
}

// Unlink makes every call of a function end the run again.
func (s *Stack) Unlink(f *Function) { s.linkOf(f).signature = 0 }

// UnlinkAll makes the next call of each function end the run, and so every return of an open call.
func (s *Stack) UnlinkAll() {
	for i := range s.links {
		s.links[i].signature = 0
	}
	for f := s.Top; f != nil; f = f.Below {
		f.resume = 0
	}
}

// StartLogging makes all further accesses either enter the log or end the run.
func (s *Stack) StartLogging() {
	if !s.logs {
		s.logs = true
		s.UnlinkAll()
	}
}

func (s *Stack) routineOf(f *Function) *Routine {
	routine := &f.plain
	if s.logs {
		routine = &f.logging
	}
	if *routine == nil {
		*routine = NewRoutine(f.Program, f.Mode)
		(*routine).role = role{function: f, logs: s.logs}
	}
	return *routine
}

// Run runs the top frame from where it stands, until an instruction ends the run. That is then
// where the top frame stands, which may be another.
func (s *Stack) Run(space *memory.Space) {
	interpreted := space
	if s.logs || s.Top.Function.CacheSiteOf != nil {
		interpreted = &s.nothing // as the interpreter can neither log nor look into the caches
	}
	for goesOn := true; goesOn; {
		f := s.Top
		switch r := s.routineOf(f.Function); {
		case r.compiled.enters(f.At):
			at := r.compiled.run(f.Registers(), space, f.At)
			f = s.Top
			f.At = at
			if goesOn = f.Function.Program.Finish(f.Registers(), at); goesOn {
				f.At++
			}
		case r.leash.Steps > 0 || !r.compileIfHot():
			f.At, goesOn = r.program.Interpret(f.Registers(), interpreted, f.At, &r.leash)
		}
	}
}
