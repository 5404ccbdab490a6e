package trace_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"os"
	"reflect"
	"testing"

	"github.com/weft/weft/internal/sim/audit"
	"github.com/weft/weft/internal/sim/export"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/sim/trace"
)

// FuzzTrace does all that weft trace can with whatever the reader accepts.
func FuzzTrace(f *testing.F) {
	sample, err := os.ReadFile("testdata/v1.jsonl")
	if err != nil {
		f.Fatal(err)
	}
	f.Add(sample)
	f.Fuzz(func(t *testing.T, text []byte) {
		all, err := eventsIn(t, text)
		if err != nil {
			if !errors.As(err, new(*ir.Error)) {
				t.Fatalf("%v does not name the file", err)
			}
			return
		}
		events := func(visit func(*trace.Event) error) error {
			for _, event := range all {
				if err := visit(event); err != nil {
					return err
				}
			}
			return nil
		}
		var page bytes.Buffer
		if err := errors.Join(export.Perfetto(&page, events), export.VCD(io.Discard, events)); err != nil || !json.Valid(page.Bytes()) {
			t.Fatalf("the export gives %v and\n%s", err, &page)
		}
		if execution, err := audit.Load(t.Context(), "fuzz.jsonl", bytes.NewReader(text)); err == nil {
			question(t, execution, all)
		}
	})
}

func eventsIn(t *testing.T, text []byte) (all []*trace.Event, err error) {
	reader, err := trace.NewReader("fuzz.jsonl", bytes.NewReader(text))
	if err != nil {
		return nil, err
	}
	lines := bytes.Split(text, []byte("\n"))
	err = reader.Each(t.Context(), func(event *trace.Event, place ir.Position) error {
		var standard trace.Event
		if err := json.Unmarshal(bytes.TrimSpace(lines[place.Line-1]), &standard); err != nil || !reflect.DeepEqual(event, &standard) {
			t.Errorf("line %d reads as %+v, but encoding/json gives %+v and %v", place.Line, *event, standard, err)
		}
		if event.String() == "" {
			t.Errorf("%+v prints as nothing", *event)
		}
		all = append(all, event)
		return nil
	})
	return all, err
}

// question may get an error for each answer, but must get one or the other.
func question(t *testing.T, execution *audit.Execution, events []*trace.Event) {
	_ = execution.Validate(t.Context())
	execution.Synchronization()
	for _, event := range events {
		name := event.Occurrence.String()
		_, _ = execution.Before(name)
		if reasons, err := execution.Why(name); err == nil && len(reasons) == 0 {
			t.Errorf("%s has no reasons", name)
		}
	}
}
