package trace

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"runtime"
	"sync"

	"github.com/goccy/go-json"

	"github.com/weft/weft/ir"
)

const (
	maxLineBytes = 1 << 20
	// batchBytes is about a millisecond of decoding, which repays starting a goroutine.
	batchBytes = 256 << 10
)

// Reader streams the events of a trace. Its errors are *ir.Error, with the line.
type Reader struct {
	Header Header

	filename string
	lines    *bufio.Scanner
	line     int32
	ahead    []*batch // read but not yet visited, oldest first
	ended    bool     // the last batch has been read
}

// NewReader reads a trace's header. The file name is only for errors.
func NewReader(filename string, in io.Reader) (*Reader, error) {
	r := &Reader{filename: filename, lines: bufio.NewScanner(in)}
	r.lines.Buffer(make([]byte, bufferSize), maxLineBytes)
	text, err := r.nextLine()
	if err != nil {
		return nil, err
	}
	// The version comes first, as a newer header may not decode.
	var identity struct {
		Format  string
		Version int
	}
	if json.Unmarshal(text, &identity) != nil || identity.Format != formatName || identity.Version < 1 {
		return nil, r.errorf("this is not a weft trace").WithRemedy("write one with weft run --trace FILE")
	}
	if identity.Version > newestVersion {
		return nil, r.errorf("the trace has version %d, and this weft reads up to %d", identity.Version, newestVersion).
			WithRemedy("use a newer weft")
	}
	if err := json.Unmarshal(text, &r.Header); err != nil {
		return nil, r.errorf("bad header: %w", err)
	}
	return r, nil
}

// Each calls visit with each remaining event and its place in the file, until visit fails.
// Meanwhile, other cores decode the lines that follow.
func (r *Reader) Each(ctx context.Context, visit func(event *Event, place ir.Position) error) error {
	for ctx.Err() == nil {
		for !r.ended && len(r.ahead) <= runtime.GOMAXPROCS(0) {
			r.ahead = append(r.ahead, r.startBatch())
		}
		if len(r.ahead) == 0 {
			return nil
		}
		oldest := r.ahead[0]
		oldest.decoding.Wait()
		for len(oldest.lines) > 0 && ctx.Err() == nil {
			next := oldest.lines[0]
			oldest.lines = oldest.lines[1:]
			place := ir.Position{File: r.filename, Line: next.number}
			if next.err != nil {
				return ir.Errorf(place, "bad event: %w", next.err)
			}
			if err := visit(next.event, place); err != nil {
				return err
			}
		}
		if len(oldest.lines) == 0 {
			r.ahead = r.ahead[1:]
			if oldest.readErr != nil {
				return oldest.readErr
			}
		}
	}
	return ctx.Err()
}

// batch is a run of lines that one goroutine decodes.
type batch struct {
	lines    []eventLine
	readErr  error // why no line follows these
	decoding sync.WaitGroup
}

type eventLine struct {
	number int32
	length int
	event  *Event
	err    error
}

// startBatch reads the next lines, and begins to decode them.
func (r *Reader) startBatch() *batch {
	b := &batch{}
	texts := make([]byte, 0, batchBytes+batchBytes/8)
	for len(texts) < batchBytes {
		text, err := r.nextLine()
		if text == nil {
			b.readErr, r.ended = err, true
			break
		}
		texts = append(texts, text...)
		b.lines = append(b.lines, eventLine{number: r.line, length: len(text)})
	}
	b.decoding.Go(func() {
		for i := range b.lines {
			line := &b.lines[i]
			line.event, line.err = decodeEvent(texts[:line.length])
			texts = texts[line.length:]
		}
	})
	return b
}

func decodeEvent(text []byte) (*Event, error) {
	event := new(Event)
	if err := json.Unmarshal(text, event); err != nil {
		return nil, err
	}
	if missing := event.missingField(); missing != "" {
		return nil, fmt.Errorf("it has no %q", missing)
	}
	return event, event.checkVector()
}

// nextLine returns the next line that is not blank, or nil at the end.
func (r *Reader) nextLine() ([]byte, error) {
	const byteOrderMark = "\ufeff"
	for r.lines.Scan() {
		if r.line++; r.line == math.MaxInt32 {
			return nil, r.errorf("the trace is past the limit of %d lines", r.line-1)
		}
		text := r.lines.Bytes()
		if r.line == 1 {
			text = bytes.TrimPrefix(text, []byte(byteOrderMark))
		}
		if text = bytes.TrimSpace(text); len(text) > 0 {
			return text, nil
		}
	}
	if errors.Is(r.lines.Err(), bufio.ErrTooLong) {
		r.line++
		return nil, r.errorf("the line is past the limit of %d MiB", maxLineBytes>>20)
	}
	return nil, r.lines.Err()
}

func (r *Reader) errorf(format string, args ...any) *ir.Error {
	return ir.Errorf(ir.Position{File: r.filename, Line: r.line}, format, args...)
}

// missingField names a field without which the event means nothing, if one is absent.
func (e *Event) missingField() string {
	isAction := e.Kind == MemoryLinearized
	isWord := isAction && e.Operation != Fence
	hasBytes := isWord || e.Kind == ObjectInitialized || e.Kind == RangeAccessed || e.Kind == MemoryFreed
	switch {
	case e.Kind == 0:
		return "event"
	case (isAction || e.Kind == RangeAccessed) && e.Operation == 0:
		return "operation"
	case (isAction || e.Kind == RangeAccessed || e.Kind == ActorFired) && e.Number == 0:
		return "occurrence"
	case isAction && e.Contract.Contract == nil:
		return "contract"
	case isWord && e.Type == Type{}:
		return "type"
	case hasBytes && e.Address == 0:
		return "address"
	case hasBytes && e.Size == 0:
		return "size"
	case e.Kind == ObjectInitialized && e.Written == nil:
		return "written"
	case (e.Kind == ThreadSpawned || e.Kind == ThreadJoined) && e.Other == nil:
		return "other_thread"
	default:
		return ""
	}
}
