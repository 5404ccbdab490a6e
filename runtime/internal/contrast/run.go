// Package contrast compares two runs of a program, loop by loop, from the files that they left.
package contrast

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
)

// maxLoops bounds the table that pairs the loops of two runs, which grows with its square.
const maxLoops = 4096

// Run is the part of a run's statistics that is compared, under the names that --stats gives it.
// A report holds the same under the key "statistics".
type Run struct {
	Fabric              string   `json:"fabric"`
	ExitStatus          int      `json:"exit_status"`
	Races               int      `json:"races"`
	Cycles              uint64   `json:"cycles"`
	HostCycles          uint64   `json:"host_cycles"`
	ConfigurationCycles uint64   `json:"configuration_cycles"`
	WaitingCycles       uint64   `json:"waiting_cycles"`
	Kernels             []Kernel `json:"kernels"`

	// Failed is only ever set in a report, since a run that fails writes no statistics.
	Failed bool `json:"failed,omitzero"`
}

// Kernel is all calls to one kernel.
type Kernel struct {
	Name         string `json:"name"`
	ReadableName string `json:"readable_name"`
	On           string `json:"on"`
	Cycles       uint64 `json:"cycles"`
	Loops        []Loop `json:"loops"` // the busiest first
}

// Loop is a loop of the source, in one version of its kernel or in all of them together.
type Loop struct {
	Source             string   `json:"source"`
	Iterations         uint64   `json:"iterations"`
	CyclesPerIteration float64  `json:"cycles_per_iteration"` // 0 if it was not measured
	OwnCycles          uint64   `json:"own_cycles"`
	Cause              string   `json:"cause"`
	Explanation        string   `json:"explanation"`
	Remarks            []string `json:"remarks"`
}

// Parse reads the file that --stats or --report wrote for a run.
func Parse(filename string, data []byte) (*Run, error) {
	data = bytes.TrimSpace(bytes.TrimPrefix(data, []byte("\ufeff")))
	parse := parseStatistics
	if bytes.HasPrefix(data, []byte("<")) {
		parse = parseReport
	}
	run, err := parse(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w; give a file that weft run --stats or --report has written", filename, err)
	}
	if run.Failed {
		return nil, fmt.Errorf("%s: that run failed, so its cycles cover only a part of the program; compare runs that ended", filename)
	}
	loops := 0
	for _, k := range run.Kernels {
		loops += len(k.Loops)
	}
	if loops > maxLoops {
		return nil, fmt.Errorf("%s has %d loops, and a comparison takes at most %d", filename, loops, maxLoops)
	}
	return run, nil
}

func parseStatistics(data []byte) (*Run, error) {
	var run Run
	if err := json.Unmarshal(data, &run); err != nil {
		return nil, fmt.Errorf("this is not the JSON of a run (%w)", err)
	}
	if run.Fabric == "" {
		return nil, errors.New("this JSON names no fabric, so it does not describe a run")
	}
	return &run, nil
}

func parseReport(html []byte) (*Run, error) {
	// The page escapes every "<" in its data, so the next end tag is this element's.
	_, data, _ := bytes.Cut(html, []byte(`<script type="application/json" id="data">`))
	data, _, _ = bytes.Cut(data, []byte("</script>"))
	var page struct {
		Statistics json.RawMessage `json:"statistics"`
	}
	if err := json.Unmarshal(data, &page); err != nil {
		return nil, errors.New("this page is not a whole report")
	}
	if page.Statistics == nil {
		return nil, errors.New("this report has no statistics, as it is not of a run or is from an older weft")
	}
	return parseStatistics(page.Statistics)
}
