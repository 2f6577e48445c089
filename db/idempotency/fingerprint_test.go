package idempotency_test

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"pgregory.net/rapid"

	"github.com/sekali/sekali/db/idempotency"
	"github.com/sekali/sekali/internal/testkit/seeded"
)

// decimal is digits times ten to a power, where digits has no trailing zero.
type decimal struct {
	digits int64
	power  int
}

// jsonValue draws from a small alphabet, so that two values are often equal or nearly so.
func jsonValue(t *rapid.T, depth int) any {
	text := rapid.StringOfN(rapid.RuneFrom([]rune("aA\"\\/é🎉\n")), 0, 2, -1)
	switch kind := rapid.IntRange(0, 4).Draw(t, "kind"); {
	case kind == 0:
		return text.Draw(t, "text")
	case kind == 1:
		return rapid.SampledFrom([]any{nil, true, false}).Draw(t, "literal")
	case kind == 2 || depth == 0:
		digits := rapid.SampledFrom([]int64{1, -1, 25, 9007199254740995, 9007199254740996})
		return decimal{digits.Draw(t, "digits"), rapid.IntRange(-2, 2).Draw(t, "power")}
	case kind == 3:
		array := make([]any, rapid.IntRange(0, 3).Draw(t, "length"))
		for i := range array {
			array[i] = jsonValue(t, depth-1)
		}
		return array
	default:
		object := map[string]any{}
		for range rapid.IntRange(0, 3).Draw(t, "members") {
			object[text.Draw(t, "name")] = jsonValue(t, depth-1)
		}
		return object
	}
}

// spell writes a value in one of its many ways.
func spell(t *rapid.T, value any) string {
	space := rapid.SampledFrom([]string{"", " ", "\r\n", "\t"}).Draw(t, "space")
	var parts []string
	switch v := value.(type) {
	case decimal:
		zeros, shift := rapid.IntRange(0, 3).Draw(t, "zeros"), rapid.IntRange(-3, 3).Draw(t, "shift")
		mantissa, _ := new(big.Rat).SetString(fmt.Sprintf("%de%d", v.digits, v.power-shift))
		written := mantissa.FloatString(max(0, shift-v.power) + zeros)
		if shift != 0 {
			written += fmt.Sprintf(rapid.SampledFrom([]string{"e%d", "E%+03d"}).Draw(t, "exponent"), shift)
		}
		return space + written
	case []any:
		for _, element := range v {
			parts = append(parts, spell(t, element))
		}
		return "[" + strings.Join(parts, ",") + space + "]"
	case map[string]any:
		for _, name := range rapid.Permutation(slices.Sorted(maps.Keys(v))).Draw(t, "order") {
			parts = append(parts, spell(t, name)+":"+spell(t, v[name]))
		}
		return "{" + strings.Join(parts, ",") + space + "}"
	case string:
		if rapid.Bool().Draw(t, "escaped") {
			for _, unit := range utf16.Encode([]rune(v)) {
				parts = append(parts, fmt.Sprintf(`\u%04X`, unit))
			}
			return `"` + strings.Join(parts, "") + `"`
		}
	}
	plain, _ := json.Marshal(value)
	return string(plain) + space
}

func normal(t rapid.TB, text string) string {
	t.Helper()
	out, err := idempotency.NormalizeJSON([]byte(text))
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return string(out)
}

func TestSpellingsOfOneValueAgree(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		value := jsonValue(t, 3)
		if a, b := spell(t, value), spell(t, value); normal(t, a) != normal(t, b) {
			t.Fatalf("%s and %s differ", a, b)
		}
	})
}

func TestDifferentValuesDiffer(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		seen := map[string]string{}
		for range 30 {
			value := jsonValue(t, 2)
			form, meaning := normal(t, spell(t, value)), fmt.Sprintf("%#v", value)
			if other, ok := seen[form]; ok && other != meaning {
				t.Fatalf("%s and %s are both %s", other, meaning, form)
			}
			seen[form] = meaning
		}
	})
}

func TestNumbersNeverPassThroughAFloat(t *testing.T) {
	for a, b := range map[string]string{
		"9007199254740995": "9007199254740996", "0.1": "0.10000000000000001", "1e400": "1e401",
		"1e99999999999999999999": "1e99999999999999999998",
	} {
		if normal(t, a) == normal(t, b) {
			t.Errorf("%s and %s agree", a, b)
		}
	}
}

func TestPartsCannotRunTogether(t *testing.T) {
	if idempotency.NewFingerprint([]byte("ab"), []byte("c")) == idempotency.NewFingerprint([]byte("a"), []byte("bc")) {
		t.Error("ab+c and a+bc agree")
	}
}

// Stored keys hold fingerprints, so this may change only with their version.
func TestFingerprintIsStable(t *testing.T) {
	form := normal(t, `{"b":[250000.00,"\u0041"],"a":-0.50}`)
	if form != `{"a":-5e-1,"b":[25e4,"A"]}` {
		t.Errorf("the normal form is %q", form)
	}
	// printf '\0\0\0\0\0\0\0\4POST' | sha256sum
	if sum := idempotency.NewFingerprint([]byte("POST")); hex.EncodeToString(sum[:]) != "a230eed44a55ed5ddb8d94dc1f5a369c973469d82798c6f8262a560c265b7102" {
		t.Errorf("the digest is %x", sum)
	}
}

func FuzzNormalizeJSON(f *testing.F) {
	for _, seed := range []string{`{"b":1,"a":[1.50,"\u0041",null]}`, `-0.0e+7`, `{"a":1,"a":2}`, `[[[]]] 1`, `"\ud83c\udf89"`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		once, err := idempotency.NormalizeJSON(data)
		if err != nil {
			return
		}
		var indented bytes.Buffer
		if err := json.Indent(&indented, data, "", " "); err != nil {
			t.Fatalf("%q was accepted: %v", data, err)
		}
		if normal(t, indented.String()) != string(once) || normal(t, string(once)) != string(once) {
			t.Errorf("%q has more than one normal form", data)
		}
	})
}
