package tests

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/runtime"
	"github.com/weft/weft/sim/explore"
	"github.com/weft/weft/tests/testenv"
)

// monitorStep is a statement of a program whose threads meet at one mutex, condition variable, barrier and atomic.
type monitorStep uint8

const (
	postAndSignal monitorStep = iota
	postAndBroadcast
	postSilently
	takeInLoop
	waitOnce
	pollUnderLock
	assumePosted
	retryExchange
	meetOthers
)

// monitorCode has each step as C, with a number of its own that goes into the exit status.
var monitorCode = [...]string{
	postAndSignal:    "LOCKED(posted++; NOTE(%d); pthread_cond_signal(&condition));",
	postAndBroadcast: "LOCKED(posted++; NOTE(%d)); pthread_cond_broadcast(&condition);",
	postSilently:     "LOCKED(posted++; NOTE(%d));",
	takeInLoop:       "LOCKED(while (!posted) pthread_cond_wait(&condition, &mutex); posted--; NOTE(%d));",
	waitOnce:         "LOCKED(if (!posted) pthread_cond_wait(&condition, &mutex); NOTE(posted + %d));",
	pollUnderLock:    "for (int seen = 0; !seen; usleep(%d)) LOCKED(seen = posted);",
	assumePosted:     "{ int seen = %d; LOCKED(seen = posted); __VERIFIER_assume(seen); }",
	retryExchange:    "for (int old = word; !atomic_compare_exchange_weak(&word, &old, (old * 3 + %d) %% 251);) {}",
	meetOthers:       "pthread_barrier_wait(&barrier); // %d",
}

const monitorPrelude = `#include <genmc.h>
#include <stdatomic.h>
#include <unistd.h>
#define LOCKED(...) do { pthread_mutex_lock(&mutex); __VA_ARGS__; pthread_mutex_unlock(&mutex); } while (0)
#define NOTE(number) history = (history * 5 + number) % 251
pthread_mutex_t mutex; pthread_cond_t condition; pthread_barrier_t barrier;
int posted, history; atomic_int word;
static int run(int count, void *(*const *bodies)(void *)) {
  pthread_t threads[3];
  pthread_barrier_init(&barrier, NULL, count);
  void *(*a)(void *) = bodies[0], *(*b)(void *) = bodies[1], *(*c)(void *) = bodies[2];
  for (int i = 0; i < count; i++) pthread_create(&threads[i], NULL, i == 0 ? a : i == 1 ? b : c, NULL);
  for (int i = 0; i < count; i++) pthread_join(threads[i], NULL);
  return 1 + (history + 7 * word) % 255;
}
`

type monitorThread struct {
	id    int // twins share it
	steps []monitorStep
}

func (t monitorThread) number(index int) int { return 1 + 3*t.id + index }

type monitorProgram []monitorThread

func randomMonitorProgram(random *rand.Rand) (p monitorProgram) {
	meets := random.IntN(4) == 0
	for id := range 2 + random.IntN(2) {
		thread := monitorThread{id: id}
		for range 1 + random.IntN(2) {
			thread.steps = append(thread.steps, monitorStep(random.IntN(int(meetOthers))))
		}
		if meets {
			thread.steps = slices.Insert(thread.steps, random.IntN(len(thread.steps)+1), meetOthers)
		}
		if id > 0 && random.IntN(3) == 0 {
			thread = p[id-1]
		}
		p = append(p, thread)
	}
	return p
}

// source returns the program's functions, and an expression that runs it.
func (p monitorProgram) source(name string) (functions, call string) {
	var bodies []string
	for id, thread := range p {
		if bodies = append(bodies, fmt.Sprintf("%s_%d", name, thread.id)); thread.id != id {
			continue
		}
		functions += fmt.Sprintf("static void *%s(void *unused) {\n", bodies[id])
		for index, step := range thread.steps {
			functions += "  " + fmt.Sprintf(monitorCode[step], thread.number(index)) + "\n"
		}
		functions += "  return NULL;\n}\n"
	}
	return functions, fmt.Sprintf("run(%d, (void *(*[3])(void *)){%s})", len(p), strings.Join(bodies, ", "))
}

// monitorState is a state between critical sections.
type monitorState struct {
	posted, history, word int
	threads               [3]threadPlace
}

type threadPlace struct {
	next    int
	midway  bool // through its step
	asleep  bool
	blocked bool
}

// monitorOracle visits every state, with each critical section as one move.
type monitorOracle struct {
	program  monitorProgram
	seen     map[monitorState]bool
	statuses map[int]bool
	deadlock bool
}

