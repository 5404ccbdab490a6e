package batch

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/cmd/weft/internal/suite"
	"github.com/weft/weft/fabric"
	"github.com/weft/weft/lowering/clang"
	"github.com/weft/weft/runtime"
	"github.com/weft/weft/tests/testenv"
)

const firFile = "../../../../examples/fir/fir.ll"

func firRunner(t testing.TB) *Runner {
	r := &Runner{
		Programs: []suite.Program{{Files: []string{firFile}}},
		Fabric:   testenv.Must(fabric.Open("mesh4x4", nil))(t),
		Folder:   filepath.Join(t.TempDir(), "parts"),
	}
	t.Cleanup(r.Close)
	return r
}

// runsOf has a run of the first program for each line of KEY=VALUE words.
func runsOf(t testing.TB, lines ...string) []Run {
	runs := make([]Run, len(lines))
	for i, line := range lines {
		for _, setting := range strings.Fields(line) {
			key, value, _ := strings.Cut(setting, "=")
			if err := runs[i].Settings.Add(key, value); err != nil {
				t.Fatal(err)
			}
		}
	}
	return runs
}

func ignoreProgress(int, int) {}

func TestResultsAreThoseOfSingleRuns(t *testing.T) {
	r := firRunner(t)
	cases := []struct {
		settings string
		options  runtime.Options
		fails    bool
	}{
		{settings: "memory.banks=1"},
		{settings: "seed=7 unroll=2", options: runtime.Options{Seed: 7, Unroll: 2}},
		{settings: "no-optimise=true", options: runtime.Options{NoOptimise: true}},
		{settings: "memory.banks=3", fails: true},
		{settings: "ops.multiply=0", fails: true},
	}
	program := testenv.Must(clang.Load(t.Context(), []string{firFile}, clang.Options{}))(t)
	for _, c := range cases {
		runs := runsOf(t, c.settings)
		got := testenv.Must(r.Do(t.Context(), runs, ignoreProgress))(t)[0]
		var stats *runtime.Stats
		var err error
		if c.options.Fabric, err = r.Fabric.With(runs[0].Settings.Fabric...); err == nil {
			stats, err = runtime.Run(t.Context(), program, c.options)
		}
		switch {
		case c.fails != (err != nil):
			t.Errorf("%s: %v", c.settings, err)
		case c.fails && got.Failure != err.Error(), !c.fails && (got.Cycles != stats.Cycles || got.Nanojoules == 0):
			t.Errorf("%s: got %+v, want %+v or %v", c.settings, got, stats, err)
		}
	}
}

func TestAStoppedBatchGoesOn(t *testing.T) {
	r, runs := firRunner(t), runsOf(t, "rows=1", "rows=2", "rows=3", "cols=2", "cols=3")
	want := testenv.Must(r.Do(t.Context(), runs, ignoreProgress))(t)
	if err := r.Clean(); err != nil {
		t.Fatal(err)
	}

	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	r.Jobs = 1
	stopAtThree := func(finished, _ int) {
		if finished == 3 {
			stop()
		}
	}
	if _, err := r.Do(ctx, runs, stopAtThree); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
	// As if the machine had lost what it was writing.
	kept := testenv.Must(filepath.Glob(filepath.Join(r.Folder, "*.entry")))(t)
	if err := os.Truncate(kept[0], 10); err != nil {
		t.Fatal(err)
	}
	var counts []int
	count := func(finished, _ int) { counts = append(counts, finished) }
	if got := testenv.Must(r.Do(t.Context(), runs, count))(t); !reflect.DeepEqual(got, want) || !slices.Equal(counts, []int{2, 3, 4, 5}) {
		t.Errorf("after counting %v: got %+v, want %+v", counts, got, want)
	}

	other := firRunner(t)
	counts, other.Folder, other.Options.Unroll = nil, r.Folder, 2
	if testenv.Must(other.Do(t.Context(), runs[:1], count))(t); counts[0] != 0 {
		t.Error("a run with other options was taken over")
	}
}

// An option that inputs lacked would be lost on its way to each run.
func TestEveryOptionReachesARunOrIsLeftOutOnPurpose(t *testing.T) {
	leftOut := strings.Fields("Fabric CacheDir Profile Interpret StdinIsTyped PrintAfter TraceLevel ReportWindow Devices")
	options := reflect.TypeFor[runtime.Options]()
	for i := range options.NumField() {
		field := options.Field(i)
		isHook := field.Type.Kind() == reflect.Func || field.Type.Kind() == reflect.Interface
		if _, kept := reflect.TypeFor[inputs]().FieldByName(field.Name); !kept && !isHook && !slices.Contains(leftOut, field.Name) {
			t.Errorf("inputs lacks the option %s", field.Name)
		}
	}
}

func TestTheScriptPassesItsWordsOn(t *testing.T) {
	const awkward = `=1+1 </script></svg> "a" 'b' $(exit 3) ` + "`exit 4` %j \\"
	folder := filepath.Join(t.TempDir(), awkward+"\n#SBATCH --nodes=9")
	if err := os.MkdirAll(folder, 0o700); err != nil {
		t.Fatal(err)
	}
	shell := exec.CommandContext(t.Context(), testenv.Tool(t, "sh"))
	shell.Stdin = strings.NewReader(script([]string{"printf", "%s|", awkward}, folder))
	shell.Env = append(os.Environ(), "SLURM_ARRAY_TASK_ID=7")
	testenv.Must(shell.Output())(t)
	if got := string(testenv.Must(os.ReadFile(filepath.Join(folder, "task-7.log")))(t)); got != awkward+"|"+folder+"|7|" {
		t.Errorf("the task got %q", got)
	}
}

func TestStrayFilesStayAndDoNoHarm(t *testing.T) {
	r := firRunner(t)
	strays := []string{".DS_Store", "notes.entry", "task-list.txt", "old.entry/file"}
	for _, name := range strays {
		path := filepath.Join(r.Folder, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte("mine"), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	results := testenv.Must(r.Do(t.Context(), runsOf(t, "rows=2"), ignoreProgress))(t)
	if err := r.Clean(); err != nil || results[0].Cycles == 0 {
		t.Fatalf("got %+v: %v", results, err)
	}
	for _, name := range strays {
		testenv.Must(os.Stat(filepath.Join(r.Folder, name)))(t)
	}
	if left := testenv.Must(os.ReadDir(r.Folder))(t); len(left) != len(strays) {
		t.Errorf("the folder holds %v", left)
	}
}

func TestABatchOutlivesAnIdenticalOne(t *testing.T) {
	quick, slow, runs := firRunner(t), firRunner(t), runsOf(t, "rows=1", "rows=2", "rows=3")
	slow.Folder, slow.Jobs = quick.Folder, 1
	var want []Result
	overtake := func(finished, _ int) {
		if finished == 2 {
			var err error
			if want, err = quick.Do(t.Context(), runs, ignoreProgress); errors.Join(err, quick.Clean()) != nil {
				t.Error("the quick one failed: ", err)
			}
		}
	}
	if got := testenv.Must(slow.Do(t.Context(), runs, overtake))(t); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
	if err := errors.Join(slow.Clean(), quick.Clean()); err != nil {
		t.Error(err)
	}
	if _, err := os.Stat(slow.Folder); err == nil {
		t.Error("the folder is still there")
	}
}
