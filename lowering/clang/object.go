package clang

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/weft/weft/ir"
)

// docs/guides/projects.md describes the files that weft cc writes.
const (
	objectStart  = "weft object "
	objectHeader = objectStart + "1\n"
	programStart = "#!/bin/sh\n# weft program\n"
	archiveStart = "!<arch>\n"

	unitHeader = "unit %d %t %q\n" // the text's length, whether it is yet to be optimised, and its source
)

var (
	errDamaged     = errors.New("the file is cut short or damaged")
	errMachineCode = errors.New("the file was not made by weft cc")
)

func encodeObject(files []*file) []byte {
	object := []byte(objectHeader)
	for _, f := range files {
		object = append(fmt.Appendf(object, unitHeader, len(f.text), f.unoptimised, f.path), f.text...)
	}
	return object
}

func decodeObject(object []byte) ([]*file, error) {
	if launcher, isProgram := bytes.CutPrefix(object, []byte(programStart)); isProgram {
		_, object, _ = bytes.Cut(launcher, []byte("\n"))
	}
	rest, isCurrent := bytes.CutPrefix(object, []byte(objectHeader))
	switch {
	case isCurrent:
	case bytes.HasPrefix(object, []byte(objectStart)):
		return nil, errors.New("the file was made by a later release of weft")
	default:
		return nil, errMachineCode
	}
	var files []*file
	for len(rest) > 0 {
		header, body, _ := bytes.Cut(rest, []byte("\n"))
		f, length := &file{packed: true}, 0
		if _, err := fmt.Sscanf(string(header)+"\n", unitHeader, &length, &f.unoptimised, &f.path); err != nil || length < 0 || length > len(body) {
			return nil, errDamaged
		}
		f.text, rest = body[:length:length], body[length:]
		files = append(files, f)
	}
	return files, nil
}

// decodeArchive reads what ar writes, in GNU's form or BSD's.
func decodeArchive(archive []byte) ([]*file, error) {
	const headerBytes, nameEnd, sizeStart, sizeEnd = 60, 16, 48, 58
	var files []*file
	for rest := archive[len(archiveStart):]; len(rest) > 0; {
		if len(rest) < headerBytes {
			return nil, errDamaged
		}
		name := strings.TrimSpace(string(rest[:nameEnd]))
		size, err := strconv.Atoi(strings.TrimSpace(string(rest[sizeStart:sizeEnd])))
		if err != nil || size < 0 || size > len(rest)-headerBytes {
			return nil, errDamaged
		}
		member := rest[headerBytes : headerBytes+size]
		rest = rest[min(len(rest), headerBytes+size+size%2):]
		if digits, isLong := strings.CutPrefix(name, "#1/"); isLong {
			length, err := strconv.Atoi(digits)
			if err != nil || length < 0 || length > len(member) {
				return nil, errDamaged
			}
			name, member = string(member[:length]), member[length:]
		}
		if isIndex := name == "/" || name == "//" || name == "/SYM64/" || strings.HasPrefix(name, "__.SYMDEF"); isIndex {
			continue
		}
		units, err := decodeObject(member)
		if err != nil {
			return nil, err
		}
		files = append(files, units...)
	}
	for _, f := range files {
		f.onDemand = true
	}
	return files, nil
}

// isSource reports whether f is for clang, or is LLVM text.
func (f *file) isSource() bool {
	extension := filepath.Ext(f.path)
	return f.language != "" || languages[extension] != "" || extension == textExtension
}

// unpack returns the files in an object, a static library or a program.
func unpack(path string) ([]*file, error) {
	if err := checkInput(path); err != nil {
		return nil, err
	}
	pos := ir.Position{File: path}
	start, err := readStart(path)
	if err != nil {
		return nil, err
	}
	decode := decodeObject
	switch {
	case strings.HasPrefix(start, archiveStart):
		decode = decodeArchive
	case strings.HasPrefix(start, "!<thin>"):
		return nil, ir.Errorf(pos, "thin archives are not supported").WithRemedy("run ar without T")
	case !strings.HasPrefix(start, objectStart) && start != programStart && !strings.HasPrefix(start, "\x7fELF"):
		return nil, ir.Errorf(pos, "unknown kind of file").WithRemedy("name a .c, .cpp, .ll or .bc file, or one that weft cc has made")
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	files, err := decode(data)
	if err != nil {
		return nil, &ir.Error{Pos: pos, Cause: err, Remedy: "clean the build, and build again with CC=\"weft cc\""}
	}
	return files, nil
}

// readStart reads enough of a file to tell its kind.
func readStart(path string) (string, error) {
	opened, err := os.Open(path)
	if err != nil {
		return "", err
	}
	start, err := io.ReadAll(io.LimitReader(opened, int64(len(programStart))))
	return string(start), errors.Join(err, opened.Close())
}
