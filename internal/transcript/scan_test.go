package transcript_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/hangar-project/hangar/internal/transcript"
)

// logLine is an event without its newline. data is JSON.
func logLine(id, kind, data string) string {
	return fmt.Sprintf(`{"type":%q,"data":%s,"id":%q,"timestamp":"2026-06-01T00:00:00.000Z"}`, kind, data, id)
}

func saying(id, kind, text string) string {
	content, _ := json.Marshal(text)
	return logLine(id, kind, `{"content":`+string(content)+`}`)
}

func logOf(text string) transcript.Log {
	return transcript.NewLog(strings.NewReader(text), int64(len(text)))
}

// scanned returns "id:content" for each event, and where a later scan would go on.
func scanned(t require.TestingT, text string, from int64) (events []string, end int64) {
	end = from
	for record, err := range logOf(text).Records(from) {
		require.NoError(t, err)
		require.GreaterOrEqual(t, record.Start, end, "records do not overlap")
		require.Greater(t, record.End, record.Start)
		require.LessOrEqual(t, record.End, int64(len(text)))
		if end = record.End; record.Raw != "" {
			require.True(t, json.Valid([]byte(record.Raw)) && utf8.ValidString(record.Raw), record.Raw)
			require.NotContains(t, record.Raw, "\n")
			events = append(events, record.Event.ID+":"+record.Event.Str("content"))
		}
	}
	return events, end
}

func TestScanRecoversEventsFromDamage(t *testing.T) {
	a, b := saying("a", "user.message", "one"), saying("b", "assistant.message", "two")
	both := []string{"a:one", "b:two"}
	raw := func(text string) string { return strings.Replace(b, "two", text, 1) }
	for name, c := range map[string]struct {
		log  string
		want []string
	}{
		"a BOM, CRLF and blank lines":      {"\ufeff" + a + "\r\n\r\n" + b + "\r\n", both},
		"no final newline":                 {a + "\n" + b, both},
		"no newline between":               {a + b + "\n", both},
		"NULs before an unended event":     {a + "\n\x00\x00\x00" + b, both},
		"a torn event, then a newline":     {a + "\n" + b[:40] + "\n" + b + "\n", both},
		"an event over several lines":      {a + "\n" + strings.ReplaceAll(b, ",", ",\n  ") + "\n", both},
		"JSON that is not an event":        {a + "\n[1]\n{\"a\":1}\nnull\n" + b + "\n", both},
		"raw control characters":           {raw("x\x1b\t\x01\n\ny") + "\n", []string{"b:x\x1b\t\x01\n\ny"}},
		"invalid UTF-8":                    {raw("caf\xe9") + "\n", []string{"b:caf\ufffd"}},
		"a backslash that escapes nothing": {raw(`C:\src\users`) + "\n", []string{`b:C:\src\users`}},
		"an unfinished last event":         {a + "\n" + b[:50], both[:1]},
		"nesting past the limit":           {a + "\n" + `{"a":` + strings.Repeat("[", 20<<20) + "\n" + b + "\n", both},
		"a great many false starts":        {strings.Repeat(`{"a":`, 9000) + strings.Repeat(`{"x" `, 100_000) + a + b + "\n", both},
	} {
		t.Run(name, func(t *testing.T) {
			events, _ := scanned(t, c.log, 0)
			assert.Equal(t, c.want, events)
		})
	}
}

