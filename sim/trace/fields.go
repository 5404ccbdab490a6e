package trace

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/goccy/go-json"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/sim"
)

// Occurrence names one execution of an actor by a thread.
type Occurrence struct {
	Thread sim.ThreadID `json:"thread"`
	Kernel string       `json:"kernel,omitzero"` // empty for the host core
	Actor  string       `json:"actor,omitzero"`  // for the host core, the function
	Number uint64       `json:"occurrence,omitzero"`
	Lane   *uint32      `json:"lane,omitzero"` // only where each lane is an action of its own
}

// String returns a name such as T1:kernel/load_12#3, T0:main#2 or, with a lane, T1:kernel/store_4#1.2.
func (o Occurrence) String() string {
	name := "T" + strconv.FormatInt(int64(o.Thread), 10)
	if o.Number == 0 {
		return name
	}
	actor := o.Actor
	if o.Kernel != "" {
		actor = o.Kernel + "/" + actor
	}
	name += ":" + actor + "#" + strconv.FormatUint(o.Number, 10)
	if o.Lane != nil {
		name += fmt.Sprintf(".%d", *o.Lane)
	}
	return name
}

// Reference is an occurrence, or the initial version of the object that an action addresses.
type Reference struct {
	Initial    bool
	Occurrence Occurrence // unless Initial
}

const initialJSON = `"initial"`

func (r Reference) String() string {
	if r.Initial {
		return "the initial value"
	}
	return r.Occurrence.String()
}

// MarshalJSON returns "initial" or an object.
func (r Reference) MarshalJSON() ([]byte, error) {
	if r.Initial {
		return []byte(initialJSON), nil
	}
	return json.Marshal(r.Occurrence)
}

// UnmarshalJSON is the inverse of [Reference.MarshalJSON].
func (r *Reference) UnmarshalJSON(data []byte) error {
	*r = Reference{Initial: string(data) == initialJSON}
	if r.Initial {
		return nil
	}
	if json.Unmarshal(data, &r.Occurrence) != nil || r.Occurrence.Number == 0 {
		return fmt.Errorf("%.80s is neither %s nor an occurrence", data, initialJSON)
	}
	return nil
}

// Word is an address or the bits of a value. It is stored as a hexadecimal string,
// because many readers of JSON round large numbers.
type Word uint64

// MarshalText returns text such as 0x2a.
func (w Word) MarshalText() ([]byte, error) {
	return strconv.AppendUint([]byte("0x"), uint64(w), 16), nil
}

// UnmarshalText is the inverse of [Word.MarshalText].
func (w *Word) UnmarshalText(text []byte) error {
	digits, prefixed := strings.CutPrefix(string(text), "0x")
	value, err := strconv.ParseUint(digits, 16, 64)
	if err != nil || !prefixed {
		return fmt.Errorf("%.80q is not a 64-bit hexadecimal number such as 0x2a", text)
	}
	*w = Word(value)
	return nil
}

// Contract is stored as in a graph's text.
type Contract struct{ ir.Contract }

// MarshalText returns text such as "atomic acquire align 4".
func (c Contract) MarshalText() ([]byte, error) { return []byte(c.String()), nil }

// UnmarshalText is the inverse of [Contract.MarshalText].
func (c *Contract) UnmarshalText(text []byte) (err error) {
	c.Contract, err = ir.ParseContract(string(text))
	if err != nil {
		return fmt.Errorf("%.80q is not a memory contract", text)
	}
	return nil
}

// Type is stored as in a graph's text.
type Type struct{ arith.Type }

// MarshalText returns text such as i32.
func (t Type) MarshalText() ([]byte, error) { return []byte(t.String()), nil }

// UnmarshalText is the inverse of [Type.MarshalText].
func (t *Type) UnmarshalText(text []byte) error {
	parsed, ok := arith.ParseType(string(text))
	if !ok {
		return fmt.Errorf("%.80q is not a type", text)
	}
	t.Type = parsed
	return nil
}
