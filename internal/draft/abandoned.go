package draft

import (
	"crypto/rand"
	"fmt"
	"hash/crc32"
	"os"
	"regexp"
	"sync"
	"time"

	"github.com/weft/weft/internal/filelock"
)

// A draft is locked for as long as its process needs it, so one that can be locked is abandoned.
// Some shared file systems keep each machine's locks to itself. A draft from another
// machine must therefore also have lain untouched for staleAge.
const staleAge = 24 * time.Hour

// draftName matches the name of a draft. The groups stand for its machine and its process.
var draftName = regexp.MustCompile(`^\.weft-([0-9a-f]{8})-([A-Z2-7]{26})-[A-Z2-7]{26}$`)

var (
	thisProcess = sync.OnceValue(rand.Text)
	thisMachine = sync.OnceValue(func() string {
		name, _ := os.Hostname() // machines without a name count as one
		return fmt.Sprintf("%08x", crc32.ChecksumIEEE([]byte(name)))
	})
)

func newName() string { return ".weft-" + thisMachine() + "-" + thisProcess() + "-" + rand.Text() }

// RemoveAbandoned removes the drafts that killed processes have left in a folder.
// What it cannot read or remove stays, and does no harm.
func RemoveAbandoned(folder string) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if entry.Name()[0] != '.' || !entry.Type().IsRegular() {
			continue
		}
		owner := draftName.FindStringSubmatch(entry.Name())
		if owner == nil || owner[2] == thisProcess() {
			continue
		}
		if info, err := entry.Info(); err != nil || owner[1] != thisMachine() && time.Since(info.ModTime()) < staleAge {
			continue
		}
		path := folder + string(os.PathSeparator) + entry.Name()
		if lock, err := filelock.Try(path); err == nil {
			_ = os.Remove(path)
			lock.Release()
		}
	}
}
