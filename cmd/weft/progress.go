package main

import (
	"bytes"
	"io"
	"os"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
	"golang.org/x/term"
)

const (
	// progressDelay is how long a command must be silent before it shows a spinner.
	progressDelay  = time.Second
	progressPeriod = 100 * time.Millisecond
)

// progress shows the current stage on a terminal. All other use of the terminal
// goes through its streams, which take the spinner out of the way.
type progress struct {
	stdin          io.Reader
	stdout, stderr io.Writer

	mutex       sync.Mutex
	spinner     *progressbar.ProgressBar // nil without a terminal
	terminal    io.Writer
	stage       string
	done, total int // both 0 unless the stage is counted
	visible     bool
	lastOutput  time.Time
	midLine     bool // the cursor follows the program's output
	paused      bool // the program is reading, or the command has ended
	stop        chan struct{}
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

func isTyped(r io.Reader) bool {
	file, ok := r.(*os.File)
	return ok && isTerminal(file)
}

func showProgress(cmd *cobra.Command) *progress {
	p := &progress{stdin: cmd.InOrStdin(), stdout: cmd.OutOrStdout(), stderr: cmd.ErrOrStderr(), stop: make(chan struct{})}
	if !isTerminal(p.stderr) {
		return p
	}
	p.spinner = progressbar.NewOptions(-1, progressbar.OptionSetWriter(p.stderr),
		progressbar.OptionSetSpinnerChangeInterval(0), progressbar.OptionSetElapsedTime(true))
	p.terminal, p.lastOutput = p.stderr, time.Now()
	p.stdin, p.stderr = terminalReader{p, p.stdin}, terminalWriter{p, p.stderr}
	if isTerminal(p.stdout) {
		p.stdout = terminalWriter{p, p.stdout}
	}
	go p.animate()
	return p
}

func (p *progress) begin(stage string) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.stage = stage
}

// count turns the spinner into a bar, which shows how much of a stage is done.
func (p *progress) count(stage string, done, total int) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.spinner != nil && p.total != total {
		p.hide()
		p.spinner = progressbar.NewOptions(total, progressbar.OptionSetWriter(p.terminal), progressbar.OptionShowCount())
	}
	p.stage, p.done, p.total = stage, done, total
}

func (p *progress) end() {
	close(p.stop)
	p.pause(true)
}

func (p *progress) animate() {
	ticker := time.NewTicker(progressPeriod)
	defer ticker.Stop()
	for {
		select {
		case <-p.stop:
			return
		case <-ticker.C:
			p.draw()
		}
	}
}

func (p *progress) draw() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.midLine || p.paused || time.Since(p.lastOutput) < progressDelay {
		return
	}
	p.spinner.Describe(p.stage)
	if p.total > 0 {
		p.visible = p.spinner.Set(p.done) == nil
	} else {
		p.visible = p.spinner.Add(1) == nil
	}
}

// hide needs the mutex.
func (p *progress) hide() {
	if p.visible {
		p.visible = p.spinner.Clear() != nil
	}
}

func (p *progress) pause(paused bool) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.hide()
	p.paused = paused
}

type terminalWriter struct {
	*progress
	to io.Writer
}

func (w terminalWriter) Write(data []byte) (int, error) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.hide()
	w.lastOutput, w.midLine = time.Now(), !bytes.HasSuffix(data, []byte("\n"))
	return w.to.Write(data)
}

type terminalReader struct {
	*progress
	from io.Reader
}

func (r terminalReader) Read(data []byte) (int, error) {
	r.pause(true)
	defer r.pause(false)
	return r.from.Read(data)
}
