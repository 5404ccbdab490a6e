package explore

// Diagram is an execution with each event after its causes. It includes the steps that are part
// of the fault but no events, such as a plain access that races. They have Number 0.
type Diagram struct {
	Events []Event
	Edges  []Edge
}

// Relation is what an [Edge] says of two events.
type Relation uint8

// The relations.
const (
	ReadsFrom         Relation = iota // To reads what From wrote
	ModificationOrder                 // To is the next write to From's location
	SynchronizesWith                  // unless the other edges imply it; also starts and joins of threads
	RacesWith
)

// Edge relates two events of a diagram by their indices.
type Edge struct {
	Relation Relation
	From, To int
}
