package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"

	"github.com/goccy/go-json"
	"github.com/spf13/cobra"

	"github.com/weft/weft/internal/sim/audit"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/sim/trace"
)

// invalidTraceStatus is the status of --validate on a trace that is at fault.
const invalidTraceStatus = 1

type traceCommand struct {
	filter               traceFilter
	json, sync, validate bool
	before, why          string
	perfetto, vcd        string

	file *os.File
	out  *bufio.Writer
}

func newTraceCommand() *cobra.Command {
	var c traceCommand
	cmd := &cobra.Command{
		Use:   "trace FILE",
		Short: "Print, explain, validate or export a trace",
		Example: `  weft trace run.jsonl --symbol flag --sync
  weft trace run.jsonl --why T2:kernel/load_7#1
  weft trace run.jsonl --validate
  weft trace run.jsonl --perfetto run.json --vcd run.vcd`,
		Args: needsFiles(1, 1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if c.file, err = os.Open(args[0]); err != nil {
				return err
			}
			c.out = bufio.NewWriter(cmd.OutOrStdout())
			err = c.run(cmd.Context(), cmd.ErrOrStderr())
			return cmp.Or(err, errors.Join(c.out.Flush(), c.file.Close()))
		},
	}
	c.filter.register(cmd)
	flags := cmd.Flags()
	flags.BoolVar(&c.json, "json", false, "print JSON Lines")
	flags.BoolVar(&c.sync, "sync", false, "show what synchronizes with each event")
	flags.StringVar(&c.before, "before", "", "keep only what happens before this `occurrence`")
	flags.StringVar(&c.why, "why", "", "explain the value that this `action` read: its name, its number or FILE:LINE")
	flags.BoolVar(&c.validate, "validate", false, "check the trace against the memory model")
	flags.StringVar(&c.perfetto, "perfetto", "", "write the events for Perfetto to `FILE`")
	flags.StringVar(&c.vcd, "vcd", "", "write the events for GTKWave to `FILE`")
	for _, other := range []string{"validate", "why", "json", "sync", "before"} {
		cmd.MarkFlagsMutuallyExclusive("perfetto", other)
		cmd.MarkFlagsMutuallyExclusive("vcd", other)
	}
	for _, listing := range []string{"thread", "address", "symbol", "line", "sync", "before"} {
		cmd.MarkFlagsMutuallyExclusive("validate", "why", listing)
	}
	cmd.MarkFlagsMutuallyExclusive("validate", "json")
	return cmd
}

func (c *traceCommand) run(ctx context.Context, stderr io.Writer) error {
	switch {
	case c.validate:
		err := c.check(ctx)
		if _, faulty := errors.AsType[*ir.Error](err); faulty {
			_, _ = fmt.Fprintln(stderr, "weft:", err) // the status tells it too
			return programStatus(invalidTraceStatus)
		}
		return err
	case c.why != "":
		return c.explain(ctx)
	case c.perfetto != "" || c.vcd != "":
		return c.export(ctx)
	default:
		return c.list(ctx)
	}
}

func (c *traceCommand) check(ctx context.Context) error {
	execution, err := audit.Load(ctx, c.file.Name(), c.file)
	if err != nil {
		return err
	}
	if err := execution.Validate(ctx); err != nil {
		return err
	}
	return c.printf("%s is valid: %d memory actions\n", c.file.Name(), execution.Actions())
}

// load reads the execution and rewinds the file, from which its lines are then printed.
func (c *traceCommand) load(ctx context.Context) (*audit.Execution, error) {
	execution, err := audit.Load(ctx, c.file.Name(), c.file)
	if err != nil {
		return nil, err
	}
	if _, err := c.file.Seek(0, io.SeekStart); err != nil {
		return nil, fmt.Errorf("--sync, --before and --why read the trace twice, so it must be a file: %w", err)
	}
	return execution, nil
}

func (c *traceCommand) eachEvent(ctx context.Context, visit func(*trace.Event, audit.Line) error) error {
	reader, err := trace.NewReader(c.file.Name(), c.file)
	if err != nil {
		return err
	}
	return reader.Each(ctx, func(event *trace.Event, place ir.Position) error {
		return visit(event, audit.Line(place.Line))
	})
}