func (o *monitorOracle) visit(s monitorState) {
	if o.seen[s] {
		return
	}
	o.seen[s] = true
	ended, stuck := true, true
	for id, thread := range o.program {
		switch at := s.threads[id]; {
		case at.blocked:
			return
		case at.next == len(thread.steps):
			continue
		case at.asleep:
			spurious := s
			spurious.threads[id].asleep = false
			o.visit(spurious)
		default:
			for _, next := range o.moves(s, id) {
				stuck = false
				o.visit(next)
			}
		}
		ended = false
	}
	if o.deadlock = o.deadlock || (stuck && !ended); ended {
		o.statuses[1+(s.history+7*s.word)%255] = true
	}
}

func (o *monitorOracle) moves(s monitorState, id int) []monitorState {
	at := s.threads[id]
	step, number := o.program[id].steps[at.next], o.program[id].number(at.next)
	note := func(number int) { s.history = (s.history*5 + number) % 251 }
	s.threads[id] = threadPlace{next: at.next + 1}
	switch {
	case step == postAndBroadcast && at.midway:
		for other := range s.threads {
			s.threads[other].asleep = false
		}
	case step <= postSilently:
		s.posted++
		if note(number); step == postAndSignal {
			return wakingAnyOne(s)
		} else if step == postAndBroadcast {
			s.threads[id] = threadPlace{next: at.next, midway: true}
		}
	case s.posted == 0 && (step == takeInLoop || (step == waitOnce && !at.midway)):
		s.threads[id] = threadPlace{next: at.next, midway: true, asleep: true}
	case step == takeInLoop:
		s.posted--
		note(number)
	case step == waitOnce:
		note(s.posted + number)
	case step == pollUnderLock && s.posted == 0, step == meetOthers && !o.haveAllArrived(s):
		return nil
	case step == assumePosted:
		s.threads[id].blocked = s.posted == 0
	case step == retryExchange:
		s.word = (s.word*3 + number) % 251
	}
	return []monitorState{s}
}

func (o *monitorOracle) haveAllArrived(s monitorState) bool {
	for id, thread := range o.program {
		if s.threads[id].next < slices.Index(thread.steps, meetOthers) {
			return false
		}
	}
	return true
}

func wakingAnyOne(s monitorState) (states []monitorState) {
	for id, thread := range s.threads {
		if woken := s; thread.asleep {
			woken.threads[id].asleep = false
			states = append(states, woken)
		}
	}
	if states == nil {
		return []monitorState{s}
	}
	return states
}

func TestCheckAgreesWithEveryOrderOfCriticalSections(t *testing.T) {
	const programsPerBatch = 25
	compiler := testenv.Clang(t)
	forSeeds(t, 3, func(t *testing.T, seed uint64) {
		random, source, main := rand.New(rand.NewPCG(seed, 0)), monitorPrelude, ""
		var programs []monitorProgram
		for index := range programsPerBatch {
			programs = append(programs, randomMonitorProgram(random))
			functions, call := programs[index].source(fmt.Sprint("p", index))
			source, main = source+functions, main+fmt.Sprintf("case %d: return %s;\n", index, call)
		}
		path := filepath.Join(t.TempDir(), "monitors.c")
		if err := os.WriteFile(path, []byte(source+"int main(int count, char **words) { switch (atoi(words[1])) {\n"+main+"} }"), 0o600); err != nil {
			t.Fatal(err)
		}
		loaded := loadAsWritten(t, compiler, path)
		for index, p := range programs {
			want := monitorOracle{program: p, seen: map[monitorState]bool{}, statuses: map[int]bool{}}
			want.visit(monitorState{})
			for _, noSymmetry := range []bool{false, true} {
				options := runtime.CheckOptions{Args: []string{"monitors", fmt.Sprint(index)}, KeepGoing: true, NoSymmetry: noSymmetry}
				got := testenv.Must(runtime.Check(t.Context(), loaded, options))(t)
				statuses, verdict := slices.Sorted(maps.Keys(got.Statuses)), map[bool]explore.Verdict{true: explore.Deadlock}[want.deadlock]
				if got.Verdict() != verdict || !slices.Equal(statuses, slices.Sorted(maps.Keys(want.statuses))) {
					functions, call := p.source("p")
					t.Fatalf("got %s and %v without symmetry=%t, want %s and %v\n%s%s\n%v",
						got.Verdict(), statuses, noSymmetry, verdict, want.statuses, functions, call, got.Fault)
				}
			}
		}
	})
}
