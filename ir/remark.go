package ir

import "fmt"

// Remark says what the optimiser did to a source loop, or what held it back.
type Remark struct {
	Loop   Position
	Kind   RemarkKind
	Factor int // see the kinds
	// Accesses, for Serial, may touch the same bytes in different iterations.
	Accesses [2]Position
}

// RemarkKind is one thing that can be said of a loop.
type RemarkKind uint8

// The kinds of remark.
const (
	Serial        RemarkKind = iota // an iteration waits for an access of an earlier one
	Versioned                       // a test ahead of the loop chooses between a fast and a cautious copy
	Hoisted                         // Factor loads moved out of the loop
	Promoted                        // Factor places in memory stay in registers
	Reused                          // Factor loads take their values from other accesses
	Regrouped                       // a recurrence was made shorter
	UnrolledWhole                   // its Factor iterations became straight code
	Unrolled                        // Factor iterations of an innermost loop run as one
	Jammed                          // Factor iterations run as one, and share their inner loops
	Skewed                          // each jammed iteration is Factor inner iterations behind the one before
	Copied                          // Factor copies, each with its own control, share the iterations
	Interchanged                    // it changed places with the loop inside it
	UpdatedInBank                   // Factor loads and stores became updates that a bank performs
	Disambiguated                   // an access waits only if it may overlap one of the last Factor iterations'
	Speculated                      // it runs Factor iterations ahead of its exit
	Joined                          // Factor accesses became parts of wider ones
	remarkKinds
)

// remarkTable gives each kind its word in the text form, and its phrase, in which %d is the factor.
var remarkTable = [remarkKinds]struct{ word, phrase string }{
	Serial:        {"serial", ""},
	Versioned:     {"versioned", "versioned on a run-time test"},
	Hoisted:       {"hoisted", "invariant loads hoisted (%d)"},
	Promoted:      {"promoted", "values kept in registers (%d)"},
	Reused:        {"reused", "loads reused (%d)"},
	Regrouped:     {"regrouped", "recurrence regrouped"},
	UnrolledWhole: {"unrolled_whole", "unrolled whole (%d iterations)"},
	Unrolled:      {"unrolled", "unrolled %d times"},
	Jammed:        {"jammed", "unrolled and jammed %d times"},
	Skewed:        {"skewed", "skewed by %d"},
	Copied:        {"copied", "%d copies side by side"},
	Interchanged:  {"interchanged", "interchanged with its inner loop"},
	UpdatedInBank: {"updated_in_bank", "updates made in the banks (%d)"},
	Disambiguated: {"disambiguated", "addresses compared with those of the last %d iterations"},
	Speculated:    {"speculated", "runs %d iterations ahead of its exit"},
	Joined:        {"joined", "accesses joined into wide ones (%d)"},
}

func (k RemarkKind) String() string { return remarkTable[k].word }

// String says it in a phrase that can follow the loop's name.
func (r Remark) String() string {
	switch phrase := remarkTable[r.Kind].phrase; {
	case r.Kind == Serial:
		return fmt.Sprintf("serial, since the accesses at %s and %s may touch the same bytes", r.Accesses[0], r.Accesses[1])
	case r.Factor == 0:
		return phrase
	default:
		return fmt.Sprintf(phrase, r.Factor)
	}
}

// hasFactor reports whether a remark of this kind needs a factor.
func (k RemarkKind) hasFactor() bool {
	return k != Serial && k != Versioned && k != Regrouped && k != Interchanged
}

func parseRemarkKind(word string) (RemarkKind, bool) {
	for kind := range remarkKinds {
		if kind.String() == word {
			return kind, true
		}
	}
	return 0, false
}
