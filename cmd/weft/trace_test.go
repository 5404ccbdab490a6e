package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const sampleTrace = "../../sim/trace/testdata/v1.jsonl"

func runTrace(t *testing.T, args ...string) (string, error) {
	return weft(t, append([]string{"trace"}, args...)...)
}

func TestTraceFilters(t *testing.T) {
	for flags, want := range map[string][]int{
		"--thread 1":                      {5, 6, 7, 8, 12, 17},
		"--thread 2 --symbol data":        {10, 15},
		"--address 0x100000007":           {2, 6, 10, 19, 20},
		"--line 3 --line mp.c:4":          {9, 10},
		"--line p.c:4":                    nil,
		"--before T2:kernel/load_4#1":     {2, 3, 4, 6, 8, 9, 10},
		"--before T0:main#2 --thread 1,2": {6, 8, 12, 17},
	} {
		output, err := runTrace(t, append([]string{sampleTrace, "--json"}, strings.Fields(flags)...)...)
		var got []int
		for line := range strings.Lines(output) {
			var event struct {
				Line int `json:"trace_line"`
			}
			err = errors.Join(err, json.Unmarshal([]byte(line), &event))
			got = append(got, event.Line)
		}
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("%s keeps lines %v, want %v (%v)", flags, got, want, err)
		}
	}
}

func TestTraceOutput(t *testing.T) {
	for flags, want := range map[string]string{
		"--sync":                   "at src/mp.c:3\n                     synchronizes with T1:kernel/store_2#1 (line 8)\n",
		"--sync --json":            `"trace_line":18,"synchronizes_with":[17]}`,
		"--line 7":                 "reads -1 from T1:kernel/atomic_rmw_6#1 fails, expecting 1 at src/mp.c:7\n",
		"--why T0:main#2 --json":   `{"statement":"That write is earlier in the same thread"}`,
		"--why T2:kernel/load_3#1": "That was the newest version.\n",
		"--vcd - --symbol flag":    "$scope module atomics $end\n$var wire 64 ",
		"--perfetto - --thread 2":  `"name":"load flag"`,
		"--validate":               "is valid: 12 memory actions\n",
	} {
		if output, err := runTrace(t, append([]string{sampleTrace}, strings.Fields(flags)...)...); !strings.Contains(output, want) {
			t.Errorf("%s lacks %q (%v):\n%s", flags, want, err, output)
		}
	}
}

func TestInvalidTraceHasItsOwnStatus(t *testing.T) {
	sample, err := os.ReadFile(sampleTrace)
	path := filepath.Join(t.TempDir(), "bad.jsonl")
	corrupt := bytes.Replace(sample, []byte(`"read":"0x1"`), []byte(`"read":"0x5"`), 1)
	if err := errors.Join(err, os.WriteFile(path, corrupt, 0o666)); err != nil {
		t.Fatal(err)
	}
	output, err := runTrace(t, path, "--validate")
	if !errors.Is(err, programStatus(1)) || !strings.Contains(output, "bad.jsonl:9: values:") {
		t.Errorf("got %v and %q", err, output)
	}
	if _, err := runTrace(t, path+".absent", "--validate"); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("got %v", err)
	}
}
