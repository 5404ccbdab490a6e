// Package rc11 gives memory actions their meaning. The host core and the
// simulators decide when an action linearizes; an [Engine] decides what it reads,
// where its write goes and whether it races.
//
// The model is RC11 (Lahav et al., PLDI 2017) with C++20 release sequences. The engine
// builds one execution, action by action, and departs from the paper in two ways that
// only remove executions: the seq_cst order is the order of linearization, and only the
// newest few versions of an object can be read.
//
// Races are found with vector clocks and epochs, after FastTrack (Flanagan and Freund,
// PLDI 2009), but for each byte and with atomic accesses among the recorded ones. A thread's
// order of linearization serves as sequenced-before. On a fabric that can order accesses
// that the source does not, so a run may miss a race but never invents one.
package rc11
