package audit

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/trace"
)

var (
	// listedNumber is a line of the trace, or a thread and one of its events as weft check numbers them.
	listedNumber = regexp.MustCompile(`^(\d{1,9})(?:\.(\d{1,9}))?$`)
	sourceLine   = regexp.MustCompile(`^(.+?):(\d{1,9})(?::\d+)?$`)
)

func number(digits string) int {
	value, _ := strconv.Atoi(digits) // a pattern has matched them
	return value
}

// find takes an action's name or its number.
func (x *Execution) find(name string) (*event, error) {
	if e := x.named[name]; e != nil {
		return e, nil
	}
	if parts := listedNumber.FindStringSubmatch(name); parts != nil {
		count := 0
		for _, e := range x.events {
			if e.isNumbered() && e.thread == sim.ThreadID(number(parts[1])) {
				count++
			}
			isAction := x.named[e.name] == e
			if isAction && ((parts[2] == "" && int(e.line) == number(parts[1])) || (parts[2] != "" && count > 0 && count == number(parts[2]))) {
				return e, nil
			}
			if parts[2] != "" && count == number(parts[2]) {
				break
			}
		}
	}
	return nil, x.notFound("no memory action is named %q", name)
}

// isNumbered is true of atomics, fences, and the starts, joins and ends of threads.
func (e *event) isNumbered() bool {
	return (e.kind == trace.MemoryLinearized && e.ordered != nil) ||
		e.kind == trace.ThreadSpawned || e.kind == trace.ThreadJoined || e.kind == trace.ThreadFinished
}

func (x *Execution) notFound(format, name string) error {
	err := ir.Errorf(ir.Position{File: x.filename}, format, name)
	if x.header.Level < trace.Accesses {
		return err.WithRemedy("names are as weft trace prints them, and plain accesses need --trace-level accesses")
	}
	return err.WithRemedy("names are as weft trace prints them")
}

// readsAt returns a named read, or the last read of each location at a source line.
func (x *Execution) readsAt(name string) (reads []*event, err error) {
	parts := sourceLine.FindStringSubmatch(name)
	if parts == nil || x.named[name] != nil {
		read, err := x.find(name)
		if err == nil && !read.reads {
			err = x.errorAt(read, "%s reads nothing", name)
		}
		return []*event{read}, err
	}
	for _, e := range slices.Backward(x.events) {
		isThere := int(e.pos.Line) == number(parts[2]) && strings.HasSuffix("/"+e.pos.File, "/"+parts[1])
		isRepeated := func(later *event) bool { return later.address == e.address }
		if e.reads && isThere && len(reads) < maxListed && !slices.ContainsFunc(reads, isRepeated) {
			reads = slices.Insert(reads, 0, e)
		}
	}
	if reads == nil {
		return nil, x.notFound("nothing is read at %s", name)
	}
	return reads, nil
}
