package explorer

import (
	"context"
	"encoding/binary"
	"maps"
	"slices"

	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/explore"
)

// Word is a location whose final value is wanted. It is always accessed whole.
type Word struct {
	Address memory.Address
	Initial uint64
}

// Outcome is a final state, and the number of executions that end in it.
type Outcome struct {
	// Values holds the results of each thread in turn, and then each word.
	Values     []uint64
	Executions uint64
}

// Enumerate returns the final states of all executions of some threads that run from the
// start, as in a litmus test. [Program.Main] is called for each. Only a failure ends it. An
// execution that deadlocks has no final state, and one that races does: plain accesses
// obey coherence and never synchronize.
func Enumerate(ctx context.Context, load Loader, threads int, words []Word, options Options) (*explore.Result, []Outcome, error) {
	x := &exploration{load: load, options: options, threads: threads, words: map[memory.Address]int{}}
	for index, word := range words {
		x.words[word.Address] = index
		x.initial = append(x.initial, word.Initial)
	}
	if err := x.run(ctx); err != nil {
		return nil, nil, err
	}
	var outcomes []Outcome
	for _, key := range slices.Sorted(maps.Keys(x.total.outcomes)) {
		outcome := Outcome{Executions: *x.total.outcomes[key]}
		for rest := []byte(key); len(rest) > 0; {
			value, size := binary.Uvarint(rest)
			outcome.Values, rest = append(outcome.Values, value), rest[size:]
		}
		outcomes = append(outcomes, outcome)
	}
	return &x.total.Result, outcomes, nil
}

// noteFinalState counts a final state under its values, encoded as varints.
func (w *worker) noteFinalState(allEnded bool) error {
	if err := w.reportRaceOfEvents(); err != nil || !allEnded {
		return err
	}
	w.key = w.key[:0]
	for thread := range sim.ThreadID(w.x.threads) {
		for _, result := range w.events[w.last(thread)].step.results {
			w.key = binary.AppendUvarint(w.key, result)
		}
	}
	w.final = append(w.final[:0], w.x.initial...)
	for i := range w.objects {
		if newest := w.locations[i].newest(); newest != none {
			write := &w.events[newest]
			if index, wanted := w.x.words[write.step.Address]; wanted {
				w.final[index] = write.value.low
			}
		}
	}
	for _, value := range w.final {
		w.key = binary.AppendUvarint(w.key, value)
	}
	if w.found.outcomes == nil {
		w.found.outcomes = map[string]*uint64{}
	}
	if count := w.found.outcomes[string(w.key)]; count != nil {
		*count++
	} else {
		w.found.outcomes[string(w.key)] = new(uint64(1))
	}
	return nil
}

func (w *worker) reportRaceOfEvents() error {
	if !w.x.options.KeepGoing && (w.x.total.hasRace() || w.found.hasRace()) {
		return nil
	}
	first, second, found := w.findRace()
	if !found {
		return nil
	}
	fault := raceBetween(&w.records[w.events[first].firstRecord], &w.records[w.events[second].firstRecord])
	for side, id := range [2]eventID{first, second} {
		fault.Accesses[side].Atomic = w.events[id].ordering != notAtomic
	}
	return w.report(fault)
}

func (t *tally) hasRace() bool {
	return slices.ContainsFunc(t.Faults, func(f *explore.Fault) bool { return f.Verdict == explore.Race })
}
