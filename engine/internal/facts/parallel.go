package facts

import (
	"iter"
	"runtime"
	"sync"
)

// pieceKeys is how many lines are worth a goroutine.
const pieceKeys = 1 << 14

// piece is some lines, whose text is ready once spelling has ended.
type piece struct {
	keys     []uint64
	text     []byte
	spelling sync.WaitGroup
}

// spellInParallel yields the text of some keys in order, while other processors spell those that follow.
func spellInParallel(batches iter.Seq[[]uint64], spell func(text []byte, keys []uint64) []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		ring, next := make([]piece, 2*runtime.GOMAXPROCS(0)), 0
		// advance starts on the present piece, and passes the oldest on to make room for the next.
		advance := func() bool {
			full := &ring[next]
			full.spelling.Go(func() { full.text = spell(full.text[:0], full.keys) })
			next = (next + 1) % len(ring)
			oldest := &ring[next]
			oldest.spelling.Wait()
			oldest.keys = oldest.keys[:0]
			return yield(oldest.text)
		}
		for keys := range batches {
			for len(keys) > 0 {
				filling := &ring[next]
				taken := min(len(keys), pieceKeys-len(filling.keys))
				filling.keys, keys = append(filling.keys, keys[:taken]...), keys[taken:]
				if len(filling.keys) == pieceKeys && !advance() {
					return
				}
			}
		}
		for range ring {
			if !advance() {
				return
			}
		}
	}
}
