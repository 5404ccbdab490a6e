package libc

import (
	"bytes"
	"fmt"
	"strings"
	"time"
)

func (c *call) strftime() uint64 {
	text := c.formatDate(c.stringArg(2), c.readDate(c.arg(3)))
	if uint64(len(text)) >= c.arg(1) {
		return 0
	}
	c.writeString(c.arg(0), text)
	return uint64(len(text))
}

// dateShorthands are the conversions that stand for a format.
var dateShorthands = map[byte]string{
	'c': "%a %b %e %T %Y", 'D': "%m/%d/%y", 'x': "%m/%d/%y", 'F': "%Y-%m-%d",
	'T': "%H:%M:%S", 'X': "%H:%M:%S", 'R': "%H:%M", 'r': "%I:%M:%S %p",
	'n': "\n", 't': "\t",
}

func (c *call) formatDate(format []byte, d date) (text []byte) {
	r := formatReader{c, format}
	for len(r.rest) > 0 && c.allowsMoreText(text) {
		if !r.accept("%") {
			text = append(text, r.next())
			continue
		}
		var flag byte
		if r.nextIsOneOf("-_0^") {
			flag = r.next()
		}
		if r.nextIsOneOf("EO") { // the "C" locale has no other forms
			r.next()
		}
		text = append(text, r.dateConversion(d, flag)...)
	}
	return text
}

func (r *formatReader) dateConversion(d date, flag byte) []byte {
	conversion := r.next()
	if number, ok := d.number(conversion); ok {
		return number.text(flag)
	}
	if conversion == 'z' {
		return d.offsetText(flag)
	}
	word, ok := r.call.dateWord(d, conversion)
	if !ok {
		r.refuseConversion(conversion)
	}
	if flag == '^' && conversion != 'P' {
		return bytes.ToUpper([]byte(word))
	}
	return []byte(word)
}

func (c *call) dateWord(d date, conversion byte) (word string, ok bool) {
	halfOfDay := "AM"
	if d.Hour >= 12 {
		halfOfDay = "PM"
	}
	switch conversion {
	case '%':
		return "%", true
	case 'A':
		return d.weekdayName("?"), true
	case 'a':
		return fmt.Sprintf("%.3s", d.weekdayName("?")), true
	case 'B':
		return d.monthName("?"), true
	case 'b', 'h':
		return fmt.Sprintf("%.3s", d.monthName("?")), true
	case 'p':
		return halfOfDay, true
	case 'P':
		return strings.ToLower(halfOfDay), true
	case 'Z':
		return c.zoneName(d), true
	default:
		format, ok := dateShorthands[conversion]
		return string(c.formatDate([]byte(format), d)), ok
	}
}

// zoneName is empty for a date that says neither its zone nor whether it is summer.
func (c *call) zoneName(d date) string {
	switch {
	case d.Zone != null && c.byteAt(d.Zone) != 0:
		return string(c.readString(d.Zone, noLimit))
	case d.SummerTime >= 0:
		return c.localZone()
	default:
		return ""
	}
}

func (d date) offsetText(flag byte) []byte {
	if d.SummerTime < 0 {
		return nil
	}
	sign, minutes := "+", int(d.Offset/60)
	if d.Offset < 0 {
		sign, minutes = "-", -minutes
	}
	return append([]byte(sign), dateNumber{minutes/60*100 + minutes%60, 4, '0'}.text(flag)...)
}

// dateNumber is a field with its usual width, and with the flag for its usual padding.
type dateNumber struct {
	value, width int
	padding      byte
}

func (n dateNumber) text(flag byte) []byte {
	if flag == 0 || flag == '^' {
		flag = n.padding
	}
	switch flag {
	case '0':
		return fmt.Appendf(nil, "%0*d", n.width, n.value)
	case '_':
		return fmt.Appendf(nil, "%*d", n.width, n.value)
	default:
		return fmt.Append(nil, n.value)
	}
}

func (d date) number(conversion byte) (number dateNumber, ok bool) {
	day, sinceSunday, sinceMonday := int(d.YearDay), int(d.Weekday), int(d.Weekday+6)%7
	hourOf12 := int(d.Hour+11)%12 + 1
	inCentury := func(year int) int { return (year%100 + 100) % 100 }
	// An ISO week belongs to the year of its Thursday.
	thursday := time.Date(d.fullYear(), time.January, 1+day-sinceMonday+3, 0, 0, 0, 0, time.UTC)
	number, ok = map[byte]dateNumber{
		'S': {int(d.Second), 2, '0'},
		'M': {int(d.Minute), 2, '0'},
		'H': {int(d.Hour), 2, '0'},
		'k': {int(d.Hour), 2, '_'},
		'I': {hourOf12, 2, '0'},
		'l': {hourOf12, 2, '_'},
		'd': {int(d.Day), 2, '0'},
		'e': {int(d.Day), 2, '_'},
		'j': {day + 1, 3, '0'},
		'w': {sinceSunday, 1, '0'},
		'u': {sinceMonday + 1, 1, '0'},
		'U': {(day + 7 - sinceSunday) / 7, 2, '0'},
		'W': {(day + 7 - sinceMonday) / 7, 2, '0'},
		'V': {(thursday.YearDay() + 6) / 7, 2, '0'},
		'm': {int(d.Month) + 1, 2, '0'},
		'Y': {d.fullYear(), 1, '0'},
		'y': {inCentury(d.fullYear()), 2, '0'},
		'C': {(d.fullYear() - inCentury(d.fullYear())) / 100, 1, '0'},
		'G': {thursday.Year(), 1, '0'},
		'g': {inCentury(thursday.Year()), 2, '0'},
		's': {int(d.localSeconds()), 1, '0'},
	}[conversion]
	return number, ok
}
