package admin

import (
	"bytes"
	"regexp"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"

	"github.com/sekali/sekali/db/money"
	"github.com/sekali/sekali/internal/id"
)

// displayTime is a time as the console shows it.
type displayTime time.Time

func (m displayTime) String() string { return time.Time(m).UTC().Format("2006-01-02 15:04:05.000") }

// Ago returns how long ago it was.
func (m displayTime) Ago() time.Duration { return time.Since(time.Time(m)).Round(time.Second) }

// timeIn returns the time in an id, or in a bound from [id.FirstAt], which has no version and so is no UUIDv7.
func timeIn(u uuid.UUID) displayTime {
	u[6] = 0x70
	return displayTime(id.TimeOf(u))
}

// amount writes minor units with their digits grouped, as in -125,000.00 IDR.
func amount(minor int64, currency string) string {
	text := money.Currency(currency).Format(minor)
	whole, _, _ := strings.Cut(text, ".")
	for i := len(whole) - 3; i > 0 && text[i-1] != '-'; i -= 3 {
		text = text[:i] + "," + text[i:]
	}
	return text + " " + currency
}

// secretMembers are the members of an answer that the console does not show. A next action can hold a client
// secret or the number of a virtual account, and a webhook's URL can hold a token.
var secretMembers = map[string]bool{"next_action": true, "secret": true, "url": true}

// withoutSecrets returns a stored answer for reading, indented.
func withoutSecrets(body []byte) string {
	var shown bytes.Buffer
	in, out := jsontext.NewDecoder(bytes.NewReader(body)), jsontext.NewEncoder(&shown, jsontext.WithIndent("  "))
	for {
		token, err := in.ReadToken()
		if err != nil || out.WriteToken(token) != nil {
			return shown.String()
		}
		_, read := in.StackIndex(in.StackDepth())
		isName := in.StackDepth() == 1 && read%2 == 1
		if isName && secretMembers[token.String()] && in.PeekKind() != 'n' {
			if in.SkipValue() != nil || out.WriteToken(jsontext.String("(not shown)")) != nil {
				return ""
			}
		}
	}
}

var plainWord = regexp.MustCompile(`^[\w.][\w.:-]*$`)

// shellWord quotes text that may be anyone's, so that a shell takes it for one argument.
func shellWord(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// sentences joins the texts that are not empty.
func sentences(texts ...string) string {
	return strings.Join(strings.Fields(strings.Join(texts, " ")), " ")
}
