package main

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/weft/weft/internal/draft"
	"github.com/weft/weft/internal/sim/audit"
	"github.com/weft/weft/internal/sim/export"
	"github.com/weft/weft/sim/trace"
)

// export writes the events that the filter keeps in each format that was asked for.
func (c *traceCommand) export(ctx context.Context) error {
	if c.perfetto == c.vcd {
		return errors.New("--perfetto and --vcd need a file each")
	}
	passes := 0
	events := func(visit func(*trace.Event) error) error {
		if passes++; passes > 1 {
			if _, err := c.file.Seek(0, io.SeekStart); err != nil {
				return fmt.Errorf("--vcd reads the trace twice, so it must be a file: %w", err)
			}
		}
		return c.eachEvent(ctx, func(event *trace.Event, _ audit.Line) error {
			if !c.filter.keeps(event) {
				return nil
			}
			return visit(event)
		})
	}
	if err := c.exportTo(ctx, c.perfetto, export.Perfetto, events); err != nil {
		return err
	}
	return c.exportTo(ctx, c.vcd, export.VCD, events)
}

func (c *traceCommand) exportTo(ctx context.Context, path string, format func(io.Writer, export.Events) error, events export.Events) error {
	switch path {
	case "":
		return nil
	case standardOutput:
		return format(c.out, events)
	}
	file, err := draft.Create(ctx, path)
	if err != nil {
		return err
	}
	defer file.Discard()
	if err := format(file, events); err != nil {
		return err
	}
	return file.Commit()
}
