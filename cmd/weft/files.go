package main

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/weft/weft/internal/draft"
)

const (
	standardOutput = "-"
	// maxFileBytes bounds what is read at all. Each format has a limit of its own.
	maxFileBytes = 128 << 20
)

func parseFile[T any](path string, parse func(filename string, data []byte) (T, error)) (parsed T, err error) {
	file, err := os.Open(path)
	if err != nil {
		return parsed, err
	}
	data, err := readBounded(file)
	if err := errors.Join(err, file.Close()); err != nil {
		return parsed, err
	}
	return parse(path, data)
}

func readBounded(file *os.File) ([]byte, error) {
	tooLarge := fmt.Errorf("%s is larger than the limit of %d MiB", file.Name(), maxFileBytes>>20)
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if info.Size() > maxFileBytes {
		return nil, tooLarge
	}
	// A pipe has no size, and may have no end. Room that it does not fill costs nothing.
	data := bytes.NewBuffer(make([]byte, 0, cmp.Or(info.Size(), maxFileBytes+1)+bytes.MinRead))
	size, err := data.ReadFrom(io.LimitReader(file, maxFileBytes+1))
	if size > maxFileBytes {
		return nil, tooLarge
	}
	return data.Bytes(), err
}

func stem(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }

func writeOutput(ctx context.Context, path string, data []byte, stdout io.Writer) error {
	if path != standardOutput {
		return draft.WriteFile(ctx, path, data)
	}
	_, err := stdout.Write(data)
	return err
}

// checkWritable fails before long work whose result could not be kept.
func checkWritable(ctx context.Context, path string) error {
	if info, err := os.Stat(path); err == nil && info.Mode()&fs.ModeNamedPipe != 0 {
		return nil // its reader would take the closing for the end
	}
	file, err := draft.Create(ctx, path)
	if err == nil {
		file.Discard()
	}
	return err
}

// checkWritableFolder is checkWritable for a folder that is made later, if it is missing.
func checkWritableFolder(ctx context.Context, folder string) error {
	existing := filepath.Clean(folder)
	for existing != filepath.Dir(existing) {
		if _, err := os.Stat(existing); err == nil {
			break
		}
		existing = filepath.Dir(existing)
	}
	if err := checkWritable(ctx, filepath.Join(existing, rand.Text())); err != nil {
		return fmt.Errorf("cannot write to %s: %w", folder, errors.Unwrap(err))
	}
	return nil
}

// withRecord gives work a file for a trace or a report, or nil for an empty path. These
// explain failures too, so it keeps whatever the work has written.
func withRecord(ctx context.Context, path string, work func(record io.Writer) error) error {
	if path == "" {
		return work(nil)
	}
	file, err := draft.Create(ctx, path)
	if err != nil {
		return err
	}
	defer file.Discard()
	if err = work(file); !file.Begun() {
		return err
	}
	return cmp.Or(file.Commit(), err)
}
