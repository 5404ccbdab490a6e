package fabric_test

import (
	"strings"
	"testing"

	"github.com/weft/weft/fabric"
)

func TestHostSurvivesMarshalAndKeepsTheDigest(t *testing.T) {
	plain, err := fabric.Open("mesh4x4", nil)
	if err != nil {
		t.Fatal(err)
	}
	wide, err := plain.With("host.issue_width=4")
	if err != nil {
		t.Fatal(err)
	}
	wide.Host.StoreBuffer = 3
	text, err := wide.MarshalText()
	if err != nil {
		t.Fatal(err)
	}
	again, err := fabric.Parse("wide.yaml", text, nil)
	if err != nil {
		t.Fatal(err)
	}
	if want := (fabric.Host{IssueWidth: 4, StoreBuffer: 3}); again.Host != want {
		t.Errorf("the host is %+v, want %+v", again.Host, want)
	}
	if !strings.Contains(string(text), "version: 2") {
		t.Error("a description with a host claims version 1")
	}
	if again.Digest() != plain.Digest() {
		t.Error("the host changes the digest, so images would not carry over")
	}
}

func TestHostOutOfRange(t *testing.T) {
	for _, override := range []string{"host.issue_width=0", "host.issue_width=9", "host.store_buffer=65", "host.width=2"} {
		if _, err := fabric.Open("mesh4x4", []string{override}); err == nil {
			t.Errorf("%s is accepted", override)
		}
	}
}
