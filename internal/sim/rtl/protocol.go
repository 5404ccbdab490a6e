package rtl

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"io"
)

// Weft and bench/bench.cpp exchange 64-bit words in the machine's byte order. Both ends
// come from one release, so there is no version.

// The commands to the bench.
const (
	// A context, a stream's length in bits, and its bytes. The load goes on during later commands.
	beginLoad uint64 = iota
	// Nothing. The bench waits for the end of that load.
	finishLoad
	// The context that becomes active.
	selectContext
	// The limit of cycles, the numbers of results and of parameters, and the parameters.
	launch
)

// The messages from the bench.
const (
	// The cycles that loading took.
	loaded uint64 = iota
	// A page's address. The answer is where its accessible part starts, that part's length,
	// whether it is writable, and its bytes.
	needsPage
	// An elementary operation and two operands of type f64. The answer is its result.
	needsFunction
	// The port, slot, cycle and address of an access that has its banks. The answer is by how many cycles it is late.
	needsLateness
	// The address of a page's accessible part, its length and its bytes.
	wrotePage
	// The port, slot, address, size and direction of an access that the program may not make.
	refusedAccess
	// The hardware's report, which is cycles, firings, fault, node and slot; then the results.
	ended
)

const pageBytes = 4096

// channel is weft's end. After an error it reads zeros.
type channel struct {
	in  *bufio.Reader
	out *bufio.Writer
	err error
}

func (c *channel) send(words ...uint64) {
	for _, word := range words {
		c.sendBytes(binary.NativeEndian.AppendUint64(c.out.AvailableBuffer(), word))
	}
}

func (c *channel) sendBytes(data []byte) {
	_, _ = c.out.Write(data) // the next flush reports a failure
}

func (c *channel) receive() uint64 {
	return binary.NativeEndian.Uint64(c.receiveBytes(8))
}

func (c *channel) receiveBytes(size uint64) []byte {
	data := make([]byte, size)
	if c.err = cmp.Or(c.err, c.out.Flush()); c.err == nil {
		_, c.err = io.ReadFull(c.in, data)
	}
	return data
}