// listedEvent is an event as this command prints it.
type listedEvent struct {
	*trace.Event
	TraceLine        audit.Line   `json:"trace_line"`
	SynchronizesWith []audit.Line `json:"synchronizes_with,omitempty"`
}

func (e listedEvent) String() string {
	cycle := "@" + strconv.FormatUint(e.Cycle, 10)
	if e.Kind == trace.MemoryFreed {
		cycle = ""
	}
	return fmt.Sprintf("%6d %10s  %s", e.TraceLine, cycle, e.Event.String())
}

func (c *traceCommand) list(ctx context.Context) error {
	edges, before, err := c.relations(ctx)
	if err != nil {
		return err
	}
	return c.eachEvent(ctx, func(event *trace.Event, line audit.Line) error {
		_, isBefore := slices.BinarySearch(before, line)
		if event.Kind == trace.TraceEnded || !c.filter.keeps(event) || c.before != "" && !isBefore {
			return nil
		}
		return c.printEvent(listedEvent{Event: event, TraceLine: line}, edges[line])
	})
}

// relations returns the edges into each line for --sync, and the lines for --before.
func (c *traceCommand) relations(ctx context.Context) (edges map[audit.Line][]audit.Edge, before []audit.Line, err error) {
	if !c.sync && c.before == "" {
		return nil, nil, nil
	}
	execution, err := c.load(ctx)
	if err != nil {
		return nil, nil, err
	}
	if c.sync {
		edges = map[audit.Line][]audit.Edge{}
		for _, edge := range execution.Synchronization() {
			edges[edge.To] = append(edges[edge.To], edge)
		}
	}
	if c.before != "" {
		before, err = execution.Before(c.before)
	}
	return edges, before, err
}

func (c *traceCommand) printEvent(event listedEvent, edges []audit.Edge) error {
	if c.json {
		for _, edge := range edges {
			event.SynchronizesWith = append(event.SynchronizesWith, edge.From)
		}
		return json.NewEncoder(c.out).Encode(event)
	}
	text := event.String()
	for _, edge := range edges {
		text += fmt.Sprintf("\n%21ssynchronizes with %s (line %d)", "", edge.Source, edge.From)
	}
	_, err := io.WriteString(c.out, text+"\n")
	return err
}

func (c *traceCommand) explain(ctx context.Context) error {
	execution, err := c.load(ctx)
	if err != nil {
		return err
	}
	reasons, err := execution.Why(c.why)
	if err != nil {
		return err
	}
	cited := map[audit.Line]*trace.Event{}
	for _, reason := range reasons {
		for _, line := range reason.Lines {
			cited[line] = nil
		}
	}
	err = c.eachEvent(ctx, func(event *trace.Event, line audit.Line) error {
		if _, wanted := cited[line]; wanted {
			cited[line] = event
		}
		return nil
	})
	for _, reason := range reasons {
		if err == nil {
			err = c.printReason(reason, cited)
		}
	}
	return err
}

func (c *traceCommand) printReason(reason audit.Reason, cited map[audit.Line]*trace.Event) error {
	var events []listedEvent
	for _, line := range reason.Lines {
		if cited[line] == nil {
			return fmt.Errorf("%s changed while it was being read", c.file.Name())
		}
		events = append(events, listedEvent{Event: cited[line], TraceLine: line})
	}
	if c.json {
		return json.NewEncoder(c.out).Encode(struct {
			Statement string        `json:"statement"`
			Events    []listedEvent `json:"events,omitempty"`
		}{reason.Statement, events})
	}
	if len(events) == 0 {
		return c.printf("%s.\n", reason.Statement)
	}
	text := reason.Statement + ":"
	for _, event := range events {
		text += "\n" + event.String()
	}
	return c.printf("%s\n", text)
}

func (c *traceCommand) printf(format string, args ...any) error {
	_, err := fmt.Fprintf(c.out, format, args...)
	return err
}
