package system

import (
	"bufio"
	"fmt"
	"os"
	"strings"
	"testing"
)

// FuzzAnswers reads a simulator's output as the answers to every kind of request.
func FuzzAnswers(f *testing.F) {
	conversation, err := os.ReadFile("testdata/v1.txt")
	if err != nil {
		f.Fatal(err)
	}
	for line := range strings.Lines(string(conversation)) {
		if text, isAnswer := strings.CutPrefix(line, "< "); isAnswer {
			var id uint64
			_, _ = fmt.Sscanf(text, "%s %d", new(string), &id) // some answers have none
			f.Add(text, id, uint64(10))
		}
	}
	f.Add("\ufeff\r\n\r\ndone 7 11 0xff failed from 3\r\nerror no such line", uint64(7), uint64(10))
	shapes := []shape{
		{}, {mayWait: true, mayNameSource: true}, {mayWait: true, valueBytes: 8},
		{mayWait: true, valueBytes: 1, hasVerdict: true, mayNameSource: true},
	}
	f.Fuzz(func(t *testing.T, output string, id, cycle uint64) {
		l := &link{reader: bufio.NewReaderSize(strings.NewReader(output), maxLine)}
		for words, err := l.receive(); err == nil; words, err = l.receive() {
			var data [4]byte
			if decodeBytes(words, data[:]) && !strings.EqualFold(words[1], fmt.Sprintf("%x", data)) {
				t.Fatalf("%q is read as % x", words, data)
			}
			for _, expected := range shapes {
				given, err := parseAnswer(words, request{id: id, cycle: cycle}, expected)
				isLegal := given.cycle > cycle && given.value>>(8*expected.valueBytes) == 0 &&
					(expected.mayWait || !given.waits) && (expected.mayNameSource || given.source == nil)
				if err == nil && !isLegal {
					t.Fatalf("%q is accepted for %s, as %+v", words, expected, given)
				}
			}
		}
	})
}
