package main

import (
	"errors"
	"html"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/weft/weft/tests/testenv"
)

const repository = "../.."

var (
	// pagePart is a fenced block, or a quotation.
	pagePart      = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```|^> .*?\n\n")
	statusComment = regexp.MustCompile(`# status (\d+)`)
	reportFlag    = regexp.MustCompile(`--report (\S+html)`)
	summaryCycles = regexp.MustCompile(`weft: (\d+) cycles`)
	// untestedCommand is a line of a block that runs weft, or hands it to a build tool.
	untestedCommand = regexp.MustCompile(`(?m)^(\$ )?weft [a-z]+ |"weft cc"`)
	// variables are set for one command.
	variables = regexp.MustCompile(`^(\w+="[^"]*" )+`)
	// figure matches the numbers that depend on the compiler and the mapper.
	figure = regexp.MustCompile(`(?m)^ *\d+ +@\d+|[\d.]+(%| cycles)`)
)

// reader follows a page of the manual, in a copy of the repository.
type reader struct {
	t      *testing.T
	dir    string
	report string // the last one written
}

// TestTheManualsCommands runs each line of an sh block, and each line after a "$" in a console
// block. The lines under such a command must be in its output, in order, and a quotation
// must be in the last report.
func TestTheManualsCommands(t *testing.T) {
	testenv.Clang(t)
	for _, page := range append(testenv.ManualPages(t, repository), repository+"/README.md") {
		t.Run(filepath.Base(page), func(t *testing.T) {
			t.Parallel()
			r := &reader{t: t}
			for _, part := range pagePart.FindAllStringSubmatch(textOf(t, page), -1) {
				r.read(part[0], part[1], part[2])
			}
		})
	}
}

func (r *reader) read(whole, language, block string) {
	switch {
	case strings.HasPrefix(whole, "> "):
		r.expect(html.UnescapeString(textOf(r.t, r.report)), strings.ReplaceAll(whole, "> ", ""))
	case language == "":
		r.t.Errorf("this block names no language, so its commands would go untested:\n%s", whole)
	case language == "text" && untestedCommand.MatchString(block):
		r.t.Errorf("the commands in this block would go untested; mark it sh or console:\n%s", whole)
	case language == "sh":
		for command := range strings.Lines(block) {
			r.run(strings.TrimSpace(command))
		}
	case language == "console":
		for _, step := range strings.Split("\n"+block, "\n$ ")[1:] {
			command, shown, _ := strings.Cut(step, "\n")
			r.expectOutput(r.run(command), shown)
		}
	}
}

// run returns all that a command prints.
func (r *reader) run(command string) string {
	if r.dir == "" {
		r.dir = copyRepository(r.t)
	}
	// This test's own executable stands in for a build.
	command = strings.Replace(command, "go run ./cmd/weft", "weft", 1)
	program, arguments, _ := strings.Cut(variables.ReplaceAllString(command, ""), " ")
	switch {
	case command == "":
		return ""
	case program == "cd":
		r.dir = filepath.Join(r.dir, arguments)
		return ""
	case program == "go" || strings.HasPrefix(program, ".ci/"):
		checkWithoutRunning(r.t, r.dir, command)
		return ""
	}
	r.findTools(program, arguments)
	if report := reportFlag.FindStringSubmatch(command); report != nil {
		r.report = filepath.Join(r.dir, report[1])
	}
	process := shellCommand(r.t, r.dir, command)
	if strings.Contains(command, " --slurm") {
		process = onSlurm(r.t, r.t.TempDir(), process)
	}
	output, err := process.CombinedOutput()
	status, want := 0, "0"
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		status = exit.ExitCode()
	} else if err != nil {
		r.t.Fatal(err)
	}
	if comment := statusComment.FindStringSubmatch(command); comment != nil {
		want = comment[1]
	}
	if strconv.Itoa(status) != want {
		r.t.Fatalf("%s exits with %d, want %s:\n%.2000s", command, status, want, output)
	}
	return string(output)
}

func (r *reader) findTools(program, arguments string) {
	if !strings.HasPrefix(program, "./") {
		testenv.Tool(r.t, program)
	}
	if strings.Contains(arguments, "--on rtl") {
		testenv.Tool(r.t, "verilator")
	}
	if strings.Contains(arguments, "-lsystemc") {
		testenv.Library(r.t, program, "libsystemc.so")
	}
}

// copyRepository leaves out the history, and whatever else lies in the root of a checkout.
func copyRepository(t *testing.T) string {
	dir := t.TempDir()
	for _, folder := range strings.Fields(".ci examples internal ir lowering fabric mapping configabi sim runtime engine cmd tests") {
		if err := os.CopyFS(filepath.Join(dir, folder), os.DirFS(filepath.Join(repository, folder))); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func (r *reader) expectOutput(output, shown string) {
	r.expect(output, strings.Split(shown, "\n")...)
	claimed, got := totalCycles(shown), totalCycles(output)
	if claimed != 0 && (got < 0.8*claimed || got > 1.2*claimed) {
		r.t.Errorf("the page has\n%s\nbut the run takes %g cycles", shown, got)
	}
}

func totalCycles(summary string) (cycles float64) {
	if match := summaryCycles.FindStringSubmatch(summary); match != nil {
		cycles, _ = strconv.ParseFloat(match[1], 64) // they are digits
	}
	return cycles
}

func (r *reader) expect(text string, excerpts ...string) {
	var patterns []string
	for _, excerpt := range excerpts {
		patterns = append(patterns, excerptPattern(excerpt))
	}
	if !regexp.MustCompile(strings.Join(patterns, ".*")).MatchString(withoutFigures(text)) {
		r.t.Errorf("the page has\n%s\nwhich is not in\n%.2000s", strings.Join(excerpts, "\n"), text)
	}
}

// excerptPattern lets an ellipsis stand for any text, and a figure for any other.
func excerptPattern(excerpt string) string {
	literal := regexp.QuoteMeta(withoutFigures(excerpt))
	if literal == `\.\.\.` {
		return ""
	}
	return strings.ReplaceAll(literal, "…", ".*")
}

func withoutFigures(text string) string {
	return strings.Join(strings.Fields(figure.ReplaceAllString(text, "N")), " ")
}
