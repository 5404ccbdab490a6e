package system

import (
	"encoding/hex"
	"fmt"
	"slices"

	"github.com/weft/weft/internal/sim/memory"
)

// maxTransfer is the most bytes in one peek or poke.
const maxTransfer = 4096

// backing is the [memory.Backing] through which the loader and the C library reach memory.
type backing struct {
	link *link
}

func (b backing) Map(base memory.Address, size uint64) { b.link.tell("map %#x %d", base, size) }
func (b backing) Unmap(base memory.Address)            { b.link.tell("unmap %#x", base) }

func (b backing) Read(address memory.Address, into []byte) error {
	for chunk := range slices.Chunk(into, maxTransfer) {
		words, err := b.link.ask(fmt.Sprintf("peek %#x %d", address, len(chunk)))
		if err != nil {
			return err
		}
		if !decodeBytes(words, chunk) {
			return b.link.reject(fmt.Errorf("the answer is bytes and %d hexadecimal digits", 2*len(chunk)))
		}
		address += uint64(len(chunk))
	}
	return nil
}

func decodeBytes(words []string, into []byte) bool {
	if len(words) != 2 || words[0] != "bytes" || len(words[1]) != hex.EncodedLen(len(into)) {
		return false
	}
	_, err := hex.Decode(into, []byte(words[1]))
	return err == nil
}

func (b backing) Write(address memory.Address, data []byte) error {
	for chunk := range slices.Chunk(data, maxTransfer) {
		if err := b.link.interrupted(); err != nil {
			return err
		}
		b.link.tell("poke %#x %x", address, chunk)
		address += uint64(len(chunk))
	}
	return nil
}
