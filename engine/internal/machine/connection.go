package machine

import (
	"bufio"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"os"
	"slices"
)

const wordBytes = 8

// message is a request or a frame of a reply.
type message []byte

func (m message) with(words ...uint64) message {
	m = slices.Grow(m, wordBytes*len(words))
	for _, word := range words {
		m = binary.LittleEndian.AppendUint64(m, word)
	}
	return m
}

func (m message) word(index int) uint64 { return binary.LittleEndian.Uint64(m[wordBytes*index:]) }

func (m message) appendWords(words []uint64) []uint64 {
	for i := range len(m) / wordBytes {
		words = append(words, m.word(i))
	}
	return words
}

// The first word of a request.
const (
	requestStart = iota
	requestStep
	requestIntern
	requestPack
	requestTexts
	requestUnpack
	requestStats
)

// The first word of a frame. The second is the number of bytes that follow.
const (
	frameData = iota
	frameDone
	frameFailed
	framePattern
)

// failure is what the program reports before it gives up.
type failure struct{ kind, detail uint64 }

func (*failure) Error() string { return "the Datalog program failed" }

// connection is a running program.
type connection struct {
	requests *io.PipeWriter
	replies  *bufio.Reader
	pipe     *os.File // that replies reads
	// abort ends the program at once, and ended is closed when it has gone, with err set.
	abort context.CancelFunc
	ended chan struct{}
	err   error
}

var errEnded = errors.New("the Datalog program has ended")

// connect starts a program, which lives until it is closed or aborted, whatever becomes of ctx.
func connect(ctx context.Context, launch Launcher) (*connection, error) {
	// A native program writes straight into a real pipe, which spares large results a copy.
	replies, stdout, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	enlarge(replies)
	stdin, requests := io.Pipe()
	life, abort := context.WithCancel(context.WithoutCancel(ctx))
	c := &connection{requests: requests, replies: bufio.NewReader(replies), pipe: replies, abort: abort, ended: make(chan struct{})}
	context.AfterFunc(life, func() {
		requests.CloseWithError(errEnded)
		_ = stdout.Close() // a pipe loses nothing
	})
	go func() {
		defer close(c.ended)
		defer abort()
		c.err = launch(life, stdin, stdout)
	}()
	return c, nil
}

// ask sends a request and passes on each frame of the reply. After an error the program has gone.
func (c *connection) ask(ctx context.Context, request message, receive func(message)) error {
	defer context.AfterFunc(ctx, c.abort)()
	// The program may reply before it has read everything.
	sent := make(chan struct{})
	go func() {
		defer close(sent)
		// If the program has gone, reading says so too.
		_, _ = c.requests.Write(request)
	}()
	err := c.readReply(receive)
	if err != nil {
		err = c.explain(ctx, err)
	}
	<-sent
	return err
}

func (c *connection) explain(ctx context.Context, cause error) error {
	// Even after a failure the program must end well: it then checks that all its memory is back.
	err := c.close()
	if errors.Is(cause, io.EOF) || errors.Is(cause, io.ErrUnexpectedEOF) {
		cause = errEnded
	}
	return cmp.Or(ctx.Err(), err, cause)
}

func (c *connection) readReply(receive func(message)) error {
	header := make(message, 2*wordBytes)
	var frame message
	for {
		if _, err := io.ReadFull(c.replies, header); err != nil {
			return err
		}
		size := int(header.word(1))
		frame = slices.Grow(frame[:0], size)[:size]
		if _, err := io.ReadFull(c.replies, frame); err != nil {
			return err
		}
		switch header.word(0) {
		case frameData:
			receive(frame)
		case framePattern:
			// This cannot deadlock: the program has read the whole request, and waits for the automaton.
			if _, err := c.requests.Write(compilePattern(string(frame))); err != nil {
				return err
			}
		case frameDone:
			return nil
		case frameFailed:
			return &failure{frame.word(0), frame.word(1)}
		}
	}
}

// close ends the program's input and waits for it.
func (c *connection) close() error {
	_ = c.requests.Close() // never fails
	<-c.ended
	_ = c.pipe.Close() // it was only read
	return c.err
}