// damagedLog draws a log in which any event may have any key order and several faults.
func damagedLog(t *rapid.T) (log string, want []string) {
	var text strings.Builder
	pieces := rapid.SampledFrom([]string{"word", " ", "\n", "\t", `"`, `\`, `{"type":`, "}", "é", "回", "\u2028"})
	for i := range rapid.IntRange(1, 8).Draw(t, "events") {
		content := strings.Join(rapid.SliceOfN(pieces, 0, 6).Draw(t, "content"), "")
		quoted, _ := json.Marshal(content)
		fields := []string{`"type":"user.message"`, `"data":{"content":` + string(quoted) + `}`, fmt.Sprintf(`"id":"e%d"`, i), `"timestamp":"2026-06-01T00:00:00Z"`}
		line := "{" + strings.Join(rapid.Permutation(fields).Draw(t, "order"), rapid.SampledFrom([]string{",", ", "}).Draw(t, "comma")) + "}"
		if !strings.Contains(content, `\`) && rapid.Bool().Draw(t, "raw") {
			line = strings.NewReplacer(`\n`, "\n", `\t`, "\t").Replace(line)
		}
		for range rapid.IntRange(0, 2).Draw(t, "tears") {
			text.WriteString(line[:rapid.IntRange(0, len(line)-3).Draw(t, "tear")])
			text.WriteString(rapid.SampledFrom([]string{"", "\n", "\x00\x00"}).Draw(t, "after the tear"))
		}
		text.WriteString(line + rapid.SampledFrom([]string{"\n", "\n", "\r\n", "", "\n\x00\x00", "\n\n"}).Draw(t, "ending"))
		want = append(want, fmt.Sprintf("e%d:%s", i, content))
	}
	return text.String(), want
}

func TestScanFindsEveryWholeEventHoweverTheLogArrives(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		log, want := damagedLog(t)
		cuts := rapid.SliceOfN(rapid.IntRange(0, len(log)), 0, 4).Draw(t, "cuts")
		slices.Sort(cuts)
		var got []string
		var end int64
		for _, cut := range append(cuts, len(log)) {
			var events []string
			events, end = scanned(t, log[:cut], end)
			got = append(got, events...)
		}
		require.Equal(t, want, got, "%q", log)
	})
}

func TestPagingThroughADamagedLogShowsEachItemOnce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text, want := damagedLog(t)
		log := logOf(text)
		records, start, err := log.Tail(2)
		require.NoError(t, err)
		var got []string
		for _, record := range records {
			if record.Raw != "" {
				got = append(got, record.Event.ID+":"+record.Event.Str("content"))
			}
		}
		for before := start.String(); before != ""; {
			place, err := transcript.ParsePlace(before)
			require.NoError(t, err)
			if rapid.Bool().Draw(t, "the log was rewritten") {
				place.Offset = int64(len(text)) + 7
			}
			page, err := log.Before(place, 2)
			require.NoError(t, err)
			for _, item := range slices.Backward(page.Items) {
				got = slices.Insert(got, 0, item.ID+":"+item.Text)
			}
			before = page.Before
		}
		require.Equal(t, want, got, "%q", text)
	})
}

// unending is a log of one event, and then NULs without end.
type unending struct{}

func (unending) ReadAt(p []byte, offset int64) (int, error) {
	clear(p)
	if offset == 0 {
		copy(p, saying("a", "user.message", "one")+"\n")
	}
	return len(p), nil
}

func TestScanRefusesALineWithoutEnd(t *testing.T) {
	var last error
	for _, err := range transcript.Scan(unending{}, 0) {
		last = err
	}
	assert.ErrorIs(t, last, transcript.ErrLineTooLong)
}

func FuzzLog(f *testing.F) {
	a := saying("a", "user.message", "one\ntwo")
	tool := logLine("t", "tool.execution_start", `{"toolCallId":"c","toolName":"bash","arguments":{"command":"ls"}}`)
	for _, seed := range []string{a + "\n" + tool + "\n", a[:30] + a, "\x00" + strings.ReplaceAll(a, `\n`, "\n")} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		events, _ := scanned(t, text, 0)
		var mended strings.Builder
		for record, err := range logOf(text).Records(0) {
			require.NoError(t, err)
			mended.WriteString(record.Raw + "\n")
		}
		again, _ := scanned(t, mended.String(), 0)
		require.Equal(t, events, again, "a repair changes no event")

		_, _, err := logOf(text).Tail(3)
		require.NoError(t, err)
		var exported strings.Builder
		require.NoError(t, logOf(text).Export(t.Context(), &exported, transcript.Export{Format: "json", Tail: 2}))
		require.True(t, json.Valid([]byte(exported.String())))
	})
}
