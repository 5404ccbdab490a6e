package cache

import (
	"bytes"
	"os"
	"sync"
	"testing"
	"time"
)

func TestKeysSeparateTheirInputs(t *testing.T) {
	first, err := KeyOf([]byte("ab"), []byte("c"))
	if err != nil {
		t.Fatal(err)
	}
	same, _ := KeyOf([]byte("ab"), []byte("c"))
	shifted, _ := KeyOf([]byte("a"), []byte("bc"))
	if first != same || first == shifted {
		t.Errorf("keys %s, %s and %s: want only the first two equal", first, same, shifted)
	}
}

func TestReadersNeverSeePartOfAnEntry(t *testing.T) {
	const size = 1 << 18
	c := Cache{Dir: t.TempDir(), MaxBytes: 100 * size}
	var writers sync.WaitGroup
	for fill := range byte(8) {
		writers.Go(func() {
			for range 10 {
				if err := c.Put("shared", bytes.Repeat([]byte{fill}, size)); err != nil {
					t.Error(err)
				}
				data, err := os.ReadFile(c.Path("shared"))
				if err != nil || len(data) != size || bytes.Count(data, data[:1]) != size {
					t.Errorf("read %d bytes that no writer stored: %v", len(data), err)
				}
			}
		})
	}
	writers.Wait()
}

func TestOldestEntriesMakeRoom(t *testing.T) {
	c := Cache{Dir: t.TempDir(), MaxBytes: 25}
	for i, key := range []Key{"old", "middle", "new"} {
		if err := c.Put(key, make([]byte, 10)); err != nil {
			t.Fatal(err)
		}
		stored := time.Unix(int64(1000*(i+1)), 0)
		if err := os.Chtimes(c.Path(key), stored, stored); err != nil {
			t.Fatal(err)
		}
	}
	for key, want := range map[Key]bool{"old": false, "middle": true, "new": true} {
		if _, err := os.Stat(c.Path(key)); (err == nil) != want {
			t.Errorf("entry %s: %v, want present = %v", key, err, want)
		}
	}
}
