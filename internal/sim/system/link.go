package system

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
)

// maxLine is the most bytes in a line of the simulator's.
const maxLine = 1 << 16

// link exchanges lines with the simulator. Its first failure sticks.
type link struct {
	child  *child
	writer *bufio.Writer
	reader *bufio.Reader
	err    error

	question, answer string // the last ones
}

func newLink(c *child) *link {
	return &link{child: c, writer: bufio.NewWriter(c), reader: bufio.NewReaderSize(c, maxLine)}
}

// tell queues a line that has no answer. If it cannot be sent, the next question fails.
func (l *link) tell(format string, args ...any) {
	_, _ = fmt.Fprintf(l.writer, format, args...) // the writer keeps its error
	_ = l.writer.WriteByte('\n')
}

// ask returns the words of the answer, of which there is at least one.
func (l *link) ask(question string) ([]string, error) {
	if l.err != nil {
		return nil, l.err
	}
	sendErr := l.send(question)
	words, err := l.receive()
	if l.err == nil && (err != nil || sendErr != nil) {
		l.err = l.child.explainSilence(fmt.Sprintf("answer %q", clip(question)))
	}
	return words, l.err
}

// send may fail because the simulator has exited. What it said before is still worth reading.
func (l *link) send(question string) error {
	l.question = question
	l.tell("%s", question)
	return l.writer.Flush()
}

// receive returns the words of the next line that is not blank.
func (l *link) receive() ([]string, error) {
	for blank := 0; ; {
		line, err := l.reader.ReadSlice('\n')
		l.answer = strings.TrimPrefix(string(line), "\ufeff")
		words := strings.Fields(l.answer)
		switch {
		case errors.Is(err, bufio.ErrBufferFull) || blank > maxLine:
			return nil, l.reject(fmt.Errorf("an answer has at most %d bytes", maxLine))
		case len(words) > 0 && words[0] == "error":
			l.err = fmt.Errorf("the system simulator reports: %s", strings.Join(words[1:], " "))
			return nil, l.err
		case len(words) > 0 && (err == nil || errors.Is(err, io.EOF)):
			return words, nil
		case err != nil:
			return nil, err
		}
		blank += len(line)
	}
}

// reject fails the link on account of the last answer.
func (l *link) reject(reason error) error {
	l.err = fmt.Errorf("the system simulator answers %q with %q: %w", clip(l.question), clip(l.answer), reason)
	return l.err
}

// end sends the last line, after which the simulator must say nothing and exit with status 0.
func (l *link) end(line string) error {
	if l.err != nil {
		return l.err
	}
	sendErr := l.send(line)
	closeAll(l.child.input)
	if _, err := l.receive(); err == nil {
		return l.reject(errors.New("that has no answer"))
	}
	if l.err != nil {
		return l.err
	}
	killed := l.child.awaitExit(l.child.timeout)
	if killed != nil || sendErr != nil || !l.child.cmd.ProcessState.Success() {
		return l.child.explainSilence(fmt.Sprintf("read %q and exit with status 0", line))
	}
	return nil
}

// interrupted returns an error once it is no use to tell the simulator more.
func (l *link) interrupted() error {
	if l.err == nil && context.Cause(l.child.ctx) != nil {
		l.err = l.child.explainSilence("read its input")
	}
	return l.err
}

// clip shortens a line of the protocol for a message.
func clip(line string) string {
	const longest = 100
	line = strings.TrimSpace(line)
	if len(line) > longest {
		return line[:longest] + "..."
	}
	return line
}
