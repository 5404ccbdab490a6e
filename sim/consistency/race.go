package consistency

import (
	"fmt"
	"strings"

	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/sim"
)

// Race is two conflicting accesses of which neither happens before the other.
type Race struct {
	Current, Previous Access
	Address           memory.Address // the first byte that both access
	Allocation        memory.Allocation
	Base              memory.Address // of the allocation
}

// Access is one side of a race.
type Access struct {
	By     Origin
	Site   *sim.Site
	Size   uint64 // a plain access of more than 8 bytes counts as its words
	Write  bool
	Atomic bool
	Local  bool // atomic in a scope that holds no other thread
}

// Origin is a thread and where it came from. Main has no parent and no site.
type Origin struct {
	Thread sim.ThreadID
	Parent sim.ThreadID
	Site   *sim.Site
}

// String returns a report in ThreadSanitizer's layout, ending in a newline.
func (r Race) String() string {
	const rule = "==================\n"
	var text strings.Builder
	text.WriteString(rule + "WARNING: weft: data race\n")
	current := r.Current.kind()
	r.writeAccess(&text, strings.ToUpper(current[:1])+current[1:], r.Current)
	r.writeAccess(&text, "Previous "+r.Previous.kind(), r.Previous)
	fmt.Fprintf(&text, "  Location is offset %d of %s\n\n", r.Address-r.Base, r.Allocation)
	for _, origin := range []Origin{r.Current.By, r.Previous.By} {
		if origin.Thread != 0 {
			fmt.Fprintf(&text, "  Thread T%d created by %s at:\n    #0 %s\n\n",
				origin.Thread, threadName(origin.Parent), frame(origin.Site))
		}
	}
	switch {
	case r.Current.Local || r.Previous.Local, r.Current.Atomic && r.Previous.Atomic && r.Current.Size == r.Previous.Size:
		text.WriteString("  The threads are outside each other's synchronization scope.\n\n")
	case r.Current.Atomic && r.Previous.Atomic:
		text.WriteString("  Accesses of different sizes are not atomic with each other.\n\n")
	}
	fmt.Fprintf(&text, "SUMMARY: weft: data race in %s\n%s", frame(r.Current.Site), rule)
	return text.String()
}

func (r Race) writeAccess(text *strings.Builder, kind string, access Access) {
	fmt.Fprintf(text, "  %s of size %d at %#x by %s:\n    #0 %s\n\n",
		kind, access.Size, r.Address, threadName(access.By.Thread), frame(access.Site))
}

func (a Access) kind() string {
	kind := "read"
	if a.Write {
		kind = "write"
	}
	if a.Atomic {
		return "atomic " + kind
	}
	return kind
}

func threadName(id sim.ThreadID) string {
	if id == 0 {
		return "main thread"
	}
	return fmt.Sprintf("thread T%d", id)
}

func frame(site *sim.Site) string {
	switch {
	case site == nil:
		return "an unknown place"
	case site.Kernel == "":
		return fmt.Sprintf("%s %s", site.Actor, site.Pos)
	default:
		return fmt.Sprintf("%s %s (%s)", site.Kernel, site.Pos, site.Actor)
	}
}
